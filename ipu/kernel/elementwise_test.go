package kernel

import (
	"math"
	"math/big"
	"slices"
	"testing"
)

type unaryCase struct {
	name      string
	public    func(dst, x []float32)
	routine   func(l level, dst, x []float32)
	reference func(float64) float64
	ulps      float64
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func finite(x float64) float64 { return max(-1e100, min(x, 1e100)) }

func unaryCases() []unaryCase {
	return []unaryCase{
		{"Neg", Neg, level.neg, func(x float64) float64 { return -x }, 0},
		{"Abs", Abs, level.abs, math.Abs, 0},
		{"Sign", Sign, level.sign, func(x float64) float64 { return max(-1, min(x*1e100, 1)) }, 0},
		{"Square", Square, level.square, func(x float64) float64 { return x * x }, 0},
		{"Sqrt", Sqrt, level.sqrt, math.Sqrt, 0},
		{"Rsqrt", Rsqrt, level.rsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }, 1.5},
		{"Floor", Floor, level.floor, math.Floor, 0},
		{"Ceil", Ceil, level.ceil, math.Ceil, 0},
		{"Relu", Relu, level.relu, func(x float64) float64 { return max(x, 0) }, 0},
		{"Exp", Exp, level.exp, math.Exp, 1.5},
		{"FiniteExp", FiniteExp, level.finiteExp, func(x float64) float64 {
			if math.IsInf(x, 1) {
				return x
			}
			return math.Exp(min(x, 88))
		}, 1.5},
		{"Log", Log, level.log, math.Log, 1.5},
		{"Tanh", Tanh, level.tanh, math.Tanh, 2},
		{"Erf", Erf, level.erf, math.Erf, 2},
		{"Sigmoid", Sigmoid, level.sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, 3},
		{"LogSigmoid", LogSigmoid, level.logSigmoid, func(x float64) float64 { return min(x, 0) - math.Log1p(math.Exp(-math.Abs(x))) }, 4},
		{"Gelu", Gelu, level.gelu, func(x float64) float64 { return finite(x) * normalCDF(x) }, 6},
		{"Softplus", Softplus, level.softplus, func(x float64) float64 {
			return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
		}, 4},
		{"Cbrt", Cbrt, nil, math.Cbrt, 1},
		{"Sin", Sin, level.sin, math.Sin, 2},
		{"Cos", Cos, level.cos, math.Cos, 2},
	}
}

func TestUnaryAccuracy(t *testing.T) {
	x := awkward(newRandom(), 50_000)
	for word := uint64(0); word < 1<<32; word += 40_009 {
		x = append(x, fromBits(uint32(word)))
	}
	for quarters := range 50_000 { // where sines and cosines cancel
		x = append(x, float32(float64(quarters)*math.Pi/2))
	}
	got := make([]float32, len(x))
	for _, c := range unaryCases() {
		c.public(got, x)
		worst, at := 0.0, 0
		for i, v := range x {
			want := c.reference(float64(v))
			err := ulps(got[i], want)
			if err > worst {
				worst, at = err, i
			}
		}
		t.Logf("%s: %.2f ulp", c.name, worst)
		if worst > c.ulps {
			t.Errorf("%s(%v) = %v, want %v: %.1f ulp", c.name, x[at], got[at], c.reference(float64(x[at])), worst)
		}
	}
}

// arrayRoutine is any element-wise routine, on up to four arrays.
type arrayRoutine func(l level, w, x, y, z []float32)

func arrayRoutines() map[string]arrayRoutine {
	routines := map[string]arrayRoutine{
		"selectWords": level.selectWords, "keepIfAtLeast": level.keepIfAtLeast, "scaledAdd": level.scaledAdd,
		"fromInt32":     func(l level, w, x, _, _ []float32) { l.fromInt32(w, x) },
		"geluTanh":      func(l level, w, x, _, _ []float32) { l.geluTanh(w, x) },
		"silu":          func(l level, w, x, _, _ []float32) { l.silu(w, x) },
		"hardSwish":     func(l level, w, x, _, _ []float32) { l.hardSwish(w, x) },
		"leak":          func(l level, w, x, y, _ []float32) { l.leak(w, x, y, 0.2) },
		"addTwiceRelu":  level.addTwiceRelu,
		"addRelu":       func(l level, w, x, y, _ []float32) { l.addRelu(w, x, y) },
		"addReluBelow":  func(l level, w, x, y, _ []float32) { l.addReluBelow(w, x, y, 6) },
		"addClamp":      func(l level, w, x, y, _ []float32) { l.addClamp(w, x, y, -1, 0) },
		"normalize":     func(l level, w, x, y, z []float32) { l.normalize(w, x, y, z, 0.3, 1.7) },
		"fill":          func(l level, w, _, _, _ []float32) { l.fill(w, 1e-42) },
		"roundHalf":     func(l level, w, _, _, _ []float32) { l.roundHalf(w, halfOverflow(false)) },
		"roundHalf NaN": func(l level, w, _, _, _ []float32) { l.roundHalf(w, halfOverflow(true)) },
		"adam":          func(l level, w, x, y, z []float32) { l.adam(w, x, y, z, 0.9, 0.999, 0.1, 0.001, 1e-8, 0.01, 0.003) },
	}
	for _, c := range unaryCases() {
		if c.routine != nil {
			routines[c.name] = func(l level, w, x, _, _ []float32) { c.routine(l, w, x) }
			routines[c.name+" in place"] = func(l level, w, _, _, _ []float32) { c.routine(l, w, w) }
		}
	}
	for name, f := range map[string]func(level, []float32, []float32, []float32){
		"add": level.add, "sub": level.sub, "mul": level.mul, "div": level.div, "max": level.max, "min": level.min,
		"geluGradient": level.geluGradient, "geluTanhGradient": level.geluTanhGradient,
		"siluGradient": level.siluGradient, "softplusGradient": level.softplusGradient,
		"hardSwishGradient": level.hardSwishGradient,
		"sigmoidGradient":   level.sigmoidGradient, "tanhGradient": level.tanhGradient,
		"addWords": level.addWords, "subWords": level.subWords,
		"less": level.less, "lessEqual": level.lessEqual, "equal": level.equal, "notEqual": level.notEqual,
	} {
		routines[name] = func(l level, w, x, y, _ []float32) { f(l, w, x, y) }
		routines[name+" in place"] = func(l level, w, x, _, _ []float32) { f(l, w, x, w) }
	}
	for name, f := range map[string]func(level, []float32, []float32, float32){
		"addScalar": level.addScalar, "subScalar": level.subScalar, "mulScalar": level.mulScalar, "divScalar": level.divScalar,
	} {
		routines[name] = func(l level, w, x, _, _ []float32) { f(l, w, x, 0.3) }
	}
	return routines
}

func TestElementwiseMatchesTwin(t *testing.T) {
	for name, routine := range arrayRoutines() {
		t.Run(name, func(t *testing.T) {
			r := newRandom()
			for _, n := range []int{0, 1, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 127, 10_001} {
				var want [4][]float32
				inputs := [4][]float32{awkward(r, n), awkward(r, n), awkward(r, n), awkward(r, n)}
				for _, l := range levels() {
					var got [4][]float32
					for i := range got {
						got[i] = guarded(t, r, inputs[i])
					}
					if routine(l, got[0], got[1], got[2], got[3]); l == levelGo {
						want = got
					}
					for i := range got {
						checkBits(t, got[i], want[i], l)
					}
				}
			}
		})
	}
}

func TestStreamingMatchesTwin(t *testing.T) {
	r := newRandom()
	for _, routine := range []func(level, []float32, []float32, []float32){level.addStreaming, level.subStreaming, level.mulStreaming} {
		for n := range 70 {
			a, b, want := guarded(t, r, awkward(r, 80)), guarded(t, r, awkward(r, 80)), Floats(Alloc(alignedWords))
			routine(levelGo, want[:n], a, b)
			for _, l := range levels() {
				got := Floats(Alloc(alignedWords))
				routine(l, got[:n], a, b)
				checkBits(t, got, want, l, n)
			}
		}
	}
}

func TestCopyStreaming(t *testing.T) {
	r := newRandom()
	for n := range 150 {
		src, got := guarded(t, r, awkward(r, n)), guarded(t, r, normals(r, n))
		CopyStreaming(got, src)
		FinishStreaming()
		checkBits(t, got, src, n)
		for _, l := range levels() {
			got, want := Floats(Alloc(alignedWords)), Floats(Alloc(alignedWords))
			l.copyStreaming(got[:n], src)
			l.fence()
			copy(want, src)
			checkBits(t, got, want, l, n)
		}
	}
}

func TestFirstNotBelow(t *testing.T) {
	r := newRandom()
	for n := range 300 {
		x, bar := guarded(t, r, normals(r, n/3)), float32(2)
		if n%5 == 4 {
			x[r.IntN(len(x))] = []float32{bar, float32(math.NaN())}[n%2]
		}
		want := slices.IndexFunc(append(slices.Clone(x), bar), func(v float32) bool { return v >= bar || v != v })
		for _, l := range levels() {
			if got := l.firstNotBelow(x, bar); got != want {
				t.Fatalf("%v: got %d of %d, want %d", l, got, len(x), want)
			}
		}
	}
}

func TestRepeat(t *testing.T) {
	r := newRandom()
	src := normals(r, 5)
	for times := 1; times < 140; times += 1 + times/20 {
		want := make([]float32, len(src)*times)
		for i := range want {
			want[i] = src[i/times]
		}
		for _, l := range levels() {
			got := guarded(t, r, normals(r, len(want)))
			l.repeatEach(Words(got), Words(src), times)
			checkBits(t, got, want, l, times)
		}
		skip := r.IntN(times)
		got := guarded(t, r, normals(r, r.IntN(len(want)-skip+1)))
		Repeat(Words(got), Words(src), times, skip)
		checkBits(t, got, want[skip:][:len(got)], times, skip)
	}
}

func TestBinaryAndTernaryValues(t *testing.T) {
	r := newRandom()
	const n = 20_000
	a, b, c, got := awkward(r, n), awkward(r, n), awkward(r, n), guarded(t, r, make([]float32, n))
	check := func(name string, want func(a, b, c float32) float32) {
		t.Helper()
		for i := range got {
			if want := want(a[i], b[i], c[i]); !sameBits(got[i], want) {
				t.Fatalf("%s(%v, %v, %v) = %v, want %v", name, a[i], b[i], c[i], got[i], want)
			}
		}
	}
	for _, op := range []struct {
		name   string
		kernel func(dst, a, b []float32)
		want   func(a, b float64) float64
	}{
		{"Add", Add, func(a, b float64) float64 { return a + b }},
		{"AddStreaming", AddStreaming, func(a, b float64) float64 { return a + b }},
		{"SubStreaming", SubStreaming, func(a, b float64) float64 { return a - b }},
		{"MulStreaming", MulStreaming, func(a, b float64) float64 { return a * b }},
		{"Sub", Sub, func(a, b float64) float64 { return a - b }},
		{"Mul", Mul, func(a, b float64) float64 { return a * b }},
		{"Div", Div, func(a, b float64) float64 { return a / b }},
		{"Max", Max, func(a, b float64) float64 { return max(a, b) }},
		{"Min", Min, func(a, b float64) float64 { return min(a, b) }},
		{"Rem", Rem, math.Mod},
		{"Pow", Pow, math.Pow},
	} {
		op.kernel(got, a, b)
		check(op.name, func(a, b, _ float32) float32 { return float32(op.want(float64(a), float64(b))) })
	}
	word := func(holds bool) float32 { return choose(holds, fromBits(1), 0) }
	Less(Words(got), a, b)
	check("Less", func(a, b, _ float32) float32 { return word(a < b) })
	LessEqual(Words(got), a, b)
	check("LessEqual", func(a, b, _ float32) float32 { return word(a <= b) })
	Equal(Words(got), a, b)
	check("Equal", func(a, b, _ float32) float32 { return word(a == b) })
	NotEqual(Words(got), a, b)
	check("NotEqual", func(a, b, _ float32) float32 { return word(a != b) })
	Select(Words(got), Words(a), Words(b), Words(c))
	check("Select", func(a, b, c float32) float32 { return choose(toBits(a) != 0, b, c) })
	KeepIfAtLeast(got, a, b, c)
	check("KeepIfAtLeast", func(a, b, c float32) float32 { return choose(b >= c, a, 0) })
	ScaledAdd(got, a, b, c)
	check("ScaledAdd", func(a, b, c float32) float32 { return emulatedFMA(b, c, a) })
	Fill(Words(got), 7)
	check("Fill", func(_, _, _ float32) float32 { return fromBits(7) })
}

func TestEmulatedFMARoundsOnce(t *testing.T) {
	r := newRandom()
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	twiceRoundedWrong := 0
	for range 20_000 {
		// The product is a hair from half of z's last place, so the float64 sum is a tie.
		z := fromBits(r.Uint32N(0x7f000000) >> (8 * r.IntN(2)))
		lastPlace := math.Nextafter32(z, math.MaxFloat32) - z
		hair := float32(r.IntN(200)) * 0x1p-23
		scale := float32(math.Ldexp(1, int(choose(z < 1, 60, -60))))
		x, y := (1+hair)*(lastPlace*scale), (1-hair)/scale*choose(r.IntN(2) == 0, 0.5, -0.5)
		sum := exact(x)
		want, _ := sum.Add(sum.Mul(sum, exact(y)), exact(z)).Float32()
		if got := emulatedFMA(x, y, z); got != want {
			t.Fatalf("fma(%v, %v, %v) = %v, want %v", x, y, z, got, want)
		}
		if float32(float64(x)*float64(y)+float64(z)) != want {
			twiceRoundedWrong++
		}
	}
	if twiceRoundedWrong == 0 {
		t.Error("no case was a hard one")
	}
}

func TestRoundHalfAtEveryBoundary(t *testing.T) {
	value := func(code int) float32 {
		if code < 1024 {
			return float32(math.Ldexp(float64(code), -24))
		}
		return float32(math.Ldexp(float64(1024+code%1024), code/1024-25))
	}
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	x, want := []float32{65519.99, 65520, 1e30, inf, nan}, []float32{65504, 65504, 65504, inf, nan}
	for code := range 0x7bff {
		low, high := value(code), value(code+1)
		tie := (low + high) / 2
		x = append(x, low, math.Nextafter32(tie, 0), tie, math.Nextafter32(tie, inf))
		want = append(want, low, low, value(code+code%2), high)
	}
	for i := range x {
		x, want = append(x, -x[i]), append(want, -want[i])
	}
	for _, l := range levels() {
		got := slices.Clone(x)
		l.roundHalf(got, halfOverflow(false))
		checkBits(t, got, want, l)
	}
	RoundHalf(x[:5], true)
	checkBits(t, x, []float32{65504, nan, nan, inf, nan})
}

func TestAdam(t *testing.T) {
	weights, m, v := []float32{1, 2}, []float32{1, 1e-38}, []float32{4, 1e-38}
	Adam(weights, m, v, []float32{2, 0}, &AdamRates{
		BetaM: 0.5, OneMinusBetaM: 0.5, BetaV: 0.75, OneMinusBetaV: 0.25, Epsilon: 1, WeightDecay: 0.25, StepSize: 2,
	})
	checkBits(t, slices.Concat(weights, m, v), []float32{-0.5, 1, 1.5, 0, 4, 0})
}

func TestFirstNaN(t *testing.T) {
	for _, l := range levels() {
		x := slices.Repeat([]float32{float32(math.Inf(1))}, 101)
		for want := len(x) - 1; want >= 0; want-- {
			x[want] = float32(math.NaN())
			if got, none := l.firstNaN(x), l.firstNaN(x[:want]); got != want || none != -1 {
				t.Fatalf("%v: found %d and %d, want %d and -1", l, got, none, want)
			}
		}
	}
}

func TestShortArraysPanic(t *testing.T) {
	long := make([]float32, 64)
	short, square := long[:63], Matrix{Data: long, RowStride: 8, ColStride: 1}
	for name, call := range map[string]func(){
		"Exp":    func() { Exp(long, short) },
		"Add":    func() { Add(long, long, short) },
		"Reduce": func() { Reduce(nil, Sum, long, short, []int{0, 64}, 1) },
		"MatMul": func() { MatMul(nil, &Product{Batch: 1, M: 8, K: 9, N: 8, A: square, B: square, C: long}) },
		"Grad":   func() { L1DistanceGrad(nil, long, long, long, short, 8, 8, 8) },
		"Copy":   func() { ReadRange(Words(long), Strided{Words(short), 0, []int{8, 8}, []int{1, 8}}, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
