package emit

import (
	"frepl/core/conv"
	"frepl/core/onnx/network"
)

// spatial makes a convolution, a pool or a resize.
func spatial(op *network.Op, in []*tensor) *tensor {
	if taps, isResize := op.Settings.([][][]network.Tap); isResize {
		return conv.Resample(in[0], convertTaps(taps))
	}
	w := op.Settings.(network.Window)
	pairs := make([][]int, len(w.Kernel))
	for dim := range pairs {
		pairs[dim] = []int{w.Before[dim], w.After[dim]}
	}
	kernel := conv.Sizes{Each: w.Kernel}
	stride := conv.Sizes{Each: w.Stride}
	dilation := conv.Sizes{Each: w.Dilation}
	padding := conv.PaddingPairs(pairs)
	switch op.Name {
	case "maxPool":
		return conv.MaxPool(in[0], kernel,
			conv.MaxPoolOptions{Stride: stride, Padding: padding, Dilation: dilation, CeilMode: w.CeilMode})
	case "avgPool":
		return conv.AvgPool(in[0], kernel,
			conv.AvgPoolOptions{
				Stride: stride, Padding: padding, CeilMode: w.CeilMode, CountIncludePad: &w.CountPadding,
			})
	}
	options := conv.Options{Bias: in[2], Stride: stride, Padding: padding, Dilation: dilation, Groups: &w.Groups}
	if op.Name == "conv" {
		return conv.Conv(in[0], in[1], options)
	}
	return conv.Transposed(in[0], in[1],
		conv.TransposedOptions{Options: options, OutputPadding: conv.Sizes{Each: w.OutputPadding}})
}

func convertTaps(taps [][][]network.Tap) [][][]conv.Tap {
	converted := make([][][]conv.Tap, len(taps))
	for dim, positions := range taps {
		converted[dim] = make([][]conv.Tap, len(positions))
		for position, sources := range positions {
			for _, tap := range sources {
				converted[dim][position] = append(converted[dim][position],
					conv.Tap{Index: tap.Index, Weight: float32(tap.Weight)})
			}
		}
	}
	return converted
}
