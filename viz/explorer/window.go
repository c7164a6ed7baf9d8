package explorer

import (
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// window is the part of a tensor that is in view. The tensor is seen as a matrix of its last dimension against the
// rest, and a vector is folded into rows.
type window struct {
	count, rows, columns int // of the matrix
	isVector             bool
	zoom                 int

	cellRows, cellColumns int // elements in a cell
	cellWidth             int // characters
	top, left             int // the first cell in view
	down, across          int // cells in view
	margin                int
}

// valueWidth is the width of a cell at the closest zoom, where it shows a value.
const valueWidth = 11

// newWindow shows the whole tensor at zoom 0. Each further level halves the cells, and centres them on an element.
func newWindow(shape []int, count, width, height, zoom, element int) window {
	w := window{count: count, columns: count, margin: len(strconv.Itoa(count)) + 1}
	if len(shape) > 0 {
		w.columns = shape[len(shape)-1]
	}
	w.isVector = w.columns == count || w.columns == 1
	if w.isVector {
		w.columns = min(count, max(powerOfTwoBelow(2*ceilDiv(count, height)-1), 8))
	}
	w.rows = ceilDiv(count, w.columns)
	if !w.isVector {
		w.margin = len(strconv.Itoa(w.rows-1)) + 1
	}
	room := max(width-w.margin, 1)

	w.cellRows, w.cellColumns = ceilDiv(w.rows, height), ceilDiv(w.columns, room)
	w.cellWidth = min(max(room/ceilDiv(w.columns, w.cellColumns), 1), valueWidth)
	for ; w.zoom < zoom && !w.showsValues(); w.zoom++ {
		if w.cellRows == 1 && w.cellColumns == 1 {
			w.cellWidth = valueWidth
		}
		w.cellRows, w.cellColumns = ceilDiv(w.cellRows, 2), ceilDiv(w.cellColumns, 2)
	}

	allDown, allAcross := ceilDiv(w.rows, w.cellRows), ceilDiv(w.columns, w.cellColumns)
	w.down, w.across = min(allDown, height), min(allAcross, max(room/w.cellWidth, 1))
	y, x := w.cellOf(element)
	// The view moves a page at a time, so that the map stands still under the cursor.
	w.top, w.left = min(y/w.down*w.down, allDown-w.down), min(x/w.across*w.across, allAcross-w.across)
	return w
}

func (w window) showsValues() bool {
	return w.cellRows == 1 && w.cellColumns == 1 && w.cellWidth == valueWidth
}

func (w window) cellOf(element int) (y, x int) {
	return element / w.columns / w.cellRows, element % w.columns / w.cellColumns
}

// first is a cell's first element.
func (w window) first(y, x int) int { return y*w.cellRows*w.columns + x*w.cellColumns }

func (w window) moved(element, dx, dy int) int {
	row := min(max(element/w.columns+dy*w.cellRows, 0), w.rows-1)
	column := min(max(element%w.columns+dx*w.cellColumns, 0), w.columns-1)
	return min(row*w.columns+column, w.count-1)
}

// elementAt finds the cell at a column of the screen, in the row whose first element is given.
func (w window) elementAt(rowStart, screenX int) (element int, found bool) {
	x := (screenX - w.margin) / w.cellWidth
	element = rowStart + x*w.cellColumns
	return element, screenX >= w.margin && x < w.across && element < w.count
}

// cellMarks gives each cell in view the mark of any of its elements, so that a small piece is never lost.
func (w window) cellMarks(m marked) []mark {
	cells := make([]mark, w.down*w.across)
	paint := func(runs []profile.Interval, with mark) {
		for _, run := range runs {
			begin := max(run.Begin, w.first(w.top, 0))
			for end := min(run.End, w.first(w.top+w.down, 0)); begin < end; {
				next := min(end, (begin/w.columns+1)*w.columns)
				y, from := w.cellOf(begin)
				_, to := w.cellOf(next - 1)
				for x := max(from, w.left); x <= min(to, w.left+w.across-1); x++ {
					cells[(y-w.top)*w.across+x-w.left] = with
				}
				begin = next
			}
		}
	}
	paint(m.receives, received)
	paint(m.owns, owned)
	paint(without(m.reads, m.receives), read)
	return cells
}

func (w window) draw(t profile.Tensor, m marked, cursor int, color bool) (page text.Page) {
	marks := w.cellMarks(m)
	cursorY, cursorX := w.cellOf(cursor)
	looks := ownerLooks{color: color, given: map[int]look{}}
	above := make([]look, w.across) // the latest cell drawn in each column
	for y := w.top; y < w.top+w.down; y++ {
		label := y * w.cellRows
		if w.isVector {
			label = w.first(y, w.left)
		}
		line := text.Dim.Linef("%d ", label).PadLeft(w.margin)
		for x := w.left; x < w.left+w.across && w.first(y, x) < w.count; x++ {
			owner := t.TileOf(w.first(y, x))
			look := looks.of(owner, above[x-w.left], above[max(x-w.left-1, 0)])
			above[x-w.left] = look
			style, glyph := look.style, look.filler
			if y == cursorY && x == cursorX {
				style, glyph = cursorStyle, "╋"
			} else if mark := marks[(y-w.top)*w.across+x-w.left]; mark == received {
				glyph = markGlyphs[mark] // on the colour of the tile that sends it
				style.Bold = true
			} else if mark != unmarked {
				style, glyph = markStyle, markGlyphs[mark]
			}
			line = append(line, style.Glyph(glyph))
			line = append(line, w.rest(t, w.first(y, x), look.style, look.filler)...)
		}
		page = append(page, text.Row{Line: line, ID: text.ID{Kind: text.Element, Number: w.first(y, w.left)}})
	}
	return page
}

// rest is a cell after its first character. If there is room, it has the value, or else the owner.
func (w window) rest(t profile.Tensor, element int, style text.Style, filler string) text.Line {
	var label string
	switch {
	case w.showsValues() && t.At != nil:
		label = units.Number(t.At(element))
	case w.cellRows == 1 && w.cellColumns == 1 && w.cellWidth > len(strconv.Itoa(len(t.TileBytes)))+1:
		label = "@" + strconv.Itoa(t.TileOf(element))
	default:
		return style.Repeat(filler, w.cellWidth-1)
	}
	return style.Linef("%-*s", w.cellWidth-1, label).Cut(w.cellWidth - 1)
}
