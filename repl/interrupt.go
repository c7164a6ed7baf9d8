package repl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"frepl/core"
)

// stuckAfter is how long code has to notice --timeout. Some of JavaScript's built-ins never do.
const stuckAfter = 3 * time.Second

// stopPointWithin is how long a cell has to reach a point at which a replay could stop too. After that it is stopped
// where it is.
const stopPointWithin = 200 * time.Millisecond

// ErrTimeout is the cause of an interruption by --timeout.
var ErrTimeout = errors.New("timed out")

type activity struct {
	engine  *core.Engine
	started time.Time
}

// Progress describes the code that is running.
type Progress struct {
	Started     time.Time
	Done, Total int    // turns of the outermost device loop; 0 outside one
	Task        string // what a command that replays again and again is trying now
}

// Progress reports whether code is running, and how far it is. Any goroutine may call it.
func (s *Session) Progress() (Progress, bool) {
	if task := s.task.Load(); task != nil {
		return *task, true
	}
	now := s.busy.Load()
	if now == nil {
		return Progress{}, false
	}
	done, total := now.engine.Progress()
	return Progress{Started: now.started, Done: done, Total: total}, true
}

func (s settings) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("%w after %v (--timeout)", ErrTimeout, s.timeout))
}

// interruptibly calls f, which runs the user's code, and stops that code if ctx ends or the time is up.
func (w *workspace) interruptibly(ctx context.Context, f func() error) error {
	return w.interruptiblyFor(ctx, w.settings, f)
}

func (w *workspace) interruptiblyFor(ctx context.Context, limit settings, f func() error) (err error) {
	s := w.session
	outer := s.busy.Swap(&activity{w.engine, time.Now()})
	defer s.busy.Store(outer)
	ctx, cancel := limit.limit(ctx)
	defer cancel()

	finished, delivered := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(delivered)
		w.stopCode(context.Cause(ctx), finished)
	})
	defer func() {
		close(finished)
		if !stop() {
			<-delivered // or it could land in the next cell
		}
		w.js.ClearInterrupt()
		if cause := context.Cause(ctx); interrupted(err) && errors.Is(cause, ErrTimeout) {
			asCellError(err).Fault.Message = cause.Error()
		}
	}()
	defer ourBug(&err)
	return f()
}

// stopCode asks ever more firmly, until the code has finished.
func (w *workspace) stopCode(cause error, finished <-chan struct{}) {
	outlasts := func(wait time.Duration) bool {
		select {
		case <-finished:
			return false
		case <-time.After(wait):
			return true
		}
	}
	w.engine.Interrupt()
	if !outlasts(stopPointWithin) {
		return
	}
	w.interrupt("interrupted")
	if stuck := w.session.options.Stuck; stuck != nil && errors.Is(cause, ErrTimeout) && outlasts(stuckAfter) {
		stuck(cause)
	}
}

func (w *workspace) interrupt(reason string) {
	w.js.Interrupt(reason)
	if judge := w.judge; judge != nil {
		judge.Interrupt(reason)
	}
	w.engine.Interrupt()
}
