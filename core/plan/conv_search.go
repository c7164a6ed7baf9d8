package plan

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"frepl/ipu/cycles"
)

const (
	// convShortlist is how many of each method's quickest splits are tried in series, where they do not fit whole.
	convShortlist = 12
	// If the best of them needs more than fewSlices, quite another split may do better, so a longer list is tried.
	fewSlices, longConvShortlist = 8, 400
	// maxConvSeries bounds the slices of one convolution, each of which has its own steps.
	maxConvSeries = 64
)

// PlanConv lists the quickest plans whose temporaries keep to the bound, the best first. If none does, it lists
// those that come nearest. The runners-up include the best of each method before any method's second best.
func PlanConv(m Machine, c Convolution, keep int) []*Conv {
	plan := Conv{Convolution: c, Machine: m, sizes: c.Sizes(), amp: cycles.NewAMP(m.Target, c.DType, c.Partials)}
	for d, axis := range c.Axes {
		plan.outputSteps[d] = axis.OutputStep()
	}
	plans := plan.search(convShortlist, keep)
	if best := plans[0]; best.Series.Product(0, ConvDims) > fewSlices && best.Proportion > 0 {
		return plan.search(longConvShortlist, keep)
	}
	return plans
}

func (p *Conv) search(shortlist, keep int) []*Conv {
	var leaders, others []*Conv
	for _, method := range p.methods() {
		p.useMethod(method)
		plans := p.quickestSplits(shortlist)
		for _, candidate := range plans {
			candidate.sliceToFit()
		}
		slices.SortStableFunc(plans, compareConvs)
		leaders, others = append(leaders, plans[0]), append(others, plans[1:]...)
	}
	slices.SortStableFunc(leaders, compareConvs)
	slices.SortStableFunc(others, compareConvs)
	plans := append(leaders, others...)
	plans = plans[:min(keep, len(plans))]
	slices.SortStableFunc(plans, compareConvs)
	return plans
}

func (p *Conv) excess() int { return max(0, p.TemporaryBytes-p.Bound()) }

func compareConvs(a, b *Conv) int {
	return cmp.Or(a.excess()-b.excess(), a.Cycles-b.Cycles, a.Used().Len()-b.Used().Len())
}

// jointSplit is a split of four neighbouring dimensions: the batch and the field, or the input channels and the kernel.
type jointSplit struct {
	parts, sizes     [4]int
	tiles            int
	cycles, elements int // of a sample block, to compare it with other splits of the same dimensions
}

// worthwhileSplits lists the splits of the four dimensions from first on, by their number of tiles. It leaves out
// those that are neither quicker to compute, nor need less data, than one on fewer tiles. This is what keeps the
// search short: it never goes through all the combinations of ten dimensions.
func (p *Conv) worthwhileSplits(first int) []jointSplit {
	tiles := p.Range.Len()
	choices := make([][]int, 4)
	for i := range choices {
		choices[i] = thinSplits(p.sizes[first+i], p.grains[first+i], tiles)
	}
	var all []jointSplit
	var split jointSplit
	block := p.sampleBlock()
	eachCombination(choices, split.parts[:], tiles, func() {
		split.tiles = 1
		for i, parts := range split.parts {
			split.sizes[i] = largestPart(p.sizes[first+i], parts, p.grains[first+i])
			split.tiles *= parts
		}
		if first == ConvInputs && !reducesWell(split.tiles) {
			return
		}
		copy(block[first:], split.sizes[:])
		split.cycles = p.VertexCycles(&block)
		split.elements = p.inputElements(&block) + weightElements(&block)
		all = append(all, split)
	})
	return unbeaten(all, tiles)
}

// sampleBlock has one grain of groups, two of output channels, and all of the other dimensions.
func (p *Conv) sampleBlock() ConvSplit {
	block := p.sizes
	block[ConvGroups] = min(p.Groups, p.grains[ConvGroups])
	block[ConvOutputs] = min(p.OutChannels, 2*p.amp.Columns)
	return block
}

// unbeaten keeps the splits that set a record in cycles or in elements, as the number of tiles goes up.
// Even numbers have records of their own, since only whole pairs of tiles share a bus.
func unbeaten(all []jointSplit, tiles int) []jointSplit {
	const worthwhile = 0.985 // of the record so far
	quickest, smallest := make([]*jointSplit, tiles+1), make([]*jointSplit, tiles+1)
	// Of equal splits the last wins, which cuts the outer dimensions. Its longer rows take fewer messages.
	for i := range all {
		s := &all[i]
		if best := quickest[s.tiles]; best == nil || cmp.Or(s.cycles-best.cycles, s.elements-best.elements) <= 0 {
			quickest[s.tiles] = s
		}
		if best := smallest[s.tiles]; best == nil || cmp.Or(s.elements-best.elements, s.cycles-best.cycles) <= 0 {
			smallest[s.tiles] = s
		}
	}
	var kept []jointSplit
	leastCycles := [2]float64{math.Inf(1), math.Inf(1)}
	leastElements := [2]float64{math.Inf(1), math.Inf(1)}
	for n := range quickest {
		for _, s := range [...]*jointSplit{quickest[n], smallest[n]} {
			if s == nil || float64(s.cycles) >= worthwhile*leastCycles[n%2] &&
				float64(s.elements) >= worthwhile*leastElements[n%2] {
				continue
			}
			kept = append(kept, *s)
			for parity := n % 2; parity < 2; parity++ {
				leastCycles[parity] = min(leastCycles[parity], float64(s.cycles))
				leastElements[parity] = min(leastElements[parity], float64(s.elements))
			}
		}
	}
	return kept
}

// quickestSplits searches the parallel splits for the present method.
func (p *Conv) quickestSplits(shortlist int) []*Conv {
	p.Tiles, p.Series = unsplit(), unsplit()
	tiles, block := p.Range.Len(), p.sizes
	byPixels, byTerms := p.worthwhileSplits(ConvBatch), p.worthwhileSplits(ConvInputs)
	outputGrains := ceilDiv(p.OutChannels, p.grains[ConvOutputs])
	byOutputs := withEven(thinSplits(outputGrains, 1, tiles), outputGrains)
	quickest := make([]*Conv, 0, shortlist)
	// Splitting the groups costs no exchange, so the good plans come early, and prune the rest.
	for _, p.Tiles[ConvGroups] = range slices.Backward(thinSplits(p.Groups, p.grains[ConvGroups], tiles)) {
		block[ConvGroups] = largestPart(p.Groups, p.Tiles[ConvGroups], p.grains[ConvGroups])
		for _, terms := range byTerms {
			copy(p.Tiles[ConvInputs:], terms.parts[:])
			copy(block[ConvInputs:], terms.sizes[:])
			for _, p.Tiles[ConvOutputs] = range byOutputs {
				left := tiles / p.Tiles.Product(ConvGroups, ConvDims)
				if left == 0 {
					break
				}
				block[ConvOutputs] = largestPart(p.OutChannels, p.Tiles[ConvOutputs], p.grains[ConvOutputs])
				fitting := sort.Search(len(byPixels), func(i int) bool { return byPixels[i].tiles > left })
				quickest = p.tryPixelSplits(byPixels[:fitting], &block, quickest)
			}
		}
	}
	return quickest
}

// tryPixelSplits goes from the most tiles to fewer, until the plans are well behind the shortlist.
// That is full when it reaches its capacity.
func (p *Conv) tryPixelSplits(splits []jointSplit, block *ConvSplit, quickest []*Conv) []*Conv {
	for _, pixels := range slices.Backward(splits) {
		copy(p.Tiles[:], pixels.parts[:])
		copy(block[:], pixels.sizes[:])
		full, cutoff := len(quickest) == cap(quickest), math.MaxInt/2
		if full {
			cutoff = quickest[len(quickest)-1].Cycles
		}
		// Keeping within one IPU can make up for fewer tiles.
		mayStop := p.linkCycles() == 0
		if mayStop && p.leastCycles(block, p.Depth()) > cutoff {
			break
		}
		p.estimate(block)
		if mayStop && p.Cycles > cutoff+cutoff/6 {
			break
		}
		if p.Cycles >= cutoff {
			continue
		}
		var slot *Conv
		if full {
			slot, quickest = quickest[len(quickest)-1], quickest[:len(quickest)-1]
		} else {
			slot = new(Conv)
		}
		*slot = *p
		at := sort.Search(len(quickest), func(i int) bool { return quickest[i].Cycles > p.Cycles })
		quickest = slices.Insert(quickest, at, slot)
	}
	return quickest
}

// sliceToFit adds slices, each time along the dimension that saves the most bytes for its cycles, until the
// temporaries keep to the bound or cannot shrink.
func (p *Conv) sliceToFit() {
	for p.excess() > 0 {
		best, bestGain := *p, 0.0
		for _, d := range [...]int{ConvOutputs, ConvInputs, ConvBatch} {
			trial, ok := p.withMoreSlices(d)
			gain := float64(p.excess()-trial.excess()) / float64(max(1, trial.Cycles-p.Cycles))
			if ok && gain > bestGain {
				best, bestGain = trial, gain
			}
		}
		if bestGain == 0 {
			return
		}
		*p = best
	}
}

// withMoreSlices takes the fewest further slices of a dimension that make its block smaller, if there are any.
func (p *Conv) withMoreSlices(d int) (trial Conv, ok bool) {
	trial = *p
	for size := p.largestBlock()[d]; ; {
		trial.Series[d]++
		if trial.Series.Product(0, ConvDims) > maxConvSeries {
			return trial, false
		}
		if block := trial.largestBlock(); block[d] < size {
			trial.estimate(&block)
			return trial, true
		}
	}
}
