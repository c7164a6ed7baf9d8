package plan

import (
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// Product is G matmuls of [M, K] and [K, N].
type Product struct {
	G, M, K, N      int
	DType, Partials dtype.Type
	Proportion      float64 // of a tile that temporaries may take
}

// Split is a number of parts for each dimension of a product.
type Split struct{ G, M, K, N int }

func (s Split) parts() int { return s.G * s.M * s.K * s.N }

// MatMul is a product's plan. Each tile multiplies one block of each operand. Where K is split, the
// tiles that share a block of the result each add up one piece of it.
type MatMul struct {
	Product
	Machine
	Tiles  Split // in parallel
	Series Split // one after another, to keep temporaries small
	// Swapped streams the right operand's columns through the matrix unit, which holds the left operand.
	Swapped bool
	// PairsShareRight puts tiles with the same right block side by side, so that they share a bus.
	// Otherwise they share the left block.
	PairsShareRight bool

	Cycles, TemporaryBytes int // estimated
	amp                    cycles.AMP
}

// grains are the multiples in which M, K and N are split.
func (p *MatMul) grains() (m, k, n int) {
	if p.Swapped {
		return p.amp.Columns, p.amp.Inner, 1
	}
	return 1, p.amp.Inner, p.amp.Columns
}

// block is the size of the largest block in one slice.
func (p *MatMul) block() Split {
	grainM, grainK, grainN := p.grains()
	return Split{
		ceilDiv(p.G, p.Tiles.G*p.Series.G), largestPart(p.M, p.Tiles.M*p.Series.M, grainM),
		largestPart(p.K, p.Tiles.K*p.Series.K, grainK), largestPart(p.N, p.Tiles.N*p.Series.N, grainN),
	}
}

// VertexCycles is the time of one tile's block. The first into some partials also zeroes them.
func (p *MatMul) VertexCycles(b Split, first bool) int {
	if p.Swapped {
		b.M, b.N = b.N, b.M
	}
	return p.amp.Product(b.G, b.M, b.K, b.N, first)
}

// SlicingCycles is what a tile adds to a block's time in a plan that runs in series. The slices share their code, which
// names fixed addresses. So, as in poplibs, a tile copies its piece of each sliced operand there, and, after the last
// slice of K, its piece of the result away.
func (p *MatMul) SlicingCycles(b Split, last bool) (time int) {
	s, t := p.Series, p.Tiles
	copying := func(elements, tiles int, of dtype.Type) int {
		return cycles.Slice(p.VectorWidth(of)).Of(p.Target, ceilDiv(elements, tiles))
	}
	if s.G*s.M*s.K > 1 {
		time += copying(b.G*b.M*b.K, t.N, p.DType)
	}
	if s.G*s.K*s.N > 1 {
		time += copying(b.G*b.K*b.N, t.M, p.DType)
	}
	if s.G*s.M*s.N > 1 && last {
		time += copying(b.G*b.M*b.N, t.K, p.DType.Widened())
	}
	return time
}

// Reduces reports whether partials go through a second step, to be added up or cast.
func (p *MatMul) Reduces() bool { return p.Tiles.K > 1 || p.Partials != p.DType.Widened() }

// Tile is the tile that multiplies one block.
func (p *MatMul) Tile(g, m, k, n int) int {
	t := p.Tiles
	within := m*t.N + n
	if p.PairsShareRight {
		within = n*t.M + m
	}
	return p.Range.Begin + (g*t.K+k)*t.M*t.N + within
}

// Used is the tiles that multiply.
func (p *MatMul) Used() layout.Range {
	return layout.Range{Begin: p.Range.Begin, End: p.Range.Begin + p.Tiles.parts()}
}

// Cuts says where the blocks begin. Along G, M and N, block i is slice i / Tiles' and tile part
// i % Tiles'. Along K a tile's slices follow each other, so that slicing changes no sum:
// block i is tile part i / Series.K.
type Cuts struct {
	G, M, K, N []int
	Slabs      []int // the tiles' parts of K
}

// Cuts are the plan's blocks.
func (p *MatMul) Cuts() Cuts {
	grainM, grainK, grainN := p.grains()
	t, s := p.Tiles, p.Series
	slabs := layout.Cuts(p.K, t.K, grainK)
	return Cuts{
		G: layout.Cuts(p.G, t.G*s.G, 1), M: layout.Cuts(p.M, t.M*s.M, grainM),
		K: layout.Subdivide(slabs, s.K, grainK), N: layout.Cuts(p.N, t.N*s.N, grainN), Slabs: slabs,
	}
}

// batchedLayout lays out G matrices of blocks, one under the other.
func (p *MatMul) batchedLayout(
	spread func(rows, cols []int, tileOf func(i, j, piece int) int) *layout.Layout,
	groups, rows, cols []int, tileOf func(g, i, j, piece int) int,
) *layout.Layout {
	perMatrix, height := len(rows)-1, rows[len(rows)-1]
	cuts, part := []int{0}, make([]int, 0, p.G)
	for i := range len(groups) - 1 {
		for g := groups[i]; g < groups[i+1]; g++ {
			part = append(part, i%p.Tiles.G)
			for _, cut := range rows[1:] {
				cuts = append(cuts, g*height+cut)
			}
		}
	}
	return spread(cuts, cols, func(i, j, piece int) int { return tileOf(part[i/perMatrix], i%perMatrix, j, piece) })
}

// The fewest bytes of an operand's block that a tile stores, as in Poplar.
const leastLeftBytes, leastRightBytes = 128, 256

// owners is how many of the tiles that use a block may store a piece of it.
func (p *MatMul) owners(elements, users, leastBytes int) int {
	return max(1, min(users, elements*p.DType.Size()/leastBytes))
}

// operandSpread stores a block once, over the tiles that use it.
func (p *MatMul) operandSpread(rows, cols, users, leastBytes int) Spread {
	return spread(rows, cols, p.VectorWidth(p.DType), p.owners(rows*cols, users, leastBytes))
}

// LeftLayout is the layout that suits the left operand.
func (p *MatMul) LeftLayout() *layout.Layout {
	b, t, c := p.block(), p.Tiles, p.Cuts()
	s := p.operandSpread(b.M, b.K, t.N, leastLeftBytes)
	return p.batchedLayout(s.Layout, c.G, c.M, c.K, func(g, m, k, piece int) int {
		slice := m/t.M*p.Series.K + k%p.Series.K
		return p.Tile(g, m%t.M, k/p.Series.K, (piece+slice*s.Pieces())%t.N)
	})
}

// RightLayout is the layout that suits the right operand.
func (p *MatMul) RightLayout() *layout.Layout {
	b, t, c := p.block(), p.Tiles, p.Cuts()
	s := p.operandSpread(b.K, b.N, t.M, leastRightBytes)
	return p.batchedLayout(s.Layout, c.G, c.K, c.N, func(g, k, n, piece int) int {
		slice := n/t.N*p.Series.K + k%p.Series.K
		return p.Tile(g, (piece+slice*s.Pieces())%t.M, k/p.Series.K, n%t.N)
	})
}

// SumStages are the steps from the partials to the result. A single partial has one, which casts it.
func (p *MatMul) SumStages() SumStages { return p.appendSumStages(nil, p.block()) }

func (p *MatMul) appendSumStages(stages SumStages, b Split) SumStages {
	fanIns, apart := fanInsOf(p.Tiles.K), 1
	for _, fanIn := range fanIns.list() {
		s := spread(b.M, b.N, p.VectorWidth(p.DType.Widened()), fanIn)
		stages = append(stages, SumStage{FanIn: fanIn, Apart: apart, Spread: s})
		b.M, b.N, apart = ceilDiv(b.M, s.Rows), largestPart(b.N, s.Cols, s.Grain), apart*fanIn
	}
	return stages
}

// Granular reports whether the left and the right operand fill the matrix unit's blocks without padding.
func (p *MatMul) Granular() (left, right bool) {
	const heldGrain = 8 // the unit can also work with half its columns
	inner := p.K%p.amp.Inner == 0
	if p.Swapped {
		return inner && p.M%heldGrain == 0, inner
	}
	return inner, inner && p.N%heldGrain == 0
}

// ResultLayout leaves the result where the last step makes it.
func (p *MatMul) ResultLayout() *layout.Layout {
	c := p.Cuts()
	return p.batchedLayout(p.SumStages().Layout, c.G, c.M, c.N, func(g, m, n, piece int) int {
		return p.Tile(g, m%p.Tiles.M, piece, n%p.Tiles.N)
	})
}
