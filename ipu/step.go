package ipu

import (
	"frepl/internal/fault"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// Step is one superstep: what it reads and writes, what it does, and what one run costs.
type Step struct {
	Index  int // in Graph.Steps
	Origin origin.Origin
	Cost   *Cost
	Reads  []views.View
	Uses   []Use
	// Set is the work of a step that runs vertices, and Action that of any other. At most one is set.
	Set    *ComputeSet
	Action Action
	// Pure steps do nothing but compute their outputs from their inputs, so they may be run again.
	Pure bool
	// Outlined steps that are equal share their code and vertices, as if each called one function.
	Outlined bool
	// Repeats says that a framework would run this step by calling the code of an earlier one, on other data.
	Repeats bool
	// Background steps run beside their IPU's other steps. See Graph.InBackground.
	Background bool
	// Lockstep, if it is not empty, is tiles whose IPUs all wait for each other in every phase of the step.
	Lockstep layout.Range
	// Identity is the same for steps that are equal.
	Identity key.Key
}

// Action is what a step does in place of running vertices: a *HostStep, a *LinkStep, a Broadcast, a Barrier,
// a LoadCode, an Undefine, an Assertion or Samples.
type Action interface {
	measure(*Graph) *Cost
}

// Port is the stream that the step reads, or nil.
func (s *Step) Port() InputPort {
	if host, ok := s.Action.(*HostStep); ok {
		return host.Port
	}
	return nil
}

// Use is what a step does to one variable.
type Use struct {
	Variable    *views.Variable
	Read, Write bool
	Whole       bool // it writes every element
}

// Defines reports whether the step has no need of the variable's earlier contents.
func (u Use) Defines() bool { return u.Whole && !u.Read }

// addStep enters a step in the graph, as a program of the given type.
func (g *Graph) addStep(t Type, label string, s *Step, reads, writes []views.View) *Program {
	if len(g.steps) >= MaxSteps {
		fault.New("the graph has reached the limit of %d supersteps", MaxSteps).
			WithFix("record the repeated part once, with fr.forN or fr.program").Throw()
	}
	s.Index, s.Origin = len(g.steps), g.Origin
	g.connect(s, reads, writes)
	g.steps = append(g.steps, s)
	g.revision++
	return &Program{Type: t, Label: label, Origin: g.Origin, Step: s, ReadsStream: s.Port() != nil, size: 1}
}

// connect gives a step its fields, which makes their layouts final.
func (g *Graph) connect(s *Step, reads, writes []views.View) {
	s.Reads, s.Uses = reads, usesOf(reads, writes)
	for _, u := range s.Uses {
		if v := u.Variable; v.Class == views.Temporary {
			v.Usage.InStep = true
		} else if !v.Usage.InStep {
			Set(g, &v.Usage.InStep, true)
		}
	}
}

// identify names a step by what it touches, for steps that have no other identity.
func identify(kind string, touched ...views.View) key.Key {
	k := key.Of(kind)
	for _, view := range touched {
		k = k.With(view.Identity())
	}
	return k
}

// usesOf sums up views by variable. The written views must not overlap.
func usesOf(reads, writes []views.View) []Use {
	const few = 8 // up to which a search is quicker than a map
	uses := make([]Use, 0, min(few, len(reads)+len(writes)))
	var buffer [few]int
	written := buffer[:0] // elements, for each of uses
	var index map[*views.Variable]int
	find := func(v *views.Variable) int {
		for i := range min(few, len(uses)) {
			if uses[i].Variable == v {
				return i
			}
		}
		if i, ok := index[v]; ok {
			return i
		}
		if len(uses) >= few {
			if index == nil {
				index = map[*views.Variable]int{}
			}
			index[v] = len(uses)
		}
		uses = append(uses, Use{Variable: v})
		written = append(written, 0)
		return len(uses) - 1
	}
	read := func(v *views.Variable) {
		i := find(v)
		uses[i].Read = true
	}
	write := func(v *views.Variable, _, _, count int) {
		i := find(v)
		written[i] += count
		uses[i].Write = true
		uses[i].Whole = written[i] == v.Len
	}
	for _, view := range reads {
		view.EachVariable(read)
	}
	for _, view := range writes {
		if v := view.Variable(); v != nil {
			write(v, 0, 0, view.Len())
		} else {
			view.Footprint().Runs(write)
		}
	}
	return uses
}
