package repl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/notebook"
)

func fileCommands() []command {
	return []command{
		{name: ":save", params: "FILE", doc: "write the cells as a .js or .ts script, or an .ipynb", promptOnly: true, run: saveCells},
		{name: ":load", params: "FILE", doc: "add the cells of a script or an .ipynb: all or none", promptOnly: true, addsCells: true, run: loadCells},
		{name: ":export", params: "FILE", doc: "write an .html page of the cells and their pictures", promptOnly: true, run: exportPage},
	}
}

// path is the argument as a file's name. It may hold spaces, be in quotes, or start with "~/".
func (c *call) path() string {
	path := c.arg
	if len(path) > 2 && strings.ContainsAny(path[:1], `"'`) && path[0] == path[len(path)-1] {
		path = path[1 : len(path)-1]
	}
	return expandHome(path)
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func (w *workspace) book() notebook.Book {
	return notebook.Book{Flags: w.settings.machine().flags(), Cells: w.cells, Color: w.screen().Color}
}

func saveCells(c *call) (string, error) {
	if err := notebook.CheckReplaceable(c.path()); err != nil {
		return "", err
	}
	content, err := c.book().Writer(c.path())
	if err == nil {
		err = c.session.write(c.path(), content)
	}
	if err != nil {
		return "", err
	}
	for i, cell := range c.cells {
		if cell.Interrupted {
			c.out.warn("cell %d was interrupted, so it is saved as a comment", i+1)
		}
	}
	return fmt.Sprintf("Saved %s to %s.\n", cellCount(len(c.cells)), c.path()), nil
}

func loadCells(c *call) (string, error) {
	s, path := c.session, c.path()
	cells := slices.Clone(c.cells)
	var stopped error // by Ctrl-C or :quit, which keep what had finished
	err := s.allFilesOrNone(func() error {
		err := s.runFile(c.ctx, path, c.out)
		if interrupted(err) || errors.Is(err, ErrQuit) {
			stopped, err = err, nil
		}
		return err
	})
	switch {
	case stopped != nil:
		return "", stopped
	case err == nil:
		return fmt.Sprintf("Loaded %s; the session has %s.\n", path, cellCount(len(s.live.cells))), nil
	case s.live == c.workspace && len(c.cells) == len(cells):
		return "", err
	}
	return "", c.unload(cells, err)
}

// unload goes back to the cells from before a :load that failed part way.
func (c *call) unload(cells []notebook.Cell, failure error) error {
	if w, err := c.session.replay(c.ctx, c.settings, cells); err == nil {
		c.session.adopt(w, c.out)
		return withNote(failure, "nothing was loaded")
	}
	return withNote(failure, "the file's earlier cells stay loaded, because the session's own cannot be replayed")
}

// RunFile runs a script or a notebook, and stops at the first error. --timeout covers the whole file.
func (s *Session) RunFile(ctx context.Context, path string, out Output) error {
	ctx, cancel := s.live.settings.limit(ctx)
	defer cancel()
	return s.runFile(ctx, path, out)
}

func (s *Session) runFile(ctx context.Context, path string, out Output) error {
	if slices.Contains(s.loading, filepath.Clean(path)) {
		return fault.New("%s loads itself", path)
	}
	s.loading = append(s.loading, filepath.Clean(path))
	defer func() { s.loading = s.loading[:len(s.loading)-1] }()

	book, err := notebook.Read(path)
	if err != nil {
		return err
	}
	if err := s.followFlags(book.Flags, path, out); err != nil {
		return withNote(err, "the flags are those saved in %s", path)
	}
	out.Cost = nil
	for _, cell := range book.Cells {
		if err := s.execute(ctx, cell, out); err != nil {
			return err
		}
	}
	return nil
}

// FollowFlagsOf takes the flags of a saved notebook without running it. A path that is no notebook has none.
func (s *Session) FollowFlagsOf(path string, out Output) error {
	book, _ := notebook.Read(path)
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
		out.warn("%s was saved with %s, but this session has %s", path, strings.Join(saved, " "), strings.Join(s.live.book().Flags, " "))
		return nil
	}
	w, err := s.newWorkspace(chosen)
	if err == nil {
		s.live = w
	}
	return err
}
