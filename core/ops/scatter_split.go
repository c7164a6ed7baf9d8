package ops

import (
	"fmt"
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// splitScatter is the steps of a plan.Scatter.
type splitScatter struct {
	*plan.Scatter
	key                            key.Key
	rowCuts, colCuts, indexCuts    []int
	table, indices, rows, partials views.View
	nanOnOverflow                  bool
}

func emitSplitScatter(g *graph.Graph, l *lookup, table, indices, rows views.View) {
	s := &splitScatter{Scatter: l.Scatter, key: l.key, table: table, indices: indices, rows: rows}
	s.rowCuts, s.colCuts, s.indexCuts = s.Cuts()
	s.nanOnOverflow = g.Mode.NaNOnOverflow
	defer lower.NotePlan(g, s.describe)()
	since := g.LastVariable()
	restore := g.Stage("partials")
	partials := ipu.Memo(g.Graph, l.key.Text("scatter partials"), s.partialsLayout)
	s.partials = g.NewTemporary(s.Partials(), []int{partials.Len()}, partials, reason.Partials("scatter partials"))
	restore()
	step := func(stage string, cs *ipu.ComputeSet) *ipu.Program {
		defer g.Stage(stage)()
		cs.Mode = g.Mode
		return g.Execute(cs)
	}
	g.Emit(g.Group([]*ipu.Program{step("add rows", s.addStep()), step("reduce", s.sumStep())}, since, s.runWhole))
}

// block is the part of the table that the given tiles share.
func (s *splitScatter) block(row, col int) layout.Rect {
	return layout.Rect{Row0: s.rowCuts[row], Row1: s.rowCuts[row+1], Col0: s.colCuts[col], Col1: s.colCuts[col+1]}
}

// partialsLayout has the blocks in order, and for each the partials of the tiles that split the indices.
func (s *splitScatter) partialsLayout() *layout.Layout {
	return layout.Build(s.IndexParts*s.Rows*s.Cols, func(emit func(tile, count int)) {
		for i := range s.RowParts * s.ColParts * s.IndexParts {
			row, col, part := s.place(i, s.IndexParts)
			emit(s.Tile(row, col, part), s.block(row, col).Len())
		}
	})
}

// place finds vertex i, where each block has so many.
func (s *splitScatter) place(i, each int) (row, col, part int) {
	return i / each / s.ColParts, i / each % s.ColParts, i % each
}

// partialsOf is a block's partials, as [parts of the indices, rows, columns].
func (s *splitScatter) partialsOf(b layout.Rect) views.View {
	height := b.Row1 - b.Row0
	at := s.IndexParts * (b.Row0*s.Cols + height*b.Col0)
	return s.partials.Slice(0, at, at+s.IndexParts*b.Len()).Reshape(s.IndexParts, height, b.Col1-b.Col0)
}

// zero is what partials start from. For floats it is −0, because adding that changes no bit of any number.
func (s *splitScatter) zero() uint32 {
	return graph.WordOf(math.Copysign(0, -1), s.Partials())
}

func (s *splitScatter) addStep() *ipu.ComputeSet {
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("MultiUpdateAdd", s.DType, lookupCodeBytes),
		Reads:    []views.View{s.indices, s.rows}, Writes: []views.View{s.partials},
		Count: s.RowParts * s.ColParts * s.IndexParts, Plan: s.key.Text("split"),
		Vertex: func(i int) ipu.Vertex {
			row, col, part := s.place(i, s.IndexParts)
			b, first, end := s.block(row, col), s.indexCuts[part], s.indexCuts[part+1]
			return ipu.Vertex{
				Tile:   s.Tile(row, col, part),
				In:     []views.View{s.indices.Slice(0, first, end), s.rows.Box(first, end, b.Col0, b.Col1)},
				Out:    []views.View{s.partialsOf(b).Slice(0, part, part+1)},
				Cycles: s.AddCycles(end-first, b.Row1-b.Row0, b.Col1-b.Col0),
				Run: func(c *ipu.VertexCall) {
					graph.CheckIndices(c.In[0], s.indices.DType, s.Rows)
					kernel.Fill(c.Out[0], s.zero())
					updateBlock(c.Out[0], b, c.In[0], c.In[1], s.DType, true)
				},
			}
		},
	}
}

// sumStep lists the indices among its reads only so that a checked run knows which rows of the table matter.
func (s *splitScatter) sumStep() *ipu.ComputeSet {
	spread := s.Spread()
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("ReducePartials", s.Partials(), lower.ReduceCodeBytes),
		Reads:    []views.View{s.table, s.indices, s.partials}, Writes: []views.View{s.table},
		Count: s.RowParts * s.ColParts * spread.Pieces(), Plan: s.key.Text("sum"),
		Lookup: ipu.ReadsRows | ipu.WritesRows,
		Vertex: func(i int) ipu.Vertex {
			row, col, part := s.place(i, spread.Pieces())
			b := s.block(row, col)
			r := spread.Piece(b.Row1-b.Row0, b.Col1-b.Col0, part)
			piece := s.table.Box(b.Row0+r.Row0, b.Row0+r.Row1, b.Col0+r.Col0, b.Col0+r.Col1)
			return ipu.Vertex{
				Tile:   s.Tile(row, col, part),
				In:     []views.View{piece, s.partialsOf(b).Box(0, s.IndexParts, r.Row0, r.Row1, r.Col0, r.Col1)},
				Out:    []views.View{piece},
				Cycles: s.SumCycles(r.Len()),
				Run: func(c *ipu.VertexCall) {
					copy(c.Out[0], c.In[0])
					for partial := range slices.Chunk(c.In[1], max(1, r.Len())) {
						updateRow(c.Out[0], partial, s.DType, true)
					}
				},
			}
		},
	}
}

// runWhole gives the same bits as the steps, but keeps partials only for the rows that a part of the indices names.
func (s *splitScatter) runWhole(f ipu.Frame) {
	read := f.Dense
	if s.table.Shares(s.rows) || s.table.Shares(s.indices) {
		read = f.Snapshot
	}
	indices, rows := read(s.indices), read(s.rows)
	graph.CheckIndices(indices, s.indices.DType, s.Rows)
	withRows(f, s.table, indices, s.nanOnOverflow, func(table, indices []uint32) { s.addParts(f, table, indices, rows) })
}

func (s *splitScatter) addParts(f ipu.Frame, table, indices, rows []uint32) {
	partials := f.Scratch(min(s.Rows, layout.CeilDiv(s.Indices, s.IndexParts)) * s.Cols)
	rowOf := func(matrix []uint32, i int) []uint32 { return matrix[i*s.Cols:][:s.Cols] }
	slots := map[uint32]int{} // in partials, by row of the table
	for part := range s.IndexParts {
		for k := s.indexCuts[part]; k < s.indexCuts[part+1]; k++ {
			if slot, started := slots[indices[k]]; started {
				updateRow(rowOf(partials, slot), rowOf(rows, k), s.DType, true)
			} else {
				copy(rowOf(partials, len(slots)), rowOf(rows, k))
				slots[indices[k]] = len(slots)
			}
		}
		for index, slot := range slots {
			updateRow(rowOf(table, int(index)), rowOf(partials, slot), s.DType, true)
		}
		clear(slots)
	}
}

func (s *splitScatter) describe() profile.Plan {
	others := plan.PlanScatter(s.Machine, s.Lookup)
	return profile.Plan{
		Problem: fmt.Sprintf("%d rows added to %s %s", s.Indices, s.DType, host.FormatShape([]int{s.Rows, s.Cols})),
		Dims:    []string{"rows", "columns", "indices"},
		Rule:    "The quickest plan wins whose temporaries are within a quarter of the smallest.",
		Candidates: lower.RankCandidates(s.Scatter, others, func(p *plan.Scatter) profile.Candidate {
			return profile.Candidate{
				Parts: []int{p.RowParts, p.ColParts, p.IndexParts}, Tiles: p.RowParts * p.ColParts * p.IndexParts,
				Cycles: p.Cycles, TemporaryBytes: p.TemporaryBytes,
			}
		}),
	}
}
