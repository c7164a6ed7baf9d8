// Package emit adds a network's ops to the graph, by calling our ordinary ops.
//
// Each op is stamped with its module and its line in the model, so that every view names them. Repeated modules become
// calls of one function. Start at Emitter.Run; calls.go has the call for each op.
package emit

import (
	"maps"
	"slices"
	"strings"

	"frepl/core/graph"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/origin"
)

type tensor = graph.Tensor

// Emitter adds one call of a model, or of one of its stages.
type Emitter struct {
	g         *graph.Graph
	types     Types
	weights   map[*format.Tensor]*tensor
	constants map[constantKey]*tensor
	angles    map[*network.Op]bool // keep the types of the file
	scope     string               // that the model is called in
}

// frame is the tensors of the values in a stretch of ops.
type frame map[*network.Value]*tensor

// New makes an emitter for a model whose stored tensors are in the given variables.
func New(g *graph.Graph, types Types, weights map[*format.Tensor]*tensor) *Emitter {
	return &Emitter{g: g, types: types, weights: weights, constants: map[constantKey]*tensor{}, scope: g.Origin.Scope}
}

// Run adds ops, given the tensors of the values that come from outside them, and returns those of the results.
func (e *Emitter) Run(list []*network.Op, given map[*network.Value]*tensor, results []*network.Value) []*tensor {
	f, functions := frame{}, map[*network.Shared]*function{}
	maps.Copy(f, given)
	e.angles = network.Angles(list)
	for _, part := range network.Repeats(list, results) {
		if part.Shared == nil || !e.worthSharing(part) {
			e.addAll(part.Ops, f, func(module string) string { return module })
			continue
		}
		if functions[part.Shared] == nil {
			functions[part.Shared] = e.define(part)
		}
		e.callShared(functions[part.Shared], part, f)
	}
	return widenAll(e.tensors(results, f))
}

func (e *Emitter) addAll(list []*network.Op, f frame, scopeOf func(module string) string) {
	for _, op := range list {
		e.at(op.Origin, scopeOf(op.Origin.Module), op.Name, func() { e.add(op, f) })
	}
}

// at builds as if users had called an op at a place in the model.
func (e *Emitter) at(madeAt network.Origin, module, name string, build func()) {
	call := e.g.BeginCall(madeAt.Source, name)
	defer call.End(true) // a failure is taken back with the call of the whole model
	e.g.Origin.Scope = origin.JoinNames(e.scope, module)
	if thrown := fault.Catch(build); thrown != nil {
		if thrown.Cause == nil && !slices.ContainsFunc(thrown.Notes, isPlaceNote) {
			thrown.Message = origin.JoinNames(module, name) + ": " + thrown.Message
			thrown = thrown.WithNote("%s%s", placeNote, madeAt.Source)
		}
		thrown.Throw()
	}
}

const placeNote = "the node is at "

func isPlaceNote(note string) bool { return strings.HasPrefix(note, placeNote) }

func (e *Emitter) add(op *network.Op, f frame) {
	if e.angles[op] {
		defer graph.Swap(&e.types, Types{})()
	}
	var results []*tensor
	if call := elementwiseCall(op.Name); call != nil {
		results = []*tensor{call(e.operands(op, f))}
	} else {
		results = e.call(op, e.inputs(op, f))
	}
	for i, output := range op.Outputs {
		result := e.asValue(results[i], output)
		if !slices.Equal(result.Shape(), output.Shape) {
			result = ops.BroadcastTo(result, output.Shape) // an operand was passed without its repeats
		}
		f[output] = result
	}
}
