package repl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/viz/text"
)

// A workspace's entries are all that its notebook holds, in order. Those of code are its cells, numbered 1, 2, …
// Prose, and a file's comments and commands, are its notes, numbered n1, n2, … The rest have no number.

func isCode(entry notebook.Cell) bool { return entry.Kind == notebook.Code }

func isNote(entry notebook.Cell) bool {
	return !isCode(entry) && entry.Kind != notebook.View && entry.Kind != notebook.Properties
}

// isWork reports whether an entry is something that the user wrote, which :undo takes back as one step.
func isWork(entry notebook.Cell) bool { return isCode(entry) || entry.Kind == notebook.Markdown }

func count(entries []notebook.Cell, wanted func(notebook.Cell) bool) (n int) {
	for _, entry := range entries {
		if wanted(entry) {
			n++
		}
	}
	return n
}

// add appends an entry. If it is code, it has been run.
func (w *workspace) add(entry notebook.Cell) {
	w.entries = append(w.entries, entry)
	if isCode(entry) {
		w.cells = append(w.cells, entry)
	}
}

// truncate keeps the first n entries, and leaves the engine to the caller.
func (w *workspace) truncate(n int) {
	if removed := count(w.entries[n:], isCode); removed > 0 {
		w.cells = w.cells[:len(w.cells)-removed]
		w.uses = nil
	}
	w.entries = w.entries[:n]
}

// replaceFrom puts other entries in place of those from an index on. The engine must already be in the state for them.
func (w *workspace) replaceFrom(from int, entries ...notebook.Cell) {
	entries = slices.Clone(entries)
	w.truncate(from)
	for _, entry := range entries {
		w.add(entry)
	}
}

// labels gives each entry its number, or an empty string.
func labels(entries []notebook.Cell) []string {
	all := make([]string, len(entries))
	cells, notes := 0, 0
	for i, entry := range entries {
		if isCode(entry) {
			cells++
			all[i] = strconv.Itoa(cells)
		} else if isNote(entry) {
			notes++
			all[i] = fmt.Sprintf("n%d", notes)
		}
	}
	return all
}

func isNoteLabel(word string) bool { return strings.HasPrefix(strings.TrimPrefix(word, "["), "n") }

// named is "cell 3" or "note n1".
func named(label string) string {
	if isNoteLabel(label) {
		return "note " + label
	}
	return "cell " + label
}

// findEntry is the index and the label of the entry that a word such as "3", "[3]" or "n1" stands for.
func (w *workspace) findEntry(word string) (index int, label string, err error) {
	label = strings.Trim(word, "[]")
	if number, err := strconv.Atoi(label); err == nil {
		label = strconv.Itoa(number)
	}
	index = slices.Index(labels(w.entries), label)
	if index >= 0 && label != "" {
		return index, label, nil
	}
	return 0, "", fault.New("there is no cell %s: the session has %s", word, cellCount(len(w.cells))).
		WithFix(":cells lists them")
}

// stored is a page in the form that notebooks and the journal keep.
func stored(page text.Page) (output notebook.Output) {
	var run strings.Builder
	var style text.Style
	flush := func() {
		if run.Len() > 0 {
			output = append(output, notebook.Span{
				Text: run.String(), Color: uint8(style.Color), Background: uint8(style.Background), Bold: style.Bold,
			})
			run.Reset()
		}
	}
	for _, row := range page {
		for _, span := range row.Line {
			if span.Style != style {
				flush()
				style = span.Style
			}
			run.WriteString(span.Text)
		}
		run.WriteByte('\n')
	}
	flush()
	return output
}

// pageOf undoes stored.
func pageOf(output notebook.Output) text.Page {
	var parts []text.Page
	for _, span := range output {
		part := text.Verbatim(span.Text)
		for _, row := range part {
			for i := range row.Line {
				row.Line[i].Style = text.Style{
					Color: text.Color(span.Color), Background: text.Color(span.Background), Bold: span.Bold,
				}
			}
		}
		parts = append(parts, part)
	}
	page := text.Concat(parts...)
	return page[:max(len(page)-1, 0)] // the last line end opens no row
}
