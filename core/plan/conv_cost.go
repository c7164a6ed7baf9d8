package plan

import (
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
)

// estimate follows the steps that the plan is lowered to, given its largest block. As in poplibs, it expects
// the operands to lie on other tiles: the input is usually another layer's result.
func (p *Conv) estimate(block *ConvSplit) {
	input, weights := p.inputElements(block)*p.DType.Size(), weightElements(block)*p.DType.Size()
	if p.Target.Tiles == 1 {
		input, weights = 0, 0
	}
	slice := p.Series[ConvInputs] * (p.fetchCycles(input, weights) + p.VertexCycles(block))
	p.TemporaryBytes = input + weights + p.ScratchElements(block)*p.DType.Size()
	if p.Reduces() {
		results := block.Product(0, ConvResultDims)
		reduce, buffers := p.reduction(results)
		slice += reduce
		p.TemporaryBytes = results*p.Partials.Size() + max(p.TemporaryBytes, buffers)
	}
	p.Cycles = slice*p.Series.Product(0, ConvResultDims) + p.linkCycles()
}

// fetchCycles is the exchange of a block's bytes. It also chooses the operand that neighbours share.
func (p *Conv) fetchCycles(input, weights int) int {
	saved := func(bytes, users int) int {
		if users%2 != 0 || p.Range.Begin%2 != 0 {
			return 0
		}
		return bytes / 2
	}
	ofInput := saved(input, p.Tiles[ConvOutputs])
	ofWeights := saved(weights, p.Tiles.Product(0, ConvGroups))
	if p.sharesOutPixels() {
		ofWeights = 0
	}
	p.PairsShareWeights = ofWeights > ofInput
	return p.exchangeWithin(p.Tiles.Product(0, ConvDims), input+weights-max(ofInput, ofWeights))
}

// reduction is the time to add up a block's partials, and the bytes that this takes besides them.
func (p *Conv) reduction(results int) (time, bytes int) {
	stage := func(fanIn int, to dtype.Type) {
		results = min(results, max(ceilDiv(results, fanIn), p.VectorWidth(p.DType.Widened())))
		received := results * (fanIn - 1) * p.Partials.Size()
		time += p.exchange(received) + cycles.SumPartials(p.Target, fanIn, results, p.Partials, to)
		bytes = max(bytes, received+results*p.Partials.Size())
	}
	fanIns := fanInsOf(p.Depth())
	for _, fanIn := range fanIns.all[:fanIns.stages-1] {
		stage(fanIn, p.Partials)
	}
	stage(fanIns.all[fanIns.stages-1], p.DType.Widened())
	return time, bytes
}

// linkCycles is a rough charge for a plan that reaches over several IPUs. The smaller of the weights and the
// partials cross the links. So does the input, if the dimensions that the IPUs share out have too few parts.
func (p *Conv) linkCycles() int {
	first, last := p.ipus()
	if first == last {
		return 0
	}
	parts, bytes := p.Depth(), p.sizes.Product(0, ConvResultDims)*p.Partials.Size()
	if p.sharesOutPixels() {
		parts, bytes = p.Tiles.Product(0, ConvGroups), weightElements(&p.sizes)*p.DType.Size()
	}
	if parts%(last-first+1) != 0 {
		bytes += p.inputElements(&p.sizes) * p.DType.Size() / parts
	}
	return p.Series.Product(0, ConvDims)*p.ExternalSyncCycles + p.LinkCycles(bytes, p.Route(first, last))
}

// leastCycles is a quick bound below the estimate of a block. It only grows as the block does.
func (p *Conv) leastCycles(block *ConvSplit, depth int) int {
	results := block.Product(0, ConvResultDims)
	terms := results * block.Product(ConvInputs, ConvDims)
	if !p.Expanded {
		// The others skip padding and gaps.
		terms = results * block[ConvInputs]
	}
	bytes := weightElements(block)*p.DType.Size()/2 + results*p.Partials.Size()*min(1, depth-1)/2
	if p.Target.Tiles == 1 {
		bytes = 0
	}
	return terms/p.peakRate() + bytes/p.ExchangeBytes
}
