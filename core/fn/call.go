package fn

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
)

// call is one call of a recording.
type call struct {
	*recording
	origin  origin.Origin
	args    []*graph.Tensor
	program *ipu.Program

	// recomputes says that the gradient runs the function again, from the arguments.
	recomputes bool
	saved      []*graph.Tensor // nil until the call makes them; see withSaving
}

func (r *recording) call(args []*graph.Tensor) []*graph.Tensor {
	g := r.g
	r.requireSeparate(args)
	defer graph.Swap(&g.Origin.Scope, origin.JoinNames(g.Origin.Scope, r.name))()
	c := &call{recording: r, origin: g.Origin, args: args, recomputes: g.Recomputing()}
	inputs := slices.Concat(args, r.route.OuterEnds())
	onTape := !g.OffTape && slices.ContainsFunc(inputs, (*graph.Tensor).OnTape)

	steps := append(c.copyIn(), g.Call(r.code))
	results, copyOut := c.copyOut()
	c.program = sequence(g, append(steps, copyOut...))
	// In a body, the saving is added only if a backward comes.
	if onTape && !g.CanReplace() {
		c.saved, c.program = c.withSaving()
	}
	g.EmitKept(c.program)
	noteCalls(g, steps, copyOut)

	leaks := r.leaks.Outside(g)
	for _, t := range results {
		leaks.PassTo(t, r.captured)
	}
	if !onTape {
		return g.DeriveJointly(results, inputs, nil)
	}
	sources := make([][]*graph.Tensor, len(results))
	for i, places := range r.gradient.sources {
		for _, place := range places {
			sources[i] = append(sources[i], inputs[place])
		}
	}
	return g.DeriveEach(results, inputs, sources, c.back, c.needs()...)
}

// noteCalls lets the views charge the steps of the functions that some programs call to this call.
func noteCalls(g *graph.Graph, programs ...[]*ipu.Program) {
	steps := slices.Concat(programs...)
	copying := slices.IndexFunc(steps, func(p *ipu.Program) bool { return p.Step != nil })
	for _, p := range steps {
		if p.Type == ipu.Block {
			p = p.Children[0]
		}
		if p.Function != nil && copying >= 0 {
			call := ipu.StoredCall{Function: p.Function, Origin: g.Origin, Witness: steps[copying].Step}
			ipu.Set(g.Graph, &g.StoredCalls, append(g.StoredCalls, call))
		}
	}
}

// sequence groups steps without showing the group.
func sequence(g *graph.Graph, steps []*ipu.Program) *ipu.Program {
	p := g.Parent(ipu.Sequence, "", steps...)
	p.Inline = true
	return p
}

func (c *call) copyIn() []*ipu.Program {
	g := c.g
	defer g.Stage("arguments")()
	var copies lower.Copies
	var assignments []graph.Assignment
	for i, arg := range c.args {
		parameter := c.parameters[i]
		v := parameter.View.Variable()
		if !c.read[v] && !c.written[v] {
			continue
		}
		if arg.IsLazy() {
			arg.UseAs(v.Placement().Reason, func() *layout.Layout { return g.LayoutOf(parameter.View) })
		}
		arg.Use()
		copies.Add(arg.View, parameter.View)
		if c.leaks.Any || c.updates(parameter) {
			assignments = append(assignments, graph.NewAssignment(c.parameters[i:i+1], c.args[i:i+1]))
		}
	}
	return noted(g, copies.Programs(g), assignments)
}

// copyOut copies the results, and the arguments that were updated.
func (c *call) copyOut() (results []*graph.Tensor, steps []*ipu.Program) {
	g := c.g
	defer g.Stage("results")()
	var copies, updates lower.Copies
	for _, t := range c.results {
		result := lower.ResultBeside(g, t.DType(), t.Shape(), t)
		copies.Add(t.View, result.View)
		results = append(results, result)
	}
	var assignments []graph.Assignment
	for i, parameter := range c.parameters {
		if c.updates(parameter) {
			updates.Add(parameter.View, c.args[i].View)
			assignments = append(assignments, graph.NewCopyBack(c.args[i], parameter))
		}
	}
	return results, slices.Concat(copies.Programs(g), noted(g, updates.Programs(g), assignments))
}

func noted(g *graph.Graph, copies []*ipu.Program, assignments []graph.Assignment) []*ipu.Program {
	if len(copies) > 0 && len(assignments) > 0 {
		g.NoteAssignments(copies[0], assignments...)
	}
	return copies
}

// withSaving is the call followed by copies of what its gradient needs and the next call overwrites.
func (c *call) withSaving() ([]*graph.Tensor, *ipu.Program) {
	g := c.g
	defer graph.Swap(&g.Origin, c.origin)()
	defer g.Stage("save")()
	saved := []*graph.Tensor{}
	var copies lower.Copies
	for _, v := range c.values().own {
		saved = append(saved, g.NewTensor(lower.CloneStorage(g, v)))
		copies.Add(lower.Whole(v), saved[len(saved)-1].View)
	}
	return saved, sequence(g, append([]*ipu.Program{c.program}, copies.Programs(g)...))
}
