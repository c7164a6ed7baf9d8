package conv

import (
	"math"

	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu/key"
	"frepl/ipu/window"
)

// ResizeOptions are those of resize.
type ResizeOptions struct {
	Mode         string `json:"mode"`
	AlignCorners bool   `json:"alignCorners"`
}

// Resize gives the spatial dimensions other sizes. Positions are worked out in float32, as PyTorch does,
// so that the same pixel is nearest.
func Resize(x *graph.Tensor, size Sizes, o ResizeOptions) *graph.Tensor {
	requirePixels(x)
	switch o.Mode {
	case "", "nearest":
		if o.AlignCorners {
			fault.New(`alignCorners has no meaning for the mode "nearest"`).
				WithFix(`add {mode: "linear"}, or leave it out`).Throw()
		}
	case "linear":
	case "bilinear", "trilinear":
		fault.New(`there is no mode %q`, o.Mode).WithFix(`use "linear", which is for any number of dimensions`).Throw()
	default:
		fault.New(`mode can be "nearest" or "linear", but not %q`, o.Mode).Throw()
	}
	var axes []sampledAxis
	for d, out := range size.list("size", x, 1) {
		if in := x.Shape()[2+d]; o.Mode == "linear" {
			axes = append(axes, interpolating(in, out, o.AlignCorners))
		} else {
			axes = append(axes, nearest(in, out))
		}
	}
	return sumWindows(x, axes)
}

func nearest(in, out int) sampledAxis {
	scale := float32(in) / float32(out)
	return sampled(key.Of("nearest"), in, out, func(output int) window.Window {
		return window.Window{First: min(int(float32(output)*scale), in-1), Count: 1, Divisor: 1}
	})
}

func interpolating(in, out int, alignCorners bool) sampledAxis {
	return sampled(key.Of("linear").Bool(alignCorners), in, out, func(output int) window.Window {
		// The conversion keeps the product from being fused with the subtraction, which only some processors would do.
		position := max(0, float32(float32(in)/float32(out)*(float32(output)+0.5))-0.5)
		if alignCorners {
			position = float32(float32(in-1) / float32(max(1, out-1)) * float32(output))
		}
		first := min(int(position), in-1)
		fraction := position - float32(first)
		if first == in-1 || fraction == 0 {
			return window.Window{First: first, Count: 1, Divisor: 1}
		}
		return window.Window{First: first, Count: 2, Weights: []float32{1 - fraction, fraction}, Divisor: 1}
	})
}

// Tap is an input's weight in one output of Resample.
type Tap struct {
	Index  int
	Weight float32
}

// Resample is a resize by any rule. taps[d][i] lists the inputs that output i of spatial dimension d is the sum of.
func Resample(x *graph.Tensor, taps [][][]Tap) *graph.Tensor {
	requirePixels(x)
	requireOneForEach("the resampling", len(taps), x)
	var axes []sampledAxis
	for d, outputs := range taps {
		in, rule := x.Shape()[2+d], key.Of("resample")
		windows := make([]window.Window, len(outputs))
		for i, own := range outputs {
			windows[i], rule = windowOfTaps(own, in), rule.Int(len(own))
			for _, tap := range own {
				rule = rule.Int(tap.Index, int(math.Float32bits(tap.Weight)))
			}
		}
		axes = append(axes, sampled(rule, in, len(windows), func(output int) window.Window { return windows[output] }))
	}
	return sumWindows(x, axes)
}

func windowOfTaps(taps []Tap, in int) window.Window {
	var covered window.Span
	for _, tap := range taps {
		if tap.Index < 0 || tap.Index >= in {
			fault.New("a resampling reads element %d of a dimension of %d", tap.Index, in).Throw()
		}
		covered = covered.And(window.Span{Begin: tap.Index, End: tap.Index + 1})
	}
	w := window.Window{First: covered.Begin, Count: covered.Len(), Weights: make([]float32, covered.Len()), Divisor: 1}
	for _, tap := range taps {
		w.Weights[tap.Index-w.First] += tap.Weight
	}
	return w
}
