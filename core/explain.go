package core

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/program"
	"frepl/ipu"
	"frepl/ipu/inspect"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Named is a tensor under a top-level name, which views prefer to the name of the op that made it.
type Named struct {
	Name   string
	Tensor *graph.Tensor
}

func observe(g *graph.Graph, names []Named) *inspect.Observer {
	g.Refresh(nil)
	o := g.Inspector.Observe()
	for _, named := range names {
		t := named.Tensor
		if v := t.View.Variable(); v != nil && t.Name == "" && t.Kind() != "view" && o.Names[v] == "" {
			o.Names[v] = named.Name
		}
	}
	return o
}

// Liveness follows one tile's memory through the program in which it peaks.
func (e *Engine) Liveness(tile int, names []Named) (live profile.Liveness, err error) {
	err = graph.Caught(func() { live = observe(e.session.Live, names).Liveness(e.session.Live.CheckTile(tile)) })
	return live, err
}

// Schedule is every superstep, with what each tile does in it.
func (e *Engine) Schedule(names []Named) profile.Schedule {
	schedule := observe(e.session.Live, names).Schedule()
	if read := e.session.Live.Device.Waiting(); read != nil {
		schedule.Waiting = read.Label
	}
	return schedule
}

// Dataflow is the calls of ops that are wanted, and what each reads.
func (e *Engine) Dataflow(wanted func(profile.Place) bool, names []Named) []profile.Operation {
	o := observe(e.session.Live, names)
	return o.Dataflow(func(s *ipu.Step) bool { return wanted(o.Place(s)) })
}

// TensorDataflow is the calls that t's value comes from. For a tensor that no step writes, it is those that read it.
func TensorDataflow(t *graph.Tensor, names []Named) (ops []profile.Operation, err error) {
	err = graph.Caught(func() {
		g, wanted := t.RequireLive(), usedBy(t)
		if ancestors := stepsIn(g.Ancestry(t.View)); len(ancestors) > 0 {
			wanted = func(s *ipu.Step) bool { return ancestors[s] }
		}
		ops = observe(g, names).Dataflow(wanted)
	})
	return ops, err
}

// ProgramDataflow is the calls that make up the program.
func ProgramDataflow(p *program.Program, names []Named) (ops []profile.Operation, err error) {
	err = graph.Caught(func() {
		steps := stepsIn(p.Root)
		ops = observe(p.Token.Require("program"), names).Dataflow(func(s *ipu.Step) bool { return steps[s] })
	})
	return ops, err
}

func stepsIn(p *ipu.Program) map[*ipu.Step]bool {
	steps := map[*ipu.Step]bool{}
	p.EachStep(func(s *ipu.Step) { steps[s] = true })
	return steps
}

// usedBy tells whether a step reads or writes any of t's storage.
func usedBy(t *graph.Tensor) func(*ipu.Step) bool {
	own := map[*views.Variable]bool{}
	t.View.EachVariable(func(v *views.Variable) { own[v] = true })
	return func(s *ipu.Step) bool {
		return slices.ContainsFunc(s.Uses, func(u ipu.Use) bool { return own[u.Variable] })
	}
}

// Lanes is that part of the Schedule.
func (e *Engine) Lanes() []profile.Lane { return e.session.Live.Device.Counts.Lanes() }
