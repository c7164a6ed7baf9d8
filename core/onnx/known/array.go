// Package known computes with arrays whose values are known while a model is being built: shapes, axes, masks.
//
// Integers keep all 64 bits, and floats are rounded as their type would be. The functions expect arguments that
// package network has checked. Start at Array.
package known

import (
	"math"
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/ipu/dtype"
)

// Array is a row-major array. It is not changed once it has been filled.
type Array struct {
	Shape []int
	Type  format.Type
	// Words holds integers and bools as they are, and floats as the bits of a float64.
	Words []int64
}

// New makes an array of zeros.
func New(t format.Type, shape []int) *Array {
	return &Array{Shape: shape, Type: t, Words: make([]int64, host.Count(shape))}
}

// Ints makes an int64 array.
func Ints(shape, values []int) *Array {
	a := New(format.Int64, shape)
	for i, value := range values {
		a.Words[i] = int64(value)
	}
	return a
}

// Floats makes an array of any type from numbers.
func Floats(t format.Type, shape []int, values ...float64) *Array {
	a := New(t, shape)
	for i, value := range values {
		a.SetFloat(i, value)
	}
	return a
}

// Read reads a tensor of a file.
func Read(source *format.Source, t *format.Tensor) *Array {
	a := New(t.Type, t.Shape)
	source.Each(t, func(i int, bits uint64) {
		if t.Type.IsFloat() {
			a.SetFloat(i, t.Type.Float(bits))
		} else {
			a.Words[i] = t.Type.Int(bits)
		}
	})
	return a
}

// Float is element i as a float.
func (a *Array) Float(i int) float64 {
	if a.Type.IsFloat() {
		return math.Float64frombits(uint64(a.Words[i]))
	}
	return float64(a.Words[i])
}

// Int is element i as an integer. A float is truncated and saturates, and NaN gives 0, as on the device.
func (a *Array) Int(i int) int64 {
	if a.Type.IsFloat() {
		return truncate(a.Float(i))
	}
	return a.Words[i]
}

func truncate(x float64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= math.MaxInt64:
		return math.MaxInt64
	case x <= math.MinInt64:
		return math.MinInt64
	}
	return int64(x)
}

// SetFloat stores a number in the array's type.
func (a *Array) SetFloat(i int, x float64) {
	switch {
	case a.Type == format.Bool:
		a.Words[i] = truth(x != 0)
	case a.Type.IsFloat():
		a.Words[i] = int64(math.Float64bits(round(a.Type, x)))
	default:
		a.SetInt(i, truncate(x))
	}
}

// SetInt stores an integer in the array's type. One that is too large for an integer type wraps round.
func (a *Array) SetInt(i int, n int64) {
	if a.Type.IsFloat() {
		a.SetFloat(i, float64(n))
	} else {
		a.Words[i] = a.Type.Int(uint64(n))
	}
}

// round gives the nearest value of a float type. A finite float16 saturates, as on the chip.
func round(t format.Type, x float64) float64 {
	switch {
	case t == format.Float64 || math.IsInf(x, 0) || math.IsNaN(x):
		return x
	case t == format.Float16:
		word, _ := dtype.Float16.Word(max(-dtype.MaxHalf, min(x, dtype.MaxHalf)))
		return dtype.Float16.Number(word)
	}
	return float64(float32(x))
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// Cast converts to another type.
func (a *Array) Cast(to format.Type) *Array {
	out := New(to, a.Shape)
	for i, word := range a.Words {
		if a.Type.IsFloat() {
			out.SetFloat(i, a.Float(i))
		} else {
			out.SetInt(i, word)
		}
	}
	return out
}

// Uniform reports whether the array has elements, and all are the same.
func (a *Array) Uniform() bool {
	return len(a.Words) > 0 && !slices.ContainsFunc(a.Words, func(word int64) bool { return word != a.Words[0] })
}

// Compact is the smallest array that broadcasts to a: each dimension along which nothing changes has size 1.
func (a *Array) Compact() *Array {
	for dim, size := range a.Shape {
		if size > 1 && a.constantAlong(dim) {
			a = a.Slice(dim, 0, 1, 1)
		}
	}
	return a
}

func (a *Array) constantAlong(dim int) bool {
	inner := host.Count(a.Shape[dim+1:])
	for i, word := range a.Words {
		if i/inner%a.Shape[dim] > 0 && word != a.Words[i-inner] {
			return false
		}
	}
	return true
}
