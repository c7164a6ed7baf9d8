package ops

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
)

func triangleDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.tril", Params: "t, k?", Func: Tril, Example: "fr.ones([3, 3]).tril()",
			Doc: "Each matrix with zeros above its diagonal, or above the one k places to the right of that.",
		},
		api.Decl{
			Name: "fr.triu", Params: "t, k?", Func: Triu, Example: "fr.ones([3, 3]).triu(1)",
			Doc: "Each matrix with zeros below its diagonal, or below the one k places to the right of that.",
		},
	)
}

func Tril(t *graph.Tensor, k int) *graph.Tensor { return keepDiagonals(t, -graph.MaxElements, k) }

func Triu(t *graph.Tensor, k int) *graph.Tensor { return keepDiagonals(t, k, graph.MaxElements) }

// keepDiagonals zeroes each element unless first ≤ column − row ≤ last.
func keepDiagonals(t *graph.Tensor, first, last int) *graph.Tensor {
	if t.Rank() < 2 {
		t.Blame(fault.New("works on the last two dimensions, but the shape is %s", host.FormatShape(t.Shape()))).Throw()
	}
	rows, cols := t.Shape()[t.Rank()-2], t.Shape()[t.Rank()-1]
	copying := cycles.Rate{Cycles: 2, Elements: t.Graph.Target.VectorWidth(t.DType())} // guessed: a load and a store
	out := lower.Apply(t.Graph, lower.Elementwise{
		Name: "Triangle", Indexed: true, Exact: true, Loop: cycles.Unary(copying, false),
		Kernel: func(out, in [][]uint32, at lower.Position) {
			copy(out[0], in[0])
			for rest, index := out[0], at.First; len(rest) > 0; {
				row, col := index/cols%rows, index%cols
				n := min(len(rest), cols-col)
				clear(rest[:min(max(row+first-col, 0), n)])
				clear(rest[min(max(row+last+1-col, 0), n):n])
				rest, index = rest[n:], index+n
			}
		},
	}, t.DType(), t)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return keepDiagonals(up, first, last) })
}
