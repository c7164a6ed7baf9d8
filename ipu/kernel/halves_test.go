package kernel

import (
	"math"
	"math/rand/v2"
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
	centre := func(dst, a, b []float32) {
		subGo(dst, a, b)
		mulScalarGo(dst, dst, 0.5)
	}
	ops := map[HalfOp]func(dst, a, b []float32){AddHalves: addGo, SubHalves: subGo, MulHalves: mulGo, CentreHalves: centre}
	for n := 1; n < 150; n++ {
		a, x := randomHalves(r, n)
		b, y := randomHalves(r, n)
		for op, onFloats := range ops {
			for _, l := range levels() {
				check := func(right []float32, inPlace func(codes []uint16)) {
					codes, want := slices.Clone(a), make([]float32, n)
					inPlace(codes)
					onFloats(want, x, right)
					checkRounded(t, codes, want, l)
				}
				check(y, func(codes []uint16) { op.ofCodes(l, codes, codes, b) })
				check(y, func(codes []uint16) { op.ofFloats(l, codes, codes, y) })
				check(slices.Repeat(y[:1], n), func(codes []uint16) { op.ofScalar(l, codes, codes, y[0]) })
			}
		}
	}
}

// randomHalves is codes of every kind, with their values.
func randomHalves(r *rand.Rand, n int) (codes []uint16, values []float32) {
	for range n {
		code := uint16(r.Uint32())
		codes, values = append(codes, code), append(values, halfValue(code))
	}
	return codes, values
}

// checkRounded compares codes with floats that it rounds.
func checkRounded(t *testing.T, codes []uint16, floats []float32, l level) {
	t.Helper()
	got, want := make([]float32, len(codes)), slices.Clone(floats)
	levelGo.decodeAllHalves(got, codes)
	roundHalfOrGo(want, halfOverflow(false))
	checkBits(t, got, want, l)
}

func TestExpOfEveryHalfIsThatOfItsFloatRounded(t *testing.T) {
	codes, want := make([]uint16, 1<<16), make([]float32, 1<<16)
	for i := range codes {
		codes[i], want[i] = uint16(i), halfValue(uint16(i))
	}
	finiteExpGo(want, want)
	for _, l := range levels() {
		got := make([]uint16, len(codes))
		l.expHalves(got, codes)
		checkRounded(t, got, want, l)
	}
}

func TestMultiplyAddOnHalvesIsRoundedFromOneFloat(t *testing.T) {
	r := newRandom()
	for n := range 150 {
		codes, x := randomHalves(r, n)
		scale, shift, want := normals(r, n), awkward(r, n), make([]float32, n)
		scaledAddGo(want, shift, scale, x)
		for _, l := range levels() {
			got := slices.Clone(codes)
			l.forHalves(n).multiplyAddHalves(got, got, scale, shift)
			checkRounded(t, got, want, l)
		}
	}
}

func TestTreeOnHalvesIsThatOnTheirFloats(t *testing.T) {
	const notANumber = 0x7e00
	r := newRandom()
	for range 200 {
		op, width := Reduction(r.IntN(4)), []int{1, 1, 3, 70, 1100}[r.IntN(5)]
		rows, longest := 1+r.IntN(8000/width), []int{3, 40, 300}[r.IntN(3)]
		src, codes := normals(r, rows*width), make([]uint16, rows*width)
		EncodeHalves(codes, src)
		DecodeHalves(src, codes)
		codes = append(codes, slices.Repeat([]uint16{notANumber}, r.IntN(2*widestVector))...)
		cuts := []int{0}
		for at := 0; at < rows; {
			at = min(rows, at+1+r.IntN(longest))
			cuts = append(cuts, at)
		}
		tree, first := NewTree(op, [][]int{cuts}, width), r.IntN(len(cuts)-1)
		want := make([]float32, (len(cuts)-1-first)*width)
		tree.reduce(levelGo, nil, want, src[cuts[first]*width:], first)
		for _, l := range levels() {
			got := guarded(t, r, make([]float32, len(want)))
			tree.reduceHalves(l, nil, got, codes[cuts[first]*width:], first)
			checkBits(t, got, want, l, op, width, first)
		}
	}
}

func TestRowsOfAnyBytesAreGathered(t *testing.T) {
	const rows, guard = 20, 0xaa
	r := newRandom()
	for rowBytes := 1; rowBytes < 300; rowBytes++ {
		table, indices := make([]uint8, rows*rowBytes), make([]uint32, r.IntN(rows))
		for i := range table {
			table[i] = uint8(r.Uint32())
		}
		var want []uint8
		for i := range indices {
			row := r.IntN(rows)
			indices[i], want = uint32(row), append(want, table[row*rowBytes:][:rowBytes]...)
		}
		want = append(want, guard)
		for _, l := range levels() {
			got := slices.Repeat([]uint8{guard}, len(want))
			l.gatherBytes(got, table, indices, rowBytes)
			if !slices.Equal(got, want) {
				t.Fatalf("%v gathers rows of %d bytes as %v, want %v", l, rowBytes, got, want)
			}
		}
	}
}
