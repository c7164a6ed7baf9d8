package ops

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
)

func collectivesDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.allGather", Params: "t", Func: AllGather,
			Doc:     "Every replica's tensor, stacked along a new first dimension.",
			Example: "fr.allGather(fr.replicaIndex())",
		},
		api.Decl{
			Name: "fr.allToAll", Params: "t", Func: AllToAll, Example: "fr.allToAll(fr.ones([fr.target.replicas, 2]))",
			Doc: "Each of R replicas gives [R, …], and replica r gets row r of each.",
		},
		api.Decl{
			Name: "fr.reduceScatter", Params: "t", Func: ReduceScatter, Example: "fr.reduceScatter(fr.ones([4]))",
			Doc: "Each of R replicas gives [n], and replica r gets part r of the sum, [⌈n / R⌉], padded with zeros.",
		},
		api.Decl{
			Name: "fr.allReduce", Params: "t", Func: AllReduce,
			Doc: "The sum over the replicas, with the same bits on each.", Example: "fr.allReduce(fr.ones([2]))",
		},
	)
}

// ring is a collective's traffic: in each round every replica passes one part to the next.
type ring struct {
	laps, part int
	adds       bool
}

func emitCollective(t, out *graph.Tensor, r ring, trade func(in [][]uint32) [][]uint32) *graph.Tensor {
	g := t.Graph
	others := g.Target.Replicas - 1
	if others == 0 {
		lower.EmitCopy(g, t.View, out.View)
		return out
	}
	step := ipu.LinkStep{
		Type: ipu.Collective, Label: g.Origin.Op, In: t.View, Out: out.View, Trade: trade,
		NaNOnOverflow: g.Mode.NaNOnOverflow,
		Rounds:        r.laps * others, Bytes: r.laps * others * r.part * t.DType().Size(),
	}
	if r.adds {
		step.Adds = others * r.part
	}
	g.Emit(g.Link(step))
	return out
}

func AllGather(t *graph.Tensor) *graph.Tensor {
	g := t.Use()
	out := g.NewLinearResult(t.DType(), append([]int{g.Target.Replicas}, t.Shape()...))
	return emitCollective(t, out, ring{laps: 1, part: t.Len()}, func(in [][]uint32) [][]uint32 {
		return slices.Repeat([][]uint32{slices.Concat(in...)}, len(in))
	}).Derive(t, func(up *graph.Tensor) *graph.Tensor { return Reshape(ReduceScatter(Flatten(up)), t.Shape()) })
}

func AllToAll(t *graph.Tensor) *graph.Tensor {
	g := t.Use()
	replicas := g.Target.Replicas
	if t.Rank() == 0 || t.Shape()[0] != replicas {
		t.Blame(fault.New("needs a row for each of the %d replicas, but the shape is %s",
			replicas, host.FormatShape(t.Shape()))).Throw()
	}
	row := t.Len() / replicas
	return emitCollective(t, lower.ResultBeside(g, t.DType(), t.Shape(), t), ring{laps: 1, part: row},
		func(in [][]uint32) [][]uint32 {
			out := make([][]uint32, replicas)
			for to := range out {
				for _, from := range in {
					out[to] = append(out[to], from[to*row:][:row]...)
				}
			}
			return out
		}).Derive(t, AllToAll)
}

func ReduceScatter(t *graph.Tensor) *graph.Tensor {
	t.RequireRank("the tensor", 1)
	g, sum := t.Use(), replicaSum(t)
	part := layout.CeilDiv(t.Len(), g.Target.Replicas)
	return emitCollective(t, g.NewLinearResult(t.DType(), []int{part}), ring{1, part, true},
		func(in [][]uint32) [][]uint32 {
			padded, out := make([]uint32, part*len(in)), make([][]uint32, len(in))
			copy(padded, sum(in))
			for replica := range out {
				out[replica] = padded[replica*part:][:part]
			}
			return out
		}).Derive(t, func(up *graph.Tensor) *graph.Tensor { return Slice(Flatten(AllGather(up)), 0, 0, t.Len()) })
}

func AllReduce(t *graph.Tensor) *graph.Tensor {
	g, sum := t.Use(), replicaSum(t)
	return emitCollective(t, lower.ResultBeside(g, t.DType(), t.Shape(), t),
		ring{2, layout.CeilDiv(t.Len(), g.Target.Replicas), true}, func(in [][]uint32) [][]uint32 {
			return slices.Repeat([][]uint32{sum(in)}, len(in))
		}).Derive(t, AllReduce)
}

// replicaSum adds in the order of the replicas, in float32. It takes over the first array.
func replicaSum(t *graph.Tensor) func(in [][]uint32) []uint32 {
	t.RequireNumeric()
	of := t.DType()
	return func(in [][]uint32) []uint32 {
		for _, part := range in[1:] {
			updateRow(in[0], part, of, true)
		}
		return in[0]
	}
}
