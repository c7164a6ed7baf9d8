package plan

import (
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/window"
)

// stretch is some neighbouring indices of a dimension, from the end of the stretch before. The box that
// takes one stretch of each dimension adds up their tiles, and their pieces.
type stretch struct{ end, tile, piece int }

// boxGrid is an array cut into boxes: first into the blocks that tiles work on, and then each block into
// pieces, so that the tiles which share a block each store one.
type boxGrid struct {
	dims       [][]stretch // in the order of memory
	firstTile  int
	pieceTiles []int // what each piece adds to its block's tile
}

// layout sees the array as a matrix whose columns are the dimensions from firstCol on.
func (g boxGrid) layout(firstCol int) *layout.Layout {
	rows, cols := flattened(g.dims[:firstCol]), flattened(g.dims[firstCol:])
	return layout.Grid(cutsOf(rows), cutsOf(cols), func(i, j int) int {
		return g.firstTile + rows[i].tile + cols[j].tile + g.pieceTiles[rows[i].piece+cols[j].piece]
	})
}

// smallestLayout is layout, with the first column, from the given one on, that leaves the fewest boxes.
func (g boxGrid) smallestLayout(firstCol int) *layout.Layout {
	boxes := func(firstCol int) int { return countStretches(g.dims[:firstCol]) * countStretches(g.dims[firstCol:]) }
	for d := firstCol + 1; d < len(g.dims); d++ {
		if boxes(d) < boxes(firstCol) {
			firstCol = d
		}
	}
	return g.layout(firstCol)
}

// countStretches is the length of flattened.
func countStretches(dims [][]stretch) int {
	count := 1
	for _, dim := range slices.Backward(dims) {
		if count == 1 {
			count = len(dim)
		} else {
			count *= dim[len(dim)-1].end
		}
	}
	return count
}

func cutsOf(stretches []stretch) []int {
	cuts := make([]int, len(stretches)+1)
	for i, s := range stretches {
		cuts[i+1] = s.end
	}
	return cuts
}

// flattened sees some dimensions as one.
func flattened(dims [][]stretch) []stretch {
	inner := []stretch{{end: 1}}
	for _, dim := range slices.Backward(dims) {
		var joined []stretch
		size, begin := inner[len(inner)-1].end, 0
		for _, outer := range dim {
			if len(inner) == 1 {
				begin = max(begin, outer.end-1) // its indices make one stretch together
			}
			for ; begin < outer.end; begin++ {
				for _, s := range inner {
					joined = append(joined, stretch{begin*size + s.end, outer.tile + s.tile, outer.piece + s.piece})
				}
			}
		}
		inner = joined
	}
	return inner
}

// stretchesOf cuts a dimension into blocks, and leaves out the empty ones.
func stretchesOf(cuts []int, tileOf func(block int) int) []stretch {
	var stretches []stretch
	for i, end := range cuts[1:] {
		if end > cuts[i] {
			stretches = append(stretches, stretch{end: end, tile: tileOf(i)})
		}
	}
	return stretches
}

// BoxSpread cuts a box into smaller ones, for the tiles that share it. The pieces are numbered in row-major order.
type BoxSpread struct{ Parts, Grains []int }

// spreadBox finds an even cut into at most so many pieces. It prefers to cut the outer dimensions,
// since that keeps the stretches in memory long.
func spreadBox(sizes, grains []int, pieces int) BoxSpread {
	const tried, evenEnough = 6, 1.1
	total := 1
	for _, size := range sizes {
		total *= size
	}
	best, smallest := BoxSpread{Grains: grains}, total+1
	parts := make([]int, len(sizes))
	var cut func(d, left, largest int)
	cut = func(d, left, largest int) {
		if d == len(sizes) {
			if largest < smallest {
				best.Parts, smallest = slices.Clone(parts), largest
			}
			return
		}
		choices := splits(ceilDiv(sizes[d], grains[d]), left)
		if len(choices) > tried {
			choices = append([]int{1, 2}, choices[len(choices)-tried+2:]...)
		}
		for _, parts[d] = range slices.Backward(choices) {
			cut(d+1, left/parts[d], largest*largestPart(sizes[d], parts[d], grains[d]))
			if float64(smallest) <= evenEnough*float64(ceilDiv(total, pieces)) {
				return
			}
		}
	}
	cut(0, pieces, 1)
	return best
}

// Pieces is the number of pieces, some of which may be empty in a small box.
func (s BoxSpread) Pieces() int {
	pieces := 1
	for _, parts := range s.Parts {
		pieces *= parts
	}
	return pieces
}

// Narrow shrinks a box to one of its pieces.
func (s BoxSpread) Narrow(box []window.Span, piece int) {
	for d := len(s.Parts) - 1; d >= 0; d-- {
		parts, grain, whole := s.Parts[d], s.Grains[d], box[d]
		if parts > 1 {
			part, grains := piece%parts, ceilDiv(whole.Len(), grain)
			box[d].Begin = whole.Begin + grain*(part*grains/parts)
			box[d].End = min(whole.End, whole.Begin+grain*((part+1)*grains/parts))
			piece /= parts
		}
	}
}

// largest is the sizes of the largest piece of a box.
func (s BoxSpread) largest(box []int) []int {
	sizes := make([]int, len(box))
	for d, size := range box {
		sizes[d] = largestPart(size, s.Parts[d], s.Grains[d])
	}
	return sizes
}

// subdivide cuts every box of a grid into the spread's pieces. Their numbers are multiplied by scale.
func (s BoxSpread) subdivide(dims [][]stretch, scale int) {
	for d := len(dims) - 1; d >= 0; d-- {
		var finer []stretch
		begin := 0
		for _, block := range dims[d] {
			cuts := layout.Cuts(block.end-begin, s.Parts[d], s.Grains[d])
			for part, end := range cuts[1:] {
				if end > cuts[part] {
					finer = append(finer, stretch{begin + end, block.tile, block.piece + part*scale})
				}
			}
			begin = block.end
		}
		dims[d] = finer
		scale *= s.Parts[d]
	}
}

// thinSplits is splits in grains, less those that differ by only a few percent, to keep a search short.
func thinSplits(n, grain, most int) []int {
	const keptWithin = 24 // a split is kept if it has 1/24 more parts than the one before
	var kept []int
	for _, parts := range splits(ceilDiv(n, grain), most) {
		if last := len(kept) - 1; last < 0 || parts-kept[last] >= kept[last]/keptWithin {
			kept = append(kept, parts)
		}
	}
	return kept
}

// eachCombination sets parts to every choice of one split for each dimension whose product is at most tiles.
func eachCombination(choices [][]int, parts []int, tiles int, visit func()) {
	if len(choices) == 0 {
		visit()
		return
	}
	for _, parts[0] = range choices[0] {
		if parts[0] > tiles {
			return
		}
		eachCombination(choices[1:], parts[1:], tiles/parts[0], visit)
	}
}
