package ops

import (
	"cmp"
	"math"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
)

func scalarUnaryDecls() []api.Decl {
	return api.Methods(
		unaryOp("fr.sign", "−1, 0 or 1 for each element. NaN gives 0.", "[-3, 0, 2]", Sign),
		unaryOp("fr.round", "Each element rounded to the nearest whole number, and a half to the even one.",
			"[0.5, 1.5, 1.7]", Round),
		unaryOp("fr.log1p", "log(1 + x) of each element, accurate near 0.", "[1e-9, 1]", Log1p),
		unaryOp("fr.expm1", "exp(x) − 1 of each element, accurate near 0.", "[1e-9, 1]", Expm1),
		unaryOp("fr.isInf", "Whether each element is infinite.", "[1, -Infinity]", IsInf),
	)
}

// inFloat64 makes a kernel for an op that is too rare to need vector code.
func inFloat64(f func(float64) float64) func(dst, x []float32) {
	return func(dst, x []float32) {
		for i := range dst {
			dst[i] = float32(f(float64(x[i])))
		}
	}
}

func Sign(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{
		Codelet: "Sign", Rates: cycles.Sign,
		Float:   inFloat64(func(x float64) float64 { return float64(lower.OneIf(x > 0) - lower.OneIf(x < 0)) }),
		Integer: func(x, _ int64) int64 { return int64(cmp.Compare(x, 0)) },
	})
	return out.Derive(t, func(*graph.Tensor) *graph.Tensor { return Zeros(t.Graph, t.Shape(), t.DType()) })
}

func Round(t *graph.Tensor) *graph.Tensor { return roundWith(t, "Round", inFloat64(math.RoundToEven)) }

func Log1p(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Log1p", Float: inFloat64(math.Log1p), Rates: cycles.Log1p})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Div(up, Add(t, t.Number(1))) }, t)
}

func Expm1(t *graph.Tensor) *graph.Tensor {
	expm1 := math.Expm1
	if t.DType().IsNarrowFloat() {
		// A float16 overflow saturates, so it must not reach the rounding as float32's infinity.
		expm1 = func(x float64) float64 { return max(x, min(math.Expm1(x), math.MaxFloat32)) }
	}
	out := ApplyUnary(t, Unary{Codelet: "Expm1", Float: inFloat64(expm1), Rates: cycles.Expm1})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, Add(out, out.Number(1))) }, out)
}

func IsInf(t *graph.Tensor) *graph.Tensor {
	of := t.DType()
	return lower.Apply(t.Graph, lower.Elementwise{
		Name: "IsInf", Loop: cycles.Unary(cycles.IsInf.For(of), false),
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			for i, word := range in[0] {
				out[0][i] = uint32(lower.OneIf(math.IsInf(of.Number(word), 0)))
			}
		},
	}, dtype.Bool, t)
}
