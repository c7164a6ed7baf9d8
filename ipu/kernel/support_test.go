package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// levels lists every level that this processor can run.
func levels() []level {
	if host == levelNEON {
		return []level{levelGo, levelNEON}
	}
	return []level{levelGo, levelAVX2, levelAVX512}[:host+1]
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func normals(r *rand.Rand, n int) []float32 {
	x := Floats(Alloc(n))
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	return x
}

func specials() []float32 {
	var x []float32
	for _, v := range []float64{0, 1, 0.5, 2, 3, 0.625, 1e-45, 1e-40, 0x1p-126, 0x1p-25, 0x1p-24, 0x1p-14, 13.5, 87.5, 88.7,
		88.8, 103.9, 104.1, 65504, 65519.99, 65520, 1e20, math.MaxFloat32, math.Inf(1), math.NaN()} {
		x = append(x, float32(v), float32(-v))
	}
	return x
}

// awkward mixes ordinary numbers, special ones and arbitrary bit patterns.
func awkward(r *rand.Rand, n int) []float32 {
	x, special := normals(r, n), specials()
	for i := range x {
		switch r.IntN(4) {
		case 0:
			x[i] = special[r.IntN(len(special))]
		case 1:
			x[i] = fromBits(r.Uint32())
		case 2:
			x[i] *= 30
		}
	}
	return x
}

// guarded copies x to an odd address between guard values, and checks the guards when the test ends.
func guarded(t *testing.T, r *rand.Rand, x []float32) []float32 {
	const guard = float32(-12345)
	before := 16 + r.IntN(16)
	all := slices.Repeat([]float32{guard}, before+len(x)+maxTileCols)
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:before], all[before+len(x):]), func(v float32) bool { return v != guard }) {
			t.Errorf("a guard around %d elements was overwritten", len(x))
		}
	})
	copy(all[before:], x)
	return all[before : before+len(x)]
}

func sameBits(a, b float32) bool { return toBits(a) == toBits(b) || a != a && b != b }

func checkBits(t *testing.T, got, want []float32, what ...any) {
	t.Helper()
	for i := range want {
		if !sameBits(got[i], want[i]) {
			t.Fatalf("%v: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

// ulps is the error of got in units of the last place of a float32 near want.
func ulps(got float32, want float64) float64 {
	if rounded := float32(want); got == rounded || got != got && want != want {
		return 0
	}
	if eitherNaN(got, float32(want)) || math.IsInf(want, 0) {
		return math.Inf(1)
	}
	_, exponent := math.Frexp(max(math.Abs(want), 0x1p-126))
	return math.Abs(float64(got)-want) / math.Ldexp(1, exponent-24)
}
