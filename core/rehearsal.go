package core

import (
	"frepl/core/graph"
	"frepl/core/program"
	"frepl/ipu"
	"frepl/ipu/profile"
)

// Rehearsal is the part of a Config for building a session's graph again, only to measure it.
type Rehearsal struct {
	Memos ipu.Memos
	// StandIns, with NoRun, gives zeros for any data, so that code written for a real run gets to its end.
	StandIns bool
	// SkipsOverflow is for those who ask Engine.Overflow only of the builds that matter to them.
	SkipsOverflow bool
	// WatchDrift runs every step with narrow floats in float32 too, for Engine.Drift.
	WatchDrift bool
}

// Lowered is the graph's steps and programs, for looking at only.
func (e *Engine) Lowered() *ipu.Graph { return e.current().Graph }

// Ran is a step's runs so far.
func (e *Engine) Ran(s *ipu.Step) ipu.Tally { return e.session.Live.Device.Counts.Of(s) }

// StepCount is the number of supersteps so far.
func (e *Engine) StepCount() int { return len(e.session.Live.Steps()) }

// Calls counts the calls from JavaScript since the engine was made.
func (e *Engine) Calls() int { return e.calls }

// Unplaced counts the variables that nothing has laid out yet.
func (e *Engine) Unplaced() (count int) {
	for _, entry := range e.current().Variables.Entries {
		if entry.Value.View.Variable().Layout() == nil {
			count++
		}
	}
	return count
}

// RunTheRest ends main's pass if it waits, and runs once each program that has never run, so that their
// cycles count. It reports whether there was any. It is for a NoRun engine, which needs no inputs.
func (e *Engine) RunTheRest() (some bool, err error) {
	g := e.current()
	e.BeginCell(false)
	err = graph.Caught(func() { some = program.RunTheRest(g) })
	return some, err
}

// Peaks is every tile's bytes, without the gaps that the allocator leaves.
func (e *Engine) Peaks() profile.Memory { return e.current().Inspector.Memory.Peaks() }

// Overflow finds a tile that does not fit, gaps included. For a crowded graph it can take longer than the build did.
func (e *Engine) Overflow() profile.Overfull { return e.current().Inspector.Memory.Overflow(e.Peaks()) }

// Rate is the samples a second of the latest run that counted any, or 0.
func (e *Engine) Rate() float64 {
	if latest := e.current().Device.Counts.Throughput(); latest != nil {
		return latest.SamplesPerSecond
	}
	return 0
}
