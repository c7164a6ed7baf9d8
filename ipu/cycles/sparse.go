package cycles

import (
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// Fixed costs of a sparse vertex, in tile cycles.
const (
	SparseStart    = Launch + 30
	SparseSubgroup = 250 // to start the workers on one of the tile's own subgroups
	SparseSkip     = 32  // to pass over another tile's
	SparseSteer    = 120 // to choose the spill loop's next move; guessed
)

// Sparse is the sparse vertices of one layer, on a tile that has Z columns of the batch.
type Sparse struct {
	*target.Target
	DType, Partials dtype.Type
	Block, Z        int
}

func (s Sparse) byType(float32s, float16s int) int {
	if s.DType == dtype.Float16 {
		return float16s
	}
	return float32s
}

// Zero clears some partials.
func (s Sparse) Zero(partials int) int { return layout.CeilDiv(partials, s.VectorWidth(s.Partials)) }

// Permute moves single values to places that it looks up. The rate is guessed.
func (s Sparse) Permute(values int) int {
	return Unary(Rate{Cycles: 4, Elements: 1}, false).Of(s.Target, values)
}

// Forward is one worker's rows, of so many values in all, on one of the ways that Z is shared.
// A row is gone over once for each two vectors of Z, at three cycles a value, and at two for an odd vector.
// poplibs' estimator charges for starting and ending that loop once a row. Its assembly does so each time, as counted here.
func (s Sparse) Forward(rows, values, ways int) int {
	vectors := layout.CeilDiv(layout.CeilDiv(s.Z, s.VectorWidth(s.DType)), ways)
	pairs, odd := vectors/2, vectors%2
	row := s.byType(13, 12) + pairs*s.byType(12, 17) + odd*s.byType(11, 14)
	if vectors <= 2 { // these have loops of their own
		row = pairs*s.byType(13, 15) + odd*11
	}
	return s.Workers * (rows*row + values*(3*pairs+2*odd))
}

// TransposeRow is one row, whose values all the workers share.
func (s Sparse) TransposeRow(values int) int {
	return s.Workers * (31 + layout.CeilDiv(values, s.Workers)*(2+s.Z*s.byType(6, 5)/4))
}

// GradW is one worker's values, in so many rows.
func (s Sparse) GradW(rows, values int) int {
	vectors, value := s.Z/s.VectorWidth(s.DType), s.byType(9, 11)
	if vectors <= 2 { // these have loops of their own
		value = 3
	}
	return s.Workers * (9*rows + values*(value+vectors))
}

// AMPBlock loads one block into the matrix unit, and streams Z through it, shared among the workers.
func (s Sparse) AMPBlock() int {
	overhead, each, passes := 16, s.byType(4, 2), 1
	switch s.Block {
	case 8:
		overhead, each = 22, s.byType(8, 4)
	case 16:
		overhead, each = 23, 4
		passes = s.Block / NewAMP(s.Target, s.DType, s.Partials).Columns
	}
	return 15 + s.Block*s.Block/s.VectorWidth(s.DType) + passes*s.Workers*(overhead+each*layout.CeilDiv(s.Z, s.Workers))
}

// GradWBlock is one worker's blocks.
func (s Sparse) GradWBlock(blocks int) int {
	setup := map[int]int{4: s.byType(45, 33), 8: s.byType(208, 113), 16: 505}[s.Block]
	return s.Workers * blocks * (setup + s.Z*s.Block*s.Block*3/s.byType(4, 8))
}

// GradWAMPBlock is one block, for which the matrix unit takes Z a group at a time.
// A worker's cycles are published as 15 to 33, rising with the block; between those they are interpolated.
func (s Sparse) GradWAMPBlock(group int) int {
	return layout.CeilDiv(s.Z, group) * (12 + 2*s.Block + s.Workers*(9+3*s.Block/2))
}
