package viz

import (
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// ownerMap draws a tensor as a matrix of its last dimension against the rest, where each run of
// elements carries the number of its tile. It samples, so its cost does not depend on the tensor's size.
type ownerMap struct {
	tileOf        func(int) int
	count         int
	rows, columns int
	shown         int // the first columns, as many as leave room for the tiles' numbers
	width         int
}

// ownerRun is a stretch of cells whose elements lie on one tile.
type ownerRun struct{ tile, cells int }

// owners adds the map in at most height rows, with its ruler.
func (p *page) owners(t profile.Tensor, s spread, height int) {
	m := ownerMap{tileOf: t.TileOf, count: elements(t.Shape)}
	if m.count == 0 {
		return
	}
	if s.used == 1 {
		p.Add(p.ownerCells(ownerRun{s.fullest, p.Width}, "every element is on tile "+strconv.Itoa(s.fullest)))
		return
	}
	m.columns = t.Shape[len(t.Shape)-1]
	isVector := m.columns == m.count || m.columns == 1
	if isVector {
		m.columns = ceilDiv(m.count, min(ceilDiv(s.used, 8), height-1))
	}
	m.rows = ceilDiv(m.count, m.columns)
	label := func(row int) string {
		if isVector {
			return "from " + strconv.Itoa(row*m.columns)
		}
		return "row " + strconv.Itoa(row)
	}
	margin := len(label(m.rows-1)) + 1
	m.width = max(p.Width-margin, 1)
	m.zoom(len(strconv.Itoa(len(t.TileBytes)-1)) + 1)

	if isVector && t.ElementsOn != nil && m.labelled() < s.used {
		if runs := oneRunEach(t); runs != nil {
			p.ownerList(runs, height-1)
			return
		}
	}
	p.Add(text.Join(text.Spaces(margin), m.ruler()))
	lines := min(m.rows, height-1)
	for i := range lines {
		row := i * (m.rows - 1) / max(lines-1, 1)
		cells := text.Dim.Line(label(row)).PadRight(margin)
		for _, run := range m.runs(row) {
			cells = append(cells, p.ownerCells(run, strconv.Itoa(run.tile))...)
		}
		p.Add(cells)
	}
}

// zoom narrows the map to its first columns until the runs are wide enough for their labels. It
// looks at the first elements one by one, because samples can miss a pattern with a short period.
func (m *ownerMap) zoom(labelWidth int) {
	const mostScanned = 1 << 14
	m.shown = m.columns
	for column, runs := 1, 1; column < min(m.shown, mostScanned); column++ {
		if m.tileOf(column) != m.tileOf(column-1) {
			if runs++; runs*(labelWidth+1) > m.width {
				m.shown = column
			}
		}
	}
	for m.shown > 1 && len(m.runs(0))*labelWidth > m.width {
		m.shown = ceilDiv(m.shown, 2)
	}
}

// labelled is the number of tiles whose numbers the map has room to show.
func (m ownerMap) labelled() int {
	tiles := map[int]bool{}
	for row := range m.rows {
		for _, run := range m.runs(row) {
			if len(strconv.Itoa(run.tile)) < run.cells {
				tiles[run.tile] = true
			}
		}
	}
	return len(tiles)
}

func (m ownerMap) ruler() text.Line {
	caption, last := "owning tiles", strconv.Itoa(m.shown-1)
	if m.shown < m.columns {
		last += " of " + strconv.Itoa(m.columns) + " ▸"
	}
	ruler := text.Dim.Line("0").Place((m.width-len(caption))/2, text.Dim.Line(caption), m.width-len(last))
	return ruler.Place(m.width-text.Dim.Line(last).Width(), text.Dim.Line(last), m.width)
}

func (m ownerMap) runs(row int) []ownerRun {
	var runs []ownerRun
	for cell := range m.width {
		index := row*m.columns + (2*cell+1)*m.shown/(2*m.width)
		if index >= m.count {
			break
		}
		if tile := m.tileOf(index); len(runs) == 0 || runs[len(runs)-1].tile != tile {
			runs = append(runs, ownerRun{tile: tile})
		}
		runs[len(runs)-1].cells++
	}
	return runs
}

// OwnerStyle is the colour that a tile has in every map of a tensor.
func OwnerStyle(tile int) text.Style {
	return text.Style{Color: text.Black, Background: ownerColors[abs(tile)%len(ownerColors)]}
}

func (p *page) ownerCells(run ownerRun, label string) text.Line {
	style, edge, filler := text.Normal, "│", "·"
	if p.Color {
		style, edge, filler = OwnerStyle(run.tile), " ", " "
	}
	if len(label) >= run.cells {
		label = ""
	}
	return text.Join(style.Repeat(edge, 1), style.Line(label), style.Repeat(filler, run.cells-1-len(label)))
}
