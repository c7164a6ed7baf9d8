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
// tiles that share a block of the result each add up one piece of it. A product whose temporaries are too large
// runs in slices, one after another.
//
// This file has the plan's blocks and layouts. matmul_cost.go estimates a plan, and matmul_search.go finds the best.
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
		G: ceilDiv(p.G, p.Tiles.G*p.Series.G),
		M: largestPart(p.M, p.Tiles.M*p.Series.M, grainM),
		K: largestPart(p.K, p.Tiles.K*p.Series.K, grainK),
		N: largestPart(p.N, p.Tiles.N*p.Series.N, grainN),
	}
}

// VertexCycles is the time to multiply one block on a tile. The first slice of K also zeroes the partials.
func (p *MatMul) VertexCycles(b Split, first bool) int {
	if p.Swapped {
		b.M, b.N = b.N, b.M
	}
	return p.amp.Product(b.G, b.M, b.K, b.N, first)
}

// SlicingCycles is a block's extra time in a plan that runs in slices. All slices run the same code, which reads and
// writes fixed addresses. So, as in poplibs, a tile first copies its piece of each sliced operand to those addresses.
// After the last slice of K, it copies its piece of the result out.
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

// Cuts says where the blocks begin. Along M, block i belongs to slice i / Tiles.M and to tile part i % Tiles.M, and
// G and N are alike. Along K, block i belongs to tile part i / Series.K. That keeps a tile's slices next to each
// other, so slicing does not change the order of any sum.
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
		G:     layout.Cuts(p.G, t.G*s.G, 1),
		M:     layout.Cuts(p.M, t.M*s.M, grainM),
		K:     layout.Subdivide(slabs, s.K, grainK),
		N:     layout.Cuts(p.N, t.N*s.N, grainN),
		Slabs: slabs,
	}
}

// batchedLayout lays out G matrices of blocks, one under the other. tileOf places one piece of the block in
// row i and column j, for a matrix in tile part g.
func (p *MatMul) batchedLayout(
	layOutBlocks func(rowCuts, colCuts []int, tileOf func(i, j, piece int) int) *layout.Layout,
	groupCuts, rowCuts, colCuts []int, tileOf func(g, i, j, piece int) int,
) *layout.Layout {
	blockRows := len(rowCuts) - 1
	height := rowCuts[blockRows]
	stackedCuts := []int{0}
	partOfMatrix := make([]int, 0, p.G)
	for i := range len(groupCuts) - 1 {
		for g := groupCuts[i]; g < groupCuts[i+1]; g++ {
			partOfMatrix = append(partOfMatrix, i%p.Tiles.G)
			for _, cut := range rowCuts[1:] {
				stackedCuts = append(stackedCuts, g*height+cut)
			}
		}
	}
	return layOutBlocks(stackedCuts, colCuts, func(i, j, piece int) int {
		return tileOf(partOfMatrix[i/blockRows], i%blockRows, j, piece)
	})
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

// LeftLayout is the layout that suits the left operand. Each slice starts on a different one of the tiles that use
// its blocks, so that small blocks do not pile up on the first.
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
	fanIns := fanInsOf(p.Tiles.K)
	rows, cols, apart := b.M, b.N, 1
	for _, fanIn := range fanIns.list() {
		s := spread(rows, cols, p.VectorWidth(p.DType.Widened()), fanIn)
		stages = append(stages, SumStage{FanIn: fanIn, Apart: apart, Spread: s})
		rows = ceilDiv(rows, s.Rows)
		cols = largestPart(cols, s.Cols, s.Grain)
		apart *= fanIn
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
