package viz

import (
	"slices"
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// chip draws a quantity on every tile of a replica, in the richest form that has room: a labelled
// box for each tile, a glyph for each, half a cell for each, or a strip for each IPU.
type chip struct {
	*page
	spread
	target  profile.Target
	values  []int
	shades  ramp
	limit   int              // a tile above this overflows; 0 for none
	format  func(int) string // gives a value with its unit
	top     int              // the value of the last shade
	toLimit bool             // bars are shares of the limit
	keyed   bool             // boxes wear the colours that their tiles have in an owner map
}

func (p *page) chip(target profile.Target, values []int, limit int, format func(int) string) chip {
	c := chip{page: p, spread: spreadOf(values), target: target, values: values, shades: warmRamp, limit: limit,
		format: format}
	// The fullest tile has its own mark, so the shades need only reach the others. One huge tile
	// would otherwise flatten them all.
	for tile, value := range values {
		if !c.isOver(tile) && !c.isSpot(tile) {
			c.top = max(c.top, value)
		}
	}
	return c
}

func (c chip) isOver(tile int) bool { return c.limit > 0 && at(c.values, tile) > c.limit }

// isSpot singles out the fullest tile, unless most of the used tiles hold as much.
func (c chip) isSpot(tile int) bool {
	return tile == c.fullest && c.most > 0 && c.target.Tiles > 1 && (c.equal == 1 || 2*c.equal <= c.used)
}

func (c chip) level(value int) int {
	return min(max(ceilDiv(value*len(c.shades), max(c.top, 1))-1, 0), len(c.shades)-1)
}

// glyph picks a mark. Without colour, only one that fills its cell stands out.
func (c chip) glyph(colored, plain string, style text.Style) text.Span {
	if c.Color {
		return text.Span{colored, 1, style}
	}
	return text.Span{plain, 1, style}
}

func (c chip) shadeMark(s shade) text.Span {
	return c.glyph("▮", s.glyph, text.Style{Color: s.color})
}

func (c chip) overMark() text.Span { return c.glyph("X", "▒", text.Alarm) }

// mark is a tile as one glyph.
func (c chip) mark(tile int) text.Span {
	switch value := at(c.values, tile); {
	case c.isSpot(tile) && c.isOver(tile):
		return c.glyph("◆", "█", text.Alarm)
	case c.isSpot(tile):
		return c.glyph("◆", "█", spot)
	case c.isOver(tile):
		return c.overMark()
	case value <= 0:
		return text.Span{"·", 1, text.Dim}
	default:
		return c.shadeMark(c.shades[c.level(value)])
	}
}

// draw adds the tiles and their legend, keeping to the rows that are left on the page.
func (c chip) draw() {
	note := replicaNote(c.target)
	if boxes := c.boxes(c.Room() - 1); boxes != nil {
		var scale text.Line
		if c.most > 0 {
			scale = text.Dim.Line("a full bar is " + c.format(c.fullBar()))
		}
		c.Add(boxes...)
		c.Facts(scale, note)
		return
	}
	legend := c.legend()
	rows := c.Room() - len(legend)
	// A whole chip leaves no row for the note, but there is space after its last tile.
	grid := c.grid(rows)
	if last := len(grid) - 1; len(grid) == rows && grid[last].Width()+note.Width() < c.Width {
		grid[last], note = text.Join(grid[last], note.PadLeft(c.Width-grid[last].Width())), nil
	}
	if rows -= len(note); len(grid) > rows {
		grid = c.compact(grid, rows)
	}
	c.Add(grid...)
	c.Add(legend...)
	c.Facts(note)
}

// compact is for a grid that is too tall. It prefers the forms that still show every tile.
func (c chip) compact(grid []text.Line, rows int) []text.Line {
	if ipusOf(c.target) > 1 {
		return c.strips(rows)
	}
	if c.Color {
		// Layouts often repeat at a power of two, which rows of 64 show as columns.
		for _, across := range []int{min(64, c.across()), c.across()} {
			if 1+ceilDiv(c.target.Tiles, 2*across) <= rows {
				return c.halves(across)
			}
		}
	}
	if grid = folded(grid, c.margin()); len(grid) <= rows {
		return grid
	}
	return c.strips(rows)
}

// legend names the shades that are in use by their upper bounds, as fully as fits one row.
func (c chip) legend() []text.Line {
	var most [len(ramp{})]int
	over := false
	for tile, value := range c.values {
		if c.isOver(tile) {
			over = over || !c.isSpot(tile)
		} else if !c.isSpot(tile) {
			most[c.level(value)] = max(most[c.level(value)], value)
		}
	}
	var marks, keys []text.Line
	if c.used < c.target.Tiles {
		keys = append(keys, text.Dim.Line("· none"))
	}
	var swatches text.Line
	for level, value := range most {
		swatches = append(swatches, c.shadeMark(c.shades[level]))
		if value > 0 {
			marks = append(marks, text.Join(swatches[level:], text.Dim.Line(" ≤"+c.format(value))))
		}
	}
	var special []text.Line
	if c.isSpot(c.fullest) {
		name := " fullest"
		if c.equal > 1 {
			name += ", first of " + units.Exact(c.equal)
		}
		special = append(special, text.Join(text.Line{c.mark(c.fullest)}, text.Dim.Line(name)))
	}
	if over {
		special = append(special, text.Join(text.Line{c.overMark()}, text.Dim.Line(" over "+c.format(c.limit))))
	}
	if rows := text.Flow(c.Width, text.Spaces(2), slices.Concat(keys, marks, special)); len(rows) == 1 {
		return rows
	}
	scale := text.Join(text.Dim.Line("0 "), swatches, text.Dim.Line(" "+c.format(c.top)))
	return text.Flow(c.Width, text.Spaces(2), slices.Concat(keys, []text.Line{scale}, special))
}

// margin is the width of the tile numbers at the left of a grid, with a space.
func (c chip) margin() int { return len(strconv.Itoa(c.target.Tiles-1)) + 1 }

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
		if across*pitch <= c.Width-c.margin() && ipusOf(c.target)*(ceilDiv(tilesPerIPU(c.target), across)+1) <= rows {
			return c.gridOf(across, pitch)
		}
	}
	return c.gridOf(c.across(), 1)
}

func (c chip) gridOf(across, pitch int) []text.Line {
	perIPU := tilesPerIPU(c.target)
	across = min(across, perIPU)
	lines := []text.Line{c.ruler(across, pitch)}
	for ipu := range ipusOf(c.target) {
		if ipusOf(c.target) > 1 {
			lines = append(lines, text.Join(text.Spaces(c.margin()), text.Strong.Linef("IPU %d", ipu)))
		}
		end := min((ipu+1)*perIPU, c.target.Tiles)
		for first := ipu * perIPU; first < end; first += across {
			row := c.rowLabel(first, min(across, end-first))
			for tile := first; tile < min(first+across, end); tile++ {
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
