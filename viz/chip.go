package viz

import (
	"cmp"
	"slices"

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
	tiles   TileRange
	values  []int
	shades  ramp
	limit   int              // a tile above this overflows; 0 for none
	format  func(int) string // gives a value with its unit
	top     int              // the value of the last shade
	calm    bool             // an overflow has no background, which would drown a cursor
	halved  bool             // a cell is two tiles, so the legend shows half cells too
	toLimit bool             // bars are shares of the limit
	keyed   bool             // boxes wear the colours that their tiles have in an owner map
}

func (p *page) chip(target profile.Target, values []int, limit int, format func(int) string) chip {
	values = p.masked(values)
	c := chip{
		page: p, spread: spreadOf(values), target: target, tiles: p.inView(target),
		values: values, shades: warmRamp, limit: limit, format: format,
	}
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
	return tile == c.fullest && c.most > 0 && c.tiles.Len() > 1 && (c.equal == 1 || 2*c.equal <= c.used)
}

func (c chip) level(value int) int {
	return min(max(ceilDiv(value*len(c.shades), max(c.top, 1))-1, 0), len(c.shades)-1)
}

// glyph picks a mark. Without colour, only one that fills its cell stands out.
func (c chip) glyph(colored, plain string, style text.Style) text.Span {
	if c.Color {
		return style.Glyph(colored)
	}
	return style.Glyph(plain)
}

func (c chip) shadeMark(s shade) text.Span {
	return c.glyph("▮", s.glyph, text.Style{Color: s.color})
}

func (c chip) overMark() text.Span {
	if c.calm {
		return c.glyph("x", "▒", text.Style{Color: text.Bad.Color})
	}
	return c.glyph("X", "▒", text.Alarm)
}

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
		return text.Dim.Glyph("·")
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
		grid, c.halved = c.compact(grid, rows)
		legend = c.legend()
	}
	c.Add(grid...)
	c.Add(legend...)
	c.Facts(note)
}

// compact is for a grid that is too tall. It prefers the forms that still show every tile.
func (c chip) compact(grid []text.Line, rows int) (lines []text.Line, halved bool) {
	if len(c.ipus()) > 1 {
		return c.strips(rows), false
	}
	grid = folded(grid, c.margin())
	// Folding does best where most rows are empty.
	if c.Color && (len(grid) > rows || 2*c.used > c.tiles.Len()) {
		// Layouts often repeat at a power of two, which rows of 64 show as columns.
		for _, across := range []int{min(64, c.across()), c.across()} {
			if 1+ceilDiv(c.tiles.Len(), 2*across) <= rows {
				return c.halves(across), true
			}
		}
	}
	if len(grid) <= rows {
		return grid, false
	}
	return c.strips(rows), false
}

// ipus is the tiles in view on each IPU.
func (c chip) ipus() []TileRange { return c.tiles.byIPU(c.target) }

func (c chip) ipuName(tiles TileRange) text.Line {
	return text.Strong.Linef("IPU %d", tiles.Begin/tilesPerIPU(c.target))
}

// rowsOf is the rows that the tiles take at so many to a row, where each IPU starts a row.
func (c chip) rowsOf(across int) int {
	return sumOf(c.ipus(), func(tiles TileRange) int { return ceilDiv(tiles.Len(), across) })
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
	if c.used < c.tiles.Len() && c.halved {
		keys = append(keys, text.Dim.Line(": none"))
	} else if c.used < c.tiles.Len() {
		keys = append(keys, text.Dim.Line("· none"))
	}
	var swatches text.Line
	for level, value := range most {
		swatches = append(swatches, c.key(c.shadeMark(c.shades[level])))
		if value > 0 {
			marks = append(marks, text.Join(swatches[level:], text.Dim.Line(" ≤"+c.format(value))))
		}
	}
	var special []text.Line
	if c.isSpot(c.fullest) {
		name := " fullest"
		if c.limit == 0 {
			name = " most"
		}
		if c.equal > 1 {
			name += ", first of " + units.Exact(c.equal)
		}
		special = append(special, text.Join(text.Line{c.key(c.mark(c.fullest))}, text.Dim.Line(name)))
	}
	if over {
		special = append(special, text.Join(text.Line{c.key(c.overMark())}, text.Dim.Line(" over "+c.format(c.limit))))
	}
	if rows := text.Flow(c.Width, text.Spaces(2), slices.Concat(keys, marks, special)); len(rows) == 1 {
		return rows
	}
	scale := text.Join(text.Dim.Line("0 "), swatches, text.Dim.Line(" "+c.format(c.top)))
	return text.Flow(c.Width, text.Spaces(2), slices.Concat(keys, []text.Line{scale}, special))
}

// key is a mark as the map draws it. In half cells, marks differ only in colour.
func (c chip) key(mark text.Span) text.Span {
	if !c.halved {
		return mark
	}
	return text.Style{Color: cmp.Or(mark.Style.Background, mark.Style.Color)}.Glyph("▀")
}
