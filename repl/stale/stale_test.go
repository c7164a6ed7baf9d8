package stale

import (
	"slices"
	"strings"
	"testing"

	"frepl/jsbind"
)

func TestStaleCells(t *testing.T) {
	for cells, want := range map[string][]int{
		"const a = 1 | const b = a * 2 | b + 1 | 5 | const a = 2":                            {2, 3},
		"let a = 1 | ({a}) | ({a: 1}).a | (a => a)(1) | { let a; a++ } | var a = 2":          {2},
		"const a = 1 | const f = () => a | function g() { return f() } | g() | let [a] = []": {4},
		"const a = 1 | function f() { return a }; f() | const a = 2":                         {2},
		"const a = 1 | fr.forN(2, () => { w += a }) | class a {}":                            {2},
		"const h = 1 | h | const g = h | const h = g + 1":                                    nil,
		"const x = 1 | const h = x | const h = h + 1 | const x = 2":                          {2, 3},
		"const x = 1 | const h = x | const h = h + 1 | const h = 7 | const x = 2":            nil,
		"const a = 1 | a + 1 | const b = a | const a = 2 | a + 1 | const b = a * 3":          nil,
		"const a = 1 | a | const a = 2; a":                                                   {2},
	} {
		var tracker Tracker
		for cell := range strings.SplitSeq(cells, " | ") {
			tracker.Add(cell, jsbind.NamesIn(cell, false))
		}
		if got := tracker.Stale(); !slices.Equal(got, want) {
			t.Errorf("%s: the stale cells are %v, want %v", cells, got, want)
		}
	}
}
