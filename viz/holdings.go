package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// TileMemory lists what one tile holds at its peak, largest first.
func (s Screen) TileMemory(p *profile.Profile, tile profile.Tile) text.Page {
	out := s.page()
	peak, categories := at(p.Memory.Peak, tile.Index), categoriesOf(p.Memory)
	out.Facts(text.Join(text.Strong.Line("Memory"), text.Normal.Line(" on "),
		text.Strong.Line(TileName(tile.Index, p.Target))),
		text.Normal.Line(units.Bytes(peak)), Fullness(peak, p.Target.BytesPerTile))
	out.Add(out.gauge(partsOn(categories, tile.Index), p.Target.BytesPerTile))
	fills := map[string]fill{}
	var keys []text.Line
	for _, c := range categories {
		fills[c.name] = c.fill
		if bytes := at(c.perTile, tile.Index); bytes > 0 {
			keys = append(keys, text.Join(out.swatch(c.fill), text.Dim.Line(" "+c.name+" "),
				text.Normal.Line(units.Bytes(bytes))))
		}
	}
	out.Add(text.Flow(out.Width, text.Spaces(2), keys)...)
	out.Blank()

	below := s.page()
	if tile.PeakStep != "" {
		below.Facts(text.Join(text.Dim.Line("The peak falls in "), text.Normal.Line(tile.PeakStep)),
			SourceText(tile.PeakAt))
	}
	below.Say(text.Dim, memoryIsEstimated)
	if len(tile.Holdings) == 0 {
		out.Say(text.Dim, "No tensor lies on this tile.")
	} else {
		out.holdings(tile.Holdings, fills, max(out.Room()-len(below.Rows)-1, 5))
	}
	out.Append(below.Rows)
	return out.Page()
}

func (p *page) holdings(holdings []profile.Holding, fills map[string]fill, rows int) {
	holdings = slices.Clone(holdings)
	bytesOf := func(h profile.Holding) int { return h.Bytes }
	largestFirst(holdings, bytesOf)
	t := text.Table{Columns: []text.Column{
		{Title: "  tensor", Path: true, ShrinkTo: max(16, p.Width/3)}, {Title: "bytes", Right: true}, {Optional: 4},
		{Title: "made at", Optional: 1}, {Title: "layout", ShrinkTo: 20, Optional: 2},
		{Title: "chosen at", Optional: 3},
	}}
	shown := rowsFor(len(holdings), rows)
	for _, h := range holdings[:shown] {
		f, known := fills[h.Category]
		if !known {
			f = fill{text.Grey, "?"}
		}
		t.AddFor(text.ID{Kind: text.Tensor, Name: h.Name}, text.Join(p.swatch(f), text.Normal.Line(" "+h.Name)),
			text.Normal.Line(units.Bytes(h.Bytes)), Bar(text.Style{Color: f.color}, h.Bytes, holdings[0].Bytes, 8),
			SourceText(h.Source), text.Normal.Line(h.Layout), SourceText(h.LayoutSource))
	}
	if rest := holdings[shown:]; len(rest) > 0 {
		t.Add(text.Dim.Linef("  %s more", units.Exact(len(rest))), text.Dim.Line(units.Bytes(sumOf(rest, bytesOf))))
	}
	p.Append(t.Layout(p.Width))
}
