package graph

import (
	"cmp"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

const placedExample = `const v = ipu.addVariable("float32", [4], "v"); `

func placedDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "ipu.addVariable", Params: "dtype, shape, name?", Func: AddPlacedVariable,
			Example: placedExample + "v.valid",
			Doc: "A variable with no layout, which it is an error to use unmapped. " +
				"It is live only from a write of all of it to its last read.",
		},
		{
			Name: "ipu.addConstant", Params: "dtype, shape, data, name?", Func: addConstant,
			Doc:     "A constant with no layout, from host data or one number for all elements.",
			Example: `ipu.mapLinearly(ipu.addConstant("int32", [2], [3, 4]))`,
		},
		{
			Name: "ipu.setTileMapping", Params: "t, tile", Example: placedExample + "ipu.setTileMapping(v, 3); v.valid",
			Doc:  "Puts the elements of any view on one tile. A layout cannot change once a step uses it.",
			Func: func(t *Tensor, tile int) { t.RequireVisible().MapToTile(t.View, t.Graph.CheckTile(tile)) },
		},
		{
			Name: "ipu.mapLinearly", Params: "t, minElementsPerTile?, grainSize?",
			Example: placedExample + "ipu.mapLinearly(v); v.valid",
			Doc:     "Gives the elements of any view Poplar's linear mapping.",
			Func: func(t *Tensor, minElementsPerTile, grainSize *int) {
				layOut(t.RequireVisible(), t, LinearMapping(LinearOptions{minElementsPerTile, grainSize}))
			},
		},
	}
}

func AddPlacedVariable(g *Graph, of dtype.Type, shape []int, name string) *Tensor {
	t := g.DeclareVariable(cmp.Or(name, "variable"), Spec{shape, of}.Checked(), views.Placed)
	ipu.Set(g.Graph, &g.PlacedVariables, append(g.PlacedVariables, t))
	return t
}

func addConstant(g *Graph, of dtype.Type, shape []int, data host.Data, name string) *Tensor {
	t := g.DeclareVariable(cmp.Or(name, "constant"), Spec{shape, of}.Checked(), views.Constant)
	initialise(g, t, data)
	return t
}
