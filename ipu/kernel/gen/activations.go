package main

import "math"

const (
	// The tanh form of GELU is x·sigmoid(geluLinear·x + geluCubic·x³).
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = 0.044715 * geluLinear
)

func clamp(low, high float32, x *expr) *expr { return atLeast(num(low), atMost(num(high), x)) }

// gate is x·sigmoid(u), for a u that is far below zero whenever x is. It is 0 at -∞.
func gate(x, u *expr) *expr { return mul(atLeast(num(2*expUnderflow), x), sigmoid(u)) }

// gateSlope is the derivative of gate, given x times the derivative of u.
func gateSlope(u, stretch *expr) *expr {
	e := decay(u)
	larger := div(one(), add(one(), e))
	smaller := mul(e, larger)
	return fma(mul(stretch, smaller), larger, choose(less(u, zero()), smaller, larger))
}

func geluTanh(x *expr) *expr { return gate(x, mul(x, polynomial(mul(x, x), geluLinear, geluCubic))) }

func geluTanhSlope(x *expr) *expr {
	x = clamp(-normalCutoff, normalCutoff, x)
	square := mul(x, x)
	u := mul(x, polynomial(square, geluLinear, geluCubic))
	return gateSlope(u, mul(x, polynomial(square, geluLinear, 3*geluCubic)))
}

func siluSlope(x *expr) *expr { return gateSlope(x, clamp(2*expUnderflow, -2*expUnderflow, x)) }

func hardSwish(x *expr) *expr {
	return mul(atLeast(num(-3), x), mul(clamp(0, 6, add(x, num(3))), num(1.0/6)))
}

func hardSwishSlope(x *expr) *expr {
	between := fma(x, num(1.0/3), num(0.5))
	return choose(lessEqual(x, num(-3)), zero(), choose(lessEqual(num(3), x), one(), between))
}

func activationRoutines() []routine {
	gradient := func(name string, slope func(x *expr) *expr) routine {
		return binary(name, func(up, x *expr) *expr { return mul(up, slope(x)) })
	}
	return []routine{
		unary("gelu", gelu),
		unary("geluTanh", geluTanh),
		unary("silu", func(x *expr) *expr { return gate(x, x) }),
		unary("softplus", func(x *expr) *expr { return neg(logSigmoid(neg(x))) }),
		unary("hardSwish", hardSwish),
		gradient("geluGradient", geluSlope),
		gradient("geluTanhGradient", geluTanhSlope),
		gradient("siluGradient", siluSlope),
		gradient("softplusGradient", sigmoid),
		gradient("hardSwishGradient", hardSwishSlope),
		gradient("sigmoidGradient", func(y *expr) *expr { return mul(y, sub(one(), y)) }),
		gradient("tanhGradient", func(y *expr) *expr { return fma(neg(y), y, one()) }),
		binary("addRelu", func(a, b *expr) *expr { return relu(add(a, b)) }),
		ternary("addTwiceRelu", func(a, b, c *expr) *expr { return relu(add(add(a, b), c)) }),
		elementwise{
			name: "addReluBelow", arrays: []string{"dst", "a", "b"}, scalars: []string{"high"},
			formula: func(in []*expr) []*expr { return []*expr{atMost(scalar("high"), relu(add(in[1], in[2])))} },
		}.routine(),
		elementwise{
			name: "addClamp", arrays: []string{"dst", "a", "b"}, scalars: []string{"low", "high"},
			formula: func(in []*expr) []*expr {
				return []*expr{minimum(maximum(add(in[1], in[2]), scalar("low")), scalar("high"))}
			},
		}.routine(),
		elementwise{
			name: "normalize", arrays: []string{"dst", "x", "gamma", "beta"}, scalars: []string{"mean", "inverse"},
			aligns: true,
			formula: func(in []*expr) []*expr {
				return []*expr{fma(in[2], mul(sub(in[1], scalar("mean")), scalar("inverse")), in[3])}
			},
		}.routine(),
		elementwise{
			name: "leak", arrays: []string{"dst", "a", "x"}, scalars: []string{"slope"},
			formula: func(in []*expr) []*expr {
				return []*expr{choose(less(zero(), in[2]), in[1], mul(in[1], scalar("slope")))}
			},
		}.routine(),
	}
}
