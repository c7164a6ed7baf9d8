package core

import (
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/profile"
)

// PausedRun is a call of run that has queued its inputs, and leaves the running to the debugger.
type PausedRun struct {
	engine   *Engine
	graph    *Graph // nil until a run has been called
	pass     *ipu.Pass
	outputs  func() runOutputs
	finished bool
}

// PauseNextRun makes the next call of fr.run or a program's run return at once, paused before its first step.
// When the pass has finished, the next call of fr.run returns that pass's outputs, and runs nothing.
func (e *Engine) PauseNextRun() *PausedRun {
	e.paused = &PausedRun{engine: e}
	return e.paused
}

// pauses hands a run that is ready to start to the debugger, if that has asked for it.
func (g *Graph) pauses(program *ipu.Program, outputs func() runOutputs) bool {
	r := g.engine.paused
	if r != nil {
		r.graph, r.pass, r.outputs = g, g.device.BeginPass(program), outputs
	}
	return r != nil
}

// pausedOutputs is what a call of run returns in place of running, once a paused pass has finished.
func (g *Graph) pausedOutputs() (outputs runOutputs, finished bool) {
	if r := g.engine.paused; r != nil && r.finished {
		r.Forget()
		return r.outputs(), true
	}
	g.requireNoPause()
	return nil, false
}

func (g *Graph) requireNoPause() {
	if r := g.engine.paused; r != nil && r.Begun() {
		fault.New("a pass is paused, so no other can start").WithFix(":continue finishes it, and :undo abandons it").Throw()
	}
}

// notYetMade is the error for a result that main has yet to make during a pause, or else nil.
func (g *Graph) notYetMade(v *ipu.Variable) *fault.Error {
	if r := g.engine.paused; r == nil || r.graph != g || r.finished || !r.pass.Awaits(v) {
		return nil
	}
	return fault.New("the result of %s at %s is not made yet: a pass is paused before it", v.Origin.Op, v.Origin.Source).WithFix("go on with :next or :continue")
}

// requireMade stops an op that is run during a pause from reading a stale or missing result.
func (g *Graph) requireMade(p *ipu.Program) {
	if g.engine.paused == nil {
		return
	}
	p.EachUse(func(u ipu.Use) {
		if why := g.notYetMade(u.Variable); why != nil {
			why.Throw()
		}
	})
}

// Begun reports whether a run has been called.
func (r *PausedRun) Begun() bool { return r.pass != nil }

// Failed reports whether a step has failed, so that the pass cannot go on.
func (r *PausedRun) Failed() bool { return r.pass.Failed() }

// Forget lets runs be runs again. A pass that has begun must have finished, or its cell must be undone.
func (r *PausedRun) Forget() { r.engine.paused = nil }

// Has reports whether the pass's program has a superstep that is wanted.
func (r *PausedRun) Has(wanted func(profile.Place) bool) (found bool) {
	o := r.graph.Observe()
	r.pass.Program().EachStep(func(s *ipu.Step) { found = found || s.Cost.Cycles > 0 && wanted(o.Place(s)) })
	return found
}

// Advance runs up to and including the next superstep for which stop is true, or with a nil stop to the end.
func (r *PausedRun) Advance(stop func(profile.Place) bool) (finished bool, err error) {
	g := r.graph
	var stopAt func(*ipu.Step) bool
	if o := g.Observe(); stop != nil {
		stopAt = func(s *ipu.Step) bool { return stop(o.Place(s)) }
	}
	defer swap(&g.streams.inPass, true)()
	defer swap(&g.streams.inProgram, r.pass.Program() != g.Main)()
	err = caught(func() {
		var waiting *ipu.Program
		r.finished, waiting = r.pass.Advance(stopAt)
		r.graph.requireFinished(waiting)
	})
	return r.finished, err
}

// Pause describes where the pass stands.
func (r *PausedRun) Pause(names []Named) profile.Pause { return r.engine.observe(names).Pause(r.pass) }

// Tile describes one tile's part in the latest superstep, and what it holds now.
func (r *PausedRun) Tile(tile int, names []Named) profile.TileStep {
	return r.engine.observe(names).TileStep(r.pass, tile)
}
