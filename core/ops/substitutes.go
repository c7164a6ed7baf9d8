package ops

import (
	"math/bits"

	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
)

// A substitution gives the quicker codelet that poplibs uses where an op's right operand is a certain number.
// It changes only the name and the time: the values stay those of the op.
type substitution func(e *lower.Elementwise, of dtype.Type, number float64)

func substitutePower(e *lower.Elementwise, of dtype.Type, exponent float64) {
	use := func(codelet string, rates cycles.Rates) { e.Name, e.Loop = codelet, cycles.Unary(rates.For(of), false) }
	switch {
	case exponent == 1:
		use("Identity", cycles.Uniform(cycles.Rate{Cycles: 1, Elements: 8 / of.Size()}))
	case exponent == 2:
		use("Square", cycles.Square)
	case !of.IsFloat():
	case exponent == 0.5:
		use("Sqrt", cycles.Sqrt)
	case exponent == -0.5:
		use("Rsqrt", cycles.Rsqrt)
	case exponent == -1:
		use("Inverse", cycles.Inverse)
	}
}

// substituteBitwise is for unsigned integers, where a power of two divides by a shift and leaves a mask's remainder.
func substituteBitwise(codelet string) substitution {
	return func(e *lower.Elementwise, of dtype.Type, divisor float64) {
		if !of.IsFloat() && !of.IsSigned() && bits.OnesCount32(uint32(divisor)) == 1 {
			e.Name, e.Loop = codelet, cycles.Binary(cycles.Bitwise, of, false, true)
		}
	}
}
