package program

import (
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// PausedRun is a call of run that has queued its inputs, and leaves the running to the debugger.
type PausedRun struct {
	session  *graph.Session
	graph    *graph.Graph // nil until a run has been called
	Pass     *device.Pass
	given    givenInputs
	outputs  func() runOutputs
	finished bool
}

// PauseNextRun makes the next call of fr.run or a program's run return at once, paused before its first step.
// When the pass has finished, the next call of fr.run returns that pass's outputs, and runs nothing.
func PauseNextRun(session *graph.Session) *PausedRun {
	r := &PausedRun{session: session}
	session.Pause = r
	return r
}

// pausedRun is nil unless the debugger is in use.
func pausedRun(g *graph.Graph) *PausedRun {
	r, _ := g.Session.Pause.(*PausedRun)
	return r
}

// Awaits reports whether the paused pass has yet to make a variable of g.
func (r *PausedRun) Awaits(g *graph.Graph, v *views.Variable) bool {
	return r.graph == g && !r.finished && r.Pass.Awaits(v)
}

// pauses hands a run that is ready to start to the debugger, if that has asked for it.
func pauses(g *graph.Graph, program *ipu.Program, given givenInputs, outputs func() runOutputs) bool {
	r := pausedRun(g)
	if r != nil {
		r.graph, r.Pass = g, g.Device.BeginPass(program)
		r.given, r.outputs = given, outputs
	}
	return r != nil
}

// pausedOutputs is what a call of run returns in place of running, once a paused pass has finished.
func pausedOutputs(g *graph.Graph) (outputs runOutputs, finished bool) {
	if r := pausedRun(g); r != nil && r.finished {
		r.Forget()
		return r.outputs(), true
	}
	requireNoPause(g)
	return nil, false
}

func requireNoPause(g *graph.Graph) {
	if r := pausedRun(g); r != nil && r.Begun() {
		fault.New("a pass is paused, so no other can start").
			WithFix(":continue finishes it, and :undo abandons it").Throw()
	}
}

// Begun reports whether a run has been called.
func (r *PausedRun) Begun() bool { return r.Pass != nil }

// Failed reports whether a step has failed, so that the pass cannot go on.
func (r *PausedRun) Failed() bool { return r.Pass.Failed() }

// Forget lets runs be runs again. A pass that has begun must have finished, or its cell must be undone.
func (r *PausedRun) Forget() { r.session.Pause = nil }

// Has reports whether the pass's program has a superstep that is wanted.
func (r *PausedRun) Has(wanted func(profile.Place) bool) (found bool) {
	o := r.graph.Inspector.Observe()
	r.Pass.Program().EachStep(func(s *ipu.Step) { found = found || s.Cost.Cycles > 0 && wanted(o.Place(s)) })
	return found
}

// Advance runs up to and including the next superstep for which stop is true, or with a nil stop to the end.
func (r *PausedRun) Advance(stop func(profile.Place) bool) (finished bool, err error) {
	g := r.graph
	var stopAt func(*ipu.Step) bool
	if o := g.Inspector.Observe(); stop != nil {
		stopAt = func(s *ipu.Step) bool { return stop(o.Place(s)) }
	}
	defer graph.Swap(&streamsOf(g).inPass, true)()
	defer graph.Swap(&streamsOf(g).inProgram, r.Pass.Program() != g.Main)()
	err = graph.Caught(func() {
		var waiting *ipu.Program
		r.finished, waiting = r.Pass.Advance(stopAt)
		requireFinished(r.graph, waiting)
		if r.finished {
			defer r.given.drop()
			r.given.requireRead()
		}
	})
	return r.finished, err
}
