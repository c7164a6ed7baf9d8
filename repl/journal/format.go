package journal

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"

	"frepl/internal/fault"
	"frepl/repl/notebook"
)

// format is the journal's version. Format 1 had only code cells, no line for the state, and its marks in the header.
const format = 2

const (
	extension     = ".jsonl"
	keptExtension = ".files" // of the folder beside a journal
)

// header is the first line. It is kept short, since listing the sessions reads that of each.
type header struct {
	Format int  `json:"format"`
	Number int  `json:"number"`
	Piped  bool `json:"piped,omitempty"`
	// Continues is the identity of the journal whose place this one took.
	Continues string                     `json:"continues,omitempty"`
	Flags     []string                   `json:"flags"`
	Args      []string                   `json:"args"`
	Marks     map[string]json.RawMessage `json:"marks,omitempty"`
}

// fileWritten is a line between the cells, which updates State.Wrote.
type fileWritten struct {
	Wrote map[string]string `json:"wrote"`
}

func writeLines[T any](w io.Writer, lines ...T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, line := range lines {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// Read reads a journal of any format so far.
func Read(path string) (Session, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Session{}, err
	}
	// What follows the last line end is a cell that a crash cut short.
	decoder := json.NewDecoder(bytes.NewReader(text[:bytes.LastIndexByte(text, '\n')+1]))
	damaged := func(line int, err error) (Session, error) {
		return Session{}, fault.New("%s:%d: the journal is damaged: %v", path, line, err)
	}
	var head header
	if err := decoder.Decode(&head); err != nil {
		return damaged(1, err)
	}
	if head.Format < 1 || head.Format > format {
		return Session{}, fault.New("%s has format %d, but this frepl reads formats up to %d",
			path, head.Format, format).
			WithFix("use a newer frepl")
	}
	s := Session{Flags: head.Flags, Args: head.Args, State: State{Marks: head.Marks}}
	number := 2
	if head.Format > 1 {
		if err := decoder.Decode(&s.State); err != nil {
			return damaged(number, err)
		}
		number++
	}
	for ; decoder.More(); number++ {
		var line struct {
			notebook.Cell
			fileWritten
		}
		switch err := decoder.Decode(&line); {
		case err != nil:
			return damaged(number, err)
		case line.Wrote == nil:
			s.Cells = append(s.Cells, line.Cell)
		case s.Wrote == nil:
			s.Wrote = line.Wrote
		default:
			maps.Copy(s.Wrote, line.Wrote)
		}
	}
	return s, nil
}
