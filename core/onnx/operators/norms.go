package operators

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

// Our norms always work in float32, which is what stash_type asks for or better.
func normOperators() []Operator {
	return []Operator{
		{Name: "LayerNormalization", Attributes: "axis epsilon stash_type", BuildAll: layerNormalization},
		{Name: "RMSNormalization", Attributes: "axis epsilon stash_type", Build: func(c *call) *value {
			return c.normaliseRows("rmsNorm", c.in(1)).Cast(c.in(1).Type)
		}},
		{
			Name: "BatchNormalization", Since: 7, Attributes: "epsilon momentum spatial training_mode",
			BuildAll: batchNormalization, Limits: "training only from opset 14",
		},
		{Name: "InstanceNormalization", Attributes: "epsilon", Build: func(c *call) *value {
			x := c.channelled()
			return x.Norm("groupNorm", network.NormSettings{Epsilon: c.epsilon(), Groups: x.Shape[1]}, c.in(1), c.in(2))
		}},
		{Name: "GroupNormalization", Attributes: "epsilon num_groups stash_type", Build: groupNormalization},
		{Name: "LRN", Attributes: "alpha beta bias size", Build: localResponseNorm},
		{Name: "LpNormalization", Attributes: "axis p", Build: lpNormalization},
	}
}

func (c *call) epsilon() float64 { return c.float("epsilon", 1e-5) }

// channelled is the first input, which is [batch, channels, …].
func (c *call) channelled() *value {
	x := c.in(0)
	x.RequireRank("the input", 2, format.MaxRank)
	require(x.Shape[1] > 0, "%s has no channels", x)
	return x
}

// normaliseRows applies a norm over the dimensions from the axis on, to which its parameters broadcast.
func (c *call) normaliseRows(name string, parameters ...*value) *value {
	x := c.in(0)
	dim := c.axis(x, -1)
	for i, parameter := range parameters {
		for parameter.Rank() > x.Rank()-dim && parameter.Shape[0] == 1 {
			parameter = parameter.Squeeze(0)
		}
		parameters[i] = parameter.Broadcast(x.Shape[dim:]...).Reshape(host.Count(x.Shape[dim:]))
	}
	settings := network.NormSettings{Epsilon: c.epsilon()}
	return trailing(x, dim, func(rows *value) *value { return rows.Norm(name, settings, parameters...) })
}

func layerNormalization(c *call) []operand {
	x, bias := c.in(0), c.optional(2)
	if bias == nil {
		bias = x.Number(0)
	}
	y := c.normaliseRows("layerNorm", c.in(1), bias)
	if len(c.Outputs) == 1 {
		return tensors(y)
	}
	mean, variance := moments(x.Cast(format.Float32), network.Upto(x.Rank())[c.axis(x, -1):])
	return tensors(y, mean, variance.Plus(c.epsilon()).Unary("rsqrt"))
}

func moments(x *value, dims []int) (mean, variance *value) {
	mean = x.Reduce("mean", dims...)
	return mean, x.Sub(mean).Unary("square").Reduce("mean", dims...)
}

// batchNormalization does not write the new statistics back in training: ONNX returns them as outputs.
func batchNormalization(c *call) []operand {
	x, scale, bias, mean, variance := c.channelled(), c.in(1), c.in(2), c.in(3), c.in(4)
	require(c.int("spatial", 1) == 1, "only spatial = 1 is supported")
	if !c.flag("training_mode") {
		require(len(c.Outputs) == 1, "training is supported only from opset 14")
		return tensors(x.Norm("batchNorm", network.NormSettings{Epsilon: c.epsilon()}, scale, bias, mean, variance))
	}
	batchMean, batchVariance := moments(x.Cast(format.Float32), slices.Delete(network.Upto(x.Rank()), 1, 2))
	perChannel := func(v *value) *value { return v.Cast(format.Float32).Along(1, x.Rank()) }
	factor := batchVariance.Plus(c.epsilon()).Unary("rsqrt").Mul(perChannel(scale))
	y := x.Sub(batchMean.Cast(x.Type)).Mul(factor.Cast(x.Type)).Add(perChannel(bias).Cast(x.Type))
	momentum := c.float("momentum", 0.9)
	running := func(old, batch *value) *value {
		return old.Times(momentum).Add(batch.Reshape(old.Shape...).Cast(old.Type).Times(1 - momentum))
	}
	return tensors(y, running(mean, batchMean), running(variance, batchVariance))
}

func groupNormalization(c *call) *value {
	x, groups := c.channelled(), c.needs("num_groups").int("num_groups", 0)
	channels := x.Shape[1]
	require(groups > 0 && channels%groups == 0, "its num_groups must divide the %d channels", channels)
	perChannel := func(v *value) *value {
		if c.Opset >= 21 {
			return v
		}
		return v.Reshape(groups, 1).Broadcast(groups, channels/groups).Reshape(channels) // there was one for each group
	}
	settings := network.NormSettings{Epsilon: c.epsilon(), Groups: groups}
	return x.Norm("groupNorm", settings, perChannel(c.in(1)), perChannel(c.in(2)))
}

func localResponseNorm(c *call) *value {
	x, size := c.channelled(), c.needs("size").int("size", 0)
	require(size >= 1 && size <= maxWindow, "its size must be from 1 to %d", maxWindow)
	before, after := min((size-1)/2, x.Shape[1]), min(size/2, x.Shape[1])
	squares := x.Mul(x).Pad(1, before, after, x.Number(0))
	neighbours := make([]*value, before+1+after)
	for i := range neighbours {
		neighbours[i] = squares.Slice(1, i, i+x.Shape[1])
	}
	sum := across("add", neighbours).Times(c.float("alpha", 1e-4) / float64(size)).Plus(c.float("bias", 1))
	return x.Mul(sum.Binary("pow", x.Number(-c.float("beta", 0.75))))
}

func lpNormalization(c *call) *value {
	x, p := c.in(0), c.int("p", 2)
	require(p == 1 || p == 2, "its p must be 1 or 2")
	norm := length(x, []int{c.axis(x, -1)})
	if p == 1 {
		norm = x.Unary("abs").Reduce("sum", c.axis(x, -1))
	}
	return x.Div(norm.Compare("eq", 0).Select(x.Number(1), norm))
}
