package ops

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

func distanceDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.l1distance", Params: "a, b", Func: L1Distance,
			Example: "fr.l1distance(fr.constant([[0, 0]]), fr.constant([[3, 4], [1, 1]]))",
			Doc:     "The sum of absolute differences between each row of [M, K] and each row of [N, K], as [M, N].",
		},
		api.Decl{
			Name: "fr.l2distance", Params: "a, b", Func: L2Distance,
			Example: "fr.l2distance(fr.constant([[0, 0]]), fr.constant([[3, 4], [1, 1]]))",
			Doc: "The Euclidean distance between each row of [M, K] and each row of [N, K], as [M, N]. " +
				"The gradient at distance 0 is 0.",
		},
	)
}

type (
	distanceKernel     func(p *kernel.Pool, dst, a, b []float32, m, n, k int)
	distanceGradKernel func(p *kernel.Pool, dst, weight, a, b []float32, m, n, k int)
)

func L1Distance(t, b *graph.Tensor) *graph.Tensor {
	return distances(t, "L1Distance", kernel.L1Distance, b).
		Derive(t, func(up *graph.Tensor) *graph.Tensor {
			return distanceGrad(t, "L1DistanceGrad", kernel.L1DistanceGrad, up, b)
		}, t, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor {
			return distanceGrad(b, "L1DistanceGrad", kernel.L1DistanceGrad, Transpose(up), t)
		}, t, b)
}

func L2Distance(t, b *graph.Tensor) *graph.Tensor {
	out := distances(t, "L2Distance", kernel.L2Distance, b)
	weight := func(up *graph.Tensor) *graph.Tensor {
		return lower.Apply(t.Graph, lower.Elementwise{
			Name: "DivOrZero", Loop: cycles.Binary(dividing.Rates.For(t.DType()), t.DType(), false, false), Flops: 1,
			Kernel: lower.FloatPairKernel(func(dst, up, distance []float32) {
				for i, d := range distance {
					dst[i] = 0
					if d != 0 {
						dst[i] = up[i] / d
					}
				}
			}),
		}, partialsOf(t.DType()), up, out)
	}
	return out.
		Derive(t, func(up *graph.Tensor) *graph.Tensor {
			return distanceGrad(t, "L2DistanceGrad", kernel.L2DistanceGrad, weight(up), b)
		}, t, b, out).
		Derive(b, func(up *graph.Tensor) *graph.Tensor {
			return distanceGrad(b, "L2DistanceGrad", kernel.L2DistanceGrad, Transpose(weight(up)), t)
		}, t, b, out)
}

func distances(t *graph.Tensor, name string, run distanceKernel, b *graph.Tensor) *graph.Tensor {
	t.RequireFloat()
	graph.RequireSameDType(t, b)
	t.RequireRank("a", 2)
	b.RequireRank("b", 2)
	m, n, k := t.Shape()[0], b.Shape()[0], t.Shape()[1]
	if b.Shape()[1] != k {
		b.Blame(t.Blame(fault.New("the rows of %s and %s must be equally long",
			host.FormatShape(t.Shape()), host.FormatShape(b.Shape())))).Throw()
	}
	t.Use()
	left, right := t.View, b.View
	return allPairs(b.Use(), name, t, m, n, k,
		func(r layout.Rect) []views.View {
			return []views.View{left.Slice(0, r.Row0, r.Row1), right.Slice(0, r.Col0, r.Col1)}
		},
		func(pool *kernel.Pool, out []uint32, in [][]uint32, rows, cols int) {
			run(pool, kernel.Floats(out), kernel.Floats(in[0]), kernel.Floats(in[1]), rows, cols, k)
		})
}

func distanceGrad(t *graph.Tensor, name string, run distanceGradKernel, weight, b *graph.Tensor) *graph.Tensor {
	n, weights, left, right := b.Shape()[0], weight.View, t.View, b.View
	return allPairs(t.Graph, name, t, t.Shape()[0], t.Shape()[1], n,
		func(r layout.Rect) []views.View {
			return []views.View{
				weights.Slice(0, r.Row0, r.Row1), left.Box(r.Row0, r.Row1, r.Col0, r.Col1),
				right.Slice(1, r.Col0, r.Col1),
			}
		},
		func(pool *kernel.Pool, out []uint32, in [][]uint32, rows, cols int) {
			run(pool, kernel.Floats(out), kernel.Floats(in[0]), kernel.Floats(in[1]), kernel.Floats(in[2]), rows, n,
				cols)
		})
}

// allPairs makes a matrix, of like's dtype, whose every element is a sum of the given depth over a row
// and a column of its inputs. Each tile makes one block from the inputs that fields gives for it.
func allPairs(g *graph.Graph, name string, like *graph.Tensor, rows, cols, depth int, fields func(layout.Rect) []views.View,
	run func(pool *kernel.Pool, out []uint32, in [][]uint32, rows, cols int),
) *graph.Tensor {
	t, shape, target := like.DType(), []int{rows, cols}, g.Target
	if g.CheckSize(shape) == 0 || depth == 0 {
		return Zeros(g, shape, t)
	}
	// Guessed: a subtraction, a magnitude and an addition for each vector, without the matrix unit.
	time := func(rows, cols int) int {
		return cycles.Shared(target, rows*cols*(8+3*layout.CeilDiv(depth, target.VectorWidth(t))))
	}
	k := lower.PlanKey(g, "allPairs").Int(rows, cols, depth, int(t))
	grid := ipu.Memo(g.Graph, k, func() *layout.Layout {
		return plan.PlanGrid(lower.Machine(g), rows, cols, func(rows, cols int) (int, int) {
			return time(rows, cols), (rows + cols) * depth * t.Size()
		})
	})
	out := g.NewResult(t, shape, grid, reason.Result("distance result"))
	whole := fields(layout.Rect{Row1: rows, Col1: cols})
	view := out.View
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets(name, t, lower.ReduceCodeBytes), Reads: whole, Writes: []views.View{view},
		Count: len(grid.Tiles()), Plan: k,
		Merged: func(f ipu.Frame) {
			in := lower.DenseAll(f, whole)
			run(f.Pool(), f.Output(view), in, rows, cols)
		},
		Vertex: func(i int) ipu.Vertex {
			tile := grid.Tiles()[i]
			r := grid.Rects(tile)[0]
			height, width := r.Row1-r.Row0, r.Col1-r.Col0
			return ipu.Vertex{
				Tile: tile, In: fields(r), Out: []views.View{view.Box(r.Row0, r.Row1, r.Col0, r.Col1)},
				Cycles: time(height, width), Flops: 3 * r.Len() * depth,
				Run: func(c *ipu.VertexCall) { run(nil, c.Out[0], c.In, height, width) },
			}
		},
	})
	return out
}
