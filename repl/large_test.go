package repl

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// largeModels are calls of testdata/large/models.js, with the flags of their machines.
var largeModels = []struct{ name, flags, call string }{
	{"transformer", "", "transformer()"},
	{"onIpu", "--ipus=8 --replicas=1", "transformer({spread: true})"},
	{"over16", "--ipus=16 --replicas=1", "transformer()"},
	{"tied", "", `transformer({words: 50000, dtype: "float16"})`},
	{"tiedOnIpu", "--ipus=8 --replicas=1", `transformer({words: 50000, dtype: "float16", batch: 4, spread: true, recompute: true})`},
	{"odd", "", "transformer({words: 50257, width: 1001, heads: 13, batch: 3, tokens: 197})"},
	{"replicas", "--ipus=4", `transformer({dtype: "float16", batch: 8, tokens: 128})`},
	{"mk1", "--target=mk1", `transformer({words: 30522, width: 768, heads: 12, layers: 12, dtype: "float16"})`},
	{"deepMLP", "", "mlp({layers: 1000})"},
	{"taperedMLP", "", "mlp({layers: 40, widthOf: l => 4000 - 97 * l})"},
}

func mustExecute(b testing.TB, s *Session, input string) {
	if err := s.Execute(b.Context(), input, silence()); err != nil {
		b.Fatal(err)
	}
}

func counted(b testing.TB, flags, code string) *Session {
	s, err := New(Options{Flags: strings.Fields("--no-run " + flags)})
	if err != nil {
		b.Fatal(err)
	}
	mustExecute(b, s, code)
	return s
}

const requireModels = `require("./testdata/large/models.js").`

// figuresOf is a cost in a form that does not depend on which zeros its vectors store.
func figuresOf(c *ipu.Cost) (totals []string, byTile []map[int]int) {
	vectors := []layout.Vector{c.Buffers, c.VertexState, c.ControlCode, c.ExchangeCode}
	for _, p := range c.Phases {
		totals, vectors = append(totals, fmt.Sprint(p.Kind, p.Cycles, p.Flops, p.Output, p.Bytes, p.Tiles)), append(vectors, p.Busy, p.Sent, p.Received)
	}
	for _, use := range c.Codelets {
		totals, vectors = append(totals, fmt.Sprint(use.Codelet)), append(vectors, use.Vertices)
	}
	for _, v := range vectors {
		byTile = append(byTile, maps.Collect(v.NonZero()))
	}
	return totals, byTile
}

// Costs come from outlines, and are shared between sets and moved between IPUs. None of that may show.
func TestEveryCostIsThatOfTheStepsOwnVertices(t *testing.T) {
	const small = "layers: 5, width: 78, heads: 3, tokens: 21, batch: 2, words: 101"
	const sliced = `for (const [begin, end] of [[0, 20], [20, 40], [13, 47], [33, 67], [53, 87]]) fr.onTiles(begin, end, () => {
		for (const [m, k, n] of [[301, 203, 97], [5, 3001, 7]]) for (const dtype of ["float32", "float16"])
			fr.matMul(fr.ones([2, m, k], dtype), fr.ones([2, k, n], dtype), {availableMemoryProportion: 0.01}).sum(1).topK(2)
	})`
	for _, c := range []struct{ flags, code string }{
		{"--tiles=24 --ipus=5", requireModels + "transformer({spread: true, " + small + "})"},
		{"--tiles=15 --ipus=5", requireModels + `transformer({spread: true, dtype: "float16", ` + small + "})"},
		{"--tiles=14 --ipus=5", requireModels + "transformer({" + small + "})"},
		{"--tiles=20 --ipus=5", sliced},
	} {
		g := counted(t, c.flags+" --replicas=1", c.code).Engine().Context().(*graph.Graph)
		for _, s := range g.Steps() {
			if s.Set == nil {
				continue
			}
			plain := *s.Set
			plain.Plan, plain.Tiles, plain.Outline = key.Key{}, layout.Range{}, nil
			totals, byTile := figuresOf(s.Cost)
			wantTotals, wantByTile := figuresOf(g.Execute(&plain).Step.Cost)
			if !reflect.DeepEqual(totals, wantTotals) || !reflect.DeepEqual(byTile, wantByTile) {
				t.Fatalf("%s, %s:\n got %v %v\nwant %v %v", c.flags, s.Origin.Name(), totals, byTile, wantTotals, wantByTile)
			}
		}
	}
}

// BenchmarkBuild is a training step, built and counted from nothing, and the memory that the session then keeps.
func BenchmarkBuild(b *testing.B) {
	for _, model := range largeModels {
		b.Run(model.name, func(b *testing.B) {
			var s *Session
			for b.Loop() {
				s = counted(b, model.flags, requireModels+model.call)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			b.ReportMetric(float64(stats.HeapAlloc)/1e6, "MB-kept")
			runtime.KeepAlive(s)
		})
	}
}

// BenchmarkNewMatMul is the whole call for a shape that has not been planned yet.
func BenchmarkNewMatMul(b *testing.B) {
	for _, ipus := range []int{1, 16} {
		for _, c := range []struct {
			m, k, n    int
			proportion float64
		}{{512, 1024, 4096, 0.6}, {997, 3001, 1999, 0.6}, {8191, 8191, 8191, 0.6}, {8191, 8191, 8191, 0.05}, {4099, 4099, 4099, 0}, {100003, 50021, 30011, 0.6}} {
			b.Run(fmt.Sprintf("ipus=%d/%dx%dx%d/%v", ipus, c.m, c.k, c.n, c.proportion), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					s := counted(b, fmt.Sprintf("--ipus=%d --replicas=1", ipus), fmt.Sprintf(
						`const dtype = "float16", a = fr.variable("a", {shape: [%d, %d], dtype}), b = fr.variable("b", {shape: [%[2]d, %d], dtype})`, c.m, c.k, c.n))
					b.StartTimer()
					mustExecute(b, s, fmt.Sprintf("void fr.matMul(a, b, {availableMemoryProportion: %v})", c.proportion))
				}
			})
		}
	}
}

// BenchmarkViewsOfALargeModel is each view of a transformer on eight IPUs.
func BenchmarkViewsOfALargeModel(b *testing.B) {
	s := counted(b, "--ipus=8 --replicas=1", requireModels+"transformer({spread: true})")
	for _, view := range append([]string{":mem", ":tiles", ":prog", ":vars", "void fr.profile()"}, explainingViews...) {
		b.Run(strings.TrimPrefix(view, ":"), func(b *testing.B) {
			for b.Loop() {
				mustExecute(b, s, view)
			}
		})
	}
}
