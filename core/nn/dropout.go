package nn

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/random"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

func dropoutDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.nn.dropout", Params: "t, p", Func: Dropout,
		Doc: "Zeroes each element with probability p, and scales the rest by 1 / (1 − p). " +
			"The gradient uses the same mask. Each replica has its own mask.",
		Example: "fr.nn.dropout(fr.ones([8]), 0.5)",
	}}
}

// Dropout zeroes each element with probability p, and scales the rest to keep the mean.
func Dropout(t *graph.Tensor, p float64) *graph.Tensor {
	t.RequireFloat()
	random.RequireProbability(p)
	g := t.Use()
	keep := g.Staged("mask", func() *graph.Tensor {
		mask := lower.ResultBeside(g, dtype.Bool, t.Shape(), t)
		random.DrawDiffering(g, "Bernoulli", mask.View, random.Coin(1-p, dtype.Bool))
		return mask
	})
	scale := g.Immediate(survivorScale(p), dtype.Float32)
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

// survivorScale multiplies the elements that are not dropped.
func survivorScale(p float64) float64 {
	if p == 1 {
		return 0
	}
	return 1 / (1 - p)
}
