package repl

import (
	"fmt"
	"strings"

	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz/markdown"
	"frepl/viz/text"
)

func listCells(c *call) (page text.Page, err error) {
	allLabels, width := labels(c.entries), 0
	for _, label := range allLabels {
		if label != "" {
			width = max(width, len("[] ")+len(label))
		}
	}
	number := 0
	for i, entry := range c.entries {
		var body text.Page
		switch {
		case isCode(entry):
			number++
			body = syntax.Paint(strings.TrimSpace(entry.Text) + c.remarkOn(number))
		case isNote(entry):
			body = c.notePage(entry, c.screen().Width-width)
		default:
			continue
		}
		if entry.Title != "" {
			body = append(text.Dim.Page(entry.Title), body...)
		}
		for _, row := range body.Hanging(text.Dim.Linef("[%s]", allLabels[i]).PadRight(width)) {
			page = append(page, text.Row{Line: row.Line.Trimmed()})
		}
	}
	if page == nil {
		return message("There are no cells yet."), nil
	}
	return page, nil
}

// remarkOn is a comment to list after a cell, if it is not as it seems.
func (w *workspace) remarkOn(number int) string {
	if w.cells[number-1].Interrupted {
		return "  // interrupted"
	}
	if cause, isStale := w.usesOfNames().Cause(number); isStale {
		return fmt.Sprintf("  // stale: cell %d declared %s again", cause.Cell, cause.Name)
	}
	return ""
}

func (w *workspace) notePage(note notebook.Cell, width int) text.Page {
	switch note.Kind {
	case notebook.Markdown:
		return markdown.Page(note.Text, width, w.screen().Color)
	case notebook.Raw:
		return text.Normal.Page(note.Text)
	}
	return syntax.PaintInput(strings.TrimSpace(note.Text))
}

func addNote(c *call) (string, error) {
	note := c.cellFrom(c.arg)
	note.Kind, note.Prefix, note.Joined = notebook.Markdown, "", false
	c.session.addEntry(note, c.out)
	c.session.showWhole(c.out, c.notePage(note, c.screen().Width))
	return "", nil
}
