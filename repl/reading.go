package repl

import (
	"io"
	"path/filepath"
	"slices"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl/notebook"
)

// reading follows the files that one run of a cell reads.
type reading struct {
	before map[string][]notebook.Read // what the cell found when it last ran
	now    map[string][]notebook.Read
	counts map[string]int
}

func newReading(cell notebook.Cell) reading { return reading{before: cell.Reads} }

// expected is the version that the next read of a file found last time, or empty.
func (r *reading) expected(target string) (version string) {
	for _, read := range r.before[target] {
		if read.From <= r.counts[target] {
			version = read.Version
		}
	}
	return version
}

func (r *reading) note(target, version string) {
	if r.now == nil {
		r.now, r.counts = map[string][]notebook.Read{}, map[string]int{}
	}
	if reads := r.now[target]; reads == nil || reads[len(reads)-1].Version != version {
		r.now[target] = append(reads, notebook.Read{From: r.counts[target], Version: version})
	}
	r.counts[target]++
}

// changedFile is a file that a replay could not see as a cell first saw it.
type changedFile struct {
	path string
	cell int
}

// locate is where the running cell finds the file at path: there, or in a copy of what it held when the cell first ran.
func (w *workspace) locate(path string) string {
	if w.settings.judged {
		fault.New("an answer cannot read files or modules").Throw()
	}
	target, isStream := files.Target(path)
	if isStream || w.running == nil {
		return path
	}
	wanted := w.reading.expected(target)
	if w.rewritten[target] { // by a cell that :edit ran again, so what it holds now is meant
		wanted = ""
	}
	copyPath, found := w.session.versions.Locate(target, filepath.Base(path), wanted)
	w.reading.note(target, found)
	if changed := (changedFile{path, len(w.cells) + 1}); wanted != "" && found != wanted {
		w.diverged = true
		if !slices.Contains(w.changedFiles, changed) {
			w.changedFiles = append(w.changedFiles, changed)
		}
	}
	if copyPath == "" {
		return path
	}
	return copyPath
}

// writeFromCell drops the file in a quiet replay.
func (w *workspace) writeFromCell(path string, content func(io.Writer) error) error {
	if w.write == nil {
		return nil
	}
	if err := w.write(path, content); err != nil {
		return err
	}
	target, _ := files.Target(path)
	w.rewritten[target] = true
	return nil
}

// writeAndNote is how the session writes any file.
func (s *Session) writeAndNote(path string, content func(io.Writer) error) error {
	noted, err := s.versions.Write(path, content)
	if noted && s.journals() {
		target, _ := files.Target(path)
		_ = s.options.Journal.AppendWrite(s.journaled(), target) // the cell's own record warns of a failure
	}
	return err
}
