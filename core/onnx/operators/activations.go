package operators

import (
	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func activationOperators() []Operator {
	return []Operator{
		unary("Sigmoid", "sigmoid"), unary("Softplus", "softplus"), unary("HardSwish", "hardSwish"),
		{Name: "Relu", Build: func(c *call) *value {
			if x := c.in(0); !x.Type.IsFloat() {
				return x.Binary("max", x.Number(0))
			}
			return c.in(0).Unary("relu")
		}},
		{Name: "Gelu", Attributes: "approximate", Build: func(c *call) *value {
			return c.in(0).Gelu(c.choice("approximate", "none", "tanh"))
		}},
		{Name: "LeakyRelu", Attributes: "alpha", Build: func(c *call) *value {
			return c.in(0).LeakyRelu(c.float("alpha", 0.01))
		}},
		{Name: "PRelu", Since: 7, Build: func(c *call) *value {
			x := c.in(0)
			return x.Compare("gt", 0).Select(x, x.Mul(c.in(1)))
		}},
		{Name: "Elu", Attributes: "alpha", Build: func(c *call) *value { return elu(c.in(0), c.float("alpha", 1)) }},
		{Name: "Selu", Since: 6, Attributes: "alpha gamma", Build: func(c *call) *value {
			return elu(c.in(0), c.float("alpha", 1.6732632423543772)).Times(c.float("gamma", 1.0507009873554805))
		}},
		{Name: "Celu", Attributes: "alpha", Build: func(c *call) *value {
			x, alpha := c.in(0), c.float("alpha", 1)
			require(alpha > 0, "its alpha must be more than 0")
			return elu(x.Times(1/alpha), 1).Times(alpha)
		}},
		{Name: "ThresholdedRelu", Attributes: "alpha", Build: func(c *call) *value {
			x := c.in(0)
			return x.Compare("gt", c.float("alpha", 1)).Select(x, x.Number(0))
		}},
		{Name: "Shrink", Attributes: "bias lambd", Build: func(c *call) *value {
			x := c.in(0)
			beyond := x.Unary("abs").Compare("gt", c.float("lambd", 0.5))
			return beyond.Select(x.Sub(x.Unary("sign").Times(c.float("bias", 0))), x.Number(0))
		}},
		{Name: "HardSigmoid", Attributes: "alpha beta", Build: func(c *call) *value {
			x := c.in(0)
			return x.Times(c.float("alpha", 0.2)).Plus(c.float("beta", 0.5)).Clamp(x.Number(0), x.Number(1))
		}},
		{Name: "Softsign", Build: func(c *call) *value { return c.in(0).Div(c.in(0).Unary("abs").Plus(1)) }},
		{Name: "Mish", Build: func(c *call) *value { return c.in(0).Mul(c.in(0).Unary("softplus").Unary("tanh")) }},
		{Name: "Swish", Attributes: "alpha", Build: func(c *call) *value {
			return c.in(0).Mul(c.in(0).Times(c.float("alpha", 1)).Unary("sigmoid"))
		}},
		alongAxis("Softmax", func(x *value, dim int) *value { return x.Softmax("softmax", dim) }),
		alongAxis("LogSoftmax", func(x *value, dim int) *value { return x.Softmax("logSoftmax", dim) }),
		alongAxis("Hardmax", func(x *value, dim int) *value {
			return x.ArgExtreme("argMax", dim).Binary("eq", positions(x.Network(), x.Shape, dim)).Cast(x.Type)
		}),
		{
			Name: "Dropout", Since: 7, Attributes: "ratio seed", Fixed: []int{1, 2}, BuildAll: dropout,
			Limits: "in training, no `seed` and no mask",
		},
	}
}

// elu keeps large inputs away from expm1, whose infinite gradient would turn a masked zero into NaN.
func elu(x *value, alpha float64) *value {
	positive := x.Compare("gt", 0)
	return positive.Select(x, positive.Select(x.Number(0), x).Unary("expm1").Times(alpha))
}

// alongAxis is an op of softmax's kind.
func alongAxis(name string, f func(x *value, dim int) *value) Operator {
	return Operator{Name: name, Attributes: "axis", Build: func(c *call) *value {
		x := c.in(0)
		if c.Opset >= 13 {
			return f(x, c.axis(x, -1))
		}
		// Before opset 13 it is over all the dimensions from the axis on.
		return trailing(x, c.axis(x, 1), func(rows *value) *value { return f(rows, rows.Rank()-1) })
	}}
}

// trailing applies f with the dimensions from dim on joined into one.
func trailing(x *value, dim int, f func(rows *value) *value) *value {
	return f(x.Reshape(network.With(x.Shape[:dim+1], dim, host.Count(x.Shape[dim:]))...)).Reshape(x.Shape...)
}

func dropout(c *call) []operand {
	x, ratio := c.in(0), 0.5
	if given := c.knownFloats(1, "its ratio"); len(given) > 0 {
		ratio = given[0]
	}
	if training := c.given(2) && c.knownInt(2, "its training mode") != 0; !training || ratio == 0 {
		return tensors(x, c.net.Scalar(format.Bool, 1).Broadcast(x.Shape...))
	}
	require(c.Attribute("seed") == nil, "its seed is not supported in training")
	return tensors(x.Dropout(ratio))
}
