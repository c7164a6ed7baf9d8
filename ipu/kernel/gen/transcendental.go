package main

import "math"

// The coefficients written as decimals are minimax fits, each within 2e-8 of its function on the
// range where it is used.

const (
	// ln 2 in two parts, the first short enough that its multiples are exact.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High
	// Adding and then subtracting this rounds a small number to a whole one.
	roundingShift = 3 << 22
	// Below this, exp is zero in float32.
	expUnderflow = -104
	// Beyond this, the normal distribution's tail is zero in float32.
	normalCutoff = 15
)

func exp(x *expr) *expr { return expBelowOverflow(atMost(num(89), x)) }

// finiteExp stops short of overflow, unless x is infinite.
func finiteExp(x *expr) *expr {
	return expBelowOverflow(atMost(choose(less(x, infinity()), num(88), num(89)), x))
}

// expBelowOverflow is exp for x <= 89.
func expBelowOverflow(x *expr) *expr {
	// Computing on 0 in place of a very negative x avoids underflow, which some processors take slowly.
	vanishes := less(x, num(expUnderflow))
	return choose(vanishes, zero(), expInRange(choose(vanishes, zero(), x)))
}

// expInRange is exp for x from expUnderflow to 89: 2ⁿ·exp(r), with |r| <= ln 2 / 2.
func expInRange(x *expr) *expr {
	n := sub(fma(x, num(math.Log2E), num(roundingShift)), num(roundingShift))
	r := fma(n, num(-ln2Low), fma(n, num(-ln2High), x))
	p := polynomial(r, 1, 1, 0.49999994, 0.16666521, 0.041668266, 0.008368676, 0.0013820742)
	return timesPowerOfTwo(p, n)
}

// logarithm splits x into 2ⁿ·(1 + f), with 1 + f between √½ and √2.
func logarithm(x *expr) *expr {
	const exponentField = 0xff800000
	subnormal := less(x, num(smallestNormal))
	normal := choose(subnormal, mul(x, num(1<<23)), x)
	exponent := and(intSub(normal, num(math.Sqrt2/2)), bits(exponentField))
	n := fma(intToFloat(exponent), num(0x1p-23), choose(subnormal, num(-23), zero()))
	f := sub(intSub(normal, exponent), one())
	p := polynomial(f, -0.49999988, 0.33333322, -0.25001547, 0.20002457, -0.16610748,
		0.14171056, -0.13216278, 0.1296948, -0.07772205)
	y := fma(n, num(ln2High), add(f, fma(n, num(ln2Low), mul(p, mul(f, f)))))
	notPositive := choose(equal(x, zero()), num(float32(math.Inf(-1))), bits(quietNaN))
	y = choose(less(x, infinity()), y, x)
	return choose(lessEqual(x, zero()), notPositive, y)
}

// oddSeries is x + x³·P(x²).
func oddSeries(x *expr, coefficients ...float32) *expr {
	square := mul(x, x)
	return fma(mul(polynomial(square, coefficients...), square), x, x)
}

// sin and cos pass on unchanged an x that is too large for their reduction, for the caller to finish.
func sin(x *expr) *expr { return ifReducible(x, xor(shiftedSine(abs(x), 0), and(x, bits(signBit)))) }
func cos(x *expr) *expr { return ifReducible(x, shiftedSine(abs(x), 1)) }

func ifReducible(x, y *expr) *expr { return choose(less(abs(x), num(1<<16)), y, x) }

// shiftedSine is sin(x + quarters·π/2), from the sine or cosine of an r within ±π/4.
func shiftedSine(x *expr, quarters uint32) *expr {
	const high, middle = 0x1.921fb6p0, -0x1.777a5cp-25 // the leading parts of π/2
	shifted := fma(x, num(2/math.Pi), num(roundingShift))
	n := sub(shifted, num(roundingShift))
	r := fma(n, num(high+middle-math.Pi/2), fma(n, num(-middle), fma(n, num(-high), x)))
	quadrant := intAdd(shifted, bits(quarters))
	bitClear := func(bit uint32) *expr { return sameBits(and(quadrant, bits(bit)), bits(0)) }
	// These two are Taylor series.
	sine := oddSeries(r, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880)
	cosine := polynomial(mul(r, r), 1, -1.0/2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800)
	y := choose(bitClear(1), sine, cosine)
	return choose(bitClear(2), y, neg(y))
}

func tanh(x *expr) *expr {
	size := atMost(num(10), abs(x))
	large := sub(one(), div(num(2), add(expBelowOverflow(add(size, size)), one())))
	small := oddSeries(size, -0.33333284, 0.13331486, -0.053743172, 0.020649709, -0.005716203)
	return withSignOf(x, choose(less(size, num(0.625)), small, large))
}

// decay is exp(-|x|), which cannot overflow.
func decay(x *expr) *expr { return expBelowOverflow(or(x, bits(signBit))) }

func sigmoid(x *expr) *expr {
	e := decay(x)
	return div(choose(less(x, zero()), e, one()), add(one(), e))
}

// logSigmoid is min(x, 0) - log(1 + e), where log(1 + e) = 2·atanh(q/2) for q = e/(1 + e/2) <= 2/3.
func logSigmoid(x *expr) *expr {
	e := decay(x)
	q := div(e, fma(e, num(0.5), one()))
	return sub(atMost(zero(), x), oddSeries(q, 0.083333015, 0.012506792, 0.002187393, 0.0005473965))
}

// tailRatio is Φ(-a)·exp(a²/2) for a from 0 to normalCutoff, where Φ is the normal distribution.
func tailRatio(a *expr) *expr {
	divisor := add(a, num(4))
	s := div(sub(a, num(4)), divisor)
	return div(polynomial(s, 0.75528514, -0.6078966, 0.38713637, -0.18652233, 0.060408928,
		-0.007530611, -0.003530153, 0.0015731636, 0.00020081687, -0.00012252286), divisor)
}

// timesBell is y·exp(-a²/2). The rounding error of a² would cost 100 ulp, so it is put back.
func timesBell(y, a *expr) *expr {
	half := mul(a, num(0.5))
	exponent := mul(neg(half), a)
	excess := fma(half, a, exponent)
	return mul(fma(neg(excess), y, y), expBelowOverflow(exponent))
}

func erf(x *expr) *expr {
	size := atMost(num(4), abs(x))
	tail := mul(tailRatio(mul(size, num(math.Sqrt2))), expBelowOverflow(mul(neg(size), size)))
	large := fma(tail, num(-2), one())
	small := fma(polynomial(mul(size, size), 0.12837917, -0.3761263, 0.11283618, -0.026855126,
		0.005190734, -0.00080307614, 7.920368e-05), size, size)
	return withSignOf(x, choose(less(size, one()), small, large))
}

// gelu is x·Φ(x), as max(x, 0) - |x|·Φ(-|x|), which stays accurate far into the negative tail.
func gelu(x *expr) *expr {
	a := atMost(num(normalCutoff), abs(x))
	return withSignOf(x, sub(relu(x), timesBell(mul(tailRatio(a), a), a)))
}

// geluSlope is Φ(x) + x·φ(x). Its values at x and -x add up to 1.
func geluSlope(x *expr) *expr {
	a := atMost(num(normalCutoff), abs(x))
	atNegative := timesBell(fma(a, num(-1/(math.Sqrt2*math.SqrtPi)), tailRatio(a)), a)
	return choose(less(x, zero()), atNegative, sub(one(), atNegative))
}
