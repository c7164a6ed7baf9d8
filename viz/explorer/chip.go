package explorer

import (
	"fmt"
	"slices"
	"strconv"

	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// chipPane is the tiles, with a cursor.
type chipPane struct {
	*selection
	zoom     int // indexes the grids; one more than the last is a single tile
	category int // when shading by category

	shaded memo[pictureKey, picture]

	// As last drawn.
	heading text.Line
	levels  int
	grid    grid
	rows    []viz.TileRange
	window  list
	margin  int
}

func (p *chipPane) name() string     { return "Chip" }
func (p *chipPane) title() text.Line { return p.heading }

func (p *chipPane) keys() []binding {
	zoom := func(by int) { p.zoom = min(max(p.zoom+by, 0), p.levels) }
	return slices.Concat(
		arrows("move the cursor", p.move),
		zooming("zoom, from all the IPUs down to one tile", zoom),
		[]binding{{keys("f"), "f", "", "the tile with the most, in this shading", func() {
			p.chooseTile(largest(p.picture(viz.Screen{}).values))
		}}},
	)
}

func (p *chipPane) rowOf(tile int) int {
	return max(slices.IndexFunc(p.rows, func(row viz.TileRange) bool { return tile < row.End }), 0)
}

func (p *chipPane) move(dx, dy int) {
	row := p.rowOf(p.tile)
	if next := row + dy; dy != 0 && next >= 0 && next < len(p.rows) {
		p.chooseTile(min(p.rows[next].Begin+p.tile-p.rows[row].Begin, p.rows[next].End-1))
	}
	p.chooseTile(p.tile + dx*max(p.grid.group, 1))
}

// click takes the largest of a cell's tiles, which is the one that its mark shows.
func (p *chipPane) click(x, _ int, row text.ID) {
	if row.Kind != text.Tile || x < p.margin {
		return
	}
	if column := (x - p.margin) / p.grid.width; column < p.grid.across {
		first, end := row.Number+column*p.grid.group, p.rows[p.rowOf(row.Number)].End
		if first < end {
			p.chooseTile(first + largest(p.picture(viz.Screen{}).values[first:min(first+p.grid.group, end)]))
		}
	}
}

func (p *chipPane) draw(screen viz.Screen) text.Page {
	const legendRows = 2
	out, pic := builder(screen), p.picture(screen)
	p.margin = len(strconv.Itoa(p.target.Tiles-1)) + 1
	if ipusOf(p.target) > 1 {
		p.margin = len(fmt.Sprintf("IPU %d ", ipusOf(p.target)-1))
	}
	height := screen.Height - min(legendRows, max(screen.Height-16, 1))
	levels := grids(p.target, screen.Width, height, p.margin)
	p.levels = len(levels)
	p.zoom = min(p.zoom, p.levels)
	p.heading = text.Join(text.Strong.Line(pic.name), text.Normal.Linef(" · tile %d", p.tile))
	if value := pic.format(pic.values[p.tile]); value != "" {
		p.heading = text.Join(p.heading, text.Normal.Line(": "+value))
	}
	if p.zoom == len(levels) {
		p.grid, p.rows = grid{}, nil
		return p.oneTile(screen)
	}

	p.grid = levels[p.zoom]
	p.rows = p.grid.rows(p.target)
	if p.grid.group > 1 {
		p.heading = text.Join(p.heading, text.Dim.Linef(" · %d tiles a mark", p.grid.group))
	}
	for _, row := range p.rowsInView(height / p.grid.height) {
		id := text.ID{Kind: text.Tile, Number: row.Begin}
		if p.grid.hasBoxes() {
			p.margin = 0
			for _, line := range p.boxes(row, pic) {
				out.AddFor(id, line)
			}
		} else {
			out.AddFor(id, text.Join(p.label(row), p.marks(row, pic)))
		}
	}
	out.Add(pic.legend[:min(len(pic.legend), out.Room())]...)
	return out.Page()
}

// rowsInView keeps the cursor in view. Where one IPU fits and all do not, it shows the cursor's.
func (p *chipPane) rowsInView(height int) []viz.TileRange {
	p.window.cursor = p.rowOf(p.tile)
	if perIPU := p.grid.rowsPerIPU(p.target); len(p.rows) > height && perIPU <= height {
		height -= height % perIPU
		p.window.top = p.window.cursor / height * height
	}
	first, end := p.window.window(len(p.rows), height)
	return p.rows[first:end]
}

// label is a row's first tile, or the IPU that it starts.
func (p *chipPane) label(row viz.TileRange) text.Line {
	if ipusOf(p.target) > 1 && row.Begin%p.target.TilesPerIPU == 0 {
		return text.Strong.Linef("IPU %d", row.Begin/p.target.TilesPerIPU).PadRight(p.margin)
	}
	return text.Dim.Linef("%d ", row.Begin).PadLeft(p.margin)
}

var (
	peerStyle  = text.Style{Color: text.Black, Background: 195, Bold: true}
	peerGlyphs = [...]string{sender: "↑", receiver: "↓", sender | receiver: "↕"}
)

// peerLegend goes in the frame's bottom edge, because a small screen has only one row for the shading's legend.
func (p *chipPane) peerLegend() text.Line {
	if len(p.peers().roles) == 0 || len(p.rows) == 0 {
		return nil
	}
	key := func(r role, meaning string) text.Line {
		return text.Join(peerStyle.Line(peerGlyphs[r]), text.Dim.Line(meaning))
	}
	return text.Join(key(sender, " sends to it  "), key(receiver, " gets from it  "), key(sender|receiver, " both"))
}

func (p *chipPane) marks(row viz.TileRange, pic picture) (line text.Line) {
	roles := p.peers().roles
	for first := row.Begin; first < row.End; first += p.grid.group {
		cell := viz.TileRange{Begin: first, End: min(first+p.grid.group, row.End)}
		var r role
		for tile := cell.Begin; tile < cell.End && len(roles) > 0; tile++ {
			r |= roles[tile]
		}
		mark := pic.mark(cell)
		if cell.Begin <= p.tile && p.tile < cell.End {
			mark = cursorStyle.Glyph("╋")
		} else if r != 0 {
			mark = peerStyle.Glyph(peerGlyphs[r])
		}
		line = append(append(line, mark), text.Spaces(p.grid.width-1)...)
	}
	return line
}

func (p *chipPane) boxes(row viz.TileRange, pic picture) (lines [boxHeight]text.Line) {
	for tile := row.Begin; tile < row.End; tile++ {
		box := pic.shades.Box(tile)
		// The first span of a box's top edge is its corner.
		if r := p.peers().roles[tile]; r != 0 {
			box[0][0] = peerStyle.Glyph(peerGlyphs[r])
		} else if p.shading == byCategory && p.category == largestCategory {
			box[0][0] = pic.mark(viz.TileRange{Begin: tile, End: tile + 1})
		}
		if tile == p.tile {
			box[0] = cursorStyle.Line(fmt.Sprintf("╋  %-6d╋", tile))
		}
		for i := range box {
			lines[i] = append(lines[i], box[i]...)
		}
	}
	return lines
}

// oneTile is the closest zoom: the tile's memory by category, and its share of the time.
func (p *chipPane) oneTile(screen viz.Screen) text.Page {
	out, memory := builder(screen), p.memory()
	out.Facts(text.Strong.Line(viz.TileName(p.tile, p.target)), text.Dim.Line(units.Count(p.target.Workers, "worker")))
	out.Add(screen.Gauge(memory, p.tile, p.target.BytesPerTile))
	table := text.Table{Columns: []text.Column{{}, {Right: true}, {}}}
	width := max(screen.Width-30, 1)
	for _, c := range screen.Categories(memory) {
		bytes := c.PerTile[p.tile]
		bar := viz.Bar(c.Mark[0].Style, bytes, memory.Peak[p.tile], width)
		table.Add(text.Join(c.Mark, text.Normal.Line(" "+c.Name)), text.Normal.Line(units.Bytes(bytes)), bar)
	}
	if work := p.work(); !p.isSaved() && work.Cycles > 0 {
		table.Add()
		row := func(name string, cycles int) {
			table.Add(text.Normal.Line(name), text.Normal.Line(units.Brief(cycles)),
				viz.Bar(text.Accent, cycles, work.Cycles, width))
		}
		row("cycles computing", work.Compute[p.tile])
		row("moving data", work.Cycles-work.Compute[p.tile]-work.Waiting[p.tile])
		row("waiting", work.Waiting[p.tile])
	}
	out.Append(table.Layout(screen.Width))
	return out.Page()
}
