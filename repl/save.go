package repl

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl/notebook"
)

// replacedKept is how many replaced files the state folder holds.
const replacedKept = 100

func saveCells(c *call) (string, error) {
	s, path := c.session, c.path()
	book := notebook.Book{Flags: c.settings.machine().flags(), Cells: c.entries}
	book.Render = func(output notebook.Output) string { return pageOf(output).Render(c.screen().Color) }
	write, err := book.Writer(path)
	if err != nil {
		return "", err
	}
	var content strings.Builder
	if err := write(&content); err != nil {
		return "", err
	}
	if HasContent(path) && !c.forced && !slices.ContainsFunc(c.entries, isWork) {
		return "", c.refuseToReplace("the session has no cells, so saving would empty %s")
	}
	kept, err := c.replaceFile(content.String(), func(old string) bool {
		book, _ := notebook.Parse(path, old)
		return book.Stamped && c.keepReplaced(path) != ""
	})
	if err != nil {
		return "", err
	}
	s.own(path, content.String(), true)
	for i, cell := range c.cells {
		if cell.Interrupted {
			c.out.warn("cell %d was interrupted, so it is saved as a comment", i+1)
		}
	}
	return fmt.Sprintf("Saved %s to %s.\n%s", cellCount(len(c.cells)), path, kept), nil
}

// ownedFile is a file that the session loaded or saved, which :save may replace for as long as it stays the same.
type ownedFile struct {
	digest [sha256.Size]byte
	saved  bool
}

func (s *Session) own(path, content string, saved bool) {
	target, _ := files.Target(path)
	s.owned[target] = ownedFile{digest: sha256.Sum256([]byte(content)), saved: saved}
}

// HasContent reports whether writing to path would replace something.
func HasContent(path string) bool {
	_, isStream := files.Target(path)
	info, err := os.Stat(path)
	return !isStream && !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Size() > 0)
}

// replaceFile writes the file that the command names. Unless the command ends in "!", it replaces only a file that the
// session owns, or one that expendable accepts. It returns a line that says where a copy of the old file is, if any.
func (c *call) replaceFile(content string, expendable func(old string) bool) (kept string, err error) {
	s, path := c.session, c.path()
	if HasContent(path) {
		target, _ := files.Target(path)
		old, err := files.ReadText(path)
		owned, known := s.owned[target]
		switch {
		case err == nil && old == content:
		case err == nil && owned.digest == sha256.Sum256([]byte(old)):
			if !owned.saved { // its cells may have been dropped since, and its outputs were not read
				c.keepReplaced(path)
				c.replacedCopy = ""
			}
		case c.forced:
			c.keepReplaced(path)
		case err == nil && expendable(old):
		case known:
			return "", c.refuseToReplace("%s has changed since this session loaded or saved it")
		default:
			return "", c.refuseToReplace("%s already exists, and this session has not loaded or saved it")
		}
	}
	err = s.write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
	return c.whereKept(), err
}

func (c *call) whereKept() string {
	if c.replacedCopy == "" {
		return ""
	}
	return "The old file is kept as " + c.replacedCopy + "\n"
}

func (c *call) refuseToReplace(why string) error {
	return fault.New(why, c.path()).WithFix("use another name, or %s! %s to replace it", c.name, c.arg)
}

func (c *call) keepReplaced(path string) string {
	c.replacedCopy = KeepReplaced(c.session.options.StateDir, path)
	return c.replacedCopy
}

// KeepReplaced copies a file to the state folder, and returns the copy's path. That is empty if it cannot.
func KeepReplaced(stateDir, path string) string {
	if stateDir == "" {
		return ""
	}
	folder := filepath.Join(stateDir, "replaced")
	copyPath := filepath.Join(folder, time.Now().Format("20060102-150405.000000-")+filepath.Base(path))
	if os.MkdirAll(folder, 0o700) != nil || files.WriteWhole(copyPath, files.CopyOf(path)) != nil {
		return ""
	}
	copies, _ := os.ReadDir(folder) // in the order of their times
	for _, old := range copies[:max(len(copies)-replacedKept, 0)] {
		_ = os.Remove(filepath.Join(folder, old.Name())) // one that stays does no harm
	}
	return copyPath
}
