package console

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"frepl/core/files"
	"frepl/repl/editor"
)

const historyKept = 1000

// history is the file of what was entered at any prompt, with one JSON string on each line.
type history string

// historyIn names the file. The name carries the format's version.
func historyIn(stateDir string) history { return history(filepath.Join(stateDir, "history-1.jsonl")) }

// load returns the latest entries, and trims a file that has grown to twice as many.
// A history that cannot be read is an empty one.
func (h history) load() []string {
	text, _ := os.ReadFile(string(h)) // not as text: one damaged line must not cost the others
	var entries []string
	for line := range strings.Lines(string(text)) {
		var entry string
		if json.Unmarshal([]byte(line), &entry) == nil {
			entries = append(entries, entry)
		}
	}
	latest := entries[max(0, len(entries)-historyKept):]
	if len(entries) > 2*historyKept {
		_ = files.WriteWhole(string(h), func(w io.Writer) error {
			return writeEntries(w, latest...)
		}) // tried again next time
	}
	return latest
}

func (h history) add(entry string) error {
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(h), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(writeEntries(file, entry), file.Close())
}

func writeEntries(w io.Writer, entries ...string) (err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, entry := range entries {
		err = errors.Join(err, encoder.Encode(entry))
	}
	return err
}

// recall walks through the history for ↑ and ↓. What is changed on the way stays so until an input is entered.
type recall struct {
	entries []string
	at      int            // len(entries) is the new input
	edited  map[int]string // by index
}

func (r *recall) add(entry string) {
	if len(r.entries) == 0 || r.entries[len(r.entries)-1] != entry {
		r.entries = append(r.entries, entry)
	}
}

func (r *recall) start() { r.at, r.edited = len(r.entries), map[int]string{} }

// move puts the entry before or after in the draft, if there is one.
func (r *recall) move(step int, draft *editor.Editor) {
	to := r.at + step
	if to < 0 || to > len(r.entries) {
		return
	}
	r.edited[r.at], r.at = draft.Text(), to
	entry, wasEdited := r.edited[to]
	if !wasEdited {
		entry = r.entries[to]
	}
	draft.Set(entry, "")
}
