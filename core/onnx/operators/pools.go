package operators

import (
	"math"
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
)

func poolOperators() []Operator {
	return []Operator{
		{Name: "MaxPool", Attributes: windowAttributes + " ceil_mode storage_order", BuildAll: maxPool},
		{Name: "AveragePool", Attributes: windowAttributes + " ceil_mode count_include_pad", Build: averagePool},
		{Name: "LpPool", Since: 2, Attributes: windowAttributes + " ceil_mode p", Build: lpPool},
		{
			Name: "MaxUnpool", Attributes: "kernel_shape pads strides", Fixed: []int{2}, Build: maxUnpool,
			Limits: "no `output_shape` other than the default",
		},
		{Name: "Col2Im", Attributes: "dilations pads strides", Fixed: []int{1, 2}, Build: columnsToImage},
	}
}

func (c *call) poolWindow() network.Window {
	w := c.needs("kernel_shape").window()
	c.autoPad(&w, c.in(0))
	return w
}

// usual reports whether a pool pads by at most half its kernel, as PyTorch's must.
func usual(w network.Window) bool {
	for dim, kernel := range w.Kernel {
		if max(w.Before[dim], w.After[dim]) > kernel/2 {
			return false
		}
	}
	return true
}

func maxPool(c *call) []operand {
	x, w := c.in(0), c.poolWindow()
	wide := x
	if !x.Type.IsFloat() {
		wide = x.Cast(format.Float32) // exact, for the 8-bit integers that the op allows
	}
	var largest *value
	if usual(w) {
		largest = wide.Pool("maxPool", w)
	} else {
		largest = slide(wide, w, "max", math.Inf(-1))
	}
	if len(c.Outputs) == 1 {
		return tensors(largest.Cast(x.Type))
	}
	return tensors(largest.Cast(x.Type), c.placesOfLargest(wide, w))
}

// placesOfLargest is the flat index in x of the first of the largest elements in each window.
func (c *call) placesOfLargest(x *value, w network.Window) *value {
	sizes := x.Shape[2:]
	strides := known.Strides(sizes)
	if c.flag("storage_order") { // column-major
		for i := range strides {
			strides[i] = host.Count(sizes[:i])
		}
	}
	planes := slices.Concat(x.Shape[:2], slices.Repeat([]int{1}, len(sizes)))
	start := c.net.Iota(host.Count(planes)).Reshape(planes...).Times(float64(host.Count(sizes)))
	places := start.Number(0)
	for i := range slices.Backward(sizes) {
		places = places.Add(positions(c.net, x.Shape, i+2).Times(float64(strides[i]))).Broadcast(x.Shape...)
		values, at := shifts(x, w, i, math.Inf(-1)), shifts(places, w, i, 0)
		x, places = values[0], at[0]
		for k := 1; k < len(values); k++ {
			larger := values[k].Binary("gt", x)
			x, places = larger.Select(values[k], x), larger.Select(at[k], places)
		}
	}
	return places.Add(start)
}

func maxUnpool(c *call) *value {
	x, indices, w := c.in(0), c.in(1), c.needs("kernel_shape").window()
	indices.RequireShape("the indices", x.Shape...)
	shape := slices.Clone(x.Shape)
	for i, size := range x.Shape[2:] {
		shape[i+2] = (size-1)*w.Stride[i] + w.Kernel[i] - w.Before[i] - w.After[i]
	}
	// Runtimes differ on whether the indices then count in the shape that is given, or in this one.
	require(!c.given(2) || slices.Equal(c.shape(2), shape),
		"its output_shape is supported only if it is %s", host.FormatShape(shape))
	count := format.CheckShape(shape)
	return c.scatter(x.Number(0).Broadcast(count, 1), indices.Wrapped(count), x).Reshape(shape...)
}

// columnsToImage is PyTorch's fold: each element of a block is added to the pixel that it covers.
func columnsToImage(c *call) *value {
	x, sizes, block := c.in(0), c.shape(1), c.shape(2)
	x.RequireRank("the input", 3, 3)
	require(len(block) == len(sizes) && len(block) > 0 && slices.Min(block) >= 1 && slices.Max(block) <= maxWindow,
		"its block_shape must have a size from 1 to %d for each axis of the image", maxWindow)
	w := c.windowOver(len(sizes))
	w.Kernel = block
	padded, rank := make([]int, len(sizes)), 2*len(sizes)
	pixels := c.net.Scalar(format.Int64, 0) // for each element of a block, and each block
	for i, size := range sizes {
		padded[i] = w.Before[i] + size + w.After[i]
		inBlock := c.net.Iota(block[i]).Times(float64(w.Dilation[i])).Along(i, rank)
		ofBlock := c.net.Iota(w.Positions(i, size)).Times(float64(w.Stride[i])).Along(len(sizes)+i, rank)
		pixels = pixels.Times(float64(padded[i])).Add(inBlock).Add(ofBlock)
	}
	batch, channels := x.Shape[0], x.Shape[1]/host.Count(block)
	x.RequireShape("the input", batch, channels*host.Count(block), pixels.Len()/host.Count(block))
	image := x.Number(0).Broadcast(format.CheckShape(padded), batch*channels).
		IndexAdd(pixels.Reshape(pixels.Len()), x.Reshape(batch*channels, pixels.Len()).Transpose()).
		Transpose().Reshape(slices.Concat([]int{batch, channels}, padded)...)
	for i, size := range sizes {
		image = image.Slice(i+2, w.Before[i], w.Before[i]+size)
	}
	return image
}

func lpPool(c *call) *value {
	x, p := c.in(0), float64(c.int("p", 2))
	require(p >= 1, "its p must be at least 1")
	return slide(x.Unary("abs").Binary("pow", x.Number(p)), c.poolWindow(), "add", 0).Binary("pow", x.Number(1/p))
}

func averagePool(c *call) *value {
	x, w := c.in(0), c.poolWindow()
	if usual(w) && slices.Max(w.Dilation) == 1 {
		return x.Pool("avgPool", w)
	}
	counted := x.Number(1).Broadcast(slices.Concat([]int{1, 1}, x.Shape[2:])...)
	countWindow := w
	if w.CountPadding {
		for dim := range w.Kernel {
			counted = counted.Pad(dim+2, w.Before[dim], w.After[dim], x.Number(1))
		}
		countWindow.Before = make([]int, len(w.Kernel))
		countWindow.After = make([]int, len(w.Kernel))
	}
	sums, counts := slide(x, w, "add", 0), slide(counted, countWindow, "add", 0)
	for dim, size := range sums.Shape[2:] {
		counts = counts.Slice(dim+2, 0, size)
	}
	return sums.Div(counts)
}

// slide is a pool that our own do not cover. It combines one strided slice for each element of the kernel.
func slide(x *value, w network.Window, combine string, padding float64) *value {
	for i := range w.Kernel {
		x = across(combine, shifts(x, w, i, padding))
	}
	return x
}

// shifts lists what each element of the kernel sees as it moves along the spatial dimension i.
func shifts(x *value, w network.Window, i int, padding float64) []*value {
	dim := i + 2
	count := w.Positions(i, x.Shape[dim])
	reach := (count-1)*w.Stride[i] + w.Extent(i)
	padded := x.Pad(dim, w.Before[i], max(reach-w.Before[i]-x.Shape[dim], 0), x.Number(padding))
	parts := make([]*value, w.Kernel[i])
	for k := range parts {
		parts[k] = padded.Strided(dim, k*w.Dilation[i], count, w.Stride[i])
	}
	return parts
}
