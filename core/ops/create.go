package ops

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

type scalarValue struct {
	api.Union
	Number *float64
	Bool   *bool
}

func createDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.full", Params: "shape, value, dtype?", Doc: "A new tensor with one value in every element.",
			Example: "fr.full([2, 2], 7)",
			Func: func(g *graph.Graph, shape []int, value scalarValue, t dtype.Type) *graph.Tensor {
				if value.Bool != nil {
					t = t.Or(dtype.Bool)
				}
				return Full(g, shape,
					g.Resolve(graph.Operand{Number: value.Number, Bool: value.Bool}, t.Or(dtype.Float32)))
			},
		},
		{
			Name: "fr.zeros", Params: "shape, dtype?", Func: Zeros, Doc: "A new tensor of zeros.",
			Example: `fr.zeros([3], "int32")`,
		},
		{
			Name: "fr.ones", Params: "shape, dtype?", Func: Ones, Doc: "A new tensor of ones.",
			Example: "fr.ones([2, 3])",
		},
		{
			Name: "fr.arange", Params: "n, dtype?", Func: Arange, Doc: "The numbers 0 to n − 1, as uint32 by default.",
			Example: "fr.arange(5)",
		},
		{
			Name: "fr.replicaIndex", Func: ReplicaIndex, Doc: "Each replica's number, as a uint32 scalar.",
			Example: "fr.replicaIndex()",
		},
	}
}

func Zeros(g *graph.Graph, shape []int, t dtype.Type) *graph.Tensor {
	return Full(g, shape, g.Immediate(0, t.Or(dtype.Float32)))
}

func Ones(g *graph.Graph, shape []int, t dtype.Type) *graph.Tensor {
	return Full(g, shape, g.Immediate(1, t.Or(dtype.Float32)))
}

func Full(g *graph.Graph, shape []int, value *graph.Tensor) *graph.Tensor {
	out := g.NewLinearResult(value.DType(), slices.Clone(shape))
	lower.Fill(g, out.View, value)
	return out
}

func Arange(g *graph.Graph, n int, t dtype.Type) *graph.Tensor {
	t = t.Or(dtype.Uint32)
	graph.WordOf(float64(max(graph.AtLeast("n", n, 0), 1)-1), t)
	out := g.NewLinearResult(t, []int{n})
	lower.MapTo(g, lower.Elementwise{
		Name: "Iota", Indexed: true,
		Loop: cycles.Unary(cycles.Rate{Cycles: 2, Elements: 1}, false), // guessed: an addition and a store
		Kernel: func(out, _ [][]uint32, at lower.Position) {
			for i := range out[0] {
				out[0][i] = uint32(at.First + i)
				if t.IsFloat() {
					out[0][i] = math.Float32bits(float32(at.First + i))
				}
			}
		},
	}, []views.View{out.View}, nil)
	return out
}

func ReplicaIndex(g *graph.Graph) *graph.Tensor {
	out := g.NewLinearResult(dtype.Uint32, nil)
	lower.MapTo(g, lower.Elementwise{
		Name: "ReplicaIndex", Loop: cycles.Fill(1),
		Kernel: func(out, _ [][]uint32, at lower.Position) { out[0][0] = uint32(at.Replica) },
	}, []views.View{out.View}, nil)
	return out
}
