package plan

import (
	"slices"
	"testing"

	"frepl/ipu/layout"
)

func TestStagesOfReductions(t *testing.T) {
	m := machine(t, 1472, 1)
	linear := func(n, each int) *layout.Layout { return layout.Linear(n, each, each, m.Range) }
	for _, c := range []struct {
		what string
		r    Reduction
		in   *layout.Layout
		want []string
	}{
		{"rows that each lie on one tile", Reduction{Outer: 8, Length: 32, Width: 1}, linear(256, 32), []string{""}},
		{"a few tiles", Reduction{Outer: 1, Length: 256, Width: 1}, linear(256, 32), []string{"own tiles", "final"}},
		{"every tile", Reduction{Outer: 1, Length: 1472 * 32, Width: 1}, linear(1472*32, 32), []string{"own tiles", "middle", "final"}},
		{"one element a tile", Reduction{Outer: 1, Length: 1472, Width: 1}, linear(1472, 1), []string{"middle", "final"}},
		{"64 partials of each column", Reduction{Outer: 1, Length: 256, Width: 8}, linear(2048, 32), []string{"own tiles", "final"}},
		{"65 of them", Reduction{Outer: 1, Length: 260, Width: 8}, linear(2080, 32), []string{"own tiles", "middle", "final"}},
		{"one row a tile", Reduction{Outer: 1, Length: 4, Width: 32}, linear(128, 32), []string{""}},
	} {
		c.r.Vector, c.r.Gain = 2, 2
		var names []string
		rows := c.r.Outer * c.r.Length
		for _, stage := range PlanReduction(m, c.r, c.in) {
			if last := stage.Cuts[len(stage.Cuts)-1]; last != rows {
				t.Errorf("%s: the stage %q takes %d rows of %d", c.what, stage.Name, last, rows)
			}
			names, rows = append(names, stage.Name), len(stage.Cuts)-1
		}
		if !slices.Equal(names, c.want) || rows != c.r.Outer {
			t.Errorf("%s: the stages %q leave %d rows, want %q and %d", c.what, names, rows, c.want, c.r.Outer)
		}
	}
}
