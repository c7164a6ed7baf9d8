package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// band is one row of the chart of addresses.
type band struct {
	span
	isGap bool // nothing ever lies here, so it takes one row however large it is
}

// addressChart has addresses going up and steps going across. A column shows the fullest of its steps,
// and a cell what takes most of its band there.
func (p *page) addressChart(m profile.TileMap, pointed, rows int) {
	const addressWidth, banksWidth = 9, 6
	steps := max(len(m.Steps), 1)
	room := max(p.Width-addressWidth-banksWidth, 1)
	columns := min(steps, room)
	pitch := max(min(room/columns, 8), min(room, 48)/columns)
	width := columns * pitch
	positions := fullestPositions(m, steps, columns)
	positions[((pointed+1)*columns-1)/steps] = pointed

	const furniture = 4 // the two regions' rules, the baseline and the ruler
	bands := bandsOf(m, rows-furniture)
	if m.Allocated > m.Capacity && highestBlock(m).End() > m.Capacity {
		bands = bandsOf(m, rows-furniture-1)
	}
	cells := bandCells(m, bands, positions)
	rule := func(style text.Style, name string) {
		label := style.Line("── " + name + " ").Cut(p.Width)
		p.Add(text.Join(label, style.Repeat("─", max(addressWidth+width+banksWidth-label.Width(), 0))))
	}
	for i, b := range slices.Backward(bands) {
		switch b.end {
		case m.Capacity:
			style := text.Dim
			if i+1 < len(bands) {
				style = text.Bad
			}
			rule(style, "interleaved region, to the tile's end: banks of "+units.Bytes(m.InterleavedBank))
		case m.Plain:
			rule(text.Dim, "plain region: banks of "+units.Bytes(m.PlainBank))
		}
		var row text.Line
		for _, f := range cells[i] {
			if f == (fill{}) {
				row = append(row, text.Dim.Repeat("·", pitch)...)
			} else {
				row = append(row, p.paint(f, pitch)...)
			}
		}
		if b.isGap {
			name := " gap of "
			if i+1 == len(bands) {
				name = " free: "
			}
			row = text.Dim.Line(name + units.Bytes(b.len())).Cut(width).PadRight(width)
		}
		p.Add(text.Join(text.Dim.Line(AddressText(m, b.begin)+"│").PadLeft(addressWidth), row,
			text.Dim.Line(BanksText(m, b.begin, b.end)).PadLeft(banksWidth)).Cut(p.Width))
	}
	if len(m.Steps) == 0 {
		return
	}
	pointer := slices.Index(positions, pointed)*pitch + (pitch-1)/2
	p.Add(text.Join(text.Spaces(addressWidth-1), pointedBaseline(pointer, width),
		text.Dim.Line("banks").PadLeft(banksWidth)).Cut(p.Width))
	var names ruler
	for position, step := range m.Steps {
		column := ((position+1)*columns - 1) / steps
		names.add(step, 1, column*pitch, (column+1)*pitch)
	}
	p.Add(text.Join(text.Spaces(addressWidth), names.line(room)))
}

// fullestPositions picks for each column the step at which the most bytes are live.
func fullestPositions(m profile.TileMap, steps, columns int) []int {
	live := make([]int, steps+1)
	for _, b := range m.Blocks {
		live[b.First] += b.Size
		live[b.Last+1] -= b.Size
	}
	for position := range steps {
		live[position+1] += live[position]
	}
	positions := make([]int, columns)
	for column := range positions {
		first, end := column*steps/columns, (column+1)*steps/columns
		positions[column] = fullestOf(live, first, end)
	}
	return positions
}

// bandsOf cuts a tile's addresses into about so many rows, from the bottom up. No band crosses the end of a region.
func bandsOf(m profile.TileMap, rows int) []band {
	used := usedSpans(m.Blocks)
	// A gap gets a row of its own only if it would otherwise take one or more.
	least := sumOf(used, span.len) / max(rows, 1)
	var parts []band
	add := func(s span, isGap bool) {
		for _, end := range []int{m.Plain, m.Capacity, s.end} {
			if s.begin < end && end <= s.end {
				parts = append(parts, band{span{s.begin, end}, isGap})
				s.begin = end
			}
		}
	}
	from := 0
	for i, s := range used {
		if i+1 == len(used) {
			add(span{from, s.end}, false)
			add(span{s.end, m.Capacity}, true)
		} else if gap := (span{s.end, used[i+1].begin}); gap.len() > max(least, m.PlainBank/4) {
			add(span{from, s.end}, false)
			add(gap, true)
			from = gap.end
		}
	}

	// Each further row goes to the part whose rows are thickest.
	counts := slices.Repeat([]int{1}, len(parts))
	for range rows - len(parts) {
		thickest := 0
		for i, part := range parts {
			if !part.isGap && part.len()*counts[thickest] > parts[thickest].len()*counts[i] {
				thickest = i
			}
		}
		counts[thickest]++
	}
	var bands []band
	for i, part := range parts {
		cut := func(row int) int { return part.begin + part.len()*row/counts[i] }
		for row := range counts[i] {
			bands = append(bands, band{span{cut(row), cut(row + 1)}, part.isGap})
		}
	}
	return bands
}

// bandCells is, by band and then by position, the fill of the kind that takes most of it, or none if it is nearly all free.
func bandCells(m profile.TileMap, bands []band, positions []int) [][]fill {
	cells := make([][]fill, len(bands))
	for _, position := range positions {
		taken := make([][]part, len(bands))
		for _, block := range m.Blocks {
			if !block.LiveAt(position) {
				continue
			}
			f := blockCategory(block).fill
			for i, b := range bands {
				if bytes := min(b.end, block.End()) - max(b.begin, block.Address); bytes > 0 {
					taken[i] = withPart(taken[i], part{f, bytes})
				}
			}
		}
		for i, parts := range taken {
			var f fill
			if 4*totalOf(parts) >= bands[i].len() {
				f = slices.MaxFunc(parts, func(a, b part) int { return a.amount - b.amount }).fill
			}
			cells[i] = append(cells[i], f)
		}
	}
	return cells
}

func withPart(parts []part, more part) []part {
	if i := slices.IndexFunc(parts, func(p part) bool { return p.fill == more.fill }); i >= 0 {
		parts[i].amount += more.amount
		return parts
	}
	return append(parts, more)
}
