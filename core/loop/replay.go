package loop

import (
	"maps"
	"slices"

	"frepl/core/graph"
	"frepl/core/random"
	"frepl/ipu"
	"frepl/ipu/views"
)

// This file finds the steps that a loop needs to make some of its values again.

type variableSet = map[*views.Variable]bool

func storageOf(tensors []*graph.Tensor) variableSet {
	set := variableSet{}
	for _, t := range tensors {
		t.View.EachVariable(func(v *views.Variable) { set[v] = true })
	}
	return set
}

func writtenBy(steps []*ipu.Program) variableSet {
	written := variableSet{}
	for _, p := range steps {
		p.EachUse(func(u ipu.Use) {
			if u.Write {
				written[u.Variable] = true
			}
		})
	}
	return written
}

// eachInput visits what a program reads before it has written it.
func eachInput(p *ipu.Program, visit func(*views.Variable)) {
	defined := variableSet{}
	p.EachUse(func(u ipu.Use) {
		if u.Read && !defined[u.Variable] {
			visit(u.Variable)
		}
		defined[u.Variable] = defined[u.Variable] || u.Defines() && u.Variable.Class == views.Temporary
	})
}

// owns reports whether v is the loop's own: a carry, the counter, or a result in its body.
func (l *loop) owns(v *views.Variable) bool {
	return v.Class == views.Temporary && l.before < v.ID && v.ID <= l.until
}

// stepsFor picks the steps of the body that some values depend on, in this turn or through earlier ones.
// withDraws adds every step that moves the random state.
func (l *loop) stepsFor(wanted variableSet, withDraws bool) map[*ipu.Program]bool {
	needed, chosen := maps.Clone(wanted), map[*ipu.Program]bool{}
	steps := slices.Concat(l.turn, l.end)
	for grew := true; grew; {
		grew = false
		for _, p := range slices.Backward(steps) {
			if chosen[p] {
				continue
			}
			chosen[p] = withDraws && firstStep(p, movesRandomState) != nil
			p.EachUse(func(u ipu.Use) { chosen[p] = chosen[p] || u.Write && needed[u.Variable] })
			if chosen[p] {
				eachInput(p, func(v *views.Variable) { needed[v] = true })
				grew = true
			}
		}
	}
	return chosen
}

func only(chosen map[*ipu.Program]bool, steps []*ipu.Program) []*ipu.Program {
	return slices.DeleteFunc(slices.Clone(steps), func(p *ipu.Program) bool { return !chosen[p] })
}

// outerReads lists what some of the body's steps read from outside the loop.
func (l *loop) outerReads(chosen map[*ipu.Program]bool) []*views.Variable {
	var read []*views.Variable
	listed := variableSet{}
	for _, p := range only(chosen, slices.Concat(l.turn, l.end)) {
		eachInput(p, func(v *views.Variable) {
			if !l.owns(v) && !listed[v] {
				listed[v] = true
				read = append(read, v)
			}
		})
	}
	return read
}

func firstStep(p *ipu.Program, matches func(*ipu.Step) bool) (first *ipu.Step) {
	p.EachStep(func(s *ipu.Step) {
		if first == nil && matches(s) {
			first = s
		}
	})
	return first
}

// movesRandomState holds for draws and stochastic rounding, and for the user's codelets, which may draw.
func movesRandomState(s *ipu.Step) bool { return s.Set != nil && !s.Pure }

// obstacle is a step of p that cannot be run again, even from the same random state; or nil.
func (l *loop) obstacle(p *ipu.Program) *ipu.Step {
	if len(p.Children) > 0 {
		for _, child := range p.Children {
			if s := l.obstacle(child); s != nil {
				return s
			}
		}
		if p.Type == ipu.CycleCount {
			return p.Step
		}
		return nil
	}
	s := p.Step
	if s == nil {
		return nil
	}
	isDraw := movesRandomState(s) && s.Set.Together == nil
	if !s.Pure && !isDraw && p.Type != ipu.Collective {
		return s
	}
	for _, u := range s.Uses {
		if u.Write && !l.owns(u.Variable) && !l.isRandomState(u.Variable) && !l.g.IsScratch(u.Variable) {
			return s
		}
	}
	return nil
}

func (l *loop) isRandomState(v *views.Variable) (is bool) {
	random.States(l.g).EachVariable(func(state *views.Variable) { is = is || v == state })
	return is
}
