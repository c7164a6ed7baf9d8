package viz

import (
	"slices"
	"strconv"

	"frepl/viz/text"
)

// margin is the width of the tile numbers at the left of a grid, with a space.
func (c chip) margin() int { return len(strconv.Itoa(c.tiles.End-1)) + 1 }

// ruler numbers some columns, with what to add to a row's first tile.
func (c chip) ruler(across, pitch int) text.Line {
	var ruler text.Line
	step := 10
	if across%8 == 0 {
		step = 8
	}
	for column := 0; column < across; column += step / pitch {
		ruler = ruler.Place(column*pitch, text.Dim.Linef("+%d", column), c.Width-c.margin())
	}
	return text.Join(text.Spaces(c.margin()), ruler)
}

func (c chip) rowLabel(first, count int) text.Line {
	style := text.Dim
	if c.isSpot(c.fullest) && c.fullest >= first && c.fullest < first+count {
		style = text.Strong
	}
	return style.Linef("%*d ", c.margin()-1, first)
}

// across is the most tiles that a row can hold, as a round number.
func (c chip) across() int { return max((c.Width-c.margin())/5*5, 5) }

// grid gives each tile a glyph, in rows of a power of two if there is room for that.
func (c chip) grid(rows int) []text.Line {
	for _, form := range [][2]int{{16, 2}, {32, 2}, {64, 2}, {32, 1}, {64, 1}, {128, 1}} {
		across, pitch := form[0], form[1]
		if across*pitch <= c.Width-c.margin() && len(c.ipus())+c.rowsOf(across) <= rows {
			return c.gridOf(across, pitch)
		}
	}
	return c.gridOf(c.across(), 1)
}

func (c chip) gridOf(across, pitch int) []text.Line {
	across = min(across, tilesPerIPU(c.target), c.tiles.Len())
	lines := []text.Line{c.ruler(across, pitch)}
	for _, ipu := range c.ipus() {
		if len(c.ipus()) > 1 {
			lines = append(lines, text.Join(text.Spaces(c.margin()), c.ipuName(ipu)))
		}
		for _, tiles := range ipu.cut(across) {
			row := c.rowLabel(tiles.Begin, tiles.Len())
			for tile := tiles.Begin; tile < tiles.End; tile++ {
				row = append(append(row, c.mark(tile)), text.Spaces(pitch-1)...)
			}
			lines = append(lines, row)
		}
	}
	return lines
}

// folded replaces the repeats of a grid's row by a remark.
func folded(grid []text.Line, margin int) []text.Line {
	var lines []text.Line
	for i := 0; i < len(grid); {
		end := i + 1
		for i > 0 && end < len(grid) && slices.Equal(grid[end][1:], grid[i][1:]) {
			end++
		}
		if end-i < 3 {
			end = i + 1
		}
		lines = append(lines, grid[i])
		if end-i > 1 {
			lines = append(lines, text.Join(text.Dim.Line("⋮ ").PadLeft(margin),
				text.Dim.Linef("%d more rows like it", end-i-1)))
		}
		i = end
	}
	return lines
}
