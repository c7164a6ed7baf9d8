package ops

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// binaryOp declares an op of two operands, either of which may be a number.
func binaryOp(name, operator, doc string, f func(a, b *graph.Tensor) *graph.Tensor) api.Decl {
	left, right := "fr.constant([1, 2, 3])", "2"
	if operator == "&" || operator == "|" {
		left, right = "fr.constant([true, false])", "true"
	}
	example := name + "(" + left + ", " + right + ")"
	if operator != "" {
		example = left + " " + operator + " " + right
	}
	return api.Decl{
		Name: name, Operator: operator, Params: "a, b", Doc: doc, Example: example,
		Func: func(g *graph.Graph, a, b graph.Operand) *graph.Tensor { return f(g.ResolvePair(a, b)) },
	}
}

func binaryDecls() []api.Decl {
	methods := api.Methods(
		binaryOp("fr.add", "+", "The sum, element by element. Operands broadcast as in NumPy.", Add),
		binaryOp("fr.sub", "-", "The difference, element by element.", Sub),
		binaryOp("fr.mul", "*", "The product, element by element.", Mul),
		binaryOp("fr.div", "/",
			"The quotient, element by element. Integers truncate toward zero, "+
				"and dividing one by zero is a device error.",
			Div),
		binaryOp("fr.rem", "%", "The remainder, which has the sign of the dividend.", Rem),
		binaryOp("fr.max", "", "The larger of each pair. Tied operands share the gradient.", Max),
		binaryOp("fr.min", "", "The smaller of each pair. Tied operands share the gradient.", Min),
		binaryOp("fr.pow", "**", "Each element to a power, which may be a number or a tensor.", Pow),
		api.Decl{
			Name: "fr.clamp", Params: "t, lo, hi", Doc: "Each element, held between two bounds.",
			Example: "fr.clamp(fr.constant([-2, 0.5, 2]), 0, 1)",
			Func: func(g *graph.Graph, t *graph.Tensor, lo, hi graph.Operand) *graph.Tensor {
				_, low := g.ResolvePair(graph.Operand{Tensor: t}, lo)
				_, high := g.ResolvePair(graph.Operand{Tensor: t}, hi)
				return Clamp(t, low, high)
			},
		},
	)
	return append(methods, []api.Decl{
		updateOp("+=", Adding),
		updateOp("-=", Subtracting),
		updateOp("*=", Multiplying),
		updateOp("/=", dividing),
	}...)
}

func Add(t, b *graph.Tensor) *graph.Tensor {
	return applyBinary(t, Adding, b).AddsMultiple(t, 1).AddsMultiple(b, 1).
		Derive(t, graph.PassThrough).Derive(b, graph.PassThrough)
}

func Sub(t, b *graph.Tensor) *graph.Tensor {
	return applyBinary(t, Subtracting, b).AddsMultiple(t, 1).AddsMultiple(b, -1).
		Derive(t, graph.PassThrough).
		Derive(b, func(up *graph.Tensor) *graph.Tensor { return Neg(SumToShape(up, b.Shape())) })
}

func Mul(t, b *graph.Tensor) *graph.Tensor {
	out := applyBinary(t, Multiplying, b)
	if factor, ok := b.AsFactor(); ok {
		out.AddsMultiple(t, factor)
	}
	if factor, ok := t.AsFactor(); ok && !b.IsImmediate() {
		out.AddsMultiple(b, factor)
	}
	return out.
		Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, b) }, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor { return Mul(up, t) }, t)
}

// Scale multiplies floats by a number that is not rounded to float16 first.
func Scale(t *graph.Tensor, by float64) *graph.Tensor {
	return Mul(t, t.Graph.Immediate(by, dtype.Float32))
}

func Div(t, b *graph.Tensor) *graph.Tensor {
	out := applyBinary(t, dividing, b)
	if divisor, ok := b.AsFactor(); ok {
		out.AddsMultiple(t, 1/divisor)
	}
	return out.
		Derive(t, func(up *graph.Tensor) *graph.Tensor { return Div(up, b) }, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor {
			return Neg(Div(SumToShape(Mul(up, out), b.Shape()), b))
		}, out, b)
}

func Rem(t, b *graph.Tensor) *graph.Tensor {
	out := applyBinary(t, Binary{
		Codelet: "Rem", Float: kernel.Rem, Integer: func(a, b int64) int64 { return a % divisor(b) },
		Rates: cycles.Rem, withScalar: cycles.RemScalar, substitute: substituteBitwise("BitwiseAnd"), mayFail: true,
	}, b)
	return out.Derive(t, graph.PassThrough).
		Derive(b, func(up *graph.Tensor) *graph.Tensor { return Mul(up, Div(Sub(out, t), b)) }, out, t, b)
}

func Pow(t, exponent *graph.Tensor) *graph.Tensor {
	if exponent.IsImmediate() && t.DType().Number(exponent.Word) == 2 {
		return Square(t)
	}
	power := Binary{
		Codelet: "Pow", Float: kernel.Pow, Integer: integerPower, Rates: cycles.Pow, withScalar: cycles.PowScalar,
		substitute: substitutePower, mayFail: true,
	}
	if t.DType().IsNarrowFloat() {
		power.Float = kernel.FinitePow
	}
	out := applyBinary(t, power, exponent)
	return out.
		Derive(t, func(up *graph.Tensor) *graph.Tensor {
			// A power of 0 has the gradient 0, even where x⁻¹ is infinite.
			if !exponent.IsImmediate() {
				scaled := Mul(up, exponent)
				lowered := Sub(exponent, AsType(Ne(exponent, exponent.Number(0)), t.DType()))
				return Mul(scaled, applyBinary(t, power, lowered))
			}
			n := t.DType().Number(exponent.Word)
			lowered := t.Graph.Immediate(n-float64(lower.OneIf(n != 0)), dtype.Float32)
			return Scale(Mul(up, applyBinary(t, power, lowered)), n)
		}, t, exponent).
		Derive(exponent, func(up *graph.Tensor) *graph.Tensor {
			base := t
			if t.IsImmediate() {
				base = Full(t.Graph, nil, t)
			}
			return Mul(Mul(up, out), Log(Select(Eq(base, base.Number(0)), base.Number(1), base)))
		}, t, out)
}

func integerPower(base, exponent int64) int64 {
	if exponent < 0 {
		fault.New("an integer cannot be raised to the negative power %d", exponent).
			WithFix(`convert it with astype("float32")`).Throw()
	}
	result := int64(1)
	for ; exponent > 0; base, exponent = base*base, exponent/2 {
		if exponent%2 == 1 {
			result *= base
		}
	}
	return result
}

func updateOp(operator string, op Binary) api.Decl {
	return api.Decl{Operator: operator, Params: "v, x", Func: func(t *graph.Tensor, x graph.Operand) {
		_, b := t.RequireVisible().ResolvePair(graph.Operand{Tensor: t}, x)
		t.RequireNoLookedUpCopy()
		t.RequireVariable("write v = v " + operator[:1] + " x, which makes a new tensor")
		t.Graph.Update(t, b, shareKept(t, operator, b), func() { UpdateWith(t, op, b) })
	}}
}

// shareKept is the share of its old value that a variable keeps in an update with x.
func shareKept(v *graph.Tensor, operator string, x *graph.Tensor) float64 {
	switch operator {
	case "+=":
		return 1 + x.ShareOf(v)
	case "-=":
		return 1 - x.ShareOf(v)
	}
	factor, isFactor := x.AsFactor()
	switch {
	case !isFactor || x.Tape != nil:
		return 0
	case operator == "/=":
		return 1 / factor
	}
	return factor
}
