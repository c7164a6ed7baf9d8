package plan

import (
	"cmp"
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/window"
)

// The dimensions of a pool's result, in the order of memory. Field stands for three.
const (
	PoolBatch    = 0
	PoolField    = PoolBatch + 1
	PoolChannels = PoolField + window.MaxAxes
	PoolDims     = PoolChannels + 1
)

// PoolSplit is a number for each of those dimensions.
type PoolSplit [PoolDims]int

// Pooling is an op that makes each channel of each pixel from a window of the same channel.
type Pooling struct {
	Sizes        PoolSplit // of the result
	ChannelGrain int
	// Cost gives a block's compute cycles, and the bytes that its tile receives.
	Cost func(block PoolSplit) (cycles, bytes int)
}

// Pool is a pool's plan. Each tile makes one block of the result. As in poplibs, a window is never split.
type Pool struct {
	Pooling
	Machine
	Tiles                  PoolSplit
	Cycles, TemporaryBytes int // estimated
}

func (p *Pool) grain(d int) int {
	if d == PoolChannels {
		return p.ChannelGrain
	}
	return 1
}

// PlanPool lists the quickest plans, the best first.
func PlanPool(m Machine, pooling Pooling, keep int) []*Pool {
	p, tiles := Pool{Pooling: pooling, Machine: m}, m.Range.Len()
	choices := make([][]int, PoolDims)
	for d := range choices {
		choices[d] = thinSplits(p.Sizes[d], p.grain(d), tiles)
	}
	var best []*Pool
	compare := func(a, b *Pool) int { return cmp.Or(a.Cycles-b.Cycles, a.Used().Len()-b.Used().Len()) }
	eachCombination(choices, p.Tiles[:], tiles, func() {
		var block PoolSplit
		for d := range block {
			block[d] = largestPart(p.Sizes[d], p.Tiles[d], p.grain(d))
		}
		p.Cycles, p.TemporaryBytes = p.Cost(block)
		p.Cycles += m.exchangeWithin(p.Used().Len(), p.TemporaryBytes)
		if at, _ := slices.BinarySearchFunc(best, &p, compare); at < keep {
			best = slices.Insert(best, at, new(p))
			best = best[:min(keep, len(best))]
		}
	})
	return best
}

// TileStep says how many tiles apart the neighbouring parts of a dimension lie.
func (p *Pool) TileStep(d int) int {
	step := 1
	for _, parts := range p.Tiles[d+1:] {
		step *= parts
	}
	return step
}

// Used is the tiles that compute.
func (p *Pool) Used() layout.Range {
	return layout.Range{Begin: p.Range.Begin, End: p.Range.Begin + p.Tiles[0]*p.TileStep(0)}
}

// Cuts says where a dimension's blocks begin.
func (p *Pool) Cuts(d int) []int { return layout.Cuts(p.Sizes[d], p.Tiles[d], p.grain(d)) }

// ResultLayout leaves each block on the tile that makes it.
func (p *Pool) ResultLayout() *layout.Layout {
	grid := boxGrid{firstTile: p.Range.Begin, pieceTiles: []int{0}}
	for d := range PoolDims {
		grid.dims = append(grid.dims, stretchesOf(p.Cuts(d), func(block int) int { return block * p.TileStep(d) }))
	}
	return grid.layout(PoolChannels)
}
