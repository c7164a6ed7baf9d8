package network

import (
	"math"
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/internal/fault"
)

// Reduce applies sum, mean, prod, reduceMax or reduceMin over some dimensions, which stay, with size 1.
func (v *Value) Reduce(name string, dims ...int) *Value {
	shape, count := slices.Clone(v.Shape), 1
	for _, dim := range dims {
		count *= shape[dim]
		shape[dim] = 1
	}
	combine := map[string]string{"sum": "add", "prod": "mul", "reduceMax": "max", "reduceMin": "min"}[name]
	switch {
	case count == 1:
		return v
	case count == 0 || host.Count(shape) == 0:
		return v.Number(reductionOfNothing(name, v.Type)).Broadcast(shape...)
	case v.Type == format.Bool:
		return v.Cast(format.Int32).Reduce(name, dims...).Cast(format.Bool)
	case name == "mean" && !v.Type.IsFloat():
		return v.Reduce("sum", dims...).Div(v.Number(float64(count)))
	case name == "mean" && v.Known != nil && v.Len() <= alwaysKnown:
		return v.Cast(format.Float64).Reduce("sum", dims...).Times(1 / float64(count)).Cast(v.Type)
	case name != "mean" && v.net.folds(v.Shape, v):
		a := v.wide().dense()
		for _, dim := range dims {
			a = a.Scan(combine, dim).Slice(dim, a.Shape[dim]-1, 1, 1)
		}
		return v.net.Constant(a).Cast(v.Type)
	}
	return v.net.add(name, slices.Sorted(slices.Values(dims)), v.Type, shape, v)
}

// wide is a known value in a type whose long sums are not lost to rounding.
func (v *Value) wide() *Value {
	if v.Type.IsFloat() {
		return v.net.repeated(v.Known.Cast(format.Float64), v.Shape)
	}
	return v
}

func reductionOfNothing(name string, t format.Type) float64 {
	switch {
	case name == "sum", name == "reduceMax" && t == format.Bool:
		return 0
	case name == "prod", name == "reduceMin" && t == format.Bool:
		return 1
	case !t.IsFloat():
		fault.New("an axis has no elements to reduce").Throw()
	case name == "reduceMax":
		return math.Inf(-1)
	case name == "reduceMin":
		return math.Inf(1)
	}
	return math.NaN()
}

// ArgExtreme applies argMax or argMin along a dimension, which stays, with size 1.
func (v *Value) ArgExtreme(name string, dim int) *Value {
	if v.Type == format.Bool {
		v = v.Cast(format.Int32)
	}
	return v.net.add(name, dim, format.Int64, slices.Delete(slices.Clone(v.Shape), dim, dim+1), v).Unsqueeze(dim)
}

// CumSum is the running sum along a dimension.
func (v *Value) CumSum(dim int) *Value {
	if v.net.folds(v.Shape, v) {
		return v.net.Constant(v.wide().dense().Scan("add", dim)).Cast(v.Type)
	}
	return v.net.add("cumSum", dim, v.Type, v.Shape, v)
}

// TopK is the k largest elements of the last dimension, and their indices.
func (v *Value) TopK(k int) (values, indices *Value) {
	return v.ordered("topK", k)
}

// Smallest is the k smallest elements of the last dimension, and their indices.
func (v *Value) Smallest(k int) (values, indices *Value) {
	last := v.Rank() - 1
	values, indices = v.ordered("sort", v.Shape[last])
	return values.Slice(last, 0, k), indices.Slice(last, 0, k)
}

func (v *Value) ordered(name string, k int) (values, indices *Value) {
	shape := With(v.Shape, v.Rank()-1, k)
	results := v.net.addMany(name, nil, []*Value{v}, v.net.Input(v.Type, shape), v.net.Input(format.Int64, shape))
	return results[0], results[1]
}

// Softmax applies softmax or logSoftmax along a dimension.
func (v *Value) Softmax(name string, dim int) *Value {
	return v.net.add(name, dim, v.Type, v.Shape, v)
}
