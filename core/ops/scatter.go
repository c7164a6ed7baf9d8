package ops

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

func ScatterAdd(t, indices, rows *graph.Tensor) {
	t.RequireNumeric()
	indices.RequireRank("the indices", 1)
	updateRows(t, indices, rows, true)
}

func IndexAdd(t, indices, rows *graph.Tensor) *graph.Tensor {
	g := t.RequireVisible()
	t.RequireNumeric()
	indices.RequireRank("the indices", 1)
	useRows(t, indices, rows)
	var out *graph.Tensor
	if rows.Len() == 0 {
		out = lower.ResultBeside(t.Use(), t.DType(), t.Shape(), t)
		lower.EmitCopy(g, t.View, out.View)
	} else {
		g.CheckSize(t.Shape())
		l := planLookup(t, indices.Len(), false)
		out = g.NewResult(t.DType(), t.Shape(), l.table, reason.Operand("sliceable"))
		lower.EmitCopy(g, t.View, out.View)
		l.update(g, out.View, indices.View, rows.View, true)
	}
	return out.
		Derive(t, graph.PassThrough).
		Derive(rows, func(up *graph.Tensor) *graph.Tensor { return Gather(up, indices) }, indices)
}

func DynamicUpdate(t *graph.Tensor, i RowIndex, row *graph.Tensor) {
	index := i.Tensor
	if index == nil {
		index = t.RequireVisible().ConstantOf(dtype.Int32, nil, []uint32{graph.WordOf(float64(*i.Number), dtype.Int32)})
	}
	index.RequireRank("the index", 0)
	updateRows(t, index, row, false)
}

func updateRows(t, indices, rows *graph.Tensor, adds bool) {
	g := t.RequireVisible()
	t.RequireWritable()
	t.RequireNoLookedUpCopy()
	useRows(t, indices, rows)
	if rows.Len() > 0 {
		l := planLookup(t, indices.Len(), !adds)
		g.Assign(t, rows, func() { l.update(g, t.View, indices.View, rows.View, adds) })
	}
}

// useRows checks that there is a row of t for each index.
func useRows(t, indices, rows *graph.Tensor) {
	graph.RequireSameDType(t, rows)
	rows.RequireShape("the rows", rowsShape(t, indices))
	rows.Use()
}

// update writes or adds rows to a table. Unless the plan splits the indices, that is one step, in which each piece
// of the sliceable layout gets every index, and its columns of every row.
func (l *lookup) update(g *graph.Graph, table, indices, rows views.View, adds bool) {
	table = table.Reshape(l.Rows, l.Cols)
	indices = indices.Flatten()
	rows = rows.Reshape(l.Indices, l.Cols)
	if adds && l.Scatter != nil {
		emitSplitScatter(g, l, table, indices, rows)
		return
	}
	name := "MultiUpdate"
	uses := ipu.WritesRows
	overlaps := table.Shares(rows) || table.Shares(indices)
	if adds {
		name, uses = "MultiUpdateAdd", ipu.ReadsRows|ipu.WritesRows
	}
	run := func(block, wanted, values []uint32, r layout.Rect) {
		graph.CheckIndices(wanted, indices.DType, l.Rows)
		updateBlock(block, r, wanted, values, l.DType, adds)
	}
	pieces := ipu.Memo(g.Graph, l.key.Text("pieces"), func() (pieces []tileRect) {
		l.table.Each(func(tile int, r layout.Rect) { pieces = append(pieces, tileRect{tile, r}) })
		return pieces
	})
	nanOnOverflow := g.Mode.NaNOnOverflow
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets(name, l.DType, lookupCodeBytes), Reads: []views.View{table, indices, rows},
		Writes: []views.View{table},
		Count:  len(pieces), Plan: l.key, Exact: !adds, Lookup: uses,
		Merged: func(f ipu.Frame) {
			read := f.Dense
			if overlaps {
				read = f.Snapshot
			}
			wanted, values := read(indices), read(rows)
			graph.CheckIndices(wanted, indices.DType, l.Rows)
			withRows(f, table, wanted, nanOnOverflow, func(matrix, wanted []uint32) {
				updateBlock(matrix, layout.Rect{Row1: l.Rows, Col1: l.Cols}, wanted, values, l.DType, adds)
			})
		},
		Vertex: func(i int) ipu.Vertex {
			r := pieces[i].Rect
			block := table.Box(r.Row0, r.Row1, r.Col0, r.Col1)
			hits := layout.CeilDiv(l.Indices*(r.Row1-r.Row0), l.Rows)
			return ipu.Vertex{
				Tile: pieces[i].tile, In: []views.View{block, indices, rows.Slice(1, r.Col0, r.Col1)},
				Out:    []views.View{block},
				Cycles: cycles.ScatterAdd(l.Target, hits, l.Indices-hits, l.Words(r.Col1-r.Col0)),
				Run: func(c *ipu.VertexCall) {
					copy(c.Out[0], c.In[0])
					run(c.Out[0], c.In[1], c.In[2], r)
				},
			}
		},
	})
}

type tileRect struct {
	tile int
	layout.Rect
}

// updateBlock applies those of the rows that belong in a block, which is the part r of a table.
func updateBlock(block []uint32, r layout.Rect, indices, rows []uint32, t dtype.Type, adds bool) {
	width := r.Col1 - r.Col0
	for k, index := range indices {
		if at := int(index); at >= r.Row0 && at < r.Row1 {
			updateRow(block[(at-r.Row0)*width:][:width], rows[k*width:][:width], t, adds)
		}
	}
}

func updateRow(row, values []uint32, t dtype.Type, adds bool) {
	switch {
	case !adds:
		copy(row, values)
	case t.IsFloat():
		kernel.Add(kernel.Floats(row), kernel.Floats(row), kernel.Floats(values))
	default:
		for i, word := range values {
			row[i] = t.Wrap(row[i] + word)
		}
	}
}
