package fn

import (
	"cmp"
	"maps"
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// gradient is what a recording keeps for its backward functions.
type gradient struct {
	reads   values  // of the backward function
	sources [][]int // for each result, the inputs that its gradient reaches

	// Under fr.recompute, the replay makes those again.
	replaySteps   []*ipu.Program
	keptForReplay values
	replay        *ipu.Function

	backwards []*backward
}

// values is some variables that must hold what they held in a call, by where a call gets that from.
type values struct {
	own        []*views.Variable // saved by the call
	parameters []int             // copied again from the arguments
	captured   []*views.Variable // still there
}

// backward is the gradient's code, for calls that want the gradients of no other inputs than these.
// It follows only the results that have a gradient, as zeros through another could meet an infinite slope.
type backward struct {
	code  *ipu.Function
	ups   []*graph.Tensor // its parameters, by result; nil for one that has no gradient
	wants []bool          // by input
	grads []*graph.Tensor // by input
}

// planGradient is called at the end of the recording, whose steps log holds.
func (r *recording) planGradient(log *graph.Region) {
	ends := slices.Concat(r.parameters, r.route.OuterEnds())
	for _, result := range r.results {
		r.gradient.sources = append(r.gradient.sources, r.route.Reaches(result, ends))
	}
	needed := variableSet{}
	for _, v := range r.route.Reads {
		needed[v] = true
	}
	r.gradient.reads = r.sortValues(needed)
	// Code that is stored once is called whole, so a replay goes on to the results.
	results := variableSet{}
	if len(r.gradient.reads.own) > 0 {
		for _, t := range r.results {
			t.View.EachVariable(func(v *views.Variable) { results[v] = true })
		}
	}
	r.gradient.replaySteps = log.Remake(needed, results)
	r.gradient.keptForReplay = r.sortValues(needed)
}

func (r *recording) sortValues(needed variableSet) values {
	parameters := map[*views.Variable]int{}
	for i, t := range r.parameters {
		parameters[t.View.Variable()] = i
	}
	var sorted values
	for _, v := range slices.SortedFunc(maps.Keys(needed), func(a, b *views.Variable) int {
		return cmp.Compare(a.ID, b.ID)
	}) {
		i, isParameter := parameters[v]
		switch {
		case isParameter && !r.written[v]:
			sorted.parameters = append(sorted.parameters, i)
		case r.owns(v):
			sorted.own = append(sorted.own, v)
		default:
			// If the function writes it, that is before the use, or the route is refused.
			sorted.captured = append(sorted.captured, v)
		}
	}
	return sorted
}

func (c *call) values() values {
	if c.recomputes {
		return c.gradient.keptForReplay
	}
	return c.gradient.reads
}

// needs lists the tensors whose values must last until the call's gradient.
func (c *call) needs() []*graph.Tensor {
	needs := slices.Clone(c.saved)
	for _, i := range c.values().parameters {
		needs = append(needs, c.args[i])
	}
	for _, v := range c.values().captured {
		needs = append(needs, c.g.TensorOf(v))
	}
	return needs
}

// back adds the call of the gradient's function. It returns the gradients of the call's inputs.
func (c *call) back(ups []*graph.Tensor) []*graph.Tensor {
	g := c.g
	c.requireNoResultUpdated()
	if c.saved == nil {
		saved, saving := c.withSaving()
		g.Replace(c.program, saving)
		ipu.Set(g.Graph, &c.saved, saved)
	}
	b := c.backwardFor(ups)

	var in, out lower.Copies
	for i, v := range c.values().own {
		in.Add(c.saved[i].View, lower.Whole(v))
	}
	for _, i := range c.values().parameters {
		in.Add(c.args[i].View, c.parameters[i].View)
	}
	for i, parameter := range b.ups {
		if parameter != nil {
			in.Add(ups[i].View, parameter.View)
		}
	}
	grads := make([]*graph.Tensor, len(b.grads))
	for i, grad := range b.grads {
		if grad != nil && c.wants(i) {
			grads[i] = lower.ResultBeside(g, grad.DType(), grad.Shape(), grad)
			out.Add(grad.View, grads[i].View)
		}
	}
	steps := staged(g, "arguments", &in)
	if c.recomputes && len(c.gradient.replaySteps) > 0 {
		steps = append(steps, g.Parent(ipu.Block, "recompute", g.Call(c.replay())))
	}
	steps = slices.Concat(steps, []*ipu.Program{g.Call(b.code)}, staged(g, "results", &out))
	g.EmitUnnoticed(sequence(g, steps))
	noteCalls(g, steps)
	return grads
}

func staged(g *graph.Graph, stage string, copies *lower.Copies) []*ipu.Program {
	defer g.Stage(stage)()
	return copies.Programs(g)
}

// requireNoResultUpdated fails if the function overwrites an argument that has a gradient to pass on.
func (c *call) requireNoResultUpdated() {
	for i, arg := range c.args {
		if c.updates(c.parameters[i]) && arg.Tape != nil && !arg.IsVariable() {
			arg.Blame(fault.New("gradients do not pass through the function called at %s, "+
				"which has overwritten a result in place",
				c.origin.Source)).WithFix("return a new tensor from the function instead").Throw()
		}
	}
}

// wants reports whether an input needs its gradient. The arguments come first, then the captured tensors.
func (c *call) wants(input int) bool { return input >= len(c.args) || c.args[input].OnTape() }

func (r *recording) replay() *ipu.Function {
	if d := &r.gradient; d.replay == nil {
		body := r.g.Body(r.name, d.replaySteps, r.since, r.route.Reads...)
		ipu.Set(r.g.Graph, &d.replay, &ipu.Function{Body: body, FirstCall: r.code.FirstCall})
	}
	return r.gradient.replay
}

// backwardFor records the gradient's code, unless some that gives all that this call wants is there.
func (c *call) backwardFor(ups []*graph.Tensor) *backward {
	g, ends := c.g, slices.Concat(c.parameters, c.route.OuterEnds())
	wants := make([]bool, len(ends))
	var wanted []*graph.Tensor
	for i, t := range ends {
		wants[i] = c.wants(i)
		if wants[i] {
			wanted = append(wanted, t)
		}
	}
	for _, b := range c.gradient.backwards {
		if b.takes(ups) && b.gives(wants) {
			return b
		}
	}

	b, since := &backward{wants: wants, ups: make([]*graph.Tensor, len(ups))}, g.LastVariable()
	steps := g.RecordSteps(func() {
		var roots, seeds []*graph.Tensor
		for i, result := range c.results {
			if ups[i] != nil {
				b.ups[i] = lower.ResultBeside(g, result.DType().Widened(), result.Shape(), result)
				roots, seeds = append(roots, result), append(seeds, b.ups[i])
			}
		}
		grads := c.route.From(roots).Toward(wanted).Follow(g, func() []*graph.Tensor { return seeds })
		for _, t := range ends {
			b.grads = append(b.grads, grads[t])
		}
	})
	c.route.RequireOnlyReads(steps, func(v *views.Variable) bool { return c.owns(v) })
	var outlasting []*views.Variable
	for _, grad := range b.grads {
		if grad != nil {
			grad.View.EachVariable(func(v *views.Variable) { outlasting = append(outlasting, v) })
		}
	}
	body := g.Body(origin.JoinNames(c.name, "grad"), steps, since, outlasting...)
	b.code = &ipu.Function{Body: body, FirstCall: c.code.FirstCall}
	g.NoteScratch(since, g.LastVariable())
	ipu.Set(g.Graph, &c.gradient.backwards, append(slices.Clip(c.gradient.backwards), b))
	return b
}

func (b *backward) takes(ups []*graph.Tensor) bool {
	return slices.EqualFunc(b.ups, ups, func(x, y *graph.Tensor) bool { return (x == nil) == (y == nil) })
}

func (b *backward) gives(wants []bool) bool {
	for i, wanted := range wants {
		if wanted && !b.wants[i] {
			return false
		}
	}
	return true
}
