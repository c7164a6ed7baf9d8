package nn

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/random"
	"frepl/ipu"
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
// As in poplibs, no mask is stored: the gradient, and fr.recompute, make it again from a seed.
func Dropout(t *graph.Tensor, p float64) *graph.Tensor {
	t.RequireFloat()
	random.RequireProbability(p)
	g := t.Use()
	seed := drawSeed(g)
	masked := func(x *graph.Tensor) *graph.Tensor {
		return lower.Apply(g, dropoutCodelet(x, func(out, in [][]uint32, at lower.Position) {
			copy(out[0], in[0])
			drop(out[0], p, in[1][0], at.First)
		}), x.DType(), x, seed)
	}
	return masked(t).Derive(t, masked, seed)
}

// drawSeed takes the seed of one mask from the device's random state.
func drawSeed(g *graph.Graph) *graph.Tensor {
	defer g.Stage("seed")()
	seed := g.NewLinearResult(dtype.Uint32, nil)
	highBits := func(bits uint64) uint32 { return uint32(bits >> 32) }
	random.DrawDiffering(g, "Uniform", cycles.UniformDraws(dtype.Uint32), seed.View, highBits)
	return seed
}

func dropoutCodelet(t *graph.Tensor, run lower.MapKernel) lower.Elementwise {
	return lower.Elementwise{Name: "Dropout", Indexed: true, Loop: cycles.Dropout(t.DType()), Flops: 1, Kernel: run}
}

// drop applies a seed's mask to neighbouring elements, of which the first has the given index.
func drop(values []uint32, p float64, seed uint32, first int) {
	kernel.MulScalar(kernel.Floats(values), kernel.Floats(values), float32(survivorScale(p)))
	threshold, stream := uint64(p*(1<<32)), ipu.Scramble(uint64(seed))
	for i := range values {
		// The difference has its top bit set if the element is dropped.
		draw := ipu.Scramble(stream+uint64(first+i)*ipu.Golden) >> 32
		values[i] &= uint32((draw-threshold)>>63) - 1
	}
}

// survivorScale multiplies the elements that are not dropped.
func survivorScale(p float64) float64 {
	if p == 1 {
		return 0
	}
	return 1 / (1 - p)
}
