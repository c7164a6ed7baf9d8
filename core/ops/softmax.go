package ops

import (
	"cmp"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

func softmaxDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.logSoftmax", Params: "t, dim?", Func: alongDim(LogSoftmax),
			Example: "fr.logSoftmax(fr.constant([1000, 1000]))",
			Doc: "The logarithm of the softmax along one dimension, the last by default. " +
				"Its six stages cannot overflow: max, subtract, exp, sum in float32, log, subtract.",
		},
		api.Decl{
			Name: "fr.logSoftmaxInPlace", Params: "t", Func: LogSoftmaxInPlace,
			Example: `fr.logSoftmaxInPlace(fr.variable("v", {shape: [2]}))`,
			Doc: "logSoftmax into the tensor itself, off the tape. " +
				"It makes no output tensor, and returns its operand.",
		},
		api.Decl{
			Name: "fr.softmax", Params: "t, dim?", Func: alongDim(Softmax), Example: "fr.softmax(fr.constant([1, 1]))",
			Doc: "The exponentials, scaled to add up to 1 along one dimension, the last by default.",
		},
	)
}

// alongDim makes an op's dimension optional.
func alongDim(op func(*graph.Tensor, int) *graph.Tensor) func(*graph.Tensor, *int) *graph.Tensor {
	return func(t *graph.Tensor, dim *int) *graph.Tensor { return op(t, *cmp.Or(dim, new(-1))) }
}

// softmaxDim checks a softmax's operand, and resolves its dimension.
func softmaxDim(t *graph.Tensor, dim int) int {
	t.RequireRows()
	t.RequireFloat()
	t.Use()
	return t.Axis(dim)
}

// RowMaximum is the first stage of a softmax.
func RowMaximum(t *graph.Tensor, dim int) *graph.Tensor {
	defer t.Graph.Stage("max")()
	return Reduce(t, Reduction{Op: kernel.Maximum, To: t.DType(), AsRows: true}, []int{dim})
}

func rowSum(t *graph.Tensor, dim int) *graph.Tensor {
	defer t.Graph.Stage("sum")()
	return Reduce(t, Reduction{Op: kernel.Sum, To: dtype.Float32, AsRows: true}, []int{dim})
}

// lessMaximum is the first two stages.
func lessMaximum(t *graph.Tensor, dim int) *graph.Tensor {
	maximum := RowMaximum(t, dim)
	return t.Graph.Staged("subtract", func() *graph.Tensor { return Sub(t, maximum) })
}

// subtractLogSum is the last four stages of logSoftmax.
func subtractLogSum(t *graph.Tensor, dim int) *graph.Tensor {
	g := t.Graph
	sum := rowSum(g.Staged("exp", func() *graph.Tensor { return Exp(t) }), dim)
	logSum := g.Staged("log", func() *graph.Tensor {
		return lower.Apply(g, lower.Elementwise{
			Name: "LogCast", Kernel: lower.FloatKernel(kernel.Log), Loop: cycles.Unary(cycles.Log.Float32, false),
			Flops: 1,
		}, t.DType(), sum)
	})
	defer g.Stage("subtract log")()
	UpdateWith(t, Subtracting, logSum)
	return t
}

// LogSoftmax is the logarithm of Softmax.
func LogSoftmax(t *graph.Tensor, dim int) *graph.Tensor {
	g, dim := t.Graph, softmaxDim(t, dim)
	defer g.Stage("logSoftmax")()
	out := g.Untaped(func() *graph.Tensor { return subtractLogSum(lessMaximum(t, dim), dim) })
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		total := Neg(rowSum(up, dim))
		return AddScaled(Exp(out), up, total)
	}, out)
}

// AddScaled is x + scale·t, in one step.
func AddScaled(t, x, scale *graph.Tensor) *graph.Tensor {
	return lower.Apply(t.Graph, ScaledAddCodelet(t), t.DType(), x, scale, t)
}

// ScaledAddCodelet computes x + scale·y from those three operands, in t's dtype.
func ScaledAddCodelet(t *graph.Tensor) lower.Elementwise {
	return lower.Elementwise{
		Name: "ScaledAdd", Kernel: lower.FloatTripleKernel(kernel.ScaledAdd),
		Loop: cycles.ScaledAdd(t.Graph.Target.VectorWidth(t.DType())), Flops: 2,
	}
}

// LogSoftmaxInPlace overwrites t with the LogSoftmax of its last dimension.
func LogSoftmaxInPlace(t *graph.Tensor) *graph.Tensor {
	last := softmaxDim(t, -1)
	t.RequireWritable()
	return t.Graph.Untaped(func() *graph.Tensor {
		maximum := RowMaximum(t, last)
		restore := t.Graph.Stage("subtract")
		UpdateWith(t, Subtracting, maximum)
		restore()
		return subtractLogSum(t, last)
	})
}

// Softmax is the exponentials, scaled to add up to 1 along a dimension.
func Softmax(t *graph.Tensor, dim int) *graph.Tensor {
	dim = softmaxDim(t, dim)
	out := t.Graph.Untaped(func() *graph.Tensor { return FinishSoftmax(lessMaximum(t, dim), dim) })
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return SoftmaxGradient(up, out, dim) }, out)
}

// FinishSoftmax turns t, from which the maxima have been subtracted, into its softmax in place.
// A row that is all −∞ becomes zeros.
func FinishSoftmax(t *graph.Tensor, dim int) *graph.Tensor {
	g := t.Graph
	restore := g.Stage("exp")
	lower.Update(t, lower.Elementwise{
		Name: "Exp", Kernel: lower.FloatKernel(kernel.Exp), Loop: cycles.Unary(cycles.Exp.For(t.DType()), true),
		Flops: 1, Variants: lower.Variants{OnHalves: lower.HalfKernel(kernel.ExpHalves)}, // nothing here is above 0
	})
	restore()
	sum := rowSum(t, dim)
	inverse := g.Staged("invert", func() *graph.Tensor {
		return lower.Apply(g, lower.Elementwise{
			Name: "Inverse", Loop: cycles.Unary(cycles.Inverse.Float32, false), Flops: 1,
			Kernel: lower.FloatPairKernel(func(dst, sum, one []float32) {
				kernel.Max(dst, sum, one) // any other row has an exp(0) in it
				kernel.Div(dst, one, dst)
			}),
		}, dtype.Float32, sum, sum.Number(1))
	})
	defer g.Stage("scale")()
	UpdateWith(t, Multiplying, inverse)
	return t
}

// SoftmaxGradient is the gradient of a softmax whose result is out.
func SoftmaxGradient(up, out *graph.Tensor, dim int) *graph.Tensor {
	grad := Mul(out, up)
	lower.Update(grad, ScaledAddCodelet(grad), Neg(rowSum(grad, dim)), out)
	return grad
}
