package viz

import (
	"slices"
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// SparseTiles draws a sparse matrix's pattern with its parts ruled off, and the chip shaded by how full each bucket is.
func (s Screen) SparseTiles(target profile.Target, label string, w profile.Sparse) text.Page {
	out := s.page()
	held := spreadOf(w.Held)
	c := out.chip(target, w.Held, w.Room, func(held int) string { return units.Percent(held, w.Room) })
	rowParts, colParts := ceilDiv(w.Shape[0], w.PartShape[0]), ceilDiv(w.Shape[1], w.PartShape[1])
	name := text.Join(text.Strong.Line(label).Cut(out.Width/2), text.Spaces(2),
		text.Normal.Line("sparse "+w.DType+" "+units.Shape(w.Shape)))
	if w.BlockSize > 1 {
		name = text.Join(name, text.Normal.Linef(" in %d×%[1]d blocks", w.BlockSize))
	}
	out.Facts(name, text.Normal.Linef("%s stored: %s, at most %s", units.Exact(held.total),
		units.Percent(held.total, elements(w.Shape)), units.Percent(int(w.MaxDensity*million+0.5), million)),
		text.Normal.Line(units.Bytes(w.Bytes)))
	out.Facts(text.Normal.Linef("%d×%d parts of %s, each on %s", rowParts, colParts, units.Shape(w.PartShape),
		units.Count(w.TilesPerPart, "tile")), text.Join(text.Dim.Line("planned at "), SourceText(w.Source)))
	if w.Spilled > 0 {
		out.Facts(text.Warning.Line(units.Exact(w.Spilled)+" spilled to other parts' buckets"),
			text.Warning.Line("each pass makes "+units.Count(w.Moves, "move")+" to fetch them"))
	}
	chipRows := 15 + len(replicaNote(target))
	if boxes := c.boxes(chipRows - 1); boxes != nil {
		chipRows = len(boxes) + 2
	}
	out.pattern(w, min(max(out.Room()-chipRows-2, 7), 23))
	out.Facts(text.Strong.Line("Buckets"), text.Normal.Line("room for "+units.Count(w.Room, "value")),
		text.Normal.Linef("fullest %s, mean %s", units.Percent(held.most, w.Room),
			units.Percent(held.total, w.Room*rowParts*colParts*w.TilesPerPart)),
		text.Normal.Line("meta-info up to "+units.Percent(w.MostMeta, w.MetaRoom)))
	c.shades, c.top, c.toLimit = coolRamp, w.Room, true
	c.draw()
	return out.Page()
}

// ruled is one axis of a pattern: its cells, and rules between the parts, or between every few if there is no room for
// all.
type ruled struct {
	cuts      []int // where each cell begins, and the last ends
	ruleEvery int   // in elements
	parts     int   // between two rules
}

func newRuled(n, partLen, room, leastCells int) ruled {
	parts := ceilDiv(ceilDiv(n, partLen), max((room+1)/(min(leastCells, partLen)+1), 1))
	r := ruled{cuts: []int{0}, ruleEvery: parts * partLen, parts: parts}
	cells := max((room+1)/ceilDiv(n, r.ruleEvery)-1, 1)
	for begin := 0; begin < n; begin += r.ruleEvery {
		length := min(r.ruleEvery, n-begin)
		for i, count := 1, min(length, ceilDiv(cells*length, r.ruleEvery)); i <= count; i++ {
			r.cuts = append(r.cuts, begin+i*length/count)
		}
	}
	return r
}

func (r ruled) cells() int                { return len(r.cuts) - 1 }
func (r ruled) ruledBefore(cell int) bool { return cell > 0 && r.cuts[cell]%r.ruleEvery == 0 }

func (r ruled) cellOf(element int) int {
	next, _ := slices.BinarySearch(r.cuts, element+1)
	return next - 1
}

// patternCell counts the stored elements in some rows and columns.
type patternCell struct{ stored, spilled, area int }

func (c patternCell) density() int { return ceilDiv(c.stored*million, c.area) }

// pattern shades each cell by its density, in at most height rows and a legend.
func (p *page) pattern(w profile.Sparse, height int) {
	margin := len(strconv.Itoa(w.Shape[0]-1)) + 1
	rows, cols := newRuled(w.Shape[0], w.PartShape[0], height, 1),
		newRuled(w.Shape[1], w.PartShape[1], max(p.Width-margin, 1), 3)
	cells, densest := make([]patternCell, rows.cells()*cols.cells()), 0
	w.EachElement(func(row, col int, spilled bool) {
		cell := &cells[rows.cellOf(row)*cols.cells()+cols.cellOf(col)]
		if cell.stored++; spilled {
			cell.spilled++
		}
	})
	for i := range cells {
		y, x := i/cols.cells(), i%cols.cells()
		cells[i].area = (rows.cuts[y+1] - rows.cuts[y]) * (cols.cuts[x+1] - cols.cuts[x])
		densest = max(densest, cells[i].density())
	}
	across := func(start text.Line, rule string, cell func(x int) text.Line) {
		for x := range cols.cells() {
			if cols.ruledBefore(x) {
				start = append(start, text.Dim.Line(rule)...)
			}
			start = append(start, cell(x)...)
		}
		p.Add(start)
	}
	for y := range rows.cells() {
		if rows.ruledBefore(y) {
			across(text.Spaces(margin), "┼", func(int) text.Line { return text.Dim.Line("─") })
		}
		across(text.Dim.Linef("%*d ", margin-1, rows.cuts[y]), "│",
			func(x int) text.Line { return p.patternMark(cells[y*cols.cells()+x], densest) })
	}
	keys := []text.Line{text.Dim.Line("· empty"), text.Join(text.Accent.Line(string(densityGlyphs)),
		text.Dim.Line(" up to "+units.Percent(densest, million)+" dense"))}
	if w.Spilled > 0 {
		keys = append(keys, text.Join(p.patternMark(patternCell{1, 1, 1}, million), text.Dim.Line(" has spilled")))
	}
	if rows.parts*cols.parts > 1 {
		keys = append(keys, text.Dim.Linef("a box is %d×%d parts", rows.parts, cols.parts))
	}
	p.Add(text.Flow(p.Width, text.Spaces(2), keys)...)
}

var densityGlyphs = []rune("░▒▓█")

func (p *page) patternMark(c patternCell, densest int) text.Line {
	if c.stored == 0 {
		return text.Dim.Line("·")
	}
	glyph := string(densityGlyphs[ceilDiv(c.density()*len(densityGlyphs), densest)-1])
	switch {
	case c.spilled == 0:
		return text.Accent.Line(glyph)
	case p.Color:
		return text.Warning.Line(glyph)
	}
	return text.Normal.Line("x")
}
