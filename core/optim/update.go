package optim

import (
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// update is one update of a site's variables.
type update struct {
	*site
	gradOf  map[*graph.Tensor]*graph.Tensor
	lr      *graph.Tensor
	scalars []*graph.Tensor
	waiting []directed // the earlier stretches of a variable whose step is scaled to its norm
}

// directed is a segment, and the direction in which it moves.
type directed struct {
	segment
	direction *graph.Tensor
}

func (s *site) update(gradOf map[*graph.Tensor]*graph.Tensor) {
	g := s.g
	defer graph.Swap(&g.Tiles, s.tiles)()
	u := &update{site: s, gradOf: gradOf, lr: resolveRate(g, "lr", s.lr)}
	if at := u.lr; !at.IsImmediate() && !g.LayoutOf(at.View).Within(s.tiles) {
		u.lr = g.Staged("lr", func() *graph.Tensor { return ops.Clone(at) }) // it crosses the links once
	}
	restore := g.Stage("count")
	u.scalars = s.rule.scalars(s.count)
	restore()
	hasCode := map[string]bool{}
	for _, p := range s.parts {
		restore, before := g.Stage(p.title()), len(g.Steps())
		if p.inPlace {
			u.inPlace(p)
		} else {
			u.inStages(p)
		}
		restore()
		// As in PopART, the updates of parts that have one form are calls of the same code.
		form := p.form()
		for _, step := range g.Steps()[before:] {
			step.Repeats = hasCode[form]
		}
		hasCode[form] = true
	}
}

func (u *update) gradScale() float64 { return 1 / (float64(u.g.Target.Replicas) * u.lossScale) }

// inPlace updates a variable and its state in one step.
func (u *update) inPlace(p *part) {
	t := p.segments[0].variable
	grad := u.gradOf[t]
	if u.g.Target.Replicas > 1 {
		grad = u.g.Staged("allReduce", func() *graph.Tensor { return ops.AllReduce(grad) })
	}
	grad.Use()
	rule, states, scale := u.rule, len(p.onChip), u.gradScale()
	updated := append([]*graph.Tensor{t}, p.onChip...)
	codelet := rule.codelet(t.DType())
	codelet.Updates = len(updated)
	codelet.Kernel = func(out, in [][]uint32, _ lower.Position) {
		weights, rest := kernel.Floats(out[0]), in[1+states:]
		rule.update(stretch{
			weights: weights, original: weights, state: floats(out[1:]),
			grads: kernel.Floats(rest[0]), gradScale: scale, scalars: firsts(rest[2:]),
		}, kernel.Floats(rest[1])[0], float32(rule.decayAfter()))
	}
	lower.MapTo(u.g, codelet, viewsOf(updated), slices.Concat(updated, []*graph.Tensor{grad, u.lr}, u.scalars))
}

// inStages finds the direction where the state is, and then brings that to the variables.
func (u *update) inStages(p *part) {
	g := u.g
	grad := u.summed(joined(p, func(t *graph.Tensor) *graph.Tensor { return u.gradOf[t] }))
	state, store := u.loadState(p)
	direction := u.direction(p, state, grad)
	store()
	if u.sharded {
		direction = ops.Flatten(g.Staged("allGather", func() *graph.Tensor { return ops.AllGather(direction) }))
	}
	at := 0
	for _, s := range p.segments {
		d := directed{s, ops.Slice(direction, 0, at, at+s.end-s.begin)}
		at += s.end - s.begin
		if !u.rule.scalesToNorm() {
			u.apply(d, u.lr)
			continue
		}
		u.waiting = append(u.waiting, d)
		if s.end == s.variable.Len() {
			u.applyScaled(u.waiting)
			u.waiting = nil
		}
	}
}

// joined is a part's elements of some tensors that have its variables' shapes.
func joined(p *part, tensorOf func(variable *graph.Tensor) *graph.Tensor) *graph.Tensor {
	stretches := make([]*graph.Tensor, len(p.segments))
	for i, s := range p.segments {
		stretches[i] = s.of(tensorOf(s.variable))
	}
	return ops.Concat(stretches[0].Graph, stretches, 0)
}

// summed is the sum over the replicas, or this replica's share of that.
func (u *update) summed(grad *graph.Tensor) *graph.Tensor {
	switch {
	case u.sharded:
		return u.g.Staged("reduceScatter", func() *graph.Tensor { return ops.ReduceScatter(grad) })
	case u.g.Target.Replicas > 1:
		return u.g.Staged("allReduce", func() *graph.Tensor { return ops.AllReduce(u.evenCopy(grad)) })
	}
	return grad
}

// loadState returns a part's state on the tiles, and what stores it again.
func (u *update) loadState(p *part) (state []*graph.Tensor, store func()) {
	if p.remote == nil {
		return p.onChip, func() {}
	}
	g, shape := u.g, p.remote[0].View.Shape
	defer g.Stage("load state")()
	rows := ops.Arange(g, shape[0], dtype.Uint32)
	var loaded []*graph.Tensor
	for _, buffer := range p.remote {
		padded := u.newEvenResult(u.stateDTypeOf(p), shape[0]*shape[1])
		g.Emit(buffer.Transfer(padded, rows, false))
		loaded = append(loaded, padded)
		state = append(state, ops.Slice(padded, 0, 0, u.shareOf(p)))
	}
	return state, func() {
		defer g.Stage("store state")()
		for i, buffer := range p.remote {
			g.Emit(buffer.Transfer(loaded[i], rows, true))
		}
	}
}

// direction updates the state, and returns the direction in float32.
func (u *update) direction(p *part, state []*graph.Tensor, grad *graph.Tensor) *graph.Tensor {
	g, rule, states, scale := u.g, u.rule, len(state), u.gradScale()
	original := grad.Number(0)
	if rule.readsWeights() {
		original = u.ownShare(joined(p, func(t *graph.Tensor) *graph.Tensor { return t }))
	}
	var direction *graph.Tensor
	if states > 0 {
		direction = lower.ResultBeside(g, dtype.Float32, grad.Shape(), state[0])
	} else {
		direction = u.newEvenResult(dtype.Float32, grad.Len())
	}
	codelet := rule.codelet(dtype.Float32)
	codelet.Updates = states
	codelet.Kernel = func(out, in [][]uint32, _ lower.Position) {
		// From weights of 0, a step of −1 leaves the direction. An output may be an input's array, so it is written
		// last.
		rest, moved := in[states:], make([]float32, len(out[states]))
		rule.update(stretch{
			weights: moved, state: floats(out[:states]), grads: kernel.Floats(rest[0]), gradScale: scale,
			original: kernel.Floats(rest[1]), scalars: firsts(rest[2:]),
		}, -1, 0)
		copy(kernel.Floats(out[states]), moved)
	}
	lower.MapTo(g, codelet, append(viewsOf(state), direction.View),
		slices.Concat(state, []*graph.Tensor{grad, original}, u.scalars))
	return direction
}

// ownShare is the elements of a vector that this replica updates.
func (u *update) ownShare(t *graph.Tensor) *graph.Tensor {
	if !u.sharded {
		return t
	}
	g, replicas := u.g, u.g.Target.Replicas
	defer g.Stage("own share")()
	if padding := (replicas - t.Len()%replicas) % replicas; padding > 0 {
		t = ops.Concat(g, []*graph.Tensor{t, ops.Zeros(g, []int{padding}, t.DType())}, 0)
	}
	return ops.Index(ops.StopGrad(ops.Reshape(t, []int{replicas, -1})), ops.RowIndex{Tensor: ops.ReplicaIndex(g)})
}

// apply does weight −= rate · (direction + decay · weight).
func (u *update) apply(d directed, rate *graph.Tensor) {
	g, t, decay := u.g, d.variable, float32(u.rule.decayAfter())
	defer g.Stage("apply")()
	codelet := lower.Elementwise{
		Name: "DecayAndStep", Flops: 4, Loop: cycles.ScaledAdd(g.Target.VectorWidth(dtype.Float32)),
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			weights := kernel.Floats(out[0])
			direction := kernel.Floats(in[1])
			lr := kernel.Floats(in[2])[0]
			for i, w := range weights {
				weights[i] = w - float32(lr*(direction[i]+float32(decay*w)))
			}
		},
	}
	if d.isWhole() {
		lower.Update(t, codelet, ops.Reshape(d.direction, t.Shape()), rate)
		return
	}
	// A stretch lies on a few tiles, which have no room for its direction.
	spread := u.evenCopy(d.of(t))
	lower.Update(spread, codelet, d.direction, rate)
	lower.EmitCopy(g, spread.View, d.rowsOf(t).View)
}

// applyScaled is LAMB's step for all the stretches of one variable.
func (u *update) applyScaled(stretches []directed) {
	g, decay := u.g, float32(u.rule.decayAfter())
	restore := g.Stage("trust ratio")
	var totals [2]*graph.Tensor // of the squares of the weights, and of the steps
	for _, d := range stretches {
		shape := d.direction.Shape()
		squares := []*graph.Tensor{
			lower.ResultBeside(g, dtype.Float32, shape, d.direction),
			lower.ResultBeside(g, dtype.Float32, shape, d.direction),
		}
		lower.MapTo(g, lower.Elementwise{
			Name: "LambSquares", Flops: 4, Loop: cycles.ScaledAdd(1), // guessed: twice a scaled add's time
			Kernel: func(out, in [][]uint32, _ lower.Position) {
				direction := kernel.Floats(in[1])
				for i, w := range kernel.Floats(in[0]) {
					step := direction[i] + float32(decay*w)
					out[0][i], out[1][i] = math.Float32bits(w*w), math.Float32bits(step*step)
				}
			},
		}, viewsOf(squares), []*graph.Tensor{d.of(d.variable), d.direction})
		for i, t := range squares {
			sum := ops.Reshape(ops.Sum(t, []int{0}), nil)
			if totals[i] != nil {
				sum = ops.Add(totals[i], sum)
			}
			totals[i] = sum
		}
	}
	rate := lower.Apply(g, lower.Elementwise{
		Name: "TrustRatio", Flops: 3, Loop: cycles.Binary(cycles.Div.For(dtype.Float32), dtype.Float32, false, false),
		Kernel: lower.FloatTripleKernel(func(rate, weights, steps, lr []float32) {
			ratio := 1.0
			if weights[0] > 0 && steps[0] > 0 {
				ratio = math.Sqrt(float64(weights[0]) / float64(steps[0]))
			}
			rate[0] = float32(ratio * float64(lr[0]))
		}),
	}, dtype.Float32, totals[0], totals[1], u.lr)
	restore()
	for _, d := range stretches {
		u.apply(d, rate)
	}
}

func viewsOf(tensors []*graph.Tensor) []views.View {
	list := make([]views.View, len(tensors))
	for i, t := range tensors {
		list[i] = t.View
	}
	return list
}

func floats(arrays [][]uint32) [][]float32 {
	list := make([][]float32, len(arrays))
	for i, words := range arrays {
		list[i] = kernel.Floats(words)
	}
	return list
}

// firsts is the values of some scalars, each of which has been broadcast to an array.
func firsts(arrays [][]uint32) []float32 {
	values := make([]float32, len(arrays))
	for i, words := range arrays {
		values[i] = math.Float32frombits(words[0])
	}
	return values
}
