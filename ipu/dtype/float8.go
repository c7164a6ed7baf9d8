package dtype

import (
	"math"
	"strconv"
	"sync"
)

// An FP8 element stands for its code's number times 2 to the power of the type's scale. Its word holds that product,
// which float32 always can. There is no infinity and no −0: the code that would be −0 is the only NaN.

// The scale is a signed exponent of six bits.
const (
	MinScale = -32
	MaxScale = 31
)

const (
	scaleShift = 8
	scaleMark  = "*2^"

	signBit      = 1 << 31
	infinityBits = 0x7F800000
	nanBits      = 0x7FC00000
	// singleFraction is the bits that a float32 has after its leading one.
	singleFraction = 23
	float8Sign     = 0x80
)

// IsFloat8 reports whether t is one of the two FP8 formats, at any scale.
func (t Type) IsFloat8() bool { return t.Arithmetic() == Quarter }

// Scale is 0 for all but an FP8 type.
func (t Type) Scale() int { return int(int8(t >> scaleShift)) }

// Unscaled is t with a scale of 0.
func (t Type) Unscaled() Type { return t & (1<<scaleShift - 1) }

// Scaled is an FP8 type with another scale, from MinScale to MaxScale.
func (t Type) Scaled(scale int) Type { return t.Unscaled() | Type(uint8(scale))<<scaleShift }

// Widened is float16 for an FP8 type, and any other type itself. It is the type of a product, and of a gradient.
func (t Type) Widened() Type {
	if t.IsFloat8() {
		return Float16
	}
	return t
}

// ScaledToHold is an FP8 type at the lowest scale whose range includes a magnitude.
func (t Type) ScaledToHold(largest float64) Type {
	if largest == 0 {
		return t.Unscaled()
	}
	scale := math.Ceil(math.Log2(largest / t.describe().high))
	return t.Scaled(int(min(max(scale, MinScale), MaxScale)))
}

func parseScaled(format, exponent string) (Type, bool) {
	t, known := Parse(format)
	scale, err := strconv.Atoi(exponent)
	if !known || !t.IsFloat8() || err != nil || scale < MinScale || scale > MaxScale {
		return None, false
	}
	return t.Scaled(scale), true
}

func (t Type) roundFloat8(words []uint32, nanOnOverflow bool) {
	_, high := t.Range()
	subnormal, normal := t.Smallest()
	largest, smallestNormal := math.Float32bits(float32(high)), math.Float32bits(float32(normal))
	dropped := singleFraction - t.FractionBits()
	// Floats near this one are as far apart as the subnormals, so adding it rounds to them.
	shifter := float32(subnormal * (1 << singleFraction))
	for i, word := range words {
		sign, size := word&signBit, word&^signBit
		switch {
		case size >= infinityBits:
			words[i] = nanBits
			continue
		case size < smallestNormal:
			size = math.Float32bits(float32(math.Float32frombits(size)+shifter) - shifter)
		default:
			odd := size >> dropped & 1
			size = (size + 1<<(dropped-1) - 1 + odd) >> dropped << dropped
		}
		switch {
		case size == 0:
			words[i] = 0
		case size > largest && nanOnOverflow:
			words[i] = nanBits
		default:
			words[i] = sign | min(size, largest)
		}
	}
}

// DecodeFloat8 is the word for one of an FP8 type's codes.
func (t Type) DecodeFloat8(code uint8) uint32 {
	if code == float8Sign {
		return nanBits
	}
	subnormal, _ := t.Smallest()
	bits := t.FractionBits()
	exponent, significand := int(code&^float8Sign)>>bits, int(code)&(1<<bits-1)
	if exponent > 0 {
		significand = (1<<bits + significand) << (exponent - 1)
	}
	return uint32(code&float8Sign)<<24 | math.Float32bits(float32(subnormal*float64(significand)))
}

// decodeFloat8s is DecodeFloat8 for as many codes as there are words.
func (t Type) decodeFloat8s(words []uint32, codes []uint8) {
	values := float8Values[t.Unscaled()-Float8E4M3][t.Scale()-MinScale]()
	for i, code := range codes[:len(words)] {
		words[i] = values[code]
	}
}

// float8Values gives the word of every code, by format and scale.
var float8Values = func() (tables [2][MaxScale - MinScale + 1]func() *[256]uint32) {
	for format := range tables {
		for scale := range tables[format] {
			tables[format][scale] = sync.OnceValue(func() *[256]uint32 {
				var words [256]uint32
				for code := range words {
					words[code] = (Float8E4M3 + Type(format)).Scaled(MinScale + scale).DecodeFloat8(uint8(code))
				}
				return &words
			})
		}
	}
	return tables
}()

// EncodeFloat8 gives the codes of some words, which must hold values of the type.
func (t Type) EncodeFloat8(codes []uint8, words []uint32) {
	subnormal, normal := t.Smallest()
	bits, smallestNormal := t.FractionBits(), math.Float32bits(float32(normal))
	for i, word := range words {
		sign, size := uint8(word>>24)&float8Sign, word&^signBit
		switch {
		case size >= infinityBits:
			codes[i] = float8Sign
		case size == 0:
			codes[i] = 0
		case size < smallestNormal:
			codes[i] = sign | uint8(float64(math.Float32frombits(size))/subnormal)
		default:
			codes[i] = sign | uint8((size-smallestNormal)>>(singleFraction-bits)+1<<bits)
		}
	}
}
