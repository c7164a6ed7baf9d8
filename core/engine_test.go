package core

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

func newEngine(t *testing.T, c Config) *Engine {
	t.Helper()
	e, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// line builds as one call from JavaScript would.
func (e *Engine) line(build func(*Graph)) error {
	return e.Call(&api.Decl{Name: "fr.test"}, fault.Source{File: "test", Line: 1}, func() { build(e.graph) })
}

func (e *Engine) mustRun(t *testing.T, build func(*Graph)) {
	t.Helper()
	if err := e.line(build); err != nil {
		t.Fatal(err)
	}
}

func values(t *Tensor) []float32 { return kernel.Floats(t.load(replicaOption{})) }

func TestAGraphRunsWithoutJavaScript(t *testing.T) {
	var sums *Tensor
	newEngine(t, Config{Tiles: 3}).mustRun(t, func(g *Graph) {
		x := g.arange(6, dtype.Float32).reshape([]int{2, 3})
		sums = x.matMul(x.transpose(), matMulOptions{}).sum([]int{0})
	})
	if got, want := values(sums), []float32{5 + 14, 14 + 50}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUndoCellRestoresDataFiguresAndGraph(t *testing.T) {
	e := newEngine(t, Config{Tiles: 4})
	var v *Tensor
	e.mustRun(t, func(g *Graph) {
		v = g.variable("v", variableOptions{Shape: []int{1000}})
		v.updateWith(adding, g.ones(v.shape(), dtype.None))
	})
	before := e.Summary()
	e.BeginCell(true)
	e.mustRun(t, func(g *Graph) { v.slice(0, 0, 10).assign(Operand{Number: new(7.0)}) })
	e.mustRun(t, func(g *Graph) { g.runMain(nil, runOptions{}) })
	e.mustRun(t, func(g *Graph) { g.reset(resetOptions{Tiles: new(2)}) })
	e.UndoCell()
	if got := values(v); slices.Max(got) != 1 || slices.Min(got) != 1 || e.Summary() != before {
		t.Errorf("values from %v to %v and %+v, want all 1 and %+v", slices.Min(got), slices.Max(got), e.Summary(), before)
	}
}

func TestResultsThatNobodyHoldsGiveTheirMemoryBack(t *testing.T) {
	// Forty results of 1 MiB pass through a limit of 8 MiB, in main, in a second pass and in a loop.
	const n, steps = 1 << 18, 40
	e := newEngine(t, Config{Tiles: 4, MaxMemory: 8 << 20})
	var first, last *Tensor
	e.mustRun(t, func(g *Graph) { first = g.ones([]int{n}, dtype.None) })
	last = first
	for range steps {
		e.mustRun(t, func(*Graph) { last = last.add(last.number(1)) })
	}
	e.mustRun(t, func(g *Graph) { g.runMain(nil, runOptions{}) })
	e.mustRun(t, func(g *Graph) {
		last = g.forN(2, func(_ *Tensor, c carry) turnResult {
			for range steps {
				c.One = c.One.add(first)
			}
			return turnResult{One: c.One}
		}, carry{One: last}).One
	})
	if a, b := values(first)[n-1], values(last)[n-1]; a != 1 || b != 1+3*steps {
		t.Errorf("got %v and %v, want 1 and %d", a, b, 1+3*steps)
	}
	var held []*Tensor
	var err error
	for err == nil && len(held) < steps {
		err = e.line(func(*Graph) { held = append(held, last.neg()) })
	}
	if runtime.KeepAlive(held); err == nil || !strings.Contains(err.Error(), "limit of 8 MiB") {
		t.Errorf("holding on to them all gave %v", err)
	}
}

func TestCheckedModeStopsWhereAFaultStarts(t *testing.T) {
	for want, build := range map[string]func(*Graph){
		"Sqrt made a NaN from inputs that had none, on tile 1, in element 33": func(g *Graph) {
			x := g.arange(64, dtype.Float32)
			x.number(32).sub(x).sqrt()
		},
		"float16 overflow on tile 1, in element 66": func(g *Graph) { g.arange(128, dtype.Float16).scaled(1000) },
		"tile 0 reads element 3 of ones, which is undefined": func(g *Graph) {
			g.Origin.Op = "ones"
			x := g.ones([]int{8}, dtype.None)
			g.emit(g.WriteUndef(x.view.Slice(0, 3, 5)))
			x.neg()
		},
		"tile 0 reads element 4 of table, which is undefined": func(g *Graph) {
			table := g.addVariable(dtype.Float32, []int{3, 2}, "table")
			g.MapToTile(table.view, 0)
			table.dynamicUpdate(rowIndex{Tensor: g.constantOf(dtype.Uint32, nil, []uint32{1})}, g.ones([]int{2}, dtype.None))
			table.gather(g.constantOf(dtype.Uint32, []int{2}, []uint32{1, 2}))
		},
	} {
		newEngine(t, Config{Tiles: 4}).mustRun(t, build)
		if err := newEngine(t, Config{Tiles: 4, Checked: true}).line(build); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckedModeStopsInACollective(t *testing.T) {
	for want, build := range map[string]func(*Graph){
		"float16 overflow on tile 0 of replica 0, in element 33": func(g *Graph) { g.arange(64, dtype.Float16).scaled(1000).allReduce() },
		"made a NaN from inputs that had none, on tile 0 of replica 0, in element 0": func(g *Graph) {
			x := g.ones([]int{2}, dtype.None)
			g.flush()
			for replica, sign := range []int{1, -1} {
				g.device.Store(x.view, replica, []uint32{math.Float32bits(float32(math.Inf(sign))), 0})
			}
			x.reduceScatter()
		},
	} {
		newEngine(t, Config{Tiles: 4, IPUs: 2}).mustRun(t, build)
		if err := newEngine(t, Config{Tiles: 4, IPUs: 2, Checked: true}).line(build); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFloat16OverflowSaturatesOrGivesNaN(t *testing.T) {
	var saturated, nan *Tensor
	newEngine(t, Config{Tiles: 2}).mustRun(t, func(g *Graph) {
		x := g.full([]int{1, 64}, g.immediate(-200, dtype.Float16))
		saturated = x.matMul(x.neg().transpose(), matMulOptions{})
		g.mode.NaNOnOverflow = true
		nan = x.scaled(400)
	})
	if got := values(saturated)[0]; got != -dtype.MaxHalf || kernel.FirstNaN(values(nan)) != 0 {
		t.Errorf("got %v and %v", got, values(nan)[0])
	}
}

func TestFloat16ResultsPastFloat32StillSaturate(t *testing.T) {
	const limit = dtype.MaxHalf
	inf := float32(math.Inf(1))
	var got [][]float32
	newEngine(t, Config{Tiles: 2}).mustRun(t, func(g *Graph) {
		x := g.constantOf(dtype.Float16, []int{4}, kernel.Words([]float32{100, -100, 0, inf}))
		results := []*Tensor{x.exp(), x.pow(x.number(31)), x.pow(x.number(-31))}
		g.flush()
		for _, result := range results {
			got = append(got, values(result))
		}
	})
	if want := [][]float32{{limit, 0, 1, inf}, {limit, -limit, 0, inf}, {0, 0, inf, 0}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
