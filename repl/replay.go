package repl

import (
	"context"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
)

// replay runs entries on a fresh workspace, showing nothing and writing no file.
func (s *Session) replay(ctx context.Context, chosen settings, entries []notebook.Cell) (*workspace, error) {
	w, err := s.newWorkspace(chosen)
	if err != nil {
		return nil, err
	}
	s.replays++
	for _, entry := range entries {
		if err := w.rerun(ctx, entry, quietly()); err != nil {
			return nil, withNote(err, "this was cell %d, in a replay; the session is unchanged", len(w.cells)+1)
		}
	}
	return w, nil
}

// rerun adds an entry again, and runs it if it is code. A cell that was interrupted before its first stop point keeps its
// number and does nothing.
func (w *workspace) rerun(ctx context.Context, entry notebook.Cell, around surroundings) error {
	if ctx.Err() != nil {
		return fault.New("interrupted")
	}
	if !isCode(entry) {
		entry.Outdated = entry.Outdated || w.diverged
		w.add(entry)
		return nil
	}
	if entry.Interrupted && (entry.Stop == nil || entry.Stop.Events == 0) {
		w.add(entry)
		w.beforeLast = nil
		return nil
	}
	before := len(w.entries)
	err := w.run(ctx, entry, around)
	if interrupted(err) {
		w.truncate(before)
		return fault.New("%s", asCellError(err).Fault.Message)
	}
	if err != nil {
		for _, file := range w.changedFiles {
			err = withNote(err, "%s has changed since cell %d first read it", file.path, file.cell)
		}
	}
	return err
}

// replayOn builds the same graph on an engine with other settings, and leaves the session alone.
// From fr.command, the cell that is running is replayed too, as far as that call.
func (c *call) replayOn(chosen settings) (*core.Engine, error) {
	w, err := c.replayWith(chosen)
	if err != nil {
		return nil, err
	}
	return w.engine, nil
}

// replayWith is replayOn for a caller that needs the cells' names too.
func (c *call) replayWith(chosen settings) (*workspace, error) {
	w, err := c.session.replay(c.ctx, chosen, c.cells)
	if err != nil {
		return nil, err
	}
	defer c.out.warnOfDifferences(w)
	if c.running == nil {
		return w, nil
	}
	around, arrived := quietly(), false
	around.command = func(string, any) error {
		arrived = w.commandCalls >= c.commandCalls
		if arrived {
			w.interrupt("the replay is complete")
		}
		return nil
	}
	running := *c.running
	running.Reads = c.reading.now
	if err := w.run(c.ctx, running, around); err != nil && !arrived {
		return nil, withNote(err, "this was in a replay")
	}
	w.truncate(len(c.cells))
	return w, nil
}

// warnOfDifferences says where a replay could not do just what the cells first did.
func (o Output) warnOfDifferences(replayed *workspace) {
	o.warnOfRoughStops(replayed.cells)
	for _, file := range replayed.changedFiles {
		o.warn("%s has changed since cell %d first read it, and the replay read it as it is now", file.path, file.cell)
	}
	replayed.changedFiles = nil
}

// warnOfRoughStops names the cells whose replay cannot end just where they did.
func (o Output) warnOfRoughStops(cells []notebook.Cell) {
	for i, cell := range cells {
		if cell.Interrupted && (cell.Stop == nil || cell.Stop.Rough) {
			o.warn("cell %d was interrupted in plain JavaScript, so a replay stops it after its last op or declaration",
				i+1)
		}
	}
}

// rewind takes the live workspace back to its first n entries, if that needs no replay, and reports whether it did.
func (w *workspace) rewind(n int) bool {
	switch cells := count(w.entries[n:], isCode); {
	case w.paused != nil, cells > 1, cells == 1 && w.beforeLast == nil:
		return false
	case cells == 1:
		w.rollBack(w.beforeLast)
		w.latest = cost{}
	}
	w.truncate(n)
	return true
}

// withEntries is a workspace with other entries. Those before index from are replayed quietly, and the rest run as if
// typed. If one fails, the session and its files stay as they were.
func (c *call) withEntries(entries []notebook.Cell, from int) (w *workspace, err error) {
	s := c.session
	w = c.workspace
	if count(entries[from:], isCode) > 0 || !w.rewind(from) {
		w, err = s.replay(c.ctx, c.settings, entries[:from])
		if err != nil {
			return nil, err
		}
		defer func(replayed *workspace) {
			if err == nil {
				c.out.warnOfDifferences(replayed)
			}
		}(w)
	}
	return w, s.allFilesOrNone(func() error {
		for _, entry := range entries[from:] {
			if !isCode(entry) {
				w.add(c.redraw(w, entry))
			} else if err := w.rerun(c.ctx, entry, s.aloud(c.ctx, w, c.out)); err != nil {
				return withNote(err, "nothing was changed, because cell %d did not run to its end", len(w.cells)+1)
			}
		}
		return nil
	})
}

// redraw gives a command the picture that it draws on w. One that cannot be drawn again keeps its old picture.
func (c *call) redraw(w *workspace, entry notebook.Cell) notebook.Cell {
	s := c.session
	line := s.meant(entry.Text)
	name, _ := syntax.CutWord(line)
	if found := s.find(name); entry.Output == nil || found == nil || found.once {
		return entry
	}
	entry.Outdated = true
	if entry.Costly || c.ctx.Err() != nil {
		return entry
	}
	out := c.out
	if entry.Kind == notebook.View {
		out = silence()
	}
	view, err := s.dispatch(&call{workspace: w, ctx: c.ctx, out: out}, line)
	if err == nil {
		entry.Output, entry.Outdated = view.Output, false
	} else if entry.Kind == notebook.Command && c.ctx.Err() == nil {
		c.out.warn("%s now fails, so :save will write it as a comment (%s)", entry.Text,
			asCellError(err).Fault.Headline())
		return entry.AsComment("")
	}
	return entry
}
