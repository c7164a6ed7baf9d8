package ops

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

type reduceOptions struct {
	KeepDims bool `json:"keepDims"`
}

func reduceOp(name, doc string, f func(t *graph.Tensor, dims []int) *graph.Tensor) api.Decl {
	return api.Decl{
		Name: name, Params: "t, dims?, options?", Doc: doc + " over one dimension or a list of them; all by default.",
		Example: name + "(fr.constant([[1, 2], [3, 4]]), 0)",
		Func: func(t *graph.Tensor, given graph.Dims, o reduceOptions) *graph.Tensor {
			dims := reducedDims(t, given)
			out := f(t, dims)
			if o.KeepDims {
				return out
			}
			var shape []int
			for d, size := range t.Shape() {
				if !slices.Contains(dims, d) {
					shape = append(shape, size)
				}
			}
			return Reshape(out, shape)
		},
	}
}

func reduceDecls() []api.Decl {
	return api.Methods(
		reduceOp("fr.sum", "The sum, with float32 partials for floats and 32 bits for small integers,", Sum),
		reduceOp("fr.prod", "The product, with float32 partials for floats,", Prod),
		reduceOp("fr.mean", "The mean", Mean),
		reduceOp("fr.reduceMax", "The largest element", ReduceMax),
		reduceOp("fr.reduceMin", "The smallest element", ReduceMin),
	)
}

// reducedDims resolves dims. As in fructose, an empty list means all of them.
func reducedDims(t *graph.Tensor, given graph.Dims) []int {
	list := given.List
	if given.One != nil {
		list = []int{*given.One}
	}
	var dims []int
	for _, d := range list {
		if slices.Contains(dims, t.Axis(d)) {
			fault.New("dimension %d is named twice in %s", t.Axis(d), host.FormatShape(list)).Throw()
		}
		dims = append(dims, t.Axis(d))
	}
	for d := 0; len(list) == 0 && d < t.Rank(); d++ {
		dims = append(dims, d)
	}
	return dims
}

// The reductions below keep each reduced dimension, with size 1.

func Sum(t *graph.Tensor, dims []int) *graph.Tensor {
	if t.DType() == dtype.Bool {
		t = AsType(t, dtype.Int32)
	}
	return Reduce(t, Reduction{Op: kernel.Sum, To: SumDType(t.DType())}, dims).
		Derive(t, func(up *graph.Tensor) *graph.Tensor { return BroadcastTo(up, t.Shape()) })
}

// SumDType is the type of a sum. Small integers would wrap round after a few elements, so they get 32 bits.
func SumDType(t dtype.Type) dtype.Type {
	switch t {
	case dtype.Bool, dtype.Int8, dtype.Int16:
		return dtype.Int32
	case dtype.Uint8, dtype.Uint16:
		return dtype.Uint32
	}
	return t
}

func Mean(t *graph.Tensor, dims []int) *graph.Tensor {
	t.RequireFloat()
	count := host.Count(lower.Permuted(t.Shape(), dims))
	if count == 0 {
		return Scale(Sum(t, dims), math.NaN())
	}
	out := Reduce(t, Reduction{Op: kernel.Sum, To: t.DType(), Divisor: count}, dims)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		return BroadcastTo(Scale(up, 1/float64(count)), t.Shape())
	})
}

func Prod(t *graph.Tensor, dims []int) *graph.Tensor {
	t = CastIfNeeded(t, SumDType(t.DType()))
	out := Reduce(t, Reduction{Multiplies: true, To: t.DType()}, dims)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		// An element's slope is the product of the others, which dividing cannot give where there are zeros.
		x := CastIfNeeded(t, dtype.Float32)
		isZero := AsType(Eq(x, x.Number(0)), dtype.Float32)
		nonZero := Add(x, isZero)
		others := Div(Reduce(nonZero, Reduction{Multiplies: true, To: dtype.Float32}, dims), nonZero)
		slope := KeepIfAtLeast(others, isZero, Sum(isZero, dims))
		return CastIfNeeded(Mul(slope, up), t.DType())
	}, t)
}

func ReduceMax(t *graph.Tensor, dims []int) *graph.Tensor { return extreme(t, kernel.Maximum, dims) }

func ReduceMin(t *graph.Tensor, dims []int) *graph.Tensor { return extreme(t, kernel.Minimum, dims) }

func extreme(t *graph.Tensor, op kernel.Reduction, dims []int) *graph.Tensor {
	if host.Count(lower.Permuted(t.Shape(), dims)) == 0 {
		fault.New("the shape %s has no elements to choose from", host.FormatShape(t.Shape())).Throw()
	}
	out := Reduce(t, Reduction{Op: op, To: t.DType()}, dims)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		if op == kernel.Maximum {
			return shareAmongTies(up, t, out, dims)
		}
		return shareAmongTies(up, out, t, dims)
	}, t, out)
}

// SumToShape undoes a broadcast from the given shape.
func SumToShape(t *graph.Tensor, shape []int) *graph.Tensor {
	if slices.Equal(t.Shape(), shape) {
		return t
	}
	var dims []int
	for d, size := range t.Shape() {
		if at := d - t.Rank() + len(shape); size != 1 && (at < 0 || shape[at] == 1) {
			dims = append(dims, d)
		}
	}
	if dims != nil {
		t = Sum(t, dims)
	}
	return Reshape(t, shape)
}
