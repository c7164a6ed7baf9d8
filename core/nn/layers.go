package nn

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/random"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.nn.softmaxCrossEntropy", Params: "logits, labels", Func: SoftmaxCrossEntropy,
			Doc:     "The loss of each row of logits against its integer label. It is not reduced.",
			Example: `fr.nn.softmaxCrossEntropy(fr.zeros([2, 4]), fr.constant([0, 3], "uint32"))`,
		},
		api.Decl{
			Name: "fr.nn.dropout", Params: "t, p", Func: Dropout,
			Doc: "Zeroes each element with probability p, and scales the rest by 1 / (1 − p). " +
				"The gradient uses the same mask. " +
				"Each replica has its own mask.",
			Example: "fr.nn.dropout(fr.ones([8]), 0.5)",
		},
		api.Decl{
			Name: "fr.nn.layerNorm", Params: "t, gamma, beta, eps?", Func: LayerNorm,
			Doc: "Normalises the last dimension, with the biased variance in float32, " +
				"then scales by gamma and adds beta. eps is 1e-5.",
			Example: "fr.nn.layerNorm(fr.constant([1, 3]), fr.ones([2]), fr.zeros([2]))",
		},
	)
}

func SoftmaxCrossEntropy(t, labels *graph.Tensor) *graph.Tensor {
	ops.LastDim(t)
	labels.RequireIndices("the labels")
	labels.RequireShape("the labels", t.Shape()[:t.Rank()-1])
	labels.Use()
	logProbabilities := ops.LogSoftmax(t)
	return t.Graph.Staged("label", func() *graph.Tensor {
		return ops.Neg(ops.Squeeze(ops.TakeAlong(logProbabilities, ops.ExpandDims(labels, -1)), -1))
	})
}

func Dropout(t *graph.Tensor, p float64) *graph.Tensor {
	t.RequireFloat()
	random.RequireProbability(p)
	g := t.Use()
	keep := g.Staged("mask", func() *graph.Tensor {
		mask := lower.ResultBeside(g, dtype.Bool, t.Shape(), t)
		random.DrawDiffering(g, "Bernoulli", mask.View, random.Coin(1-p, dtype.Bool))
		return mask
	})
	scale := g.Immediate(0, dtype.Float32)
	if p < 1 {
		scale = g.Immediate(1/(1-p), dtype.Float32)
	}
	masked := func(x *graph.Tensor) *graph.Tensor {
		return lower.Apply(g, lower.Elementwise{
			Name: "Dropout", Loop: cycles.Binary(cycles.Add.For(x.DType()), x.DType(), false, false), Flops: 1,
			Kernel: func(out, in [][]uint32, _ lower.Position) {
				kernel.Mul(kernel.Floats(out[0]), kernel.Floats(in[0]), kernel.Floats(in[2]))
				for i, kept := range in[1] {
					out[0][i] &= -kept
				}
			},
		}, x.DType(), x, keep, scale)
	}
	return masked(t).Derive(t, masked, keep)
}

func LayerNorm(t, gamma, beta *graph.Tensor, eps *float64) *graph.Tensor {
	g, last, epsilon := t.Graph, ops.LastDim(t), 1e-5
	if eps != nil {
		epsilon = *eps
		if !(epsilon >= 0) {
			fault.New("eps must not be negative, but is %v", epsilon).Throw()
		}
	}
	graph.RequireSameDType(t, gamma)
	graph.RequireSameDType(t, beta)
	gamma.RequireShape("gamma", t.Shape()[last[0]:])
	beta.RequireShape("beta", t.Shape()[last[0]:])
	var spread *graph.Tensor // one over the standard deviation
	normal := g.Untaped(func() *graph.Tensor {
		x := ops.CastIfNeeded(t, dtype.Float32)
		centred := g.Staged("centre", func() *graph.Tensor { return ops.Sub(x, ops.Mean(x, last)) })
		spread = g.Staged("variance", func() *graph.Tensor {
			return ops.Rsqrt(ops.Add(ops.Mean(ops.Square(centred), last), centred.Number(epsilon)))
		})
		return g.Staged("normalise", func() *graph.Tensor {
			return lower.Apply(g, ops.Multiplying.Elementwise(centred, spread, false), t.DType(), centred, spread)
		})
	})
	normal.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		centred := ops.AddScaled(normal, ops.Sub(up, ops.Mean(up, last)), ops.Neg(ops.Mean(ops.Mul(up, normal), last)))
		return lower.Apply(g, ops.Multiplying.Elementwise(centred, spread, false), t.DType(), centred, spread)
	}, normal, spread)
	return g.Staged("scale", func() *graph.Tensor { return ops.Add(ops.Mul(normal, gamma), beta) })
}
