package operators

import (
	"math"

	"frepl/core/onnx/format"
)

func unary(name, ours string) Operator {
	return Operator{Name: name, Build: func(c *call) *value { return c.in(0).Unary(ours) }}
}

func binary(name, ours string) Operator {
	return Operator{Name: name, Build: func(c *call) *value { return c.in(0).Binary(ours, c.in(1)) }}
}

// variadic applies a binary op across any number of inputs.
func variadic(name, ours string) Operator {
	return Operator{Name: name, Build: func(c *call) *value { return across(ours, c.all()) }}
}

func across(op string, values []*value) *value {
	result := values[0]
	for _, v := range values[1:] {
		result = result.Binary(op, v)
	}
	return result
}

// bitwise is what PyTorch writes for &, |, ^ and ~ of masks.
func bitwise(logical Operator) Operator {
	return Operator{Name: logical.Name, Limits: "only bools", Build: func(c *call) *value {
		require(c.in(0).Type == format.Bool, "it is supported only for bools, not %s", c.in(0).Type)
		return logical.Build(c)
	}}
}

// castAttributes matter only to 8-bit floats, which are refused by their type.
const castAttributes = "saturate round_mode"

func elementwiseOperators() []Operator {
	return []Operator{
		unary("Abs", "abs"), unary("Neg", "neg"), unary("Sign", "sign"), unary("Not", "not"),
		unary("Floor", "floor"), unary("Ceil", "ceil"), unary("Round", "round"),
		unary("Sqrt", "sqrt"), unary("Exp", "exp"), unary("Log", "log"), unary("Erf", "erf"),
		unary("IsNaN", "isNaN"),
		binary("Add", "add"), binary("Sub", "sub"), binary("Mul", "mul"), binary("Div", "div"),
		binary("Less", "lt"), binary("LessOrEqual", "le"), binary("Greater", "gt"), binary("GreaterOrEqual", "ge"),
		binary("Equal", "eq"), binary("And", "and"), binary("Or", "or"), binary("Xor", "ne"),
		bitwise(binary("BitwiseAnd", "and")), bitwise(binary("BitwiseOr", "or")),
		bitwise(binary("BitwiseXor", "ne")), bitwise(unary("BitwiseNot", "not")),
		variadic("Sum", "add"), variadic("Max", "max"), variadic("Min", "min"),
		{Name: "Mean", Build: func(c *call) *value { return across("add", c.all()).Times(1 / float64(len(c.Inputs))) }},
		{Name: "Reciprocal", Build: func(c *call) *value { return c.in(0).Number(1).Div(c.in(0)) }},
		{Name: "Where", Build: func(c *call) *value { return c.in(0).Select(c.in(1), c.in(2)) }},
		{Name: "Pow", Build: pow},
		{Name: "Mod", Attributes: "fmod", Build: mod},
		{Name: "IsInf", Attributes: "detect_negative detect_positive", Build: isInf},
		{Name: "Clip", Attributes: "min max", Build: clip},
		{Name: "Cast", Attributes: "to " + castAttributes, Build: func(c *call) *value {
			return c.in(0).Cast(format.Type(c.needs("to").int("to", 0)))
		}},
		{
			Name: "CastLike", Attributes: castAttributes,
			Build: func(c *call) *value { return c.in(0).Cast(c.in(1).Type) },
		},
	}
}

// pow has the type of its base, whatever that of its exponent.
func pow(c *call) *value {
	base, exponent := c.in(0), c.in(1)
	if exponent.Type.IsFloat() && !base.Type.IsFloat() {
		// A float32 power may fall just short of a whole result, which must not then be truncated.
		const roundingError = 1 + 1e-6
		whole := exponent.Binary("eq", exponent.Unary("floor")).Binary("and", exponent.Compare("ge", 0))
		exact := base.Binary("pow", whole.Select(exponent, exponent.Number(0)).Cast(base.Type))
		rough := base.Cast(format.Float64).Binary("pow", exponent.Cast(format.Float64)).Times(roundingError)
		return whole.Select(exact, rough.Cast(base.Type))
	}
	return base.Binary("pow", exponent.Cast(base.Type))
}

// mod has the sign of the divisor, as in Python, unless fmod asks for that of the dividend.
func mod(c *call) *value {
	divisor := c.in(1)
	remainder := c.in(0).Binary("rem", divisor)
	if c.flag("fmod") {
		return remainder
	}
	signsDiffer := remainder.Compare("lt", 0).Binary("ne", divisor.Compare("lt", 0))
	return signsDiffer.Binary("and", remainder.Compare("ne", 0)).Select(remainder.Add(divisor), remainder)
}

func isInf(c *call) *value {
	x := c.in(0)
	negative := c.int("detect_negative", 1) != 0
	positive := c.int("detect_positive", 1) != 0
	switch {
	case negative && positive:
		return x.Unary("isInf")
	case negative:
		return x.Compare("eq", math.Inf(-1))
	case positive:
		return x.Compare("eq", math.Inf(1))
	}
	return c.net.Scalar(format.Bool, 0).Broadcast(x.Shape...)
}

func clip(c *call) *value {
	x := c.in(0)
	bound := func(name string, input int) *value {
		if c.Attribute(name) != nil {
			return x.Number(c.float(name, 0))
		}
		return c.scalar(input)
	}
	return x.Clamp(bound("min", 1), bound("max", 2))
}
