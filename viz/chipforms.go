package viz

import (
	"strconv"

	"frepl/viz/text"
)

// boxes gives a few tiles a box each, with its number and its value. It is nil if they have no room.
func (c chip) boxes(rows int) []text.Line {
	const inside, height = 8, 4
	longest := min(tilesPerIPU(c.target), c.tiles.Len())
	across := min(c.Width/(inside+2), longest)
	if across > 4 && across < longest {
		across -= across % 4
	}
	headings := 0
	if len(c.ipus()) > 1 {
		headings = len(c.ipus())
	}
	if across == 0 || headings+height*c.rowsOf(across) > rows {
		return nil
	}
	var lines []text.Line
	for _, ipu := range c.ipus() {
		if headings > 0 {
			lines = append(lines, c.ipuName(ipu))
		}
		for _, tiles := range ipu.cut(across) {
			var band [height]text.Line
			for tile := tiles.Begin; tile < tiles.End; tile++ {
				for i, row := range c.box(tile, inside) {
					band[i] = append(band[i], row...)
				}
			}
			lines = append(lines, band[:]...)
		}
	}
	return lines
}

// fullBar is what fills a box. A lone tile has no other to be compared with, only its limit.
func (c chip) fullBar() int {
	if c.tiles.Len() == 1 || c.toLimit {
		return max(c.most, c.limit)
	}
	return c.most
}

func (c chip) box(tile, inside int) [4]text.Line {
	value := at(c.values, tile)
	frame, figure, edges := text.Dim, text.Normal, []rune("╭─╮│╰╯")
	level := text.Style{Color: c.shades[c.level(value)].color}
	var note text.Line
	switch {
	case c.isOver(tile):
		frame, figure, level, edges, note = text.Bad, text.Bad, text.Bad, []rune("╔═╗║╚╝"), text.Bad.Line(" OVER ")
	case c.isSpot(tile):
		frame = text.Style{Color: text.Magenta}
		figure, level, edges = text.Strong, frame, []rune("┏━┓┃┗┛")
		note = frame.Line(" most ")
	case value <= 0:
		figure = text.Dim
	}
	edge := func(i, n int) text.Line { return frame.Repeat(string(edges[i]), n) }
	title := text.Strong
	if c.keyed && value > 0 {
		title = OwnerStyle(tile)
	}
	name := title.Linef(" %d ", tile)
	filled := scaled(value, c.fullBar(), inside)
	return [4]text.Line{
		text.Join(edge(0, 1), edge(1, 1), name, edge(1, inside-1-name.Width()), edge(2, 1)),
		text.Join(edge(3, 1), figure.Line(c.format(value)).Cut(inside).PadLeft(inside), edge(3, 1)),
		text.Join(edge(3, 1), level.Repeat("▮", filled), text.Dim.Repeat("·", inside-filled), edge(3, 1)),
		text.Join(edge(4, 1), edge(1, 1), note, edge(1, inside-1-note.Width()), edge(5, 1)),
	}
}

// halves gives each tile half a cell, so a row of text holds two rows of tiles. It needs colour.
func (c chip) halves(across int) []text.Line {
	lines := []text.Line{c.ruler(across, 1)}
	for first := c.tiles.Begin; first < c.tiles.End; first += 2 * across {
		row := c.rowLabel(first, 2*across)
		for column := range min(across, c.tiles.End-first) {
			upper, lower := c.pixel(first+column, column%2 == 0), c.pixel(first+across+column, column%2 == 1)
			switch {
			case upper != 0:
				row = append(row, text.Style{Color: upper, Background: lower}.Glyph("▀"))
			case lower != 0:
				row = append(row, text.Style{Color: lower}.Glyph("▄"))
			case first+across+column < c.tiles.End:
				row = append(row, text.Dim.Glyph(":"))
			default:
				row = append(row, text.Dim.Glyph("·"))
			}
		}
		last := text.Dim.Linef(" to %d", min(first+2*across, c.tiles.End)-1)
		if row.Width()+last.Width() <= c.Width {
			row = text.Join(row, last)
		}
		lines = append(lines, row)
	}
	return lines
}

// pixel is a tile's colour on a chequerboard, or 0 if it holds nothing.
func (c chip) pixel(tile int, even bool) text.Color {
	value := at(c.values, tile)
	switch {
	case value <= 0:
		return 0
	case c.isOver(tile) || c.isSpot(tile):
		return c.mark(tile).Style.Background
	case even:
		return c.shades[c.level(value)].color
	}
	return c.shades[c.level(value)].twin
}

// strips gives each IPU a few rows, where a glyph stands for the fullest of several tiles.
// Every IPU gets a row, even when there are more of them than rows.
func (c chip) strips(rows int) []text.Line {
	perIPU, ipus := min(tilesPerIPU(c.target), c.tiles.Len()), len(c.ipus())
	var nameWidth, figureWidth int
	if ipus > 1 {
		nameWidth, figureWidth = len("IPU  ")+len(strconv.Itoa(ipusOf(c.target)-1)), len(" 1000 KiB")
	}
	room := max(c.Width-nameWidth-c.margin()-figureWidth, 1)
	group := ceilDiv(perIPU, room*max((rows-1)/ipus, 1))
	marks := ceilDiv(perIPU, group)
	across := ceilDiv(marks, ceilDiv(marks, room))
	heading := text.Dim.Line("Each mark is one tile.")
	if group > 1 {
		heading = text.Dim.Linef("Each mark is the fullest of %d tiles.", group)
	}
	if ipus > 1 {
		heading = heading.Place(nameWidth+c.margin()+across+2, text.Dim.Line("fullest"), c.Width)
	}
	lines := []text.Line{heading}
	for _, ipu := range c.ipus() {
		begin, end := ipu.Begin, ipu.End
		for first := begin; first < end; first += across * group {
			var name, figure text.Line
			if first == begin && ipus > 1 {
				worst, style := fullestOf(c.values, begin, end), text.Normal
				if c.isOver(worst) {
					style = text.Bad
				}
				name = c.ipuName(ipu)
				figure = style.Line(c.format(at(c.values, worst))).PadLeft(figureWidth)
			}
			last := min(first+across*group, end)
			row := text.Join(name.PadRight(nameWidth), c.rowLabel(first, last-first))
			for tile := first; tile < last; tile += group {
				row = append(row, c.mark(fullestOf(c.values, tile, min(tile+group, end))))
			}
			lines = append(lines, text.Join(row, figure))
		}
	}
	return lines
}
