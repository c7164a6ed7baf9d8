package course

import (
	"cmp"
	"fmt"
	"strings"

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

// Verdict is what a judge found.
type Verdict struct {
	Wrong string         `json:"wrong"` // what is wrong with the values; empty if they are right
	Score map[string]int `json:"score"` // by measure
}

// Limit is a budget in figures.
type Limit struct {
	Measure string
	Most    int
	Best    int  // the solution's, or unknown
	Fit     bool // Most is a tile's capacity, so using less is no better
}

// unknown is the best score of a puzzle that has no solution.
const unknown = -1

// Standard is what a puzzle asks of an answer whose values are right.
type Standard []Limit

// NewStandard works the budgets out from the solution's score, so that they follow the cost model. The score may be nil
// if no budget needs it.
func NewStandard(budgets []Budget, solution map[string]int, capacity int) Standard {
	standard := Standard{}
	for _, budget := range budgets {
		limit := Limit{Measure: budget.Measure, Best: unknown, Fit: budget.Rule == Fit}
		if solution != nil {
			limit.Best = solution[budget.Measure]
		}
		switch {
		case budget.Rule == Fit:
			limit.Most = capacity
		case budget.Rule == AtMost:
			limit.Most = budget.Amount
		case budget.Amount == 0:
			limit.Most = limit.Best
		default:
			limit.Most = roundUp(limit.Best + limit.Best*budget.Amount/100)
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

// String is the budget as a paragraph of Markdown, or empty if there is none.
func (s Standard) String() string {
	if len(s) == 0 {
		return ""
	}
	var limits []string
	for _, limit := range s {
		words := units.Exact(limit.Most) + " " + measures[limit.Measure].unit
		if limit.Best != unknown {
			words += " (best known: " + units.Exact(limit.Best) + ")"
		}
		limits = append(limits, words)
	}
	return BudgetLine + ": " + strings.Join(limits, ", and ") + "."
}

// Table sets an answer's score beside the budget and the best known.
func (s Standard) Table(screen viz.Screen, answer Verdict) text.Page {
	right, wrong := text.Good.Line("✓ "), text.Caution.Line("✗ ")
	screen.Width -= right.Width()
	table := Prose(screen, "The values are right, on inputs that you have not seen.").Hanging(right)
	for _, limit := range s {
		mark, score := right, answer.Score[limit.Measure]
		if score > limit.Most {
			mark = wrong
		}
		row := fmt.Sprintf("**%s** %s · budget %s",
			units.Exact(score), measures[limit.Measure].unit, units.Exact(limit.Most))
		if limit.Best != unknown {
			row += " · best known " + units.Exact(limit.Best)
		}
		table = append(table, Prose(screen, row).Hanging(mark)...)
	}
	return table
}

// Excess says which budget an answer is over, and where to look. Both are empty if it is within all of them.
func (s Standard) Excess(answer Verdict) (excess, look string) {
	for _, limit := range s {
		if over, measure := answer.Score[limit.Measure]-limit.Most, measures[limit.Measure]; over > 0 {
			return fmt.Sprintf("it is over the budget by %s %s", units.Exact(over), measure.unit), measure.look
		}
	}
	return "", ""
}

// Objection says why an answer does not solve the puzzle. It is empty if it does.
func (s Standard) Objection(answer Verdict) string {
	excess, _ := s.Excess(answer)
	return cmp.Or(answer.Wrong, excess)
}

// Praise is for an answer that is within the budgets.
func (s Standard) Praise(answer Verdict) string {
	better, worse := false, false
	for _, limit := range s {
		if score := answer.Score[limit.Measure]; !limit.Fit {
			better, worse = better || score < limit.Best, worse || score > limit.Best
		}
	}
	switch {
	case len(s) == 0 || s[0].Best == unknown:
		return "**Solved.**"
	case worse:
		return "**Solved.** `:t solution` shows the best known answer."
	case better:
		return "**Solved**, and better than the best known answer."
	}
	return "**Solved**, and as good as the best known answer."
}
