package nn

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// norm is what the norms share: statistics over some dimensions, and the division by them.
// The steps are those of poplibs' stable algorithm, which subtracts the mean before it squares.
type norm struct {
	dims    []int
	eps     float64
	centres bool // the mean is subtracted
}

// statistics are float32, and keep the reduced dimensions with size 1.
type statistics struct {
	mean *graph.Tensor
	// The biased variance is power / shrink².
	power  *graph.Tensor
	shrink float64
	// inverse is that of the deviation, over shrink.
	inverse *graph.Tensor
	// sums and squares are the orders in which mean and power were added up along a row. They may be nil.
	sums, squares *kernel.Tree
}

// whiten gives x a mean square of 1, and a mean of 0 if the norm centres it.
func whiten(x *graph.Tensor, n norm) (*graph.Tensor, statistics) {
	g, s := x.Graph, statistics{shrink: 1}
	whitened := g.Untaped(func() *graph.Tensor {
		centred := x
		if n.centres {
			s.mean = g.Staged("mean", func() *graph.Tensor { return n.averageNoting(x, kernel.Sum, &s.sums) })
			centred, s.shrink = centre(x, s.mean)
		}
		restore := g.Stage("variance")
		s.power = n.averageNoting(centred, kernel.SumSquares, &s.squares)
		s.inverse = inverseDeviation(s.power, n.eps*s.shrink*s.shrink)
		restore()
		defer g.Stage("normalise")()
		if !n.centres {
			return ops.Mul(x, s.inverse)
		}
		ops.UpdateWith(centred, ops.Multiplying, s.inverse)
		return centred
	})
	shrink, inverse := s.shrink, s.inverse
	return whitened.Derive(x, func(up *graph.Tensor) *graph.Tensor {
		along := ops.Neg(n.average(ops.Mul(whitened, up), kernel.Sum))
		grad := ops.AddScaled(whitened, up, along)
		if n.centres {
			ops.UpdateWith(grad, ops.Subtracting, n.average(up, kernel.Sum))
		}
		factor := inverse
		if shrink != 1 {
			factor = ops.Scale(inverse, shrink)
		}
		ops.UpdateWith(grad, ops.Multiplying, factor)
		return grad
	}, whitened, inverse), s
}

// average is the mean of t, or of its squares, in float32.
func (n norm) average(t *graph.Tensor, op kernel.Reduction) *graph.Tensor {
	return n.averageNoting(t, op, new(*kernel.Tree))
}

// averageNoting also sets tree to the order of the sums.
func (n norm) averageNoting(t *graph.Tensor, op kernel.Reduction, tree **kernel.Tree) *graph.Tensor {
	r, dims := ops.Reduction{Op: op, To: dtype.Float32, AsRows: true, Dithers: true}, n.dims
	r.NoteTree = func(used *kernel.Tree) { *tree = used }
	count := host.Count(lower.Permuted(t.Shape(), dims))
	// In a channels-last image, a group's few channels come last. Taking them first would leave most of the data.
	if order := t.View.MemoryOrder(); len(dims) > 1 && order[t.Rank()-1] == dims[0] && t.Shape()[dims[0]] < count &&
		!slices.Contains(dims, order[t.Rank()-2]) {
		t, r.Op, dims = ops.Reduce(t, r, dims[1:]), kernel.Sum, dims[:1]
	}
	if count > 1 {
		r.Divisor = count
	}
	return ops.Reduce(t, r, dims)
}

// centre is (x − mean) · shrink. A difference of two float16 numbers may be too large for float16, but half of it is not.
func centre(x, mean *graph.Tensor) (centred *graph.Tensor, shrink float64) {
	defer x.Graph.Stage("centre")()
	if !x.DType().IsNarrowFloat() {
		return ops.Sub(x, mean), 1
	}
	const half = 0.5
	t := x.DType()
	return lower.Apply(x.Graph, lower.Elementwise{
		Name: "Centre", Loop: cycles.Binary(cycles.Add.For(t), t, false, false), Flops: 1,
		Kernel: lower.FloatPairKernel(func(dst, x, mean []float32) {
			kernel.Sub(dst, x, mean)
			kernel.MulScalar(dst, dst, half)
		}),
		Variants: lower.Variants{
			WithScalar: func(dst, x []float32, mean float32) {
				kernel.SubScalar(dst, x, mean)
				kernel.MulScalar(dst, dst, half)
			},
			OnHalves: lower.HalfPairKernel(kernel.CentreHalves),
		},
	}, t, x, mean), half
}

// inverseDeviation is 1 / √(variance + eps), in float32.
func inverseDeviation(variance *graph.Tensor, eps float64) *graph.Tensor {
	return lower.Apply(variance.Graph, lower.Elementwise{
		Name: "InverseStdDeviation", Loop: cycles.Unary(cycles.InverseDeviation, false), Flops: 2,
		Kernel: lower.FloatKernel(func(dst, variance []float32) {
			kernel.AddScalar(dst, variance, float32(eps))
			kernel.Rsqrt(dst, dst)
		}),
	}, dtype.Float32, variance)
}
