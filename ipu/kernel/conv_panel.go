package kernel

import (
	"slices"

	"frepl/ipu/window"
)

// panelDepth is how many terms' weights are packed at a time, to stay in the second-level cache.
// A single slab that is deeper is packed whole.
const panelDepth = 1200

// panel is one thread's task: some columns of one product, for a share of its rows.
type panel struct {
	*convolver
	space         *workspace
	output        []float32
	product       int
	left, width   int
	share, shares int

	// The packed weights are [channels, taps…, columns], for the terms in packed.
	packed        Slab
	channelStride int
	tapStrides    [window.MaxAxes]int
}

func (p *panel) compute(slabs []Slab) {
	t := windowTile{output: p.output[p.product*p.cols+p.left:], cols: p.width, runs: p.space.runs, resumes: p.Continue}
	group := p.product
	if p.depthwise {
		group = p.left
	}
	// An input that is all padding has no elements to point to.
	t.input = Floats(p.Input.Data[min(len(p.Input.Data), p.Input.Offset+group*p.Input.Strides[inputGroups]):])
	for done := 0; done < len(slabs); {
		count := p.pack(&t, slabs[done:])
		for i := range p.classes {
			p.computeClass(&t, &p.classes[i], slabs[done:done+count], done > 0)
		}
		done += count
	}
	p.space.runs = t.runs
}

// pack copies the weights of the first few slabs, and says how many those are.
func (p *panel) pack(t *windowTile, slabs []Slab) (count int) {
	p.packed = slabs[0]
	for count = 1; count < len(slabs) && p.packed.and(slabs[count]).terms() <= panelDepth; count++ {
		p.packed = p.packed.and(slabs[count])
	}
	source := p.Weights.Strides
	productStride, colStride := source[weightGroups], source[weightOutputs]
	if p.depthwise {
		productStride, colStride = colStride, productStride
	}
	from := p.Weights
	from.Offset += p.product*productStride + p.left*colStride + p.packed.Channels.Begin*source[weightChannels]
	from.Shape = []int{p.packed.Channels.Len(), 0, 0, 0, p.width}
	from.Strides = append(slices.Clone(source[weightChannels:]), colStride)
	p.channelStride = roundUp(p.width, p.level.lanes())
	for d := window.MaxAxes - 1; d >= 0; d-- {
		taps := p.packed.Taps[d]
		from.Shape[1+d] = taps.Len()
		from.Offset += taps.Begin * source[weightsKernel+d]
		p.tapStrides[d] = p.channelStride
		p.channelStride *= taps.Len()
	}
	t.weights = reserve(&p.space.b, p.packed.Channels.Len()*p.channelStride)
	strides := []int{p.channelStride, p.tapStrides[0], p.tapStrides[1], p.tapStrides[2], 1}
	p.level.copy(nil, Strided{Data: Words(t.weights), Shape: from.Shape, Strides: strides}, from)
	return count
}

// and is the smallest slab that holds both.
func (s Slab) and(other Slab) Slab {
	s.Channels = s.Channels.And(other.Channels)
	for d := range s.Taps {
		s.Taps[d] = s.Taps[d].And(other.Taps[d])
	}
	return s
}

func (p *panel) computeClass(t *windowTile, class *outputClass, slabs []Slab, adds bool) {
	tiles := ceilDiv(len(class.rows), tileRows)
	begin, end := p.share*tiles/p.shares*tileRows, (p.share+1)*tiles/p.shares*tileRows
	rows := class.rows[begin:min(end, len(class.rows))]
	if len(rows) == 0 {
		return
	}
	p.listRuns(t, class, slabs)
	for len(rows) > 0 {
		height := productTileHeight(len(rows))
		t.rows, t.adds, rows = rows[:height], adds, rows[height:]
		if p.HalfPartials {
			p.computeHalfTile(t)
		} else {
			p.computeTile(t)
		}
	}
}

func (p *panel) computeTile(t *windowTile) {
	if p.depthwise {
		p.level.depthwiseTile(t)
	} else {
		p.level.convolveTile(t)
	}
}

// computeHalfTile takes one run at a time, to round the chains after each.
func (p *panel) computeHalfTile(t *windowTile) {
	chains := reserve(&p.space.halves, tileRows*maxTileCols)[:len(t.rows)*t.cols]
	overflow := halfOverflow(p.NaNOnOverflow)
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
		run[0].endsChain, pass.adds = true, false
		p.computeTile(&pass)
		p.level.roundHalf(chains, overflow)
		pass.resumes = !next.endsChain
		if pass.resumes {
			continue
		}
		for i, row := range t.rows {
			chain, total := chains[i*t.cols:][:t.cols], t.output[row.output:][:t.cols]
			if t.adds {
				p.level.add(chain, chain, total)
				p.level.roundHalf(chain, overflow)
			}
			copy(total, chain)
		}
		t.adds = true
	}
}
