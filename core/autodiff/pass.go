package autodiff

import (
	"maps"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// backwardPass adds the steps for one route.
type backwardPass struct {
	*Route
	g       *graph.Graph
	sums    map[*graph.Tensor]*gradientSum
	grads   map[*graph.Tensor]*graph.Tensor
	since   int // the last variable from before the pass
	claimed map[*views.Variable]bool
	// toRemake is the steps of each fr.recompute, until they have been emitted again.
	toRemake map[*graph.Region][]*ipu.Program
}

// Follow adds the steps of the gradients to the open body, and returns the gradient of each tensor on the route.
// seeds makes the roots' gradients. The variables in Reads must hold their values from the forward pass.
func (r *Route) Follow(g *graph.Graph, seeds func() []*graph.Tensor) map[*graph.Tensor]*graph.Tensor {
	if r.Refusal != nil {
		new(*r.Refusal).Throw()
	}
	defer graph.Swap(&g.OffTape, true)()
	defer graph.Swap(&g.Origin, g.Origin)()
	defer graph.Swap(&g.Tiles, g.Tiles)()
	defer graph.Swap(&g.Planning, g.Planning)()
	defer graph.Swap(&r.body.Closed, false)() // the gradients use its tensors
	g.Origin.Backward = true
	p := &backwardPass{
		Route: r, g: g, since: g.LastVariable(), toRemake: maps.Clone(r.remakes),
		sums: map[*graph.Tensor]*gradientSum{}, grads: map[*graph.Tensor]*graph.Tensor{},
	}
	for _, t := range r.reached {
		p.sums[t] = &gradientSum{}
	}
	for i, seed := range seeds() {
		p.add(r.roots[i], seed)
	}
	for _, t := range r.reached {
		if p.into[t] == nil {
			p.visit(t)
		}
	}
	return p.grads
}

func (p *backwardPass) visit(t *graph.Tensor) {
	g, edges := p.g, p.edges(t)
	if len(edges) > 0 {
		// A gradient's steps are put down to the op that they belong to.
		g.Origin, g.Tiles, g.Planning = t.Tape.Origin, t.Tape.Tiles, t.Tape.Planning
		g.Origin.Backward, g.Origin.Stage = true, origin.JoinNames(g.Origin.Stage, "grad")
		g.Origin.Call = -t.Tape.Origin.Call
		if t.Tape.Joint != nil {
			p.visitJoint(t)
			return
		}
	}
	up := p.sums[t].total(t)
	if len(edges) > 0 {
		up = p.copyToOwnerIPU(up, t)
	}
	if t.Body == nil {
		up = p.own(up)
	}
	p.grads[t] = up
	for _, e := range edges {
		sum := p.sums[e.Input]
		if sum == nil {
			continue
		}
		if len(e.Needs) > 0 {
			p.remake(t.Tape.Region)
		}
		switch {
		case p.into[e.Input] != nil:
			p.addEdge(e, up)
		case e.Back == nil:
			sum.slices = append(sum.slices, sliceShare{e.Dim, e.Begin, up})
		default:
			sum.add(ops.SumToShape(e.Back(up), e.Input.Shape()))
		}
	}
}

func (p *backwardPass) visitJoint(t *graph.Tensor) {
	joint := t.Tape.Joint
	ups := make([]*graph.Tensor, len(joint.Sources))
	for _, share := range p.sums[t].slices {
		ups[share.begin] = share.grad
	}
	p.remake(t.Tape.Region)
	for i, grad := range joint.Back(ups) {
		p.add(joint.Inputs[i], grad)
	}
}

// add gives a tensor a share of its gradient, unless that is nil or the tensor is off the route.
func (p *backwardPass) add(t, share *graph.Tensor) {
	switch {
	case share == nil || p.sums[t] == nil:
	case p.into[t] != nil:
		p.addTo(p.into[t], share)
	default:
		p.sums[t].add(share)
	}
}

func (p *backwardPass) remake(region *graph.Region) {
	if steps := p.toRemake[region]; len(steps) > 0 {
		p.g.EmitUnnoticed(p.g.Parent(ipu.Block, "recompute", steps...))
		delete(p.toRemake, region)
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
