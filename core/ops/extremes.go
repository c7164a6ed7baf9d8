package ops

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

var (
	maximum = Binary{
		Codelet: "Max", Float: kernel.Max, Integer: func(a, b int64) int64 { return max(a, b) },
		Rates: cycles.Max, withScalar: cycles.MaxScalar, variants: lower.Variants{Formula: ipu.Larger},
	}
	minimum = Binary{
		Codelet: "Min", Float: kernel.Min, Integer: func(a, b int64) int64 { return min(a, b) },
		Rates: cycles.Max, withScalar: cycles.MaxScalar, variants: lower.Variants{Formula: ipu.Smaller},
	}
)

// Max is the larger of each pair. Tied operands share the gradient evenly.
func Max(a, b *graph.Tensor) *graph.Tensor { return larger(a, b, 0.5) }

// Min is the smaller of each pair. Tied operands share the gradient evenly.
func Min(a, b *graph.Tensor) *graph.Tensor { return smaller(a, b, 0.5) }

// Clamp holds t between two bounds. As in PyTorch, an element at a bound gets the whole gradient.
func Clamp(t, low, high *graph.Tensor) *graph.Tensor { return smaller(larger(t, low, 1), high, 1) }

// larger gives a the share ofTie of a tie's gradient, and b the rest.
func larger(a, b *graph.Tensor, ofTie float32) *graph.Tensor {
	return applyBinary(a, maximum, b).
		Derive(a, func(up *graph.Tensor) *graph.Tensor { return keepIfGreater(up, a, b, ofTie) }, a, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor { return keepIfGreater(up, b, a, 1-ofTie) }, a, b)
}

func smaller(a, b *graph.Tensor, ofTie float32) *graph.Tensor {
	return applyBinary(a, minimum, b).
		Derive(a, func(up *graph.Tensor) *graph.Tensor { return keepIfGreater(up, b, a, ofTie) }, a, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor { return keepIfGreater(up, a, b, 1-ofTie) }, a, b)
}

// KeepIfAtLeast is t where a ≥ b, and 0 elsewhere.
func KeepIfAtLeast(t, a, b *graph.Tensor) *graph.Tensor {
	return lower.Apply(t.Graph, lower.Elementwise{
		Name: "KeepIfAtLeast", Kernel: lower.FloatTripleKernel(kernel.KeepIfAtLeast), Exact: true,
		Loop: maskLoop(t.DType()),
	}, t.DType(), t, a, b)
}

// keepIfGreater is t where a > b, ofTie × t where they are equal, and 0 elsewhere.
func keepIfGreater(t, a, b *graph.Tensor, ofTie float32) *graph.Tensor {
	if ofTie == 1 {
		return KeepIfAtLeast(t, a, b)
	}
	keep := func(dst, t, a, b []float32) {
		for i := range dst {
			switch {
			case a[i] > b[i]:
				dst[i] = t[i]
			case a[i] == b[i] && ofTie != 0:
				dst[i] = ofTie * t[i]
			default:
				dst[i] = 0
			}
		}
	}
	return lower.Apply(t.Graph, lower.Elementwise{
		Name: "KeepIfGreater", Kernel: lower.FloatTripleKernel(keep), Loop: maskLoop(t.DType()),
	}, t.DType(), t, a, b)
}

func maskLoop(t dtype.Type) cycles.Loop {
	return cycles.Binary(cycles.KeepIfAtLeast.For(t), t, false, false)
}

// shareAmongTies is the gradient of a reduction to an extreme: up, shared evenly by the elements where a ≥ b.
func shareAmongTies(up, a, b *graph.Tensor, dims []int) *graph.Tensor {
	tied := KeepIfAtLeast(up.Number(1), a, b)
	count := Reduce(tied, Reduction{Op: kernel.Sum, To: dtype.Float32}, dims) // float16 cannot count past 2,048
	return KeepIfAtLeast(applyBinary(up, dividing, count), a, b)
}
