package onnx

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
)

const example = `fr.onnx.load("scripts/tiny-gpt.onnx", {dims: {batch: 1}})`

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{api.ClassOf[Model]("Model", "An imported ONNX model.")}
}

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.onnx.load", Params: "path, options?", Func: Load, Example: example + ".inputs",
			Doc: "Imports an ONNX model. `dims` gives sizes to its named dimensions, " +
				"`dtype` converts its float weights " +
				"and so its arithmetic, and `name` goes before its variables' names. An FP8 `dtype` gives float16 with " +
				"FP8 products and convolutions; `masterWeights` keeps their weights in float16, for training. " +
				"With `frozen`, no weight requires grad, and no step keeps anything for a backward pass.",
		},
		{
			Name: "Model.call", Params: "inputs", Func: (*Model).Call,
			Example: example + `.call({tokens: fr.zeros([1, 32], "int32")}).logits.shape`,
			Doc: "Adds the model's ops, and returns {name: tensor} for {name: tensor or host array}. " +
				"A host array is known while building, and so may be a shape or an axis.",
		},
		{
			Name: "Model.stages", Params: "cuts", Func: (*Model).Stages,
			Example: example + `.stages(["blocks.2"]).length`,
			Doc: "The model as functions for fr.pipeline. Each module path in `cuts` starts a stage. " +
				"The first takes {name: tensor}, and the last returns it.",
		},
		{
			Name: "Model.zeros", Func: (*Model).Zeros, Example: example + ".zeros().tokens.shape",
			Doc: "A host array of zeros for each input, to stand in for data.",
		},
		property("inputs", "Each input's {name, shape, dtype}. A size that is not known yet is a string.",
			(*Model).Inputs),
		property("outputs", "Each output's {name, shape, dtype}.", (*Model).Outputs),
		property("modules", "The paths of its modules, in the order of their first nodes.",
			func(m *Model) []string { return slices.Clone(m.modules) }),
		property("variables", "Its weights, by their names in the file. Statistics and constants do not require grad.",
			func(m *Model) api.Entries[*graph.Tensor] { return m.variables }),
	}
}

func property[T any](name, doc string, get func(*Model) T) api.Decl {
	return api.Decl{Name: "Model." + name, Doc: doc, Func: get, Property: true, Example: example + "." + name}
}
