// Package host holds data on the host's side of the link: arrays, and values on their way in and out.
package host

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"frepl/ipu/dtype"
)

// Array is a row-major array in the host's memory.
type Array struct {
	Shape []int
	DType dtype.Type
	// Bytes is the memory of the matching JS typed array, so neither side copies.
	// A float16 takes four bytes, as the float32 of the same value; a bool takes one.
	Bytes []byte
	// Codes, in place of Bytes, is a narrow float's elements as a tile and a file hold them. Only a checkpoint's
	// arrays have it, so that a large model is never all words. JavaScript does not see those.
	Codes []byte

	Columns    []string            // a table's header
	Categories map[string][]string // the words behind a column's codes
}

// ItemSize is the bytes of one element in an Array.
func ItemSize(t dtype.Type) int {
	if t.IsFloat() {
		return 4
	}
	return t.Size()
}

// Count is the number of elements of a shape.
func Count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// FormatShape writes a shape as users do: [8, 64].
func FormatShape(shape []int) string {
	return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ")
}

// NewArray makes an array of zeros.
func NewArray(t dtype.Type, shape []int) *Array {
	size := Count(shape) * ItemSize(t)
	return &Array{Shape: shape, DType: t, Bytes: As[byte](make([]uint32, (size+3)/4))[:size]}
}

// NewCodes makes an array of narrow floats that has Codes.
func NewCodes(t dtype.Type, shape []int) *Array {
	n := Count(shape)
	return &Array{Shape: shape, DType: t, Codes: As[byte](make([]uint32, dtype.WordsFor(n, t)))[:n*t.Size()]}
}

// Coded is the memory of an array that NewCodes made.
func (a *Array) Coded() dtype.Array {
	return dtype.Array{Memory: As[uint32](a.Codes[:cap(a.Codes)]), Codes: a.DType}
}

// FromWords makes an array of the simulator's words, and takes them over.
func FromWords(t dtype.Type, shape []int, words []uint32) *Array {
	if ItemSize(t) == 4 {
		return &Array{Shape: shape, DType: t, Bytes: As[byte](words)}
	}
	a := NewArray(t, shape)
	for i, word := range words {
		a.SetWord(i, word)
	}
	return a
}

// Len is the number of elements.
func (a *Array) Len() int { return len(a.Bytes) / ItemSize(a.DType) }

// Word is element i as the simulator holds it.
func (a *Array) Word(i int) uint32 {
	switch ItemSize(a.DType) {
	case 1:
		return a.DType.Wrap(uint32(a.Bytes[i]))
	case 2:
		return a.DType.Wrap(uint32(As[uint16](a.Bytes)[i]))
	}
	return As[uint32](a.Bytes)[i]
}

// SetWord stores element i.
func (a *Array) SetWord(i int, word uint32) {
	switch ItemSize(a.DType) {
	case 1:
		a.Bytes[i] = byte(word)
	case 2:
		As[uint16](a.Bytes)[i] = uint16(word)
	default:
		As[uint32](a.Bytes)[i] = word
	}
}

// At is the value of element i.
func (a *Array) At(i int) float64 { return a.DType.Number(a.Word(i)) }

type element interface {
	~uint8 | ~int8 | ~uint16 | ~int16 | ~uint32 | ~int32 | ~float32 | ~uint64 | ~int64 | ~float64
}

// As sees the same memory as another element type.
func As[To, From element](s []From) []To {
	var from From
	var to To
	n := len(s) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// FormatNumber writes an element with the fewest digits that tell it from its float32 neighbours.
func FormatNumber(t dtype.Type, x float64) string {
	switch {
	case t == dtype.Bool:
		return fmt.Sprint(x != 0)
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return fmt.Sprint(int64(x))
	case t.IsFloat():
		return fmt.Sprint(float32(x))
	}
	return fmt.Sprint(x)
}
