package viz

import (
	"fmt"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Addresses draws where everything lies in one tile over the steps of a program, and lists the blocks of the step
// that reaches highest.
func (s Screen) Addresses(p *profile.Profile, m profile.TileMap) text.Page {
	return s.AddressesAt(p, m, highestBlock(m).First)
}

// AddressesAt is Addresses, with the blocks of the step at a position.
func (s Screen) AddressesAt(p *profile.Profile, m profile.TileMap, position int) text.Page {
	out, peak := s.page(), at(p.Memory.Peak, m.Tile)
	out.Facts(text.Join(text.Strong.Line("Addresses"), text.Normal.Line(" on "+TileName(m.Tile, p.Target))),
		text.Normal.Line("peak "+units.Bytes(peak)), text.Normal.Line(units.Bytes(m.Allocated)+" with gaps"),
		Fullness(m.Allocated, m.Capacity))

	below := s.page()
	var keys []text.Line
	for _, kind := range blockKinds() {
		if slices.ContainsFunc(m.Blocks, func(b profile.Block) bool { return blockCategory(b).name == kind.name }) {
			keys = append(keys, text.Join(out.swatch(kind.fill), text.Dim.Line(" "+kind.name)))
		}
	}
	below.Add(text.Flow(out.Width, text.Spaces(2), keys)...)
	if len(m.Steps) > 0 {
		step := m.Steps[position]
		below.Facts(text.Join(text.Style{Color: text.Magenta}.Line("▲ "), text.Normal.Line(step.Path())).CutPath(out.Width),
			SourceText(step.Source),
			text.Dim.Linef("step %s of %s in %s", units.Exact(position+1), units.Exact(len(m.Steps)), m.Program))
	}
	last := s.page()
	if obstacle := Obstacle(m, peak); obstacle != "" {
		last.Point(obstacle)
	}

	const tableRows, mostChartRows = 5, 30 // the table has at least its titles and a few blocks
	room := out.Room() - len(below.Rows) - len(last.Rows)
	out.addressChart(m, position, min(room-max(tableRows, room/4), mostChartRows))
	out.Append(below.Rows)
	out.blockTable(m, position, max(out.Room()-len(last.Rows)-1, 2))
	out.Append(last.Rows)
	return out.Page()
}

// blockKinds are the categories of memory, with two kinds of temporary set apart.
func blockKinds() []category {
	return append(categoriesOf(profile.Memory{}),
		category{name: "buffers", fill: fill{text.Magenta, "~"}},
		category{name: "matrix unit's results", fill: fill{208, "%"}})
}

func blockCategory(b profile.Block) category {
	kinds := blockKinds()
	switch {
	case b.Buffer:
		return kinds[len(kinds)-2]
	case b.Interleaved:
		return kinds[len(kinds)-1]
	}
	isIt := func(c category) bool { return strings.EqualFold(strings.ReplaceAll(c.name, " ", ""), b.Category) }
	return kinds[max(slices.IndexFunc(kinds, isIt), 0)]
}

// AddressText is an address within a tile, as the chip numbers it.
func AddressText(m profile.TileMap, address int) string { return fmt.Sprintf("0x%05X", m.Base+address) }

// BanksText names the banks that hold some addresses.
func BanksText(m profile.TileMap, begin, end int) string {
	if first, last := m.Bank(begin), m.Bank(end-1); first != last {
		return fmt.Sprintf("%d-%d", first, last)
	}
	return fmt.Sprint(m.Bank(begin))
}

// blockTable lists the highest block at a position and the largest of the others, from the top down.
func (p *page) blockTable(m profile.TileMap, position, rows int) {
	live := slices.DeleteFunc(slices.Clone(m.Blocks), func(b profile.Block) bool { return !b.LiveAt(position) })
	downwards := func(a, b profile.Block) int { return b.Address - a.Address }
	sizeOfOne := func(b profile.Block) int { return b.Size }
	slices.SortFunc(live, downwards)
	largestFirst(live[1:], sizeOfOne)
	shown := rowsFor(len(live), rows)
	slices.SortFunc(live[:shown], downwards)

	t := text.Table{Columns: []text.Column{
		{Title: "address"}, {Title: "banks", Right: true, Optional: 2}, {Title: "bytes", Right: true},
		{Title: "  block", Path: true, ShrinkTo: min(24, p.Width/3)}, {Title: "made at", Optional: 1},
		{Title: "must be", Optional: 3},
	}}
	for _, b := range live[:shown] {
		rule := ""
		switch {
		case b.Interleaved:
			rule = "interleaved"
		case b.KeptApart:
			rule = "banks apart"
		case b.IsCode():
			rule = "plain"
		}
		t.AddFor(text.ID{Kind: text.Tensor, Number: b.ID, Name: b.Name},
			text.Normal.Line(AddressText(m, b.Address)), text.Dim.Line(BanksText(m, b.Address, b.End())),
			text.Normal.Line(units.Bytes(b.Size)),
			text.Join(p.swatch(blockCategory(b).fill), text.Normal.Line(" "+blockName(b))),
			SourceText(b.Source), text.Dim.Line(rule))
	}
	if rest := live[shown:]; len(rest) > 0 {
		t.Add(nil, nil, text.Dim.Line(units.Bytes(sumOf(rest, sizeOfOne))), text.Dim.Linef("  %s more", units.Exact(len(rest))))
	}
	p.Append(t.Layout(p.Width))
}
