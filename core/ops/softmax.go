package ops

import (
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
			Name: "fr.logSoftmax", Params: "t", Func: LogSoftmax, Example: "fr.logSoftmax(fr.constant([1000, 1000]))",
			Doc: "The logarithm of the softmax of the last dimension, in six stages that cannot overflow: max, " +
				"subtract, exp, sum in float32, log, subtract.",
		},
		api.Decl{
			Name: "fr.logSoftmaxInPlace", Params: "t", Func: LogSoftmaxInPlace,
			Example: `fr.logSoftmaxInPlace(fr.variable("v", {shape: [2]}))`,
			Doc: "logSoftmax into the tensor itself, off the tape. " +
				"It makes no output tensor, and returns its operand.",
		},
		api.Decl{
			Name: "fr.softmax", Params: "t", Func: Softmax, Example: "fr.softmax(fr.constant([1, 1]))",
			Doc: "The exponentials of the last dimension, scaled to add up to 1.",
		},
	)
}

// LastDim checks a softmax's operand, and returns the dimension to reduce.
func LastDim(t *graph.Tensor) []int {
	t.RequireRows()
	t.RequireFloat()
	t.Use()
	return []int{t.Rank() - 1}
}

func rowMaximum(t *graph.Tensor) *graph.Tensor {
	return t.Graph.Staged("max", func() *graph.Tensor {
		return Reduce(t, Reduction{Op: kernel.Maximum, To: t.DType()}, LastDim(t))
	})
}

func rowSum(t *graph.Tensor) *graph.Tensor {
	return t.Graph.Staged("sum", func() *graph.Tensor {
		return Reduce(t, Reduction{Op: kernel.Sum, To: dtype.Float32}, LastDim(t))
	})
}

// lessMaximum is the first two stages.
func lessMaximum(t *graph.Tensor) *graph.Tensor {
	maximum := rowMaximum(t)
	return t.Graph.Staged("subtract", func() *graph.Tensor { return Sub(t, maximum) })
}

// subtractLogSum is the last four stages.
func subtractLogSum(t *graph.Tensor) *graph.Tensor {
	g := t.Graph
	sum := rowSum(g.Staged("exp", func() *graph.Tensor { return Exp(t) }))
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

func LogSoftmax(t *graph.Tensor) *graph.Tensor {
	g, last := t.Graph, LastDim(t)
	defer g.Stage("logSoftmax")()
	out := g.Untaped(func() *graph.Tensor { return subtractLogSum(lessMaximum(t)) })
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		total := Reduce(up, Reduction{Op: kernel.Sum, To: dtype.Float32}, last)
		return AddScaled(Exp(out), up, Neg(total))
	}, out)
}

// AddScaled is x + scale·t, in one step.
func AddScaled(t, x, scale *graph.Tensor) *graph.Tensor {
	return lower.Apply(t.Graph, ScaledAddCodelet(t), t.DType(), x, scale, t)
}

func ScaledAddCodelet(t *graph.Tensor) lower.Elementwise {
	return lower.Elementwise{
		Name: "ScaledAdd", Kernel: lower.FloatTripleKernel(kernel.ScaledAdd),
		Loop: cycles.ScaledAdd(t.Graph.Target.VectorWidth(t.DType())), Flops: 2,
	}
}

func LogSoftmaxInPlace(t *graph.Tensor) *graph.Tensor {
	LastDim(t)
	t.RequireWritable()
	return t.Graph.Untaped(func() *graph.Tensor {
		maximum := rowMaximum(t)
		restore := t.Graph.Stage("subtract")
		UpdateWith(t, Subtracting, maximum)
		restore()
		return subtractLogSum(t)
	})
}

func Softmax(t *graph.Tensor) *graph.Tensor {
	g, last := t.Graph, LastDim(t)
	out := g.Untaped(func() *graph.Tensor {
		shifted := lessMaximum(t)
		exps := g.Staged("exp", func() *graph.Tensor { return Exp(shifted) })
		sum := rowSum(exps)
		defer g.Stage("divide")()
		UpdateWith(exps, dividing, sum)
		return exps
	})
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		weighted := Mul(up, out)
		return AddScaled(out, weighted, Neg(Sum(weighted, last)))
	}, out)
}
