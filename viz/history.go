package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Origin tells one element's history, from the element back to where it starts.
func (s Screen) Origin(label string, target profile.Target, history profile.History, quote Quote) text.Page {
	out, first := s.page(), history.Hops[0]
	title := text.Strong.Line(label)
	if first.Value != nil {
		title = text.Join(title, text.Normal.Line(" = "+ScalarText(*first.Value, first.Of.DType)))
	}
	where := text.Normal.Line("on " + TileName(first.Tile, target))
	out.Facts(title, text.Dim.Line(first.Of.DType), where, address(history))

	lastSource, repeats := "", false
	for i, hop := range history.Hops {
		if i > 0 {
			out.handOver(history.Hops[i-1], hop.Element)
		}
		if hop.Step == nil {
			out.start(hop.Element, quote)
			break
		}
		out.AddFor(stepID(hop.Step.Place), text.Join(text.Accent.Line("● "), text.Strong.Line(hop.Step.Path())))
		if hop.Step.Source != lastSource {
			out.AddFor(sourceID(hop.Step.Source), text.Join(rail, quote.line(hop.Step.Source)))
			lastSource = hop.Step.Source
		}
		out.work(hop)
		repeats = repeats || hop.Step.Runs > 1
	}
	if history.Cut {
		out.Say(text.Dim, "It goes back further than these "+units.Count(len(history.Hops), "step")+".")
	}
	if slices.ContainsFunc(history.Hops, readsMany) {
		out.Say(text.Dim, "Where an element is made from many, this follows one of them.")
	}
	if repeats {
		out.Say(text.Dim, "Some of these steps ran more than once. This is one pass through them.")
	}
	return out.Page()
}

var rail = text.Dim.Line("│ ")

func address(history profile.History) text.Line {
	if m := history.Addresses; m != nil {
		return text.Dim.Linef("at %s, in bank %d", AddressText(*m, history.Address), m.Bank(history.Address))
	}
	return nil
}

func elementName(e profile.Element) string {
	if len(e.Of.Shape) == 0 {
		return e.Of.Name
	}
	return e.Of.Name + units.Shape(IndexOf(e.Of.Shape, e.Position))
}

func readsMany(hop profile.Hop) bool {
	return hop.Vertex != nil && (len(hop.Vertex.Read) > 1 ||
		slices.ContainsFunc(hop.Vertex.Read, func(r profile.Read) bool { return r.Received > 0 && len(r.Senders) > 1 }))
}

// beside adds phrases after the rail and a word.
func (p *page) beside(word string, phrases ...text.Line) {
	mark := text.Join(rail, text.Dim.Line(word).PadRight(7))
	lines := text.Lines(text.Dotted(p.Width-mark.Width(), phrases)...)
	p.Append(lines.Prefixed(mark, rail.PadRight(mark.Width())))
}

// work says which vertex wrote a hop's element, and what it read.
func (p *page) work(hop profile.Hop) {
	v := hop.Vertex
	if v == nil {
		from := "from the host"
		if slices.ContainsFunc(hop.Step.Phases, func(p profile.Phase) bool { return p.Kind == profile.KindLink }) {
			from = "over the links, from all the replicas that take part"
		} else if !slices.ContainsFunc(hop.Step.Phases, func(p profile.Phase) bool { return p.Kind == profile.KindHost }) {
			from = "by a step that runs no vertex"
		}
		p.beside("came", exchangeStyle.Linef("to tile %d %s", hop.Tile, from))
		return
	}
	wrote := []text.Line{text.Normal.Linef("%s on tile %d", v.Codelet, v.Tile)}
	if v.Tile != hop.Tile {
		wrote = append(wrote, exchangeStyle.Linef("its result is sent to tile %d", hop.Tile))
	}
	p.beside("vertex", wrote...)
	const most = 4
	shown := rowsFor(len(v.Read), most)
	for _, read := range v.Read[:shown] {
		name, part := text.CutStart(read.Of.Name, p.Width/3), Elements(read.Of.Shape, read.Elements)
		what := text.Normal.Line(name + " " + part)
		if part == "all" {
			what = text.Normal.Line("all of " + name)
		}
		where := text.Dim.Line("on its own tile")
		if read.Received > 0 {
			where = exchangeStyle.Linef("%s from %s", units.Bytes(read.Received), TileList(read.Senders))
		}
		p.beside("read", what, where)
	}
	if rest := len(v.Read) - shown; rest > 0 {
		p.beside("read", text.Dim.Line(units.Count(rest, "more tensor")))
	}
}

// handOver names the element that the history goes on with, and the exchange that took it to its reader.
func (p *page) handOver(reader profile.Hop, e profile.Element) {
	way := text.Dim.Linef("stayed on tile %d", e.Tile)
	switch {
	case reader.Vertex == nil:
		way = text.Dim.Linef("on tile %d", e.Tile)
	case reader.Vertex.Tile != e.Tile:
		way = exchangeStyle.Linef("exchanged: tile %d → tile %d", e.Tile, reader.Vertex.Tile)
	}
	p.beside("from", text.Strong.Line(text.CutStart(elementName(e), p.Width/2)), way)
}

// start is an element that no earlier superstep wrote.
func (p *page) start(e profile.Element, quote Quote) {
	what := "is a variable: it holds its first value, or what the host or an earlier run gave it"
	switch e.Of.Category {
	case "constants":
		what = "is a constant, put on its tile as the program was loaded"
	case "temporaries":
		what = "was written by the host, or in an earlier run"
	}
	p.Hang(text.Accent.Line("○ "), text.Wrap(text.Join(text.Strong.Line(e.Of.Name), text.Normal.Line(" "+what)),
		p.Width-2))
	p.AddFor(sourceID(e.Of.Source), text.Join(text.Spaces(2), quote.line(e.Of.Source)))
}
