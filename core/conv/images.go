package conv

import (
	"fmt"
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

func spatialRank(x *graph.Tensor) int { return x.Rank() - 2 }

// requireImages checks that x is a float [N, C, …].
func requireImages(x *graph.Tensor) {
	x.RequireVisible()
	x.RequireFloat()
	requireImageRank(x)
}

func requireImageRank(x *graph.Tensor) {
	if rank := spatialRank(x); rank >= 1 && rank <= window.MaxAxes {
		return
	}
	err := fault.New("%s is %s, but it must be [batch, channels, …] with 1 to %d spatial dimensions",
		x.Label("x"), host.FormatShape(x.Shape()), window.MaxAxes)
	if x.Rank() <= 2 {
		err = err.WithFix("for a single image with one channel, use reshape(%s)",
			host.FormatShape(append([]int{1, 1}, x.Shape()...)))
	}
	x.Blame(err).Throw()
}

// looksChannelsLast guesses whether x is a picture as image files, NumPy and TensorFlow have it.
func looksChannelsLast(x *graph.Tensor) bool {
	const mostColors = 4
	return x.Shape()[x.Rank()-1] <= mostColors && x.Shape()[1] > mostColors
}

func channelsLastFix(x *graph.Tensor) string {
	return fmt.Sprintf("if its channels are last, move them in front of the spatial dimensions: %s.permute(%s)",
		x.Label("x"), host.FormatShape(channelsSecond(x.Rank())))
}

// channelsSecond is the permutation from [batch, spatial…, channels] to the order that users see.
func channelsSecond(rank int) []int {
	order := []int{0, rank - 1}
	for d := 1; d < rank-1; d++ {
		order = append(order, d)
	}
	return order
}

// channelsLast sees a [batch, channels, spatial…] as [batch, spatial…, channels].
func channelsLast(view views.View) views.View {
	order := []int{0}
	for d := 2; d < len(view.Shape); d++ {
		order = append(order, d)
	}
	return view.Permute(append(order, 1))
}

// imagesOf is the tensor of the given [batch, channels, spatial…] whose elements a view has with the channels last.
func imagesOf(g *graph.Graph, view views.View, shape []int) *graph.Tensor {
	stored := slices.Concat(shape[:1], shape[2:], shape[1:2])
	return g.NewTensor(view.Reshape(stored...).Permute(channelsSecond(len(shape))))
}

// inThreeAxes puts fillers in front of the entries for an op's own spatial dimensions.
func inThreeAxes[T any](own []T, filler T) [window.MaxAxes]T {
	return [window.MaxAxes]T(append(slices.Repeat([]T{filler}, window.MaxAxes-len(own)), own...))
}

// boxOf cuts a span out of each dimension of a view.
func boxOf(view views.View, spans ...window.Span) views.View {
	bounds := make([]int, 0, 2*len(spans))
	for _, s := range spans {
		bounds = append(bounds, s.Begin, s.End)
	}
	return view.Box(bounds...)
}
