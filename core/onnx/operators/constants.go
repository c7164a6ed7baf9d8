package operators

import (
	"math"

	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
)

func constantOperators() []Operator {
	return []Operator{
		{Name: "Constant", Attributes: "value value_float value_floats value_int value_ints", Build: constant},
		{Name: "ConstantOfShape", Attributes: "value", Fixed: []int{0}, Build: func(c *call) *value {
			fill := c.net.Scalar(format.Float32, 0)
			if c.Attribute("value") != nil {
				fill = c.tensorAttribute("value").Reshape()
			}
			return fill.Broadcast(c.shape(0)...)
		}},
		{Name: "Range", Fixed: []int{0, 1, 2}, Build: numberRange},
		{Name: "Shape", Attributes: "start end", Build: func(c *call) *value {
			x := c.in(0)
			start := clampIndex(c.int("start", 0), x.Rank(), 0, x.Rank())
			return c.net.Ints(x.Shape[start:clampIndex(c.int("end", x.Rank()), x.Rank(), start, x.Rank())]...)
		}},
		{Name: "Size", Build: func(c *call) *value { return c.net.Ints(c.in(0).Len()).Reshape() }},
		{Name: "EyeLike", Attributes: "dtype k", Build: func(c *call) *value {
			x := c.in(0)
			x.RequireRank("the input", 2, 2)
			return diagonal(x, "eq", c.int("k", 0)).Cast(format.Type(c.int("dtype", int(x.Type))))
		}},
		{Name: "Trilu", Attributes: "upper", Fixed: []int{1}, Build: trilu},
		{Name: "NonZero", Fixed: []int{0}, Build: nonZero},
	}
}

// shape is an input that gives one.
func (c *call) shape(input int) []int {
	c.in(input).RequireRank("the shape", 0, 1)
	shape := c.knownInts(input, "the shape")
	format.CheckShape(shape)
	return shape
}

// clampIndex counts a negative index from the end, and then holds it between two bounds.
func clampIndex(index, size, low, high int) int {
	if index < 0 {
		index += size
	}
	return max(low, min(index, high))
}

func (c *call) tensorAttribute(name string) *value {
	stored := c.attribute(name, format.TensorKind).Tensor
	require(stored != nil, "its attribute %s holds no tensor", name)
	return c.translator.tensor(stored)
}

func constant(c *call) *value {
	require(len(c.Attributes) == 1, "it must have one value")
	switch name := c.Attributes[0].Name; name {
	case "value_float":
		return c.net.Scalar(format.Float32, c.float(name, 0))
	case "value_floats":
		floats := c.attribute(name, format.FloatsKind).Floats
		c.translator.spend(len(floats))
		return c.net.Constant(known.Floats(format.Float32, []int{len(floats)}, floats...))
	case "value_int":
		return c.net.Constant(&known.Array{Type: format.Int64, Words: c.attribute(name, format.IntKind).Ints[:1]})
	case "value_ints":
		ints := c.attribute(name, format.IntsKind).Ints
		return c.net.Constant(&known.Array{Type: format.Int64, Shape: []int{len(ints)}, Words: ints})
	}
	return c.tensorAttribute("value")
}

func numberRange(c *call) *value {
	start, limit, step := c.in(0).Reshape(), c.in(1).Reshape(), c.in(2).Reshape()
	number := func(v *value) float64 { return v.Elements("the length of the range").Float(0) }
	count := math.Ceil(number(limit.Sub(start)) / number(step))
	require(count <= format.MaxElements, "the range has no end, or too many elements")
	return c.net.Iota(int(max(count, 0))).Cast(start.Type).Mul(step).Add(start)
}

// diagonal compares each column's number with its row's plus k, for the last two dimensions of x.
func diagonal(x *value, comparison string, k int) *value {
	net, rows, columns := x.Network(), x.Shape[x.Rank()-2], x.Shape[x.Rank()-1]
	k = max(-rows-1, min(k, columns+1))
	return net.Iota(columns).Binary(comparison, net.Iota(rows).Unsqueeze(1).Plus(float64(k)))
}

func trilu(c *call) *value {
	x, k, comparison := c.in(0), 0, "le"
	x.RequireRank("the input", 2, format.MaxRank)
	if c.given(1) {
		k = c.knownInt(1, "its diagonal")
	}
	if c.int("upper", 1) != 0 {
		comparison = "ge"
	}
	return diagonal(x, comparison, k).Select(x, x.Number(0))
}

func nonZero(c *call) *value {
	x := c.in(0)
	x.RequireRank("the input", 1, format.MaxRank)
	var places []int
	for i, holds := range x.Cast(format.Bool).Elements("the shape of its result").Words {
		if holds != 0 {
			places = append(places, i)
		}
	}
	flat := c.net.Constant(known.Ints([]int{1, len(places)}, places))
	strides, sizes := c.net.Ints(known.Strides(x.Shape)...), c.net.Ints(x.Shape...)
	return flat.Div(strides.Unsqueeze(1)).Binary("rem", sizes.Unsqueeze(1))
}

// positions is the index along one dimension of each element of a shape, ready to broadcast.
func positions(net *network.Network, shape []int, dim int) *value {
	return net.Iota(shape[dim]).Along(dim, len(shape))
}
