package autodiff

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return []api.Decl{
		{
			Name: "Tensor.backward", Params: "rootGrad?", Func: Backward,
			Doc: "Adds the steps that compute this tensor's gradient with respect to everything it was made " +
				"from. Each call starts afresh, from ones by default.",
			Example: `const w = fr.variable("w", {shape: [2], init: [1, 2]}); (w * w).sum().backward(); w.grad()`,
		},
		{
			Name: "Tensor.grad", Func: Grad, Doc: "The tensor's gradient from the latest backward.",
			Example: `const w = fr.variable("w", {shape: [], init: 3}); (w * w).backward(); w.grad()`,
		},
		{
			Name: "Tensor.hasGrad", Property: true, Doc: "Whether the latest backward gave the tensor a gradient.",
			Func:    func(t *graph.Tensor) bool { return fault.Catch(func() { Grad(t) }) == nil },
			Example: `const w = fr.variable("w", {shape: [], init: 3}); (w * w).backward(); w.hasGrad`,
		},
	}
}

// Grad is t's gradient from the latest backward.
func Grad(t *graph.Tensor) *graph.Tensor {
	g, name := t.RequireVisible(), t.Label("this tensor")
	if !t.RequiresGrad {
		t.Blame(fault.New("%s has no gradient, because it does not require one", name)).
			WithFix("use a float variable, or the tensor's startGrad(), in what backward is called on").Throw()
	}
	for b := g.OpenBody; b != nil; b = b.Parent {
		if later, ran := b.LaterBackward[t]; ran {
			fault.New("%s has no gradient here: a later backward, at %s, was in a body", name, later.Source).
				WithFix("gradients made in a body stay in that body; assign it to a variable there, or use fr.output").Throw()
		}
		if grad := b.Grads[t]; grad != nil {
			return grad
		}
		if write, lost := b.LostWrites[t]; lost {
			fault.New("%s has no gradient: the root of the latest backward does not depend on it, "+
				"except through %s at %s, which is off the tape", name, write.Op, write.Source).
				WithFix(graph.OffTapeFix).Throw()
		}
		if b.Grads != nil {
			t.Blame(fault.New("%s has no gradient: the root of the latest backward does not depend on it",
				name)).Throw()
		}
	}
	fault.New("%s has no gradient: backward has not been called here", name).
		WithFix("call loss.backward() first; gradients made in a body stay in that body").Throw()
	return nil
}

// Backward adds the steps that compute the gradients of t, for Grad.
func Backward(t *graph.Tensor, rootGrad graph.Operand) {
	g, lost := t.Use(), t.LostWrites()
	if !t.RequiresGrad {
		refuseConstantRoot(t, lost)
	}
	route := &Route{body: g.OpenBody, roots: []*graph.Tensor{t}, throughViews: true}
	route.reach()
	route.check()
	route.RequireNoneLost(lost)
	route.planReads()

	steps := len(g.Steps())
	grads := route.Follow(g, func() []*graph.Tensor { return []*graph.Tensor{rootGradient(t, rootGrad)} })
	body := g.OpenBody
	ipu.Set(g.Graph, &body.Grads, grads)
	ipu.Set(g.Graph, &body.LostWrites, lost)
	ipu.Set(g.Graph, &body.LaterBackward, nil)
	if !g.InMain() && len(g.Steps()) > steps {
		inner := func(t *graph.Tensor) bool { return t.Body == body }
		g.NoteBackward(slices.DeleteFunc(slices.Clone(route.reached), inner))
	}
}

func refuseConstantRoot(t *graph.Tensor, lost map[*graph.Tensor]origin.Origin) {
	var first *graph.Tensor
	for source := range lost {
		if first == nil || source.Order < first.Order {
			first = source
		}
	}
	if first != nil {
		fault.New("this tensor depends on nothing that requires grad, except through %s at %s, which is off the tape",
			lost[first].Op, lost[first].Source).WithFix(graph.OffTapeFix).Throw()
	}
	t.Blame(fault.New("this tensor depends on nothing that requires grad")).
		WithFix("make it from a float variable, or from a tensor's startGrad()").Throw()
}

// RequireNoneLost fails if the route ends at a tensor that its roots also depend on through one of the writes.
func (r *Route) RequireNoneLost(lost map[*graph.Tensor]origin.Origin) {
	for _, t := range r.Ends {
		RequireNotLost(t, lost)
	}
}

// RequireNotLost fails if a part of t's gradient would have to pass through one of the writes.
func RequireNotLost(t *graph.Tensor, lost map[*graph.Tensor]origin.Origin) {
	if write, isLost := lost[t]; isLost {
		t.Blame(fault.New("the gradient of %s would miss what goes through %s at %s, which is off the tape",
			t.Label("a tensor"), write.Op, write.Source)).WithFix(graph.OffTapeFix).Throw()
	}
}

func rootGradient(t *graph.Tensor, given graph.Operand) *graph.Tensor {
	t.RequireNumeric()
	if given == (graph.Operand{}) {
		return ops.Ones(t.Graph, t.Shape(), t.DType())
	}
	_, root := t.Graph.ResolvePair(graph.Operand{Tensor: t}, given)
	if root.IsImmediate() {
		return ops.Full(t.Graph, t.Shape(), root)
	}
	root.RequireShape("rootGrad", t.Shape())
	root.Use()
	return ops.StopGrad(root)
}
