package graph

import (
	"slices"
	"weak"

	"frepl/internal/fault"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// A write in place is off the tape. If the written value came from w, and a loss then uses both that value
// and w, the tape would give only a part of w's gradient. So storage remembers which tensors its value came
// from, what is made from it inherits that, and backward refuses to give one of them a partial gradient.

// lostPath is a way to a tensor that a gradient cannot take, because it leads through a write.
type lostPath struct {
	to      weak.Pointer[Tensor] // no backward can reach a tensor that nobody holds
	version int                  // the value that the path leads to; an update of the tensor ends the path
	write   *origin.Origin
}

func pathTo(t *Tensor) lostPath { return lostPath{to: weak.Make(t), version: t.version()} }

// currentPaths leaves out the paths to tensors that have been updated or dropped.
func currentPaths(paths []lostPath) []lostPath {
	ended := func(p lostPath) bool {
		t := p.to.Value()
		return t == nil || t.version() != p.version
	}
	if !slices.ContainsFunc(paths, ended) {
		return paths
	}
	return slices.DeleteFunc(slices.Clone(paths), ended)
}

// joinLostPaths changes neither list, as lists are shared between tensors.
func joinLostPaths(a, b []lostPath) []lostPath {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 || len(a) == len(b) && &a[0] == &b[0] {
		return a
	}
	known := make(map[lostPath]bool, len(a))
	for _, p := range a {
		known[lostPath{to: p.to, version: p.version}] = true
	}
	joined := slices.Clip(a)
	for _, p := range b {
		if !known[lostPath{to: p.to, version: p.version}] {
			joined = append(joined, p)
		}
	}
	return joined
}

// attachment says whether a view stands for the values that were written into its storage.
type attachment uint8

const (
	ownStorage attachment = iota // not a view
	attached
	detached // by stopGrad
)

// Detach makes a view a constant to the tape, whatever is written into its storage. It returns t.
func (t *Tensor) Detach() *Tensor {
	t.attachment = detached
	return t
}

func (t *Tensor) inheritLostPaths(input *Tensor, isView bool) {
	if !isView {
		t.lost = joinLostPaths(t.lost, input.lostPaths())
		return
	}
	// A view shows later writes too, so its storage is looked at only when it is read.
	t.lost = joinLostPaths(t.lost, input.lost)
	if input.attachment != detached {
		t.attachment = attached
	} else if t.attachment == ownStorage {
		t.attachment = detached
	}
}

// lostPaths lists the paths that a reader of t's present values would lose.
func (t *Tensor) lostPaths() []lostPath {
	paths := t.lost
	if t.attachment != detached && t.Graph.hasLostPaths && t.View.Exists() {
		t.View.EachVariable(func(v *views.Variable) { paths = joinLostPaths(paths, t.Graph.lostIn(v)) })
	}
	return paths
}

func (g *Graph) lostIn(v *views.Variable) []lostPath {
	for b := g.OpenBody; b != nil; b = b.Parent {
		if paths, written := b.lost[v]; written {
			return currentPaths(paths)
		}
	}
	return nil
}

// sourcePaths lists the paths that are lost if t is written somewhere: those to every tensor at which a
// backward from t would end, and those that t has lost already.
func (t *Tensor) sourcePaths() []lostPath {
	if t.IsImmediate() || !t.DType().IsFloat() {
		return nil
	}
	paths := currentPaths(t.lostPaths())
	if t.OnTape() {
		paths = joinLostPaths(t.tapeEnds(), paths)
	}
	return paths
}

// tapeEnds follows the tape from t. A result keeps its answer, so that writing each state of a long chain is not
// quadratic.
func (t *Tensor) tapeEnds() []lostPath {
	var ends, remembered []lostPath
	seen := map[*Tensor]bool{t: true}
	for waiting := []*Tensor{t}; len(waiting) > 0; {
		next := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		outside := next.Body != t.Graph.OpenBody && next.View.Exists() && next.attachment == ownStorage
		if next.Tape == nil || outside {
			ends = append(ends, pathTo(next))
		}
		if next.ends != nil {
			remembered = joinLostPaths(remembered, currentPaths(next.ends))
			continue
		}
		if next.Tape == nil {
			continue
		}
		for _, e := range next.Tape.Edges {
			updatedSince := !e.IsView && e.Input.View.Exists() && e.Input.variableVersion() != e.variableVersion
			if !updatedSince && !seen[e.Input] {
				seen[e.Input] = true
				waiting = append(waiting, e.Input)
			}
		}
	}
	ends = joinLostPaths(ends, remembered)
	if t.Tape != nil && t.attachment == ownStorage && t.Body == t.Graph.OpenBody {
		t.ends = ends
	}
	return ends
}

// LostWrites maps each tensor that a backward from t would give too little to the write that is in the way.
func (t *Tensor) LostWrites() map[*Tensor]origin.Origin {
	var writes map[*Tensor]origin.Origin
	for _, p := range t.lostPaths() {
		if to := p.to.Value(); to != nil {
			if writes == nil {
				writes = map[*Tensor]origin.Origin{}
			}
			writes[to] = *p.write
		}
	}
	return writes
}

// OffTapeFix is the cure for a gradient that would have to pass through a write.
const OffTapeFix = "make a new tensor instead (a + b, concat, select, indexAdd, forN's carry); " +
	"or, if no gradient is meant to pass, write the value's stopGrad()"

// RequireNotOverwritten fails if the result t was written in place before the tensor of the given order read it.
func (t *Tensor) RequireNotOverwritten(readAt int) {
	if len(t.Body.overwritten) == 0 {
		return
	}
	t.View.EachVariable(func(v *views.Variable) {
		write, overwritten := t.Body.overwritten[v]
		if !overwritten || write.order < t.Order || readAt <= write.order {
			return
		}
		t.Blame(fault.New("gradients do not pass through %s at %s, which has overwritten a result in place",
			write.origin.Op, write.origin.Source)).
			WithFix("make a new tensor instead (select, concat, indexAdd, logSoftmax), " +
				"or use the result's stopGrad()").Throw()
	})
}
