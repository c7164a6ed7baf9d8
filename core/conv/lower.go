package conv

import (
	"fmt"
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// lowering is a plan with what all its uses share.
type lowering struct {
	*plan.Conv
	key         key.Key
	tileSteps   plan.ConvSplit
	sumOffsets  []int         // of the tiles that share a sum, from the first of them
	slabs       []kernel.Slab // their terms
	inputSlices []int
	stages      []plan.ReduceStage
	slices      []*resultSlice
	schedules   *kernel.Schedules
}

// part is what one of the tiles that split a dimension takes of it. tile is what it adds to that tile's number.
type part struct {
	window.Span
	tile int
}

// resultSlice is one box of the result, which all the tiles make together.
type resultSlice struct {
	index  int
	parts  [plan.ConvResultDims][]part // none is empty
	blocks int
	sizes  key.Key // of the parts. Slices that agree differ only in where their operands lie
}

// resultBox is a box of the result.
type resultBox [plan.ConvResultDims]window.Span

func (b *resultBox) sizes() []int {
	sizes := make([]int, len(b))
	for d, span := range b {
		sizes[d] = span.Len()
	}
	return sizes
}

func (b *resultBox) len() int {
	n := 1
	for _, span := range b {
		n *= span.Len()
	}
	return n
}

// block gives one of the slice's blocks, in row-major order, and the first of the tiles that share it.
func (s *resultSlice) block(i int) (box resultBox, tile int) {
	for d := len(box) - 1; d >= 0; d-- {
		p := s.parts[d][i%len(s.parts[d])]
		box[d], tile, i = p.Span, tile+p.tile, i/len(s.parts[d])
	}
	return box, tile
}

// whole is all the blocks together.
func (s *resultSlice) whole() (box resultBox) {
	for d, parts := range s.parts {
		box[d] = window.Span{Begin: parts[0].Begin, End: parts[len(parts)-1].End}
	}
	return box
}

// partsOf lists the parts of one slice of a dimension, without the empty ones.
func (l *lowering) partsOf(d, slice int) (parts []part) {
	cuts := l.Cuts(d)[slice*l.Tiles[d]:]
	for i := range l.Tiles[d] {
		if cuts[i] < cuts[i+1] {
			parts = append(parts, part{window.Span{Begin: cuts[i], End: cuts[i+1]}, i * l.tileSteps[d]})
		}
	}
	return parts
}

func newLowering(k key.Key, p *plan.Conv) *lowering {
	l := &lowering{
		Conv: p, key: k, tileSteps: p.TileSteps(), sumOffsets: p.SumOffsets(), inputSlices: p.InputSlices(),
		stages: p.ReduceStages(), schedules: new(kernel.Schedules),
	}
	for _, channels := range l.partsOf(plan.ConvInputs, 0) {
		for _, depth := range l.partsOf(plan.ConvKernel, 0) {
			for _, height := range l.partsOf(plan.ConvKernel+1, 0) {
				for _, width := range l.partsOf(plan.ConvKernel+2, 0) {
					taps := [...]window.Span{depth.Span, height.Span, width.Span}
					l.slabs = append(l.slabs, kernel.Slab{Channels: channels.Span, Taps: taps})
				}
			}
		}
	}
	for batch := range p.Series[plan.ConvBatch] {
		for outputs := range p.Series[plan.ConvOutputs] {
			l.addSlice(plan.ConvSplit{plan.ConvBatch: batch, plan.ConvOutputs: outputs})
		}
	}
	return l
}

// addSlice takes the slice's number along each dimension. It leaves out a slice that gets nothing.
func (l *lowering) addSlice(at plan.ConvSplit) {
	s := &resultSlice{index: len(l.slices), blocks: 1, sizes: l.key}
	for d := range s.parts {
		s.parts[d] = l.partsOf(d, at[d])
		s.blocks *= len(s.parts[d])
		s.sizes = s.sizes.Int(len(s.parts[d]))
		for _, p := range s.parts[d] {
			s.sizes = s.sizes.Int(p.tile, p.Len())
		}
	}
	if s.blocks > 0 {
		l.slices = append(l.slices, s)
	}
}

// Moved is the same lowering, so many tiles further on.
func (l *lowering) Moved(by int) *lowering {
	moved := *l
	moved.Conv = new(*l.Conv)
	moved.Range = l.Range.Moved(by)
	return &moved
}

// A slice has a share for each of its blocks and each of the tiles that split the block's sums, in that order.
func (l *lowering) shares(s *resultSlice) int { return s.blocks * len(l.slabs) }

func (l *lowering) tileOf(s *resultSlice, share int) int {
	_, tile := s.block(share / len(l.slabs))
	return l.Range.Begin + tile + l.sumOffsets[share%len(l.slabs)]
}

// storage is a temporary that has some elements for each share of a slice, on that share's tile.
type storage struct {
	view   views.View
	starts []int // of each share's elements, and then the end
}

func (s storage) of(share int) views.View { return s.view.Slice(0, s.starts[share], s.starts[share+1]) }

// newStorage makes one, unless it would be empty. k names the sizes.
func (p *pass) newStorage(s *resultSlice, k key.Key, t dtype.Type, kind reason.Reason, size func(share int) int) storage {
	starts := ipu.Memo(p.g.Graph, k.Text("starts"), func() []int {
		starts := make([]int, p.shares(s)+1)
		for share := range p.shares(s) {
			starts[share+1] = starts[share] + size(share)
		}
		return starts
	})
	total := starts[p.shares(s)]
	if total == 0 {
		return storage{}
	}
	l := p.sharedLayout(k, func() *layout.Layout {
		return layout.Build(total, func(emit func(tile, count int)) {
			for share := range p.shares(s) {
				emit(p.tileOf(s, share), starts[share+1]-starts[share])
			}
		})
	})
	return storage{p.g.NewTemporary(t, []int{total}, l, kind), starts}
}

// emitSteps adds the steps of every slice, as one group that the host may compute at once.
func (p *pass) emitSteps(input, weights, result views.View) {
	g := p.g
	since, turns := g.LastVariable(), p.Series[plan.ConvInputs]
	var steps []*ipu.Program
	add := func(stage string, build func(*pass) *ipu.ComputeSet) {
		defer g.Stage(stage)()
		defer graph.Swap(&g.Origin.Sliced, len(p.slices)*turns > 1)()
		cs := build(p)
		cs.Mode = g.Mode
		steps = append(steps, g.Execute(cs))
	}
	if len(p.slices) > 1 {
		// No step writes all of the result, so its life must be started.
		steps = append(steps, g.WriteUndef(result))
	}
	for _, slice := range p.slices {
		partials := p.newPartials(slice, 0)
		for turn := range turns {
			name := "convolve"
			if all := len(p.slices) * turns; all > 1 {
				name = fmt.Sprintf("convolve %d of %d", slice.index*turns+turn+1, all)
			}
			step := &convolveStep{
				lowering: p.lowering, slice: slice, turn: turn, input: input, weights: weights, result: result,
				partials: partials,
			}
			add(name, step.computeSet)
		}
		for stage := 0; p.Reduces() && stage < len(p.stages); stage++ {
			step := &reduceStep{lowering: p.lowering, slice: slice, stage: stage, from: partials, result: result}
			step.to = p.newPartials(slice, stage+1)
			add(step.name(), step.computeSet)
			partials = step.to
		}
	}
	l, nanOnOverflow := p.lowering, g.Mode.NaNOnOverflow
	g.Emit(g.Group(steps, since, func(f ipu.Frame) {
		c := l.wholeKernel(f, input, weights, nanOnOverflow)
		c.Output = kernel.Floats(f.Output(result))
		kernel.Convolve(f.Pool(), c)
	}).Leading(&ipu.Leader{
		Rows: host.Count(result.Shape[:plan.ConvGroups]), In: []views.View{input, weights}, Out: result,
		Run: func(f ipu.Frame, out []float32, then kernel.Sequel) {
			c := l.wholeKernel(f, input, weights, nanOnOverflow)
			c.Output, c.Then = out, then
			kernel.Convolve(f.Pool(), c)
		},
	}))
}

// wholeKernel reads the operands of all the steps, and leaves the output to the caller.
func (l *lowering) wholeKernel(f ipu.Frame, input, weights views.View, nanOnOverflow bool) *kernel.Convolution {
	c := l.hostKernel(l.Axes, nanOnOverflow)
	c.Slabs = slices.Collect(slices.Chunk(l.slabs, l.stages[0].FanIn))
	for _, stage := range l.stages[1:] {
		c.FanIns = append(c.FanIns, stage.FanIn)
	}
	c.Input, c.Weights = f.Read(input), f.Read(weights)
	c.KeepWeights, c.Schedules = lower.Keeper(f, weights, "conv weights"), l.schedules
	return c
}

// newPartials holds the partials after so many stages of the reduction. It is empty if those are the result.
func (p *pass) newPartials(s *resultSlice, stages int) storage {
	if !p.Reduces() || stages == len(p.stages) {
		return storage{}
	}
	defer p.g.Stage("partials")()
	return p.newStorage(s, s.sizes.Text("partials").Int(stages), p.Partials, partialsKind, func(share int) int {
		box := p.heldAfter(stages, s, share)
		return box.len()
	})
}

func (l *lowering) hostKernel(axes [window.MaxAxes]window.Axis, nanOnOverflow bool) *kernel.Convolution {
	return &kernel.Convolution{
		Axes: axes, ChannelBlock: l.ChannelBlock(), HalfPartials: l.Partials == dtype.Float16,
		NaNOnOverflow: nanOnOverflow,
	}
}
