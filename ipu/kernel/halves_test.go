package kernel

import (
	"math"
	"slices"
	"testing"
)

// halfValue is a code's value by IEEE 754's definition.
func halfValue(code uint16) float32 {
	exponent, fraction := int(code>>10&31), float64(code&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		size = math.NaN()
	}
	return float32(math.Copysign(size, float64(int16(code))))
}

func TestEveryHalfIsDecoded(t *testing.T) {
	codes, want := make([]uint16, 1<<16), make([]float32, 1<<16)
	for i := range codes {
		codes[i], want[i] = uint16(i), halfValue(uint16(i))
	}
	for _, l := range levels() {
		got := make([]float32, len(codes))
		l.decodeAllHalves(got, codes)
		checkBits(t, got, want, l)
	}
}

func TestHalvesOfAnyLengthAreEncodedAsTheyRound(t *testing.T) {
	const guard = 0x1234
	r := newRandom()
	for n := range 150 {
		x := awkward(r, n)
		want := slices.Clone(x)
		roundHalfOrGo(want, halfOverflow(false))
		for _, l := range levels() {
			codes := slices.Repeat([]uint16{guard}, n+2)
			l.encodeAllHalves(codes[1:][:n], x)
			if codes[0] != guard || codes[n+1] != guard {
				t.Fatalf("%v wrote outside %d codes", l, n)
			}
			got := guarded(t, r, x)
			l.decodeAllHalves(got, codes[1:])
			checkBits(t, got, want, l)
		}
	}
}

func TestArithmeticOnHalvesIsThatOfFloatsRounded(t *testing.T) {
	r := newRandom()
	ops := map[HalfOp]func(dst, a, b []float32){AddHalves: addGo, SubHalves: subGo, MulHalves: mulGo}
	for n := 1; n < 150; n++ {
		a, b, x, y := make([]uint16, n), make([]uint16, n), make([]float32, n), make([]float32, n)
		for i := range n {
			a[i], b[i] = uint16(r.Uint32()), uint16(r.Uint32())
			x[i], y[i] = halfValue(a[i]), halfValue(b[i])
		}
		for op, onFloats := range ops {
			for _, l := range levels() {
				check := func(right []float32, inPlace func(codes []uint16)) {
					codes, got, want := slices.Clone(a), make([]float32, n), make([]float32, n)
					inPlace(codes)
					decodeHalvesGo(got, codes)
					onFloats(want, x, right)
					roundHalfOrGo(want, halfOverflow(false))
					checkBits(t, got, want, l)
				}
				check(y, func(codes []uint16) { op.ofCodes(l, codes, codes, b) })
				check(y, func(codes []uint16) { op.ofFloats(l, codes, codes, y) })
				check(slices.Repeat(y[:1], n), func(codes []uint16) { op.ofScalar(l, codes, codes, y[0]) })
			}
		}
	}
}
