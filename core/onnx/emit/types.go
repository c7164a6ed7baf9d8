package emit

import (
	"math"
	"slices"

	"github.com/x448/float16"

	"frepl/core/onnx/format"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// Types says which dtype on the device stands for each type in the file.
type Types struct {
	// To is what the user converts the floats to, or None.
	To dtype.Type
	// From lists the types of the weights. Only they are converted, so a model of 16-bit weights keeps the parts that
	// its author computes in float32. If it is empty, all floats are.
	From []format.Type
	// Weights, if it is not None, is the FP8 type of the weights of products and convolutions, with their scale.
	// Any other operand of those has the same format and no scale.
	Weights dtype.Type
}

// Of is the dtype for a type of the file, or None if that is not supported.
func (t Types) Of(file format.Type) dtype.Type {
	if t.To != dtype.None && file.IsFloat() && (len(t.From) == 0 || slices.Contains(t.From, file)) {
		return t.To
	}
	switch file {
	case format.Float32, format.Float64, format.BFloat16:
		return dtype.Float32
	case format.Int64, format.Uint64:
		return dtype.Int32
	default:
		same, _ := dtype.Parse(file.String())
		return same
	}
}

// halfMask stands for a negative number that float16 cannot hold, which is how files mask attention's scores.
// It is half of the lowest float16, so that adding a score to it does not overflow.
const halfMask = -1 << 15

// FloatWord is a number as the device holds it. One that is finite stays finite.
func FloatWord(x float64, to dtype.Type) uint32 {
	low, high := to.Range()
	switch {
	case math.IsInf(x, 0):
	case x > high:
		x = high
	case x < low && to == dtype.Float16:
		x = halfMask
	case x < low:
		x = low
	}
	if to.IsFloat8() {
		word, _ := to.Word(x)
		return word
	}
	if to == dtype.Float16 {
		return math.Float32bits(float16.Fromfloat32(float32(x)).Float32())
	}
	return math.Float32bits(float32(x))
}

// FloatWords is FloatWord for many float32s, in place.
func FloatWords(words []uint32, to dtype.Type) {
	if to == dtype.Float16 {
		for i, x := range kernel.Floats(words) {
			if x < -dtype.MaxHalf && x >= -math.MaxFloat32 {
				words[i] = math.Float32bits(halfMask)
			}
		}
	}
	to.Round(words, false)
}

// IntWord is an integer as the device holds it. It throws if the integer needs 64 bits.
func IntWord(n int64, to dtype.Type) uint32 {
	word, fits := to.Word(float64(n))
	if !fits {
		fault.New("the device needs the integer %d, but its integers are %s", n, to).Throw()
	}
	return word
}
