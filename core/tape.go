package core

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
)

// tapeEntry is how a tensor's gradient goes back to what it was made from. The tape is just these
// links, so what JavaScript drops is freed with it.
type tapeEntry struct {
	edges  []edge
	origin ipu.Origin
	tiles  layout.Range
	region *region
}

type edge struct {
	input *Tensor
	// back gives the input's share from the output's gradient. It may leave a broadcast to be summed.
	back func(up *Tensor) *Tensor
	// For a slice, back is nil: the gradient belongs at begin along dim.
	dim, begin int
	needs      []neededValue
}

// neededValue is a tensor that a gradient reads, and how often it had been written when it was used.
type neededValue struct {
	tensor  *Tensor
	version int
}

func (t *Tensor) version() int {
	version := 0
	t.view.EachVariable(func(v *ipu.Variable) { version += v.Version })
	return version
}

// derive notes how t's gradient goes back to one input, and the tensors whose values that needs. It returns t.
func (t *Tensor) derive(input *Tensor, back func(up *Tensor) *Tensor, needs ...*Tensor) *Tensor {
	g := t.g
	if g.offTape || !input.requiresGrad || !t.dtype().IsFloat() {
		return t
	}
	e := edge{input: input, back: back}
	for _, need := range needs {
		if !need.isImmediate() {
			e.needs = append(e.needs, neededValue{need, need.version()})
		}
	}
	if t.tape == nil {
		t.tape = &tapeEntry{origin: g.Origin, tiles: g.tiles, region: g.region}
	}
	t.requiresGrad, t.tape.edges = true, append(t.tape.edges, e)
	return t
}

func (t *Tensor) deriveSlice(input *Tensor, dim, begin int) *Tensor {
	if t.derive(input, nil); t.tape != nil {
		t.tape.edges[0].dim, t.tape.edges[0].begin = dim, begin
	}
	return t
}

var _ = declare(
	api.Decl{
		Name: "Tensor.backward", Params: "rootGrad?", Func: (*Tensor).backward,
		Doc:     "Adds the steps that compute this tensor's gradient with respect to everything it was made from. Each call starts afresh, from ones by default.",
		Example: `const w = fr.variable("w", {shape: [2], init: [1, 2]}); (w * w).sum().backward(); w.grad()`,
	},
	api.Decl{
		Name: "Tensor.grad", Func: (*Tensor).grad, Doc: "The tensor's gradient from the latest backward.",
		Example: `const w = fr.variable("w", {shape: [], init: 3}); (w * w).backward(); w.grad()`,
	},
)

func (t *Tensor) grad() *Tensor {
	g := t.visible()
	for b := g.body; b != nil; b = b.parent {
		if grad := b.grads[t]; grad != nil {
			return grad
		} else if b.grads != nil && t.requiresGrad {
			t.blame(fault.New("%s has no gradient: the root of the latest backward does not depend on it", t.label("this tensor"))).Throw()
		}
	}
	if !t.requiresGrad {
		t.blame(fault.New("%s has no gradient, because it does not require one", t.label("this tensor"))).
			WithFix("use a float variable, or the tensor's startGrad(), in what backward is called on").Throw()
	}
	fault.New("%s has no gradient: backward has not been called here", t.label("this tensor")).
		WithFix("call loss.backward() first; gradients made in a body stay in that body").Throw()
	return nil
}

func (t *Tensor) backward(rootGrad Operand) {
	g := t.use()
	if !t.requiresGrad {
		t.blame(fault.New("this tensor depends on nothing that requires grad")).WithFix("make it from a float variable, or from a tensor's startGrad()").Throw()
	}
	defer swap(&g.offTape, true)()
	defer swap(&g.Origin, g.Origin)()
	defer swap(&g.tiles, g.tiles)()
	g.Origin.Backward = true
	pass := &backwardPass{g: g, sums: map[*Tensor]*gradientSum{}, grads: map[*Tensor]*Tensor{}, since: g.LastVariable(), toRemake: map[*region]map[*ipu.Variable]bool{}}
	reached := pass.reach(t)
	pass.sums[t].whole = t.rootGradient(rootGrad)
	for _, node := range reached {
		pass.visit(node)
	}
	ipu.Set(g.Graph, &g.body.grads, pass.grads)
}

func (t *Tensor) rootGradient(given Operand) *Tensor {
	if given == (Operand{}) {
		return t.g.ones(t.shape(), t.dtype())
	}
	_, root := t.g.pair(Operand{Tensor: t}, given)
	if root.isImmediate() {
		return t.g.full(t.shape(), root)
	}
	root.requireShape("rootGrad", t.shape())
	root.use()
	return root.stopGrad()
}

type backwardPass struct {
	g       *Graph
	sums    map[*Tensor]*gradientSum
	grads   map[*Tensor]*Tensor
	since   int // the last variable from before the pass
	claimed map[*ipu.Variable]bool
	// toRemake is what the gradients of each fr.recompute need, until it has been made again.
	toRemake map[*region]map[*ipu.Variable]bool
}

// gradientSum is what has come back to one tensor so far. Slices' shares are kept apart, to be joined as a view.
type gradientSum struct {
	whole  *Tensor
	slices []sliceShare
}

type sliceShare struct {
	dim, begin int
	grad       *Tensor
}

// edges are those that the pass follows: it stops at tensors from outside the body.
func (p *backwardPass) edges(t *Tensor) []edge {
	if t.tape == nil || t.body != p.g.body {
		return nil
	}
	return t.tape.edges
}

// reach lists what the root depends on, each tensor before those that it was made from.
func (p *backwardPass) reach(root *Tensor) []*Tensor {
	reached := []*Tensor{root}
	p.sums[root] = &gradientSum{}
	root.requireGradientFor(math.MaxInt)
	for i := 0; i < len(reached); i++ {
		for _, e := range p.edges(reached[i]) {
			e.input.requireGradientFor(reached[i].order)
			reached[i].requireValues(e)
			p.noteNeeds(reached[i].tape.region, e)
			if p.sums[e.input] == nil {
				p.sums[e.input], reached = &gradientSum{}, append(reached, e.input)
			}
		}
	}
	slices.SortFunc(reached, func(a, b *Tensor) int { return b.order - a.order })
	return reached
}

// gradientEnd is an in-place op that made a result another function of what it came from.
type gradientEnd struct {
	origin ipu.Origin
	order  int // of the last tensor before it
}

// endGradient makes it an error, and never a wrong number, for a backward to go through what a result holds from now on.
func (g *Graph) endGradient(v *ipu.Variable) {
	if _, ended := g.gradientEnds[v]; v.Class == ipu.Temporary && !ended {
		g.gradientEnds[v] = gradientEnd{g.Origin, g.tensors}
		g.OnUndo(func() { delete(g.gradientEnds, v) })
	}
}

// requireGradientFor checks that t can pass a gradient on from the tensor made at the given order.
func (t *Tensor) requireGradientFor(order int) {
	if t.tape == nil || t.body != t.g.body || len(t.g.gradientEnds) == 0 {
		return
	}
	t.view.EachVariable(func(v *ipu.Variable) {
		if end, ended := t.g.gradientEnds[v]; ended && t.order <= end.order && order > end.order {
			fault.New("gradients do not pass through %s at %s, which has overwritten a result in place", end.origin.Op, end.origin.Source).
				WithFix("use logSoftmax, which has a gradient, or the result's stopGrad()").Throw()
		}
	})
}

func (p *backwardPass) noteNeeds(r *region, e edge) {
	if r == nil || r.body != p.g.body {
		return
	}
	if p.toRemake[r] == nil {
		p.toRemake[r] = map[*ipu.Variable]bool{}
	}
	for _, need := range e.needs {
		need.tensor.view.EachVariable(func(v *ipu.Variable) { p.toRemake[r][v] = true })
	}
}

func (t *Tensor) requireValues(e edge) {
	for _, need := range e.needs {
		if need.tensor.version() != need.version {
			need.tensor.blame(fault.New("the gradient of %s at %s needs the value of %s, which has been overwritten in place since",
				t.tape.origin.Op, t.tape.origin.Source, need.tensor.label("a tensor"))).
				WithFix("call backward before the update, or use a clone() of the value").Throw()
		}
	}
}

func (p *backwardPass) visit(t *Tensor) {
	g := p.g
	if edges := p.edges(t); edges != nil {
		// A gradient's steps are put down to the op that they belong to.
		g.Origin, g.tiles = t.tape.origin, t.tape.tiles
		g.Origin.Backward, g.Origin.Stage = true, ipu.JoinNames(g.Origin.Stage, "grad")
		g.Origin.Call = -t.tape.origin.Call
	}
	up := p.sums[t].total(t)
	if p.edges(t) != nil {
		up = p.brought(up, t)
	}
	if t.body == nil {
		up = p.own(up)
	}
	p.grads[t] = up
	for _, e := range p.edges(t) {
		if r := t.tape.region; r != nil && len(e.needs) > 0 && p.toRemake[r] != nil {
			r.remake(g, p.toRemake[r])
			delete(p.toRemake, r)
		}
		sum := p.sums[e.input]
		if e.back == nil {
			sum.slices = append(sum.slices, sliceShare{e.dim, e.begin, up})
		} else {
			sum.add(e.back(up).summedTo(e.input.shape()))
		}
	}
}

// brought copies a gradient from other IPUs to where its tensor lies, so that it crosses the links once and not for each use.
func (p *backwardPass) brought(grad, of *Tensor) *Tensor {
	g, each := p.g, p.g.Target.TilesPerIPU
	if each == g.Target.Tiles || grad.len() == 0 || grad.view.MayRepeat() {
		return grad
	}
	if at := grad.view.Range(); at.Begin/each <= (g.tiles.End-1)/each && g.tiles.Begin/each <= (at.End-1)/each {
		return grad
	}
	near := g.resultBeside(grad.dtype(), grad.shape(), of)
	g.emitCopy(grad.view, near.view)
	return near
}

// own makes a variable's gradient a tensor of its own, so that changing it in place changes nothing else.
func (p *backwardPass) own(grad *Tensor) *Tensor {
	shared := grad.view.Repeats()
	if p.claimed == nil {
		p.claimed = map[*ipu.Variable]bool{}
	}
	grad.view.EachVariable(func(v *ipu.Variable) { shared = shared || v.ID <= p.since || p.claimed[v] })
	if shared {
		return grad.clone()
	}
	grad.view.EachVariable(func(v *ipu.Variable) { p.claimed[v] = true })
	return grad
}

func (s *gradientSum) add(share *Tensor) {
	if s.whole == nil {
		s.whole = share
	} else {
		s.whole = s.whole.add(share)
	}
}

// total joins the slices' shares, with zeros between them, in as few layers as their overlaps allow.
func (s *gradientSum) total(of *Tensor) *Tensor {
	slices.SortStableFunc(s.slices, func(a, b sliceShare) int { return a.begin - b.begin })
	for len(s.slices) > 0 {
		var parts []*Tensor
		dim, end := s.slices[0].dim, 0
		padTo := func(begin int) {
			if begin > end {
				shape := slices.Clone(of.shape())
				shape[dim] = begin - end
				parts = append(parts, of.g.zeros(shape, of.dtype()))
			}
		}
		s.slices = slices.DeleteFunc(s.slices, func(share sliceShare) bool {
			if share.dim != dim || share.begin < end {
				return false
			}
			padTo(share.begin)
			parts, end = append(parts, share.grad), share.begin+share.grad.shape()[dim]
			return true
		})
		padTo(of.shape()[dim])
		s.add(of.g.concat(parts, dim))
	}
	return s.whole
}
