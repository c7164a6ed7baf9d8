package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestActivationsAndTheirSlopes(t *testing.T) {
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	x := []float32{-math.MaxFloat32, -1e20, -1e4, 1e4, 1e20, math.MaxFloat32}
	for v := float32(-120); v < 120; v += 0.0371 {
		x = append(x, v)
	}
	up := slices.Repeat([]float32{-2}, len(x))
	for _, c := range []struct {
		name      string
		forward   func(dst, x []float32)
		gradient  func(dst, up, x []float32)
		reference func(float64) float64
	}{
		{"Gelu", Gelu, GeluGradient, func(x float64) float64 { return x * normalCDF(x) }},
		{"GeluTanh", GeluTanh, GeluTanhGradient, func(x float64) float64 {
			return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
		}},
		{"Silu", Silu, SiluGradient, func(x float64) float64 { return x * sigmoid(x) }},
		{"Softplus", Softplus, SoftplusGradient, func(x float64) float64 { return max(x, 0) - math.Log(sigmoid(math.Abs(x))) }},
		{"HardSwish", HardSwish, HardSwishGradient, func(x float64) float64 { return x * min(max(x+3, 0), 6) / 6 }},
	} {
		values, gradients := make([]float32, len(x)), make([]float32, len(x))
		c.forward(values, x)
		c.gradient(gradients, up, x)
		for i, v := range x {
			at := float64(v)
			step := 1e-6 * (1 + math.Abs(at))
			value, slope := c.reference(at), (c.reference(at+step)-c.reference(at-step))/(2*step)
			if !(math.Abs(float64(values[i])-value) <= 3e-7*(0.1+math.Abs(value))) {
				t.Fatalf("%s(%v) = %v, want %v", c.name, v, values[i], value)
			}
			if !(math.Abs(float64(gradients[i]/up[i])-slope) <= 5e-7) {
				t.Fatalf("the slope of %s at %v is %v, want %v", c.name, v, gradients[i]/up[i], slope)
			}
		}
	}
}

func TestEpiloguesHaveTheBitsOfTheirSteps(t *testing.T) {
	const n = 3000
	r, negativeZero, nan := newRandom(), fromBits(1<<31), float32(math.NaN())
	a, b, c := append(awkward(r, n), negativeZero), append(awkward(r, n), negativeZero), append(awkward(r, n), negativeZero)
	sum, got, want, bound := normals(r, n+1), normals(r, n+1), normals(r, n+1), normals(r, n+1)
	Add(sum, a, b)
	Relu(want, sum)
	AddRelu(got, a, b)
	checkBits(t, got, want, "AddRelu")
	Add(want, sum, c)
	Relu(want, want)
	AddTwiceRelu(got, a, b, c)
	checkBits(t, got, want, "AddTwiceRelu")
	for _, bounds := range [][2]float32{{0, 6}, {negativeZero, 6}, {-1, 0}, {0, negativeZero}, {2, 1}, {0, nan}, {nan, 1}} {
		Fill(Words(bound), toBits(bounds[0]))
		Max(want, sum, bound)
		Fill(Words(bound), toBits(bounds[1]))
		Min(want, want, bound)
		AddClamp(got, a, b, bounds[0], bounds[1])
		checkBits(t, got, want, "AddClamp", bounds)
	}
}
