package pipeline

import (
	"maps"
	"slices"

	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// findRoute is called at the end of the stage's body.
func (s *stage) findRoute() {
	s.route = autodiff.RouteThroughViews(s.g, s.results)
	s.lost = map[*graph.Tensor]origin.Origin{}
	for _, t := range s.results {
		maps.Copy(s.lost, t.LostWrites())
	}
}

// backFromLoss adds the last stage's backward pass to its body.
func (s *stage) backFromLoss() {
	if len(s.results) != 1 || !s.results[0].DType().IsFloat() {
		fault.New("with an optimizer, the last stage must return the loss, which is one float tensor").Throw()
	}
	loss := s.results[0]
	if loss.Len() != 1 {
		loss.Blame(fault.New("the loss must be a scalar, but the last stage returns the shape %s",
			host.FormatShape(loss.Shape()))).WithFix("return its mean()").Throw()
	}
	if !loss.RequiresGrad {
		loss.Blame(fault.New("the loss depends on no variable that requires grad")).
			WithFix("make it from a float variable, and return what each stage makes to the next").Throw()
	}
	s.follow(s.route, func() []*graph.Tensor {
		return []*graph.Tensor{ops.Full(s.g, loss.Shape(), loss.Number(s.Optimizer.LossScale()))}
	})
}

// follow adds the steps of a stage's backward pass. Each variable's gradient goes straight into its accumulator,
// and the parameters' go into the outbox.
func (s *stage) follow(route *autodiff.Route, seeds func() []*graph.Tensor) {
	g, wanted := s.g, slices.Clone(s.parameters)
	for _, t := range route.OuterEnds() {
		if t.Body == nil {
			s.startAccumulator(t)
			wanted = append(wanted, t)
		} else if t.Tape != nil {
			t.Blame(fault.New("%s uses a result that was made from variables before the pipeline, "+
				"and would not follow their updates",
				s.name())).WithFix("make it in the stage, or use its stopGrad()").Throw()
		}
	}
	route.RequireNoneLost(s.lost)
	grads := route.Toward(wanted).Accumulating(s.accumulators, s.accumulate).Follow(g, seeds)

	defer graph.Swap(&g.Origin.Backward, true)()
	found := make([]*graph.Tensor, len(s.parameters))
	for i, t := range s.parameters {
		found[i] = grads[t]
	}
	s.gradOutbox = s.boxesFor(found, "gradient outbox")
	defer g.Stage("send gradient")()
	var copies lower.Copies
	addCopies(&copies, found, s.gradOutbox)
	for _, p := range copies.Programs(g) {
		g.Emit(p)
	}
}

// recordBackward records the other stages' backward phases, from the last to the first that gets a gradient.
func (b *builder) recordBackward() {
	for i := len(b.stages) - 2; i >= 0; i-- {
		from := b.stages[i+1].gradOutbox
		if !slices.ContainsFunc(from, func(t *graph.Tensor) bool { return t != nil }) {
			break
		}
		b.stages[i].recordBackward(from)
	}
	if len(b.trained) == 0 {
		fault.New("the loss depends on no variable that requires grad").WithFix("make it from a float variable").Throw()
	}
	for _, s := range b.stages {
		for _, t := range b.trained {
			autodiff.RequireNotLost(t, s.lost)
		}
	}
	slices.SortFunc(b.trained, func(x, y *graph.Tensor) int { return x.Order - y.Order })
}

func (s *stage) recordBackward(from []*graph.Tensor) {
	g := s.g
	defer s.enter()()
	restore := graph.Swap(&g.Origin.Backward, true)
	s.gradInbox = s.mirrorAll(from, "gradient inbox")
	restore()
	var roots, seeds []*graph.Tensor
	for i, seed := range s.gradInbox {
		if seed != nil {
			roots, seeds = append(roots, s.results[i]), append(seeds, seed)
		}
	}
	gradient := g.RecordSteps(func() { s.follow(s.route.From(roots), func() []*graph.Tensor { return seeds }) })
	s.route.RequireOnlyReads(gradient, s.owns)
	unstash := s.stashValues(s.neededBy(gradient))
	s.backward = slices.Concat(unstash, gradient)
}

// neededBy lists the stage's own values that its backward pass reads.
func (s *stage) neededBy(gradient []*ipu.Program) []*views.Variable {
	read := map[*views.Variable]bool{}
	for _, p := range gradient {
		p.EachUse(func(u ipu.Use) { read[u.Variable] = read[u.Variable] || u.Read })
	}
	var needed []*views.Variable
	written := s.outerWrites()
	for _, v := range s.route.Reads {
		if read[v] && s.owns(v) && v.Len > 0 {
			needed = append(needed, v)
		} else if writer := written[v]; read[v] && writer != nil {
			fault.New("the gradient of %s needs the value of %s, which the next micro batch overwrites at %s",
				s.name(), v.Name, writer.Origin.Source).
				WithFix("use a clone() of it, made in a part of the stage that is not recomputed").Throw()
		}
	}
	return needed
}

func (b *builder) startAccumulator(t *graph.Tensor) {
	if b.accumulators[t] != nil {
		return
	}
	g := b.g
	defer graph.Swap(&g.Tiles, g.Target.AllTiles())()
	defer graph.Swap(&g.Origin.Backward, true)()
	defer g.Stage(t.Title() + "/gradient")()
	sum := b.keep(lower.ResultBeside(g, t.DType().Widened(), t.Shape(), t))
	sum.Body = nil // the stages share it
	b.atStart(func() {
		lower.Fill(g, sum.View, sum.Number(0))
		if t.Len() > 0 {
			g.NoteBackward([]*graph.Tensor{t}) // after a run, an earlier grad() is out of date
		}
	})
	b.accumulators[t] = sum
	b.trained = append(b.trained, t)
}

// manyMicroBatches is the count above which rounding each float16 sum to nearest would lose over 1% of a gradient.
const manyMicroBatches = 16

// accumulate is called with a function that adds a share of a gradient to its accumulator, times a factor.
func (b *builder) accumulate(add func(factor *graph.Tensor)) {
	g := b.g
	defer graph.Swap(&g.Mode.Stochastic, g.Mode.Stochastic || b.MicroBatches > manyMicroBatches)()
	defer g.Stage("accumulate")()
	add(g.Immediate(1/float64(b.MicroBatches), dtype.Float32))
}

func (b *builder) update() {
	grads := make([]*graph.Tensor, len(b.trained))
	for i, t := range b.trained {
		grads[i] = b.accumulators[t]
	}
	defer graph.Swap(&b.g.Origin.Op, "update")()
	b.Optimizer.Update(b.trained, grads)
}
