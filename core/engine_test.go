package core

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/ops"
	"frepl/core/program"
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
func (e *Engine) line(build func(*graph.Graph)) error {
	return e.Call(&api.Decl{Name: "fr.test"}, fault.Source{File: "test", Line: 1}, nil, func() { build(e.session.Live) })
}

func (e *Engine) mustRun(t *testing.T, build func(*graph.Graph)) {
	t.Helper()
	if err := e.line(build); err != nil {
		t.Fatal(err)
	}
}

func values(t *graph.Tensor) []float32 { return kernel.Floats(t.Load(graph.ReplicaOption{})) }

func TestAGraphRunsWithoutJavaScript(t *testing.T) {
	var sums *graph.Tensor
	newEngine(t, Config{Tiles: 3}).mustRun(t, func(g *graph.Graph) {
		x := ops.Reshape(ops.Arange(g, 6, dtype.Float32), []int{2, 3})
		sums = ops.Sum(ops.MatMul(x, ops.Transpose(x), ops.MatMulOptions{}), []int{0})
	})
	if got, want := values(sums), []float32{5 + 14, 14 + 50}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUndoCellRestoresDataFiguresAndGraph(t *testing.T) {
	e := newEngine(t, Config{Tiles: 4})
	var v *graph.Tensor
	e.mustRun(t, func(g *graph.Graph) {
		v = g.NewVariable("v", graph.VariableOptions{Shape: []int{1000}})
		ops.UpdateWith(v, ops.Adding, ops.Ones(g, v.Shape(), dtype.None))
	})
	before := e.Summary()
	e.BeginCell(true)
	e.mustRun(t, func(g *graph.Graph) { ops.Assign(ops.Slice(v, 0, 0, 10), graph.Operand{Number: new(7.0)}) })
	e.mustRun(t, func(g *graph.Graph) { program.RunMain(g, nil, program.RunOptions{}) })
	e.mustRun(t, func(g *graph.Graph) { e.reset(resetOptions{Tiles: new(2)}) })
	e.UndoCell()
	if got := values(v); slices.Max(got) != 1 || slices.Min(got) != 1 || e.Summary() != before {
		t.Errorf("values from %v to %v and %+v, want all 1 and %+v", slices.Min(got), slices.Max(got), e.Summary(), before)
	}
}

func TestResultsThatNobodyHoldsGiveTheirMemoryBack(t *testing.T) {
	// Forty results of 1 MiB pass through a limit of 8 MiB, in main, in a second pass and in a loop.
	const n, steps = 1 << 18, 40
	e := newEngine(t, Config{Tiles: 4, MaxMemory: 8 << 20})
	var first, last *graph.Tensor
	e.mustRun(t, func(g *graph.Graph) { first = ops.Ones(g, []int{n}, dtype.None) })
	last = first
	for range steps {
		e.mustRun(t, func(*graph.Graph) { last = ops.Add(last, last.Number(1)) })
	}
	e.mustRun(t, func(g *graph.Graph) { program.RunMain(g, nil, program.RunOptions{}) })
	e.mustRun(t, func(g *graph.Graph) {
		last = program.ForN(g, 2, func(_ *graph.Tensor, c program.Carry) program.TurnResult {
			for range steps {
				c.One = ops.Add(c.One, first)
			}
			return program.TurnResult{One: c.One}
		}, program.Carry{One: last}).One
	})
	if a, b := values(first)[n-1], values(last)[n-1]; a != 1 || b != 1+3*steps {
		t.Errorf("got %v and %v, want 1 and %d", a, b, 1+3*steps)
	}
	var held []*graph.Tensor
	var err error
	for err == nil && len(held) < steps {
		err = e.line(func(*graph.Graph) { held = append(held, ops.Neg(last)) })
	}
	if runtime.KeepAlive(held); err == nil || !strings.Contains(err.Error(), "limit of 8 MiB") {
		t.Errorf("holding on to them all gave %v", err)
	}
}

func TestCheckedModeStopsWhereAFaultStarts(t *testing.T) {
	for want, build := range map[string]func(*graph.Graph){
		"Sqrt made a NaN from inputs that had none, on tile 1, in element 33": func(g *graph.Graph) {
			x := ops.Arange(g, 64, dtype.Float32)
			ops.Sqrt(ops.Sub(x.Number(32), x))
		},
		"float16 overflow on tile 1, in element 66": func(g *graph.Graph) { ops.Scale(ops.Arange(g, 128, dtype.Float16), 1000) },
		"tile 0 reads element 3 of ones, which is undefined": func(g *graph.Graph) {
			g.Origin.Op = "ones"
			x := ops.Ones(g, []int{8}, dtype.None)
			g.Emit(g.WriteUndef(x.View.Slice(0, 3, 5)))
			ops.Neg(x)
		},
		"tile 0 reads element 4 of table, which is undefined": func(g *graph.Graph) {
			table := graph.AddPlacedVariable(g, dtype.Float32, []int{3, 2}, "table")
			g.MapToTile(table.View, 0)
			ops.DynamicUpdate(table, ops.RowIndex{Tensor: g.ConstantOf(dtype.Uint32, nil, []uint32{1})}, ops.Ones(g, []int{2}, dtype.None))
			ops.Gather(table, g.ConstantOf(dtype.Uint32, []int{2}, []uint32{1, 2}))
		},
	} {
		newEngine(t, Config{Tiles: 4}).mustRun(t, build)
		if err := newEngine(t, Config{Tiles: 4, Checked: true}).line(build); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckedModeStopsInACollective(t *testing.T) {
	for want, build := range map[string]func(*graph.Graph){
		"float16 overflow on tile 0 of replica 0, in element 33": func(g *graph.Graph) { ops.AllReduce(ops.Scale(ops.Arange(g, 64, dtype.Float16), 1000)) },
		"made a NaN from inputs that had none, on tile 0 of replica 0, in element 0": func(g *graph.Graph) {
			x := ops.Ones(g, []int{2}, dtype.None)
			g.RunPending()
			for replica, sign := range []int{1, -1} {
				g.Device.Store(x.View, replica, []uint32{math.Float32bits(float32(math.Inf(sign))), 0})
			}
			ops.ReduceScatter(x)
		},
	} {
		newEngine(t, Config{Tiles: 4, IPUs: 2}).mustRun(t, build)
		if err := newEngine(t, Config{Tiles: 4, IPUs: 2, Checked: true}).line(build); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFloat16OverflowSaturatesOrGivesNaN(t *testing.T) {
	var saturated, nan *graph.Tensor
	newEngine(t, Config{Tiles: 2}).mustRun(t, func(g *graph.Graph) {
		x := ops.Full(g, []int{1, 64}, g.Immediate(-200, dtype.Float16))
		saturated = ops.MatMul(x, ops.Transpose(ops.Neg(x)), ops.MatMulOptions{})
		g.Mode.NaNOnOverflow = true
		nan = ops.Scale(x, 400)
	})
	if got := values(saturated)[0]; got != -dtype.MaxHalf || kernel.FirstNaN(values(nan)) != 0 {
		t.Errorf("got %v and %v", got, values(nan)[0])
	}
}

func TestFloat16ResultsPastFloat32StillSaturate(t *testing.T) {
	const limit = dtype.MaxHalf
	inf := float32(math.Inf(1))
	var got [][]float32
	newEngine(t, Config{Tiles: 2}).mustRun(t, func(g *graph.Graph) {
		x := g.ConstantOf(dtype.Float16, []int{4}, kernel.Words([]float32{100, -100, 0, inf}))
		results := []*graph.Tensor{ops.Exp(x), ops.Pow(x, x.Number(31)), ops.Pow(x, x.Number(-31))}
		g.RunPending()
		for _, result := range results {
			got = append(got, values(result))
		}
	})
	if want := [][]float32{{limit, 0, 1, inf}, {limit, -limit, 0, inf}, {0, 0, inf, 0}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
