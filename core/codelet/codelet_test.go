package codelet_test

import (
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
	"frepl/jsbind"
)

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }

func TestFiguresSayWhereTheyComeFrom(t *testing.T) {
	const script = `
		const x = fr.variable("x", {shape: [5]}), fields = {x: "inout"}, compute = ({x}) => { x[0] += 1 }
		fr.tileMap(ipu.codelet("A", {fields, compute}), {x})
		fr.tileMap(ipu.codelet("B", {fields, compute, cycles: () => 7, flops: () => 3}), {x})
		const {codelets, steps, uncounted = []} = fr.profile()
		console.log(codelets.map((c, i) => [c.cycles, steps[i].cycles / 6, c.flops, steps[i].flops].join(" ")).join(", "), uncounted.length)`
	// Counted, x[0] += 1 is a load, a store and an add, after 10 cycles to start. Assumed, it is one for each element.
	for noRun, want := range map[bool]string{
		false: "counted 12 counted 1, declared 7 declared 3 0",
		true:  "assumed 15 assumed 0, declared 7 declared 3 1",
	} {
		got := enginetest.Run(t, core.Config{Tiles: 4, NoRun: noRun}, jsbind.Cell{Name: "test.js", Text: script})
		if strings.TrimSpace(got) != want {
			t.Errorf("with NoRun %v: got %q, want %q", noRun, got, want)
		}
	}
}
