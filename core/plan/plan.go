// Package plan chooses how an op is split over tiles. A plan depends only on shapes, types, layouts
// and the target, never on data or on the host, and it fixes the order of every sum.
//
// The cycles in a plan are its planner's estimate, used for choosing. What users see as cycles is
// measured from the steps that the plan is lowered to.
package plan

import (
	"math"

	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// Machine is the tiles that a plan may use.
type Machine struct {
	*target.Target
	Range layout.Range
}

// DefaultProportion is the share of a tile that a plan's temporaries may take, as in Poplar.
const DefaultProportion = 0.6

var ceilDiv = layout.CeilDiv

// Dithered moves a small layout to a place on its IPU that depends on the seed. As in poplibs, this keeps the small
// tensors of many layers, and their code, from piling up on the first tiles.
func (m Machine) Dithered(l *layout.Layout, seed key.Key) *layout.Layout {
	room := min(m.Range.End, m.WholeIPUs(l.Range()).End) - l.Range().End
	return l.Moved(seed.Below(room + 1))
}

// exchange estimates a superstep's sync and exchange, for the busiest tile's bytes.
func (m Machine) exchange(bytes int) int { return m.exchangeWithin(m.Range.Len(), bytes) }

// exchangeWithin is exchange among tiles that lie up to span apart.
func (m Machine) exchangeWithin(span, bytes int) int {
	if bytes == 0 {
		return 0
	}
	return m.SyncCycles + m.PathCycles(span) + ceilDiv(bytes, m.ExchangeBytes)
}

// splits lists the numbers of parts, up to most, that each make the largest part of n smaller than fewer do.
func splits(n, most int) []int {
	parts := []int{1}
	for next := nextSplit(n, 1); next <= most; next = nextSplit(n, next) {
		parts = append(parts, next)
	}
	return parts
}

// nextSplit is the fewest parts of n whose largest is smaller than with the given number, or MaxInt if there are none.
func nextSplit(n, parts int) int {
	if size := ceilDiv(n, parts); size > 1 {
		return ceilDiv(n, size-1)
	}
	return math.MaxInt
}

// largestPart is the size of the largest of the parts that layout.Cuts makes.
func largestPart(n, parts, grain int) int { return min(n, ceilDiv(ceilDiv(n, grain), parts)*grain) }

// Spread cuts a block into pieces for the tiles that share it.
type Spread struct{ Rows, Cols, Grain int }

// spread finds the cut of a block into at most the given number of pieces whose largest is smallest.
func spread(rows, cols, grain, pieces int) Spread {
	best, smallest, grains := Spread{1, 1, grain}, rows*cols, ceilDiv(cols, grain)
	for r := 1; r <= pieces; r = nextSplit(rows, r) {
		s := Spread{r, ceilDiv(grains, ceilDiv(grains, pieces/r)), grain}
		if size := s.largest(rows, cols); size < smallest {
			best, smallest = s, size
		}
	}
	return best
}

// largest is the number of elements in the largest piece of a block.
func (s Spread) largest(rows, cols int) int {
	return ceilDiv(rows, s.Rows) * largestPart(cols, s.Cols, s.Grain)
}

// Layout lays out a matrix of blocks, each spread in pieces. tileOf gets a block's row and column, and a piece of it.
func (s Spread) Layout(rowCuts, colCuts []int, tileOf func(i, j, piece int) int) *layout.Layout {
	return layout.Grid(layout.Subdivide(rowCuts, s.Rows, 1), layout.Subdivide(colCuts, s.Cols, s.Grain), func(i, j int) int {
		return tileOf(i/s.Rows, j/s.Cols, i%s.Rows*s.Cols+j%s.Cols)
	})
}

// Piece is one piece of a block of the given size, in the block's own rows and columns.
func (s Spread) Piece(rows, cols, piece int) layout.Rect {
	i, j, grains := piece/s.Cols, piece%s.Cols, ceilDiv(cols, s.Grain)
	col := func(j int) int { return min(cols, s.Grain*(j*grains/s.Cols)) }
	return layout.Rect{Row0: i * rows / s.Rows, Row1: (i + 1) * rows / s.Rows, Col0: col(j), Col1: col(j + 1)}
}

// Pieces is the number of pieces, some of which may be empty in a small block.
func (s Spread) Pieces() int { return s.Rows * s.Cols }
