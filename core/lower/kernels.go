package lower

import (
	"math"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// FloatKernel adapts a kernel of one float operand.
func FloatKernel(f func(dst, x []float32)) MapKernel {
	return func(out, in [][]uint32, _ Position) { f(kernel.Floats(out[0]), kernel.Floats(in[0])) }
}

// FloatPairKernel adapts a kernel of two.
func FloatPairKernel(f func(dst, a, b []float32)) MapKernel {
	return func(out, in [][]uint32, _ Position) {
		f(kernel.Floats(out[0]), kernel.Floats(in[0]), kernel.Floats(in[1]))
	}
}

// FloatTripleKernel adapts a kernel of three.
func FloatTripleKernel(f func(dst, a, b, c []float32)) MapKernel {
	return func(out, in [][]uint32, _ Position) {
		f(kernel.Floats(out[0]), kernel.Floats(in[0]), kernel.Floats(in[1]), kernel.Floats(in[2]))
	}
}

// IntegerKernel makes a kernel of a function on integers' values. The result wraps round to its type.
func IntegerKernel(from, to dtype.Type, f func(a, b int64) int64) MapKernel {
	// These do what dtype's Number and Wrap do, without asking about the types for each element.
	const wordBits = 32
	spare := uint(wordBits-8*to.Size()) % wordBits
	valueMask, resultMask := int64(math.MaxUint32), uint32(math.MaxUint32)>>spare
	if from.IsSigned() {
		valueMask = -1
	}
	if to.IsSigned() {
		resultMask = math.MaxUint32
	}
	return func(out, in [][]uint32, _ Position) {
		dst := out[0]
		a, b := in[0][:len(dst)], in[len(in)-1][:len(dst)]
		for i := range dst {
			result := f(int64(int32(a[i]))&valueMask, int64(int32(b[i]))&valueMask)
			dst[i] = uint32(int32(result)<<spare>>spare) & resultMask
		}
	}
}

// DenseAll reads each view's elements in row-major order.
func DenseAll(f ipu.Frame, views []views.View) [][]uint32 {
	arrays := make([][]uint32, len(views))
	for i, view := range views {
		arrays[i] = f.Dense(view)
	}
	return arrays
}

// Keeper lets a kernel keep its own form of an operand, for as long as that does not change.
func Keeper(f ipu.Frame, operand views.View, role string) kernel.Keeper {
	return func(n int, pack func([]uint32)) []uint32 { return f.Packed(operand, key.Of(role), n, pack) }
}

// OneIf is 1 if the condition holds, and otherwise 0.
func OneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
