// Package loop is the counted loop behind fr.forN, and its gradient.
//
// The gradient is a second loop, which takes the turns in reverse. The values that it needs from each turn lie in
// stashes. A loop in a body is given the stashes when backward reaches it. A loop in main has run by then, so
// backward runs it again to fill them. Start reading at Run.
package loop

import (
	"slices"

	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
)

// Turn records one turn, and returns the next carries.
type Turn func(i *graph.Tensor, carries []*graph.Tensor) []*graph.Tensor

type loop struct {
	g     *graph.Graph
	turns int
	// The last variable from before the loop, from before its body, and of its body.
	before, since, until int

	firsts  []*graph.Tensor
	carried []*graph.Tensor // the storage of the carries
	counter *graph.Tensor

	start     []*ipu.Program // fills the carries and the counter
	turn, end []*ipu.Program // the user's steps; then the carries and the counter move on
	repeat    *ipu.Program

	carries, nexts []*graph.Tensor // as the body sees them
	route          *autodiff.Route
	leaks          graph.Leaks
}

// Run emits a loop that starts from the given carries, which may be none, and returns the last ones.
func Run(g *graph.Graph, turns int, firsts []*graph.Tensor, turn Turn) []*graph.Tensor {
	l := &loop{g: g, turns: turns, firsts: firsts, before: g.LastVariable()}
	copies := l.makeCarries()
	l.counter = newCounter(g)
	l.since = g.LastVariable()
	l.record(turn)
	l.until = g.LastVariable()
	if l.leaks.Any {
		l.noteSources(copies)
	}
	if uses(l.turn, l.counter) || uses(l.end, l.counter) {
		restore := g.Stage("counter")
		l.start = append(l.start, g.RecordSteps(func() { lower.Fill(g, l.counter.View, l.counter.Number(0)) })...)
		restore()
	}
	l.repeat = g.Repeat(turns, g.Body("", slices.Concat(l.turn, l.end), l.since))
	return l.emit()
}

// makeCarries returns the copy that fills each carry, or nil for an empty one.
func (l *loop) makeCarries() []*ipu.Program {
	g, copies := l.g, make([]*ipu.Program, len(l.firsts))
	defer g.Stage("carry")()
	for k, first := range l.firsts {
		first.Use()
		l.carried = append(l.carried, lower.ResultBeside(g, first.DType(), first.Shape(), first))
		if first.Len() > 0 {
			copies[k] = lower.CopyProgram(g, first.View, l.carried[k].View)
			l.start = append(l.start, copies[k])
		}
	}
	return copies
}

func newCounter(g *graph.Graph) *graph.Tensor {
	defer g.Stage("counter")()
	return g.NewResult(dtype.Uint32, nil, layout.OneTile(1, g.Tiles.End-1), reason.OneTile)
}

func (l *loop) record(turn Turn) {
	g, userSteps := l.g, 0
	steps := g.RecordSteps(func() {
		g.OpenBody.KeepsTape = slices.ContainsFunc(l.firsts, isFloat)
		for k, t := range l.carried {
			l.carries = append(l.carries, g.NewParameter(t.View, l.firsts[k]))
		}
		l.nexts = turn(ops.StopGrad(l.counter), slices.Clone(l.carries))
		l.route, l.leaks = autodiff.RouteThrough(g, l.nexts), g.LeaksOf(l.nexts)
		userSteps = len(g.OpenBody.Steps)
		carryOver(g, l.nexts, l.carried)
		// A loop that never looks at its counter needs none.
		if uses(g.OpenBody.Steps, l.counter) {
			defer g.Stage("count")()
			ops.UpdateWith(l.counter, ops.Adding, l.counter.Number(1))
		}
	})
	l.turn, l.end = steps[:userSteps:userSteps], steps[userSteps:]
}

func isFloat(t *graph.Tensor) bool { return t.DType().IsFloat() }

func uses(steps []*ipu.Program, t *graph.Tensor) (used bool) {
	for _, p := range steps {
		p.EachUse(func(u ipu.Use) { used = used || u.Variable == t.View.Variable() })
	}
	return used
}

// carryOver copies each next value to its carry, as if all at once.
func carryOver(g *graph.Graph, nexts, carried []*graph.Tensor) {
	defer g.Stage("carry")()
	defer graph.Swap(&g.OffTape, true)()
	nexts = slices.Clone(nexts)
	for k, t := range nexts {
		if slices.ContainsFunc(carried[:k], func(earlier *graph.Tensor) bool { return earlier.View.Shares(t.View) }) {
			nexts[k] = ops.Clone(t)
		}
	}
	for k, t := range nexts {
		if !t.View.Same(carried[k].View) {
			lower.EmitCopy(g, t.View, carried[k].View)
		}
	}
}

// inputs lists all that the carries depend on.
func (l *loop) inputs() []*graph.Tensor { return slices.Concat(l.firsts, l.route.OuterEnds()) }

// noteSources lets the tape tell where a carry came from, when the body writes it into a variable.
func (l *loop) noteSources(copies []*ipu.Program) {
	for k, p := range copies {
		if p != nil {
			l.g.NoteAssignments(p, graph.NewAssignment(l.carried[k:k+1], l.inputs()))
		}
	}
}

func (l *loop) emit() []*graph.Tensor {
	g, inputs := l.g, l.inputs()
	var gradient *gradient
	if !g.OffTape && slices.ContainsFunc(inputs, (*graph.Tensor).OnTape) {
		gradient = prepareGradient(l)
	}
	for _, p := range l.start {
		g.Emit(p)
	}
	leaks := l.leaks.Outside(g)
	g.Emit(l.repeat)
	if len(l.firsts) == 0 {
		return nil
	}

	results := l.carried
	if gradient != nil {
		// The gradient uses the carries' storage again.
		results = make([]*graph.Tensor, len(l.carried))
		for k, t := range l.carried {
			results[k] = g.Untaped(func() *graph.Tensor {
				return g.Staged("result", func() *graph.Tensor { return ops.Clone(t) })
			})
		}
	}
	read := l.outerReads(l.stepsFor(storageOf(l.carried), false))
	for _, t := range results {
		leaks.PassTo(t, read)
	}
	if gradient == nil {
		return g.DeriveJointly(results, inputs, nil)
	}
	return g.DeriveEach(results, inputs, gradient.sources(), gradient.back, gradient.needs()...)
}
