// Package dtype names the element types, and says how a value of each is held.
//
// On a tile an element takes Size bytes. For the simulator's kernels every element is one 32-bit word:
// a float16 or an FP8 is the float32 of the same value, a signed integer is sign-extended, a bool is 0 or 1.
// Between kernels, an Array may hold narrow floats as their codes.
package dtype

import (
	"math"
	"strconv"
	"strings"

	"frepl/ipu/kernel"
)

// Type is an element type. The zero value means "not given". An FP8 type has its scale in the upper byte,
// so whatever keeps a tensor's type keeps its scale.
type Type uint16

// The element types.
const (
	None Type = iota
	Float32
	Float16
	Int32
	Uint32
	Int16
	Uint16
	Int8
	Uint8
	Bool
	Float8E4M3 // Graphcore's 1-4-3
	Float8E5M2 // and 1-5-2
)

// MaxHalf is the largest finite float16.
const MaxHalf = 65504

// Arithmetic is the kind of instruction that computes on a type, which decides how quick an op is.
type Arithmetic uint8

// The kinds of arithmetic.
const (
	Integer Arithmetic = iota // bools too
	Single
	Half
	Quarter // only the matrix unit of a c600 has it
)

// narrowFloat is how a float with fewer bits than float32 is rounded.
type narrowFloat struct{ significantBits, subnormalExponent int }

type description struct {
	name       string
	size       int
	low, high  float64
	arithmetic Arithmetic
	narrow     *narrowFloat
}

var table = [...]description{
	None:    {name: "none"},
	Float32: {name: "float32", size: 4, low: -math.MaxFloat32, high: math.MaxFloat32, arithmetic: Single},
	Float16: {
		name: "float16", size: 2, low: -MaxHalf, high: MaxHalf, arithmetic: Half,
		narrow: &narrowFloat{significantBits: 11, subnormalExponent: -24},
	},
	Int32:  {name: "int32", size: 4, low: math.MinInt32, high: math.MaxInt32},
	Uint32: {name: "uint32", size: 4, high: math.MaxUint32},
	Int16:  {name: "int16", size: 2, low: math.MinInt16, high: math.MaxInt16},
	Uint16: {name: "uint16", size: 2, high: math.MaxUint16},
	Int8:   {name: "int8", size: 1, low: math.MinInt8, high: math.MaxInt8},
	Uint8:  {name: "uint8", size: 1, high: math.MaxUint8},
	Bool:   {name: "bool", size: 1, high: 1},
	Float8E4M3: {
		name: "float8_143", size: 1, low: -240, high: 240, arithmetic: Quarter,
		narrow: &narrowFloat{significantBits: 4, subnormalExponent: -10},
	},
	Float8E5M2: {
		name: "float8_152", size: 1, low: -57344, high: 57344, arithmetic: Quarter,
		narrow: &narrowFloat{significantBits: 3, subnormalExponent: -17},
	},
}

func (t Type) describe() *description { return &table[t.Unscaled()] }

var poplarNames = map[string]Type{"float": Float32, "half": Float16, "int": Int32, "unsigned": Uint32}

// Names lists the types' own names.
func Names() []string {
	var names []string
	for _, row := range table[1:] {
		names = append(names, row.name)
	}
	return names
}

// Parse finds a type by its own name or by Poplar's.
func Parse(name string) (Type, bool) {
	if format, scale, isScaled := strings.Cut(name, scaleMark); isScaled {
		return parseScaled(format, scale)
	}
	for t := Float32; int(t) < len(table); t++ {
		if t.String() == name {
			return t, true
		}
	}
	t, ok := poplarNames[name]
	return t, ok
}

// String is a name that Parse takes. It has the scale, unless that is 0: "float8_143*2^-3".
func (t Type) String() string {
	if t.Scale() != 0 {
		return t.describe().name + scaleMark + strconv.Itoa(t.Scale())
	}
	return t.describe().name
}

// Size is the bytes that one element takes on a tile.
func (t Type) Size() int { return t.describe().size }

// Range is the smallest and the largest finite value.
func (t Type) Range() (low, high float64) {
	low, high = t.describe().low, t.describe().high
	if scale := t.Scale(); scale != 0 {
		return math.Ldexp(low, scale), math.Ldexp(high, scale)
	}
	return low, high
}

// Arithmetic is the kind of instruction that computes on t.
func (t Type) Arithmetic() Arithmetic { return t.describe().arithmetic }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t.describe().arithmetic != Integer }

// IsNarrowFloat reports whether t is a float with fewer bits than float32. The host computes such a
// type in float32, so each result must be rounded.
func (t Type) IsNarrowFloat() bool { return t.describe().narrow != nil }

// Round rounds words in place to the nearest even values of a narrow float. It leaves other types as they are.
// A finite value that is too large becomes the largest of its sign, or NaN if nanOnOverflow is set.
func (t Type) Round(words []uint32, nanOnOverflow bool) {
	switch {
	case t == Float16:
		kernel.RoundHalf(kernel.Floats(words), nanOnOverflow)
	case t.IsFloat8():
		t.roundFloat8(words, nanOnOverflow)
	}
}

// IsInteger reports whether t is a signed or unsigned integer.
func (t Type) IsInteger() bool { return t >= Int32 && t <= Uint8 }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return t == Int32 || t == Int16 || t == Int8 }

// Or is t, or the fallback if t was not given.
func (t Type) Or(fallback Type) Type {
	if t == None {
		return fallback
	}
	return t
}

// Number is the value that a word holds.
func (t Type) Number(word uint32) float64 {
	switch {
	case t.IsFloat():
		return float64(math.Float32frombits(word))
	case t.IsSigned():
		return float64(int32(word))
	}
	return float64(word)
}

// Word encodes x, rounding floats to nearest even. It fails if the type cannot hold x.
func (t Type) Word(x float64) (word uint32, fits bool) {
	low, high := t.Range()
	if !t.IsFloat() {
		if x < low || x > high || x != math.Trunc(x) {
			return 0, false
		}
		return uint32(int64(x)), true
	}
	rounded := float32(x)
	if t.IsNarrowFloat() {
		// Straight from float64, because going through float32 would round twice.
		spacing := t.Spacing(x)
		rounded = float32(math.RoundToEven(x/spacing) * spacing)
	}
	fits = !(math.Abs(float64(rounded)) > high) || math.IsInf(x, 0)
	words := [...]uint32{math.Float32bits(rounded)}
	if t.IsFloat8() {
		t.roundFloat8(words[:], false) // it has no −0 and no infinity
	}
	return words[0], fits
}

// Wrap reduces an integer result to the type's width.
func (t Type) Wrap(word uint32) uint32 {
	spare := 32 - 8*t.Size()
	if t.IsSigned() {
		return uint32(int32(word<<spare) >> spare)
	}
	return word << spare >> spare
}

// Spacing is the distance between a narrow float's values on either side of x.
func (t Type) Spacing(x float64) float64 {
	format := t.describe().narrow
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, max(exponent-format.significantBits, format.subnormalExponent+t.Scale()))
}

// FractionBits is how many bits a narrow float has after its leading one.
func (t Type) FractionBits() int { return t.describe().narrow.significantBits - 1 }

// Smallest is a narrow float's smallest positive value, and its smallest that has all the bits.
func (t Type) Smallest() (subnormal, normal float64) {
	subnormal = math.Ldexp(1, t.describe().narrow.subnormalExponent+t.Scale())
	return subnormal, math.Ldexp(subnormal, t.FractionBits())
}
