package viz

import (
	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Tiles draws the chip, shaded by the bytes that each tile holds at its peak.
func (s Screen) Tiles(p *profile.Profile) text.Page {
	out := s.page()
	c := out.chip(p.Target, p.Memory.Peak, p.Target.BytesPerTile, units.Bytes)
	title := text.Join(text.Strong.Line("Peak bytes"), text.Normal.Line(" on "+out.tilesInView(p.Target)))
	if c.total == 0 && s.only.Len() == 0 {
		out.Facts(title, text.Dim.Line("no tensor has a layout yet"))
	} else {
		var verdict text.Line // where the peaks alone would mislead
		if c.most <= p.Target.BytesPerTile && (tilesOver(p) > 0 || p.IsClose()) {
			verdict = Verdict(p)
		}
		out.Facts(title, fullestTile(c.spread, p.Target), Fullness(c.most, p.Target.BytesPerTile), verdict)
	}
	c.draw()
	return out.Page()
}

// TensorTiles draws one tensor coloured by the tiles that own it, and the chip shaded by its bytes.
func (s Screen) TensorTiles(target profile.Target, label string, t profile.Tensor) text.Page {
	out := s.page()
	name := text.Join(text.Strong.Line(label).Cut(out.Width/2), text.Spaces(2), text.Normal.Line(typeText(t)))
	if t.TileBytes == nil || t.TileOf == nil {
		out.Facts(name)
		out.noLayout(t)
		return out.Page()
	}
	c := out.chip(target, t.TileBytes, target.BytesPerTile, units.Bytes)
	extent := text.Normal.Linef("on %s of %s", units.Exact(spreadOf(t.TileBytes).used),
		units.Count(target.Tiles, "tile"))
	out.Facts(name, text.Normal.Line(units.Bytes(t.Bytes)), extent)
	phrases := []text.Line{text.Join(text.Dim.Line("layout "), text.Normal.Line(t.Layout))}
	if t.LayoutSource != "" {
		phrases = append(phrases, text.Join(text.Dim.Line("chosen at "), SourceText(t.LayoutSource)))
	}
	switch {
	case s.only.Len() > 0:
		phrases = append(phrases, text.Normal.Line(units.Bytes(c.total)+" on "+out.tilesInView(target)))
	case c.used > 1 && c.equal == c.used:
		phrases = append(phrases, text.Normal.Line(units.Bytes(c.most)+" on each"))
	case c.equal > 1:
		phrases = append(phrases, text.Normal.Line("up to "+units.Bytes(c.most)+" a tile"))
	case c.used > 1:
		phrases = append(phrases, fullestTile(c.spread, target))
	}
	if c.isOver(c.fullest) {
		phrases = append(phrases, Fullness(c.most, target.BytesPerTile))
	}
	out.Facts(phrases...)
	if s.only.Len() > 0 && s.only.Len() < out.Room() && t.ElementsOn != nil {
		out.elementsByTile(t, s.only)
		return out.Page()
	}
	if c.used > 0 && s.only.Len() == 0 {
		chipRows := 14 + len(replicaNote(target)) // a whole chip in half cells, with its ruler and legend
		if boxes := c.boxes(chipRows - 1); boxes != nil {
			chipRows = len(boxes) + 1
		}
		c.keyed, c.shades = true, coolRamp
		out.owners(t, c.spread, min(max(out.Room()-chipRows-1, 4), 9))
		out.Blank()
	}
	c.draw()
	return out.Page()
}

// elementsByTile lists which elements each of a few tiles holds.
func (p *page) elementsByTile(t profile.Tensor, tiles TileRange) {
	table := text.Table{Columns: []text.Column{
		{Title: "tile", Right: true}, {Title: "bytes", Right: true}, {Optional: 1}, {Title: "elements", ShrinkTo: 12},
	}}
	most := spreadOf(t.TileBytes).most
	for tile := tiles.Begin; tile < tiles.End; tile++ {
		bytes := at(t.TileBytes, tile)
		table.AddFor(text.ID{Kind: text.Tile, Number: tile}, text.Strong.Linef("%d", tile),
			text.Normal.Line(units.Bytes(bytes)),
			Bar(text.Accent, bytes, most, 8), text.Normal.Line(Elements(t.Shape, t.ElementsOn(tile))))
	}
	p.Append(table.Layout(p.Width))
}

func (p *page) noLayout(t profile.Tensor) {
	if t.Kind == hostArray {
		p.Say(text.Normal, "A host array has no layout: it lies on no tile. fr.constant(array) puts it on the device.")
		return
	}
	p.Say(text.Warning, "No layout yet, so it takes no memory on any tile.")
	p.Say(text.Normal, "Its first use gives it one: a matMul lays it out for its plan, gather and t[i] make it "+
		"sliceable, and any other op spreads it linearly. To choose now:")
	p.Add(text.Flow(p.Width, nil, []text.Line{text.Accent.Line("fr.mapping.setDefault("),
		text.Accent.Line("fr.mapping.linear(), [t])")})...)
}

func typeText(t profile.Tensor) string { return t.DType + " " + units.Shape(t.Shape) }
