package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// liveKinds name the parts of a moment.
var liveKinds = [...]struct {
	name string
	fill fill
}{{"results", fill{178, "█"}}, {"gradients", fill{text.Violet, "▓"}}, {"buffers", fill{text.Teal, "░"}}}

func liveParts(m profile.Moment) []part {
	return []part{{liveKinds[0].fill, m.Results}, {liveKinds[1].fill, m.Gradients}, {liveKinds[2].fill, m.Buffers}}
}

func liveBytes(m profile.Moment) int { return m.Results + m.Gradients + m.Buffers }

// Live draws a tile's memory over the supersteps of a program, and lists what is live at the peak.
func (s Screen) Live(p *profile.Profile, live profile.Liveness) text.Page {
	out, tile := s.page(), live.Tile
	peak, always := at(p.Memory.Peak, tile), at(p.Memory.AlwaysLive, tile)
	out.Facts(text.Join(text.Strong.Line("Live memory"), text.Normal.Line(" on "+TileName(tile, p.Target))),
		text.Normal.Line("peak "+units.Bytes(peak)), Fullness(peak, p.Target.BytesPerTile))
	if peak == always {
		out.Say(text.Dim, "No step has a temporary on this tile, so its peak is what is always live. :why lists that.")
		return out.Page()
	}
	moment := live.Moments[live.Peak]
	below := s.page()
	var keys []text.Line
	for i, kind := range liveParts(moment) {
		if slices.ContainsFunc(live.Moments, func(m profile.Moment) bool { return liveParts(m)[i].amount > 0 }) {
			keys = append(keys, text.Join(out.swatch(kind.fill), text.Dim.Line(" "+liveKinds[i].name+" "),
				text.Normal.Line(units.Bytes(kind.amount))))
		}
	}
	below.Facts(text.Join(text.Style{Color: text.Magenta}.Line("▲ "),
		text.Normal.Line(moment.Path())).CutPath(out.Width), SourceText(moment.Source),
		text.Dim.Linef("step %s of %s in %s", units.Exact(live.Peak+1), units.Exact(len(live.Moments)), live.Program))
	below.Add(text.Flow(out.Width, text.Spaces(2),
		append(keys, text.Join(text.Dim.Line("always live "), text.Normal.Line(units.Bytes(always)))))...)

	temporaries := SharesOf(slices.DeleteFunc(slices.Clone(live.Held),
		func(h profile.Held) bool { return h.Category != "temporaries" }))
	room := out.Room() - len(below.Rows) - 3 // the baseline, the ruler and the table's titles
	out.liveChart(live, always, p.Target.BytesPerTile, min(max(room-len(temporaries), room/2, 3), 10))
	out.Append(below.Rows)

	t := text.Table{Columns: []text.Column{
		{Title: "live at the peak", Path: true, ShrinkTo: min(32, out.Width*2/5)}, {Title: "bytes", Right: true},
		{Optional: 3}, {Title: "made at", Optional: 1}, {Optional: 2},
	}}
	shown := rowsFor(len(temporaries), out.Room()-1)
	for _, held := range temporaries[:shown] {
		kind, waits := 0, ""
		switch {
		case held.Buffer:
			kind = 2
		case held.Backward:
			kind = 1
		case held.ForBackward:
			waits = "kept for backward"
		}
		f := liveKinds[kind].fill
		t.AddFor(held.id(), text.Join(out.swatch(f), text.Spaces(1), text.Normal.Line(held.name()),
			times(len(held.Members))), text.Normal.Line(units.Bytes(held.Here)),
			Bar(text.Style{Color: f.color}, held.Here, temporaries[0].Here, 8), SourceText(held.Source),
			text.Dim.Line(waits))
	}
	if rest := temporaries[shown:]; len(rest) > 0 {
		t.Add(text.Dim.Linef("  %s more", units.Exact(sumOf(rest, Share.count))),
			text.Dim.Line(units.Bytes(sumOf(rest, bytesHere))))
	}
	out.Append(t.Layout(out.Width))
	return out.Page()
}

// liveChart stands on what is always live. A column is the fullest of its supersteps, so no peak is lost.
func (p *page) liveChart(live profile.Liveness, always, capacity, rows int) {
	const margin = 10
	room, steps := max(p.Width-margin, 1), len(live.Moments)
	columns, top := min(steps, room), liveBytes(live.Moments[live.Peak])
	chart := columnChart{rows: rows, top: top, pitch: min(room/columns, 8)}
	labels := map[int]text.Line{0: text.Dim.Line(units.Bytes(always + top))}
	if free := capacity - always; free > 0 && free < top {
		chart.limit = free
		if ruled := min(free*rows/top, rows-1); ruled > 0 {
			chart.ruled, chart.top = ruled, ceilDiv(free*rows, ruled)
			labels[0] = text.Dim.Line(units.Bytes(always + chart.top))
			labels[rows-1-ruled] = text.Bad.Line(units.Bytes(capacity))
		}
	}
	var names ruler
	pointer := 0
	for column := range columns {
		first, end := column*steps/columns, (column+1)*steps/columns
		fullest := slices.MaxFunc(live.Moments[first:end],
			func(a, b profile.Moment) int { return liveBytes(a) - liveBytes(b) })
		chart.columns = append(chart.columns, liveParts(fullest))
		for _, m := range live.Moments[first:end] {
			names.add(m.Place, 1, column*chart.pitch, (column+1)*chart.pitch)
		}
		if first <= live.Peak {
			pointer = column*chart.pitch + (chart.thickness()-1)/2
		}
	}
	width := columns * chart.pitch
	p.Add(axis(chart.lines(p), labels, margin, width)[:rows]...)
	p.Add(text.Join(text.Dim.Line(units.Bytes(always)).PadLeft(margin-2), text.Dim.Line(" "),
		pointedBaseline(pointer, width)))
	p.Add(text.Join(text.Spaces(margin), names.line(room)))
}
