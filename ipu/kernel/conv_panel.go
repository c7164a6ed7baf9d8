package kernel

import (
	"math"
	"slices"
)

// A panel is as many columns of one product as a tile has. The packed weights are
// [products, panels, channels, taps…, columns].

func (c *convolver) panelsAcross() int { return ceilDiv(c.cols, c.level.tileCols()) }

func (c *convolver) panels() int { return c.products * c.panelsAcross() }

func (c *convolver) panelLen() int { return c.Weights.Shape[weightChannels] * c.channelStride }

func (c *convolver) packedLen() int { return c.panels() * c.panelLen() }

func (c *convolver) taps() int { return c.Axes[0].Kernel * c.Axes[1].Kernel * c.Axes[2].Kernel }

// layOutPanels sets the strides of the packed weights.
func (c *convolver) layOutPanels() {
	c.channelStride = c.cols
	if lanes := c.level.lanes(); c.cols > lanes {
		c.channelStride = min(roundUp(c.cols, lanes), c.level.tileCols())
	}
	for d, axis := range slices.Backward(c.Axes[:]) {
		c.tapStrides[d] = c.channelStride
		c.channelStride *= axis.Kernel
	}
}

// pack copies the whole panels, and then the narrow one that may follow them.
func (c *convolver) pack(p *Pool, packed []uint32) {
	source, width := c.Weights.Strides, c.level.tileCols()
	productStride, colStride := source[weightGroups], source[weightOutputs]
	if c.depthwise {
		productStride, colStride = colStride, productStride
	}
	fromStrides := slices.Concat([]int{productStride, width * colStride}, source[weightChannels:], []int{colStride})
	toStrides := slices.Concat([]int{c.panelsAcross() * c.panelLen(), c.panelLen(), c.channelStride},
		c.tapStrides[:], []int{1})
	copyPanels := func(first, count, cols int) {
		shape := slices.Concat([]int{c.products, count}, c.Weights.Shape[weightChannels:], []int{cols})
		c.level.copy(p, Strided{packed, first * c.panelLen(), shape, toStrides},
			Strided{c.Weights.Data, c.Weights.Offset + first*width*colStride, shape, fromStrides})
	}
	copyPanels(0, c.cols/width, width)
	copyPanels(c.cols/width, 1, c.cols%width)
}

// computePanel computes one panel for one block of pixels.
func (c *convolver) computePanel(s *schedule, block *pixelBlock, panel int, space *workspace) {
	product, left := panel/c.panelsAcross(), panel%c.panelsAcross()*c.level.tileCols()
	group := product
	if c.depthwise {
		group = left
	}
	termBytes := c.tapStrides[len(c.tapStrides)-1] * wordBytes
	t := &space.tile
	*t = windowTile{
		// An input that is all padding has no elements to point to.
		input:   Floats(c.Input.Data[min(len(c.Input.Data), c.Input.Offset+group*c.Input.Strides[inputGroups]):]),
		weights: c.packed[panel*c.panelLen():], output: c.Output[product*c.cols+left:],
		cols: min(c.level.tileCols(), c.cols-left), resumes: c.Continue,
		aheadStep: min(cacheLine, int(math.Ceil(float64(termBytes)/max(1, block.passes)))),
	}
	// Tiles that never pause can all use the same stack.
	stackStep := 0
	if len(s.chunks) > 1 {
		stackStep = s.stackLen
	}
	stacks := reserve(&space.unfinished, s.stackLen+block.tiles*stackStep)
	for i := range s.chunks {
		chunk := &s.chunks[i]
		t.stack, t.ahead = stacks, chunk.termsEnd*termBytes
		for _, part := range block.parts {
			if chunk.runs != nil && chunk.runs[part.class] != nil {
				t.runs = chunk.runs[part.class]
			} else {
				space.runs = c.listRuns(space.runs, &s.classes[part.class], chunk.slabs)
				t.runs = space.runs
			}
			for rows := part.rows; len(rows) > 0; rows = rows[len(t.rows):] {
				t.rows = rows[:productTileHeight(len(rows))]
				if c.HalfPartials {
					c.computeHalfTile(t, space)
				} else {
					c.computeTile(t)
				}
				t.stack = t.stack[stackStep:]
			}
		}
	}
	*t = windowTile{} // The workspace must not keep the arrays alive.
}

func (c *convolver) computeTile(t *windowTile) {
	if c.depthwise {
		c.level.depthwiseTile(t)
	} else {
		c.level.convolveTile(t)
	}
}

// computeHalfTile takes one run at a time, to round the chains after each.
func (c *convolver) computeHalfTile(t *windowTile, space *workspace) {
	chains := reserve(&space.halves, stackSlot)[:len(t.rows)*t.cols]
	overflow := halfOverflow(c.NaNOnOverflow)
	var rows [tileRows]windowRow
	var run [1]termRun
	pass := *t
	pass.output, pass.rows, pass.runs = chains, rows[:len(t.rows)], run[:]
	for i, row := range t.rows {
		rows[i] = windowRow{row.input, i * t.cols}
		if t.resumes {
			copy(chains[i*t.cols:][:t.cols], t.output[row.output:])
		}
	}
	for _, next := range t.runs {
		run[0] = next
		run[0].chainEnd = chainEnd{then: chainFinishes}
		c.computeTile(&pass)
		c.level.roundHalf(chains, overflow)
		pass.resumes = next.then == chainGoesOn
		top := next.top
		for range next.adds {
			top -= stackSlot
			c.level.add(chains, chains, t.stack[top:])
			c.level.roundHalf(chains, overflow)
		}
		switch next.then {
		case chainWaits, chainPauses:
			copy(t.stack[top:], chains)
		case chainFinishes:
			for i, row := range t.rows {
				copy(t.output[row.output:][:t.cols], chains[i*t.cols:])
			}
		}
	}
}
