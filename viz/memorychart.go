package viz

import (
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// tileColumns draws a column for each tile, or for the fullest of each group of neighbours.
func (p *page) tileColumns(prof *profile.Profile, peak spread, rows int) {
	const margin = 10
	tiles, capacity := p.inView(prof.Target), prof.Target.BytesPerTile
	room := max(p.Width-margin, 1)
	group := ceilDiv(tiles.Len(), room)
	if group > 10 {
		group = ceilDiv(group, 5) * 5
	}
	caption := "bytes on each tile"
	if group > 1 {
		caption = "a column: the fullest of " + units.Count(group, "tile")
	}
	p.Add(text.Dim.Line(caption).PadLeft(min(margin+len(caption), p.Width)))
	chart := columnChart{rows: rows, top: peak.most, limit: capacity, pitch: min(room/ceilDiv(tiles.Len(), group), 8)}
	labels := map[int]text.Line{}
	// Far below the capacity the columns would all be flat, so there the scale ends at the fullest tile.
	// Otherwise it is chosen to put the capacity exactly between two rows.
	if 2*peak.most > capacity && peak.most <= capacity*rows {
		chart.ruled = min(capacity*rows/peak.most, rows-1)
		rows = max(ceilDiv(peak.most*chart.ruled, capacity), chart.ruled+1) // any more would be empty
		chart.rows, chart.top = rows, ceilDiv(capacity*rows, chart.ruled)
		labels[rows-1-chart.ruled] = text.Bad.Line(units.Bytes(capacity))
	}
	if len(labels[0]) == 0 {
		labels[0] = text.Dim.Line(units.Bytes(chart.top))
	}
	categories := categoriesOf(prof.Memory)
	for _, some := range tiles.cut(group) {
		chart.columns = append(chart.columns, partsOn(categories, fullestOf(prof.Memory.Peak, some.Begin, some.End)))
	}
	width := len(chart.columns) * chart.pitch
	lines := axis(chart.lines(p), labels, margin, width)
	pointer := (peak.fullest-tiles.Begin)/group*chart.pitch + (chart.thickness()-1)/2
	lines[rows] = text.Join(text.Spaces(margin-1), pointedBaseline(pointer, width))
	p.Add(lines...)
	p.Add(tileRuler(prof.Target, tiles, group, chart, margin, room))
}

// tileRuler numbers the columns of a chart by tile, or by IPU where there are several.
func tileRuler(target profile.Target, tiles TileRange, group int, chart columnChart, margin, room int) text.Line {
	var ruler text.Line
	title := "tile"
	switch {
	case len(tiles.byIPU(target)) > 1 && group > 1:
		title = "IPU"
		for _, ipu := range tiles.byIPU(target) {
			label := text.Dim.Linef("%d", ipu.Begin/tilesPerIPU(target))
			ruler = ruler.Place((ipu.Begin-tiles.Begin)/group*chart.pitch, label, room)
		}
	default:
		step := 1
		if chart.pitch < 3 {
			step = 10 / chart.pitch
		}
		for i := 0; i < len(chart.columns); i += step {
			label := strconv.Itoa(tiles.Begin + i*group)
			ruler = ruler.Place(i*chart.pitch+max(chart.thickness()-len(label), 0)/2, text.Dim.Line(label), room)
		}
	}
	return text.Join(text.Dim.Line(title+"  ").PadLeft(margin), ruler)
}
