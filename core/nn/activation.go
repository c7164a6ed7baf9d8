package nn

import (
	"cmp"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
)

// GeluOptions are those of Gelu.
type GeluOptions struct {
	Approximate string `json:"approximate"`
}

func activationDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.nn.gelu", Params: "t, options?", Func: Gelu, Example: "fr.nn.gelu(fr.constant([-1, 2]))",
			Doc: "The Gaussian error linear unit. `approximate` is \"none\" for the erf form, which is the default, " +
				"or \"tanh\" for the form that takes a third of the cycles.",
		},
		{
			Name: "fr.nn.silu", Params: "t", Func: Silu, Example: "fr.nn.silu(fr.constant([-1, 2]))",
			Doc: "x · sigmoid(x) of each element, which is also called swish.",
		},
		{
			Name: "fr.nn.leakyRelu", Params: "t, slope?", Func: LeakyRelu,
			Doc:     "x where x > 0, and slope · x elsewhere. slope is 0.01.",
			Example: "fr.nn.leakyRelu(fr.constant([-1, 2]), 0.2)",
		},
		{
			Name: "fr.nn.softplus", Params: "t", Func: Softplus, Example: "fr.nn.softplus(fr.constant([0, 200]))",
			Doc: "log(1 + exp(x)) of each element, without overflow.",
		},
		{
			Name: "fr.nn.hardSwish", Params: "t", Func: HardSwish, Example: "fr.nn.hardSwish(fr.constant([-4, 1, 4]))",
			Doc: "x · clamp(x + 3, 0, 6) / 6 of each element.",
		},
	}
}

// gradientCodelet multiplies a gradient by an activation's slope, in one step.
type gradientCodelet struct {
	name   string
	kernel func(dst, up, at []float32)
	rates  cycles.Rates
}

func (c gradientCodelet) apply(up, at *graph.Tensor) *graph.Tensor {
	t := at.DType()
	return lower.Apply(at.Graph, lower.Elementwise{
		Name: c.name, Kernel: lower.FloatPairKernel(c.kernel), Loop: cycles.Binary(c.rates.For(t), t, false, false),
		Flops: 2,
	}, t, up, at)
}

// activate applies an activation whose slope is worked out from its input.
func activate(t *graph.Tensor, f ops.Unary, gradient func(dst, up, x []float32), rates cycles.Rates) *graph.Tensor {
	back := gradientCodelet{f.Codelet + "Grad", gradient, rates}
	return ops.ApplyUnary(t, f).Derive(t, func(up *graph.Tensor) *graph.Tensor { return back.apply(up, t) }, t)
}

// Gelu is the Gaussian error linear unit.
func Gelu(t *graph.Tensor, o GeluOptions) *graph.Tensor {
	if o.Approximate == "tanh" {
		f := ops.Unary{Codelet: "GeluTanh", Float: kernel.GeluTanh, Rates: cycles.GeluTanh}
		return activate(t, f, kernel.GeluTanhGradient, cycles.GeluTanh)
	}
	if o.Approximate != "" && o.Approximate != "none" {
		fault.New(`approximate is "none" or "tanh", not %q`, o.Approximate).Throw()
	}
	f := ops.Unary{Codelet: "Gelu", Float: kernel.Gelu, Rates: cycles.Gelu}
	return activate(t, f, kernel.GeluGradient, cycles.Gelu)
}

// Silu is x · sigmoid(x).
func Silu(t *graph.Tensor) *graph.Tensor {
	f := ops.Unary{Codelet: "Silu", Float: kernel.Silu, Rates: cycles.Silu}
	return activate(t, f, kernel.SiluGradient, cycles.SiluGradient)
}

// Softplus is log(1 + eˣ).
func Softplus(t *graph.Tensor) *graph.Tensor {
	f := ops.Unary{Codelet: "Softplus", Float: kernel.Softplus, Rates: cycles.Softplus}
	return activate(t, f, kernel.SoftplusGradient, cycles.SoftplusGradient)
}

// HardSwish is Silu with a straight line for the sigmoid.
func HardSwish(t *graph.Tensor) *graph.Tensor {
	f := ops.Unary{Codelet: "HardSwish", Float: kernel.HardSwish, Rates: cycles.HardSwish}
	return activate(t, f, kernel.HardSwishGradient, cycles.HardSwish)
}

// LeakyRelu scales what is below zero by a slope, which is 0.01 if it is nil.
func LeakyRelu(t *graph.Tensor, given *float64) *graph.Tensor {
	slope := *cmp.Or(given, new(0.01))
	graph.RequireFinite("slope", slope)
	leak := func(dst, a, x []float32) { kernel.Leak(dst, a, x, float32(slope)) }
	f := ops.Unary{Codelet: "LeakyRelu", Float: func(dst, x []float32) { leak(dst, x, x) }, Rates: cycles.LeakyRelu}
	return activate(t, f, leak, cycles.LeakyRelu)
}
