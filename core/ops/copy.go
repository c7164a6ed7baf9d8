package ops

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/reason"
)

func copyDecls() []api.Decl {
	methods := api.Methods(
		api.Decl{
			Name: "fr.clone", Params: "t", Func: Clone, Doc: "A copy with the same layout.",
			Example: "fr.ones([3]).clone()",
		},
		api.Decl{
			Name: "fr.copyToLinearTensor", Params: "t, minElementsPerTile?, grainSize?", Func: CopyToLinear,
			Doc:     "A linearly mapped copy. Given a variable without a layout, it maps that and returns it.",
			Example: "fr.ones([8, 64]).transpose().copyToLinearTensor()",
		},
	)
	return append(methods, []api.Decl{
		{
			Name: "Tensor.assign", Params: "x", Func: Assign,
			Doc:     "Copies x, which broadcasts, into the tensor on the device, off the tape.",
			Example: `fr.variable("v", {shape: [2, 3]}).assign(fr.ones([3]))`,
		},
	}...)
}

func Clone(t *graph.Tensor) *graph.Tensor {
	g := t.Use()
	out := lower.ResultBeside(g, t.DType(), t.Shape(), t)
	lower.EmitCopy(g, t.View, out.View)
	return out.Derive(t, graph.PassThrough)
}

func CopyToLinear(t *graph.Tensor, minElementsPerTile, grainSize *int) *graph.Tensor {
	g := t.RequireVisible()
	mapping := graph.LinearMapping(graph.LinearOptions{MinElementsPerTile: minElementsPerTile, GrainSize: grainSize})
	if t.IsLazy() {
		graph.SetDefaultMapping(g, mapping, []*graph.Tensor{t})
		return t
	}
	t.Use().CheckSize(t.Shape())
	out := g.NewResult(t.DType(), t.Shape(), mapping.Layout(g, t), reason.Linear)
	lower.EmitCopy(g, t.View, out.View)
	return out.Derive(t, graph.PassThrough)
}

func Assign(t *graph.Tensor, x graph.Operand) {
	g := t.RequireVisible()
	_, from := g.ResolvePair(graph.Operand{Tensor: t}, x)
	t.RequireWritable()
	t.RequireNoLookedUpCopy()
	from.RequireBroadcastsTo(t.Shape())
	t.Use()
	from.Use()
	if from.IsImmediate() {
		lower.Fill(g, t.View, from)
	} else {
		g.Update(t, from, from.ShareOf(t), func() { lower.EmitCopy(g, from.View.Broadcast(t.Shape()), t.View) })
	}
}
