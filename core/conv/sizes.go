package conv

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/window"
)

// maxSize bounds a kernel, a stride, a dilation or a padding, so that positions cannot overflow.
const maxSize = 1 << 26

// Sizes is one number for all the spatial dimensions, or one for each.
type Sizes struct {
	api.Union
	All  *int
	Each []int
}

func (s Sizes) given() bool { return s.All != nil || s.Each != nil }

// list gives a number of at least least for each spatial dimension of x. If none was given, that is least.
func (s Sizes) list(name string, x *graph.Tensor, least int) []int {
	sizes := s.Each
	if s.All != nil {
		sizes = slices.Repeat([]int{*s.All}, spatialRank(x))
	} else if sizes == nil {
		sizes = slices.Repeat([]int{least}, spatialRank(x))
	}
	requireOneForEach(name, len(sizes), x)
	for _, size := range sizes {
		requireInRange(name, size, least)
	}
	return sizes
}

func requireInRange(name string, size, least int) {
	if graph.AtLeast(name, size, least) > maxSize {
		fault.New("%s must be at most %d, not %d", name, maxSize, size).Throw()
	}
}

func requireOneForEach(name string, given int, x *graph.Tensor) {
	if rank := spatialRank(x); given != rank {
		x.Blame(fault.New("%s is a list of %d, but %s is %s, whose spatial dimensions are %s",
			name, given, x.Label("x"), host.FormatShape(x.Shape()), host.FormatShape(x.Shape()[2:]))).
			WithFix("give one number for all of them, or a list of %d", rank).Throw()
	}
}

// Padding is one number for every side, an entry for each spatial dimension, or "same" or "valid".
type Padding struct {
	api.Union
	All  *int
	Each []Sides
	Name *string
}

// Sides is the padding of one dimension: one number for both its ends, or [before, after].
type Sides struct {
	api.Union
	Both *int
	Pair []int
}

// PaddingPairs is the padding with a [before, after] for each spatial dimension.
func PaddingPairs(pairs [][]int) Padding {
	var p Padding
	for _, pair := range pairs {
		p.Each = append(p.Each, Sides{Pair: pair})
	}
	return p
}

// slide is how a window moves along one dimension.
type slide struct {
	kernel, stride, dilation int
	before, after            int // the padding
}

// extent is the distance that the window covers.
func (s slide) extent() int { return (s.kernel-1)*s.dilation + 1 }

func (s slide) axis(in, out int) window.Axis {
	return window.Axis{
		In: in, Out: out, Kernel: s.kernel, Stride: s.stride, Dilation: s.dilation, Offset: -s.before, Spacing: 1,
	}
}

// slidesOver checks an op's options against x.
func slidesOver(x *graph.Tensor, kernel []int, stride, dilation Sizes, padding Padding) []slide {
	strides, dilations := stride.list("stride", x, 1), dilation.list("dilation", x, 1)
	if padding.Each != nil {
		requireOneForEach("padding", len(padding.Each), x)
	}
	slides := make([]slide, len(kernel))
	for d := range slides {
		s := &slides[d]
		s.kernel, s.stride, s.dilation = kernel[d], strides[d], dilations[d]
		s.before, s.after = padding.sides(d, *s)
		requireInRange("padding", s.before, 0)
		requireInRange("padding", s.after, 0)
	}
	return slides
}

func (p Padding) sides(d int, s slide) (before, after int) {
	switch {
	case p.All != nil:
		return *p.All, *p.All
	case p.Each != nil && p.Each[d].Both != nil:
		return *p.Each[d].Both, *p.Each[d].Both
	case p.Each != nil:
		pair := p.Each[d].Pair
		if len(pair) != 2 {
			fault.New("a dimension's padding is one number or [before, after], not %s", host.FormatShape(pair)).Throw()
		}
		return pair[0], pair[1]
	case p.Name == nil || *p.Name == "valid":
		return 0, 0
	case *p.Name != "same":
		fault.New(`padding can be numbers, "same" or "valid", but not %q`, *p.Name).Throw()
	case s.stride > 1:
		fault.New(`padding "same" keeps the size of the input, which a stride of %d cannot`, s.stride).
			WithFix("give the padding as a number, such as %d", s.extent()/2).Throw()
	}
	total := s.extent() - 1
	return total / 2, total - total/2
}

// requireWindowFits fails if the padded input is too short for a single window. slack is how far one may stick out.
func requireWindowFits(x *graph.Tensor, d int, s slide, slack int) {
	size := x.Shape()[2+d]
	if size+s.before+s.after+slack >= s.extent() {
		return
	}
	err := fault.New("%s is %s, but a window covers %d along dimension %d, which has only %d with its padding",
		x.Label("x"), host.FormatShape(x.Shape()), s.extent(), 2+d, size+s.before+s.after)
	if looksChannelsLast(x) {
		x.Blame(err).WithFix("%s", channelsLastFix(x)).Throw()
	}
	x.Blame(err).WithFix("use a smaller kernel or dilation, or a padding of at least %d", (s.extent()-size+1)/2).Throw()
}
