package core

import (
	"errors"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/device"
)

// StopPoint is a place within a cell at which it can stop.
type StopPoint = device.StopPoint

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

// Pause is a point at which the cell can stop. It returns the interruption, if there is one.
func (e *Engine) Pause() *fault.Error { return e.signals.PassEvent() }

// Interrupt stops the cell at its next stop point. Any goroutine may call it; BeginCell clears it.
func (e *Engine) Interrupt() { e.signals.Interrupt.Store(true) }

// Fail is Interrupt for a cell that must be undone.
func (e *Engine) Fail(reason *fault.Error) {
	e.signals.Failure.Store(reason)
	e.Interrupt()
}

// StopAt makes the cell that has just begun stop as if it were interrupted at the given point.
func (e *Engine) StopAt(point StopPoint) { e.signals.StopAt = &point }

// Reached is the last stop point of the cell so far, and whether the cell was stopped at it.
func (e *Engine) Reached() (last StopPoint, stopped bool) { return e.signals.Now, e.signals.Stopped }
