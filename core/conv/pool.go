package conv

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// MaxPoolOptions are those of maxPool.
type MaxPoolOptions struct {
	Stride   Sizes   `json:"stride"`
	Padding  Padding `json:"padding"`
	Dilation Sizes   `json:"dilation"`
	CeilMode bool    `json:"ceilMode"`
}

// AvgPoolOptions are those of avgPool.
type AvgPoolOptions struct {
	Stride          Sizes   `json:"stride"`
	Padding         Padding `json:"padding"`
	CeilMode        bool    `json:"ceilMode"`
	CountIncludePad *bool   `json:"countIncludePad"`
}

// MaxPool is the largest element of each window.
func MaxPool(x *graph.Tensor, kernel Sizes, o MaxPoolOptions) *graph.Tensor {
	p := newPool(x, slidingWindows(x, kernel, o, undivided))
	return p.apply(maximum, p.outputShape, x).Derive(x, func(up *graph.Tensor) *graph.Tensor {
		return p.apply(maxGradient, p.inputShape, up, x)
	}, x)
}

// AvgPool is the mean of each window.
func AvgPool(x *graph.Tensor, kernel Sizes, o AvgPoolOptions) *graph.Tensor {
	divisor := withPadding
	if o.CountIncludePad != nil && !*o.CountIncludePad {
		divisor = withoutPadding
	}
	placing := MaxPoolOptions{Stride: o.Stride, Padding: o.Padding, CeilMode: o.CeilMode}
	return sumWindows(x, slidingWindows(x, kernel, placing, divisor))
}

// AdaptiveAvgPool is the means of windows that share each dimension as evenly as they can, and may overlap.
func AdaptiveAvgPool(x *graph.Tensor, size Sizes) *graph.Tensor {
	requirePixels(x)
	sizes := size.list("size", x, 1)
	if host.Count(sizes) == 1 {
		// A pool never splits a window, so a reduction spreads this over many more tiles.
		return ops.Mean(x, []int{2, 3, 4}[:spatialRank(x)])
	}
	var axes []sampledAxis
	for d, out := range sizes {
		in := x.Shape()[2+d]
		axes = append(axes, sampled(key.Of("adaptive"), in, out, func(output int) window.Window {
			first, end := output*in/out, ((output+1)*in+out-1)/out
			return window.Window{First: first, Count: end - first, Divisor: end - first}
		}))
	}
	return sumWindows(x, axes)
}

// sumWindows is the weighted sum of each window.
func sumWindows(x *graph.Tensor, axes []sampledAxis) *graph.Tensor {
	p := newPool(x, axes)
	return p.apply(weightedSum, p.outputShape, x).Derive(x, func(up *graph.Tensor) *graph.Tensor {
		return p.apply(sumGradient, p.inputShape, up)
	})
}

func requirePixels(x *graph.Tensor) {
	requireImages(x)
	if slices.Contains(x.Shape()[2:], 0) {
		x.Blame(fault.New("%s is %s, which has no pixels", x.Label("x"), host.FormatShape(x.Shape()))).Throw()
	}
}

// divisorRule says what a window's sum is divided by.
type divisorRule uint8

const (
	undivided divisorRule = iota
	withPadding
	withoutPadding
)

func slidingWindows(x *graph.Tensor, kernel Sizes, o MaxPoolOptions, divisor divisorRule) []sampledAxis {
	requirePixels(x)
	if !o.Stride.given() {
		o.Stride = kernel
	}
	var axes []sampledAxis
	for d, s := range slidesOver(x, kernel.list("kernel", x, 1), o.Stride, o.Dilation, o.Padding) {
		if widest := max(s.before, s.after); widest >= s.extent() {
			fault.New("a padding of %d leaves windows of %d with nothing but padding", widest, s.extent()).
				WithFix("pad by at most half the kernel: %d", s.extent()/2).Throw()
		}
		in, slack := x.Shape()[2+d], 0
		if o.CeilMode {
			slack = s.stride - 1
		}
		requireWindowFits(x, d, s, slack)
		out := (in+s.before+s.after+slack-s.extent())/s.stride + 1
		if (out-1)*s.stride >= in+s.before {
			out-- // that window would start past the input
		}
		axes = append(axes, sliding(s, in, out, divisor))
	}
	return axes
}

// sampledAxis is the windows along one dimension, with a key that is equal for equal windows.
type sampledAxis struct {
	window.Sampling
	key key.Key
}

func sampled(rule key.Key, in, out int, windowOf func(output int) window.Window) sampledAxis {
	return sampledAxis{window.Sampling{In: in, Out: out, Step: 1, WindowOf: windowOf}, rule.Int(in, out)}
}

func sliding(s slide, in, out int, divisor divisorRule) sampledAxis {
	axis := s.axis(in, out)
	rule := key.Of("sliding").Int(s.kernel, s.stride, s.dilation, s.before, s.after, int(divisor))
	a := sampled(rule, in, out, func(output int) window.Window {
		taps := axis.TapsOf(output)
		w := window.Window{First: taps.Input, Count: taps.Count, Divisor: 1}
		switch divisor {
		case withPadding:
			w.Divisor = min(s.kernel, s.before+in+s.after-output*s.stride)
		case withoutPadding:
			w.Divisor = taps.Count
		case undivided:
		}
		return w
	})
	a.Step = s.dilation
	return a
}

// pool is the geometry of a pool or a resize, which the op and its gradient share.
type pool struct {
	g                       *graph.Graph
	axes                    [window.MaxAxes]sampledAxis
	batch, channels         int
	dtype                   dtype.Type
	inputShape, outputShape []int // that users see
}

func newPool(x *graph.Tensor, axes []sampledAxis) *pool {
	p := &pool{
		g: x.Graph, axes: inThreeAxes(axes, sliding(slide{kernel: 1, stride: 1, dilation: 1}, 1, 1, undivided)),
		batch: x.Shape()[0], channels: x.Shape()[1], dtype: x.DType(),
		inputShape: x.Shape(), outputShape: slices.Clone(x.Shape()[:2]),
	}
	for _, axis := range axes {
		p.outputShape = append(p.outputShape, axis.Out)
	}
	return p
}

func (p *pool) inputSizes() []int {
	return []int{p.batch, p.axes[0].In, p.axes[1].In, p.axes[2].In, p.channels}
}

func (p *pool) outputSizes() []int {
	return []int{p.batch, p.axes[0].Out, p.axes[1].Out, p.axes[2].Out, p.channels}
}

// apply makes a tensor of the given shape with one of the pool's vertices.
func (p *pool) apply(kind poolKind, shape []int, operands ...*graph.Tensor) *graph.Tensor {
	var fields []views.View
	for _, t := range operands {
		t.Use()
		field := inThreeAxes(t.Shape()[2:], 1)
		fields = append(fields, distinctPixels(p.g, t).Reshape(p.batch, field[0], field[1], field[2], p.channels))
	}
	if p.g.CheckSize(shape) == 0 {
		return ops.Zeros(p.g, shape, p.dtype)
	}
	return imagesOf(p.g, p.emit(kind, fields...), shape)
}
