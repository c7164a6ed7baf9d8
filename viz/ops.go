package viz

import (
	"cmp"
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
	OpsGroupings = []string{"call", "op", "scope", "line"}
	OpsOrders    = []string{"cycles", "exchange", "flops", "peak", "balance", "memory", "name"}
)

// rowOf is the part of a place that tells a grouping's rows apart.
func rowOf(p profile.Place, by string) profile.Place {
	switch by {
	case "op":
		return profile.Place{Op: p.Op}
	case "scope":
		return profile.Place{Scope: cmp.Or(p.Scope, "(no scope)")}
	case "line":
		return profile.Place{Source: p.Source}
	}
	row := profile.Place{Scope: p.Scope, Op: p.Op, Source: p.Source}
	if p.Backward {
		row.Stage = "grad"
	}
	return row
}

// Ops is a table of where the cycles go.
func (s Screen) Ops(target profile.Target, schedule profile.Schedule, q OpsQuery, quote Quote) text.Page {
	out, tiles := s.page(), max(target.Tiles, 1)
	steps := out.ran(schedule, q.Words)
	if len(steps) == 0 {
		return out.Page()
	}
	var rows []tally
	for _, group := range groupBy(steps,
		func(s profile.Superstep) profile.Place { return familyOf(rowOf(s.Place, q.By)) }) {
		rows = append(rows, tallyOf(group))
	}
	name := func(t tally) string {
		if q.By == "line" {
			return quote.of(t.steps[0].Source)
		}
		return familyName(t.steps, func(s profile.Superstep) string { return rowOf(s.Place, q.By).Path() })
	}
	largestFirst(rows, tally.total)
	if order := opsOrder(q.Sort, tiles); order != nil {
		largestFirst(rows, order)
	} else if q.Sort == "name" {
		slices.SortStableFunc(rows, func(a, b tally) int {
			return strings.Compare(rowOf(a.steps[0].Place, q.By).Path(), rowOf(b.steps[0].Place, q.By).Path())
		})
	}
	all := tallyOf(steps)
	out.Facts(slices.Concat([]text.Line{text.Strong.Line("Ops"), text.Normal.Line(units.Count(all.total(), "cycle")),
		text.Normal.Line(units.Duration(all.total(), target.ClockHz)),
		text.Normal.Linef("%s FLOPs, %s of peak", units.Brief(all.flops), units.Percent(all.ofPeak(tiles), million))},
		selection(schedule, q.Words, all.total()))...)

	t := text.Table{Columns: []text.Column{
		{Title: cmp.Or(q.By, "call"), Path: q.By != "line", ShrinkTo: min(19, out.Width/2)},
		{Title: "cycles", Right: true}, {Right: true, Optional: 2},
		{Title: "exch", Right: true, Optional: 6}, {Title: "flops", Right: true, Optional: 7},
		{Title: "peak", Right: true, Optional: 4},
		{Title: "bal", Right: true, Optional: 3}, {Title: "memory", Right: true, Optional: 5},
		{Title: "source", Optional: 1},
	}}
	if sorted := slices.Index(OpsOrders, q.Sort); sorted > 0 && q.Sort != "name" {
		t.Columns[sorted+2].Optional = 0
	}
	below := s.page()
	var lines text.Line
	file := commonFile(steps)
	if file != "" && q.By != "op" && q.By != "scope" {
		t.Columns[len(t.Columns)-1].Title, lines = "line", text.Join(text.Dim.Line("lines of "), sourceText(file))
	}
	below.Facts(text.Dim.Line("exch: time not computing"), text.Dim.Line("bal: mean tile ÷ slowest"), lines)
	below.Facts(text.Dim.Line("by=op|scope|line"), text.Dim.Line("sort=flops|peak|balance|memory|…"),
		text.Dim.Line("WORD filters"), text.Dim.Line("all"))
	shown := len(rows)
	if !q.All {
		shown = rowsFor(len(rows), out.Room()-len(below.Rows)-1)
	}
	for _, row := range rows[:shown] {
		source := rowOf(row.steps[0].Place, q.By).Source
		t.AddFor(stepID(row.steps[0].Place), slices.Concat([]text.Line{text.Normal.Line(name(row))},
			row.cells(all.total(), tiles), []text.Line{sourceText(strings.TrimPrefix(source, file))})...)
	}
	if rest := rows[shown:]; len(rest) > 0 {
		cycles := sumOf(rest, tally.total)
		t.Add(text.Dim.Linef("%s more", units.Exact(len(rest))), text.Dim.Line(units.Brief(cycles)),
			text.Dim.Line(units.Percent(cycles, all.total())))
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

// opsOrder puts the worst first: the most of a cost, and the least of a share. It is nil for the cycles and the name.
func opsOrder(column string, tiles int) func(tally) int {
	shortfall := func(share int) int {
		return min(share,
			1) * (million + 1 - share)
	} // a row without the figure goes last
	return map[string]func(tally) int{
		"exchange": func(t tally) int { return t.total() - t.compute },
		"flops":    func(t tally) int { return t.flops },
		"peak":     func(t tally) int { return shortfall(t.ofPeak(tiles)) },
		"balance":  func(t tally) int { return shortfall(t.balance(tiles)) },
		"memory":   func(t tally) int { return t.memory },
	}[column]
}

func (t tally) cells(allCycles, tiles int) []text.Line {
	figure := func(style text.Style, amount int, shown string) text.Line {
		if amount == 0 {
			return text.Dim.Line("-")
		}
		return style.Line(shown)
	}
	balance, balanceStyle := t.balance(tiles), text.Normal
	if 4*balance < million && 10*t.compute > allCycles {
		balanceStyle = text.Warning
	}
	return []text.Line{
		text.Strong.Line(units.Brief(t.total())), text.Dim.Line(units.Percent(t.total(), allCycles)),
		figure(exchangeStyle, t.total()-t.compute, units.Percent(t.total()-t.compute, t.total())),
		figure(text.Normal, t.flops, units.Brief(t.flops)),
		figure(text.Normal, t.flops, units.Percent(t.ofPeak(tiles), million)),
		figure(balanceStyle, balance, units.Percent(balance, million)),
		figure(text.Normal, t.memory, units.Bytes(t.memory)),
	}
}
