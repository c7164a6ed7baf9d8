package operators

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func reduceOperators() []Operator {
	return []Operator{
		plainReduction("ReduceSum", "sum"), plainReduction("ReduceMean", "mean"), plainReduction("ReduceProd", "prod"),
		plainReduction("ReduceMax", "reduceMax"), plainReduction("ReduceMin", "reduceMin"),
		reduction("ReduceL1", func(x *value, dims []int) *value { return x.Unary("abs").Reduce("sum", dims...) }),
		reduction("ReduceL2", length),
		reduction("ReduceSumSquare", func(x *value, dims []int) *value { return x.Mul(x).Reduce("sum", dims...) }),
		reduction("ReduceLogSum", func(x *value, dims []int) *value { return x.Reduce("sum", dims...).Unary("log") }),
		reduction("ReduceLogSumExp", logSumExp),
		globalPool("GlobalAveragePool", "mean"), globalPool("GlobalMaxPool", "reduceMax"),
		argExtreme("ArgMax", "argMax"), argExtreme("ArgMin", "argMin"),
		{Name: "CumSum", Attributes: "exclusive reverse", Fixed: []int{1}, Build: cumSum},
		{Name: "TopK", Attributes: "axis k largest sorted", Fixed: []int{1}, BuildAll: topK},
	}
}

// reduction is an op whose f keeps the reduced dimensions.
func reduction(name string, f func(x *value, dims []int) *value) Operator {
	build := func(c *call) *value {
		x, axes := c.in(0), c.list("axes", 1)
		dims := axesOrAll(axes, x.Rank())
		if len(axes) == 0 && c.flag("noop_with_empty_axes") {
			dims = nil
		}
		return c.keepDims(f(x, dims), dims...)
	}
	return Operator{Name: name, Attributes: "axes keepdims noop_with_empty_axes", Fixed: []int{1}, Build: build}
}

func plainReduction(name, ours string) Operator {
	return reduction(name, func(x *value, dims []int) *value { return x.Reduce(ours, dims...) })
}

// keepDims takes the reduced dimensions away, unless the node keeps them.
func (c *call) keepDims(x *value, dims ...int) *value {
	if c.int("keepdims", 1) != 0 {
		return x
	}
	var shape []int
	for dim, size := range x.Shape {
		if !slices.Contains(dims, dim) {
			shape = append(shape, size)
		}
	}
	return x.Reshape(shape...)
}

// length is the Euclidean norm. As in PyTorch its gradient at zero is zero, where that of the root would be infinite.
func length(x *value, dims []int) *value {
	wide := x
	if !x.Type.IsFloat() {
		wide = x.Cast(format.Float32)
	}
	sum := wide.Mul(wide).Reduce("sum", dims...)
	zero := sum.Compare("eq", 0)
	return zero.Select(sum.Number(0), zero.Select(sum.Number(1), sum).Unary("sqrt")).Cast(x.Type)
}

func logSumExp(x *value, dims []int) *value {
	peak := x.Reduce("reduceMax", dims...)
	peak = peak.Unary("isInf").Select(x.Number(0), peak)
	return x.Sub(peak).Unary("exp").Reduce("sum", dims...).Unary("log").Add(peak)
}

func globalPool(name, ours string) Operator {
	return Operator{Name: name, Build: func(c *call) *value {
		x := c.in(0)
		x.RequireRank("the input", 2, format.MaxRank)
		return x.Reduce(ours, network.Upto(x.Rank())[2:]...)
	}}
}

func argExtreme(name, ours string) Operator {
	return Operator{Name: name, Attributes: "axis keepdims select_last_index", Build: func(c *call) *value {
		x := c.in(0)
		dim := c.axis(x, 0)
		if !c.flag("select_last_index") {
			return c.keepDims(x.ArgExtreme(ours, dim), dim)
		}
		fromEnd := x.Flip(dim).ArgExtreme(ours, dim)
		return c.keepDims(fromEnd.Number(float64(x.Shape[dim]-1)).Sub(fromEnd), dim)
	}}
}

func cumSum(c *call) *value {
	x := c.in(0)
	dim := network.Axis(c.knownInt(1, "its axis"), x.Rank())
	if c.flag("reverse") {
		x = x.Flip(dim)
	}
	if size := x.Shape[dim]; c.flag("exclusive") && size > 0 {
		x = x.Slice(dim, 0, size-1).Pad(dim, 1, 0, x.Number(0))
	}
	x = x.CumSum(dim)
	if c.flag("reverse") {
		return x.Flip(dim)
	}
	return x
}

// topK is always sorted, which a node that does not ask for it allows.
func topK(c *call) []operand {
	x, k := c.in(0), c.int("k", -1)
	if c.given(1) {
		k = c.knownInt(1, "its k")
	}
	dim, last := c.axis(x, -1), x.Rank()-1
	require(k >= 0 && k <= x.Shape[dim], "its k must be from 0 to %d", x.Shape[dim])
	choose := x.MoveDim(dim, last).TopK
	if c.int("largest", 1) == 0 {
		choose = x.MoveDim(dim, last).Smallest
	}
	values, indices := choose(k)
	return tensors(values.MoveDim(last, dim), indices.MoveDim(last, dim))
}
