// Package journal keeps each session on disk as it goes, so that --resume can bring it back.
//
// A journal is a file of JSON lines: a header, the session's state, and then a line for each cell. Cells are appended,
// and any other change rewrites the file whole. Every session has a file of its own, so two prompts in one folder do
// not mix their cells. Start at Journal. format.go has the lines, and folder.go finds and removes journals.
package journal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"frepl/core/files"
	"frepl/repl/notebook"
)

// Session is what a journal holds.
type Session struct {
	Flags, Args []string
	Cells       []notebook.Cell
	State
}

// State is what a session knows apart from its cells.
type State struct {
	Marks map[string]json.RawMessage `json:"marks,omitempty"` // saved profiles
	Changes
	// Wrote is the version that the session last wrote of each file that a cell has read, by absolute path.
	Wrote map[string]string `json:"wrote,omitempty"`
}

// Changes is what :undo and :redo can do, each with the next last. A cell that was only added needs no entry in Undo.
type Changes struct {
	Undo []Change `json:"undo,omitempty"`
	Redo []Change `json:"redo,omitempty"`
}

// Change replaces a session's cells, from an index on.
type Change struct {
	Name  string          `json:"name"` // as the user knows it: ":drop 2", "cell 3"
	From  int             `json:"from"`
	Cells []notebook.Cell `json:"cells,omitempty"`
	Flags []string        `json:"flags,omitempty"` // if they change too
	// End is how many cells the session had when this was recorded. Any beyond those were added later.
	End int `json:"end"`
	// Forgotten marks a change that is too old to be undone, and has lost its cells.
	Forgotten bool `json:"forgotten,omitempty"`
}

// Journal is one session's file.
type Journal struct {
	dir, path string
	header    header
	written   int    // cells in the file; -1 if it must be written afresh
	resumed   string // the journal whose kept files this one has yet to take over
}

// New names a journal, under stateDir, for a session in workDir. terminal says that a person is typing it.
// Nothing is written yet.
func New(stateDir, workDir string, terminal bool) *Journal {
	sum := sha256.Sum256([]byte(files.AsSpelled(workDir)))
	dir := filepath.Join(stateDir, "sessions", fmt.Sprintf("%x", sum[:8]))
	name := fmt.Sprintf("%s-%d%s", time.Now().UTC().Format("20060102-150405.000000"), os.Getpid(), extension)
	return &Journal{
		dir: dir, path: filepath.Join(dir, name), header: header{Format: format, Piped: !terminal}, written: -1,
	}
}

// Started reports whether the journal has been written.
func (j *Journal) Started() bool { return j.header.Number != 0 }

// Append records a session that has only gained cells since it was last recorded.
func (j *Journal) Append(s Session) error {
	if j.written < 0 || j.written > len(s.Cells) {
		return j.Save(s)
	}
	return j.add(s, func(w io.Writer) error { return writeLines(w, s.Cells[j.written:]...) }, len(s.Cells))
}

// AppendWrite records that the session has just written a file. That cannot wait for the cell's end, which may not
// come.
func (j *Journal) AppendWrite(s Session, path string) error {
	if j.written < 0 {
		return j.Save(s)
	}
	line := fileWritten{Wrote: map[string]string{path: s.Wrote[path]}}
	return j.add(s, func(w io.Writer) error { return writeLines(w, line) }, j.written)
}

func (j *Journal) add(s Session, lines func(io.Writer) error, cells int) error {
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return j.Save(s)
	}
	return j.holds(cells, errors.Join(lines(file), file.Close()))
}

// Save replaces the journal, whole or not at all.
func (j *Journal) Save(s Session) error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	_, missing := os.Stat(j.path)
	if j.header.Number == 0 {
		j.header.Number = j.nextNumber()
	}
	j.header.Flags, j.header.Args = s.Flags, s.Args
	err := files.WriteWhole(j.path, func(w io.Writer) error {
		return errors.Join(writeLines(w, j.header), writeLines(w, s.State), writeLines(w, s.Cells...))
	})
	if missing != nil && err == nil {
		j.takeOverKeptFiles()
		j.removeOld()
	}
	return j.holds(len(s.Cells), err)
}

func (j *Journal) holds(cells int, err error) error {
	j.written = cells
	if err != nil {
		j.written = -1
	}
	return err
}

// Continue says that this session was resumed from an earlier one, and so takes its place in the list.
// A pipe does not take the place of what was typed at a terminal.
func (j *Journal) Continue(earlier Entry) {
	j.resumed = earlier.Path
	if earlier.header.Format == 1 { // which did not say where it was typed
		j.header.Piped = false
	}
	if !j.header.Piped || earlier.Piped {
		j.header.Continues = earlier.identity()
	}
}

// KeptFiles is the folders that hold old versions of files for replays. New ones go in the first.
func (j *Journal) KeptFiles() []string {
	if j.resumed == "" {
		return []string{keptFiles(j.path)}
	}
	return []string{keptFiles(j.path), keptFiles(j.resumed)}
}

func keptFiles(journal string) string { return strings.TrimSuffix(journal, extension) + keptExtension }

// takeOverKeptFiles links the files of the resumed journal, which may be removed before this one.
func (j *Journal) takeOverKeptFiles() {
	if j.resumed == "" {
		return
	}
	from, to := keptFiles(j.resumed), keptFiles(j.path)
	versions, _ := os.ReadDir(from) // most sessions keep none
	for _, version := range versions {
		names, _ := os.ReadDir(filepath.Join(from, version.Name()))
		for _, name := range names {
			kept := filepath.Join(version.Name(), name.Name())
			_ = os.MkdirAll(filepath.Join(to, version.Name()), 0o700)
			if os.Link(filepath.Join(from, kept), filepath.Join(to, kept)) != nil {
				// a replay warns of one that is missing
				_ = files.WriteWhole(filepath.Join(to, kept), files.CopyOf(filepath.Join(from, kept)))
			}
		}
	}
}
