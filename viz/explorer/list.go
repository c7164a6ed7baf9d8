package explorer

import (
	"fmt"
	"slices"

	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// cursorStyle has both colours, so that it reads on any background. Without colour, a glyph shows the cursor.
var cursorStyle = text.Style{Color: text.White, Background: 25, Bold: true}

// tensorMark follows whatever has to do with the chosen tensor.
var tensorMark = text.Style{Color: text.Magenta, Bold: true}

// list is a cursor in rows that may be more than the screen holds.
type list struct {
	cursor, top  int
	count, shown int // as last drawn
}

func (l *list) move(by int) { l.cursor = max(min(l.cursor+by, l.count-1), 0) }

// moving is the keys that move the cursor. moved is told after each.
func (l *list) moving(moved func()) []binding {
	by := func(rows int) func() {
		return func() {
			l.move(rows)
			moved()
		}
	}
	return []binding{
		{keys("up", "k"), "↑↓", "move", "move; also PgUp, PgDn, Home and End", by(-1)},
		{keys: keys("down", "j"), do: by(1)},
		{keys: keys("pgup"), do: by(-l.shown)},
		{keys: keys("pgdown"), do: by(l.shown)},
		{keys: keys("home"), do: by(-l.count)},
		{keys: keys("end"), do: by(l.count)},
	}
}

func (l *list) keys() []binding { return l.moving(func() {}) }

// window scrolls as little as brings the cursor into view, and gives the range of rows to draw.
func (l *list) window(count, height int) (first, end int) {
	l.count, l.shown = count, max(height, 1)
	l.move(0)
	l.top = min(max(l.top, l.cursor-l.shown+1), l.cursor, max(count-l.shown, 0))
	return l.top, min(l.top+l.shown, count)
}

// scrolled is for text with nothing to choose, where the cursor is the first row in view.
func (l *list) scrolled(page text.Page, height int) text.Page {
	if len(page) <= height || height < 2 {
		return page
	}
	l.shown = height - 1
	l.count = len(page) - l.shown + 1
	l.move(0)
	more := text.Dim.Linef("↓ %d more", l.count-1-l.cursor)
	if l.cursor == l.count-1 {
		more = nil
	}
	return slices.Concat(page[l.cursor:l.cursor+l.shown], text.Lines(more))
}

// pointer is the cell that starts a row of a list.
func (l *list) pointer(row int) text.Line {
	if row == l.cursor {
		return cursorStyle.Line("›")
	}
	return text.Spaces(1)
}

// place says where the window is, if not all the rows fit.
func (l *list) place() string {
	if l.count <= l.shown {
		return ""
	}
	return fmt.Sprintf(" (%s of %s)", units.Exact(l.cursor+1), units.Exact(l.count))
}

// builder starts a page that may use every row of a pane.
func builder(screen viz.Screen) *text.Builder {
	return &text.Builder{Width: screen.Width, Height: screen.Height, Color: screen.Color}
}
