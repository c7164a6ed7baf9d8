package device

import (
	"cmp"
	"sync/atomic"

	"frepl/internal/fault"
)

// StopPoint is a place within a cell at which it can stop. Running the cell again passes the same points,
// so a replay can stop exactly where Ctrl-C did. Only Steps depends on the machine.
type StopPoint struct {
	Events int `json:"events"` // on the host: the starts and ends of calls, and top-level declarations
	Turns  int `json:"turns"`  // of device loops, since the last event
	Steps  int `json:"steps"`  // of the interpreter, since the last turn or event
}

func (p StopPoint) before(other StopPoint) bool {
	return cmp.Or(p.Events-other.Events, p.Turns-other.Turns, p.Steps-other.Steps) < 0
}

// Signals is how a cell is stopped and watched. Other goroutines may use only the atomic fields.
type Signals struct {
	Interrupt atomic.Bool
	// Failure, if it is set before Interrupt, makes the cell fail and not just stop.
	Failure atomic.Pointer[fault.Error]
	// Turn and Turns are the progress of the outermost Repeat.
	Turn, Turns atomic.Int64

	Now     StopPoint
	StopAt  *StopPoint // nil to run on
	Stopped bool       // at Now
}

// Restart forgets the last cell.
func (s *Signals) Restart() {
	s.Interrupt.Store(false)
	s.Failure.Store(nil)
	s.Now, s.StopAt, s.Stopped = StopPoint{}, nil, false
}

// PassEvent passes a stop point on the host, and returns an interruption if the cell must stop there.
func (s *Signals) PassEvent() *fault.Error {
	if !s.Stopped {
		s.Now = StopPoint{Events: s.Now.Events + 1}
	}
	return s.check()
}

func (s *Signals) passStep() *fault.Error {
	if !s.Stopped {
		s.Now.Steps++
	}
	return s.check()
}

func (s *Signals) check() *fault.Error {
	if !s.Stopped && !s.Interrupt.Load() && (s.StopAt == nil || s.Now.before(*s.StopAt)) {
		return nil
	}
	if failure := s.Failure.Load(); failure != nil {
		return new(*failure)
	}
	s.Stopped = true
	return &fault.Error{Message: "interrupted", Cause: fault.ErrInterrupted}
}

// passTurns counts turns that each stand for weight runs, and returns how many of them come before StopAt.
func (s *Signals) passTurns(turns, weight int) int {
	if stop := s.StopAt; stop != nil && stop.Events == s.Now.Events {
		turns = min(turns, max(1, (stop.Turns-s.Now.Turns)/max(1, weight)))
	}
	s.Now.Turns += turns * weight
	s.Now.Steps = 0
	return turns
}
