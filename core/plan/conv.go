package plan

import (
	"slices"

	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/window"
)

// Convolution is what one pass of a convolution computes. The passes for its gradients are convolutions too.
type Convolution struct {
	Groups, Batch           int
	InChannels, OutChannels int // of one group
	Axes                    [window.MaxAxes]window.Axis
	DType, Partials         dtype.Type
	Proportion              float64 // of a tile that temporaries may take
}

// The dimensions that a convolution can be split along. First come those of its result, in the order of
// memory, and then those that it sums over. Field and kernel each stand for three.
const (
	ConvBatch      = 0
	ConvField      = ConvBatch + 1
	ConvGroups     = ConvField + window.MaxAxes
	ConvOutputs    = ConvGroups + 1
	ConvInputs     = ConvOutputs + 1
	ConvKernel     = ConvInputs + 1
	ConvDims       = ConvKernel + window.MaxAxes
	ConvResultDims = ConvInputs
)

// ConvSplit is a number for each of those dimensions.
type ConvSplit [ConvDims]int

func unsplit() ConvSplit { return ConvSplit{1, 1, 1, 1, 1, 1, 1, 1, 1, 1} }

// Product multiplies the numbers of the dimensions from begin up to end.
func (s *ConvSplit) Product(begin, end int) int {
	product := 1
	for _, n := range s[begin:end] {
		product *= n
	}
	return product
}

// Sizes is the length of each dimension.
func (c *Convolution) Sizes() ConvSplit {
	sizes := ConvSplit{ConvBatch: c.Batch, ConvGroups: c.Groups, ConvOutputs: c.OutChannels, ConvInputs: c.InChannels}
	for d, axis := range c.Axes {
		sizes[ConvField+d], sizes[ConvKernel+d] = axis.Out, axis.Kernel
	}
	return sizes
}

// Conv is a convolution's plan. Each tile convolves one block of the input, with its halo, with one block of the
// weights. Where the input channels or the kernel are split, the tiles that share a block of the result add it up.
type Conv struct {
	Convolution
	Machine
	ConvMethod
	Tiles  ConvSplit // in parallel
	Series ConvSplit // one after another, to keep temporaries small: only the batch and the channels
	// PairsShareWeights puts tiles with the same weights side by side, so that they share a bus.
	// Otherwise they share the input.
	PairsShareWeights bool

	Cycles, TemporaryBytes int // estimated

	sizes, grains ConvSplit
	outputSteps   [window.MaxAxes]int
	amp           cycles.AMP
}

// Bound is the bytes that the convolution's temporaries may take on a tile.
func (p *Conv) Bound() int { return int(p.Proportion * float64(p.BytesPerTile)) }

// ChannelBlock is how many input channels a sum takes through all the taps before it goes on to the next.
// Where a tile has fewer channels than taps in a row, it sums row by row instead.
func (p *Conv) ChannelBlock() int {
	const block, row = 16, ConvDims - 1
	if ceilDiv(p.InChannels, p.Tiles[ConvInputs]) <= ceilDiv(p.sizes[row], p.Tiles[row]) {
		return 1
	}
	return block
}

// Depth is the number of tiles that share each sum.
func (p *Conv) Depth() int { return p.Tiles.Product(ConvInputs, ConvDims) }

// Reduces reports whether partials go through further steps, to be added up or cast.
func (p *Conv) Reduces() bool { return p.Depth() > 1 || p.Partials != p.DType.Widened() }

// Used is the tiles that convolve.
func (p *Conv) Used() layout.Range {
	return layout.Range{Begin: p.Range.Begin, End: p.Range.Begin + p.Tiles.Product(0, ConvDims)}
}

// TileSteps says how many tiles apart the neighbouring parts of each dimension lie.
func (p *Conv) TileSteps() ConvSplit {
	pixels := []int{ConvBatch, ConvField, ConvField + 1, ConvField + 2}
	terms := []int{ConvInputs, ConvKernel, ConvKernel + 1, ConvKernel + 2, ConvGroups}
	outputs := []int{ConvOutputs}
	slowestFirst := slices.Concat(terms, pixels, outputs)
	if p.sharesOutPixels() {
		slowestFirst = slices.Concat(pixels, terms, outputs)
	} else if p.PairsShareWeights {
		slowestFirst = slices.Concat(terms, outputs, pixels)
	}
	var steps ConvSplit
	step := 1
	for _, d := range slices.Backward(slowestFirst) {
		steps[d] = step
		step *= p.Tiles[d]
	}
	return steps
}

// ipus is the first and the last IPU that the plan uses.
func (p *Conv) ipus() (first, last int) {
	used := p.Used()
	return used.Begin / p.TilesPerIPU, (used.End - 1) / p.TilesPerIPU
}

// sharesOutPixels says that each of several IPUs takes some pixels, and the weights cross the links. If the
// weights are the larger, each takes some terms of the sums instead, and the partials cross.
func (p *Conv) sharesOutPixels() bool {
	first, last := p.ipus()
	return first < last && weightElements(&p.sizes) <= p.sizes.Product(0, ConvResultDims)
}

// TileOffsets lists what each choice of parts of some dimensions adds to a tile's number, in row-major order.
func (p *Conv) TileOffsets(dims ...int) []int {
	offsets, steps := []int{0}, p.TileSteps()
	for _, d := range dims {
		var finer []int
		for _, offset := range offsets {
			for part := range p.Tiles[d] {
				finer = append(finer, offset+part*steps[d])
			}
		}
		offsets = finer
	}
	return offsets
}

// SumOffsets is TileOffsets for the tiles that share a sum, in the order of their terms.
func (p *Conv) SumOffsets() []int {
	return p.TileOffsets(ConvInputs, ConvKernel, ConvKernel+1, ConvKernel+2)
}

// Cuts says where a dimension's blocks begin. Block i is tile part i % Tiles[d] of slice i / Tiles[d].
// The input channels differ: these are the cuts between tiles, which InputSlices cuts further.
func (p *Conv) Cuts(d int) []int {
	if d == ConvInputs {
		return layout.Cuts(p.sizes[d], p.Tiles[d], p.grains[d])
	}
	return layout.Cuts(p.sizes[d], p.Tiles[d]*p.Series[d], p.grains[d])
}

// InputSlices cuts each tile's input channels into its slices. They follow each other, so slicing changes no sum.
func (p *Conv) InputSlices() []int {
	return layout.Subdivide(p.Cuts(ConvInputs), p.Series[ConvInputs], p.ChannelBlock())
}

// largestBlock is the size of the largest block in one slice.
func (p *Conv) largestBlock() ConvSplit {
	var block ConvSplit
	for d := range block {
		block[d] = largestPart(p.sizes[d], p.Tiles[d]*p.Series[d], p.grains[d])
	}
	ofTile := largestPart(p.InChannels, p.Tiles[ConvInputs], p.grains[ConvInputs])
	block[ConvInputs] = largestPart(ofTile, p.Series[ConvInputs], p.ChannelBlock())
	return block
}
