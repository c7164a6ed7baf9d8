package plan

import (
	"cmp"
	"math"
	"slices"

	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// Scatter is a plan for adding rows to a table that splits the indices, as poplibs does. Each tile adds some of the
// rows into its own partials for one block of the table. The tiles that share a block then add their partials to it.
type Scatter struct {
	Lookup
	Machine
	RowParts, ColParts, IndexParts int
	Grain                          int // of the columns

	Cycles, TemporaryBytes int // estimated
}

// PlanScatter lists plans, the best first. Memory comes before time, as it does in poplibs: the plans
// that need little more than the least come first, and the quickest of them wins.
func PlanScatter(m Machine, l Lookup) []*Scatter {
	tiles, grain, leanest := m.Range.Len(), columnGrain(l.DType), math.MaxInt
	var plans []*Scatter
	for _, colParts := range splits(ceilDiv(l.Cols, grain), tiles) {
		for _, rowParts := range splits(l.Rows, tiles/colParts) {
			p := &Scatter{
				Lookup: l, Machine: m, Grain: grain,
				RowParts: rowParts, ColParts: colParts, IndexParts: min(l.Indices, tiles/colParts/rowParts),
			}
			p.estimate()
			plans = append(plans, p)
			leanest = min(leanest, p.TemporaryBytes)
		}
	}
	excess := func(p *Scatter) int { return max(0, p.TemporaryBytes-leanest*5/4) }
	slices.SortStableFunc(plans, func(a, b *Scatter) int { return cmp.Or(excess(a)-excess(b), a.Cycles-b.Cycles) })
	return plans
}

// Partials is the type that rows are added up in.
func (p *Scatter) Partials() dtype.Type {
	if p.DType.IsFloat() {
		return dtype.Float32
	}
	return p.DType
}

func (p *Scatter) height() int { return ceilDiv(p.Rows, p.RowParts) }
func (p *Scatter) width() int  { return largestPart(p.Cols, p.ColParts, p.Grain) }

// Spread is how the tiles that share a block of the table divide it, to add up its partials.
func (p *Scatter) Spread() Spread { return spread(p.height(), p.width(), p.Grain, p.IndexParts) }

// AddCycles is the time to zero a block of partials and add to it. It takes the indices to be spread evenly.
func (p *Scatter) AddCycles(indices, rows, cols int) int {
	hits, words := ceilDiv(indices, p.RowParts), ceilDiv(cols*p.Partials().Size(), 4)
	zeroing := cycles.Fill(p.VectorWidth(p.Partials())).Of(p.Target, rows*cols)
	return zeroing + cycles.ScatterAdd(p.Target, hits, indices-hits, words)
}

// SumCycles is the time to add their partials to n elements of the table.
func (p *Scatter) SumCycles(n int) int {
	return cycles.SumPartials(p.Target, p.IndexParts+1, n, p.Partials(), p.DType)
}

func (p *Scatter) estimate() {
	indices, piece := ceilDiv(p.Indices, p.IndexParts), p.Spread().largest(p.height(), p.width())
	forAdding := indices * (indexBytes + p.width()*p.DType.Size())
	forSumming := piece * (p.IndexParts*p.Partials().Size() + 2*p.DType.Size())
	p.TemporaryBytes = p.height()*p.width()*p.Partials().Size() + max(forAdding, forSumming)
	p.Cycles = p.exchange(forAdding) + p.AddCycles(indices, p.height(), p.width()) +
		p.exchange(forSumming) + p.SumCycles(piece)
}

// Tile is the tile of one block of the table and one part of the indices.
func (p *Scatter) Tile(row, col, index int) int {
	return p.Range.Begin + (row*p.ColParts+col)*p.IndexParts + index
}

// Cuts are where the parts of the rows, the columns and the indices begin.
func (p *Scatter) Cuts() (rows, cols, indices []int) {
	return layout.Cuts(p.Rows, p.RowParts, 1), layout.Cuts(p.Cols, p.ColParts, p.Grain),
		layout.Cuts(p.Indices, p.IndexParts, 1)
}
