package nn

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/layout"
)

// chunking cuts the queries into blocks of one size, so that one turn of a loop suits them all.
// Queries of zeros fill the last block. Their results are cut off, and their gradients are zeros.
type chunking struct {
	*attention
	count, size int
}

func (a *attention) inChunks(most int) attended {
	queries := sizeOf(a.q, -2)
	count := layout.CeilDiv(queries, most)
	c := chunking{a, count, layout.CeilDiv(queries, count)}
	s := newScan(a.g, count, false)
	nextBlock := c.blocks(s)
	results := s.newTable(withSize(withSize(a.q.Shape(), -2, c.size), -1, sizeOf(a.v, -1)), a.q.DType())
	s.run(func() {
		b := nextBlock()
		s.setRow(results, b.mix(b.weights()))
	})
	return attended{out: c.joined(results), back: c.back, needs: append(a.list(), a.seed)}
}

// blocks returns what reads one turn's block.
func (c chunking) blocks(s *scan) func() queryBlock {
	c.v.Use()
	queries := s.arranged(c.split(c.q))
	var masks *graph.Tensor
	if c.masksEachQuery() {
		masks = s.arranged(c.split(c.mask))
	}
	return func() queryBlock {
		b := queryBlock{c.attention, c.attentionInputs, s.index}
		b.q = s.row(queries)
		if masks != nil {
			b.mask = s.row(masks)
		}
		return b
	}
}

func (c chunking) masksEachQuery() bool { return c.mask != nil && sizeOf(c.mask, -2) > 1 }

// split turns [… T, D] into [count, … size, D].
func (c chunking) split(t *graph.Tensor) *graph.Tensor {
	rows := t.Rank() - 2
	if spare := c.count*c.size - sizeOf(t, -2); spare > 0 {
		t = ops.Concat(c.g, []*graph.Tensor{t, ops.Zeros(c.g, withSize(t.Shape(), -2, spare), t.DType())}, rows)
	}
	t = ops.Reshape(t, slices.Concat(t.Shape()[:rows], []int{c.count, c.size, sizeOf(t, -1)}))
	return ops.Permute(t, chunksFirst(t))
}

// joined undoes split.
func (c chunking) joined(table *graph.Tensor) *graph.Tensor {
	t := ops.Permute(table, lower.InversePermutation(chunksFirst(table)))
	t = ops.Reshape(t, withSize(table.Shape()[1:], -2, c.count*c.size))
	// A table lies on the tiles to be sliced, which suits nothing else.
	return c.g.Staged("join", func() *graph.Tensor {
		return ops.CopyToLinear(ops.Slice(t, -2, 0, sizeOf(c.q, -2)), nil, nil)
	})
}

// chunksFirst is the permutation that brings the dimension that is third from last to the front.
func chunksFirst(t *graph.Tensor) []int {
	dims, chunks := dimsFrom(0, t), t.Rank()-3
	return slices.Concat([]int{chunks}, dims[:chunks], dims[chunks+1:])
}

// back is a second loop, in which each block's weights are made again.
func (c chunking) back(up *graph.Tensor) attentionInputs {
	s := newScan(c.g, c.count, false)
	nextBlock, ups := c.blocks(s), s.arranged(c.split(up))
	collect := func(operand *graph.Tensor, byQuery bool) collector {
		if byQuery {
			return s.collectRows(operand, withSize(operand.Shape(), -2, c.size))
		}
		return s.collectSum(operand)
	}
	q, k, v, mask := collect(c.q, true), collect(c.k, false), collect(c.v, false), collect(c.mask, c.masksEachQuery())
	s.run(func() {
		b := nextBlock()
		weights := c.g.Staged("recompute", b.weights)
		shares := b.gradients(s.row(ups), weights)
		q.take("queries", func() *graph.Tensor { return shares.q })
		k.take("keys", func() *graph.Tensor { return shares.k })
		v.take("values", func() *graph.Tensor { return shares.v })
		mask.take("mask", func() *graph.Tensor { return shares.mask })
	})
	result := func(of collector) *graph.Tensor {
		if of.table != nil {
			return c.joined(of.table)
		}
		return of.result()
	}
	return attentionInputs{q: result(q), k: result(k), v: result(v), mask: result(mask)}
}
