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

func tilesOver(p *profile.Profile) int {
	over := 0
	for _, bytes := range p.Memory.Peak {
		if bytes > p.Target.BytesPerTile {
			over++
		}
	}
	return over
}

func verdict(p *profile.Profile) text.Line {
	if over := tilesOver(p); over > 0 {
		return text.Bad.Linef("DOES NOT FIT: %s over", units.Count(over, "tile"))
	}
	return text.Good.Line("fits")
}

// Memory draws every tile against its capacity, by category.
func (s Screen) Memory(p *profile.Profile) text.Page {
	out := s.page()
	peak, categories := spreadOf(p.Memory.Peak), categoriesOf(p.Memory)
	out.Facts(text.Join(text.Strong.Line("Memory"), text.Normal.Linef(" on %s of %s",
		units.Count(p.Target.Tiles, "tile"), units.Bytes(p.Target.BytesPerTile))), verdict(p))
	if peak.total == 0 {
		out.Say(text.Dim, "Nothing is on the tiles yet. A tensor takes memory once it has a layout.")
		return out.Page()
	}
	out.Facts(fullestTile(peak, p.Target), fullness(peak.most, p.Target.BytesPerTile), replicaNote(p.Target))
	out.Add(out.gauge(partsOn(categories, peak.fullest), p.Target.BytesPerTile))

	below := s.page()
	below.Blank()
	below.Append(out.categoryTable(p, peak.fullest))
	below.Say(text.Dim, memoryIsEstimated)
	if p.Target.Tiles > 1 {
		out.tileColumns(p, peak, min(max(out.Room()-len(below.Rows)-3, 4), 12))
	}
	out.Append(below.Rows)
	return out.Page()
}

// tileColumns draws a column for each tile, or for the fullest of each group of neighbours.
func (p *page) tileColumns(prof *profile.Profile, peak spread, rows int) {
	const margin = 10
	tiles, capacity := prof.Target.Tiles, prof.Target.BytesPerTile
	room := max(p.Width-margin, 1)
	group := ceilDiv(tiles, room)
	if group > 10 {
		group = ceilDiv(group, 5) * 5
	}
	caption := "bytes on each tile"
	if group > 1 {
		caption = "a column: the fullest of " + units.Count(group, "tile")
	}
	p.Add(text.Dim.Line(caption).PadLeft(min(margin+len(caption), p.Width)))
	chart := columnChart{rows: rows, top: peak.most, limit: capacity, pitch: min(room/ceilDiv(tiles, group), 8)}
	labels := map[int]text.Line{}
	// Far below the capacity the columns would all be flat, so there the scale ends at the fullest tile.
	// Otherwise it is chosen to put the capacity exactly between two rows.
	if 2*peak.most > capacity && peak.most <= capacity*rows {
		chart.ruled = min(capacity*rows/peak.most, rows-1)
		chart.top = ceilDiv(capacity*rows, chart.ruled)
		labels[rows-1-chart.ruled] = text.Bad.Line(units.Bytes(capacity))
	}
	if len(labels[0]) == 0 {
		labels[0] = text.Dim.Line(units.Bytes(chart.top))
	}
	categories := categoriesOf(prof.Memory)
	for first := 0; first < tiles; first += group {
		chart.columns = append(chart.columns,
			partsOn(categories, fullestOf(prof.Memory.Peak, first, min(first+group, tiles))))
	}
	width := len(chart.columns) * chart.pitch
	lines := axis(chart.lines(p), labels, margin, width)
	pointer := peak.fullest/group*chart.pitch + (chart.thickness()-1)/2
	lines[rows] = text.Join(text.Spaces(margin-1), pointedBaseline(pointer, width))
	p.Add(lines...)
	p.Add(tileRuler(prof.Target, group, chart, margin, room))
}

// tileRuler numbers the columns of a chart by tile, or by IPU where there are several.
func tileRuler(target profile.Target, group int, chart columnChart, margin, room int) text.Line {
	var ruler text.Line
	title := "tile"
	switch {
	case ipusOf(target) > 1 && group > 1:
		title = "IPU"
		for ipu := range ipusOf(target) {
			ruler = ruler.Place(ipu*tilesPerIPU(target)/group*chart.pitch, text.Dim.Linef("%d", ipu), room)
		}
	default:
		step := 1
		if chart.pitch < 3 {
			step = 10 / chart.pitch
		}
		for i := 0; i < len(chart.columns); i += step {
			label := strconv.Itoa(i * group)
			ruler = ruler.Place(i*chart.pitch+max(chart.thickness()-len(label), 0)/2, text.Dim.Line(label), room)
		}
	}
	return text.Join(text.Dim.Line(title+"  ").PadLeft(margin), ruler)
}

// categoryTable is the legend of the charts as well.
func (p *page) categoryTable(prof *profile.Profile, tile int) text.Page {
	t := text.Table{Columns: []text.Column{
		{}, {Title: "tile " + strconv.Itoa(tile), Right: true}, {Optional: 3},
		{Title: "mean tile", Right: true, Optional: 2}, {Title: "all tiles", Right: true, Optional: 1},
	}}
	tiles, peak := max(prof.Target.Tiles, 1), at(prof.Memory.Peak, tile)
	row := func(name text.Line, style text.Style, perTile []int, share text.Line) {
		var mean, all text.Line
		if total := spreadOf(perTile).total; tiles > 1 {
			mean, all = style.Line(units.Bytes(total/tiles)), style.Line(units.Bytes(total))
		}
		t.Add(name, style.Line(units.Bytes(at(perTile, tile))), share, mean, all)
	}
	for _, c := range categoriesOf(prof.Memory) {
		if spreadOf(c.perTile).total > 0 {
			bytes := at(c.perTile, tile)
			share := text.Join(text.Dim.Line(units.Percent(bytes, peak)).PadLeft(5), text.Spaces(1),
				bar(text.Style{Color: c.fill.color}, bytes, peak, 20))
			row(text.Join(p.swatch(c.fill), text.Normal.Line(" "+c.name)), text.Normal, c.perTile, share)
		}
	}
	row(text.Strong.Line("  peak"), text.Strong, prof.Memory.Peak, nil)
	return t.Layout(p.Width)
}
