package emit

import (
	"maps"

	"frepl/core/fn"
	"frepl/core/graph"
	"frepl/core/onnx/network"
)

// function is the code of equal modules, which is made from the first of them.
type function struct {
	*fn.Function
	first *network.Part
}

// worthSharing weighs the code that a function saves against the room that its copy of the weights takes.
func (e *Emitter) worthSharing(part *network.Part) bool {
	const (
		codeBytesPerOp = 800 // of vertex state and exchange code on a tile; derived from a layer of BERT-base
		manyRepeats    = 10  // from which the copy adds at most a tenth to the weights
	)
	weightBytes := 0
	for _, v := range part.Arguments {
		if v.Stored != nil {
			weightBytes += v.Len() * e.weights[v.Stored].DType().Size()
		}
	}
	saved := (part.Shared.Count - 1) * part.Work() * codeBytesPerOp
	return part.Shared.Count >= manyRepeats || saved >= weightBytes/(e.g.Tiles.End-e.g.Tiles.Begin)
}

func (e *Emitter) define(first *network.Part) *function {
	// Large constants are made outside it, so that the modules which are not repeats can read the same ones.
	for _, op := range first.Ops {
		for _, v := range op.Inputs {
			if _, uniform := v.Uniform(); v != nil && v.Known != nil && !uniform {
				e.at(op.Origin, first.Shared.Module, "constant", func() { e.constant(v) })
			}
		}
	}
	return &function{Function: fn.New(""), first: first}
}

// callShared adds one of the equal modules, as a call of their function.
func (e *Emitter) callShared(shared *function, part *network.Part, f frame) {
	body := func(parameters []*tensor) []*tensor { return e.body(shared.first, parameters) }
	e.at(network.Origin{Source: part.CallSite()}, part.Module, "call", func() {
		for i, result := range shared.Call(e.g, e.tensors(part.Arguments, f), body) {
			f[part.Results[i]] = result
		}
	})
}

func (e *Emitter) body(part *network.Part, parameters []*tensor) []*tensor {
	defer graph.Swap(&e.constants, maps.Clone(e.constants))() // what is made in a body stays there
	f := frame{}
	for i, v := range part.Arguments {
		f[v] = parameters[i]
	}
	e.addAll(part.Ops, f, func(module string) string { return part.Shared.Module + module[len(part.Module):] })
	return e.tensors(part.Results, f)
}
