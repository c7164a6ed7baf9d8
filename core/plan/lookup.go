package plan

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"sync"

	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// Lookup is Indices rows taken from a table.
type Lookup struct {
	Rows, Cols, Indices int
	DType               dtype.Type
}

// Gather is a lookup's plan. A tile looks some of the indices up in one block of the table.
// Where the rows are split, a second stage picks each row from the tile that had it.
type Gather struct {
	Lookup
	Machine
	RowParts, ColParts, IndexParts int
	Grain                          int // of the columns
	FirstTile                      int // within the range

	// Scatter is how rows are added to the table, or nil if each piece of it is simply sent every index.
	Scatter *Scatter

	Cycles, TemporaryBytes int // estimated
}

const indexBytes = 4

// smallScatterBytes is what a scatter may send to a tile without its being worth a second superstep to send less.
const smallScatterBytes = 8 << 10

// columnGrain is the elements in a 32-bit word, which two tiles do not share.
func columnGrain(t dtype.Type) int { return max(1, 4/t.Size()) }

// PlanGather lists the quickest plans, the best first. Those whose memory fits come before the others.
func PlanGather(m Machine, l Lookup, keep int) []*Gather {
	// A large table must be spread nearly evenly, whatever that costs in time, since its gradient and its optimiser's
	// state lie as it does. It may be somewhat less even, if that saves more in temporaries than it costs.
	const smallShare = 4 << 10
	scatter := sync.OnceValue(func() *Scatter { return PlanScatter(m, l)[0] })
	mean, leanest := l.Rows*l.Cols*l.DType.Size()/m.Range.Len(), math.MaxInt
	for p := range candidates(m, l, scatter) {
		leanest = min(leanest, p.share()+p.TemporaryBytes)
	}
	even, bound := max(smallShare, mean*9/8), int(DefaultProportion*float64(m.BytesPerTile))
	excess := func(p *Gather) int {
		uneven := max(p.share()-max(even, mean*3/2), min(p.share()-even, p.share()+p.TemporaryBytes-leanest))
		return max(0, p.TemporaryBytes-bound) + max(0, uneven)
	}
	var best []*Gather
	for p := range candidates(m, l, scatter) {
		at := sort.Search(len(best), func(i int) bool { return cmp.Or(excess(p)-excess(best[i]), p.Cycles-best[i].Cycles) < 0 })
		if at < keep {
			best = slices.Insert(best[:min(len(best), keep-1)], at, new(*p))
		}
	}
	return best
}

// candidates yields the plans worth estimating, each in the place of the one before.
func candidates(m Machine, l Lookup, scatter func() *Scatter) iter.Seq[*Gather] {
	return func(yield func(*Gather) bool) {
		tiles, grain := m.Range.Len(), columnGrain(l.DType)
		p, byIndex := &Gather{Lookup: l, Machine: m, Grain: grain}, splits(l.Indices, tiles)
		for _, p.ColParts = range splits(ceilDiv(l.Cols, grain), tiles) {
			for _, p.RowParts = range splits(l.Rows, tiles/p.ColParts) {
				fitting, _ := slices.BinarySearch(byIndex, tiles/p.ColParts/p.RowParts+1)
				for _, p.IndexParts = range slices.Compact([]int{1, byIndex[fitting/2], byIndex[fitting-1]}) {
					p.estimate()
					p.chooseScatter(scatter)
					if !yield(p) {
						return
					}
				}
			}
		}
	}
}

// PlanSlice is the plan for one index: every tile holds all the rows of a few columns, so no data is
// exchanged. The first tile comes from a hash of the shape, so that small tensors do not pile up on tile 0.
func PlanSlice(m Machine, l Lookup) *Gather {
	p := &Gather{Lookup: l, Machine: m, RowParts: 1, IndexParts: 1, Grain: 1}
	p.ColParts = ceilDiv(l.Cols, ceilDiv(l.Cols, m.Range.Len()))
	p.FirstTile = key.Of("sliceable").Int(l.Rows, l.Cols).Below(m.Range.Len())
	p.estimate()
	return p
}

func (p *Gather) width() int { return largestPart(p.Cols, p.ColParts, p.Grain) }

func (p *Gather) blockBytes() int { return ceilDiv(p.Rows, p.RowParts) * p.width() * p.DType.Size() }

// share is the bytes of the table that a tile stores.
func (p *Gather) share() int { return p.blockBytes() / p.IndexParts }

// Words is the 32-bit words in so many elements.
func (p *Gather) Words(elements int) int { return ceilDiv(elements*p.DType.Size(), 4) }

// VertexCycles takes the indices to be spread evenly over the rows, since figures cannot depend on data.
func (p *Gather) VertexCycles(indices, cols int) int {
	hits := ceilDiv(indices, p.RowParts)
	return cycles.Gather(p.Target, hits, indices-hits, p.Words(cols))
}

func (p *Gather) estimate() {
	indices := ceilDiv(p.Indices, p.IndexParts)
	received := indices*indexBytes + p.blockBytes() - p.share()
	p.Cycles, p.TemporaryBytes = p.exchange(received)+p.VertexCycles(indices, p.width()), received
	if p.RowParts > 1 {
		partials := indices * p.width() * p.DType.Size()
		p.Cycles += p.exchange(partials) + cycles.Shared(p.Target, cycles.ReduceRows(p.RowParts, ceilDiv(indices*p.width(), p.RowParts), p.VectorWidth(p.DType)))
		p.TemporaryBytes = partials + max(received, partials)
	}
}

// chooseScatter decides how the gradient goes, and counts its temporaries. The simple way brings every index, and
// its row, to each piece of the table.
func (p *Gather) chooseScatter(splitting func() *Scatter) {
	piece := ceilDiv(p.width(), min(p.IndexParts, ceilDiv(p.width(), p.Grain)))
	bytes := p.Indices * (indexBytes + piece*p.DType.Size())
	p.Scatter = nil
	if bytes > smallScatterBytes && splitting().TemporaryBytes < bytes*3/4 {
		p.Scatter = splitting()
		bytes = p.Scatter.TemporaryBytes
	}
	p.TemporaryBytes = max(p.TemporaryBytes, bytes)
}

// Tile is the tile of one block of the table and one part of the indices.
func (p *Gather) Tile(row, col, index int) int {
	return p.Range.Begin + (p.FirstTile+(row*p.ColParts+col)*p.IndexParts+index)%p.Range.Len()
}

// Cuts are where the parts of the rows, the columns and the indices begin.
func (p *Gather) Cuts() (rows, cols, indices []int) {
	return layout.Cuts(p.Rows, p.RowParts, 1), layout.Cuts(p.Cols, p.ColParts, p.Grain), layout.Cuts(p.Indices, p.IndexParts, 1)
}

// TableLayout is the sliceable layout: each block stored once over the tiles that use it, by columns first.
func (p *Gather) TableLayout() *layout.Layout {
	rows, cols, _ := p.Cuts()
	s := Spread{Cols: min(p.IndexParts, ceilDiv(p.width(), p.Grain)), Grain: p.Grain}
	s.Rows = p.IndexParts / s.Cols
	return s.Layout(rows, cols, p.Tile)
}

// ResultSpread is how the tiles that share a block of the result divide it.
func (p *Gather) ResultSpread() Spread {
	return spread(ceilDiv(p.Indices, p.IndexParts), p.width(), p.Grain, p.RowParts)
}

// ResultLayout leaves the result where the last stage makes it.
func (p *Gather) ResultLayout() *layout.Layout {
	_, cols, indices := p.Cuts()
	return p.ResultSpread().Layout(indices, cols, func(index, col, piece int) int { return p.Tile(piece, col, index) })
}
