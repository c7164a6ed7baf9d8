package explorer

import (
	"fmt"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// tilePane is the chosen tile: its work, who it trades with, and what it holds.
type tilePane struct {
	*selection
	list           list
	showsAddresses bool
}

// narrowTile is the width below which the pane is only a summary beside the chip.
const narrowTile = 44

func (p *tilePane) name() string { return "Tile" }

func (p *tilePane) title() text.Line {
	when := " now"
	if p.now == wholeRun || p.isSaved() {
		when = " at its peak"
	}
	return text.Join(text.Strong.Line(viz.TileName(p.tile, p.target)), text.Normal.Line(when))
}

func (p *tilePane) keys() []binding {
	return append(p.list.keys(),
		binding{keys("m"), "m", "map", "the map of its addresses, or back to the list", func() {
			p.showsAddresses = !p.showsAddresses && !p.isSaved()
		}},
		binding{keys("enter"), "Enter", "choose", "choose the tensor", func() {
			if shares := p.holdings().shares; p.list.cursor < len(shares) && !p.showsAddresses {
				p.chooseTensor(shares[p.list.cursor].ID)
			}
		}},
		binding{keys("left", "h"), "←→", "tile", "the tile before, or after", func() { p.chooseTile(p.tile - 1) }},
		binding{keys: keys("right", "l"), do: func() { p.chooseTile(p.tile + 1) }},
	)
}

func (p *tilePane) click(_, _ int, row text.ID) {
	if row.Kind == text.Tensor {
		p.chooseTensor(row.Number)
		if at := slices.IndexFunc(p.holdings().shares, func(s viz.Share) bool { return s.ID == row.Number }); at >= 0 {
			p.list.cursor = at
		}
	}
}

func (p *tilePane) draw(screen viz.Screen) text.Page {
	if p.showsAddresses && screen.Width >= narrowTile {
		return p.addressMap(screen)
	}
	out, memory, held := builder(screen), p.memory(), p.holdings()
	bytes, capacity := memory.Peak[p.tile], p.target.BytesPerTile
	out.Facts(text.Strong.Line(units.Bytes(bytes)), viz.Fullness(bytes, capacity))
	out.Add(screen.Gauge(memory, p.tile, capacity))
	isWide := screen.Width >= narrowTile
	if screen.Height > 24 || p.isSaved() {
		out.Add(categoryKeys(screen, memory, p.tile)...)
	}
	if !p.isSaved() {
		p.addWork(out)
		p.addFlows(out, "gets ", " from ", p.peers().in)
		p.addFlows(out, "sends ", " to ", p.peers().out)
	}

	const leastRows = 7 // of the list, with what is said of the cursor's row
	for _, cause := range held.causes {
		said := builder(screen)
		said.Point(cause.Sentence)
		if isWide && len(said.Rows)+leastRows <= out.Room() {
			out.Append(said.Rows)
		}
	}
	switch {
	case p.isSaved():
		out.Say(text.Dim, "A saved profile does not list each tile's tensors. Explore the script to see them.")
	case len(held.shares) == 0:
		out.Say(text.Dim, "No tensor lies here: that is the tile's code and stack.")
	default:
		p.addShares(out, screen, held.shares)
	}
	return out.Page()
}

func categoryKeys(screen viz.Screen, memory profile.Memory, tile int) []text.Line {
	var names []text.Line
	for _, c := range screen.Categories(memory) {
		if bytes := c.PerTile[tile]; bytes > 0 {
			names = append(names, text.Join(c.Mark, text.Dim.Line(" "+c.Name+" "),
				text.Normal.Line(units.Bytes(bytes))))
		}
	}
	return text.Flow(screen.Width, text.Spaces(2), names)
}

func (p *tilePane) addWork(out *text.Builder) {
	figure := func(name, amount string) text.Line {
		return text.Join(text.Dim.Line(name+" "), text.Normal.Line(amount))
	}
	var phrases []text.Line
	if step := p.step(); step != nil {
		for _, v := range p.data.Vertices(step.Index, p.tile) {
			phrases = append(phrases, figure("runs", fmt.Sprintf("%s ×%d", v.Codelet, v.Count)))
		}
		if phrases == nil {
			phrases = append(phrases, text.Dim.Line("runs no vertex"))
		}
	}
	if work := p.work(); work.Cycles > 0 {
		phrases = append(phrases,
			figure("computes", units.Brief(work.Compute[p.tile])), figure("waits", units.Brief(work.Waiting[p.tile])))
		if p.now == wholeRun {
			phrases = append(phrases,
				figure("sends", units.Bytes(work.Sent[p.tile])), figure("gets", units.Bytes(work.Received[p.tile])))
		}
	}
	out.Facts(phrases...)
}

func (p *tilePane) addFlows(out *text.Builder, verb, preposition string, flows []flow) {
	shown := min(len(flows), max(out.Height/8, 1))
	for i, f := range flows[:shown] {
		line := text.Join(text.Dim.Line(verb), text.Normal.Line(units.Bytes(f.bytes)+" "), p.tensorName(f.tensor))
		if out.Width >= narrowTile {
			line = text.Join(line, text.Dim.Line(preposition+viz.TileList(f.tiles)))
		}
		if i == shown-1 && shown < len(flows) {
			line = text.Join(line, text.Dim.Linef(" +%d", len(flows)-shown))
		}
		out.AddFor(tensorID(f.tensor), line.CutPath(out.Width))
	}
}

func tensorID(t profile.Stored) text.ID {
	return text.ID{Kind: text.Tensor, Number: t.ID, Name: t.Name}
}

func (s *selection) tensorName(t profile.Stored) text.Line {
	if s.isChosen(t.ID) {
		return tensorMark.Line("•" + t.Name)
	}
	return text.Normal.Line(t.Name)
}

func (p *tilePane) addShares(out *text.Builder, screen viz.Screen, shares []viz.Share) {
	var about text.Page
	if screen.Width >= narrowTile {
		p.list.cursor = min(p.list.cursor, len(shares)-1)
		about = p.provenance(shares[p.list.cursor].Stored)
	}
	first, end := p.list.window(len(shares), out.Room()-1-len(about))
	title := "   holds"
	if screen.Width >= narrowTile {
		title += p.list.place()
	}
	table := text.Table{Columns: []text.Column{
		{Title: title, Path: true, ShrinkTo: 14}, {Title: "here", Right: true},
		{Title: "tiles", Right: true, Optional: 1}, {Title: "layout", ShrinkTo: 14, Optional: 2},
	}}
	for i := first; i < end; i++ {
		share := shares[i]
		name := text.Join(p.list.pointer(i), screen.ShareLabel(share))
		if slices.ContainsFunc(share.Members, func(h profile.Held) bool { return p.isChosen(h.ID) }) {
			name = text.Join(name, tensorMark.Line(" •"))
		}
		table.AddFor(tensorID(share.Stored), name, text.Normal.Line(units.Bytes(share.Here)),
			text.Normal.Line(units.Exact(share.Tiles)), viz.LayoutText(share.Stored))
	}
	out.Append(table.Layout(screen.Width))
	out.Append(about)
}

// provenance quotes the line that made a tensor, and the line that chose its layout. It always has two rows.
func (s *selection) provenance(t profile.Stored) text.Page {
	page := text.Lines(s.quoted("made at ", t.Source), nil)
	if t.LayoutSource != "" {
		page[1].Line = s.quoted("laid out at ", t.LayoutSource)
	}
	return page
}

func (s *selection) quoted(role, source string) text.Line {
	code := strings.Join(strings.Fields(s.data.Quote(source)), " ")
	return text.Join(text.Dim.Line(role), viz.SourceText(source), text.Normal.Line("  "+code))
}
