package kernel

import (
	"slices"

	"frepl/ipu/window"
)

// runPacked computes a product whose B is kept in panels, as the convolution with one tap that it is.
// It reports whether it has.
func (c *contraction) runPacked(p *Pool) bool {
	if c.KeepB == nil || c.Batch > 1 || c.readsBInPlace() || c.needsPackedA(c.M) {
		return false
	}
	conv := convolver{level: c.level, Convolution: Convolution{
		Axes: [...]window.Axis{window.Point(), window.Point(), window.Pointwise(c.M)},
		Input: Strided{
			Data: Words(c.A.Data), Shape: []int{1, 1, 1, c.M, 1, c.K},
			Strides: []int{0, 0, 0, c.A.RowStride, 0, c.A.ColStride},
		},
		Weights: Strided{
			Data: Words(c.B.Data), Shape: []int{1, c.N, c.K, 1, 1, 1},
			Strides: []int{0, c.B.ColStride, c.B.RowStride, 0, 0, 0},
		},
		Output: c.C, ChannelBlock: halfPass, Continue: c.Continue,
		HalfPartials: c.HalfPartials, NaNOnOverflow: c.NaNOnOverflow, Schedules: c.Schedules, Then: c.Then,
	}}
	conv.chooseProducts()
	conv.packed = Floats(c.KeepB(conv.packedLen(), func(packed []uint32) { conv.pack(p, packed) }))
	if len(conv.packed) == 0 {
		return false
	}
	conv.Slabs, conv.FanIns = c.listsOfSlabs()
	conv.compute(p)
	return true
}

// listsOfSlabs states the order of the sums as a Convolution does.
func (c *contraction) listsOfSlabs() (lists [][]Slab, fanIns []int) {
	cuts := c.Slabs
	if len(cuts) == 0 {
		cuts = []int{0, c.K}
	}
	slabs := make([]Slab, len(cuts)-1)
	for i := range slabs {
		slabs[i] = Slab{window.Span{Begin: cuts[i], End: cuts[i+1]}, [...]window.Span{{End: 1}, {End: 1}, {End: 1}}}
	}
	if len(c.FanIns) <= 1 {
		return [][]Slab{slabs}, nil
	}
	return slices.Collect(slices.Chunk(slabs, c.FanIns[0])), c.FanIns[1:]
}
