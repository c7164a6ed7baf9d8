package codelet_test

import (
	"testing"
	"time"

	"frepl/core"
	"frepl/jsbind"
)

const stencil = `
	const Stencil = ipu.codelet("Stencil", {
		fields: {grid: "input", next: "output"},
		compute({grid, next}, {rate}, {shapes}) {
			const [rows, columns] = shapes.next, wide = columns + 2
			for (let r = 0; r < rows; r++) for (let c = 0; c < columns; c++) {
				const at = (r + 1) * wide + c + 1
				const edges = grid[at - 1] + grid[at + 1] + grid[at - wide] + grid[at + wide]
				const corners = grid[at - wide - 1] + grid[at - wide + 1] + grid[at + wide - 1] + grid[at + wide + 1]
				next[r * columns + c] = grid[at] + rate * (4 * edges + corners - 20 * grid[at])
			}
		},
	})
	function build() {
		const [grid, next] = ["grid", "next"].map((name) => fr.variable(name, {shape: [3200, 4600], init: 1}))
		fr.mapping.setDefault(fr.mapping.blocks([32, 46]), [grid, next])
		return fr.program(() => { fr.tileMap(Stencil, {grid, next}, {halo: {grid: 1}, params: {rate: 0.1}}) })
	}`

// BenchmarkStencil is a step of a nine-point stencil on 100 × 100 cells on each of 1,472 tiles.
func BenchmarkStencil(b *testing.B) {
	start := func(b *testing.B) func(text string) {
		engine, err := core.New(core.Config{})
		if err != nil {
			b.Fatal(err)
		}
		js := jsbind.New(jsbind.Options{Engine: engine})
		return func(text string) {
			if _, err := js.Run(jsbind.Cell{Name: "stencil.js", Text: text}); err != nil {
				b.Fatal(err)
			}
		}
	}
	measure := func(b *testing.B, work func()) {
		best := time.Hour
		for b.Loop() {
			began := time.Now()
			work()
			best = min(best, time.Since(began))
		}
		b.ReportMetric(best.Seconds(), "best-s")
	}
	b.Run("build", func(b *testing.B) { measure(b, func() { start(b)(stencil + "\nbuild()") }) })
	b.Run("run", func(b *testing.B) {
		run := start(b)
		run(stencil + "\nconst step = build(); step.run()")
		measure(b, func() { run("step.run()") })
	})
}
