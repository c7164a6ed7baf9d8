package repl

import (
	"context"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/viz/text"
)

// replay runs cells on a fresh workspace, showing nothing and writing no file.
func (s *Session) replay(ctx context.Context, chosen settings, cells []notebook.Cell) (*workspace, error) {
	w, err := s.newWorkspace(chosen)
	if err != nil {
		return nil, err
	}
	for _, cell := range cells {
		if err := w.rerun(ctx, cell, quietly()); err != nil {
			return nil, withNote(err, "this was cell %d, in a replay; the session is unchanged", len(w.cells)+1)
		}
	}
	return w, nil
}

// rerun runs a cell again. One that was interrupted before its first moment keeps its number and does nothing.
func (w *workspace) rerun(ctx context.Context, cell notebook.Cell, around surroundings) error {
	if ctx.Err() != nil {
		return fault.New("interrupted")
	}
	if cell.Interrupted && (cell.Stop == nil || cell.Stop.Events == 0) {
		w.cells, w.beforeLast = append(w.cells, cell), nil
		return nil
	}
	before := len(w.cells)
	err := w.run(ctx, cell, around)
	if interrupted(err) {
		w.cells = w.cells[:before]
		return fault.New("%s", asCellError(err).Fault.Message)
	}
	return err
}

// replayOn builds the same graph on an engine with other settings, and leaves the session alone.
// From fr.command, the cell that is running is replayed too, as far as that call.
func (c *call) replayOn(chosen settings) (*core.Engine, error) {
	c.out.warnOfRoughStops(c.cells)
	w, err := c.session.replay(c.ctx, chosen, c.cells)
	if err != nil {
		return nil, err
	}
	if c.running == nil {
		return w.engine, nil
	}
	around, arrived := quietly(), false
	around.command = func(string, any) error {
		if arrived = w.commandCalls >= c.commandCalls; arrived {
			w.interrupt("the replay is complete")
		}
		return nil
	}
	if err := w.run(c.ctx, *c.running, around); err != nil && !arrived {
		return nil, withNote(err, "this was in a replay")
	}
	return w.engine, nil
}

// warnOfRoughStops names the cells whose replay cannot end just where they did.
func (o Output) warnOfRoughStops(cells []notebook.Cell) {
	for i, cell := range cells {
		if cell.Interrupted && (cell.Stop == nil || cell.Stop.Rough) {
			o.warn("cell %d was interrupted in plain JavaScript, so a replay stops it after its last op or declaration", i+1)
		}
	}
}

// rewrite replaces the session's cells. Those before index from are replayed quietly, and the rest run as
// if typed. If one fails, the session and its files stay as they were.
func (c *call) rewrite(cells []notebook.Cell, from int) error {
	s := c.session
	w, err := s.replay(c.ctx, c.settings, cells[:from])
	if err != nil {
		return err
	}
	err = s.allFilesOrNone(func() error {
		for _, cell := range cells[from:] {
			cell.Views = nil
			if err := w.rerun(c.ctx, cell, s.aloud(c.ctx, w, c.out)); err != nil {
				return withNote(err, "nothing was changed, because cell %d did not run to its end", len(w.cells)+1)
			}
		}
		return nil
	})
	if err == nil {
		c.out.warnOfRoughStops(w.cells)
		s.adopt(w, c.out)
	}
	return err
}

// Resume brings back the last session in this folder, without writing its cells' files again.
// A cell that now fails is reported and left out.
func (s *Session) Resume(ctx context.Context, out Output) error {
	last, path, err := s.options.Journal.Last()
	if err != nil {
		return err
	}
	chosen, err := defaultSettings().with(last.Flags, s.options.Flags)
	if err != nil {
		return err
	}
	s.options.Args, s.marks = last.Args, last.Marks
	w, err := s.newWorkspace(chosen)
	if err != nil {
		return err
	}
	around := quietly()
	around.undoable, around.show = true, func(text.Page) {}
	for i, cell := range last.Cells {
		if err := w.rerun(ctx, cell, around); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			out.Report(withNote(err, "cell %d is left out; its code is still in %s", i+1, path))
		}
	}
	out.warnOfRoughStops(w.cells)
	// The new journal starts with the next change, so a resume that went wrong can be tried again.
	s.live = w
	return nil
}
