package optim

import (
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

func (s AdamSettings) betas() (m, v float64) {
	return fraction("betaM", s.BetaM, 0.9), fraction("betaV", s.BetaV, 0.999)
}

func AdamStepSize(t *graph.Tensor, lr Rate, o AdamOptions) *graph.Tensor {
	g := t.Use()
	t.RequireNumeric()
	t.RequireRank("step", 0)
	t.RequireWritable()
	size := lower.ResultBeside(g, dtype.Float32, nil, t)
	countAdamSteps(t, size.View, lr, o.AdamSettings)
	return size
}

// countAdamSteps adds 1 to each of the counters, and writes their step sizes.
func countAdamSteps(t *graph.Tensor, sizes views.View, lr Rate, s AdamSettings) {
	counter := t.DType()
	betaM, betaV := s.betas()
	lower.MapTo(t.Graph, lower.Elementwise{
		Name: "AdamStepSize", Updates: 1, Flops: 7,
		Loop: powersLoop(),
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			for i, count := range in[0] {
				step, lr := counter.Number(count)+1, dtype.Float32.Number(in[1][i])
				out[0][i] = counter.Wrap(count + 1)
				if counter.IsFloat() {
					out[0][i] = math.Float32bits(float32(step))
				}
				size := lr * math.Sqrt(1-math.Pow(betaV, step)) / (1 - math.Pow(betaM, step))
				out[1][i] = math.Float32bits(float32(size))
			}
		},
	}, []views.View{t.View, sizes}, []*graph.Tensor{t, resolveRate(t.Graph, "lr", lr)})
}

func Adam(t, momentum, variance *graph.Tensor, stepSize Rate, o AdamOptions) {
	g, grad := t.Use(), gradientOf(t, o.Grad)
	grad.Use()
	t.RequireWritable()
	for i, state := range []*graph.Tensor{momentum, variance} {
		state.RequireFloat()
		state.RequireShape([]string{"momentum", "variance"}[i], t.Shape())
		state.RequireWritable()
		state.UseAs(reason.As(t.Title()), func() *layout.Layout { return g.LayoutOf(t.View) })
	}
	updated := []views.View{t.View, momentum.View, variance.View}
	if t.View.Shares(momentum.View) || t.View.Shares(variance.View) || momentum.View.Shares(variance.View) {
		if _, _, v, _, overlap := views.Overlap(updated); overlap {
			fault.New("the tensor, its momentum and its variance must not share elements, but they do in %s",
				v.Name).Throw()
		}
	}
	betaM, betaV := o.betas()
	rates := kernel.AdamRates{
		BetaM: float32(betaM), BetaV: float32(betaV), OneMinusBetaM: float32(1 - betaM),
		OneMinusBetaV: float32(1 - betaV),
		Epsilon:       1e-8, WeightDecay: float32(o.WeightDecay),
	}
	if o.Epsilon != nil {
		rates.Epsilon = float32(*o.Epsilon)
	}
	lower.MapTo(g, lower.Elementwise{
		Name: "Adam", Updates: 3, Flops: 14,
		Loop: cycles.Binary(cycles.Adam.For(t.DType()), t.DType(), true, false),
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			now := rates
			now.StepSize = math.Float32frombits(in[4][0])
			kernel.Adam(kernel.Floats(out[0]), kernel.Floats(out[1]), kernel.Floats(out[2]), kernel.Floats(in[3]), &now)
		},
	}, updated, []*graph.Tensor{t, momentum, variance, grad, resolveRate(g, "stepSize", stepSize)})
}

type adamState struct{ momentum, variance, step *graph.Tensor }

// adamStates holds the state that adamUpdate keeps for each variable.
type adamStates map[*graph.Tensor]adamState

// Moments lists the tensors in which adamUpdate keeps a value for each element of t.
func Moments(t *graph.Tensor) []*graph.Tensor {
	if state, known := (*graph.State[adamStates](t.Graph))[t]; known {
		return []*graph.Tensor{state.momentum, state.variance}
	}
	return nil
}

func AdamUpdate(g *graph.Graph, variables []*graph.Tensor, o AdamUpdateOptions) {
	if o.Grads != nil && len(o.Grads) != len(variables) {
		fault.New("there are %d variables and %d grads", len(variables), len(o.Grads)).Throw()
	}
	if len(variables) == 0 {
		return
	}
	states, sizes := make([]adamState, len(variables)), make([]*graph.Tensor, len(variables))
	var counters, sizeViews []views.View
	for i, t := range variables {
		if slices.Contains(variables[:i], t) {
			fault.New("%s is in the list twice", t.Title()).Throw()
		}
		states[i] = adamStateOf(g, t)
		sizes[i] = g.Staged(t.Title(), func() *graph.Tensor {
			return lower.ResultBeside(g, dtype.Float32, nil, states[i].step)
		})
		counters = append(counters, states[i].step.View.Flatten())
		sizeViews = append(sizeViews, sizes[i].View.Flatten())
	}
	// The powers are slow, so all the counters' tiles work them out in one step.
	restore := g.Stage("step sizes")
	countAdamSteps(g.NewTensor(views.Concat(counters, 0)), views.Concat(sizeViews, 0), o.LR, o.AdamSettings)
	restore()
	for i, t := range variables {
		params := AdamOptions{AdamSettings: o.AdamSettings}
		if o.Grads != nil {
			params.Grad = o.Grads[i]
		}
		restore := g.Stage(t.Title())
		Adam(t, states[i].momentum, states[i].variance, Rate{Tensor: sizes[i]}, params)
		restore()
	}
}

func adamStateOf(g *graph.Graph, t *graph.Tensor) adamState {
	t.Use()
	if t.Body != nil {
		t.Blame(fault.New("keeps its state by variable, and this tensor is not one")).
			WithFix("use fr.nn.adam with your own momentum and variance").Throw()
	}
	states := graph.State[adamStates](g)
	state, known := (*states)[t]
	if !known {
		declare := func(suffix string, shape []int, of dtype.Type) *graph.Tensor {
			return g.NewVariable(t.Name+suffix,
				graph.VariableOptions{Shape: shape, DType: of, RequiresGrad: new(false)})
		}
		state = adamState{
			declare("/adamM", t.Shape(), dtype.Float32), declare("/adamV", t.Shape(), dtype.Float32),
			declare("/adamStep", nil, dtype.Uint32),
		}
		g.Place(state.step.View.Variable(), layout.OneTile(1, counterTile(g, t)), reason.OneTile)
		if *states == nil {
			*states = adamStates{}
		}
		(*states)[t] = state
		g.OnUndo(func() { delete(*states, t) })
	}
	return state
}

// counterTile is one of t's own tiles, so that its step size crosses no link. There is one for each layout:
// a large model's counters do not all pile up on a tile, and equal layers share their costing.
func counterTile(g *graph.Graph, t *graph.Tensor) int {
	if t.Len() == 0 {
		return g.Tiles.Begin
	}
	work := lower.WorkFor(g, t.View)
	return work.Tiles()[work.Form().Below(len(work.Tiles()))]
}
