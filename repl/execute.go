package repl

import (
	"context"
	"slices"
	"strings"

	"frepl/repl/notebook"
	"frepl/repl/syntax"
)

// Execute runs what the user entered: a cell, a command, or commands with cells between them. It stops
// at the first failure and returns it, for Report. Cancelling ctx interrupts it.
func (s *Session) Execute(ctx context.Context, input string, out Output) error {
	for _, input := range s.withoutPrompts(input) {
		s.tutor.footerShown, input = 0, s.meant(input)
		if err := s.execute(ctx, notebook.Cell{Text: input}, out); err != nil {
			return s.meantForLesson(input, err)
		}
	}
	return nil
}

// Eval runs code that was given on the command line, and shows its value.
func (s *Session) Eval(ctx context.Context, code string, out Output) error {
	return s.execute(ctx, notebook.Cell{Text: code, File: "-e", Line: 1}, out)
}

// execute runs typed input. Its comments are not kept, and its commands are kept only for :export.
func (s *Session) execute(ctx context.Context, input notebook.Cell, out Output) error {
	for _, part := range s.split(input) {
		var err error
		if isCommand(part.Text) {
			err = s.runTypedCommand(ctx, part.Text, out)
		} else if !syntax.Blank(part.Text) {
			err = s.runCell(ctx, part, out)
			if err == nil {
				s.offerRerun(out)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runTypedCommand(ctx context.Context, line string, out Output) error {
	c := &call{workspace: s.live, ctx: ctx, out: out}
	view, err := s.dispatch(c, line)
	if err == nil && view.Output != nil && !s.live.justShowed(view) {
		s.addEntry(view, out)
	}
	return err
}

// justShowed reports whether the same picture has been kept since the last cell.
func (w *workspace) justShowed(view notebook.Cell) bool {
	for _, entry := range slices.Backward(w.entries) {
		if entry.Kind != notebook.View {
			return false
		}
		if entry.Text == view.Text && slices.Equal(entry.Output, view.Output) {
			return true
		}
	}
	return false
}

// executeSaved runs a cell of a file, and keeps all that it holds, so that :save can write it again.
func (s *Session) executeSaved(ctx context.Context, cell notebook.Cell, out Output) error {
	if !isCode(cell) {
		s.addEntry(cell, out)
		if !s.options.Batch && cell.Kind != notebook.Properties {
			s.showWhole(out, s.live.notePage(cell, s.options.Screen().Width))
		}
		return nil
	}
	written := cell.Text
	if !cell.Script {
		cell.Text = s.meant(written)
	}
	parts := s.split(cell)
	for i, part := range parts {
		if i > 0 {
			part.Heading, part.Joined = notebook.Heading{}, true
		}
		var err error
		switch {
		case isCommand(part.Text) && !part.Script:
			line := part.Text
			if len(parts) == 1 {
				part.Text = strings.TrimRight(written, "\r\n") // %time stays %time
			}
			err = s.runSavedCommand(ctx, part, line, out)
		case syntax.Blank(part.Text):
			part.Kind = notebook.Comment
			s.addEntry(part, out)
		default:
			err = s.runCell(ctx, part, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runSavedCommand keeps a file's command in a form that gives the same cells when the session is saved and loaded.
func (s *Session) runSavedCommand(ctx context.Context, entry notebook.Cell, line string, out Output) error {
	c := &call{workspace: s.live, ctx: ctx, out: out, from: entry}
	length, rewrites, wasPaused := len(c.entries), s.rewrites, s.Paused()
	view, err := s.dispatch(c, line)
	if err != nil || c.becameCell {
		return err
	}
	entry.Kind, entry.Output, entry.Costly = notebook.Command, view.Output, view.Costly
	name, _ := syntax.CutWord(line)
	switch w := s.live; {
	case name == ":load" && s.rewrites == rewrites:
		entry.Loaded = notebook.FingerprintOf(w.entries[length:])
		w.replaceFrom(length, slices.Insert(slices.Clone(w.entries[length:]), 0, entry)...)
		s.saveJournal(out)
	case s.rewrites != rewrites || len(w.entries) != length || wasPaused || s.Paused():
		s.addEntry(entry.AsComment(""), out) // what it did is in the cells now
	default:
		s.addEntry(entry, out)
	}
	return nil
}

// cellFrom is the cell that a command such as :time makes of its argument. A file's is saved with the command.
func (c *call) cellFrom(code string) notebook.Cell {
	cell := c.from
	c.becameCell = true
	cell.Prefix = cell.Text[:max(strings.LastIndex(cell.Text, code), 0)]
	cell.Text = code
	if cell.File != "" {
		cell.Line += strings.Count(cell.Prefix, "\n")
	}
	return cell
}

// runCell adds a cell to the notebook, unless it fails.
func (s *Session) runCell(ctx context.Context, cell notebook.Cell, out Output) error {
	w, number := s.live, s.NextCell()
	if w.paused != nil {
		return (&call{workspace: w, ctx: ctx, out: out}).look(cell)
	}
	err := w.run(ctx, cell, s.aloud(ctx, w, out))
	if len(w.cells) < number {
		return err
	}
	s.added(out)
	if out.Cost != nil {
		w.screen().CellCost(w.latest.before, w.latest.after).Print(out.Cost, w.screen().Color)
	}
	return err
}

// addEntry adds anything but code.
func (s *Session) addEntry(entry notebook.Cell, out Output) {
	s.live.add(entry)
	s.added(out)
}
