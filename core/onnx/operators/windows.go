package operators

import (
	"slices"

	"frepl/core/onnx/network"
)

// maxWindow bounds a kernel, a stride, a dilation and a padding, so that their products cannot overflow.
const maxWindow = 1 << 16

const windowAttributes = "auto_pad dilations kernel_shape pads strides"

func windowOperators() []Operator {
	return []Operator{
		{Name: "Conv", Attributes: windowAttributes + " group", Build: func(c *call) *value {
			x, w := c.in(0), c.convWindow()
			c.autoPad(&w, x)
			return x.Conv(c.in(1), c.optional(2), w)
		}},
		{
			Name: "ConvTranspose", Attributes: windowAttributes + " group output_padding output_shape",
			Build: convTranspose,
		},
	}
}

// sizes is an attribute with count numbers, none less than its default.
func (c *call) sizes(name string, count, fallback int) []int {
	sizes := c.ints(name)
	if sizes == nil {
		return slices.Repeat([]int{fallback}, count)
	}
	require(len(sizes) == count && slices.Min(sizes) >= fallback && slices.Max(sizes) <= maxWindow,
		"its %s must be %d numbers from %d to %d", name, count, fallback, maxWindow)
	return sizes
}

func (c *call) window() network.Window {
	x := c.in(0)
	x.RequireRank("the input", 3, 5)
	return c.windowOver(x.Rank() - 2)
}

// windowOver reads a window for a count of spatial dimensions.
func (c *call) windowOver(count int) network.Window {
	pads := c.sizes("pads", 2*count, 0)
	return network.Window{
		Kernel: c.sizes("kernel_shape", count, 1), Stride: c.sizes("strides", count, 1),
		Dilation: c.sizes("dilations", count, 1), Before: pads[:count], After: pads[count:],
		CeilMode: c.flag("ceil_mode"), CountPadding: c.flag("count_include_pad"),
	}
}

func (c *call) convWindow() network.Window {
	w, weight := c.window(), c.in(1)
	weight.RequireRank("the weight", c.in(0).Rank(), c.in(0).Rank())
	require(c.Attribute("kernel_shape") == nil || slices.Equal(w.Kernel, weight.Shape[2:]),
		"its kernel_shape is not that of its weight, %s", weight)
	w.Kernel, w.Groups = weight.Shape[2:], c.int("group", 1)
	require(w.Groups >= 1 && w.Groups <= maxWindow, "its group must be from 1 to %d", maxWindow)
	return w
}

func (c *call) padMode() string {
	return c.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
}

// share splits a padding between the two ends. SAME_UPPER gives an odd element to the end.
func (c *call) share(w *network.Window, dim, total int) {
	half := total >> 1
	w.Before[dim], w.After[dim] = total-half, half
	if c.padMode() == "SAME_UPPER" {
		w.Before[dim], w.After[dim] = half, total-half
	}
}

func (c *call) autoPad(w *network.Window, x *value) {
	mode := c.padMode()
	if mode == "NOTSET" {
		return
	}
	w.CeilMode = false // the mode fixes the size of the result
	for dim, size := range x.Shape[2:] {
		total := 0
		if mode != "VALID" {
			total = max(0, (ceilDiv(size, w.Stride[dim])-1)*w.Stride[dim]+w.Extent(dim)-size)
		}
		c.share(w, dim, total)
	}
}

func convTranspose(c *call) *value {
	x, w := c.in(0), c.convWindow()
	count := len(w.Kernel)
	extra, wanted := c.sizes("output_padding", count, 0), c.ints("output_shape")
	require(wanted == nil || len(wanted) == count || len(wanted) == count+2, "its output_shape does not fit %s", x)
	for dim, size := range x.Shape[2:] {
		full := (size-1)*w.Stride[dim] + w.Extent(dim) + extra[dim]
		if wanted != nil {
			c.share(&w, dim, full-wanted[len(wanted)-count+dim])
		} else if mode := c.padMode(); mode == "SAME_UPPER" || mode == "SAME_LOWER" {
			c.share(&w, dim, full-size*w.Stride[dim])
		}
		// Less padding at the end is more output there.
		w.After[dim] -= extra[dim]
		w.OutputPadding = append(w.OutputPadding, max(-w.After[dim], 0))
		w.After[dim] = max(w.After[dim], 0)
		require(w.Before[dim] >= 0, "its output_shape is larger than its input can fill")
	}
	return x.ConvTranspose(c.in(1), c.optional(2), w)
}
