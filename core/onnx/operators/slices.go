package operators

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/network"
)

func sliceOperators() []Operator {
	return []Operator{
		{Name: "Slice", Attributes: "starts ends axes", Fixed: []int{1, 2, 3, 4}, Build: slice},
		{Name: "Split", Since: 2, Attributes: "axis split num_outputs", Fixed: []int{1}, BuildAll: split},
		{Name: "Pad", Since: 2, Attributes: "mode pads value", Fixed: []int{1, 3}, Build: pad},
	}
}

func slice(c *call) *value {
	x := c.in(0)
	starts := c.list("starts", 1)
	ends := c.list("ends", 2)
	axes := c.list("axes", 3)
	steps := c.knownInts(4, "its steps")
	if axes == nil {
		axes = network.Upto(len(starts))
	}
	if steps == nil {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	require(starts != nil && len(ends) == len(starts) && len(axes) == len(starts) && len(steps) == len(starts),
		"its starts, ends, axes and steps must be equally many")
	for i, dim := range distinctAxes(axes, x.Rank()) {
		size, step := x.Shape[dim], steps[i]
		require(step != 0, "its step must not be 0")
		begin, end := clampIndex(starts[i], size, 0, size), clampIndex(ends[i], size, 0, size)
		count := ceilDiv(end-begin, step)
		if step < 0 {
			begin = clampIndex(starts[i], size, 0, size-1)
			end = clampIndex(ends[i], size, -1, size-1)
			count = min(ceilDiv(begin-end, -step), size)
		}
		x = x.Strided(dim, begin, count, step)
	}
	return x
}

// ceilDiv is how many steps cover a distance: 0 if it is negative.
func ceilDiv(distance, step int) int { return (max(distance, 0) + step - 1) / step }

func split(c *call) []operand {
	x, sizes := c.in(0), c.list("split", 1)
	dim, count := c.axis(x, 0), len(c.Outputs)
	require(count > 0 && c.int("num_outputs", count) == count, "its num_outputs is not the number of its outputs")
	if sizes == nil {
		sizes = evenParts(x.Shape[dim], ceilDiv(x.Shape[dim], count), count)
	}
	require(len(sizes) == count, "it has %d sizes for %d outputs", len(sizes), count)
	return tensors(splitInto(x, dim, sizes)...)
}

// evenParts is count sizes, of which the last ones get what is left of the total.
func evenParts(total, size, count int) []int {
	sizes := make([]int, count)
	for i := range sizes {
		sizes[i] = min(size, total)
		total -= sizes[i]
	}
	return sizes
}

func splitInto(x *value, dim int, sizes []int) []*value {
	parts, begin := make([]*value, len(sizes)), 0
	for i, size := range sizes {
		parts[i] = x.Slice(dim, begin, begin+size)
		begin += size
	}
	if begin != x.Shape[dim] {
		require(false, "the sizes %s do not add up to axis %d of %s", host.FormatShape(sizes), dim, x)
	}
	return parts
}

func pad(c *call) *value {
	x, pads := c.in(0), c.list("pads", 1)
	dims := axesOrAll(c.knownInts(3, "its axes"), x.Rank())
	mode := c.choice("mode", "constant", "reflect", "edge", "wrap")
	require(len(pads) == 2*len(dims), "it has %d pads for %d axes", len(pads), len(dims))
	fill := c.scalar(2)
	if fill == nil {
		fill = x.Number(c.float("value", 0))
	}
	for i, dim := range dims {
		before, after := pads[i], pads[len(dims)+i]
		x = x.Slice(dim, max(-before, 0), x.Shape[dim]-max(-after, 0)) // a negative pad crops
		before, after = max(before, 0), max(after, 0)
		if mode == "constant" {
			x = x.Pad(dim, before, after, fill)
		} else if before+after > 0 {
			require(x.Shape[dim] > 0, "axis %d of %s has nothing to pad with", dim, x)
			left := c.beyond(x, dim, -before, before, mode)
			right := c.beyond(x, dim, x.Shape[dim], after, mode)
			x = network.Concat(dim, left, x, right)
		}
	}
	return x
}

// beyond is the elements that a padding mode puts at count positions outside a dimension, from first on.
func (c *call) beyond(x *value, dim, first, count int, mode string) *value {
	c.translator.spend(count)
	size, indices := x.Shape[dim], make([]int, count)
	for i := range indices {
		switch position := first + i; {
		case mode == "edge" || size == 1:
			indices[i] = max(0, min(position, size-1))
		case mode == "wrap":
			indices[i] = (position%size + size) % size
		default:
			period := 2 * (size - 1)
			phase := (position%period + period) % period
			indices[i] = min(phase, period-phase)
		}
	}
	return x.Gather(dim, c.net.Ints(indices...))
}
