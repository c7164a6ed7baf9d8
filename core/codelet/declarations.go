package codelet

import (
	"frepl/core/api"
	"frepl/ipu/origin"
)

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{
		api.ClassOf[Codelet]("Codelet", "The code of a vertex, in JavaScript."),
		api.ClassOf[ComputeSet]("ComputeSet", "Vertices that run in one superstep."),
	}
}

const (
	codeletExample = `const Twice = ipu.codelet("Twice", {fields: {x: "inout"}, ` +
		`compute({x}) { for (let i = 0; i < x.length; i++) x[i] *= 2 }})`
	variableExample = codeletExample + `; const x = fr.variable("x", {shape: [1], init: 21})`
	vertexExample   = variableExample +
		`, cs = ipu.computeSet("twice"); cs.addVertex(Twice, {tile: 0, fields: {x}}); fr.emit(ipu.Execute(cs)); x`
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return []api.Decl{
		{
			Name: "ipu.codelet", Params: "name, definition", Func: newCodelet, Example: codeletExample,
			Doc: `A vertex's code. Each field is "input", "output" or "inout", and arrives in ` +
				"compute(fields, params, {tile, replica, random, shapes, worker, workers}) as a flat typed array. " +
				"With multi: true, it runs once on each of the tile's workers. cycles(fields, params) may give a " +
				"worker's cycles, and flops(fields, params) a vertex's FLOPs, from lengths and not values. " +
				"Without them, both are counted as the code runs.",
		},
		{
			Name: "fr.tileMap", Params: "codelet, fields, options?", Func: tileMap,
			Example: variableExample + "; fr.tileMap(Twice, {x}); x",
			Doc: "Runs a vertex on each tile that owns part of the first output or inout field. " +
				"It gets the same part " +
				"of each field of that shape, and of any other field what the tile owns. halo: {field: n} widens an " +
				"input's block by n on every side, or by [n, …] in each dimension, with zeros past the tensor's edge.",
		},
		{
			Name: "ipu.computeSet", Params: "name?", Func: newComputeSet, Example: `ipu.computeSet("sums")`,
			Doc: "An empty compute set. All its vertices read the values from before it, " +
				"and no two may write one element. An input that the set overwrites costs a copy.",
		},
		{
			Name: "ComputeSet.addVertex", Params: "codelet, options", Func: (*ComputeSet).addVertex,
			Example: vertexExample,
			Doc:     "Adds a vertex on a tile. The exchange that it needs follows from where its fields lie.",
		},
		{
			Name: "ipu.Execute", Role: origin.UserSet, Params: "computeSet, status?", Func: (*ComputeSet).execute,
			Example: vertexExample,
			Doc:     "Exchange in, compute, exchange out. The bool scalar status gets whether no vertex returned false.",
		},
	}
}
