package core

import (
	"frepl/core/api"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
)

var _ = declareOps(
	api.Decl{
		Name: "fr.l1distance", Params: "a, b", Func: (*Tensor).l1distance, Example: "fr.l1distance(fr.constant([[0, 0]]), fr.constant([[3, 4], [1, 1]]))",
		Doc: "The sum of absolute differences between each row of [M, K] and each row of [N, K], as [M, N].",
	},
	api.Decl{
		Name: "fr.l2distance", Params: "a, b", Func: (*Tensor).l2distance, Example: "fr.l2distance(fr.constant([[0, 0]]), fr.constant([[3, 4], [1, 1]]))",
		Doc: "The Euclidean distance between each row of [M, K] and each row of [N, K], as [M, N]. The gradient at distance 0 is 0.",
	},
)

type (
	distanceKernel     func(p *kernel.Pool, dst, a, b []float32, m, n, k int)
	distanceGradKernel func(p *kernel.Pool, dst, weight, a, b []float32, m, n, k int)
)

func (t *Tensor) l1distance(b *Tensor) *Tensor {
	return t.distances("L1Distance", kernel.L1Distance, b).
		derive(t, func(up *Tensor) *Tensor { return t.distanceGrad("L1DistanceGrad", kernel.L1DistanceGrad, up, b) }, t, b).
		derive(b, func(up *Tensor) *Tensor {
			return b.distanceGrad("L1DistanceGrad", kernel.L1DistanceGrad, up.transpose(), t)
		}, t, b)
}

func (t *Tensor) l2distance(b *Tensor) *Tensor {
	out := t.distances("L2Distance", kernel.L2Distance, b)
	weight := func(up *Tensor) *Tensor {
		return t.g.apply(elementwise{
			name: "DivOrZero", loop: cycles.Binary(dividing.rates.For(t.dtype()), t.dtype(), false, false), flops: 1,
			kernel: floatPairs(func(dst, up, distance []float32) {
				for i, d := range distance {
					if dst[i] = 0; d != 0 {
						dst[i] = up[i] / d
					}
				}
			}),
		}, partialsOf(t.dtype()), up, out)
	}
	return out.
		derive(t, func(up *Tensor) *Tensor {
			return t.distanceGrad("L2DistanceGrad", kernel.L2DistanceGrad, weight(up), b)
		}, t, b, out).
		derive(b, func(up *Tensor) *Tensor {
			return b.distanceGrad("L2DistanceGrad", kernel.L2DistanceGrad, weight(up).transpose(), t)
		}, t, b, out)
}

func (t *Tensor) distances(name string, run distanceKernel, b *Tensor) *Tensor {
	t.requireFloat()
	requireSameDType(t, b)
	t.requireRank("a", 2)
	b.requireRank("b", 2)
	m, n, k := t.shape()[0], b.shape()[0], t.shape()[1]
	if b.shape()[1] != k {
		b.blame(t.blame(fault.New("the rows of %s and %s must be equally long", show(t.shape()), show(b.shape())))).Throw()
	}
	t.use()
	left, right := t.view, b.view
	return b.use().allPairs(name, t, m, n, k,
		func(r layout.Rect) []ipu.View {
			return []ipu.View{left.Slice(0, r.Row0, r.Row1), right.Slice(0, r.Col0, r.Col1)}
		},
		func(pool *kernel.Pool, out []uint32, in [][]uint32, rows, cols int) {
			run(pool, kernel.Floats(out), kernel.Floats(in[0]), kernel.Floats(in[1]), rows, cols, k)
		})
}

func (t *Tensor) distanceGrad(name string, run distanceGradKernel, weight, b *Tensor) *Tensor {
	n, weights, left, right := b.shape()[0], weight.view, t.view, b.view
	return t.g.allPairs(name, t, t.shape()[0], t.shape()[1], n,
		func(r layout.Rect) []ipu.View {
			return []ipu.View{weights.Slice(0, r.Row0, r.Row1), left.Box(r.Row0, r.Row1, r.Col0, r.Col1), right.Slice(1, r.Col0, r.Col1)}
		},
		func(pool *kernel.Pool, out []uint32, in [][]uint32, rows, cols int) {
			run(pool, kernel.Floats(out), kernel.Floats(in[0]), kernel.Floats(in[1]), kernel.Floats(in[2]), rows, n, cols)
		})
}

// allPairs makes a matrix, of like's dtype, whose every element is a sum of the given depth over a row
// and a column of its inputs. Each tile makes one block from the inputs that fields gives for it.
func (g *Graph) allPairs(name string, like *Tensor, rows, cols, depth int, fields func(layout.Rect) []ipu.View,
	run func(pool *kernel.Pool, out []uint32, in [][]uint32, rows, cols int),
) *Tensor {
	t, shape, target := like.dtype(), []int{rows, cols}, g.Target
	if g.checkSize(shape) == 0 || depth == 0 {
		return g.zeros(shape, t)
	}
	// Guessed: a subtraction, a magnitude and an addition for each vector, without the matrix unit.
	time := func(rows, cols int) int {
		return cycles.Shared(target, rows*cols*(8+3*layout.CeilDiv(depth, target.VectorWidth(t))))
	}
	k := g.planKey("allPairs").Int(rows, cols, depth, int(t))
	grid := ipu.Memo(g.Graph, k, func() *layout.Layout {
		return plan.PlanGrid(g.machine(), rows, cols, func(rows, cols int) (int, int) { return time(rows, cols), (rows + cols) * depth * t.Size() })
	})
	out, whole := g.result(t, shape, grid, "distance result"), fields(layout.Rect{Row1: rows, Col1: cols})
	view := out.view
	g.execute(&ipu.ComputeSet{
		Codelets: codelet(name, t, reduceCodeBytes), Reads: whole, Writes: []ipu.View{view}, Count: len(grid.Tiles()), Plan: k,
		Merged: func(f *ipu.Frame) {
			in := denseAll(f, whole)
			run(f.Pool(), f.Output(view), in, rows, cols)
		},
		Vertex: func(i int) ipu.Vertex {
			tile := grid.Tiles()[i]
			r := grid.Rects(tile)[0]
			height, width := r.Row1-r.Row0, r.Col1-r.Col0
			return ipu.Vertex{
				Tile: tile, In: fields(r), Out: []ipu.View{view.Box(r.Row0, r.Row1, r.Col0, r.Col1)}, Cycles: time(height, width), Flops: 3 * r.Len() * depth,
				Run: func(c *ipu.VertexCall) { run(nil, c.Out[0], c.In, height, width) },
			}
		},
	})
	return out
}

func denseAll(f *ipu.Frame, views []ipu.View) [][]uint32 {
	arrays := make([][]uint32, len(views))
	for i, view := range views {
		arrays[i] = f.Dense(view)
	}
	return arrays
}
