package viz

import (
	"github.com/dustin/go-humanize"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Budgets are limits beyond the tiles' own capacity. Zero is no limit.
type Budgets struct {
	TileBytes, Cycles int
	Rate              float64 // the fewest samples a second
}

// Check says whether a profile fits and keeps to its budgets. Its figures are exact, so that they can be made budgets.
func (s Screen) Check(p *profile.Profile, budgets Budgets) (report text.Page, passed bool) {
	out, peak := s.page(), spreadOf(p.Memory.Peak)
	passed = true
	judge := func(subject string, figure, limit int, limitName string) {
		mark, comparison := text.Good.Line("ok    "), text.Normal.Linef("%s of %s %s", units.Percent(figure, limit),
			limitName, units.Exact(limit))
		switch {
		case limit == 0:
			mark, comparison = text.Spaces(6), text.Dim.Line("no budget")
		case figure > limit:
			mark, comparison, passed = text.Bad.Line("FAIL  "),
				text.Normal.Linef("%s over %s %s", units.Exact(figure-limit), limitName, units.Exact(limit)), false
		}
		out.Hang(mark, text.Dotted(out.Width-mark.Width(), []text.Line{text.Strong.Line(subject), comparison}))
	}
	fullest := TileName(peak.fullest, p.Target) + " needs " + units.Count(peak.most, "byte")
	if needed := spreadOf(p.Memory.Needed()); needed.most > p.Target.BytesPerTile || p.IsClose() {
		withGaps := TileName(needed.fullest, p.Target) + " needs " + units.Count(needed.most, "byte") + " with gaps"
		judge(withGaps, needed.most, p.Target.BytesPerTile, "its capacity,")
	} else {
		judge(fullest, peak.most, p.Target.BytesPerTile, "its capacity,")
	}
	if budgets.TileBytes > 0 {
		judge(fullest, peak.most, budgets.TileBytes, "the budget,")
	}
	cycles := units.Count(p.Cycles.Total, "cycle")
	if budgets.Cycles > 0 && len(p.Uncounted) > 0 {
		passed = false
		out.Hang(text.Bad.Line("FAIL  "), text.Strong.Wrap("the cycles are not known: "+cycles+" are counted, "+
			"against a budget of "+units.Exact(budgets.Cycles), out.Width-len("FAIL  ")))
	} else {
		judge(cycles, p.Cycles.Total, budgets.Cycles, "the budget,")
	}
	passed = out.checkRate(p, budgets.Rate) && passed
	out.Append(s.Uncounted(p.Uncounted))

	if over := tilesOver(p); over > 0 {
		out.Say(text.Normal, "The graph does not fit on "+units.Exact(over)+" of "+units.Count(p.Target.Tiles, "tile")+
			".")
	}
	if doubt := Doubt(p); doubt != "" {
		out.Say(text.Warning, doubt)
	}
	idle := 0
	for _, step := range p.Steps {
		if step.Count == 0 {
			idle++
		}
	}
	if idle > 0 && budgets.Cycles > 0 && len(p.Uncounted) == 0 {
		out.Say(text.Warning, units.Exact(idle)+" of "+units.Count(len(p.Steps), "step")+
			" never ran, so the cycles leave them out.")
	}
	return out.Page(), passed
}

// checkRate judges the samples a second, which must be known if there is a least.
func (p *page) checkRate(figures *profile.Profile, least float64) (passed bool) {
	rate, mark := figures.Rate(), text.Bad.Line("FAIL  ")
	subject, budget := units.Rate(rate)+" samples/s", humanize.Commaf(least)
	var comparison text.Line
	switch {
	case least == 0 && rate == 0:
		return true
	case least == 0:
		mark, comparison, passed = text.Spaces(mark.Width()), text.Dim.Line("no budget"), true
	case rate == 0:
		subject, comparison = "no rate is known", text.Normal.Line("call fr.countSamples(n) in a program that runs")
	case len(figures.Uncounted) > 0:
		subject, comparison = "the rate is not known", text.Normal.Line("the cycles that are counted give "+subject)
	case rate < least:
		comparison = text.Normal.Linef("%s under the budget, %s", units.Rate(least-rate), budget)
	default:
		mark, comparison, passed = text.Good.Line("ok    "), text.Normal.Line("the budget is at least "+budget), true
	}
	p.Hang(mark, text.Dotted(p.Width-mark.Width(), []text.Line{text.Strong.Line(subject), comparison}))
	return passed
}
