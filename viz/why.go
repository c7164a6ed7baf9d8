package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Share is what a family of tensors takes on one tile.
type Share struct {
	profile.Held // the first of them, with the bytes of all
	Members      []profile.Held
}

func (s Share) name() string {
	name := familyName(s.Members, func(h profile.Held) string { return h.Name })
	if s.Buffer {
		return name + " buffers"
	}
	return name
}

func (s Share) id() text.ID { return text.ID{Kind: text.Tensor, Number: s.ID, Name: s.Name} }

func (s Share) count() int { return len(s.Members) }

func bytesHere(s Share) int { return s.Here }

// SharesOf folds what a tile holds, the largest first.
func SharesOf(held []profile.Held) []Share {
	type family struct {
		name, kind, source, category, layout, chosenAt string
		buffer                                         bool
	}
	var shares []Share
	for _, members := range groupBy(held, func(h profile.Held) family {
		return family{unnumbered(h.Name), h.DType + units.Shape(h.Shape), h.Source, h.Category, h.Layout,
			h.LayoutSource, h.Buffer}
	}) {
		s := Share{members[0], members}
		for _, h := range members[1:] {
			s.Here, s.Bytes, s.Tiles = s.Here+h.Here, s.Bytes+h.Bytes, max(s.Tiles, h.Tiles)
		}
		shares = append(shares, s)
	}
	largestFirst(shares, bytesHere)
	return shares
}

func fillOf(name string) fill {
	categories := categoriesOf(profile.Memory{})
	return categories[max(slices.IndexFunc(categories, func(c category) bool { return c.name == name }), 0)].fill
}

// overheadOn is a tile's bytes that are not tensors.
func overheadOn(m profile.Memory, tile int) int {
	return at(m.AlwaysLive, tile) - at(m.Categories.Variables, tile) - at(m.Categories.Constants, tile)
}

// Why names the lines and the tensors that make up a tile's peak, and the choices that put them there.
// obstacle is the tile's Obstacle.
func (s Screen) Why(p *profile.Profile, live profile.Liveness, obstacle string, quote Quote) text.Page {
	out, tile := s.page(), live.Tile
	peak, overhead := at(p.Memory.Peak, tile), overheadOn(p.Memory, tile)
	var mean text.Line
	if p.Target.Tiles > 1 {
		mean = text.Dim.Line("mean tile " + units.Bytes(spreadOf(p.Memory.Peak).total/p.Target.Tiles))
	}
	out.Facts(text.Join(text.Strong.Line("Why "+TileName(tile, p.Target)),
		text.Normal.Line(" needs "+units.Bytes(peak))), Fullness(peak, p.Target.BytesPerTile), mean)
	out.Add(out.gauge(partsOn(categoriesOf(p.Memory), tile), p.Target.BytesPerTile))
	if obstacle != "" {
		out.Say(text.Bad, "With gaps it needs "+units.Bytes(at(p.Memory.Needed(), tile))+", and does not fit; :map draws them.")
		out.Point(obstacle)
	}
	shares := SharesOf(live.Held)
	if len(shares) == 0 {
		out.Say(text.Dim, "No tensor lies on this tile: that is its code and its stack.")
		return out.Page()
	}

	below := s.page()
	var last []text.Line
	if at(p.Memory.Categories.Temporaries, tile) > 0 {
		moment := live.Moments[live.Peak]
		last = append(last, text.Join(text.Dim.Line("peak in "), text.Normal.Line(moment.Path())).CutPath(out.Width),
			SourceText(moment.Source))
	}
	causes := Causes(p, live)
	if 2*peak > p.Target.BytesPerTile || len(causes) > 0 {
		last = append(last, text.Dim.Line(":advise tries cures"))
	}
	last = text.Dotted(out.Width, last)
	if slowest := slowestIPU(p.IPUs, p.Cycles); slowest != "" && isPipelined(p.IPUs) {
		below.Point(slowest)
	}
	const leastRows = 9 // of the table
	for _, cause := range causes {
		said := s.page()
		if said.Point(cause.Sentence); out.Room()-len(last)-len(below.Rows)-len(said.Rows) >= leastRows {
			below.Append(said.Rows)
		}
	}
	below.Add(last...)
	t := out.blame(shares, peak, out.Room()-len(below.Rows)-2, quote)
	t.Add(text.Normal.Line(units.Bytes(overhead)), text.Dim.Line(units.Percent(overhead, peak)),
		text.Dim.Line("  code and stack"))
	out.Append(t.Layout(out.Width))
	out.Append(below.Rows)
	return out.Page()
}

// blame lists the largest shares that fit in so many rows, each under the line that made it.
func (p *page) blame(shares []Share, peak, rows int, quote Quote) *text.Table {
	quoted, shown := map[string]bool{}, 0
	for ; shown < len(shares); shown++ {
		quoted[shares[shown].Source] = true
		if rest := min(len(shares)-shown-1, 1); shown > 0 && len(quoted)+shown+1+rest > rows {
			break
		}
	}
	t := &text.Table{Columns: []text.Column{
		{Title: "bytes", Right: true}, {Right: true, Optional: 4},
		{Title: "  tensor", Path: true, ShrinkTo: min(24, p.Width/3)},
		{Title: "tiles", Right: true, Optional: 3}, {Title: "layout", ShrinkTo: 18, Optional: 2},
		{Title: "chosen at", Optional: 1},
	}}
	lines := groupBy(shares[:shown], func(s Share) string { return s.Source })
	largestFirst(lines, func(made []Share) int { return sumOf(made, bytesHere) })
	for _, made := range lines {
		t.RemarkFor(sourceID(made[0].Source), quote.line(made[0].Source))
		for _, s := range made {
			t.AddFor(s.id(), text.Strong.Line(units.Bytes(s.Here)), text.Dim.Line(units.Percent(s.Here, peak)),
				p.screen().ShareLabel(s),
				text.Normal.Line(units.Exact(s.Tiles)), LayoutText(s.Stored), SourceText(s.LayoutSource))
		}
	}
	if rest := shares[shown:]; len(rest) > 0 {
		bytes := sumOf(rest, bytesHere)
		t.Add(text.Normal.Line(units.Bytes(bytes)), text.Dim.Line(units.Percent(bytes, peak)),
			text.Dim.Linef("  %s more", units.Exact(sumOf(rest, Share.count))))
	}
	return t
}

// ShareLabel is a share's name, after the mark of its category.
func (s Screen) ShareLabel(share Share) text.Line {
	swatch := s.page().swatch(fillOf(share.Category))
	return text.Join(swatch, text.Spaces(1), text.Normal.Line(share.name()), times(share.count()))
}

// LayoutText names a layout, and the tensor that it was chosen for.
func LayoutText(t profile.Stored) text.Line {
	if t.LaidOutAs == "" {
		return text.Normal.Line(t.Layout)
	}
	return text.Join(text.Normal.Line(t.Layout), text.Dim.Line(", as "+t.LaidOutAs))
}
