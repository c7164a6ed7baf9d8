package core

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
)

// rate is a number, or a scalar tensor on the device.
type rate struct {
	api.Union
	Tensor *Tensor
	Number *float64
}

type sgdOptions struct {
	Grad *Tensor `json:"grad"`
}

// AdamSettings are the constants of fructose's Adam.
type AdamSettings struct {
	BetaM       *float64 `json:"betaM"`
	BetaV       *float64 `json:"betaV"`
	Epsilon     *float64 `json:"epsilon"`
	WeightDecay float64  `json:"weightDecay"`
}

type adamOptions struct {
	AdamSettings
	Grad *Tensor `json:"grad"`
}

type adamUpdateOptions struct {
	LR    rate      `json:"lr" need:"yes"`
	Grads []*Tensor `json:"grads"`
	AdamSettings
}

const trainedExample = `const w = fr.variable("w", {shape: [2], init: 1}); (w * w).sum().backward(); `

var _ = declareOps(
	api.Decl{
		Name: "fr.nn.sgd", Params: "t, lr, options?", Func: (*Tensor).sgd, Example: trainedExample + "fr.nn.sgd(w, 0.1); w",
		Doc: "t −= lr · grad, in place. The gradient is t.grad() unless `grad` is given.",
	},
	api.Decl{
		Name: "fr.nn.adamStepSizeAutoIncrement", Params: "step, lr, params?", Func: (*Tensor).adamStepSize,
		Doc:     "Adds 1 to a scalar step, and returns lr · √(1 − betaV^step) / (1 − betaM^step).",
		Example: `fr.nn.adamStepSizeAutoIncrement(fr.variable("step", {shape: [], dtype: "uint32"}), 0.01)`,
	},
	api.Decl{
		Name: "fr.nn.adam", Params: "t, momentum, variance, stepSize, params?", Func: (*Tensor).adam,
		Doc: "One step of fructose's Adam, in place: t −= stepSize · (m / (√v + epsilon) + weightDecay · t). " +
			"The defaults are betaM 0.9, betaV 0.999, epsilon 1e-8 and weightDecay 0.",
		Example: trainedExample + `fr.nn.adam(w, fr.variable("m", w.spec), fr.variable("v", w.spec), 0.01); w`,
	},
)

var _ = declare(api.Decl{
	Name: "fr.nn.adamUpdate", Params: "variables, options", Func: (*Graph).adamUpdate, Example: trainedExample + "fr.nn.adamUpdate([w], {lr: 0.1}); w",
	Doc: "One Adam step for each variable. The first time, it makes the float32 variables NAME/adamM and NAME/adamV, and NAME/adamStep; then it reuses them.",
})

// scalar resolves a rate. A number is not rounded to float16.
func (g *Graph) scalar(name string, r rate) *Tensor {
	if r.Tensor == nil {
		requireFinite(name, *r.Number)
		return g.immediate(*r.Number, dtype.Float32)
	}
	r.Tensor.requireFloat()
	r.Tensor.requireRank(name, 0)
	r.Tensor.use()
	return r.Tensor
}

// gradient is the one given, or else t's own.
func (t *Tensor) gradient(given *Tensor) *Tensor {
	if t.requireFloat(); given == nil {
		return t.grad()
	}
	given.requireFloat()
	given.requireShape("grad", t.shape())
	return given
}

func (t *Tensor) sgd(lr rate, o sgdOptions) {
	g, grad := t.visible(), t.gradient(o.Grad)
	defer swap(&g.offTape, true)()
	if lr.Tensor == nil {
		t.update(t.scaledAdd(), g.scalar("lr", rate{Number: new(-*lr.Number)}), grad)
	} else {
		t.update(t.scaledAdd(), g.scalar("lr", lr).neg(), grad)
	}
}

func (s AdamSettings) betas() (m, v float64) {
	beta := func(name string, given *float64, standard float64) float64 {
		if given == nil {
			return standard
		}
		if !(*given >= 0 && *given < 1) {
			fault.New("%s must be at least 0 and less than 1, not %v", name, *given).Throw()
		}
		return *given
	}
	return beta("betaM", s.BetaM, 0.9), beta("betaV", s.BetaV, 0.999)
}

func (t *Tensor) adamStepSize(lr rate, o adamOptions) *Tensor {
	g := t.use()
	t.requireNumeric()
	t.requireRank("step", 0)
	t.requireWritable()
	size := g.resultBeside(dtype.Float32, nil, t)
	t.countAdamSteps(size.view, lr, o.AdamSettings)
	return size
}

// countAdamSteps adds 1 to each of the counters, and writes their step sizes.
func (t *Tensor) countAdamSteps(sizes ipu.View, lr rate, s AdamSettings) {
	counter := t.dtype()
	betaM, betaV := s.betas()
	t.g.mapTo(elementwise{
		name: "AdamStepSize", updates: 1, flops: 7, loop: cycles.Unary(cycles.Rate{Cycles: 2*312 + 26, Elements: 1}, false), // two powers, a root and a quotient
		kernel: func(out, in [][]uint32, _ position) {
			for i, count := range in[0] {
				step, lr := counter.Number(count)+1, dtype.Float32.Number(in[1][i])
				if out[0][i] = counter.Wrap(count + 1); counter.IsFloat() {
					out[0][i] = math.Float32bits(float32(step))
				}
				out[1][i] = math.Float32bits(float32(lr * math.Sqrt(1-math.Pow(betaV, step)) / (1 - math.Pow(betaM, step))))
			}
		},
	}, []ipu.View{t.view, sizes}, []*Tensor{t, t.g.scalar("lr", lr)})
}

func (t *Tensor) adam(momentum, variance *Tensor, stepSize rate, o adamOptions) {
	g, grad := t.use(), t.gradient(o.Grad)
	grad.use()
	t.requireWritable()
	for i, state := range []*Tensor{momentum, variance} {
		state.requireFloat()
		state.requireShape([]string{"momentum", "variance"}[i], t.shape())
		state.requireWritable()
		state.useAs("as "+t.title(), func() *layout.Layout { return g.LayoutOf(t.view) })
	}
	updated := []ipu.View{t.view, momentum.view, variance.view}
	if t.view.Shares(momentum.view) || t.view.Shares(variance.view) || momentum.view.Shares(variance.view) {
		if _, _, v, _, overlap := ipu.Overlap(updated); overlap {
			fault.New("the tensor, its momentum and its variance must not share elements, but they do in %s", v.Name).Throw()
		}
	}
	betaM, betaV := o.betas()
	rates := kernel.AdamRates{
		BetaM: float32(betaM), BetaV: float32(betaV), OneMinusBetaM: float32(1 - betaM), OneMinusBetaV: float32(1 - betaV),
		Epsilon: 1e-8, WeightDecay: float32(o.WeightDecay),
	}
	if o.Epsilon != nil {
		rates.Epsilon = float32(*o.Epsilon)
	}
	g.mapTo(elementwise{
		// Derived: four scaled adds, a square, a root and a quotient.
		name: "Adam", updates: 3, flops: 14, loop: cycles.Binary(cycles.Floats(34, 2, 58, 4).For(t.dtype()), t.dtype(), true, false),
		kernel: func(out, in [][]uint32, _ position) {
			now := rates
			now.StepSize = math.Float32frombits(in[4][0])
			kernel.Adam(kernel.Floats(out[0]), kernel.Floats(out[1]), kernel.Floats(out[2]), kernel.Floats(in[3]), &now)
		},
	}, updated, []*Tensor{t, momentum, variance, grad, g.scalar("stepSize", stepSize)})
}

type adamState struct{ momentum, variance, step *Tensor }

func (g *Graph) adamUpdate(variables []*Tensor, o adamUpdateOptions) {
	if o.Grads != nil && len(o.Grads) != len(variables) {
		fault.New("there are %d variables and %d grads", len(variables), len(o.Grads)).Throw()
	}
	if len(variables) == 0 {
		return
	}
	states, sizes := make([]adamState, len(variables)), make([]*Tensor, len(variables))
	var counters, sizeViews []ipu.View
	for i, t := range variables {
		if slices.Contains(variables[:i], t) {
			fault.New("%s is in the list twice", t.title()).Throw()
		}
		states[i] = g.adamStateOf(t)
		sizes[i] = g.staged(t.title(), func() *Tensor { return g.resultBeside(dtype.Float32, nil, states[i].step) })
		counters, sizeViews = append(counters, states[i].step.view.Flatten()), append(sizeViews, sizes[i].view.Flatten())
	}
	// The powers are slow, so all the counters' tiles work them out in one step.
	restore := g.stage("step sizes")
	g.tensor(ipu.Concat(counters, 0)).countAdamSteps(ipu.Concat(sizeViews, 0), o.LR, o.AdamSettings)
	restore()
	for i, t := range variables {
		params := adamOptions{AdamSettings: o.AdamSettings}
		if o.Grads != nil {
			params.Grad = o.Grads[i]
		}
		restore := g.stage(t.title())
		t.adam(states[i].momentum, states[i].variance, rate{Tensor: sizes[i]}, params)
		restore()
	}
}

func (g *Graph) adamStateOf(t *Tensor) adamState {
	t.use()
	if t.body != nil {
		t.blame(fault.New("keeps its state by variable, and this tensor is not one")).WithFix("use fr.nn.adam with your own momentum and variance").Throw()
	}
	state, known := g.adam[t]
	if !known {
		declare := func(suffix string, shape []int, of dtype.Type) *Tensor {
			return g.variable(t.name+suffix, variableOptions{Shape: shape, DType: of, RequiresGrad: new(false)})
		}
		state = adamState{declare("/adamM", t.shape(), dtype.Float32), declare("/adamV", t.shape(), dtype.Float32), declare("/adamStep", nil, dtype.Uint32)}
		g.Place(state.step.view.Variable(), layout.OneTile(1, g.counterTile(t)), "one tile")
		g.adam[t] = state
		g.OnUndo(func() { delete(g.adam, t) })
	}
	return state
}

// counterTile is one of t's own tiles, so that its step size crosses no link. There is one for each layout:
// a large model's counters do not all pile up on a tile, and equal layers share their costing.
func (g *Graph) counterTile(t *Tensor) int {
	if t.len() == 0 {
		return g.tiles.Begin
	}
	work := g.workFor(t.view)
	return work.Tiles()[work.Form().Below(len(work.Tiles()))]
}
