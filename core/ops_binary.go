package core

import (
	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// binary is an arithmetic op of two operands.
type binary struct {
	codelet string
	float   func(dst, a, b []float32)
	integer func(a, b int64) int64
	rates   cycles.Rates
}

var (
	sumRates       = cycles.Floats(3, 2, 3, 4).Integers(7, 1)
	scalarSumRates = cycles.Floats(2, 2, 2, 4).Integers(6, 1)
	extremeRates   = cycles.Floats(3, 2, 4, 4).Integers(7, 1)

	adding      = binary{"Add", kernel.Add, func(a, b int64) int64 { return a + b }, sumRates}
	subtracting = binary{"Sub", kernel.Sub, func(a, b int64) int64 { return a - b }, sumRates}
	multiplying = binary{"Mul", kernel.Mul, func(a, b int64) int64 { return a * b }, sumRates}
	dividing    = binary{"Div", kernel.Div, func(a, b int64) int64 { return a / divisor(b) }, cycles.Floats(10, 2, 21, 4).Integers(277, 1)}
)

// wordKernels are for 32-bit integers.
var wordKernels = map[string]mapKernel{"Add": floatPairs(kernel.AddWords), "Sub": floatPairs(kernel.SubWords)}

func divisor(b int64) int64 {
	if b == 0 {
		fault.New("an integer was divided by zero").Throw()
	}
	return b
}

func (op binary) on(a, b *Tensor, inPlace bool) elementwise {
	t, rates, scalar := a.dtype(), op.rates, a.len() == 1 && !inPlace || b.len() == 1
	if a.requireNumeric(); scalar && rates == sumRates {
		rates = scalarSumRates
	}
	e := elementwise{name: op.codelet, loop: cycles.Binary(rates.For(t), t, inPlace, scalar), kernel: floatPairs(op.float), flops: 1}
	if t.IsFloat() {
		e.variants = floatVariants[op.codelet]
	} else {
		e.kernel, e.flops = integers(t, t, op.integer), 0
		e.mayFail = op.codelet == "Div" || op.codelet == "Rem" || op.codelet == "Pow"
		if quick := wordKernels[op.codelet]; quick != nil && t.Size() == 4 {
			e.kernel = quick
		}
	}
	return e
}

func (t *Tensor) with(op binary, b *Tensor) *Tensor {
	return t.g.apply(op.on(t, b, false), t.dtype(), t, b)
}

func (t *Tensor) updateWith(op binary, b *Tensor) { t.update(op.on(t, b, true), b) }

// binaryOp declares an op of two operands, either of which may be a number.
func binaryOp(name, operator, doc string, f func(a, b *Tensor) *Tensor) struct{} {
	left, right := "fr.constant([1, 2, 3])", "2"
	if operator == "&" || operator == "|" {
		left, right = "fr.constant([true, false])", "true"
	}
	example := name + "(" + left + ", " + right + ")"
	if operator != "" {
		example = left + " " + operator + " " + right
	}
	return declareOps(api.Decl{
		Name: name, Operator: operator, Params: "a, b", Doc: doc, Example: example,
		Func: func(g *Graph, a, b Operand) *Tensor { return f(g.pair(a, b)) },
	})
}

func unchanged(up *Tensor) *Tensor { return up }

var _ = binaryOp("fr.add", "+", "The sum, element by element. Operands broadcast as in NumPy.", (*Tensor).add)

func (t *Tensor) add(b *Tensor) *Tensor {
	return t.with(adding, b).derive(t, unchanged).derive(b, unchanged)
}

var _ = binaryOp("fr.sub", "-", "The difference, element by element.", (*Tensor).sub)

func (t *Tensor) sub(b *Tensor) *Tensor {
	return t.with(subtracting, b).derive(t, unchanged).derive(b, func(up *Tensor) *Tensor { return up.summedTo(b.shape()).neg() })
}

var _ = binaryOp("fr.mul", "*", "The product, element by element.", (*Tensor).mul)

func (t *Tensor) mul(b *Tensor) *Tensor {
	return t.with(multiplying, b).
		derive(t, func(up *Tensor) *Tensor { return up.mul(b) }, b).
		derive(b, func(up *Tensor) *Tensor { return up.mul(t) }, t)
}

// scaled multiplies floats by a number that is not rounded to float16 first.
func (t *Tensor) scaled(by float64) *Tensor { return t.mul(t.g.immediate(by, dtype.Float32)) }

var _ = binaryOp("fr.div", "/", "The quotient, element by element. Integers truncate toward zero, and dividing one by zero is a device error.", (*Tensor).div)

func (t *Tensor) div(b *Tensor) *Tensor {
	out := t.with(dividing, b)
	return out.
		derive(t, func(up *Tensor) *Tensor { return up.div(b) }, b).
		derive(b, func(up *Tensor) *Tensor { return up.mul(out).summedTo(b.shape()).div(b).neg() }, out, b)
}

var _ = binaryOp("fr.rem", "%", "The remainder, which has the sign of the dividend.", (*Tensor).rem)

func (t *Tensor) rem(b *Tensor) *Tensor {
	out := t.with(binary{"Rem", kernel.Rem, func(a, b int64) int64 { return a % divisor(b) }, cycles.Floats(133, 2, 300, 4).Integers(292, 1)}, b)
	return out.derive(t, unchanged).derive(b, func(up *Tensor) *Tensor { return up.mul(out.sub(t).div(b)) }, out, t, b)
}

var _ = binaryOp("fr.max", "", "The larger of each pair. On a tie both get the whole gradient.", (*Tensor).max)

func (t *Tensor) max(b *Tensor) *Tensor {
	return t.with(binary{"Max", kernel.Max, func(a, b int64) int64 { return max(a, b) }, extremeRates}, b).
		derive(t, func(up *Tensor) *Tensor { return up.keptIfAtLeast(t, b) }, t, b).
		derive(b, func(up *Tensor) *Tensor { return up.keptIfAtLeast(b, t) }, t, b)
}

var _ = binaryOp("fr.min", "", "The smaller of each pair. On a tie both get the whole gradient.", (*Tensor).min)

func (t *Tensor) min(b *Tensor) *Tensor {
	return t.with(binary{"Min", kernel.Min, func(a, b int64) int64 { return min(a, b) }, extremeRates}, b).
		derive(t, func(up *Tensor) *Tensor { return up.keptIfAtLeast(b, t) }, t, b).
		derive(b, func(up *Tensor) *Tensor { return up.keptIfAtLeast(t, b) }, t, b)
}

// keptIfAtLeast is t where a ≥ b, and 0 elsewhere.
func (t *Tensor) keptIfAtLeast(a, b *Tensor) *Tensor {
	return t.g.apply(elementwise{
		name: "KeepIfAtLeast", kernel: floatTriples(kernel.KeepIfAtLeast), exact: true,
		loop: cycles.Binary(cycles.Floats(5, 2, 5, 4).For(t.dtype()), t.dtype(), false, false), // guessed: a compare and a mask
	}, t.dtype(), t, a, b)
}

var _ = binaryOp("fr.pow", "**", "Each element to a power, which may be a number or a tensor.", (*Tensor).pow)

func (t *Tensor) pow(exponent *Tensor) *Tensor {
	if exponent.isImmediate() && t.dtype().Number(exponent.word) == 2 {
		return t.square()
	}
	power := binary{"Pow", kernel.Pow, integerPower, cycles.Floats(312, 1, 325, 1).Integers(32, 1)}
	if t.dtype() == dtype.Float16 {
		power.float = kernel.FinitePow
	}
	out := t.with(power, exponent)
	return out.
		derive(t, func(up *Tensor) *Tensor {
			// A power of 0 has the gradient 0, even where x⁻¹ is infinite.
			if !exponent.isImmediate() {
				return up.mul(exponent).mul(t.with(power, exponent.sub(exponent.ne(exponent.number(0)).astype(t.dtype()))))
			}
			n := t.dtype().Number(exponent.word)
			return up.mul(t.with(power, t.g.immediate(n-float64(truth(n != 0)), dtype.Float32))).scaled(n)
		}, t, exponent).
		derive(exponent, func(up *Tensor) *Tensor {
			base := t
			if t.isImmediate() {
				base = t.g.full(nil, t)
			}
			return up.mul(out).mul(base.eq(base.number(0)).choose(base.number(1), base).log())
		}, t, out)
}

func integerPower(base, exponent int64) int64 {
	if exponent < 0 {
		fault.New("an integer cannot be raised to the negative power %d", exponent).WithFix(`convert it with astype("float32")`).Throw()
	}
	result := int64(1)
	for ; exponent > 0; base, exponent = base*base, exponent/2 {
		if exponent%2 == 1 {
			result *= base
		}
	}
	return result
}

var _ = declareOps(api.Decl{
	Name: "fr.clamp", Params: "t, lo, hi", Doc: "Each element, held between two bounds.", Example: "fr.clamp(fr.constant([-2, 0.5, 2]), 0, 1)",
	Func: func(g *Graph, t *Tensor, lo, hi Operand) *Tensor {
		_, low := g.pair(Operand{Tensor: t}, lo)
		_, high := g.pair(Operand{Tensor: t}, hi)
		return t.max(low).min(high)
	},
})

func updateOp(operator string, op binary) api.Decl {
	return api.Decl{Operator: operator, Params: "v, x", Func: func(t *Tensor, x Operand) {
		_, b := t.visible().pair(Operand{Tensor: t}, x)
		t.requireNoPickedRow()
		t.requireVariable("write v = v " + operator[:1] + " x, which makes a new tensor")
		t.updateWith(op, b)
	}}
}

var _ = declare(updateOp("+=", adding), updateOp("-=", subtracting), updateOp("*=", multiplying), updateOp("/=", dividing))
