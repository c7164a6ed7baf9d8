package core

import (
	"slices"

	"frepl/core/api"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

const tableExample = `fr.variable("table", {shape: [3, 2], init: [1, 2, 3, 4, 5, 6]})`

var _ = declareOps(
	api.Decl{
		Name: "fr.gather", Params: "table, indices", Func: (*Tensor).gather, Example: "fr.gather(" + tableExample + `, fr.constant([2, 0], "uint32"))`,
		Doc: "The rows of a table: [N, D] and [I] give [I, D]. A planner splits the rows, the columns and the indices over the tiles.",
	},
	api.Decl{
		Name: "fr.scatterAdd", Params: "t, indices, rows", Func: (*Tensor).scatterAdd, Example: "fr.scatterAdd(" + tableExample + `, fr.constant([1, 1], "uint32"), fr.ones([2, 2]))`,
		Doc: "t[indices[k]] += rows[k], in place and off the tape. Repeats add up.",
	},
	api.Decl{
		Name: "fr.dynamicUpdate", Params: "t, index, row", Func: (*Tensor).dynamicUpdate, Example: "fr.dynamicUpdate(" + tableExample + `, fr.constant(1, "uint32"), fr.zeros([2]))`,
		Doc: "t[index] = row, in place and off the tape, for a number or a scalar index on the device.",
	},
)

const lookupCodeBytes = 300 // guessed

// lookup is a gather's plan with what all its uses share.
type lookup struct {
	*plan.Gather
	key                 key.Key
	rows, cols, indices []int // cuts
	table, result       *layout.Layout
	partials            *layout.Layout
	spread              plan.Spread
}

// planLookup plans for a table seen as a matrix, and gives the table its sliceable layout if it has none.
func (t *Tensor) planLookup(indices int, slicing bool) *lookup {
	g := t.visible()
	sizes := plan.Lookup{Rows: t.shape()[0], Cols: t.len() / t.shape()[0], Indices: indices, DType: t.dtype()}
	k := g.planKey("lookup").Int(sizes.Rows, sizes.Cols, indices, int(t.dtype())).Bool(slicing)
	l := ipu.Memo(g.Graph, k, func() *lookup {
		l := &lookup{key: k, Gather: plan.PlanSlice(g.machine(), sizes)}
		if !slicing {
			l.Gather = plan.PlanGather(g.machine(), sizes, 1)[0]
		}
		l.rows, l.cols, l.indices = l.Cuts()
		l.table, l.result, l.spread = l.TableLayout(), l.ResultLayout(), l.ResultSpread()
		// One copy of the result for each part of the rows, one under the other.
		stacked := []int{0}
		for part := range l.RowParts {
			for _, cut := range l.indices[1:] {
				stacked = append(stacked, part*indices+cut)
			}
		}
		l.partials = layout.Grid(stacked, l.cols, func(i, col int) int { return l.Tile(i/l.IndexParts, col, i%l.IndexParts) })
		return l
	})
	t.useAs("sliceable", func() *layout.Layout { return l.table })
	return l
}

// rowsShape is the shape of the rows that some indices pick from t.
func (t *Tensor) rowsShape(indices *Tensor) []int {
	indices.requireIndices("the indices")
	if t.rank() == 0 || t.shape()[0] == 0 && indices.len() > 0 {
		fault.New("the shape %s has no rows to look up", show(t.shape())).Throw()
	}
	indices.use()
	return append(slices.Clone(indices.shape()), t.shape()[1:]...)
}

func (t *Tensor) gather(indices *Tensor) *Tensor {
	t.requireRank("the table", 2)
	indices.requireRank("the indices", 1)
	return t.lookUp(indices, false).derive(t, func(up *Tensor) *Tensor {
		g := t.g
		if up.len() == 0 {
			return g.zeros(t.shape(), t.dtype())
		}
		l := t.planLookup(indices.len(), false)
		grad := g.result(t.dtype(), t.shape(), l.table, "sliceable")
		g.fill(grad.view, t.number(0))
		l.update(g, grad.view, indices.view, up.view, true)
		return grad
	}, indices)
}

func (t *Tensor) dynamicSlice(index *Tensor) *Tensor {
	if index.rank() != 0 {
		fault.New("t[i] takes a number or a scalar tensor, but the index has the shape %s", show(index.shape())).WithFix("use fr.gather for several rows").Throw()
	}
	if t.requiresGrad {
		t.blame(fault.New("t[i] with a tensor index has no gradient, and %s requires one", t.label("the tensor"))).
			WithFix("use fr.gather, which has one; or stopGrad(), or requiresGrad: false").Throw()
	}
	return t.lookUp(index, true)
}

func (t *Tensor) lookUp(indices *Tensor, slicing bool) *Tensor {
	g, shape := t.visible(), t.rowsShape(indices)
	if g.checkSize(shape) == 0 {
		return t.use().zeros(shape, t.dtype())
	}
	l := t.planLookup(indices.len(), slicing)
	defer g.notePlan(func() profile.Plan { return describeLookup(l.Gather, slicing) })()
	out := g.result(t.dtype(), shape, l.result, "lookup result")
	l.emit(g, t.view.Reshape(l.Rows, l.Cols), indices.view.Flatten(), out.view.Reshape(l.Indices, l.Cols))
	return out
}

func (l *lookup) emit(g *Graph, table, indices, out ipu.View) {
	since := g.LastVariable()
	found := out.Reshape(1, l.Indices, l.Cols)
	var steps []*ipu.Program
	if l.RowParts > 1 {
		restore := g.stage("partials")
		found = g.temporary(l.DType, []int{l.RowParts, l.Indices, l.Cols}, l.partials, "lookup partials")
		restore()
	}
	restore := g.stage("look up")
	steps = append(steps, g.Execute(l.find(table, indices, found)))
	if restore(); l.RowParts > 1 {
		defer g.stage("combine")()
		steps = append(steps, g.Execute(l.combine(found, out)))
	}
	g.emit(g.Group(steps, since, func(f *ipu.Frame) {
		rows, wanted := f.Dense(table), f.Dense(indices)
		checkIndices(wanted, indices.DType, l.Rows)
		kernel.GatherRows(f.Pool(), f.Output(out), rows, wanted, l.Cols)
	}))
}

// find is the step in which each tile copies out the rows that it has, and leaves zeros for the rest.
func (l *lookup) find(table, indices, found ipu.View) *ipu.ComputeSet {
	return &ipu.ComputeSet{
		Codelets: codelet("MultiSlice", l.DType, lookupCodeBytes), Reads: []ipu.View{table, indices}, Writes: []ipu.View{found},
		Count: l.RowParts * l.ColParts * l.IndexParts, Plan: l.key, Exact: true, Lookup: ipu.ReadsRows,
		Vertex: func(i int) ipu.Vertex {
			row, col, part := i/l.IndexParts/l.ColParts, i/l.IndexParts%l.ColParts, i%l.IndexParts
			r0, r1, c0, c1, i0, i1 := l.rows[row], l.rows[row+1], l.cols[col], l.cols[col+1], l.indices[part], l.indices[part+1]
			return ipu.Vertex{
				Tile: l.Tile(row, col, part), In: []ipu.View{table.Box(r0, r1, c0, c1), indices.Slice(0, i0, i1)},
				Out: []ipu.View{found.Box(row, row+1, i0, i1, c0, c1)}, Cycles: l.VertexCycles(i1-i0, c1-c0),
				Run: func(c *ipu.VertexCall) {
					checkIndices(c.In[1], indices.DType, l.Rows)
					for k, index := range c.In[1] {
						if at, width := int(index), c1-c0; at >= r0 && at < r1 {
							copy(c.Out[0][k*width:][:width], c.In[0][(at-r0)*width:])
						}
					}
				},
			}
		},
	}
}

// combine merges what the parts of the rows found. All but one are zeros, so OR keeps every bit.
func (l *lookup) combine(found, out ipu.View) *ipu.ComputeSet {
	pieces := l.spread.Pieces()
	return &ipu.ComputeSet{
		Codelets: codelet("CombineSlices", l.DType, lookupCodeBytes), Reads: []ipu.View{found}, Writes: []ipu.View{out},
		Count: l.ColParts * l.IndexParts * pieces, Plan: l.key, Exact: true,
		Vertex: func(i int) ipu.Vertex {
			col, part, piece := i/pieces/l.IndexParts, i/pieces%l.IndexParts, i%pieces
			i0, c0 := l.indices[part], l.cols[col]
			r := l.spread.Piece(l.indices[part+1]-i0, l.cols[col+1]-c0, piece)
			return ipu.Vertex{
				Tile: l.Tile(piece, col, part), In: []ipu.View{found.Box(0, l.RowParts, i0+r.Row0, i0+r.Row1, c0+r.Col0, c0+r.Col1)},
				Out:    []ipu.View{out.Box(i0+r.Row0, i0+r.Row1, c0+r.Col0, c0+r.Col1)},
				Cycles: cycles.Shared(l.Target, cycles.ReduceRows(l.RowParts, r.Len(), l.VectorWidth(l.DType))),
				Run: func(c *ipu.VertexCall) {
					for k, word := range c.In[0] {
						c.Out[0][k%r.Len()] |= word
					}
				},
			}
		},
	}
}

func (t *Tensor) scatterAdd(indices, rows *Tensor) {
	t.requireNumeric()
	indices.requireRank("the indices", 1)
	t.updateRows(indices, rows, true)
}

func (t *Tensor) dynamicUpdate(i rowIndex, row *Tensor) {
	index := i.Tensor
	if index == nil {
		index = t.visible().constantOf(dtype.Int32, nil, []uint32{wordOf(float64(*i.Number), dtype.Int32)})
	}
	index.requireRank("the index", 0)
	t.updateRows(index, row, false)
}

func (t *Tensor) updateRows(indices, rows *Tensor, adds bool) {
	g := t.visible()
	t.requireWritable()
	requireSameDType(t, rows)
	rows.requireShape("the rows", t.rowsShape(indices))
	if rows.use(); rows.len() > 0 {
		t.planLookup(indices.len(), !adds).update(g, t.view, indices.view, rows.view, adds)
	}
}

// update is the step in which each piece of the sliceable layout gets every index, and its columns of every row.
func (l *lookup) update(g *Graph, table, indices, rows ipu.View, adds bool) {
	table, indices, rows = table.Reshape(l.Rows, l.Cols), indices.Flatten(), rows.Reshape(l.Indices, l.Cols)
	name, uses, overlaps := "MultiUpdate", ipu.WritesRows, table.Shares(rows) || table.Shares(indices)
	if adds {
		name, uses = "MultiUpdateAdd", ipu.ReadsRows|ipu.WritesRows
	}
	run := func(block, wanted, values []uint32, r layout.Rect) {
		checkIndices(wanted, indices.DType, l.Rows)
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
	g.execute(&ipu.ComputeSet{
		Codelets: codelet(name, l.DType, lookupCodeBytes), Reads: []ipu.View{table, indices, rows}, Writes: []ipu.View{table},
		Count: len(pieces), Plan: l.key, Exact: !adds, Lookup: uses,
		Merged: func(f *ipu.Frame) {
			read := f.Dense
			if overlaps {
				read = f.Snapshot
			}
			wanted, values := read(indices), read(rows)
			run(f.Update(table), wanted, values, layout.Rect{Row1: l.Rows, Col1: l.Cols})
		},
		Vertex: func(i int) ipu.Vertex {
			r := pieces[i].Rect
			block, hits := table.Box(r.Row0, r.Row1, r.Col0, r.Col1), layout.CeilDiv(l.Indices*(r.Row1-r.Row0), l.Rows)
			return ipu.Vertex{
				Tile: pieces[i].tile, In: []ipu.View{block, indices, rows.Slice(1, r.Col0, r.Col1)}, Out: []ipu.View{block},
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
