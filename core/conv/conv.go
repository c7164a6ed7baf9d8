package conv

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/window"
)

// Options are those of a convolution.
type Options struct {
	Bias       *graph.Tensor `json:"bias"`
	Stride     Sizes         `json:"stride"`
	Padding    Padding       `json:"padding"`
	Dilation   Sizes         `json:"dilation"`
	Groups     *int          `json:"groups"`
	Partials   dtype.Type    `json:"partials"`
	Proportion *float64      `json:"availableMemoryProportion"`
}

// TransposedOptions are those of a transposed convolution.
type TransposedOptions struct {
	Options
	OutputPadding Sizes `json:"outputPadding"`
}

// Conv convolves x, a [N, C, …], with w, a [O, C / groups, …].
func Conv(x, w *graph.Tensor, o Options) *graph.Tensor {
	groups := checkOperands(x, w, o)
	requireChannels(x, w, groups)
	shape := []int{x.Shape()[0], w.Shape()[0]}
	var axes []window.Axis
	for d, s := range slidesOver(x, w.Shape()[2:], o.Stride, o.Dilation, o.Padding) {
		requireWindowFits(x, d, s, 0)
		in := x.Shape()[2+d]
		out := (in+s.before+s.after-s.extent())/s.stride + 1
		axes, shape = append(axes, s.axis(in, out)), append(shape, out)
	}
	requireBias(x, o.Bias, shape)
	l := newLayer(x, shape, w.Shape(), groups, axes, o)
	l.ownPass = forwardPass
	y := l.forward(x, w).
		Derive(x, l.gradient("input", w, (*layer).backward), w).
		Derive(w, l.gradient("weights", x, func(l *layer, up, x *graph.Tensor) *graph.Tensor {
			return l.weightGradient(x, up)
		}), x)
	return addBias(y, o.Bias)
}

// Transposed is the transposed convolution of x, a [N, C, …], with w, a [C, O / groups, …].
// It is the backward pass of the convolution whose result has the shape of x.
func Transposed(x, w *graph.Tensor, o TransposedOptions) *graph.Tensor {
	groups := checkOperands(x, w, o.Options)
	requireTransposedChannels(x, w, groups)
	shape := []int{x.Shape()[0], groups * w.Shape()[1]}
	extra := o.OutputPadding.list("outputPadding", x, 0)
	var axes []window.Axis
	for d, s := range slidesOver(x, w.Shape()[2:], o.Stride, o.Dilation, o.Padding) {
		if extra[d] >= max(s.stride, s.dilation) {
			fault.New("outputPadding is %d, but it must be less than the stride, %d, or the dilation, %d",
				extra[d], s.stride, s.dilation).
				WithFix("it only chooses among the sizes that a strided conv takes to the same size; " +
					"use pad for more").Throw()
		}
		in := x.Shape()[2+d]
		untrimmed := (in-1)*s.stride + s.extent() + extra[d]
		out := untrimmed - s.before - s.after
		if out < 1 {
			mismatch(x, w, "a padding of %d and %d leaves nothing of the %d results along dimension %d",
				s.before, s.after, max(0, untrimmed), 2+d).WithFix("use less padding: here it trims the result").Throw()
		}
		axes, shape = append(axes, s.axis(out, in)), append(shape, out)
	}
	requireBias(x, o.Bias, shape)
	l := newLayer(x, x.Shape(), w.Shape(), groups, axes, o.Options)
	l.ownPass, l.inputShape = backwardPass, shape
	y := l.backward(x, w).
		Derive(x, l.gradient("input", w, (*layer).forward), w).
		Derive(w, l.gradient("weights", x, (*layer).weightGradient), x)
	return addBias(y, o.Bias)
}

func addBias(y, bias *graph.Tensor) *graph.Tensor {
	if bias == nil {
		return y
	}
	return y.Graph.Staged("bias", func() *graph.Tensor {
		return ops.Add(y, ops.Reshape(bias, append([]int{bias.Len()}, slices.Repeat([]int{1}, spatialRank(y))...)))
	})
}

// requireBias checks the bias for a result of the given shape, and that the host can hold that result.
func requireBias(x, bias *graph.Tensor, shape []int) {
	x.Graph.CheckSize(shape)
	if bias == nil {
		return
	}
	bias.RequireVisible()
	graph.RequireAddsToProduct(x, bias)
	if !slices.Equal(bias.Shape(), shape[1:2]) {
		bias.Blame(fault.New("%s is %s, but the result is %s", bias.Label("bias"), host.FormatShape(bias.Shape()),
			host.FormatShape(shape))).
			WithFix("give it one element for each output channel: the shape [%d]", shape[1]).Throw()
	}
}

func mismatch(x, w *graph.Tensor, format string, args ...any) *fault.Error {
	shapes := []any{x.Label("x"), host.FormatShape(x.Shape()), w.Label("w"), host.FormatShape(w.Shape())}
	return w.Blame(x.Blame(fault.New("%s is %s and %s is %s, but "+format, append(shapes, args...)...)))
}

// checkOperands returns the number of groups.
func checkOperands(x, w *graph.Tensor, o Options) int {
	x.RequireVisible()
	w.RequireVisible()
	if x.Rank() != w.Rank() {
		fix := "give w two dimensions of channels, and then one for each spatial dimension of x"
		if x.Rank() == w.Rank()-1 {
			fix = "if x is a single image, give it a batch with expandDims(0); if it has one channel, use expandDims(1)"
		}
		mismatch(x, w, "they must have the same rank").WithFix("%s", fix).Throw()
	}
	graph.RequireFactors(x, w)
	requireImageRank(x)
	if slices.Contains(w.Shape()[2:], 0) {
		mismatch(x, w, "a kernel cannot be empty").Throw()
	}
	if o.Groups == nil {
		return 1
	}
	requireInRange("groups", *o.Groups, 1)
	return *o.Groups
}

func requireChannels(x, w *graph.Tensor, groups int) {
	channels, outputs, inGroup, last := x.Shape()[1], w.Shape()[0], w.Shape()[1], x.Rank()-1
	if channels == inGroup*groups {
		if outputs%groups != 0 {
			mismatch(x, w, "%d groups do not divide the %d output channels", groups, outputs).
				WithFix("make the first dimension of %s a multiple of %d", w.Label("w"), groups).Throw()
		}
		return
	}
	err := mismatch(x, w, "the input has %d channels and the weights take %d", channels, inGroup*groups)
	if groups > 1 {
		err = err.WithNote("that is %d in each of %d groups", inGroup, groups)
	}
	switch {
	case x.Shape()[last] == inGroup*groups:
		err.WithFix("%s", channelsLastFix(x)).Throw()
	case x.Shape()[last] == w.Shape()[last-1]*groups && looksChannelsLast(x):
		err.WithFix("%s; and %s", channelsLastFix(x), kernelFirstFix(w)).Throw()
	case channels%groups != 0:
		err.WithFix("use a number of groups that divides %d", channels).Throw()
	}
	fitting := host.FormatShape(slices.Concat([]int{outputs, channels / groups}, w.Shape()[2:]))
	if inGroup > 0 && channels > inGroup && channels%inGroup == 0 && outputs%(channels/inGroup) == 0 {
		err.WithFix("make %s %s, or pass {groups: %d}", w.Label("w"), fitting, channels/inGroup).Throw()
	}
	if channels == w.Shape()[last-1]*groups && last > 2 {
		err.WithFix("make %s %s; %s", w.Label("w"), fitting, kernelFirstFix(w)).Throw()
	}
	err.WithFix("make %s %s: [output channels, input channels / groups, kernel…]", w.Label("w"), fitting).Throw()
}

// kernelFirstFix is for weights as TensorFlow has them.
func kernelFirstFix(w *graph.Tensor) string {
	order := []int{w.Rank() - 1, w.Rank() - 2}
	for d := range w.Rank() - 2 {
		order = append(order, d)
	}
	return "if the weights are [kernel…, input channels, output channels], use permute(" + host.FormatShape(order) + ")"
}

func requireTransposedChannels(x, w *graph.Tensor, groups int) {
	channels := x.Shape()[1]
	if channels == w.Shape()[0] {
		if channels%groups != 0 {
			mismatch(x, w, "%d groups do not divide the %d input channels", groups, channels).
				WithFix("use a number of groups that divides %d", channels).Throw()
		}
		return
	}
	err := mismatch(x, w, "the input has %d channels and the weights take %d", channels, w.Shape()[0])
	if x.Shape()[x.Rank()-1] == w.Shape()[0] && channels != w.Shape()[1] {
		err.WithFix("%s", channelsLastFix(x)).Throw()
	}
	err.WithFix("give %s the shape [%d, output channels / groups, kernel…]: unlike conv's, "+
		"its input channels come first",
		w.Label("w"), channels).Throw()
}
