package viz

import (
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// category is one kind of memory, with its bytes on each tile.
type category struct {
	name    string
	fill    fill
	perTile []int
}

func categoriesOf(m profile.Memory) []category {
	c := m.Categories
	return []category{
		{"variables", fill{text.Blue, "█"}, c.Variables},
		{"constants", fill{text.Teal, "▓"}, c.Constants},
		{"temporaries", fill{178, "▒"}, c.Temporaries},
		{"code", fill{text.Violet, "#"}, c.Code},
		{"vertex state", fill{70, "+"}, c.VertexState},
		{"exchange code", fill{175, "="}, c.ExchangeCode},
		{"stack", fill{text.Grey, "░"}, c.Stack},
	}
}

func partsOn(categories []category, tile int) []part {
	parts := make([]part, len(categories))
	for i, c := range categories {
		parts[i] = part{c.fill, at(c.perTile, tile)}
	}
	return parts
}

// Memory draws every tile against its capacity, by category.
func (s Screen) Memory(p *profile.Profile) text.Page {
	out := s.page()
	peak, categories := spreadOf(out.masked(p.Memory.Peak)), categoriesOf(p.Memory)
	machine := text.Normal.Linef(" on %s of %s", out.tilesInView(p.Target), units.Bytes(p.Target.BytesPerTile))
	out.Facts(text.Join(text.Strong.Line("Memory"), machine), Verdict(p))
	if peak.total == 0 {
		out.Say(text.Dim, "Nothing is on the tiles yet. A tensor takes memory once it has a layout.")
		return out.Page()
	}
	out.Facts(fullestTile(peak, p.Target), Fullness(peak.most, p.Target.BytesPerTile), replicaNote(p.Target))
	out.Add(out.gauge(partsOn(categories, peak.fullest), p.Target.BytesPerTile))

	below := s.page()
	below.Blank()
	below.Append(out.categoryTable(p, peak.fullest))
	needed := spreadOf(out.masked(p.Memory.Needed()))
	if needed.most > p.Target.BytesPerTile && peak.most <= p.Target.BytesPerTile {
		below.Say(text.Bad, TileName(needed.fullest, p.Target)+" needs "+units.Bytes(needed.most)+" with gaps: :why explains.")
	}
	if doubt := Doubt(p); doubt != "" {
		below.Say(text.Warning, doubt)
	} else {
		below.Say(text.Dim, memoryIsEstimated)
	}
	var ipus text.Page
	if ipusOf(p.Target) > 1 && s.only.Len() == 0 {
		ipus = out.ipuMemory(p, out.Room()-len(below.Rows))
	}
	const lowest, highest = 4, 12 // rows of the chart
	room := out.Room() - len(below.Rows) - len(ipus) - 3
	if out.inView(p.Target).Len() > 1 && (room >= lowest || ipus == nil) {
		out.tileColumns(p, peak, min(max(room, lowest), highest))
	}
	out.Append(ipus)
	out.Append(below.Rows)
	return out.Page()
}

// categoryTable is the legend of the charts as well.
func (p *page) categoryTable(prof *profile.Profile, tile int) text.Page {
	t := text.Table{Columns: []text.Column{
		{}, {Title: "tile " + strconv.Itoa(tile), Right: true}, {Optional: 3},
		{Title: "mean tile", Right: true, Optional: 2}, {Title: "all tiles", Right: true, Optional: 1},
	}}
	if p.only.Len() > 0 {
		t.Columns[len(t.Columns)-1].Title = p.only.String()
	}
	tiles, peak := p.inView(prof.Target).Len(), at(prof.Memory.Peak, tile)
	row := func(name text.Line, style text.Style, perTile []int, share text.Line) {
		var mean, all text.Line
		if total := spreadOf(p.masked(perTile)).total; tiles > 1 {
			mean, all = style.Line(units.Bytes(total/tiles)), style.Line(units.Bytes(total))
		}
		t.Add(name, style.Line(units.Bytes(at(perTile, tile))), share, mean, all)
	}
	for _, c := range categoriesOf(prof.Memory) {
		if spreadOf(p.masked(c.perTile)).total > 0 {
			bytes := at(c.perTile, tile)
			share := text.Join(text.Dim.Line(units.Percent(bytes, peak)).PadLeft(5), text.Spaces(1),
				Bar(text.Style{Color: c.fill.color}, bytes, peak, 20))
			row(text.Join(p.swatch(c.fill), text.Normal.Line(" "+c.name)), text.Normal, c.perTile, share)
		}
	}
	row(text.Strong.Line("  peak"), text.Strong, prof.Memory.Peak, nil)
	return t.Layout(p.Width)
}
