package kernel

import "frepl/ipu/window"

// Convolution describes one convolution in groups. Its arrays always have three spatial dimensions.
type Convolution struct {
	Axes    [window.MaxAxes]window.Axis
	Input   Strided   // [batch, spatial…, groups, input channels]
	Weights Strided   // [groups, output channels, input channels, kernel…]
	Output  []float32 // [batch, spatial…, groups, output channels], dense

	// Slabs cut each output's sum into chains of fused multiply-adds that start from zero. The chains
	// of one list are added in order, and then the totals of the lists.
	Slabs [][]Slab
	// FanIns, if there are any, have the lists' totals added in stages: so many neighbours in each.
	FanIns []int
	// ChannelBlock orders a chain. It takes so many input channels at a time, and for those goes through the
	// taps in row-major order. Taps that meet padding are left out.
	ChannelBlock int
	// Continue starts the chain from Output's present value. It is for a single slab.
	Continue bool
	// HalfPartials rounds as RoundHalf does: a total after each addition, and a chain after each tap of a block.
	// With blocks of one channel, that is after each row of taps, and after every 16 taps in a row.
	HalfPartials  bool
	NaNOnOverflow bool

	// These may be nil. The rows of Then are the output's pixels.
	KeepWeights Keeper
	Schedules   *Schedules
	Then        Sequel
}

// Slab is some of the terms of every output.
type Slab struct {
	Channels window.Span
	Taps     [window.MaxAxes]window.Span
}

// The dimensions of a convolution's input, and of its weights.
const (
	inputBatch, inputField, inputGroups, inputChannels         = 0, 1, 4, 5
	weightGroups, weightOutputs, weightChannels, weightsKernel = 0, 1, 2, 3
)

// Convolve computes c.Output.
func Convolve(p *Pool, c *Convolution) { host.convolve(p, c) }

// convolver computes a convolution as some matrix products, whose left operands it reads in place.
// There is a product for each group, with the output channels as columns. But few output channels would
// leave most lanes idle, so a depthwise convolution has a product for each of them, with the groups as columns.
type convolver struct {
	Convolution
	level          level
	depthwise      bool
	pixels         int
	products, cols int

	packed        []float32 // the weights, as conv_panel.go lays them out
	channelStride int
	tapStrides    [window.MaxAxes]int
}

func (l level) convolve(p *Pool, given *Convolution) {
	c := &convolver{Convolution: *given, level: l}
	c.chooseProducts()
	size := c.pixels * c.products * c.cols
	if size == 0 {
		return
	}
	c.check()
	c.Output = c.Output[:size:len(c.Output)]
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	if c.KeepWeights != nil {
		c.packed = Floats(c.KeepWeights(c.packedLen(), func(packed []uint32) { c.pack(p, packed) }))
	}
	if len(c.packed) == 0 {
		c.packed = reserve(&space.b, c.packedLen())
		c.pack(p, Words(c.packed))
	}
	if c.depthwise && c.Input.Strides[inputGroups] != 1 {
		c.Input = l.withGroupsInnermost(p, c.Input, &space.a)
	}
	if c.depthwise && c.products > 1 {
		c.computeSwapped(p, reserve(&space.unfinished, size)[:size])
	} else {
		c.compute(p)
	}
}

func (c *convolver) chooseProducts() {
	groups, outChannels := c.Weights.Shape[weightGroups], c.Weights.Shape[weightOutputs]
	c.pixels = c.Input.Shape[inputBatch] * c.Axes[0].Out * c.Axes[1].Out * c.Axes[2].Out
	c.products, c.cols = groups, outChannels
	// A depthwise step loads a vector for each multiplication, so it needs twice the lanes to pay.
	c.depthwise = min(groups, c.level.lanes()) >= 2*outChannels
	if c.depthwise {
		c.products, c.cols = outChannels, groups
	}
	c.layOutPanels()
}

// computeSwapped is for depthwise products, whose results lie side by side where the output has them interleaved.
func (c *convolver) computeSwapped(p *Pool, scratch []float32) {
	shape, then := []int{c.pixels, c.cols, c.products}, c.Then
	result := Strided{Data: Words(c.Output), Shape: shape, Strides: []int{c.cols * c.products, c.products, 1}}
	swapped := Strided{Data: Words(scratch), Shape: shape, Strides: []int{c.cols * c.products, 1, c.cols}}
	c.Output, c.Then = scratch, nil
	if c.Continue {
		c.level.copy(p, swapped, result)
	}
	c.compute(p)
	c.level.copy(p, result, swapped)
	then.runOnAll(p, c.pixels, c.cols*c.products)
}

// compute shares out the blocks of pixels, and their panels too if there are few blocks.
func (c *convolver) compute(p *Pool) {
	// Storing an output, and what follows that, takes as long as some dozens of its terms.
	const termsForStoring = 32
	depth := c.Weights.Shape[weightChannels]*c.taps() + termsForStoring
	work := max(c.pixels, tileRows) * c.products * max(c.cols, c.level.lanes()) * depth
	grains := max(1, work/productGrain)
	threads := min(p.Threads(), grains)
	s, panels := c.scheduleFor(threads), c.panels()
	if !sharesBlocks(len(s.blocks), threads) {
		tasks := len(s.blocks) * panels
		p.For(tasks, tasks/grains, func(_, begin, end int) {
			space := workspaces.Get().(*workspace)
			defer workspaces.Put(space)
			for task := begin; task < end; task++ {
				c.computePanel(s, &s.blocks[task/panels], task%panels, space)
			}
		})
		c.Then.runOnAll(p, c.pixels, c.products*c.cols)
		return
	}
	p.For(len(s.blocks), len(s.blocks)/grains, func(worker, begin, end int) {
		space := workspaces.Get().(*workspace)
		defer workspaces.Put(space)
		for i := begin; i < end; i++ {
			block := &s.blocks[i]
			for panel := range panels {
				c.computePanel(s, block, panel, space)
			}
			if c.Then != nil {
				c.Then(worker, block.begin, block.end)
			}
		}
	})
}

// check panics unless all that the assembly routines will touch lies within the arrays.
func (c *convolver) check() {
	input, weights := c.Input.Shape, c.Weights.Shape
	fits := c.Input.holdsItsShape() && input[inputGroups] == weights[weightGroups] &&
		input[inputChannels] == weights[weightChannels]
	for d, axis := range c.Axes {
		fits = fits && axis.In == input[inputField+d] && axis.Kernel == weights[weightsKernel+d]
	}
	if !fits {
		panic("kernel: convolution outside its arrays")
	}
}

func (s Strided) holdsItsShape() bool {
	last := s.Offset
	for d, size := range s.Shape {
		if size == 0 {
			return true
		}
		last += (size - 1) * s.Strides[d]
	}
	return last < len(s.Data)
}

// withGroupsInnermost copies an input, so that one vector can hold a channel of neighbouring groups.
func (l level) withGroupsInnermost(p *Pool, input Strided, buffer *[]float32) Strided {
	packed, size := Strided{Shape: input.Shape, Strides: make([]int, len(input.Shape))}, 1
	for _, d := range []int{inputGroups, inputChannels, inputField + 2, inputField + 1, inputField, inputBatch} {
		packed.Strides[d] = size
		size *= input.Shape[d]
	}
	packed.Data = Words(reserve(buffer, size))
	l.copy(p, packed, input)
	return packed
}
