package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl/notebook"
)

func loadCells(c *call) (string, error) {
	s, path := c.session, c.path()
	load := func() error { return s.runFile(c.ctx, path, c.out) }
	model, options, err := c.modelToLoad()
	if err != nil {
		return "", err
	}
	if model != "" {
		path, load = model, func() error { return s.runModel(c.ctx, model, options, c.out) }
	}
	err = c.allCellsOrNone(":load "+path, "nothing was loaded", load)
	return fmt.Sprintf("Loaded %s; the session has %s.\n", path, cellCount(len(s.live.cells))), err
}

// allCellsOrNone calls f, which adds cells, and makes them one step for :undo. If f fails, the cells and their files
// are taken back, and the error gets the note. Ctrl-C and :quit keep what had finished.
func (c *call) allCellsOrNone(name, note string, f func() error) error {
	s := c.session
	before, redo, rewrites := s.present(), s.changes.Redo, s.rewrites
	var stopped error
	err := s.allFilesOrNone(func() error {
		err := f()
		if interrupted(err) || errors.Is(err, ErrQuit) {
			stopped, err = err, nil
		}
		return err
	})
	onlyAdded := s.rewrites == rewrites
	if onlyAdded && len(s.live.entries) == len(before.entries) && s.live.settings.sameMachine(before.settings) {
		return cmp.Or(err, stopped)
	}
	if err == nil {
		s.commit(name, before, s.live, c.out)
		if onlyAdded {
			s.rewrites = rewrites
		}
		return stopped
	}

	w := s.live
	if w != c.workspace || !onlyAdded || !w.rewind(len(before.entries)) {
		var failed error
		w, failed = s.replay(c.ctx, before.settings, before.entries)
		if failed != nil {
			s.commit(name, before, s.live, c.out)
			return withNote(err, "its earlier cells stay, because the session's own cannot be replayed")
		}
		c.out.warnOfDifferences(w)
	}
	s.changes.Undo, s.changes.Redo = before.undo, redo
	s.adopt(w, c.out)
	return withNote(err, "%s", note)
}

// RunFile runs a script or a notebook, and stops at the first error. --timeout covers the whole file.
func (s *Session) RunFile(ctx context.Context, path string, out Output) error {
	ctx, cancel := s.live.settings.limit(ctx)
	defer cancel()
	return s.runFile(ctx, path, out)
}

// EndScript tells of work that a script has left undone.
func (s *Session) EndScript(out Output) error {
	if err := s.live.engine.EndScript(); err != nil {
		return err
	}
	if where := s.live.engine.Underfed(); where != "" {
		out.warn("%s", where)
	}
	return nil
}

func (s *Session) runFile(ctx context.Context, path string, out Output) error {
	if slices.Contains(s.loading, filepath.Clean(path)) {
		return fault.New("%s loads itself", path)
	}
	s.loading = append(s.loading, filepath.Clean(path))
	defer func() { s.loading = s.loading[:len(s.loading)-1] }()

	content, err := files.ReadText(path)
	if err != nil {
		return err
	}
	book, err := notebook.Parse(path, content)
	if err != nil {
		return err
	}
	if err := s.followFlags(book.Flags, path, out); err != nil {
		return withNote(err, "the flags are those saved in %s", path)
	}
	out.Cost = nil
	for _, cell := range book.Cells {
		if err := s.executeSaved(ctx, cell, out); err != nil {
			return err
		}
	}
	s.own(path, content, false)
	return nil
}

// FollowFlagsOf takes the flags of a saved notebook without running it. A path that is no notebook has none.
func (s *Session) FollowFlagsOf(path string, out Output) error {
	content, _ := files.ReadText(path)
	book, _ := notebook.Parse(path, content)
	return s.followFlags(book.Flags, path, out)
}

// followFlags moves a session that has no cells to the machine that a notebook was saved on.
// Flags on the command line still win.
func (s *Session) followFlags(saved []string, path string, out Output) error {
	if saved == nil {
		return nil
	}
	theirs, err := defaultSettings().with(saved)
	if err != nil {
		return err
	}
	chosen, err := defaultSettings().with(theirs.machine().flags(), s.options.Flags)
	if err != nil || chosen.sameMachine(s.live.settings) {
		return err
	}
	if len(s.live.cells) > 0 {
		ours := s.live.settings.machine().flags()
		out.warn("%s was saved with %s, but this session has %s",
			path, strings.Join(saved, " "), strings.Join(ours, " "))
		return nil
	}
	return s.moveTo(chosen, out)
}

// moveTo gives other settings to a session that has no cells.
func (s *Session) moveTo(chosen settings, out Output) error {
	w, err := s.newWorkspace(chosen)
	if err != nil {
		return err
	}
	w.entries = s.live.entries
	s.live = w
	s.saveJournal(out)
	return nil
}
