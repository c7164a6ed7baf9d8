package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/jsbind"
	"frepl/repl/notebook"
	"frepl/repl/stale"
	"frepl/viz"
	"frepl/viz/text"
)

// workspace is an engine, a JavaScript runtime, and the cells that brought them to their state.
type workspace struct {
	session  *Session
	settings settings
	engine   *core.Engine
	js       *jsbind.Runtime
	judge    *jsbind.Runtime // nil unless a puzzle's judge has the engine
	entries  []notebook.Cell // see entries.go
	cells    []notebook.Cell // the entries that are code
	uses     *stale.Tracker  // nil until it is needed

	rewritten    map[string]bool // the files that its cells have really written
	changedFiles []changedFile   // that the user has not been told of
	diverged     bool            // it is a replay that may show other things than the cells first did

	beforeLast *jsbind.Snapshot // nil unless the engine can still undo the last cell
	paused     *pausedPass
	latest     cost // of the last cell

	surroundings
	running      *notebook.Cell
	record       *text.Recorder // of the running cell
	reading      reading        // by the running cell
	commandCalls int            // of fr.command, by the running cell
}

// surroundings is all that a running cell can reach outside its workspace.
type surroundings struct {
	out      Output
	write    writeFile // nil drops the file
	command  func(line string, subject any) error
	show     func(value text.Page) // nil in a quiet replay
	undoable bool
}

type cost struct {
	before, after profile.Summary
	elapsed       time.Duration
}

func (s *Session) newWorkspace(chosen settings) (*workspace, error) {
	w := &workspace{session: s, settings: chosen, surroundings: quietly(), record: newRecording()}
	w.rewritten = map[string]bool{}
	config := chosen.Config
	config.Out, config.SourceLine, config.Traced = w.stdout(), w.sourceLine, s.options.Traced
	config.Warn = func(message string) { w.out.warn("%s", message) }
	config.WriteFile, config.Locate = w.writeFromCell, w.locate
	var err error
	if w.engine, err = core.New(config); err != nil {
		return nil, err
	}
	w.js = w.newRuntime(chosen.Seed)
	return w, nil
}

func (w *workspace) stdout() cellStream {
	return cellStream{func() []io.Writer { return []io.Writer{w.record, w.out.Stdout} }, w.screen().Color}
}

func (w *workspace) newRuntime(seed uint64) *jsbind.Runtime {
	return jsbind.New(jsbind.Options{
		Engine:       w.engine,
		Stdout:       w.stdout(),
		Stderr:       cellStream{func() []io.Writer { return []io.Writer{w.out.Stderr} }, w.screen().Color},
		Args:         w.session.options.Args,
		Command:      w.commandFromCell,
		Locate:       w.locate,
		Show:         w.describe,
		Color:        w.screen().Color,
		Width:        func() int { return w.screen().Width },
		MaxMemory:    w.settings.MaxMemory,
		Seed:         seed,
		Hooks:        w.settings.hooks,
		IgnoreClaims: w.settings.judged,
		Pause:        w.engine.Pause,
		OutOfMemory:  w.engine.Fail,
		Stuck:        w.session.options.Stuck,
	})
}

// quietly is the surroundings of a replay: nothing is shown or written, and commands do nothing.
func quietly() surroundings {
	return surroundings{out: silence(), command: func(string, any) error { return nil }}
}

// aloud is the surroundings of a cell that the user asked for.
func (s *Session) aloud(ctx context.Context, w *workspace, out Output) surroundings {
	return surroundings{
		out: out, write: s.write, undoable: !s.options.Batch,
		show: func(value text.Page) { s.show(out.forValue(), value) },
		command: func(line string, subject any) error {
			view, err := s.dispatch(&call{workspace: w, ctx: ctx, out: out, subject: subject}, line)
			w.record.WritePage(pageOf(view.Output))
			return err
		},
	}
}

func (w *workspace) screen() viz.Screen { return w.session.options.Screen() }

func (w *workspace) commandFromCell(line string, subject any) error {
	w.commandCalls++
	return w.command(line, subject)
}

// run adds a cell to the workspace. One that fails is undone; one that is interrupted keeps what had finished.
// One that was interrupted before stops at the same place, which is no error.
func (w *workspace) run(ctx context.Context, cell notebook.Cell, around surroundings) error {
	w.record, w.reading = newRecording(), newReading(cell)
	around.out = around.out.recordingWarnings(w.record)
	w.surroundings, w.running, w.commandCalls = around, &cell, 0
	defer func() { w.surroundings, w.running = quietly(), nil }()

	spent := cost{before: w.engine.Summary()}
	before := w.begin(around.undoable)
	started, limit := time.Now(), w.settings
	if cell.Stop != nil {
		w.engine.StopAt(core.StopPoint{Events: cell.Stop.Events, Turns: cell.Stop.Turns, Steps: cell.Stop.Steps})
		limit.timeout = 0 // it may be what stopped the cell
	}
	var shown text.Page
	err := w.interruptiblyFor(ctx, limit, func() error {
		value, err := w.js.Run(w.source(cell))
		if err == nil && value.Shown() && !cell.Script {
			if around.show != nil && !saysNothingNew(cell.Text, value) {
				shown = w.js.Display(value)
			}
			w.js.SetLast(value)
		}
		return err
	})
	spent.elapsed = time.Since(started)
	switch {
	case err != nil && !interrupted(err):
		w.rollBack(before)
		return err
	case err == nil:
		cell.Interrupted, cell.Stop = false, nil
	case cell.Stop != nil && ctx.Err() == nil:
		err = nil
	default:
		point, exact := w.engine.Reached()
		cell.Interrupted = true
		cell.Stop = &notebook.Stop{Events: point.Events, Turns: point.Turns, Steps: point.Steps, Rough: !exact}
	}
	if shown != nil {
		w.record.WritePage(shown)
		around.show(shown)
	}
	w.engine.EndCell()
	spent.after = w.engine.Summary()
	if around.show != nil {
		cell.Output, cell.Outdated = stored(w.record.Page), false
	} else if w.diverged {
		cell.Outdated = true
	}
	cell.Reads = w.reading.now
	w.add(cell)
	w.beforeLast, w.latest = before, spent
	if err != nil && around.undoable {
		return withNote(err, "what had finished is kept as cell %d; :undo takes it back", len(w.cells))
	}
	return err
}

func interrupted(err error) bool {
	var inCell *jsbind.Error
	return errors.As(err, &inCell) && inCell.Interrupted
}

func (w *workspace) source(cell notebook.Cell) jsbind.Cell {
	if cell.File == "" {
		cell.File, cell.Line = fmt.Sprintf("[%d]", len(w.cells)+1), 1
	}
	return jsbind.Cell{Name: cell.File, Text: cell.Text, FirstLine: cell.Line, Dir: cell.Dir, TypeScript: cell.TypeScript}
}

// begin opens a transaction, which ends the chance to undo the last cell in place.
// It returns nil for one that cannot be rolled back.
func (w *workspace) begin(undoable bool) *jsbind.Snapshot {
	w.beforeLast = nil
	w.engine.BeginCell(undoable)
	if !undoable {
		return nil
	}
	return new(w.js.Snapshot())
}

func (w *workspace) rollBack(to *jsbind.Snapshot) {
	if to == nil {
		return
	}
	w.engine.UndoCell()
	w.js.Restore(*to)
	w.beforeLast = nil
}

func (w *workspace) sourceLine(at fault.Source) string { return w.js.SourceLine(at) }
