package kernel

import (
	"math"
	"runtime"
)

// These stand in for vector instructions in the plain Go twins.

func toBits(x float32) uint32 { return math.Float32bits(x) }

func fromBits(word uint32) float32 { return math.Float32frombits(word) }

func eitherNaN(x, y float32) bool { return x != x || y != y }

func choose(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}

// fma is x·y + z, rounded once.
func fma(x, y, z float32) float32 {
	if runtime.GOARCH == "arm64" {
		return x*y + z // The compiler makes this one instruction.
	}
	return emulatedFMA(x, y, z)
}

// emulatedFMA works in float64, where the product is exact. Rounding the sum there and again to
// float32 is wrong if the first rounding lands on a tie of the second, so an inexact sum is made odd.
func emulatedFMA(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z)
	sum := product + addend
	word := math.Float64bits(sum)
	const belowTie = 1<<28 - 1
	if word&belowTie != 0 {
		return float32(sum)
	}
	fromAddend := sum - product
	lost := (product - (sum - fromAddend)) + (addend - fromAddend)
	if outward := lost * sum; outward > 0 {
		word++
	} else if outward < 0 {
		word--
	}
	return float32(math.Float64frombits(word))
}

func timesPowerOfTwo(x, n float32) float32 {
	return float32(float64(x) * math.Float64frombits(uint64(int64(n)+1023)<<52))
}

// throughHalf rounds a value within the range of float16 to the nearest even one. Infinities and NaN stay.
func throughHalf(x float32) float32 {
	const signBit, exponentField, droppedBits = 1 << 31, 0xff << 23, 13
	if toBits(x)&exponentField == exponentField {
		return x
	}
	size := fromBits(toBits(x) &^ signBit)
	// The last place of this number is float16's last place at x, so adding it does the rounding.
	shift := fromBits(max(toBits(x)&exponentField, toBits(0x1p-14)) + droppedBits<<23)
	return fromBits(toBits(size+shift-shift) | toBits(x)&signBit)
}
