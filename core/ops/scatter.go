package ops

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

func ScatterAdd(t, indices, rows *graph.Tensor) {
	t.RequireNumeric()
	indices.RequireRank("the indices", 1)
	updateRows(t, indices, rows, true)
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
	graph.RequireSameDType(t, rows)
	rows.RequireShape("the rows", rowsShape(t, indices))
	rows.Use()
	if rows.Len() > 0 {
		planLookup(t, indices.Len(), !adds).update(g, t.View, indices.View, rows.View, adds)
	}
}

// update is the step in which each piece of the sliceable layout gets every index, and its columns of every row.
func (l *lookup) update(g *graph.Graph, table, indices, rows views.View, adds bool) {
	table = table.Reshape(l.Rows, l.Cols)
	indices = indices.Flatten()
	rows = rows.Reshape(l.Indices, l.Cols)
	name := "MultiUpdate"
	uses := ipu.WritesRows
	overlaps := table.Shares(rows) || table.Shares(indices)
	if adds {
		name, uses = "MultiUpdateAdd", ipu.ReadsRows|ipu.WritesRows
	}
	run := func(block, wanted, values []uint32, r layout.Rect) {
		graph.CheckIndices(wanted, indices.DType, l.Rows)
		for k, index := range wanted {
			if at, width := int(index), r.Col1-r.Col0; at >= r.Row0 && at < r.Row1 {
				updateRow(block[(at-r.Row0)*width:][:width], values[k*width:][:width], l.DType, adds)
			}
		}
	}
	pieces := ipu.Memo(g.Graph, l.key.Text("pieces"), func() (pieces []tileRect) {
		l.table.Each(func(tile int, r layout.Rect) { pieces = append(pieces, tileRect{tile, r}) })
		return pieces
	})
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
			run(f.Update(table), wanted, values, layout.Rect{Row1: l.Rows, Col1: l.Cols})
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
