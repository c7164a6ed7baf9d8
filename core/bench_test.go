package core_test

import (
	"fmt"
	"runtime"
	"testing"

	"frepl/core"
	"frepl/jsbind"
)

// session runs one cell after another on one engine.
func session(b *testing.B, c core.Config) (enter func(code string)) {
	engine, err := core.New(c)
	if err != nil {
		b.Fatal(err)
	}
	js := jsbind.New(jsbind.Options{Engine: engine})
	return func(code string) {
		engine.BeginCell(false)
		if _, err := js.Run(jsbind.Cell{Name: "bench", Text: code, FirstLine: 1}); err != nil {
			b.Fatal(err)
		}
		engine.EndCell()
	}
}

// repeat times a cell, after one that sets it up.
func repeat(b *testing.B, c core.Config, setup, timed string) {
	enter := session(b, c)
	enter(setup)
	enter(timed)
	for b.Loop() {
		enter(timed)
	}
}

// reportGrowth reports the memory that a cell leaves in use.
func reportGrowth(b *testing.B, setup, timed string) {
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for b.Loop() {
		b.StopTimer()
		enter := session(b, core.Config{})
		enter(setup)
		before := inUse()
		b.StartTimer()
		enter(timed)
		b.StopTimer()
		b.ReportMetric(inUse()-before, "MB-kept")
		runtime.KeepAlive(enter)
		b.StartTimer()
	}
}

func BenchmarkBuildOps(b *testing.B) {
	for _, n := range []int{25_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			reportGrowth(b, "let x = fr.ones([64])", fmt.Sprintf("for (let i = 0; i < %d; i++) x = x + 1", n))
		})
	}
	b.Run("100000 mixed", func(b *testing.B) {
		reportGrowth(b, `const w = fr.variable("w", {shape: [32, 32]}); let x = fr.ones([8, 32])`,
			"for (let i = 0; i < 2e4; i++) x = (fr.matMul(x, w) + x).tanh() - x.mean()")
	})
}

func BenchmarkHundredThousandRuns(b *testing.B) {
	reportGrowth(b, `const w = fr.variable("w", {shape: [4]}), data = [1, 2, 3, 4]
		const p = fr.program(() => { w += fr.input("x", w.spec); fr.output("y", w.sum()) })
		p.run({x: data})`, "for (let i = 0; i < 1e5; i++) p.run({x: data})")
}

func BenchmarkRepeat(b *testing.B) {
	for _, turns := range []string{"1", "1e6"} {
		b.Run(turns, func(b *testing.B) {
			reportGrowth(b, `const w = fr.variable("w", {shape: [64]}), p = fr.program(() => { w += 1 })`, "ipu.Repeat("+turns+", p).run()")
		})
	}
}

func BenchmarkVertexOnEveryTile(b *testing.B) {
	const setup = `const Idle = ipu.codelet("Idle", {fields: {x: "input", y: "output"}, compute({y}) { y[0] = 0 }})
		function build() {
			const tiles = fr.target.tiles, cs = ipu.computeSet()
			const [x, y] = ["x", "y"].map((name) => ipu.addVariable("float32", [tiles, 4], name))
			for (let tile = 0; tile < tiles; tile++) {
				ipu.setTileMapping(x[tile], tile)
				ipu.setTileMapping(y[tile], tile)
				cs.addVertex(Idle, {tile, fields: {x: x[(tile + 1) % tiles], y: y[tile]}})
			}
			return ipu.Execute(cs)
		}
		const p = build()`
	b.Run("build", func(b *testing.B) { repeat(b, core.Config{}, setup, "fr.reset(); build()") })
	b.Run("run", func(b *testing.B) { repeat(b, core.Config{}, setup, "p.run()") })
}

func BenchmarkReplicas(b *testing.B) {
	const setup = `const random = (name, shape) => fr.variable(name, {shape, init: fr.randomNormal(0, 0.05, shape)})
		const weights = [random("w1", [784, 256]), random("w2", [256, 10])], x = random("x", [64, 784]).stopGrad()
		const p = fr.program(() => {
			fr.nn.softmaxCrossEntropy(fr.matMul(fr.nn.relu(fr.matMul(x, weights[0])), weights[1]), fr.arange(64) % 10).mean().backward()
			fr.nn.adamUpdate(weights, {lr: 1e-4, grads: weights.map((w) => w.grad().allReduce())})
		})`
	for _, replicas := range []int{1, 4} {
		b.Run(fmt.Sprint(replicas), func(b *testing.B) { repeat(b, core.Config{IPUs: replicas}, setup, "p.run()") })
	}
}

func BenchmarkCheckedMatMul(b *testing.B) {
	const setup = `const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [512, 512], init: 0.5}))
		const p = fr.program(() => fr.matMul(a, b))`
	for _, checked := range []bool{false, true} {
		b.Run(fmt.Sprint("checked=", checked), func(b *testing.B) { repeat(b, core.Config{Checked: checked}, setup, "p.run()") })
	}
}
