package optim

import (
	"slices"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/dtype"
)

// Rate is a number, or a scalar tensor on the device.
type Rate struct {
	api.Union
	Tensor *graph.Tensor
	Number *float64
}

type SGDOptions struct {
	Grad *graph.Tensor `json:"grad"`
}

// AdamSettings are the constants of fructose's Adam.
type AdamSettings struct {
	BetaM       *float64 `json:"betaM"`
	BetaV       *float64 `json:"betaV"`
	Epsilon     *float64 `json:"epsilon"`
	WeightDecay float64  `json:"weightDecay"`
}

type AdamOptions struct {
	AdamSettings
	Grad *graph.Tensor `json:"grad"`
}

type AdamUpdateOptions struct {
	LR    Rate            `json:"lr" need:"yes"`
	Grads []*graph.Tensor `json:"grads"`
	AdamSettings
}

const trainedExample = `const w = fr.variable("w", {shape: [2], init: 1}); (w * w).sum().backward(); `

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	methods := api.Methods(
		api.Decl{
			Name: "fr.nn.sgd", Params: "t, lr, options?", Func: SGD, Example: trainedExample + "fr.nn.sgd(w, 0.1); w",
			Doc: "t −= lr · grad, in place. The gradient is t.grad() unless `grad` is given.",
		},
		api.Decl{
			Name: "fr.nn.adamStepSizeAutoIncrement", Params: "step, lr, params?", Func: AdamStepSize,
			Doc:     "Adds 1 to a scalar step, and returns lr · √(1 − betaV^step) / (1 − betaM^step).",
			Example: `fr.nn.adamStepSizeAutoIncrement(fr.variable("step", {shape: [], dtype: "uint32"}), 0.01)`,
		},
		api.Decl{
			Name: "fr.nn.adam", Params: "t, momentum, variance, stepSize, params?", Func: Adam,
			Doc: "One step of fructose's Adam, in place: t −= stepSize · (m / (√v + epsilon) + weightDecay · t). " +
				"The defaults are betaM 0.9, betaV 0.999, epsilon 1e-8 and weightDecay 0.",
			Example: trainedExample + `fr.nn.adam(w, fr.variable("m", w.spec), fr.variable("v", w.spec), 0.01); w`,
		},
	)
	return slices.Concat(methods, optimizerDecls(), []api.Decl{
		{
			Name: "fr.nn.adamUpdate", Params: "variables, options", Func: AdamUpdate,
			Example: trainedExample + "fr.nn.adamUpdate([w], {lr: 0.1}); w",
			Doc: "One Adam step for each variable. The first time, it makes the float32 variables NAME/adamM and " +
				"NAME/adamV, and NAME/adamStep; then it reuses them.",
		},
	})
}

// resolveRate resolves a rate. A number is not rounded to float16.
func resolveRate(g *graph.Graph, name string, r Rate) *graph.Tensor {
	if r.Tensor == nil {
		graph.RequireFinite(name, *r.Number)
		return g.Immediate(*r.Number, dtype.Float32)
	}
	r.Tensor.RequireFloat()
	r.Tensor.RequireRank(name, 0)
	r.Tensor.Use()
	return r.Tensor
}

// gradientOf is the one given, or else t's own.
func gradientOf(t, given *graph.Tensor) *graph.Tensor {
	t.RequireFloat()
	if given == nil {
		return autodiff.Grad(t)
	}
	given.RequireFloat()
	given.RequireShape("grad", t.Shape())
	return given
}

func SGD(t *graph.Tensor, lr Rate, o SGDOptions) {
	g, grad := t.RequireVisible(), gradientOf(t, o.Grad)
	defer graph.Swap(&g.OffTape, true)()
	if lr.Tensor == nil {
		lower.Update(t, ops.ScaledAddCodelet(t), resolveRate(g, "lr", Rate{Number: new(-*lr.Number)}), grad)
	} else {
		lower.Update(t, ops.ScaledAddCodelet(t), ops.Neg(resolveRate(g, "lr", lr)), grad)
	}
}
