package core

import (
	"math"
	"testing"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/ops"
	"frepl/ipu/dtype"
)

func TestRecomputingSavesTheHostsMemoryToo(t *testing.T) {
	// Eight layers of eight results of 256 KiB would take 16 MiB. The layers' inputs, and one layer, take 4.
	const n, layers, each = 1 << 16, 8, 8
	var gradient *graph.Tensor
	newEngine(t, Config{Tiles: 4, MaxMemory: 10 << 20}).mustRun(t, func(g *graph.Graph) {
		gradient = g.NewVariable("gradient", graph.VariableOptions{Shape: []int{n}})
		g.Emit(g.RecordBody("", func() {
			first := ops.StartGrad(ops.Ones(g, []int{n}, dtype.None))
			x := first
			for range layers {
				graph.Recompute(g, func() (nothing api.Opaque) {
					for range each {
						x = ops.Mul(x, x)
					}
					return nothing
				})
			}
			autodiff.Backward(x, graph.Operand{})
			ops.Assign(gradient, graph.Operand{Tensor: autodiff.Grad(first)})
		}))
	})
	if got, want := values(gradient)[n-1], float32(math.Exp2(layers*each)); got != want {
		t.Errorf("the slope of x^(2^64) at 1 is %v, not %v", want, got)
	}
}
