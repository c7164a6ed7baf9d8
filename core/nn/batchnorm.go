package nn

import (
	"cmp"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// BatchNormOptions are those of BatchNorm.
type BatchNormOptions struct {
	Training bool     `json:"training"`
	Momentum *float64 `json:"momentum"`
	Eps      *float64 `json:"eps"`
}

func batchNormDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.nn.batchNorm", Params: "x, gamma, beta, mean, variance, options?", Func: BatchNorm,
		Doc: "Normalises each channel of x, which is [N, C, …], by mean and variance, then scales it by gamma and " +
			"adds beta. With `training` it uses this replica's batch instead, and moves the variables mean and " +
			"variance toward the batch's by `momentum` (0.1). Those two get no gradient, and may be float32 for " +
			"any x. `eps` is 1e-5.",
		Example: "fr.nn.batchNorm(fr.constant([[1], [3]]), fr.ones([1]), fr.zeros([1]), fr.ones([1]), fr.ones([1]))",
	}}
}

// BatchNorm normalises each channel over the batch and the pixels.
func BatchNorm(x, gamma, beta, mean, variance *graph.Tensor, o BatchNormOptions) *graph.Tensor {
	checkChannelNorm(x, gamma, beta)
	for i, running := range []*graph.Tensor{mean, variance} {
		if running.DType() != dtype.Float32 {
			graph.RequireSameDType(x, running)
		}
		requirePerChannel(x, running, []string{"mean", "variance"}[i])
	}
	momentum := *cmp.Or(o.Momentum, new(0.1))
	if !(momentum >= 0 && momentum <= 1) {
		fault.New("momentum is the batch's share of the running statistics, from 0 to 1, not %v", momentum).Throw()
	}
	if !o.Training {
		return normaliseByRunning(x, gamma, beta, mean, variance, epsilon(o.Eps))
	}

	dims := append([]int{0}, dimsFrom(2, x)...)
	count := float64(host.Count(lower.Permuted(x.Shape(), dims)))
	if count < 2 {
		x.Blame(fault.New("training needs more than one value in each channel, but %s is %s",
			x.Label("x"), host.FormatShape(x.Shape()))).WithFix("use a larger batch, or groupNorm").Throw()
	}
	g, n := x.Graph, norm{dims: dims, eps: epsilon(o.Eps), centres: true}
	var whitened *graph.Tensor
	var batch statistics
	out := g.Untaped(func() *graph.Tensor {
		whitened, batch = whiten(x, n)
		return scaleAndShift(whitened, perChannel(gamma, x), perChannel(beta, x))
	})
	unbiased := count / (count - 1) / (batch.shrink * batch.shrink)
	blend(mean, 1-momentum, batch.mean, momentum)
	blend(variance, 1-momentum, batch.power, momentum*unbiased)

	// The two sums that are the gradients of gamma and beta also give that of x.
	back := func(ups []*graph.Tensor) []*graph.Tensor {
		up := ups[0]
		along, level := n.average(ops.Mul(whitened, up), kernel.Sum), n.average(up, kernel.Sum)
		grad := ops.AddScaled(whitened, up, ops.Neg(along))
		ops.UpdateWith(grad, ops.Subtracting, level)
		slope := scaledProduct(batch.inverse, perChannel(gamma, x), batch.shrink, dtype.Float32)
		ops.UpdateWith(grad, ops.Multiplying, slope)
		total := func(average *graph.Tensor) *graph.Tensor {
			return ops.Flatten(scaledProduct(average, average.Number(1), count, x.DType()))
		}
		return []*graph.Tensor{grad, total(along), total(level)}
	}
	return g.DeriveJointly([]*graph.Tensor{out}, []*graph.Tensor{x, gamma, beta}, back, whitened, batch.inverse, gamma)[0]
}

// scaledProduct is a · b · factor in one step, rounded to a type.
func scaledProduct(a, b *graph.Tensor, factor float64, to dtype.Type) *graph.Tensor {
	return lower.Apply(a.Graph, lower.Elementwise{
		Name: "ScaledProduct", Loop: cycles.ScaledAdd(a.Graph.Target.VectorWidth(dtype.Float32)), Flops: 2,
		Kernel: lower.FloatPairKernel(func(dst, a, b []float32) {
			kernel.Mul(dst, a, b)
			kernel.MulScalar(dst, dst, float32(factor))
		}),
	}, to, a, b)
}

// blend sets a running statistic to kept · itself + share · the batch's.
func blend(running *graph.Tensor, kept float64, batch *graph.Tensor, share float64) {
	g := running.Graph
	running.RequireVariable(`training updates mean and variance, so declare them with fr.variable(name, {shape, init})`)
	defer g.Stage("running statistics")()
	lower.Update(running, lower.Elementwise{
		Name: "ScaledAdd", Loop: cycles.ScaledAdd(g.Target.VectorWidth(running.DType())), Flops: 3,
		Kernel: lower.FloatPairKernel(func(dst, running, batch []float32) {
			kernel.MulScalar(dst, running, float32(kept))
			kernel.AddProduct(dst, batch, float32(share))
		}),
	}, ops.Flatten(batch))
}

// normaliseByRunning folds the four vectors into a scale and a shift, and so passes over x once.
func normaliseByRunning(x, gamma, beta, mean, variance *graph.Tensor, eps float64) *graph.Tensor {
	g := x.Graph
	var scale *graph.Tensor
	out := g.Untaped(func() *graph.Tensor {
		restore := g.Stage("fold")
		scale = lower.ResultBeside(g, dtype.Float32, gamma.Shape(), gamma)
		shift := lower.ResultBeside(g, dtype.Float32, gamma.Shape(), scale)
		lower.MapTo(g, foldingCodelet(eps), []views.View{scale.View, shift.View},
			[]*graph.Tensor{gamma, beta, mean, variance})
		restore()
		defer g.Stage("scale")()
		return multiplyAdd(x, perChannel(scale, x), perChannel(shift, x))
	})
	sumByChannel := func(t *graph.Tensor) *graph.Tensor {
		sum := ops.Reduction{Op: kernel.Sum, To: dtype.Float32, AsRows: true}
		return ops.Flatten(ops.Reduce(t, sum, append([]int{0}, dimsFrom(2, x)...)))
	}
	return out.
		Derive(gamma, func(up *graph.Tensor) *graph.Tensor {
			centred, shrink := centre(x, perChannel(mean, x))
			ops.UpdateWith(centred, ops.Multiplying, perChannel(inverseDeviation(variance, eps), x))
			ops.UpdateWith(centred, ops.Multiplying, up)
			return ops.CastIfNeeded(ops.Scale(sumByChannel(centred), 1/shrink), x.DType())
		}, x, mean, variance).
		Derive(beta, func(up *graph.Tensor) *graph.Tensor { return ops.CastIfNeeded(sumByChannel(up), x.DType()) }).
		Derive(x, func(up *graph.Tensor) *graph.Tensor { return ops.Mul(up, perChannel(scale, x)) }, scale)
}

// foldingCodelet makes a scale and a shift from gamma, beta, the mean and the variance.
func foldingCodelet(eps float64) lower.Elementwise {
	rate := cycles.InverseDeviation
	rate.Cycles += cycles.MultiplyAdd.Float32.Cycles
	return lower.Elementwise{
		Name: "FoldBatchNorm", Loop: cycles.Binary(rate, dtype.Float32, false, false), Flops: 5,
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			scale, shift := kernel.Floats(out[0]), kernel.Floats(out[1])
			gamma, beta := kernel.Floats(in[0]), kernel.Floats(in[1])
			mean, variance := kernel.Floats(in[2]), kernel.Floats(in[3])
			kernel.AddScalar(scale, variance, float32(eps))
			kernel.Sqrt(scale, scale)
			kernel.Div(scale, gamma, scale)
			kernel.Neg(shift, mean)
			kernel.ScaledAdd(shift, beta, shift, scale)
		},
	}
}
