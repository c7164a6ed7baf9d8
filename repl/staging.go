package repl

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"frepl/core/files"
	"frepl/internal/ending"
)

// writeFile is the type of core.Config.WriteFile.
type writeFile = func(path string, content func(io.Writer) error) error

// allFilesOrNone calls f, and puts back every file that it wrote if it fails.
// The files are really written meanwhile, since a later cell may read what an earlier one wrote.
func (s *Session) allFilesOrNone(f func() error) error {
	var originals []original
	seen := map[string]bool{}
	write, wrote := s.write, maps.Clone(s.versions.Wrote)
	defer func() { s.write = write }()
	s.write = func(path string, content func(io.Writer) error) error {
		if target, isStream := files.Target(path); !isStream && !seen[target] {
			old, err := setAside(target)
			if err != nil {
				return err
			}
			originals, seen[target] = append(originals, old), true
		}
		return write(path, content)
	}

	err := f()
	failed := err != nil
	for _, old := range slices.Backward(originals) {
		if failed {
			if stuck := old.putBack(); stuck != nil {
				err = withNote(err, "%s could not be put back from %s: %v", old.path, old.copy, stuck)
				old.cancelRemove()
				continue
			}
		}
		old.discard()
	}
	if failed && originals != nil {
		s.versions.Wrote = wrote
		s.saveJournal(silence())
	}
	return err
}

// original is a file as it was before a cell replaced it.
type original struct {
	path         string
	copy         string // empty if there was no file
	modified     time.Time
	cancelRemove func()
}

func setAside(path string) (original, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return original{path: path, cancelRemove: func() {}}, nil
	} else if err != nil {
		return original{}, err
	}
	kept, err := os.CreateTemp(filepath.Dir(path), ".frepl-old-*")
	if err != nil {
		return original{}, err
	}
	old := original{path: path, copy: kept.Name(), modified: info.ModTime()}
	old.cancelRemove = ending.Defer(func() {
		_ = kept.Close() // Windows does not remove a file that is open
		_ = os.Remove(kept.Name())
	})
	if err := errors.Join(files.CopyOf(path)(kept), kept.Close()); err != nil {
		old.discard()
		return original{}, err
	}
	return old, nil
}

func (o original) putBack() error {
	if o.copy == "" {
		if err := os.Remove(o.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if now, err := os.Stat(o.path); err == nil && now.Mode().Perm()&0o222 == 0 {
		return nil // it is read-only, so the write was refused
	}
	return errors.Join(files.WriteWhole(o.path, files.CopyOf(o.copy)), os.Chtimes(o.path, time.Time{}, o.modified))
}

func (o original) discard() {
	_ = os.Remove(o.copy) // there may be none
	o.cancelRemove()
}
