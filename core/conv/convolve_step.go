package conv

import (
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// convCodeBytes is guessed: a matmul's vertex, and half as much again for the loops over the kernel.
const convCodeBytes = lower.AMPCodeBytes * 3 / 2

var bankRules = [...]ipu.BankRule{
	plan.AMP: ipu.MatrixUnitBanks, plan.SLIC: ipu.MatrixUnitBanks, plan.HMAC: ipu.InputsApart, plan.VMAC: ipu.InputsApart,
}

// convolveStep has each tile take one turn's slice of its input channels, and go on from its partials so far.
type convolveStep struct {
	*lowering
	slice                  *resultSlice
	turn                   int
	input, weights, result views.View
	partials               storage // empty if the tiles write the result itself
	// scratch is the room for a tile's unrolled windows. The host's kernel reads the windows in place.
	scratch storage
}

func (s *convolveStep) computeSet(p *pass) *ipu.ComputeSet {
	sizes := s.slice.sizes.Bool(s.turn == 0)
	for tilePart := range s.Tiles[plan.ConvInputs] {
		sizes = sizes.Int(s.channels(tilePart).Len())
	}
	written := s.partials.view
	if !written.Exists() {
		whole := s.slice.whole()
		written = boxOf(s.result, whole[:]...)
	}
	cs := &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{
			Name: "Conv" + s.Unit.String(), Variant: s.DType.String() + s.Partials.String(), CodeBytes: convCodeBytes,
			Banks: bankRules[s.Unit],
		}},
		Reads: []views.View{s.input, s.weights}, Writes: []views.View{written},
		Count: s.shares(s.slice), Plan: sizes, Tiles: s.Used(), Outline: s, Irregular: true, TakesFloat8: true,
		Saturates: s.Partials == dtype.Float16, Looped: s.slice.index+s.turn > 0,
	}
	cs.Vertex = func(i int) ipu.Vertex { return s.vertex(i, &cs.Mode) }
	if s.turn > 0 {
		cs.Reads = append(cs.Reads, written)
	}
	s.scratch = p.newStorage(s.slice, sizes.Text("scratch"), s.DType, scratchKind, func(share int) int {
		block := s.workOf(share).sizes()
		return s.ScratchElements(&block)
	})
	if s.scratch.view.Exists() {
		cs.Writes = append(cs.Writes, s.scratch.view)
	}
	return cs
}

// channels is this turn's slice of one tile's part of the input channels. Unlike other parts, it may be empty.
func (s *convolveStep) channels(tilePart int) window.Span {
	at := tilePart*s.Series[plan.ConvInputs] + s.turn
	return window.Span{Begin: s.inputSlices[at], End: s.inputSlices[at+1]}
}

// work is what one vertex does: a span of each of the plan's dimensions.
type work [plan.ConvDims]window.Span

func (w work) sizes() (sizes plan.ConvSplit) {
	for d, span := range w {
		sizes[d] = span.Len()
	}
	return sizes
}

func (s *convolveStep) workOf(share int) (w work) {
	box, _ := s.slice.block(share / len(s.slabs))
	slab := share % len(s.slabs)
	copy(w[:], box[:])
	w[plan.ConvInputs] = s.channels(slab / s.Tiles.Product(plan.ConvKernel, plan.ConvDims))
	copy(w[plan.ConvKernel:], s.slabs[slab].Taps[:])
	return w
}

// axesOf is the geometry of a vertex's own part.
func (s *convolveStep) axesOf(w *work) (axes [window.MaxAxes]window.Axis) {
	for d, axis := range s.Axes {
		axes[d] = axis.Part(w[plan.ConvField+d], w[plan.ConvKernel+d])
	}
	return axes
}

func (s *convolveStep) Bare(share int) ipu.Vertex {
	w := s.workOf(share)
	block := w.sizes()
	flops := 2 * block[plan.ConvBatch] * block.Product(plan.ConvGroups, plan.ConvKernel)
	for _, axis := range s.axesOf(&w) {
		flops *= axis.Terms()
	}
	return ipu.Vertex{
		Tile: s.tileOf(s.slice, share), Cycles: s.VertexCycles(&block), Flops: flops,
		StateBytes: lower.WorkListBytes * s.WorkListEntries(&block),
	}
}

func (s *convolveStep) Wiring() key.Key { return s.key.Int(s.slice.index, s.turn) }

// Fetch brings each block of the weights, and of the input with its halo, to the tiles that use it.
func (s *convolveStep) Fetch(t *exchange.Traffic) {
	parts := &s.slice.parts
	var channels []part
	for tilePart := range s.Tiles[plan.ConvInputs] {
		channels = append(channels, part{s.channels(tilePart), tilePart * s.tileSteps[plan.ConvInputs]})
	}
	input := [][]part{parts[plan.ConvBatch]}
	weights := [][]part{parts[plan.ConvGroups], parts[plan.ConvOutputs], channels}
	for d, axis := range s.Axes {
		var reaches []part
		kernelParts := s.partsOf(plan.ConvKernel+d, 0)
		for _, taps := range kernelParts {
			for _, outputs := range parts[plan.ConvField+d] {
				reaches = append(reaches, part{axis.Reach(outputs.Span, taps.Span), outputs.tile + taps.tile})
			}
		}
		input, weights = append(input, reaches), append(weights, kernelParts)
	}
	input = append(input, parts[plan.ConvGroups], channels)
	fetchBoxes(t, s.input, input, tilesOfParts(s.Range.Begin, parts[plan.ConvOutputs]))
	fetchBoxes(t, s.weights, weights, tilesOfParts(s.Range.Begin, parts[:plan.ConvGroups]...))
}

func (s *convolveStep) vertex(share int, mode *ipu.FloatMode) ipu.Vertex {
	w := s.workOf(share)
	reach := []window.Span{w[plan.ConvBatch]}
	for d, axis := range s.Axes {
		reach = append(reach, axis.Reach(w[plan.ConvField+d], w[plan.ConvKernel+d]))
	}
	input := boxOf(s.input, append(reach, w[plan.ConvGroups], w[plan.ConvInputs])...)
	weights := boxOf(s.weights, w[plan.ConvGroups:]...)
	mine := boxOf(s.result, w[:plan.ConvResultDims]...)
	if s.partials.view.Exists() {
		mine = s.partials.of(share)
	}
	v := s.Bare(share)
	v.In, v.Out = []views.View{input, weights}, []views.View{mine}
	if s.turn > 0 {
		v.In = append(v.In, mine)
	}
	if s.scratch.view.Exists() {
		v.Out = append(v.Out, s.scratch.of(share))
	}
	v.Run = func(call *ipu.VertexCall) {
		c := s.hostKernel(s.axesOf(&w), mode.NaNOnOverflow)
		all := kernel.Slab{Channels: window.Span{End: w[plan.ConvInputs].Len()}}
		for d, axis := range c.Axes {
			all.Taps[d].End = axis.Kernel
		}
		c.Slabs = [][]kernel.Slab{{all}}
		c.Continue = s.turn > 0
		c.HalfPartials = c.HalfPartials && !call.Unrounded
		c.Output = kernel.Floats(call.Out[0])
		c.Input = views.Packed(call.In[0], input.Shape)
		c.Weights = views.Packed(call.In[1], weights.Shape)
		if c.Continue {
			copy(call.Out[0], call.In[2])
		}
		kernel.Convolve(nil, c)
	}
	return v
}
