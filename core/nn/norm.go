package nn

import (
	"cmp"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
)

func normDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.nn.layerNorm", Params: "t, gamma, beta, eps?", Func: LayerNorm,
			Doc: "Normalises the last dimension, with the biased variance in float32, " +
				"then scales by gamma and adds beta. eps is 1e-5.",
			Example: "fr.nn.layerNorm(fr.constant([1, 3]), fr.ones([2]), fr.zeros([2]))",
		},
		{
			Name: "fr.nn.rmsNorm", Params: "x, gamma, eps?", Func: RMSNorm,
			Doc: "Divides the last dimension by the root of its mean square plus eps, in float32, " +
				"then scales by gamma. eps is 1e-5.",
			Example: "fr.nn.rmsNorm(fr.constant([3, 4]), fr.ones([2]))",
		},
		{
			Name: "fr.nn.groupNorm", Params: "x, groups, gamma, beta, eps?", Func: GroupNorm,
			Doc: "Normalises each group of neighbouring channels in each sample of x, which is [N, C, …]. " +
				"Then it scales each channel by gamma and adds beta. eps is 1e-5.",
			Example: "fr.nn.groupNorm(fr.constant([[1, 3, 0, 8]]), 2, fr.ones([4]), fr.zeros([4]))",
		},
	}
}

// LayerNorm normalises the last dimension. gamma and beta may be nil.
func LayerNorm(x, gamma, beta *graph.Tensor, eps *float64) *graph.Tensor {
	last := checkRowNorm(x, gamma, beta)
	whitened, s := whiten(x, norm{dims: last, eps: epsilon(eps), centres: true})
	return scaleAndShiftWith(whitened, gamma, beta, condenseLayerNorm(x, whitened, gamma, beta, s, epsilon(eps)))
}

// RMSNorm is LayerNorm about zero. gamma may be nil.
func RMSNorm(x, gamma *graph.Tensor, eps *float64) *graph.Tensor {
	last := checkRowNorm(x, gamma, nil)
	whitened, _ := whiten(x, norm{dims: last, eps: epsilon(eps)})
	return scaleAndShift(whitened, gamma, nil)
}

// GroupNorm normalises groups of channels. gamma and beta may be nil.
func GroupNorm(x *graph.Tensor, groups int, gamma, beta *graph.Tensor, eps *float64) *graph.Tensor {
	channels := checkChannelNorm(x, gamma, beta)
	if channels%graph.AtLeast("groups", groups, 1) != 0 {
		x.Blame(fault.New("%s is %s, and its %d channels do not divide into %d groups",
			x.Label("x"), host.FormatShape(x.Shape()), channels, groups)).Throw()
	}
	grouped := ops.Reshape(x, slices.Concat([]int{x.Shape()[0], groups, channels / groups}, x.Shape()[2:]))
	whitened, _ := whiten(grouped, norm{dims: dimsFrom(2, grouped), eps: epsilon(eps), centres: true})
	return scaleAndShift(ops.Reshape(whitened, x.Shape()), perChannel(gamma, x), perChannel(beta, x))
}

func epsilon(given *float64) float64 {
	eps := *cmp.Or(given, new(1e-5))
	if !(eps >= 0) {
		fault.New("eps must not be negative, but is %v", eps).Throw()
	}
	return eps
}

// checkRowNorm returns the dimension to normalise.
func checkRowNorm(x, gamma, beta *graph.Tensor) []int {
	x.RequireRows()
	x.RequireFloat()
	last := x.Rank() - 1
	meaning := "one for each column of " + x.Label("x") + ", which is " + host.FormatShape(x.Shape())
	requireParameter(x, gamma, "gamma", x.Shape()[last:], meaning)
	requireParameter(x, beta, "beta", x.Shape()[last:], meaning)
	x.Use()
	return []int{last}
}

// checkChannelNorm returns the number of channels.
func checkChannelNorm(x, gamma, beta *graph.Tensor) int {
	x.RequireFloat()
	if x.Rank() < 2 {
		x.Blame(fault.New("%s must be [N, C, …], but its shape is %s", x.Label("x"), host.FormatShape(x.Shape()))).
			WithFix("give it a batch of one with expandDims(0)").Throw()
	}
	for i, parameter := range []*graph.Tensor{gamma, beta} {
		if parameter != nil {
			graph.RequireSameDType(x, parameter)
			requirePerChannel(x, parameter, []string{"gamma", "beta"}[i])
		}
	}
	x.Use()
	return x.Shape()[1]
}

func requirePerChannel(x, t *graph.Tensor, role string) {
	meaning := "one for each channel of " + x.Label("x") + ", which is " + host.FormatShape(x.Shape())
	if last := x.Rank() - 1; last > 1 && slices.Equal(t.Shape(), x.Shape()[last:]) {
		meaning += ". Channels come second, so permute a tensor that has them last"
	}
	requireShape(t, role, x.Shape()[1:2], meaning)
	layOutParameter(x, t, role)
}

// layOutParameter gives one of a channel norm's vectors a layout, if it has none.
func layOutParameter(x, t *graph.Tensor, role string) {
	if !t.View.IsWhole() {
		t.Use()
		return
	}
	t.UseAs(reason.Operand("norm "+role), func() *layout.Layout {
		linear := t.Graph.LinearLayout(t.DType(), t.Len())
		return lower.Machine(t.Graph).Dithered(linear, key.Of(role).List(x.Shape()))
	})
}

// perChannel makes a vector broadcast along the second dimension of x. It may be nil.
func perChannel(vector, x *graph.Tensor) *graph.Tensor {
	if vector == nil {
		return nil
	}
	return ops.Reshape(vector, append([]int{vector.Len()}, slices.Repeat([]int{1}, x.Rank()-2)...))
}

// dimsFrom lists t's dimensions from the given one on.
func dimsFrom(first int, t *graph.Tensor) (dims []int) {
	for d := first; d < t.Rank(); d++ {
		dims = append(dims, d)
	}
	return dims
}

// scaleAndShift is x · gamma + beta. Either may be nil.
func scaleAndShift(x, gamma, beta *graph.Tensor) *graph.Tensor {
	return scaleAndShiftWith(x, gamma, beta, nil)
}

func scaleAndShiftWith(x, gamma, beta *graph.Tensor, condense lower.Condenser) *graph.Tensor {
	defer x.Graph.Stage("scale")()
	switch {
	case gamma == nil && beta == nil:
		return x
	case gamma == nil:
		return ops.Add(x, beta)
	case beta == nil:
		return ops.Mul(x, gamma)
	}
	codelet := multiplyAddCodelet(x.DType())
	codelet.Condense = condense
	return lower.Apply(x.Graph, codelet, x.DType(), x, gamma, beta).
		Derive(gamma, func(up *graph.Tensor) *graph.Tensor { return ops.Mul(x, up) }, x).
		Derive(beta, graph.PassThrough).
		Derive(x, func(up *graph.Tensor) *graph.Tensor { return ops.Mul(up, gamma) }, gamma)
}

// multiplyAdd is x · scale + shift in one step. It records no gradient.
func multiplyAdd(x, scale, shift *graph.Tensor) *graph.Tensor {
	return lower.Apply(x.Graph, multiplyAddCodelet(x.DType()), x.DType(), x, scale, shift)
}

func multiplyAddCodelet(t dtype.Type) lower.Elementwise {
	return lower.Elementwise{
		Name: "MultiplyAdd", Loop: cycles.Binary(cycles.MultiplyAdd.For(t), t, false, false), Flops: 2,
		Kernel:   lower.FloatTripleKernel(func(dst, x, scale, shift []float32) { kernel.ScaledAdd(dst, shift, scale, x) }),
		Variants: lower.Variants{OnHalves: lower.HalfTripleKernel(kernel.MultiplyAddHalves)},
	}
}
