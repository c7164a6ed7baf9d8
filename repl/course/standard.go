package course

import (
	"fmt"
	"strings"

	"frepl/tutorials"
	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// measures says what each score counts, and which command shows where it goes.
var measures = map[string]struct{ unit, look string }{
	"bytes":    {"bytes on the fullest tile", ":why shows what fills that tile"},
	"exchange": {"bytes exchanged", ":exchange shows which lines move them"},
	"cycles":   {"cycles", ":prog shows where they go"},
}

// Limit is a budget in figures.
type Limit struct {
	Measure    string
	Most, Best int
	Fit        bool // Most is a tile's capacity, so using less is no better
}

// Standard is what a puzzle asks of an answer whose values are right.
type Standard []Limit

// NewStandard works the budgets out from the solution's score, so that they follow the cost model.
func NewStandard(budgets []tutorials.Budget, solution tutorials.Verdict, capacity int) (standard Standard) {
	for _, budget := range budgets {
		limit := Limit{Measure: budget.Measure, Most: capacity, Best: solution.Score[budget.Measure], Fit: budget.Fit}
		if !budget.Fit {
			limit.Most = limit.Best
		}
		if budget.Slack > 0 {
			limit.Most = roundUp(limit.Best + limit.Best*budget.Slack/100)
		}
		standard = append(standard, limit)
	}
	return standard
}

// roundUp keeps three digits.
func roundUp(n int) int {
	unit := 1
	for n/unit >= 1000 {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}

// String is the budget as a paragraph of Markdown.
func (s Standard) String() string {
	var limits []string
	for _, limit := range s {
		limits = append(limits, fmt.Sprintf("%s %s (best known: %s)", units.Exact(limit.Most),
			measures[limit.Measure].unit, units.Exact(limit.Best)))
	}
	return tutorials.BudgetLine + ": " + strings.Join(limits, ", and ") + "."
}

// Table sets an answer's score beside the budget and the best known.
func (s Standard) Table(screen viz.Screen, answer tutorials.Verdict) text.Page {
	right, wrong := text.Good.Line("✓ "), text.Caution.Line("✗ ")
	screen.Width -= right.Width()
	table := Prose(screen, "The values are right, on inputs that you have not seen.").Hanging(right)
	for _, limit := range s {
		mark, score := right, answer.Score[limit.Measure]
		if score > limit.Most {
			mark = wrong
		}
		row := fmt.Sprintf("**%s** %s · budget %s · best known %s",
			units.Exact(score), measures[limit.Measure].unit, units.Exact(limit.Most), units.Exact(limit.Best))
		table = append(table, Prose(screen, row).Hanging(mark)...)
	}
	return table
}

// Excess says which budget an answer is over, and where to look. Both are empty if it is within all of them.
func (s Standard) Excess(answer tutorials.Verdict) (excess, look string) {
	for _, limit := range s {
		if over, measure := answer.Score[limit.Measure]-limit.Most, measures[limit.Measure]; over > 0 {
			return fmt.Sprintf("it is over the budget by %s %s", units.Exact(over), measure.unit), measure.look
		}
	}
	return "", ""
}

// Praise is for an answer that is within the budgets.
func (s Standard) Praise(answer tutorials.Verdict) string {
	better, worse := false, false
	for _, limit := range s {
		if score := answer.Score[limit.Measure]; !limit.Fit {
			better, worse = better || score < limit.Best, worse || score > limit.Best
		}
	}
	switch {
	case worse:
		return "**Solved.** `:t solution` shows the best known answer."
	case better:
		return "**Solved**, and better than the best known answer."
	}
	return "**Solved**, and as good as the best known answer."
}
