package operators

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func shapeOperators() []Operator {
	return []Operator{
		{Name: "Identity", BuildAll: func(c *call) []operand { return []operand{c.operand(0)} }},
		{Name: "Reshape", Since: 5, Attributes: "allowzero", Fixed: []int{1}, Build: reshape},
		{Name: "Flatten", Attributes: "axis", Build: flatten},
		{Name: "Squeeze", Attributes: "axes", Fixed: []int{1}, Build: squeeze},
		{Name: "Unsqueeze", Attributes: "axes", Fixed: []int{1}, Build: unsqueeze},
		{Name: "Transpose", Attributes: "perm", Build: transpose},
		{Name: "Expand", Fixed: []int{1}, Build: func(c *call) *value {
			return c.in(0).Broadcast(network.BroadcastShape(c.in(0).Shape, c.shape(1))...)
		}},
		{Name: "Tile", Since: 6, Fixed: []int{1}, Build: tile},
		{
			Name: "Concat", Attributes: "axis",
			Build: func(c *call) *value { return concat(c.all(), c.needs("axis").int("axis", 0)) },
		},
		{Name: "DepthToSpace", Attributes: "blocksize mode", Build: depthToSpace},
		{Name: "SpaceToDepth", Attributes: "blocksize", Build: spaceToDepth},
	}
}

func reshape(c *call) *value {
	x := c.in(0)
	c.in(1).RequireRank("the shape", 0, 1)
	shape := c.knownInts(1, "the shape")
	for dim, size := range shape {
		if size == 0 && !c.flag("allowzero") {
			require(dim < x.Rank(), "the shape %s copies a size that %s lacks", host.FormatShape(shape), x)
			shape[dim] = x.Shape[dim]
		}
	}
	if open := slices.Index(shape, -1); open >= 0 {
		rest := format.CheckShape(network.With(shape, open, 1))
		require(rest > 0 && x.Len()%rest == 0, "%s cannot be reshaped to %s", x, host.FormatShape(shape))
		shape[open] = x.Len() / rest
	}
	return x.Reshape(shape...)
}

func flatten(c *call) *value {
	x, dim := c.in(0), c.int("axis", 1)
	if dim != x.Rank() {
		dim = network.Axis(dim, x.Rank())
	}
	return x.Reshape(host.Count(x.Shape[:dim]), host.Count(x.Shape[dim:]))
}

func squeeze(c *call) *value {
	x := c.in(0)
	axes := c.list("axes", 1)
	dims := distinctAxes(axes, x.Rank())
	var shape []int
	for dim, size := range x.Shape {
		if slices.Contains(dims, dim) {
			require(size == 1, "axis %d of %s does not have size 1", dim, x)
		} else if axes != nil || size != 1 {
			shape = append(shape, size)
		}
	}
	return x.Reshape(shape...)
}

func unsqueeze(c *call) *value {
	x, axes := c.in(0), c.list("axes", 1)
	require(axes != nil && len(axes) <= format.MaxRank, "it needs up to %d axes", format.MaxRank)
	shape := slices.Clone(x.Shape)
	for _, dim := range slices.Sorted(slices.Values(distinctAxes(axes, x.Rank()+len(axes)))) {
		shape = slices.Insert(shape, dim, 1)
	}
	return x.Reshape(shape...)
}

func transpose(c *call) *value {
	x, dims := c.in(0), c.ints("perm")
	if dims == nil {
		dims = network.Upto(x.Rank())
		slices.Reverse(dims)
	}
	return x.Permute(dims...)
}

func tile(c *call) *value {
	x, repeats := c.in(0), c.shape(1)
	require(len(repeats) == x.Rank(), "it has %d repeats for %s", len(repeats), x)
	for dim, times := range repeats {
		if times != 1 {
			spread := x.Unsqueeze(dim)
			spread = spread.Broadcast(network.With(spread.Shape, dim, times)...)
			x = spread.Reshape(network.With(x.Shape, dim, times*x.Shape[dim])...)
		}
	}
	return x
}

func concat(parts []*value, axis int) *value {
	require(len(parts) > 0, "it has nothing to join")
	return network.Concat(network.Axis(axis, parts[0].Rank()), parts...)
}

// stack joins tensors along a new dimension.
func stack(parts []*value, axis int) *value {
	widened := make([]*value, len(parts))
	for i, part := range parts {
		widened[i] = part.Unsqueeze(network.Axis(axis, part.Rank()+1))
	}
	return concat(widened, axis)
}

// blocks reads the input and the block size of an op that moves blocks of an image.
func (c *call) blocks() (x *value, block, batch, channels, height, width int) {
	x, block = c.in(0), c.needs("blocksize").int("blocksize", 0)
	x.RequireRank("the input", 4, 4)
	require(block >= 1 && block <= maxWindow, "its blocksize must be from 1 to %d", maxWindow)
	return x, block, x.Shape[0], x.Shape[1], x.Shape[2], x.Shape[3]
}

func depthToSpace(c *call) *value {
	x, block, batch, channels, height, width := c.blocks()
	depth := channels / (block * block)
	if c.choice("mode", "DCR", "CRD") == "DCR" {
		x = x.Reshape(batch, block, block, depth, height, width).Permute(0, 3, 4, 1, 5, 2)
	} else {
		x = x.Reshape(batch, depth, block, block, height, width).Permute(0, 1, 4, 2, 5, 3)
	}
	return x.Reshape(batch, depth, height*block, width*block)
}

func spaceToDepth(c *call) *value {
	x, block, batch, channels, height, width := c.blocks()
	x = x.Reshape(batch, channels, height/block, block, width/block, block).Permute(0, 3, 5, 1, 2, 4)
	return x.Reshape(batch, channels*block*block, height/block, width/block)
}
