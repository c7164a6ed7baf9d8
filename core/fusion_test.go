package core_test

import (
	"fmt"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
	"frepl/jsbind"
)

func TestFusedStepsAgreeWithCheckedMode(t *testing.T) {
	for seed := range *programs / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			enginetest.InBothModes(t, core.Config{Tiles: []int{5, 64, 200}[seed%3]}, "fusion.js", fmt.Sprint(seed))
		})
	}
}

func TestKeptWeightsAndFusedProductsAgreeWithCheckedMode(t *testing.T) {
	for _, tiles := range []int{7, 120} {
		c := core.Config{Tiles: tiles, Threads: 1}
		want := enginetest.InBothModes(t, c, "products.js")
		enginetest.RequireSame(t, "on one thread", enginetest.RunScript(t, c, "products.js"), want)
	}
}

func TestLoopsOfFusedSteps(t *testing.T) {
	for _, c := range []struct{ name, code, want string }{
		{"every turn is taken and counted", `
			const x = fr.forN(30001, (i, x) => x + i.astype("float32") % 2, fr.zeros([64]))
			console.log(x.toArray()[63], fr.profile().steps.find((s) => s.op === "rem" && s.kind === "compute").count)`, "15000 30001"},
		{"a step after a device error does not run", `
			const [n, after] = ["n", "after"].map((name) => fr.variable(name, {shape: [], dtype: "int32", init: 5}))
			const loop = fr.program(() => fr.forN(10, () => { n -= 1; 1 / n; after += 1 }))
			try { loop.run() } catch { console.log(n.item(), after.item()) }`, "0 9"},
		{"a large result goes past the caches", `
			const n = 3 * 2 ** 20 + 5, x = fr.arange(n, "float32"), v = fr.variable("v", {shape: [n]})
			fr.forN(1, () => v.assign(x + 1))
			console.log((v - x).reduceMin().item(), (v - x).reduceMax().item())`, "1 1"},
	} {
		if got := strings.TrimSpace(enginetest.Run(t, core.Config{Tiles: 16}, jsbind.Cell{Name: c.name, Text: c.code})); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
