package viz

import (
	"cmp"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// opsList fills the table of Ops.
type opsList struct {
	table         *text.Table
	query         OpsQuery
	quote         Quote
	file          string // that all the steps come from, if any
	tiles, cycles int
}

func (l opsList) addGroups(steps []profile.Superstep, room int) {
	by := l.query.By
	var rows []tally
	for _, group := range groupBy(steps,
		func(s profile.Superstep) profile.Place { return familyOf(rowOf(s.Place, by)) }) {
		rows = append(rows, tallyOf(group))
	}
	nameOf := func(s profile.Superstep) string { return rowOf(s.Place, by).Path() }
	sortRows(rows, l, func(t tally) (tally, string) { return t, nameOf(t.steps[0]) })

	shown := rowsFor(len(rows), room)
	for _, row := range rows[:shown] {
		name, place := familyName(row.steps, nameOf), rowOf(row.steps[0].Place, by)
		if by == "line" || by == "caller" {
			name = l.quote.of(place.Source)
		}
		l.add(text.Normal.Line(name), row, place)
	}
	if rest := rows[shown:]; len(rest) > 0 {
		cycles := sumOf(rest, tally.total)
		if by == "caller" {
			cycles = rest[0].total() // these rows overlap, so the largest stands for them
		}
		l.addRest("", len(rest), cycles)
	}
}

func (l opsList) add(name text.Line, row tally, place profile.Place) {
	cells := append([]text.Line{name}, row.cells(l.cycles, l.tiles)...)
	l.table.AddFor(stepID(row.steps[0].Place), append(cells, callText(place, l.file))...)
}

func (l opsList) addRest(lead string, rows, cycles int) {
	l.table.Add(text.Dim.Linef("%s%s more", lead, units.Exact(rows)), text.Dim.Line(units.Brief(cycles)),
		text.Dim.Line(units.Percent(cycles, l.cycles)))
}

// sortRows puts rows in the order that the query asks for, and equal ones by their cycles.
func sortRows[Row any](rows []Row, l opsList, describe func(Row) (figures tally, name string)) {
	order := opsOrder(l.query.Sort, l.tiles)
	slices.SortStableFunc(rows, func(a, b Row) int {
		left, leftName := describe(a)
		right, rightName := describe(b)
		first := 0
		if order != nil {
			first = cmp.Compare(order(right), order(left))
		} else if l.query.Sort == "name" {
			first = strings.Compare(leftName, rightName)
		}
		return cmp.Or(first, cmp.Compare(right.total(), left.total()))
	})
}

// opsOrder puts the worst first: the most of a cost, and the least of a share. It is nil for the cycles and the name.
func opsOrder(column string, tiles int) func(tally) int {
	shortfall := func(share int) int {
		return min(share, 1) * (million + 1 - share) // a row without the figure goes last
	}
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
