package autodiff

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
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
	}
}

func Grad(t *graph.Tensor) *graph.Tensor {
	g := t.RequireVisible()
	for b := g.OpenBody; b != nil; b = b.Parent {
		if grad := b.Grads[t]; grad != nil {
			return grad
		} else if b.Grads != nil && t.RequiresGrad {
			t.Blame(fault.New("%s has no gradient: the root of the latest backward does not depend on it",
				t.Label("this tensor"))).Throw()
		}
	}
	if !t.RequiresGrad {
		t.Blame(fault.New("%s has no gradient, because it does not require one", t.Label("this tensor"))).
			WithFix("use a float variable, or the tensor's startGrad(), in what backward is called on").Throw()
	}
	fault.New("%s has no gradient: backward has not been called here", t.Label("this tensor")).
		WithFix("call loss.backward() first; gradients made in a body stay in that body").Throw()
	return nil
}

func Backward(t *graph.Tensor, rootGrad graph.Operand) {
	g := t.Use()
	if !t.RequiresGrad {
		t.Blame(fault.New("this tensor depends on nothing that requires grad")).
			WithFix("make it from a float variable, or from a tensor's startGrad()").Throw()
	}
	defer graph.Swap(&g.OffTape, true)()
	defer graph.Swap(&g.Origin, g.Origin)()
	defer graph.Swap(&g.Tiles, g.Tiles)()
	g.Origin.Backward = true
	pass := &backwardPass{
		g: g, sums: map[*graph.Tensor]*gradientSum{}, grads: map[*graph.Tensor]*graph.Tensor{}, since: g.LastVariable(),
		toRemake: map[*graph.Region]map[*views.Variable]bool{},
	}
	reached := pass.reach(t)
	pass.sums[t].whole = rootGradient(t, rootGrad)
	for _, node := range reached {
		pass.visit(node)
	}
	ipu.Set(g.Graph, &g.OpenBody.Grads, pass.grads)
}

func rootGradient(t *graph.Tensor, given graph.Operand) *graph.Tensor {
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

type backwardPass struct {
	g       *graph.Graph
	sums    map[*graph.Tensor]*gradientSum
	grads   map[*graph.Tensor]*graph.Tensor
	since   int // the last variable from before the pass
	claimed map[*views.Variable]bool
	// toRemake is what the gradients of each fr.recompute need, until it has been made again.
	toRemake map[*graph.Region]map[*views.Variable]bool
}

// gradientSum is what has come back to one tensor so far. Slices' shares are kept apart, to be joined as a view.
type gradientSum struct {
	whole  *graph.Tensor
	slices []sliceShare
}

type sliceShare struct {
	dim, begin int
	grad       *graph.Tensor
}

// edges are those that the pass follows: it stops at tensors from outside the body.
func (p *backwardPass) edges(t *graph.Tensor) []graph.Edge {
	if t.Tape == nil || t.Body != p.g.OpenBody {
		return nil
	}
	return t.Tape.Edges
}

// reach lists what the root depends on, each tensor before those that it was made from.
func (p *backwardPass) reach(root *graph.Tensor) []*graph.Tensor {
	reached := []*graph.Tensor{root}
	p.sums[root] = &gradientSum{}
	root.RequireGradientFor(math.MaxInt)
	for i := 0; i < len(reached); i++ {
		for _, e := range p.edges(reached[i]) {
			e.Input.RequireGradientFor(reached[i].Order)
			reached[i].RequireUnchangedValues(e)
			p.noteNeeds(reached[i].Tape.Region, e)
			if p.sums[e.Input] == nil {
				p.sums[e.Input], reached = &gradientSum{}, append(reached, e.Input)
			}
		}
	}
	slices.SortFunc(reached, func(a, b *graph.Tensor) int { return b.Order - a.Order })
	return reached
}

func (p *backwardPass) noteNeeds(r *graph.Region, e graph.Edge) {
	if r == nil || r.Body != p.g.OpenBody {
		return
	}
	if p.toRemake[r] == nil {
		p.toRemake[r] = map[*views.Variable]bool{}
	}
	for _, need := range e.Needs {
		need.Tensor.View.EachVariable(func(v *views.Variable) { p.toRemake[r][v] = true })
	}
}

func (p *backwardPass) visit(t *graph.Tensor) {
	g := p.g
	if edges := p.edges(t); edges != nil {
		// A gradient's steps are put down to the op that they belong to.
		g.Origin, g.Tiles = t.Tape.Origin, t.Tape.Tiles
		g.Origin.Backward, g.Origin.Stage = true, origin.JoinNames(g.Origin.Stage, "grad")
		g.Origin.Call = -t.Tape.Origin.Call
	}
	up := p.sums[t].total(t)
	if p.edges(t) != nil {
		up = p.copyToOwnerIPU(up, t)
	}
	if t.Body == nil {
		up = p.own(up)
	}
	p.grads[t] = up
	for _, e := range p.edges(t) {
		if r := t.Tape.Region; r != nil && len(e.Needs) > 0 && p.toRemake[r] != nil {
			r.Remake(g, p.toRemake[r])
			delete(p.toRemake, r)
		}
		sum := p.sums[e.Input]
		if e.Back == nil {
			sum.slices = append(sum.slices, sliceShare{e.Dim, e.Begin, up})
		} else {
			sum.add(ops.SumToShape(e.Back(up), e.Input.Shape()))
		}
	}
}

// copyToOwnerIPU copies a gradient from other IPUs to where its tensor lies, so that it crosses the links once and not
// for each use.
func (p *backwardPass) copyToOwnerIPU(grad, of *graph.Tensor) *graph.Tensor {
	g, each := p.g, p.g.Target.TilesPerIPU
	if each == g.Target.Tiles || grad.Len() == 0 || grad.View.MayRepeat() {
		return grad
	}
	if at := grad.View.Range(); at.Begin/each <= (g.Tiles.End-1)/each && g.Tiles.Begin/each <= (at.End-1)/each {
		return grad
	}
	near := lower.ResultBeside(g, grad.DType(), grad.Shape(), of)
	lower.EmitCopy(g, grad.View, near.View)
	return near
}

// own makes a variable's gradient a tensor of its own, so that changing it in place changes nothing else.
func (p *backwardPass) own(grad *graph.Tensor) *graph.Tensor {
	shared := grad.View.Repeats()
	if p.claimed == nil {
		p.claimed = map[*views.Variable]bool{}
	}
	grad.View.EachVariable(func(v *views.Variable) { shared = shared || v.ID <= p.since || p.claimed[v] })
	if shared {
		return ops.Clone(grad)
	}
	grad.View.EachVariable(func(v *views.Variable) { p.claimed[v] = true })
	return grad
}

func (s *gradientSum) add(share *graph.Tensor) {
	if s.whole == nil {
		s.whole = share
	} else {
		s.whole = ops.Add(s.whole, share)
	}
}

// total joins the slices' shares, with zeros between them, in as few layers as their overlaps allow.
func (s *gradientSum) total(of *graph.Tensor) *graph.Tensor {
	slices.SortStableFunc(s.slices, func(a, b sliceShare) int { return a.begin - b.begin })
	for len(s.slices) > 0 {
		var parts []*graph.Tensor
		dim, end := s.slices[0].dim, 0
		padTo := func(begin int) {
			if begin > end {
				shape := slices.Clone(of.Shape())
				shape[dim] = begin - end
				parts = append(parts, ops.Zeros(of.Graph, shape, of.DType()))
			}
		}
		s.slices = slices.DeleteFunc(s.slices, func(share sliceShare) bool {
			if share.dim != dim || share.begin < end {
				return false
			}
			padTo(share.begin)
			parts, end = append(parts, share.grad), share.begin+share.grad.Shape()[dim]
			return true
		})
		padTo(of.Shape()[dim])
		s.add(ops.Concat(of.Graph, parts, dim))
	}
	return s.whole
}
