package cycles

import (
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// AMP is a tile's matrix unit, set up for one pair of types.
type AMP struct {
	Inner, Columns int // of the block of weights that one pass holds

	workers, rowCycles, passCycles int
	zeroes                         bool
}

// NewAMP describes the unit for the given inputs and partials. The figures are from poplin's PerformanceEstimation.hpp.
func NewAMP(t *target.Target, inputs, partials dtype.Type) AMP {
	const narrow = 8
	switch {
	case inputs == dtype.Float32:
		return AMP{Inner: 8, Columns: t.AMPColumns, workers: t.Workers, rowCycles: 8, passCycles: 46, zeroes: true}
	case inputs.IsFloat8():
		return AMP{Inner: 32, Columns: t.AMPColumns, workers: t.Workers, rowCycles: 4, passCycles: 44}
	case partials == dtype.Float32:
		return AMP{Inner: 16, Columns: narrow, workers: t.Workers, rowCycles: 4, passCycles: 31}
	case t.AMPColumns == narrow:
		return AMP{Inner: 16, Columns: narrow, workers: t.Workers, rowCycles: 4, passCycles: 41}
	}
	return AMP{Inner: 16, Columns: t.AMPColumns, workers: t.Workers, rowCycles: 4, passCycles: 31}
}

// Product is the time of some products of [rows, inner] and [inner, columns], in one vertex.
// The first one into some partials also zeroes them.
func (a AMP) Product(groups, rows, inner, columns int, first bool) int {
	const vertexStart, groupStart = 71, 12
	innerBlocks, columnBlocks := layout.CeilDiv(inner, a.Inner), layout.CeilDiv(columns, a.Columns)
	rowsEach := layout.CeilDiv(rows, a.workers)
	pass := a.workers*(a.passCycles+a.rowCycles*(max(3, rowsEach)-3)) + 4*a.Columns
	group := groupStart + innerBlocks*(33+columnBlocks*(25+pass))
	if a.zeroes && first {
		group += columnBlocks * a.workers * rowsEach * a.Columns / 2
	}
	return Launch + vertexStart + groups*group
}
