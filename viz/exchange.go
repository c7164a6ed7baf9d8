package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/viz/text"
	"frepl/viz/units"
)

// messagesListed bounds the time that Exchange takes, since listing who sends to whom goes through
// every message. The totals and the table are of all steps whatever it is.
const messagesListed = 2 << 20

// traffic is what a family of supersteps moves between tiles, over all runs.
type traffic struct {
	steps         []profile.Superstep
	cycles, bytes int
}

func isTraffic(phase profile.Phase) bool {
	return phase.Kind == profile.KindExchange || phase.Kind == profile.KindLink
}

func trafficOf(steps []profile.Superstep) traffic {
	t := traffic{steps: steps}
	for _, s := range steps {
		for _, phase := range s.Phases {
			if isTraffic(phase) {
				t.cycles, t.bytes = t.cycles+s.Runs*phase.Cycles, t.bytes+s.Runs*phase.Bytes
			}
		}
	}
	return t
}

// perTile is what each tile sends and receives.
func (t traffic) perTile(tiles int) (sent, received []int) {
	sent, received = make([]int, tiles), make([]int, tiles)
	for _, s := range runsByWork(t.steps) {
		for _, phase := range s.Phases {
			if isTraffic(phase) {
				addPerTile(sent, phase.Sent, s.Runs)
				addPerTile(received, phase.Received, s.Runs)
			}
		}
	}
	return sent, received
}

func addPerTile(totals []int, v profile.PerTile, factor int) {
	for i, n := range v.Values {
		totals[v.First+i] += n * factor
	}
}

// Exchange shows who sends how much to whom, and which steps move which tensors.
func (s Screen) Exchange(target profile.Target, schedule profile.Schedule, words []string) text.Page {
	out, tiles := s.page(), max(target.Tiles, 1)
	steps := out.ran(schedule, words)
	if len(steps) == 0 {
		return out.Page()
	}
	all, cycles := trafficOf(steps), tallyOf(steps).total()
	if all.bytes == 0 {
		out.Say(text.Dim, "Nothing has moved between tiles: every vertex found its operands on its own tile.")
		out.Facts(selection(schedule, words, cycles)...)
		return out.Page()
	}
	out.Facts(append([]text.Line{text.Strong.Line("Exchange"), text.Normal.Line(units.Bytes(all.bytes) + " received"),
		text.Normal.Linef("%s, %s of the time", units.Count(all.cycles, "cycle"), units.Percent(all.cycles, cycles))},
		selection(schedule, words, cycles)...)...)
	sent, received := all.perTile(tiles)
	out.Facts(mostOf("sends", sent), mostOf("gets", received))

	var families []traffic
	for _, family := range groupBy(steps, func(s profile.Superstep) profile.Place { return familyOf(s.Place) }) {
		if t := trafficOf(family); t.bytes > 0 {
			families = append(families, t)
		}
	}
	largestFirst(families, func(t traffic) int { return t.cycles })
	const familiesWanted, rowsEach = 4, 2
	pairs := newPairs(target, out.pairBands(target, 1+rowsEach*min(len(families), familiesWanted)))
	pairs.count(steps)
	out.Facts(pairs.rearranged(steps, all.bytes)...)
	pairs.draw(out, all.bytes)
	out.movers(families, pairs, cycles)
	return out.Page()
}

func mostOf(verb string, perTile []int) text.Line {
	s := spreadOf(perTile)
	return text.Join(text.Strong.Linef("tile %d", s.fullest), text.Dim.Line(" "+verb+" most: "),
		text.Normal.Line(units.Bytes(s.most)),
		text.Dim.Linef(", %.1f× mean", float64(s.most)*float64(len(perTile))/float64(max(s.total, 1))))
}

// movers lists the families of supersteps that spend longest on exchange, each over the tensor that holds it up.
func (p *page) movers(families []traffic, pairs *pairs, cycles int) {
	t := text.Table{Columns: []text.Column{
		{Title: "step", Path: true, ShrinkTo: min(30, p.Width/3)}, {Title: "cycles", Right: true},
		{Right: true, Optional: 3},
		{Title: "bytes", Right: true, Optional: 2}, {Title: "source", Optional: 1},
	}}
	rows := p.Room() - 1
	for i, family := range families {
		cause := pairs.cause(family)
		if rows -= 1 + len(text.Dotted(p.Width-4, cause)); i > 0 && rows < min(len(families)-i-1, 1) {
			rest := families[i:]
			spent := sumOf(rest, func(t traffic) int { return t.cycles })
			t.Add(text.Dim.Linef("%s more", units.Exact(len(rest))), text.Dim.Line(units.Brief(spent)),
				text.Dim.Line(units.Percent(spent, cycles)),
				text.Dim.Line(units.Bytes(sumOf(rest, func(t traffic) int { return t.bytes }))))
			break
		}
		t.AddFor(stepID(family.steps[0].Place), text.Strong.Line(familyName(family.steps, profile.Superstep.Path)),
			text.Normal.Line(units.Brief(family.cycles)), text.Dim.Line(units.Percent(family.cycles, cycles)),
			text.Normal.Line(units.Bytes(family.bytes)), SourceText(family.steps[0].Source))
		for _, row := range text.Dotted(p.Width-4, cause) {
			t.Remark(text.Join(text.Spaces(4), row))
		}
	}
	p.Append(t.Layout(p.Width))
}

// cause says which tensor takes longest to move in a family's costliest superstep, and why it has to.
func (m *pairs) cause(family traffic) []text.Line {
	s := slices.MaxFunc(runsByWork(family.steps), func(a, b profile.Superstep) int {
		return trafficOf([]profile.Superstep{a}).cycles - trafficOf([]profile.Superstep{b}).cycles
	})
	moved, uses := m.movedBy(s), s.Uses()
	if len(moved) == 0 {
		return nil
	}
	worst := slices.MaxFunc(moved, func(a, b movement) int { return a.atBusiest - b.atBusiest })
	tensor := uses[worst.use].Stored
	name := text.Normal.Line(text.CutStart(tensor.Name, 30))
	layout := text.Join(text.Dim.Line("laid out at "), SourceText(tensor.LayoutSource),
		text.Dim.Line(" ("+tensor.Layout+")"))
	switch {
	case ownPartials(s, tensor) && worst.bytes <= tensor.Bytes:
		return []text.Line{text.Dim.Line("collects its own partial results")}
	case 4*tensor.Tiles <= m.tiles && worst.atBusiest >= 1<<10 && worst.atBusiest*m.tiles >= 4*worst.bytes:
		return []text.Line{text.Join(text.Warning.Line("piled up: "), name,
			text.Normal.Line(" is on "+units.Count(tensor.Tiles, "tile"))), layout}
	case worst.bytes <= tensor.Bytes && !laidOutFor(s, tensor):
		return []text.Line{text.Join(text.Warning.Line("rearranges "), name), layout}
	}
	return []text.Line{text.Join(text.Dim.Line("copies "), name,
		text.Dim.Linef(" ×%.3g", float64(worst.bytes)/float64(max(tensor.Bytes, 1)))), layout}
}

func ownPartials(s profile.Superstep, tensor profile.Stored) bool {
	return tensor.Call == s.Call && tensor.LayoutKind == reason.KindPartials
}

// laidOutFor says whether a step's own plan chose a tensor's layout. Then only what several tiles need has to move,
// such as a convolution's halo.
func laidOutFor(s profile.Superstep, tensor profile.Stored) bool {
	ownChoice := tensor.LayoutKind == reason.KindOperand && tensor.LayoutSource == s.Source
	return ownChoice && tensor.Category == "variables" && !s.Backward
}

// rearranged totals the tensors that moved with no more bytes than they have. Laid out as the step wants them, they
// could have stayed; a step's own partial results, or a tensor that many tiles need, must move in any layout.
func (m *pairs) rearranged(steps []profile.Superstep, allBytes int) []text.Line {
	total, title := 0, "rearranged "
	for _, s := range runsByWork(steps) {
		moved, listed := m.moved[s.Work]
		if !listed {
			if s.Messages > 0 {
				title = "rearranged at least "
			}
			continue
		}
		uses := s.Uses()
		for _, one := range moved {
			tensor := uses[one.use].Stored
			if one.bytes <= tensor.Bytes && !ownPartials(s, tensor) && !laidOutFor(s, tensor) {
				total += s.Runs * one.bytes
			}
		}
	}
	if total == 0 {
		return nil
	}
	return []text.Line{text.Join(text.Warning.Line(title), text.Normal.Line(units.Bytes(total))),
		text.Dim.Line(units.Percent(total, allBytes) + " of the bytes, forced by layouts")}
}
