package onnx

import (
	"path/filepath"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/onnx/emit"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
	"frepl/core/onnx/operators"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Options are those of fr.onnx.load.
type Options struct {
	Dims  api.Entries[int] `json:"dims"`
	DType dtype.Type       `json:"dtype"`
	Name  string           `json:"name"`
	// MasterWeights keeps in float16 the weights that would be FP8, so that they can be trained.
	MasterWeights bool `json:"masterWeights"`
	// Frozen weights do not require grad, so repeated modules keep nothing for a backward pass.
	Frozen bool `json:"frozen"`
}

// Model is a file's graph, with its weights as variables. Each call builds it anew, for the shapes that it is given.
type Model struct {
	Description
	token     *graph.CallToken
	file      string // without its folder
	types     emit.Types
	dims      map[string]int
	constants map[*format.Tensor]*known.Array
	weights   map[*format.Tensor]*graph.Tensor
	variables api.Entries[*graph.Tensor]
}

// naming puts the model's file before the message of any error that f throws.
func naming(path string, f func()) {
	if thrown := fault.Catch(f); thrown != nil {
		if thrown.Cause == nil {
			thrown.Message = path + ": " + thrown.Message
		}
		thrown.Throw()
	}
}

// Load imports a model. Without data it reads no weight.
func Load(g *graph.Graph, path string, o Options) *Model {
	if o.DType != dtype.None && !o.DType.IsFloat() {
		fault.New("dtype converts the float weights, so it must be a float type, not %s", o.DType).Throw()
	}
	if o.DType.Scale() != 0 {
		fault.New("the scale of a model's weights is chosen from their values").
			WithFix("use the dtype %q", o.DType.Unscaled()).Throw()
	}
	m := &Model{token: g.Token(), file: filepath.Base(path)}
	naming(path, func() {
		source := format.Open(path, g.Session.Locate)
		source.ConstantsOnly = g.Session.NoRun
		defer source.Close()
		m.Description = describe(source.Read())
		m.dims = m.checkDims(o.Dims)
		m.loadTensors(g, source, o)
	})
	noteSource(g, Source{Path: path, Options: o})
	return m
}

// Call adds the whole model to the graph.
func (m *Model) Call(arguments api.Entries[Argument]) (outputs api.Entries[*graph.Tensor]) {
	naming(m.file, func() {
		b := m.build(arguments)
		outputs = b.results(m.emitter().Run(b.ops, b.given, b.outputs))
	})
	return outputs
}

// build is the model for one set of arguments.
type build struct {
	names   []format.ValueInfo // of the outputs
	ops     []*network.Op
	given   map[*network.Value]*graph.Tensor
	outputs []*network.Value
}

func (m *Model) build(arguments api.Entries[Argument]) *build {
	net := &network.Network{}
	inputs, given := m.bind(net, arguments)
	outputs := m.translate(net, inputs)
	net.Finish(outputs)
	return &build{names: m.graph.Outputs, ops: net.Ops, given: given, outputs: outputs}
}

func (m *Model) translate(net *network.Network, inputs map[string]*network.Value) []*network.Value {
	return (&operators.Translator{Network: net, File: m.file, Constants: m.constants}).Translate(m.graph, inputs)
}

func (m *Model) emitter() *emit.Emitter {
	return emit.New(m.token.Require("model"), m.types, m.weights)
}

func (b *build) results(tensors []*graph.Tensor) api.Entries[*graph.Tensor] {
	results := make(api.Entries[*graph.Tensor], len(tensors))
	for i, tensor := range tensors {
		results[i] = api.Entry[*graph.Tensor]{Key: b.names[i].Name, Value: tensor}
	}
	return results
}

// DType is that of the model's weights on the device, apart from any that are FP8.
func (m *Model) DType() dtype.Type {
	if len(m.types.From) == 0 {
		return m.types.Of(format.Float32)
	}
	return m.types.Of(m.types.From[0])
}
