package main

const (
	smallestNormal = 0x1p-126
	largestHalf    = 65504
)

func one() *expr  { return num(1) }
func zero() *expr { return num(0) }

func sign(x *expr) *expr {
	size := abs(x)
	return choose(less(zero(), size), withSignOf(x, one()), size)
}

// maximum and minimum give the same bits whichever operand comes first: 0 is above -0, and there
// is only one NaN. So their reductions do not depend on order.
func maximum(x, y *expr) *expr {
	return choose(eitherNaN(x, y), bits(quietNaN), and(atLeast(x, y), atLeast(y, x))).orOnNEON(oneNaN(neonMax(x, y)))
}

func minimum(x, y *expr) *expr {
	return choose(eitherNaN(x, y), bits(quietNaN), or(atMost(x, y), atMost(y, x))).orOnNEON(oneNaN(neonMin(x, y)))
}

func oneNaN(x *expr) *expr { return choose(equal(x, x), x, bits(quietNaN)) }

// relu clears the sign bit so that it agrees with maximum(x, 0) at -0.
func relu(x *expr) *expr { return abs(atLeast(zero(), x)).orOnNEON(neonMax(zero(), x)) }

func asWord(condition *expr) *expr { return choose(condition, bits(1), bits(0)) }

// roundHalf rounds to float16. A finite value too large for it takes the magnitude of overflow.
func roundHalf(x, overflow *expr) *expr {
	size := abs(x)
	tooLarge := choose(less(size, infinity()), withSignOf(x, overflow), x)
	return choose(less(size, num(largestHalf+16)), throughHalf(x), tooLarge)
}

// roundHalfSaturating is roundHalf for an overflow of 65504, in half the instructions.
func roundHalfSaturating(x *expr) *expr { return throughHalf(saturateHalf(x)) }

// adam returns the new t, m and v.
func adam(t, m, v, grad *expr) []*expr {
	m = add(mul(scalar("betaM"), m), mul(scalar("oneMinusBetaM"), grad))
	v = add(mul(scalar("betaV"), v), mul(scalar("oneMinusBetaV"), mul(grad, grad)))
	step := add(div(m, add(sqrt(v), scalar("epsilon"))), mul(scalar("weightDecay"), t))
	flush := func(x *expr) *expr { return choose(less(abs(x), num(smallestNormal)), zero(), x) }
	return []*expr{sub(t, mul(scalar("stepSize"), step)), flush(m), flush(v)}
}

func elementwiseRoutines() []routine {
	return []routine{
		unary("neg", neg),
		unary("abs", abs),
		unary("sign", sign),
		unary("square", func(x *expr) *expr { return mul(x, x) }),
		unary("sqrt", sqrt),
		unary("rsqrt", func(x *expr) *expr { return div(one(), sqrt(x)) }),
		unary("floor", func(x *expr) *expr { return roundToInteger("$9", "Floor", x) }),
		unary("ceil", func(x *expr) *expr { return roundToInteger("$10", "Ceil", x) }),
		unary("fromInt32", intToFloat),
		unary("relu", relu),
		unary("exp", exp),
		unary("finiteExp", finiteExp),
		unary("log", logarithm),
		unary("sin", sin),
		unary("cos", cos),
		unary("tanh", tanh),
		unary("erf", erf),
		unary("sigmoid", sigmoid),
		unary("logSigmoid", logSigmoid),
		binary("add", add),
		binary("sub", sub),
		binary("mul", mul),
		binary("div", div),
		withScalar("addScalar", add),
		withScalar("subScalar", sub),
		withScalar("mulScalar", mul),
		withScalar("divScalar", div),
		streaming("addStreaming", add),
		streaming("subStreaming", sub),
		streaming("mulStreaming", mul),
		binary("addWords", intAdd),
		binary("subWords", intSub),
		binary("max", maximum),
		binary("min", minimum),
		binary("less", func(a, b *expr) *expr { return asWord(less(a, b)) }),
		binary("lessEqual", func(a, b *expr) *expr { return asWord(lessEqual(a, b)) }),
		binary("equal", func(a, b *expr) *expr { return asWord(equal(a, b)) }),
		binary("notEqual", func(a, b *expr) *expr { return choose(equal(a, b), bits(0), bits(1)) }),
		ternary("selectWords", func(a, b, c *expr) *expr { return choose(sameBits(a, bits(0)), c, b) }),
		ternary("keepIfAtLeast", func(a, b, c *expr) *expr { return choose(lessEqual(c, b), a, zero()) }),
		ternary("scaledAdd", func(a, b, c *expr) *expr { return fma(b, c, a) }),
		elementwise{
			name: "fill", arrays: []string{"dst"}, scalars: []string{"value"},
			formula: func([]*expr) []*expr { return []*expr{scalar("value")} },
		}.routine(),
		elementwise{
			name: "roundHalfSaturating", arrays: []string{"x"},
			formula: func(in []*expr) []*expr { return []*expr{roundHalfSaturating(in[0])} },
		}.routine(),
		elementwise{
			name: "roundHalfOr", arrays: []string{"x"}, scalars: []string{"overflow"},
			formula: func(in []*expr) []*expr { return []*expr{roundHalf(in[0], scalar("overflow"))} },
		}.routine(),
		elementwise{
			name: "adam", arrays: []string{"t", "m", "v", "grad"},
			scalars: []string{"betaM", "betaV", "oneMinusBetaM", "oneMinusBetaV", "epsilon", "weightDecay", "stepSize"},
			formula: func(in []*expr) []*expr { return adam(in[0], in[1], in[2], in[3]) },
		}.routine(),
	}
}
