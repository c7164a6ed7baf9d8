package core

import (
	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

var _ = declareOps(
	api.Decl{
		Name: "fr.nn.softmaxCrossEntropy", Params: "logits, labels", Func: (*Tensor).softmaxCrossEntropy,
		Doc: "The loss of each row of logits against its integer label. It is not reduced.", Example: `fr.nn.softmaxCrossEntropy(fr.zeros([2, 4]), fr.constant([0, 3], "uint32"))`,
	},
	api.Decl{
		Name: "fr.nn.dropout", Params: "t, p", Func: (*Tensor).dropout,
		Doc: "Zeroes each element with probability p, and scales the rest by 1 / (1 − p). The gradient uses the same mask.", Example: "fr.nn.dropout(fr.ones([8]), 0.5)",
	},
	api.Decl{
		Name: "fr.nn.layerNorm", Params: "t, gamma, beta, eps?", Func: (*Tensor).layerNorm,
		Doc:     "Normalises the last dimension, with the biased variance in float32, then scales by gamma and adds beta. eps is 1e-5.",
		Example: "fr.nn.layerNorm(fr.constant([1, 3]), fr.ones([2]), fr.zeros([2]))",
	},
)

func (t *Tensor) softmaxCrossEntropy(labels *Tensor) *Tensor {
	t.lastDim()
	labels.requireIndices("the labels")
	labels.requireShape("the labels", t.shape()[:t.rank()-1])
	labels.use()
	logProbabilities := t.logSoftmax()
	return t.g.staged("label", func() *Tensor { return logProbabilities.takeAlong(labels.expandDims(-1)).squeeze(-1).neg() })
}

func (t *Tensor) dropout(p float64) *Tensor {
	t.requireFloat()
	requireProbability(p)
	g := t.use()
	keep := g.staged("mask", func() *Tensor {
		mask := g.resultBeside(dtype.Bool, t.shape(), t)
		g.draw("Bernoulli", mask.view, coin(1-p, dtype.Bool))
		return mask
	})
	scale := g.immediate(0, dtype.Float32)
	if p < 1 {
		scale = g.immediate(1/(1-p), dtype.Float32)
	}
	masked := func(x *Tensor) *Tensor {
		return g.apply(elementwise{
			name: "Dropout", loop: cycles.Binary(sumRates.For(x.dtype()), x.dtype(), false, false), flops: 1,
			kernel: func(out, in [][]uint32, _ position) {
				kernel.Mul(kernel.Floats(out[0]), kernel.Floats(in[0]), kernel.Floats(in[2]))
				for i, kept := range in[1] {
					out[0][i] &= -kept
				}
			},
		}, x.dtype(), x, keep, scale)
	}
	return masked(t).derive(t, masked, keep)
}

func (t *Tensor) layerNorm(gamma, beta *Tensor, eps *float64) *Tensor {
	g, last, epsilon := t.g, t.lastDim(), 1e-5
	if eps != nil {
		if epsilon = *eps; !(epsilon >= 0) {
			fault.New("eps must not be negative, but is %v", epsilon).Throw()
		}
	}
	requireSameDType(t, gamma)
	requireSameDType(t, beta)
	gamma.requireShape("gamma", t.shape()[last[0]:])
	beta.requireShape("beta", t.shape()[last[0]:])
	var spread *Tensor // one over the standard deviation
	normal := g.untaped(func() *Tensor {
		x := t.as(dtype.Float32)
		centred := g.staged("centre", func() *Tensor { return x.sub(x.mean(last)) })
		spread = g.staged("variance", func() *Tensor { return centred.square().mean(last).add(centred.number(epsilon)).rsqrt() })
		return g.staged("normalise", func() *Tensor { return g.apply(multiplying.on(centred, spread, false), t.dtype(), centred, spread) })
	})
	normal.derive(t, func(up *Tensor) *Tensor {
		centred := normal.scaledInto(up.sub(up.mean(last)), up.mul(normal).mean(last).neg())
		return g.apply(multiplying.on(centred, spread, false), t.dtype(), centred, spread)
	}, normal, spread)
	return g.staged("scale", func() *Tensor { return normal.mul(gamma).add(beta) })
}
