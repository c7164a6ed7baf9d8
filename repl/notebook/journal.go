package notebook

import (
	"crypto/sha256"
	"encoding/json"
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
)

const journalsKept = 10 // for each working directory

// Journal is one session's cells on disk: a line of JSON for the header, then one for each cell.
// Every session has a file of its own, so two prompts in one folder do not mix their cells.
type Journal struct {
	dir, path string
	written   int // cells in the file; -1 if it must be written afresh
}

// Session is what a journal holds.
type Session struct {
	Book
	Args  []string
	Marks map[string]json.RawMessage // saved profiles
}

type journalHeader struct {
	Format int                        `json:"format"`
	Flags  []string                   `json:"flags"`
	Args   []string                   `json:"args"`
	Marks  map[string]json.RawMessage `json:"marks,omitempty"`
}

// NewJournal names a journal, under stateDir, for a session in workDir. Nothing is written until it has a cell.
func NewJournal(stateDir, workDir string) *Journal {
	sum := sha256.Sum256([]byte(workDir))
	dir := filepath.Join(stateDir, "sessions", fmt.Sprintf("%x", sum[:8]))
	name := fmt.Sprintf("%s-%d.jsonl", time.Now().UTC().Format("20060102-150405.000000"), os.Getpid())
	return &Journal{dir: dir, path: filepath.Join(dir, name), written: -1}
}

// Append records a session that has only gained cells since it was last recorded. With its first cell it may have gained marks too.
func (j *Journal) Append(s Session) error {
	if j.written <= 0 {
		return j.Save(s)
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return j.Save(s)
	}
	return j.wrote(s, errors.Join(writeCells(file, s.Cells[j.written:]), file.Close()))
}

// Save replaces the journal, whole or not at all.
func (j *Journal) Save(s Session) error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	err := files.WriteWhole(j.path, func(w io.Writer) error {
		return errors.Join(json.NewEncoder(w).Encode(journalHeader{Format, s.Flags, s.Args, s.Marks}), writeCells(w, s.Cells))
	})
	paths := j.newestFirst()
	for _, old := range paths[min(len(paths), journalsKept):] {
		_ = os.Remove(old) // one that stays does no harm
	}
	return j.wrote(s, err)
}

func (j *Journal) wrote(s Session, err error) error {
	if j.written = len(s.Cells); err != nil {
		j.written = -1
	}
	return err
}

func writeCells(w io.Writer, cells []Cell) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, cell := range cells {
		if err := encoder.Encode(cell); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) newestFirst() []string {
	entries, _ := os.ReadDir(j.dir) // no folder, no journals
	var found []fs.FileInfo
	for _, entry := range slices.Backward(entries) {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".jsonl" {
			found = append(found, info)
		}
	}
	slices.SortStableFunc(found, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	paths := make([]string, len(found))
	for i, info := range found {
		paths[i] = filepath.Join(j.dir, info.Name())
	}
	return paths
}

// Last reads the journal that was written last for the same working directory, and gives its path.
func (j *Journal) Last() (Session, string, error) {
	paths := j.newestFirst()
	if len(paths) == 0 {
		return Session{}, "", fault.New("there is no session to resume in this folder").WithFix("start one with frepl, or go to the folder where it ran")
	}
	s, err := readJournal(paths[0])
	return s, paths[0], err
}

func readJournal(path string) (Session, error) {
	raw, err := os.ReadFile(path) // not as text, since a crash may have cut a character in two
	if err != nil {
		return Session{}, err
	}
	text := string(raw)
	// What follows the last line end is a cell that a crash cut short.
	decoder := json.NewDecoder(strings.NewReader(text[:strings.LastIndex(text, "\n")+1]))
	var head journalHeader
	if err := decoder.Decode(&head); err != nil {
		return Session{}, fault.New("%s:1: the journal is damaged: %v", path, err)
	}
	if err := checkFormat(path, head.Format); err != nil {
		return Session{}, err
	}
	s := Session{Book: Book{Flags: head.Flags}, Args: head.Args, Marks: head.Marks}
	for decoder.More() {
		var cell Cell
		if err := decoder.Decode(&cell); err != nil {
			return Session{}, fault.New("%s:%d: the journal is damaged: %v", path, len(s.Cells)+2, err)
		}
		s.Cells = append(s.Cells, cell)
	}
	return s, nil
}
