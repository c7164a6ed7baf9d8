package repl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
)

func historyCommands() []command {
	return []command{
		{name: ":cells", doc: "the cells and notes so far, by number", once: true, view: listCells},
		{
			name: ":note", params: "TEXT", doc: "add a note, in Markdown", promptOnly: true, addsCells: true,
			run: addNote,
		},
		{name: ":undo", doc: "take back the last cell, or other change", promptOnly: true, run: undo},
		{name: ":redo", doc: "make again what :undo took back", promptOnly: true, addsCells: true, run: redo},
		{
			name: ":edit", params: "N [CODE]", doc: "change a cell, here or in $EDITOR, and rerun from it",
			promptOnly: true, run: editCell,
		},
		{name: ":drop", params: "N…", doc: "remove cells, and rerun the later ones", promptOnly: true, run: dropCells},
		{
			name: ":rerun", doc: "run the stale cells again, as new cells",
			promptOnly: true, addsCells: true, run: rerunStale,
		},
		{
			name: ":time", params: "[CODE]", doc: "how long the last cell took, or run CODE and time it",
			promptOnly: true, addsCells: true, run: timeCell,
		},
		{
			name: ":whatif", params: "FLAGS", doc: "the same cells under other flags; a list, 1,2,4, sweeps",
			whole: true, view: whatIf,
		},
		{name: ":reset", doc: "start again with no cells", promptOnly: true, run: reset},
		{name: ":sessions", doc: "this folder's sessions, for frepl --resume=N", promptOnly: true, view: listSessions},
	}
}

func editCell(c *call) (string, error) {
	word, replacement := syntax.CutWord(c.arg)
	index, label, err := c.findEntry(word)
	if err != nil {
		return "", err
	}
	old := c.entries[index]
	editor, inEditor := c.session.options.Editor, replacement == ""
	switch {
	case inEditor && editor != nil:
		replacement, err = editor(endLine(old.Text))
		if err != nil {
			return "", err
		}
		replacement = strings.TrimRight(replacement, "\r\n")
	case inEditor && c.offerEdit(label, old.Text):
		return "", nil
	case inEditor:
		return "", fault.New("there is no editor to open").WithFix("write :edit %s CODE, or set $EDITOR", label)
	}

	entries := slices.Clone(c.entries)
	entries[index], err = edited(old, replacement, label)
	if err == nil {
		err = c.change(":edit "+label, entries, index)
	}
	if err != nil {
		if inEditor {
			c.offerEdit(label, replacement) // so that the typing is not lost
		}
		return "", err
	}
	if !isCode(old) {
		return fmt.Sprintf("Changed %s.\n", named(label)), nil
	}
	return fmt.Sprintf("Changed %s%s.\n", named(label), andReran(entries[index+1:])), nil
}

// offerEdit puts the command on the input line, with text for the user to change, if the front end can.
func (c *call) offerEdit(label, text string) bool {
	if c.out.Suggest == nil {
		return false
	}
	gap := " "
	text = strings.TrimRight(text, "\r\n")
	if strings.Contains(text, "\n") {
		gap = "\n"
	}
	c.out.Suggest(":edit " + label + gap + text)
	return true
}

// edited is an entry with new text. It keeps what it read, so that it sees files as they were at its place in the
// session.
func edited(old notebook.Cell, text, label string) (notebook.Cell, error) {
	switch {
	case strings.TrimSpace(text) == "", isCode(old) && syntax.Blank(text):
		return old, fault.New("the new cell is empty, so nothing was changed").WithFix(":drop %s removes a cell", label)
	case old.Kind == notebook.Comment && !syntax.Blank(text), old.Kind == notebook.Command && !isCommand(text):
		return old, fault.New("%s is a %s, and the new text is not", named(label), old.Kind)
	}
	return notebook.Cell{
		Kind: old.Kind, Text: text, Heading: old.Heading, Joined: old.Joined, Prefix: old.Prefix,
		Dir: old.Dir, Script: old.Script, TypeScript: old.IsTypeScript(), Reads: old.Reads,
	}, nil
}

func dropCells(c *call) (string, error) {
	var indices []int
	for _, word := range strings.Fields(c.arg) {
		index, _, err := c.findEntry(word)
		if err != nil {
			return "", err
		}
		indices = append(indices, index)
	}
	slices.Sort(indices)
	indices = slices.Compact(indices)

	var dropped []string
	entries, allLabels := slices.Clone(c.entries), labels(c.entries)
	for _, index := range slices.Backward(indices) {
		dropped = slices.Insert(dropped, 0, allLabels[index])
		if next := index + 1; next < len(entries) && entries[next].Joined && !entries[index].Joined {
			entries[next].Heading, entries[next].Joined = entries[index].Heading, false
		}
		entries = slices.Delete(entries, index, index+1)
	}
	reran := andReran(entries[indices[0]:])
	if !slices.ContainsFunc(indices, func(i int) bool { return isCode(c.entries[i]) }) {
		reran = ""
	}
	err := c.change(":drop "+strings.Join(dropped, " "), entries, indices[0])
	return fmt.Sprintf("Dropped %s %s%s.\n",
		english.PluralWord(len(dropped), "cell", ""), strings.Join(dropped, ", "), reran), err
}

// change gives the session other entries from an index on, as one step for :undo. It runs none if only notes differ.
func (c *call) change(name string, entries []notebook.Cell, from int) error {
	before, w := c.session.present(), c.workspace
	if !isCode(c.entries[from]) && sameCode(c.entries[from:], entries[from:]) {
		c.replaceFrom(from, entries[from:]...)
	} else {
		var err error
		w, err = c.withEntries(entries, from)
		if err != nil {
			return err
		}
	}
	c.session.commit(name, before, w, c.out)
	return nil
}

func andReran(later []notebook.Cell) string {
	if cells := count(later, isCode); cells > 0 {
		return ", and reran " + english.Plural(cells, "later cell", "")
	}
	return ""
}

func cellCount(n int) string { return english.Plural(n, "cell", "") }

func reset(c *call) (string, error) {
	s := c.session
	w, err := s.newWorkspace(c.settings)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(c.entries, isWork) {
		w.entries = c.entries // the record of changes counts them
		s.live = w
		return "Started again.\n", nil
	}
	s.commit(":reset", s.present(), w, c.out)
	return "Started again; :undo brings the cells back.\n", nil
}
