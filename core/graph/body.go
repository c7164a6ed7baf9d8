package graph

import (
	"frepl/ipu"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// Body is a program that is being recorded. Main's steps go straight to the graph.
type Body struct {
	Parent      *Body
	Steps       []*ipu.Program
	holds       []*storage.Hold
	Closed      bool
	Temporaries map[*views.Variable]bool // its temporaries, while it is open
	Grads       map[*Tensor]*Tensor      // from its latest backward
}

func (g *Graph) InMain() bool { return g.OpenBody.Parent == nil }

// Emit appends a program to the body being built.
func (g *Graph) Emit(p *ipu.Program) {
	g.RequireIdle()
	if g.InMain() {
		g.Refresh(p)
		g.requireMade(p)
		g.Append(p)
	} else {
		g.OpenBody.Steps = append(g.OpenBody.Steps, p)
		p.EachUse(func(u ipu.Use) { g.OpenBody.holds = append(g.OpenBody.holds, g.Device.Hold(u.Variable)) })
	}
	g.noteWrites(p)
	if g.region != nil && g.region.Body == g.OpenBody {
		g.region.add(g, p)
	}
}

// noteWrites marks the variables that a program changes, so that the tape can tell that their old values are gone.
func (g *Graph) noteWrites(p *ipu.Program) {
	p.EachUse(func(u ipu.Use) {
		if u.Write {
			g.NoteWrite(u.Variable)
		}
	})
}

// forgetWrites takes that back, for a program that has not changed any value.
func (g *Graph) forgetWrites(p *ipu.Program) {
	p.EachUse(func(u ipu.Use) {
		if u.Write {
			ipu.Set(g.Graph, &u.Variable.Version, u.Variable.Version-1)
		}
	})
}

func (g *Graph) NoteWrite(v *views.Variable) {
	if v.Version == 0 && v.Class == views.Temporary {
		v.Version = 1 // its first write can only be undone along with it
		return
	}
	ipu.Set(g.Graph, &v.Version, v.Version+1)
}

// EmitSet appends a compute set, in the present float mode.
func (g *Graph) EmitSet(cs *ipu.ComputeSet) {
	cs.Mode = g.Mode
	g.Emit(g.Execute(cs))
}

// RecordBody calls build once, and returns what it emitted as a body with its own tape.
// Recording runs nothing, so the values that the body overwrites are still there after it.
func (g *Graph) RecordBody(label string, build func()) *ipu.Program {
	g.RequireIdle()
	since := g.LastVariable()
	inner := &Body{Parent: g.OpenBody, Temporaries: map[*views.Variable]bool{}}
	func() {
		defer Swap(&g.OpenBody, inner)()
		defer func() { inner.Closed = true }()
		build()
	}()
	p := g.Body(label, inner.Steps, since)
	g.forgetWrites(p)
	inner.Steps, inner.holds, inner.Grads, inner.Temporaries = nil, nil, nil, nil
	return p
}
