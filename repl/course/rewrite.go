package course

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// withheld marks a puzzle whose judge was left out of a handout.
const withheld = "withheld"

// Edit replaces some lines of a lesson. Text ends in a line end, unless it is empty.
type Edit struct {
	Lines
	Text string
}

// Edited is the lesson's source after some edits, which must not overlap.
func (l *Lesson) Edited(edits []Edit) string {
	lines := strings.SplitAfter(l.Source, "\n")
	edits = slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(b.First, a.First) })
	for _, edit := range edits {
		if edit.First > 0 {
			lines = slices.Replace(lines, edit.First-1, edit.Last, edit.Text)
		}
	}
	return strings.Join(lines, "")
}

// ForHandout is the edits that take a puzzle's solution out, and its judge too unless keepJudge. The budgets become
// numbers, since they can no longer be worked out.
func (p *Puzzle) ForHandout(standard Standard, keepJudge bool) []Edit {
	parts := []string{p.Name}
	for _, limit := range standard {
		if limit.Fit {
			parts = append(parts, limit.Measure+" fit")
		} else {
			parts = append(parts, fmt.Sprintf("%s %d", limit.Measure, limit.Most))
		}
	}
	edits := []Edit{{Lines: p.SolutionLines}}
	inSolution := p.SolutionLines.First <= p.JudgeLine && p.JudgeLine <= p.SolutionLines.Last
	if !keepJudge || p.Withheld || inSolution {
		parts = append(parts, withheld)
	}
	if !keepJudge && !inSolution {
		edits = append(edits, Edit{Lines: p.JudgeLines})
	}
	return append(edits, Edit{Lines{p.Line, p.Line}, "<!-- judge: " + strings.Join(parts, ", ") + " -->\n"})
}
