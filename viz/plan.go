package viz

import (
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Plan shows how an op is split over the tiles, the runners-up, and what the chosen split costs as built.
func (s Screen) Plan(target profile.Target, plan profile.Plan, quote Quote) text.Page {
	out := s.page()
	if len(plan.Candidates) == 0 {
		out.Say(text.Dim, "This op has no steps, so there was nothing to plan.")
		return out.Page()
	}
	if len(plan.Steps) == 0 {
		out.Facts(text.Strong.Line("Plan, not yet used"), text.Normal.Line(plan.Problem))
		out.candidates(plan)
		out.Say(text.Dim, plan.Rule)
		return out.Page()
	}
	place := plan.Steps[0].Place
	place.Stage = place.Stage[:max(strings.LastIndexByte(place.Stage, '/'), 0)]
	out.Add(text.Join(text.Strong.Line("Plan"), text.Normal.Line(" of "),
		text.Strong.Line(place.Path())).CutPath(out.Width))
	out.Say(text.Normal, plan.Problem)
	out.Add(quote.line(place.Source))
	out.candidates(plan)

	once := slices.Clone(plan.Steps)
	for i := 0; i < len(once) && !plan.OneRun; i++ {
		once[i].Runs = 1
	}
	built, tiles := tallyOf(once), max(target.Tiles, 1)
	phrases := costPhrases(built.cost)
	phrases[0] = text.Join(text.Normal.Line("As built: "), phrases[0])
	if built.flops > 0 {
		phrases = append(phrases, text.Normal.Line(units.Percent(built.ofPeak(tiles), million)+" of peak"))
	}
	out.Facts(phrases...)
	out.operands(once)
	if estimate := plan.Candidates[0].Cycles; !plan.OneRun && 4*built.total() > 5*estimate {
		out.Point("That is " + units.Brief(built.total()-estimate) +
			" cycles over the estimate, which takes the operands to be laid out for this plan. :exchange " +
			place.Source + " shows what moves.")
	}
	if rule := s.page(); plan.Rule != "" {
		if rule.Say(text.Dim, plan.Rule); len(rule.Rows) <= out.Room() {
			out.Append(rule.Rows)
		}
	}
	return out.Page()
}

func (p *page) candidates(plan profile.Plan) {
	t := text.Table{Columns: []text.Column{{}}}
	for _, name := range plan.Dims {
		if p.Width < 60 {
			name = string([]rune(name)[:min(len([]rune(name)), 3)])
		}
		t.Columns = append(t.Columns, text.Column{Title: name, Right: true})
	}
	t.Columns = append(t.Columns, text.Column{Title: "slices", Right: true, Optional: 3},
		text.Column{Title: "tiles", Right: true, Optional: 4},
		text.Column{Title: "cycles", Right: true}, text.Column{Right: true, Optional: 2},
		text.Column{Title: "temporary", Right: true, Optional: 1}, text.Column{Optional: 5})
	chosen := plan.Candidates[0]
	for i, c := range plan.Candidates {
		style, mark := text.Strong, text.Good.Line("▸")
		var serial, behind text.Line
		if i > 0 {
			style, mark, behind = text.Normal, nil, text.Dim.Line(units.Signed(c.Cycles-chosen.Cycles,
				func(n int) string { return units.Percent(n, chosen.Cycles) }))
		}
		if c.Serial > 1 {
			serial = style.Line(units.Exact(c.Serial))
		}
		cells := []text.Line{mark}
		for dim := range plan.Dims {
			cells = append(cells, style.Line(units.Exact(at(c.Parts, dim))))
		}
		t.Add(append(cells, serial, style.Line(units.Exact(c.Tiles)), style.Line(units.Brief(c.Cycles)), behind,
			style.Line(units.Bytes(c.TemporaryBytes)), text.Dim.Line(c.Note))...)
	}
	p.Append(t.Layout(p.Width))
	p.Facts(text.Dim.Line("parts of each dimension"), text.Dim.Line("the planner's estimates"))
}

// operands lists what some supersteps read that they did not write, with the layouts that it came in.
func (p *page) operands(steps []profile.Superstep) {
	t := text.Table{Columns: []text.Column{
		{Title: "operand", Path: true, ShrinkTo: min(20, p.Width/3)}, {Title: "tiles", Right: true, Optional: 2},
		{Title: "layout", ShrinkTo: 12}, {Title: "chosen at", Optional: 1},
	}}
	const most = 4
	seen := map[int]bool{}
	for _, s := range steps {
		for _, use := range s.Uses() {
			if !seen[use.ID] && !use.Write && t.Len() < most {
				t.Add(text.Normal.Line(use.Name), text.Normal.Line(units.Exact(use.Tiles)), LayoutText(use.Stored),
					SourceText(use.LayoutSource))
			}
			seen[use.ID] = true
		}
	}
	p.Append(t.Layout(p.Width))
}
