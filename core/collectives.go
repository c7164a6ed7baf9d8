package core

import (
	"slices"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
)

var _ = declareOps(
	api.Decl{Name: "fr.allGather", Params: "t", Func: (*Tensor).allGather, Doc: "Every replica's tensor, stacked along a new first dimension.", Example: "fr.allGather(fr.replicaIndex())"},
	api.Decl{
		Name: "fr.allToAll", Params: "t", Func: (*Tensor).allToAll, Example: "fr.allToAll(fr.ones([fr.target.replicas, 2]))",
		Doc: "Each of R replicas gives [R, …], and replica r gets row r of each.",
	},
	api.Decl{
		Name: "fr.reduceScatter", Params: "t", Func: (*Tensor).reduceScatter, Example: "fr.reduceScatter(fr.ones([4]))",
		Doc: "Each of R replicas gives [n], and replica r gets part r of the sum, [⌈n / R⌉], padded with zeros.",
	},
	api.Decl{Name: "fr.allReduce", Params: "t", Func: (*Tensor).allReduce, Doc: "The sum over the replicas, with the same bits on each.", Example: "fr.allReduce(fr.ones([2]))"},
)

// ring is a collective's traffic: in each round every replica passes one part to the next.
type ring struct {
	laps, part int
	adds       bool
}

func (t *Tensor) collective(out *Tensor, r ring, trade func(in [][]uint32) [][]uint32) *Tensor {
	g := t.g
	others := g.Target.Replicas - 1
	if others == 0 {
		g.emitCopy(t.view, out.view)
		return out
	}
	step := ipu.LinkStep{
		Type: ipu.Collective, Label: g.Origin.Op, In: t.view, Out: out.view, Trade: trade, NaNOnOverflow: g.mode.NaNOnOverflow,
		Rounds: r.laps * others, Bytes: r.laps * others * r.part * t.dtype().Size(),
	}
	if r.adds {
		step.Adds = others * r.part
	}
	g.emit(g.Link(step))
	return out
}

func (t *Tensor) allGather() *Tensor {
	g := t.use()
	out := g.linearResult(t.dtype(), append([]int{g.Target.Replicas}, t.shape()...))
	return t.collective(out, ring{laps: 1, part: t.len()}, func(in [][]uint32) [][]uint32 {
		return slices.Repeat([][]uint32{slices.Concat(in...)}, len(in))
	}).derive(t, func(up *Tensor) *Tensor { return up.flatten().reduceScatter().reshape(t.shape()) })
}

func (t *Tensor) allToAll() *Tensor {
	g := t.use()
	replicas := g.Target.Replicas
	if t.rank() == 0 || t.shape()[0] != replicas {
		t.blame(fault.New("needs a row for each of the %d replicas, but the shape is %s", replicas, show(t.shape()))).Throw()
	}
	row := t.len() / replicas
	return t.collective(g.resultBeside(t.dtype(), t.shape(), t), ring{laps: 1, part: row}, func(in [][]uint32) [][]uint32 {
		out := make([][]uint32, replicas)
		for to := range out {
			for _, from := range in {
				out[to] = append(out[to], from[to*row:][:row]...)
			}
		}
		return out
	}).derive(t, (*Tensor).allToAll)
}

func (t *Tensor) reduceScatter() *Tensor {
	t.requireRank("the tensor", 1)
	g, sum := t.use(), t.replicaSum()
	part := layout.CeilDiv(t.len(), g.Target.Replicas)
	return t.collective(g.linearResult(t.dtype(), []int{part}), ring{1, part, true}, func(in [][]uint32) [][]uint32 {
		padded, out := make([]uint32, part*len(in)), make([][]uint32, len(in))
		copy(padded, sum(in))
		for replica := range out {
			out[replica] = padded[replica*part:][:part]
		}
		return out
	}).derive(t, func(up *Tensor) *Tensor { return up.allGather().flatten().slice(0, 0, t.len()) })
}

func (t *Tensor) allReduce() *Tensor {
	g, sum := t.use(), t.replicaSum()
	return t.collective(g.resultBeside(t.dtype(), t.shape(), t), ring{2, layout.CeilDiv(t.len(), g.Target.Replicas), true}, func(in [][]uint32) [][]uint32 {
		return slices.Repeat([][]uint32{sum(in)}, len(in))
	}).derive(t, (*Tensor).allReduce)
}

// replicaSum adds in the order of the replicas, in float32. It takes over the first array.
func (t *Tensor) replicaSum() func(in [][]uint32) []uint32 {
	t.requireNumeric()
	of := t.dtype()
	return func(in [][]uint32) []uint32 {
		for _, part := range in[1:] {
			updateRow(in[0], part, of, true)
		}
		return in[0]
	}
}
