package core

import (
	"errors"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/device"
)

// Moment is a place within a cell at which it can stop.
type Moment = device.Moment

// Call runs one call from JavaScript, and then whatever it added to main.
// If it throws, it has added nothing. An interrupted call keeps what it had started.
func (e *Engine) Call(decl *api.Decl, at fault.Source, callers *fault.Caller, f func()) error {
	if stop := e.Pause(); stop != nil {
		return stop
	}
	err := e.call(decl, at, callers, f)
	if err == nil || !errors.Is(err, fault.ErrInterrupted) {
		if stop := e.Pause(); stop != nil {
			return stop
		}
	}
	return err
}

// Pause is a moment at which the cell can stop. It returns the interruption, if there is one.
func (e *Engine) Pause() *fault.Error { return e.signals.PassEvent() }

// Interrupt stops the cell at its next moment. Any goroutine may call it; BeginCell clears it.
func (e *Engine) Interrupt() { e.signals.Interrupt.Store(true) }

// Fail is Interrupt for a cell that must be undone.
func (e *Engine) Fail(reason *fault.Error) {
	e.signals.Failure.Store(reason)
	e.Interrupt()
}

// StopAt makes the cell that has just begun stop as if it were interrupted at m.
func (e *Engine) StopAt(m Moment) { e.signals.StopAt = &m }

// Reached is the last moment of the cell so far, and whether the cell was stopped at it.
func (e *Engine) Reached() (m Moment, stopped bool) { return e.signals.Now, e.signals.Stopped }
