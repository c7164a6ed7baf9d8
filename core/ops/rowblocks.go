package ops

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// rowBlocks spreads the rows of a matrix over the tiles, for ops in which each element depends on all its row.
// A tile has whole rows. If there are tiles to spare, it has one block of a row.
type rowBlocks struct {
	key        key.Key
	rows, cols []int // cuts. Only a row's last block may be shorter than the others
	firstTile  int
	layout     *layout.Layout
}

func cutRows(g *graph.Graph, rows, length int) *rowBlocks {
	const shortestBlock = 128 // guessed: below this, the extra supersteps take longer than they save
	k := lower.PlanKey(g, "rowBlocks").Int(rows, length)
	return ipu.Memo(g.Graph, k, func() *rowBlocks {
		b := &rowBlocks{key: k, rows: layout.Cuts(rows, min(rows, g.Tiles.Len()), 1), firstTile: g.Tiles.Begin}
		width := layout.CeilDiv(length, max(1, min(g.Tiles.Len()/rows, length/shortestBlock)))
		for col := 0; col < length; col += width {
			b.cols = append(b.cols, col)
		}
		b.cols = append(b.cols, length)
		b.layout = layout.Grid(b.rows, b.cols, func(i, j int) int { return b.tile(i*b.perRow() + j) })
		return b
	})
}

// Blocks are numbered row by row, as their tiles are.

func (b *rowBlocks) perRow() int    { return len(b.cols) - 1 }
func (b *rowBlocks) count() int     { return (len(b.rows) - 1) * b.perRow() }
func (b *rowBlocks) tile(i int) int { return b.firstTile + i }

func (b *rowBlocks) rect(i int) layout.Rect {
	row, col := i/b.perRow(), i%b.perRow()
	return layout.Rect{Row0: b.rows[row], Row1: b.rows[row+1], Col0: b.cols[col], Col1: b.cols[col+1]}
}

// of is block i of each of the matrices.
func (b *rowBlocks) of(i int, matrices ...views.View) (blocks []views.View) {
	r := b.rect(i)
	for _, matrix := range matrices {
		blocks = append(blocks, matrix.Box(r.Row0, r.Row1, r.Col0, r.Col1))
	}
	return blocks
}

// dimToEnd moves a dimension of t to the end. It also returns what puts it back, in a tensor of the same rank.
func dimToEnd(t *graph.Tensor, dim int) (moved *graph.Tensor, back func(*graph.Tensor) *graph.Tensor) {
	dims := moveDim(t.Rank(), t.Axis(dim), t.Rank()-1)
	t.Use()
	return Permute(t, dims), func(t *graph.Tensor) *graph.Tensor { return Permute(t, lower.InversePermutation(dims)) }
}
