package ops

import (
	"cmp"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
)

// Binary is an arithmetic op of two operands.
type Binary struct {
	Codelet string
	Float   func(dst, a, b []float32)
	Integer func(a, b int64) int64
	Rates   cycles.Rates

	// The rest may be left out.
	withScalar cycles.Rates    // if one operand is a scalar
	substitute substitution    // if the right operand is a number
	variants   lower.Variants  // quicker forms of Float
	words      lower.MapKernel // a quicker form of Integer, for 32 bits
	mayFail    bool            // Integer may throw a device error
}

func divisor(b int64) int64 {
	if b == 0 {
		fault.New("an integer was divided by zero").Throw()
	}
	return b
}

// Elementwise is the codelet for two operands. In place, a is the output too.
func (op Binary) Elementwise(a, b *graph.Tensor, inPlace bool) lower.Elementwise {
	a.RequireNumeric()
	t, rates := a.DType(), op.Rates
	scalar := a.Len() == 1 && !inPlace || b.Len() == 1
	if scalar {
		rates = cmp.Or(op.withScalar, rates)
	}
	e := lower.Elementwise{Name: op.Codelet, Loop: cycles.Binary(rates.For(t), t, inPlace, scalar)}
	if op.substitute != nil && b.IsImmediate() {
		op.substitute(&e, t, b.DType().Number(b.Word))
	}
	switch {
	case t.IsFloat():
		e.Kernel, e.Variants, e.Flops = lower.FloatPairKernel(op.Float), op.variants, 1
	case op.words != nil && t.Size() == 4:
		e.Kernel = op.words
	default:
		e.Kernel, e.MayFail = lower.IntegerKernel(t, t, op.Integer), op.mayFail
	}
	return e
}

func applyBinary(t *graph.Tensor, op Binary, b *graph.Tensor) *graph.Tensor {
	return lower.Apply(t.Graph, op.Elementwise(t, b, false), t.DType(), t, b)
}

// UpdateWith changes t in place, to op of t and b.
func UpdateWith(t *graph.Tensor, op Binary, b *graph.Tensor) {
	lower.Update(t, op.Elementwise(t, b, true), b)
}

// The arithmetic that has an in-place form too.
var (
	Adding = Binary{
		Codelet: "Add", Float: kernel.Add, Integer: func(a, b int64) int64 { return a + b },
		Rates: cycles.Add, withScalar: cycles.AddScalar, words: lower.FloatPairKernel(kernel.AddWords),
		variants: lower.Variants{
			Streaming: lower.FloatPairKernel(kernel.AddStreaming), WithScalar: kernel.AddScalar,
			OnHalves: lower.HalfPairKernel(kernel.AddHalves), Commutative: true,
			Formula: ipu.Sum,
		},
	}
	Subtracting = Binary{
		Codelet: "Sub", Float: kernel.Sub, Integer: func(a, b int64) int64 { return a - b },
		Rates: cycles.Add, withScalar: cycles.AddScalar, words: lower.FloatPairKernel(kernel.SubWords),
		variants: lower.Variants{
			Streaming: lower.FloatPairKernel(kernel.SubStreaming), WithScalar: kernel.SubScalar,
			OnHalves: lower.HalfPairKernel(kernel.SubHalves),
		},
	}
	Multiplying = Binary{
		Codelet: "Mul", Float: kernel.Mul, Integer: func(a, b int64) int64 { return a * b },
		Rates: cycles.Add, withScalar: cycles.AddScalar,
		variants: lower.Variants{
			Streaming: lower.FloatPairKernel(kernel.MulStreaming), WithScalar: kernel.MulScalar,
			OnHalves: lower.HalfPairKernel(kernel.MulHalves), Commutative: true,
		},
	}
	dividing = Binary{
		Codelet: "Div", Float: kernel.Div, Integer: func(a, b int64) int64 { return a / divisor(b) },
		Rates: cycles.Div, withScalar: cycles.DivScalar, substitute: substituteBitwise("ShiftRight"),
		mayFail: true, variants: lower.Variants{WithScalar: kernel.DivScalar},
	}
)
