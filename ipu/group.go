package ipu

import (
	"slices"

	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// SmallLen is the size of variable up to which host data is never worth giving back.
const SmallLen = 256

// Body is a Sequence whose own temporaries are never seen outside it, so that their host data can be reused.
// They are those made after since, which comes from LastVariable, but for the outlasting ones.
func (g *Graph) Body(label string, children []*Program, since int, outlasting ...*views.Variable) *Program {
	p := g.Parent(Sequence, label, children...)
	p.DeadAfter = make([][]*views.Variable, len(children))
	outlasts := map[*views.Variable]bool{}
	for _, v := range outlasting {
		outlasts[v] = true
	}
	needed := map[*views.Variable]bool{} // by a later child
	for i, child := range slices.Backward(children) {
		var touched []Use
		child.EachUse(func(u Use) {
			if v := u.Variable; v.Class == views.Temporary && v.ID > since && v.Len > SmallLen && !outlasts[v] {
				touched = append(touched, u)
			}
		})
		for _, u := range touched {
			if !needed[u.Variable] {
				needed[u.Variable] = true
				p.DeadAfter[i] = append(p.DeadAfter[i], u.Variable)
			}
		}
		// What the child writes afresh, as fr.recompute's block does, need not be kept until then.
		if child.runsStraight() {
			for _, u := range slices.Backward(touched) {
				needed[u.Variable] = !u.Defines()
			}
		}
	}
	return p
}

// runsStraight reports whether each of the program's steps runs once, in order.
func (p *Program) runsStraight() bool {
	if len(p.Children) == 0 {
		return true
	}
	if p.Type != Sequence && p.Type != Block || p.Step != nil {
		return false
	}
	return !slices.ContainsFunc(p.Children, func(child *Program) bool { return !child.runsStraight() })
}

// Group bundles the steps of one op with a shortcut that does all their work at once.
// The shortcut must leave the same bits in the variables that were made up to since.
func (g *Graph) Group(steps []*Program, since int, shortcut func(Frame)) *Program {
	p := g.Body("", steps, since)
	p.Inline, p.Shortcut = true, shortcut
	p.EachStep(func(s *Step) {
		// Stochastic rounding draws on each tile in turn, which no shortcut can imitate.
		if s.Set != nil && s.Set.RoundsStochastically() {
			p.Shortcut = nil
		}
	})
	return p
}

// GroupPiecewise is Group for steps whose work together is piecewise.
// The outputs may have been created inside the group; they are not freed with its temporaries.
func (g *Graph) GroupPiecewise(steps []*Program, since int, shortcut func(Frame), pieces *Piecewise) *Program {
	p := g.Group(steps, since, shortcut)
	isOutput := func(v *views.Variable) bool {
		return slices.ContainsFunc(pieces.Out, func(out views.View) bool { return out.Variable() == v })
	}
	for i, dead := range p.DeadAfter {
		p.DeadAfter[i] = slices.DeleteFunc(dead, isOutput)
	}
	if p.Shortcut != nil {
		p.Pieces = pieces
	}
	return p
}

// Leading offers a Group's work as a Leader, if its result needs no rounding.
func (p *Program) Leading(leader *Leader) *Program {
	if p.Shortcut != nil && leader.Out.DType == dtype.Float32 && leader.Out.Len() > 0 {
		p.Leader = leader
	}
	return p
}

// LastComputeStep is the step of a group that finishes its results.
func (p *Program) LastComputeStep() (last *Step) {
	p.EachStep(func(s *Step) {
		if s.Set != nil {
			last = s
		}
	})
	return last
}

// Tallied gives a Group whose branches, loops or Work depend on data the means to be counted when its
// steps are not run: with its shortcut, or without data. The tally must be what running them counts.
func (p *Program) Tallied(tally func() []Tally) *Program {
	p.Tally = tally
	// A tally does not say in which order the steps ran, so the time must not depend on it.
	tiles := tilesOf(p)
	p.EachStep(func(s *Step) { s.Lockstep = tiles })
	return p
}

// Tally is how often a step ran, and its Work over those runs.
type Tally struct {
	Step *Step
	Runs int
	Work Work
}

// Cycles is the time of all the runs.
func (t Tally) Cycles() int { return t.Runs*t.Step.Cost.Cycles + t.Work.Cycles + t.Work.Waited }

// ByKind is Cycles, by what they were spent on.
func (t Tally) ByKind() (cycles profile.Cycles) {
	for _, p := range t.Step.Cost.Phases {
		cycles.Add(p.Kind, t.Runs*p.Cycles+t.Work.In(p.Kind).Cycles)
	}
	return cycles
}

// Work is time that depends on data, so that a Cost cannot hold it. It comes on top of the Cost.
type Work struct {
	Cycles int // of the slowest tile in each run
	Flops  int
	Busy   layout.Vector // cycles by tile
	Waited int           // cycles, at a collective, for the slowest replica
}

// AddRuns adds runs in each of which the tiles are busy for the given cycles, and the flops of them all.
func (w *Work) AddRuns(runs int, busy layout.Vector, flops int) {
	w.Add(Work{Cycles: busy.Max(), Busy: busy}, runs)
	w.Flops += flops
}

// Add adds other work, some times over.
func (w *Work) Add(other Work, times int) {
	w.Cycles += times * other.Cycles
	w.Flops += times * other.Flops
	w.Waited += times * other.Waited
	for tile, cycles := range other.Busy.NonZero() {
		w.Busy.Add(tile, times*cycles)
	}
}

// In is the part of the work that falls in a phase of the given kind.
func (w Work) In(kind profile.Kind) Work {
	switch kind {
	case profile.KindCompute:
		return w
	case profile.KindSync:
		return Work{Cycles: w.Waited}
	default:
		return Work{}
	}
}
