package ops

import (
	"math"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// Unary is an element-wise op of one operand.
type Unary struct {
	Codelet string
	Float   func(dst, x []float32)
	Integer func(x, _ int64) int64 // nil if the op is for floats only
	Rates   cycles.Rates
}

func ApplyUnary(t *graph.Tensor, u Unary) *graph.Tensor { return applyFormula(t, 0, u) }

func applyFormula(t *graph.Tensor, formula ipu.Formula, u Unary) *graph.Tensor {
	e := lower.Elementwise{Name: u.Codelet, Loop: cycles.Unary(u.Rates.For(t.DType()), false)}
	if u.Integer == nil {
		t.RequireFloat()
	}
	t.RequireNumeric()
	if t.DType().IsFloat() {
		e.Kernel, e.Formula, e.Flops = lower.FloatKernel(u.Float), formula, 1
	} else {
		e.Kernel = lower.IntegerKernel(t.DType(), t.DType(), u.Integer)
	}
	return lower.Apply(t.Graph, e, t.DType(), t)
}

// unaryOp declares an op of one tensor, with an example made from some inputs.
func unaryOp(name, doc, inputs string, f func(*graph.Tensor) *graph.Tensor) api.Decl {
	return api.Decl{Name: name, Params: "t", Doc: doc, Func: f, Example: name + "(fr.constant(" + inputs + "))"}
}

func unaryDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.neg", Operator: "unary-", Params: "t", Func: Neg, Doc: "Each element negated.",
			Example: "-fr.constant([1, -2])",
		},
		unaryOp("fr.abs", "The magnitude of each element. Its gradient at 0 is 0.", "[-1, 2]", Abs),
		unaryOp("fr.square", "The square of each element.", "[2, -3]", Square),
		unaryOp("fr.sqrt", "The square root of each element.", "[4, 9]", Sqrt),
		unaryOp("fr.rsqrt", "One over the square root of each element.", "[4, 16]", Rsqrt),
		unaryOp("fr.cbrt", "The cube root of each element.", "[8, -27]", Cbrt),
		unaryOp("fr.exp", "e to the power of each element.", "[0, 1]", Exp),
		unaryOp("fr.log", "The natural logarithm of each element.", "[1, 10]", Log),
		unaryOp("fr.sin", "The sine of each element.", "[0, 1]", Sin),
		unaryOp("fr.cos", "The cosine of each element.", "[0, 1]", Cos),
		unaryOp("fr.tanh", "The hyperbolic tangent of each element.", "[0, 1]", Tanh),
		unaryOp("fr.erf", "The error function of each element.", "[0, 1]", Erf),
		unaryOp("fr.floor", "Each element rounded down.", "[-1.5, 1.5]", Floor),
		unaryOp("fr.ceil", "Each element rounded up.", "[-1.5, 1.5]", Ceil),
		unaryOp("fr.sigmoid", "1 / (1 + exp(−x)) of each element.", "[0, 2]", Sigmoid),
		unaryOp("fr.logSigmoid", "The logarithm of the sigmoid, without overflow.", "[-200, 0]", LogSigmoid),
		unaryOp("fr.nn.relu", "max(x, 0) of each element. Its gradient at 0 is 1.", "[-1, 2]", Relu),
		unaryOp("fr.isNaN", "Whether each element is NaN.", "[1, NaN]", IsNaN),
		api.Decl{
			Name: "fr.not", Operator: "~", Params: "t", Func: Not, Doc: "Each bool inverted.",
			Example: "~fr.constant([true, false])",
		},
	)
}

func Neg(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{
		"Neg", kernel.Neg, func(x, _ int64) int64 { return -x }, cycles.Neg,
	})
	return out.AddsMultiple(t, -1).Derive(t, Neg)
}

func Abs(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{
		"Abs", kernel.Abs, func(x, _ int64) int64 { return max(x, -x) }, cycles.Abs,
	})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		return Mul(up, ApplyUnary(t, Unary{Codelet: "Sign", Float: kernel.Sign, Rates: cycles.Abs}))
	}, t)
}

func Square(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{
		"Square", kernel.Square, func(x, _ int64) int64 { return x * x }, cycles.Square,
	})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Scale(Mul(up, t), 2) }, t)
}

func Sqrt(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Sqrt", Float: kernel.Sqrt, Rates: cycles.Sqrt})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Div(up, Scale(out, 2)) }, out)
}

func Rsqrt(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Rsqrt", Float: kernel.Rsqrt, Rates: cycles.Rsqrt})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		return Scale(Mul(Mul(up, out), Square(out)), -0.5)
	}, out)
}

func Cbrt(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Cbrt", Float: kernel.Cbrt, Rates: cycles.Cbrt})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Div(up, Scale(Square(out), 3)) }, out)
}

func Exp(t *graph.Tensor) *graph.Tensor {
	t.RequireFloat()
	loop := cycles.Unary(cycles.Exp.For(t.DType()), false)
	loop.Setup = 33
	exp := kernel.Exp
	if t.DType().IsNarrowFloat() {
		exp = kernel.FiniteExp
	}
	out := lower.Apply(t.Graph, lower.Elementwise{
		Name: "Exp", Kernel: lower.FloatKernel(exp), Loop: loop, Flops: 1,
		Variants: lower.Variants{OnHalves: lower.HalfKernel(kernel.ExpHalves)},
	}, t.DType(), t)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, out) }, out)
}

func Log(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Log", Float: kernel.Log, Rates: cycles.Log})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Div(up, t) }, t)
}

func Sin(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Sin", Float: kernel.Sin, Rates: cycles.Sin})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, Cos(t)) }, t)
}

func Cos(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Cos", Float: kernel.Cos, Rates: cycles.Sin})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, Neg(Sin(t))) }, t)
}

func Tanh(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Tanh", Float: kernel.Tanh, Rates: cycles.Log})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, Sub(t.Number(1), Square(out))) }, out)
}

func Erf(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Erf", Float: kernel.Erf, Rates: cycles.Erf})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		return Mul(up, Scale(Exp(Neg(Square(t))), 2/math.SqrtPi))
	}, t)
}

func Floor(t *graph.Tensor) *graph.Tensor { return roundWith(t, "Floor", kernel.Floor) }

func Ceil(t *graph.Tensor) *graph.Tensor { return roundWith(t, "Ceil", kernel.Ceil) }

func roundWith(t *graph.Tensor, codelet string, round func(dst, x []float32)) *graph.Tensor {
	out := ApplyUnary(t, Unary{
		codelet, round, func(x, _ int64) int64 { return x }, cycles.Floor,
	})
	return out.Derive(t, func(*graph.Tensor) *graph.Tensor { return Zeros(t.Graph, t.Shape(), t.DType()) })
}

func Sigmoid(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "Sigmoid", Float: kernel.Sigmoid, Rates: cycles.Sigmoid})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(Mul(up, out), Sub(t.Number(1), out)) }, out)
}

func LogSigmoid(t *graph.Tensor) *graph.Tensor {
	out := ApplyUnary(t, Unary{Codelet: "LogSigmoid", Float: kernel.LogSigmoid, Rates: cycles.LogSigmoid})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Mul(up, Sigmoid(Neg(t))) }, t)
}

func Relu(t *graph.Tensor) *graph.Tensor {
	out := applyFormula(t, ipu.Rectified, Unary{
		"Relu", kernel.Relu, func(x, _ int64) int64 { return max(x, 0) }, cycles.Add,
	})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return KeepIfAtLeast(up, t, t.Number(0)) }, t)
}

func IsNaN(t *graph.Tensor) *graph.Tensor { return Ne(t, t) }

func Not(t *graph.Tensor) *graph.Tensor {
	t.RequireBool("the tensor")
	return lower.Apply(t.Graph, lower.Elementwise{
		Name: "Not", Loop: cycles.Unary(cycles.Rate{Cycles: 21, Elements: 1}, false), // from poplibs' estimator
		Kernel: lower.IntegerKernel(dtype.Bool, dtype.Bool, func(x, _ int64) int64 { return 1 - x }),
	}, dtype.Bool, t)
}
