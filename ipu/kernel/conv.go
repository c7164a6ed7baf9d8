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
	products, cols int
	classes        []outputClass
}

func (l level) convolve(p *Pool, given *Convolution) {
	c := &convolver{Convolution: *given, level: l}
	groups, outChannels := c.Weights.Shape[weightGroups], c.Weights.Shape[weightOutputs]
	pixels := c.Input.Shape[inputBatch] * c.Axes[0].Out * c.Axes[1].Out * c.Axes[2].Out
	size := pixels * groups * outChannels
	if size == 0 {
		return
	}
	c.check()
	c.Output = c.Output[:size:len(c.Output)]
	c.products, c.cols = groups, outChannels
	// A depthwise step loads a vector for each multiplication, so it needs twice the lanes to pay.
	c.depthwise = min(groups, l.lanes()) >= 2*outChannels
	if !c.depthwise {
		c.addLists(p)
		return
	}
	c.products, c.cols = outChannels, groups
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	if c.Input.Strides[inputGroups] != 1 {
		c.Input = l.withGroupsInnermost(p, c.Input, &space.a)
	}
	if outChannels == 1 {
		c.addLists(p)
		return
	}
	shape := []int{pixels, groups, outChannels}
	result := Strided{Data: Words(c.Output), Shape: shape, Strides: []int{groups * outChannels, outChannels, 1}}
	c.Output = reserve(&space.b, size)[:size]
	swapped := Strided{Data: Words(c.Output), Shape: shape, Strides: []int{groups * outChannels, 1, groups}}
	if c.Continue {
		l.copy(p, swapped, result)
	}
	c.addLists(p)
	l.copy(p, result, swapped)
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

// addLists computes the total of each list of slabs, and adds them up in the output.
func (c *convolver) addLists(p *Pool) {
	c.classes = c.classifyOutputs()
	fanIns := c.FanIns
	if len(fanIns) == 0 {
		fanIns = []int{len(c.Slabs)}
	}
	sum := stagedSum{
		level: c.level, pool: p, halfPartials: c.HalfPartials, nanOnOverflow: c.NaNOnOverflow,
		term: func(list int, into []float32) { c.addSlabs(p, into, c.Slabs[list]) },
	}
	sum.compute(c.Output, 0, fanIns)
}

// addSlabs shares out the panels of the products, and their rows too if there are few panels.
func (c *convolver) addSlabs(p *Pool, output []float32, slabs []Slab) {
	width := c.level.tileCols()
	across := ceilDiv(c.cols, width)
	panels, depth := c.products*across, 0
	for _, slab := range slabs {
		depth += slab.terms()
	}
	work := len(output) / c.cols * max(c.cols, c.level.lanes()) * depth
	shares := 1
	if threads := p.Threads(); p.splits(work, productGrain) && panels < chunksPerThread*threads && panels%threads != 0 {
		shares = threads
	}
	tasks := panels * shares
	p.For(tasks, tasks/max(1, work/productGrain), func(_, begin, end int) {
		space := workspaces.Get().(*workspace)
		defer workspaces.Put(space)
		for task := begin; task < end; task++ {
			at := task % panels
			left := at % across * width
			(&panel{
				convolver: c, space: space, output: output, product: at / across,
				left: left, width: min(width, c.cols-left), share: task / panels, shares: shares,
			}).compute(slabs)
		}
	})
}

func (s Slab) terms() int {
	return s.Channels.Len() * s.Taps[0].Len() * s.Taps[1].Len() * s.Taps[2].Len()
}
