package repl

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"frepl/repl/journal"
	"frepl/repl/notebook"
	"frepl/viz/text"
)

func listSessions(c *call) (text.Page, error) {
	var sessions []journal.Entry
	if j := c.session.options.Journal; j != nil {
		sessions = j.List()
	}
	if len(sessions) == 0 {
		return message("No session has been recorded in this folder."), nil
	}
	const columns = "%3s  %-14s  %-8s  %5s  %s"
	page := text.Builder{Width: c.screen().Width}
	page.Add(text.Dim.Linef(columns, "N", "last used", "from", "cells", "first cell"))
	for _, session := range sessions {
		used, from := humanize.Time(session.Modified), "terminal"
		if session.Current {
			used = "this session"
		}
		if session.Piped {
			from = "pipe"
		}
		cells, start := summary(session.Path)
		page.Add(text.Normal.Linef(columns, strconv.Itoa(session.Number), used, from, cells, start))
	}
	page.Say(text.Dim, "frepl --resume=N brings one back.")
	return page.Page(), nil
}

// summary is the number of cells in a journal, and the line that it starts with.
func summary(path string) (cells, start string) {
	saved, err := journal.Read(path)
	if err != nil {
		return "?", asCellError(err).Fault.Message
	}
	if first := slices.IndexFunc(saved.Cells, isWork); first >= 0 {
		start, _, _ = strings.Cut(strings.TrimSpace(saved.Cells[first].Text), "\n")
	} else if len(saved.Undo) > 0 {
		start = "(none since " + saved.Undo[len(saved.Undo)-1].Name + ", which :undo takes back)"
	}
	return strconv.Itoa(count(saved.Cells, isCode)), start
}

// Resume brings back a session of this folder, without writing its cells' files again. For number 0 that is the latest
// that was typed at a terminal, or else the latest. A cell that now fails is reported, and kept as a comment.
func (s *Session) Resume(ctx context.Context, number int, out Output) error {
	found, err := s.options.Journal.Find(number)
	if err != nil {
		return err
	}
	saved, err := journal.Read(found.Path)
	if err != nil {
		return err
	}
	then, err := defaultSettings().with(saved.Flags)
	if err != nil {
		return err
	}
	now, err := then.with(s.options.Flags)
	if err != nil {
		return err
	}
	s.options.Journal.Continue(found)
	s.restore(saved)
	w, err := s.newWorkspace(now)
	if err != nil {
		return err
	}
	w.diverged = !now.sameMachine(then)

	numbers := labels(saved.Cells)
	for i, entry := range saved.Cells {
		around := quietly()
		around.undoable = true
		if entry.Output == nil { // format 1 kept none
			around.show = func(text.Page) {}
		}
		if err := w.rerun(ctx, entry, around); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			out.Report(withNote(err, "cell %s is left out; :cells has its code as a comment", numbers[i]))
			w.add(entry.AsComment("This cell failed when the session was resumed."))
			w.diverged = true
		}
	}
	out.warnOfDifferences(w)
	// The new journal starts with the next change, so a resume that went wrong can be tried again.
	s.live = w
	return nil
}

// restore takes over all of a saved session but its cells.
func (s *Session) restore(saved journal.Session) {
	s.options.Args, s.marks, s.changes = saved.Args, saved.Marks, saved.Changes
	s.versions.Folders = s.options.Journal.KeptFiles()
	if saved.Wrote != nil {
		s.versions.Wrote = saved.Wrote
	}
	cells := slices.Clone(saved.Cells)
	for _, change := range slices.Concat(saved.Undo, saved.Redo) {
		cells = append(cells, change.Cells...)
	}
	for _, cell := range cells {
		s.noteReads(cell)
	}
}

func (s *Session) noteReads(cell notebook.Cell) {
	for target, reads := range cell.Reads {
		for _, read := range reads {
			s.versions.NoteRead(target, read.Version)
		}
	}
}
