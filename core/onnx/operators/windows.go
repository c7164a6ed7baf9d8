package operators

import (
	"math"
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
)

// maxWindow bounds a kernel, a stride, a dilation and a padding, so that their products cannot overflow.
const maxWindow = 1 << 16

const windowAttributes = "auto_pad dilations kernel_shape pads strides"

func windowOperators() []Operator {
	return []Operator{
		{Name: "Conv", Attributes: windowAttributes + " group", Build: func(c *call) *value {
			x, w := c.in(0), c.convWindow()
			c.autoPad(&w, x)
			requireOwnBias(c.in(1), c.optional(2))
			return x.Conv(c.in(1), c.optional(2), w)
		}},
		{
			Name: "ConvTranspose", Attributes: windowAttributes + " group output_padding output_shape",
			Build: convTranspose,
		},
		{
			Name: "MaxPool", Attributes: windowAttributes + " ceil_mode storage_order", Limits: "no indices",
			Build: maxPool,
		},
		{Name: "AveragePool", Attributes: windowAttributes + " ceil_mode count_include_pad", Build: averagePool},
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
	count := x.Rank() - 2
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

// requireOwnBias explains a fault of some versions of PyTorch's exporter: when it joins two convolutions of one input
// with their norms, it gives both biases one name, and keeps only the second.
func requireOwnBias(weight, bias *value) {
	if bias != nil && bias.Len() != weight.Shape[0] {
		fault.New("the file is inconsistent: the bias is %s, but the weight is %s", bias, weight).
			WithFix("export it with optimize=False, as the exporter's optimiser can mix up the biases " +
				"of convolutions").Throw()
	}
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

func maxPool(c *call) *value {
	x, w := c.in(0), c.poolWindow()
	wide := x
	if !x.Type.IsFloat() {
		wide = x.Cast(format.Float32) // exact, for the 8-bit integers that the op allows
	}
	if usual(w) {
		return wide.Pool("maxPool", w).Cast(x.Type)
	}
	return slide(wide, w, "max", math.Inf(-1)).Cast(x.Type)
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
	for i, kernel := range w.Kernel {
		dim := i + 2
		count := w.Positions(i, x.Shape[dim])
		reach := (count-1)*w.Stride[i] + w.Extent(i)
		padded := x.Pad(dim, w.Before[i], max(reach-w.Before[i]-x.Shape[dim], 0), x.Number(padding))
		parts := make([]*value, kernel)
		for k := range parts {
			parts[k] = padded.Strided(dim, k*w.Dilation[i], count, w.Stride[i])
		}
		x = across(combine, parts)
	}
	return x
}
