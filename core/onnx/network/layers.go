package network

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/internal/fault"
)

// Window is how a kernel moves over the spatial dimensions. Each list has one item for each of them.
type Window struct {
	Kernel, Stride, Dilation []int
	Before, After            []int // padding
	OutputPadding            []int // of a transposed convolution
	Groups                   int
	CeilMode                 bool
	CountPadding             bool // in an average
}

// Extent is the distance that the kernel covers along a spatial dimension.
func (w Window) Extent(dim int) int { return (w.Kernel[dim]-1)*w.Dilation[dim] + 1 }

// Positions is the number of places that the kernel takes along a spatial dimension of the given size.
func (w Window) Positions(dim, size int) int {
	room, stride := size+w.Before[dim]+w.After[dim]-w.Extent(dim), w.Stride[dim]
	if w.CeilMode {
		room += stride - 1
	}
	if room < 0 {
		fault.New("the kernel spans %d elements, which is more than the %d of its padded input",
			w.Extent(dim), size+w.Before[dim]+w.After[dim]).Throw()
	}
	if w.CeilMode && room/stride*stride >= size+w.Before[dim] {
		return room / stride // the last window may not start in the padding
	}
	return room/stride + 1
}

func (w Window) resultShape(x *Value, channels int) []int {
	shape := []int{x.Shape[0], channels}
	for dim, size := range x.Shape[2:] {
		shape = append(shape, w.Positions(dim, size))
	}
	return shape
}

// unlessZero leaves out a bias or a state that is known to be zero.
func unlessZero(v *Value) *Value {
	if v.Is(0) {
		return nil
	}
	return v
}

// Conv is a convolution. The bias may be nil.
func (v *Value) Conv(weight, bias *Value, w Window) *Value {
	requireSameType(v, weight, bias)
	bias.RequireShape("the bias", weight.Shape[0])
	return v.net.add("conv", w, v.Type, w.resultShape(v, weight.Shape[0]), v, weight, unlessZero(bias))
}

// ConvTranspose is a transposed convolution. The bias may be nil.
func (v *Value) ConvTranspose(weight, bias *Value, w Window) *Value {
	requireSameType(v, weight, bias)
	shape := []int{v.Shape[0], weight.Shape[1] * w.Groups}
	for dim, size := range v.Shape[2:] {
		shape = append(shape, (size-1)*w.Stride[dim]+w.Extent(dim)+w.OutputPadding[dim]-w.Before[dim]-w.After[dim])
	}
	return v.net.add("convTranspose", w, v.Type, shape, v, weight, unlessZero(bias))
}

// Pool applies maxPool or avgPool.
func (v *Value) Pool(name string, w Window) *Value {
	return v.net.add(name, w, v.Type, w.resultShape(v, v.Shape[1]), v)
}

// Tap is one element's share in a resized one.
type Tap struct {
	Index  int
	Weight float64
}

// Resample makes each position of each spatial dimension from its taps: taps[dim][position].
func (v *Value) Resample(taps [][][]Tap) *Value {
	shape := slices.Clone(v.Shape[:2])
	for _, positions := range taps {
		shape = append(shape, len(positions))
	}
	return v.net.add("resize", taps, v.Type, shape, v)
}

// NormSettings are those of the norms in fr.nn.
type NormSettings struct {
	Epsilon float64
	Groups  int
}

// Norm applies layerNorm, rmsNorm, groupNorm or batchNorm. The parameters are vectors, in the order of fr.nn.
// A batchNorm may later get one more: a bias to add to v first.
func (v *Value) Norm(name string, settings NormSettings, parameters ...*Value) *Value {
	dim := v.Rank() - 1
	if name == "groupNorm" || name == "batchNorm" {
		dim = 1
	}
	v.RequireRank("the input", max(dim+1, 1), format.MaxRank)
	inputs := []*Value{v}
	for i, parameter := range parameters {
		parameter.RequireShape("a scale, bias or statistic", v.Shape[dim])
		if idle := i == 0 && parameter.Is(1) || i == 1 && parameter.Is(0); idle && name != "batchNorm" {
			inputs = append(inputs, nil)
		} else {
			inputs = append(inputs, parameter.Cast(v.Type))
		}
	}
	return v.net.add(name, settings, v.Type, v.Shape, inputs...)
}
