package ipu

import (
	"frepl/internal/fault"
	"frepl/ipu/key"
)

// Step is one superstep: what it reads and writes, what it costs, and how to run it.
type Step struct {
	Origin Origin
	Cost   *Cost
	Uses   []Use
	Set    *ComputeSet // nil unless vertices do the work
	// Runs counts the runs on replica 0.
	Runs int
	// Work is the time of those runs that depended on data, and comes on top of their Cost.
	Work Work
	// Pure steps do nothing but compute their outputs from their inputs, so they may be run again.
	Pure bool
	// Outlined steps that are equal share their code and vertices, as if each called one function.
	Outlined bool

	identity key.Key
	action   func(*Device) // with data; nil for none
	always   func(*Device) // also without data
	port     InputPort     // the stream that it reads
	reads    []View
	counted  *memoryModel // that has its vertex state
	savedIn  int
	summed   bool // it has been in the graph's totals

	unread       Mask // the replicas that make no use of reads
	ranElsewhere bool // than on replica 0
}

// HasRun reports whether any replica has run the step.
func (s *Step) HasRun() bool { return s.Runs > 0 || s.ranElsewhere }

// Use is what a step does to one variable.
type Use struct {
	Variable    *Variable
	Read, Write bool
	Whole       bool // it writes every element
}

// Defines reports whether the step has no need of the variable's earlier contents.
func (u Use) Defines() bool { return u.Whole && !u.Read }

// addStep enters a step in the graph, as a program of the given type.
func (g *Graph) addStep(t Type, label string, s *Step, reads, writes []View) *Program {
	if len(g.steps) >= MaxSteps {
		fault.New("the graph has reached the limit of %d supersteps", MaxSteps).
			WithFix("record the repeated part once, with fr.forN or fr.program").Throw()
	}
	s.Origin, s.savedIn = g.Origin, g.cell
	g.connect(s, reads, writes)
	g.steps = append(g.steps, s)
	g.revision++
	return &Program{Type: t, Label: label, Origin: g.Origin, Step: s, size: 1, waits: s.port != nil}
}

// connect gives a step its fields, which fixes their layouts.
func (g *Graph) connect(s *Step, reads, writes []View) {
	s.reads, s.Uses = reads, usesOf(reads, writes)
	for _, u := range s.Uses {
		if v := u.Variable; v.Class == Temporary {
			v.used = true
		} else if !v.used {
			Set(g, &v.used, true)
		}
	}
}

// identify names a step by what it touches, for steps that have no other identity.
func identify(kind string, views ...View) key.Key {
	k := key.Of(kind)
	for _, view := range views {
		k = k.With(view.Identity())
	}
	return k
}

// usesOf sums up views by variable. The written views must not overlap.
func usesOf(reads, writes []View) []Use {
	const few = 8
	uses := make([]Use, 0, min(few, len(reads)+len(writes)))
	var buffer [few]int
	written := buffer[:0]
	var index map[*Variable]int // only when there are many
	find := func(v *Variable) int {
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
				index = map[*Variable]int{}
			}
			index[v] = len(uses)
		}
		uses, written = append(uses, Use{Variable: v}), append(written, 0)
		return len(uses) - 1
	}
	write := func(v *Variable, _, _, count int) {
		i := find(v)
		written[i] += count
		uses[i].Write, uses[i].Whole = true, written[i] == v.Len
	}
	for _, view := range reads {
		view.EachVariable(func(v *Variable) { i := find(v); uses[i].Read = true })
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
