package viz

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"frepl/ipu/profile"
)

func TestMuchAdviceKeepsToOneScreenAndAllOfItCanBeSeen(t *testing.T) {
	advice := profile.Advice{Capacity: 1000, Now: profile.Outcome{Peak: 2000, Cycles: 100}, Plan: []int{1, 2}}
	for i := range 8 {
		change := profile.Change{Title: fmt.Sprint("Title", i), Before: advice.Now,
			After: profile.Outcome{Peak: 1500, Cycles: 120}}
		for line := range 5 {
			change.Lines = append(change.Lines, profile.EditedLine{File: "a.js", Line: line + 1, Old: "f(x)",
				New: fmt.Sprintf("f(x, option%d%d)", i, line/4)})
		}
		advice.Changes = append(advice.Changes, change)
	}
	screen := Screen{Width: 80, Height: 24}
	short, whole := screen.Advice(advice, false).String(), screen.Advice(advice, true).String()
	for _, want := range []string{"Title7", "option00", "the same at lines 2, 3, 4", "option01", "option11", ":advise all"} {
		if !strings.Contains(short, want) || strings.Count(short, "\n") >= screen.Height {
			t.Fatalf("want %q, within a screen:\n%s", want, short)
		}
	}
	for _, change := range advice.Changes {
		if slices.ContainsFunc(change.Lines, func(l profile.EditedLine) bool {
			return !strings.Contains(whole, fmt.Sprintf("a.js:%d + %s", l.Line, l.New))
		}) {
			t.Errorf("an edit of %s is missing:\n%s", change.Title, whole)
		}
	}
}
