package viz

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// OpsQuery chooses the rows of Ops. The zero value is every op, the slowest first.
type OpsQuery struct {
	By    string   // one of OpsGroupings
	Sort  string   // one of OpsOrders
	Words []string // as in profile.Place.Matches
	All   bool     // more than a screenful
}

// The choices in an OpsQuery, the default first.
var (
	OpsGroupings = []string{"call", "op", "scope", "line", "caller", "module"}
	OpsOrders    = []string{"cycles", "exchange", "flops", "peak", "balance", "memory", "name"}
)

// rowOf is the part of a place that tells a grouping's rows apart.
func rowOf(p profile.Place, by string) profile.Place {
	switch by {
	case "op":
		return profile.Place{Op: p.Title()}
	case "scope":
		return profile.Place{Scope: cmp.Or(p.Scope, "(no scope)")}
	case "line", "caller":
		return profile.Place{Source: p.Source}
	}
	row := profile.Place{Scope: p.Scope, Op: p.Title(), Source: p.Source, Via: p.Via}
	if p.Backward {
		row.Stage = "grad"
	}
	return row
}

// Ops is a table of where the cycles go.
func (s Screen) Ops(target profile.Target, schedule profile.Schedule, q OpsQuery, quote Quote) text.Page {
	out, tiles := s.page(), max(target.Tiles, 1)
	schedule.Steps = byCall(schedule.Steps)
	steps := out.ran(schedule, q.Words)
	if len(steps) == 0 {
		return out.Page()
	}
	all := tallyOf(steps)
	elapsed, ofPeak := all.total(), all.ofPeak(tiles)
	if overlaps(schedule) && len(q.Words) == 0 {
		elapsed, ofPeak = schedule.Elapsed.Total, fraction(all.atPeak, schedule.Elapsed.Total, tiles)
	}
	heading := []text.Line{
		text.Strong.Line("Ops"),
		text.Normal.Line(units.Count(elapsed, "cycle")),
		text.Normal.Line(units.Duration(elapsed, target.ClockHz)),
		text.Normal.Linef("%s FLOPs, %s of peak", units.Brief(all.flops), units.Percent(ofPeak, million)),
	}
	out.Facts(append(heading, selection(schedule, q.Words, all.total())...)...)

	t := text.Table{Columns: []text.Column{
		{Title: cmp.Or(q.By, "call"), Path: q.By != "line" && q.By != "caller" && q.By != "module", ShrinkTo: min(19, out.Width/2)},
		{Title: "cycles", Right: true}, {Right: true, Optional: 2},
		{Title: "exch", Right: true, Optional: 6}, {Title: "flops", Right: true, Optional: 7},
		{Title: "peak", Right: true, Optional: 4},
		{Title: "bal", Right: true, Optional: 3}, {Title: "memory", Right: true, Optional: 5},
		{Title: "source", Optional: 1},
	}}
	if q.By == "module" {
		t.Columns[0].ShrinkTo = out.Width / 2 // the branches of the tree take room too
	}
	if sorted := slices.Index(OpsOrders, q.Sort); sorted > 0 && q.Sort != "name" {
		t.Columns[sorted+2].Optional = 0
	}
	below := s.page()
	var lines text.Line
	file := commonFile(steps)
	if file != "" && q.By != "op" && q.By != "scope" {
		t.Columns[len(t.Columns)-1].Title, lines = "line", text.Join(text.Dim.Line("lines of "), SourceText(file))
	}
	below.Facts(text.Dim.Line("exch: time not computing"), text.Dim.Line("bal: mean tile ÷ slowest"), lines)
	others := "by=op|scope|line|caller|module"
	if q.By == "module" {
		others = "by=call|op|scope|line|caller"
	}
	below.Facts(text.Dim.Line(others), text.Dim.Line("sort=flops|peak|memory|…"),
		text.Dim.Line("WORD filters"), text.Dim.Line("all"))
	room := math.MaxInt
	if !q.All {
		room = out.Room() - len(below.Rows) - 1
	}
	list := opsList{table: &t, query: q, quote: quote, file: file, tiles: tiles, cycles: all.total()}
	switch q.By {
	case "module":
		list.addModules(steps, room)
	case "caller":
		list.addGroups(withCallers(steps), room)
	default:
		list.addGroups(steps, room)
	}
	out.Append(t.Layout(out.Width))
	out.Append(below.Rows)
	return out.Page()
}

// commonFile is the file that all the steps come from, if there is one. A cell's name is short enough to repeat.
func commonFile(steps []profile.Superstep) string {
	file := steps[0].File()
	if strings.HasPrefix(file, "[") ||
		slices.ContainsFunc(steps, func(s profile.Superstep) bool { return s.File() != file }) {
		return ""
	}
	return file
}
