package editor

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"frepl/repl/syntax"
	"frepl/viz/text"
)

// View is what a screen shows of an Editor.
type View struct {
	Rows        []text.Line
	Row, Column int // of the cursor
}

// View colours the text, puts it behind the prompt's label, and breaks lines that are wider than the screen.
// Of a text that is higher than the screen, it gives the rows around the cursor.
func (e *Editor) View(label string, width, height int) (view View) {
	cursorLine := strings.Count(e.before, "\n")
	cursorAt := utf8.RuneCountInString(syntax.Paint(e.startOfLine())[0].Line.String()) // a tab takes several
	// the cursor needs the last column
	room := max(width-len(label)-1, 2)

	for i, line := range syntax.PaintInput(e.Text()) {
		rows, starts := breakLine(line.Line, room)
		for j, row := range rows {
			gutter := text.Spaces(len(label))
			if j == 0 && i == 0 {
				gutter = text.Strong.Line(label)
			} else if j == 0 {
				gutter = syntax.Continuation(label)
			}
			if i == cursorLine && starts[j] <= cursorAt {
				characters := []rune(row.String())
				view.Row = len(view.Rows)
				view.Column = len(label) + ansi.StringWidth(string(characters[:min(cursorAt-starts[j],
					len(characters))]))
			}
			view.Rows = append(view.Rows, text.Join(gutter, row))
		}
	}
	return e.scrolled(view, len(label), max(height, 3))
}

// breakLine cuts a line into rows of at most width columns. starts has the index of each row's first character.
func breakLine(line text.Line, width int) (rows []text.Line, starts []int) {
	rows, starts = []text.Line{nil}, []int{0}
	used, characters := 0, 0
	for _, span := range line {
		from := 0
		for at, character := range span.Text {
			columns := ansi.StringWidth(string(character))
			if used+columns > width {
				rows[len(rows)-1] = append(rows[len(rows)-1], span.Style.Line(span.Text[from:at])...)
				rows, starts = append(rows, nil), append(starts, characters)
				from, used = at, 0
			}
			used += columns
			characters++
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], span.Style.Line(span.Text[from:])...)
	}
	return rows, starts
}

// scrolled moves the window no further than the cursor needs. An arrow in the margin says that there is more.
func (e *Editor) scrolled(view View, margin, height int) View {
	total := len(view.Rows)
	e.top = min(max(e.top, view.Row-height+1), view.Row, max(total-height, 0))
	end := min(e.top+height, total)
	view.Rows, view.Row = view.Rows[e.top:end], view.Row-e.top
	mark := func(row int, arrow string) {
		view.Rows[row] = text.Join(text.Dim.Line(arrow+" ").PadLeft(margin), view.Rows[row][1:])
	}
	if e.top > 0 {
		mark(0, "↑")
	}
	if end < total {
		mark(len(view.Rows)-1, "↓")
	}
	return view
}
