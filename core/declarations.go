package core

import (
	"slices"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/codelet"
	"frepl/core/conv"
	"frepl/core/fn"
	"frepl/core/graph"
	"frepl/core/nn"
	"frepl/core/onnx"
	"frepl/core/ops"
	"frepl/core/optim"
	"frepl/core/pipeline"
	"frepl/core/program"
	"frepl/core/random"
	"frepl/core/sparse"
	"frepl/core/store"
)

// Decls lists everything that users can call.
func (e *Engine) Decls() []api.Decl {
	return slices.Concat(
		[]api.Decl{e.resetDecl()},
		e.describeDecls(),
		graph.Decls(),
		ops.Decls(),
		autodiff.Decls(),
		nn.Decls(),
		conv.Decls(),
		optim.Decls(),
		random.Decls(),
		sparse.Decls(),
		program.Decls(),
		fn.Decls(),
		pipeline.Decls(),
		codelet.Decls(),
		store.Decls(),
		onnx.Decls(),
	)
}

// Classes lists the kinds of object that users can hold.
func (e *Engine) Classes() []api.Class {
	return slices.Concat(
		graph.Classes(),
		sparse.Classes(),
		optim.Classes(),
		program.Classes(),
		codelet.Classes(),
		onnx.Classes(),
	)
}
