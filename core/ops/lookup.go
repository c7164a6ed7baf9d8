package ops

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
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
func planLookup(t *graph.Tensor, indices int, slicing bool) *lookup {
	g := t.RequireVisible()
	sizes := plan.Lookup{Rows: t.Shape()[0], Cols: t.Len() / t.Shape()[0], Indices: indices, DType: t.DType()}
	k := lower.PlanKey(g, "lookup").Int(sizes.Rows, sizes.Cols, indices, int(t.DType())).Bool(slicing)
	l := ipu.Memo(g.Graph, k, func() *lookup {
		l := &lookup{key: k, Gather: plan.PlanSlice(lower.Machine(g), sizes)}
		if !slicing {
			l.Gather = plan.PlanGather(lower.Machine(g), sizes, 1)[0]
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
		l.partials = layout.Grid(stacked, l.cols, func(i, col int) int {
			return l.Tile(i/l.IndexParts, col, i%l.IndexParts)
		})
		return l
	})
	t.UseAs(reason.Operand("sliceable"), func() *layout.Layout { return l.table })
	return l
}

func (l *lookup) emit(g *graph.Graph, table, indices, out views.View) {
	since := g.LastVariable()
	found := out.Reshape(1, l.Indices, l.Cols)
	var steps []*ipu.Program
	if l.RowParts > 1 {
		restore := g.Stage("partials")
		found = g.NewTemporary(l.DType, []int{l.RowParts, l.Indices, l.Cols}, l.partials,
			reason.Partials("lookup partials"))
		restore()
	}
	restore := g.Stage("look up")
	steps = append(steps, g.Execute(l.find(table, indices, found)))
	restore()
	if l.RowParts > 1 {
		defer g.Stage("combine")()
		steps = append(steps, g.Execute(l.combine(found, out)))
	}
	g.Emit(g.Group(steps, since, func(f ipu.Frame) {
		wanted := f.Dense(indices)
		graph.CheckIndices(wanted, indices.DType, l.Rows)
		gatherRows(f, table, wanted, out)
	}))
}

// find is the step in which each tile copies out the rows that it has, and leaves zeros for the rest.
func (l *lookup) find(table, indices, found views.View) *ipu.ComputeSet {
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("MultiSlice", l.DType, lookupCodeBytes), Reads: []views.View{table, indices},
		Writes: []views.View{found},
		Count:  l.RowParts * l.ColParts * l.IndexParts, Plan: l.key, Exact: true, Lookup: ipu.ReadsRows,
		Vertex: func(i int) ipu.Vertex {
			row, col, part := i/l.IndexParts/l.ColParts, i/l.IndexParts%l.ColParts, i%l.IndexParts
			r0, r1 := l.rows[row], l.rows[row+1]
			c0, c1 := l.cols[col], l.cols[col+1]
			i0, i1 := l.indices[part], l.indices[part+1]
			return ipu.Vertex{
				Tile: l.Tile(row, col, part), In: []views.View{table.Box(r0, r1, c0, c1), indices.Slice(0, i0, i1)},
				Out: []views.View{found.Box(row, row+1, i0, i1, c0, c1)}, Cycles: l.VertexCycles(i1-i0, c1-c0),
				Run: func(c *ipu.VertexCall) {
					graph.CheckIndices(c.In[1], indices.DType, l.Rows)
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
func (l *lookup) combine(found, out views.View) *ipu.ComputeSet {
	pieces := l.spread.Pieces()
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("CombineSlices", l.DType, lookupCodeBytes), Reads: []views.View{found},
		Writes: []views.View{out},
		Count:  l.ColParts * l.IndexParts * pieces, Plan: l.key, Exact: true,
		Vertex: func(i int) ipu.Vertex {
			col, part, piece := i/pieces/l.IndexParts, i/pieces%l.IndexParts, i%pieces
			i0, c0 := l.indices[part], l.cols[col]
			r := l.spread.Piece(l.indices[part+1]-i0, l.cols[col+1]-c0, piece)
			return ipu.Vertex{
				Tile:   l.Tile(piece, col, part),
				In:     []views.View{found.Box(0, l.RowParts, i0+r.Row0, i0+r.Row1, c0+r.Col0, c0+r.Col1)},
				Out:    []views.View{out.Box(i0+r.Row0, i0+r.Row1, c0+r.Col0, c0+r.Col1)},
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
