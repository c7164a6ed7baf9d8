package autodiff

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/ops"
)

// gradientSum is what has come back to one tensor so far. Slices' shares are kept apart, to be joined as a view.
type gradientSum struct {
	whole  *graph.Tensor
	slices []sliceShare
}

type sliceShare struct {
	dim, begin int
	grad       *graph.Tensor
}

func (s *gradientSum) add(share *graph.Tensor) {
	if s.whole == nil {
		s.whole = share
	} else {
		s.whole = ops.Add(s.whole, share)
	}
}

// total joins the slices' shares, with zeros between them, in as few layers as their overlaps allow.
func (s *gradientSum) total(of *graph.Tensor) *graph.Tensor {
	slices.SortStableFunc(s.slices, func(a, b sliceShare) int { return a.begin - b.begin })
	for len(s.slices) > 0 {
		var parts []*graph.Tensor
		dim, end := s.slices[0].dim, 0
		padTo := func(begin int) {
			if begin > end {
				shape := slices.Clone(of.Shape())
				shape[dim] = begin - end
				parts = append(parts, ops.Zeros(of.Graph, shape, of.DType().Widened()))
			}
		}
		s.slices = slices.DeleteFunc(s.slices, func(share sliceShare) bool {
			if share.dim != dim || share.begin < end {
				return false
			}
			padTo(share.begin)
			parts, end = append(parts, share.grad), share.begin+share.grad.Shape()[dim]
			return true
		})
		padTo(of.Shape()[dim])
		s.add(ops.Concat(of.Graph, parts, dim))
	}
	if s.whole == nil {
		return ops.Zeros(of.Graph, of.Shape(), of.DType().Widened())
	}
	return s.whole
}
