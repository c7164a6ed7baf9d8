package graph

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// Body is a program that is being recorded. Main's steps go straight to the graph.
type Body struct {
	Parent      *Body
	Steps       []*ipu.Program
	Closed      bool
	Temporaries map[*views.Variable]bool // while it is open
	holds       []*storage.Hold
	log         *Region // see LogSteps

	// KeepsTape says that gradients may be taken through the body after it is closed.
	KeepsTape bool
	Grads     map[*Tensor]*Tensor // from its latest backward
	// LaterBackward has the tensors that a backward in another program has reached since then.
	LaterBackward map[*Tensor]origin.Origin
	// LostWrites explains why the latest backward did not reach a tensor.
	LostWrites map[*Tensor]origin.Origin

	// What the body's writes have done, which counts outside it only when it is emitted or run.
	versionsBefore map[*views.Variable]int
	overwritten    map[*views.Variable]overwrite
	lost           map[*views.Variable][]lostPath
	decayed        map[*views.Variable]int // the version that a variable had after it was last scaled down
}

// InMain reports whether no body is being recorded.
func (g *Graph) InMain() bool { return g.OpenBody.Parent == nil }

// Emit appends a program to the body being built.
func (g *Graph) Emit(p *ipu.Program) {
	g.EmitUnnoticed(p)
	eachWrite(p, true, g.noteStep)
	if g.Recomputing() {
		g.region.add(g, p)
	}
	if log := g.OpenBody.log; log != nil {
		log.add(g, p)
	}
}

// EmitUnnoticed is Emit for a program that leaves every tensor with the value that the tape knows.
func (g *Graph) EmitUnnoticed(p *ipu.Program) {
	g.RequireIdle()
	if g.InMain() {
		g.Refresh(p)
		g.requireMade(p)
		g.Append(p)
		return
	}
	g.OpenBody.Steps = append(g.OpenBody.Steps, p)
	p.EachUse(func(u ipu.Use) { g.OpenBody.holds = append(g.OpenBody.holds, g.Device.Hold(u.Variable)) })
}

// EmitSet appends a compute set, in the present float mode.
func (g *Graph) EmitSet(cs *ipu.ComputeSet) {
	cs.Mode = g.Mode
	g.Emit(g.Execute(cs))
}

// CanReplace reports whether what is emitted now can be exchanged later, when a gradient turns out to need more
// of it. That holds in a body, which runs only once it is complete.
func (g *Graph) CanReplace() bool { return !g.InMain() && !g.OpenBody.KeepsTape && !g.Recomputing() }

// Replace exchanges a program of the open body for one that does the same and more.
func (g *Graph) Replace(old, with *ipu.Program) {
	body := g.OpenBody
	at := slices.Index(body.Steps, old)
	body.Steps[at] = with
	g.OnUndo(func() {
		if !body.Closed {
			body.Steps[at] = old
		}
	})
}

// RecordBody calls build once, and returns what it emitted as a body with its own tape.
// Recording runs nothing, so the values that the body overwrites are still there after it.
func (g *Graph) RecordBody(label string, build func()) *ipu.Program {
	since := g.LastVariable()
	return g.Body(label, g.RecordSteps(build), since)
}

// RecordSteps is RecordBody for a caller that puts the programs together itself.
func (g *Graph) RecordSteps(build func()) []*ipu.Program {
	g.RequireIdle()
	inner := &Body{
		Parent: g.OpenBody, Temporaries: map[*views.Variable]bool{}, versionsBefore: map[*views.Variable]int{},
	}
	func() {
		defer Swap(&g.OpenBody, inner)()
		defer func() { inner.Closed = true }()
		build()
		g.requireNoStaleRead(inner)
	}()
	for v, version := range inner.versionsBefore {
		ipu.Set(g.Graph, &v.Version, version)
	}
	steps := inner.Steps
	*inner = Body{Parent: inner.Parent, Closed: true}
	return steps
}
