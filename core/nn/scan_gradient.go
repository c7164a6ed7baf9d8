package nn

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/dtype"
	"frepl/ipu/reason"
)

// collector gathers one operand's gradient over the turns of a scan. It does nothing for one that needs none.
type collector struct {
	s       *scan
	operand *graph.Tensor
	// Either each turn's share is a row of the table, or the shares are added to the sum.
	table, sum *graph.Tensor
}

func needsGradient(t *graph.Tensor) bool { return t != nil && t.OnTape() }

// collectRows is for an operand of which each turn reads a part of the given shape.
func (s *scan) collectRows(operand *graph.Tensor, row []int) collector {
	if !needsGradient(operand) {
		return collector{}
	}
	return collector{s: s, operand: operand, table: s.newTable(row, operand.DType())}
}

// collectSum is for an operand that every turn reads. The sum is float32, so that a long loop loses no precision.
func (s *scan) collectSum(operand *graph.Tensor) collector {
	if !needsGradient(operand) {
		return collector{}
	}
	sum := s.g.NewLazyResult(graph.Spec{Shape: operand.Shape(), DType: dtype.Float32})
	s.sums = append(s.sums, sum)
	return collector{s: s, operand: operand, sum: sum}
}

// take builds this turn's share, if it is wanted, as a stage of the given name.
func (c collector) take(stage string, build func() *graph.Tensor) {
	if c.operand == nil {
		return
	}
	g := c.s.g
	defer g.Stage(stage)()
	share := build()
	if c.table != nil {
		c.s.setRow(c.table, share)
		return
	}
	g.Place(c.sum.View.Variable(), lower.WorkFor(g, share.View), reason.AsOperand)
	ops.UpdateWith(c.sum, ops.Adding, share)
}

// result is the table or the sum, once the loop is emitted; or nil.
func (c collector) result() *graph.Tensor {
	if c.sum != nil {
		return ops.CastIfNeeded(c.sum, c.operand.DType())
	}
	return c.table
}
