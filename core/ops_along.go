package core

import (
	"slices"

	"frepl/core/api"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

var _ = declareOps(
	api.Decl{
		Name: "fr.takeAlong", Params: "t, indices", Func: (*Tensor).takeAlong, Example: `fr.takeAlong(fr.constant([[1, 2], [3, 4]]), fr.constant([[1], [0]], "uint32"))`,
		Doc: "Picks from the last dimension: out[…, j] = t[…, indices[…, j]].",
	},
	api.Decl{
		Name: "fr.oneHot", Params: "t, n, dtype?", Func: (*Tensor).oneHot, Example: `fr.oneHot(fr.constant([2, 0], "uint32"), 3)`,
		Doc: "Appends a dimension of size n, with 1 at each index and 0 elsewhere; float32 by default.",
	},
)

func (t *Tensor) oneHot(n int, to dtype.Type) *Tensor {
	t.requireIndices("the indices")
	to = to.Or(dtype.Float32)
	g, one, from := t.use(), wordOf(1, to), t.dtype()
	out := g.linearResult(to, append(slices.Clone(t.shape()), atLeast("n", n, 1)))
	g.mapTo(elementwise{
		name: "OneHot", indexed: true, exact: true, mayFail: true, loop: cycles.Unary(cycles.Rate{Cycles: 2, Elements: g.Target.VectorWidth(to)}, false), // guessed: a fill and a store
		kernel: func(out, in [][]uint32, at position) {
			checkIndices(in[0], from, n)
			column := at.first % n
			for i, index := range in[0] {
				if out[0][i], column = one*uint32(truth(int(index) == column)), column+1; column == n {
					column = 0
				}
			}
		},
	}, []ipu.View{out.view}, []*Tensor{t.expandDims(-1)})
	return out
}

func (t *Tensor) takeAlong(indices *Tensor) *Tensor {
	t.requireRows()
	indices.requireIndices("the indices")
	last := t.rank() - 1
	if indices.rank() != t.rank() || !slices.Equal(indices.shape()[:last], t.shape()[:last]) {
		indices.blame(fault.New("the indices %s must have the shape of the tensor, %s, but for the last dimension", show(indices.shape()), show(t.shape()))).Throw()
	}
	g, length, from := t.use(), t.shape()[last], indices.dtype()
	var out *Tensor
	if indices.use(); indices.len() == 0 {
		out = g.zeros(indices.shape(), t.dtype())
	} else if length == 0 {
		fault.New("the shape %s has no elements to pick", show(t.shape())).Throw()
	} else {
		owners, count := g.rowOwners(t), indices.shape()[last]
		l := ipu.Memo(g.Graph, key.Of("widen").With(owners.Key()).Int(count), func() *layout.Layout { return owners.Widen(count) })
		out = g.result(t.dtype(), indices.shape(), l, "by rows")
		g.byRows("TakeAlong", owners, out.view, t.view, indices.view, func(out, row, indices []uint32) {
			checkIndices(indices, from, length)
			for j, index := range indices {
				out[j] = row[index]
			}
		})
	}
	return out.derive(t, func(up *Tensor) *Tensor { return up.putAlong(indices, t) }, indices)
}

// putAlong is takeAlong's gradient: zeros laid out as like is, with t added at the indices.
func (t *Tensor) putAlong(indices, like *Tensor) *Tensor {
	g, of := t.g, t.dtype()
	if t.len() == 0 {
		return g.zeros(like.shape(), of)
	}
	out := g.resultBeside(of, like.shape(), like)
	g.byRows("PutAlong", g.rowOwners(like), out.view, t.view, indices.view, func(out, values, indices []uint32) {
		clear(out)
		for j, index := range indices {
			updateRow(out[index:index+1], values[j:j+1], of, true)
		}
	})
	return out
}

// rowOwners gives each row of the last dimension to one tile, which holds some of it if it can.
func (g *Graph) rowOwners(t *Tensor) *layout.Layout {
	length := t.shape()[t.rank()-1]
	return ipu.Memo(g.Graph, g.planKey("rowOwners").With(t.view.Placing()), func() *layout.Layout {
		rows := t.len() / length
		spread := layout.Linear(rows, 1, 0, g.tiles)
		if t.view.InnerStride() != 1 || t.view.Repeats() {
			return spread
		}
		whole := plan.WholeRows(g.LayoutOf(t.view), length)
		if !whole.Within(g.tiles) || whole.Counts().Max() > 2*max(g.LayoutOf(t.view).Counts().Max(), spread.Counts().Max()*length) {
			return spread
		}
		return layout.Build(rows, func(emit func(tile, count int)) { whole.Stretches(func(tile, count int) { emit(tile, count/length) }) })
	})
}

// byRows adds a step in which each row of out is made on its owner, from the same row of values and of indices.
func (g *Graph) byRows(name string, owners *layout.Layout, out, values, indices ipu.View, row func(out, values, indices []uint32)) {
	fields, target := []ipu.View{asRows(values), asRows(indices), asRows(out)}, g.Target
	run := func(out []uint32, in [][]uint32) {
		a, b, c := fields[0].Shape[1], fields[1].Shape[1], fields[2].Shape[1]
		for i := range len(out) / c {
			row(out[i*c:][:c], in[0][i*a:][:a], in[1][i*b:][:b])
		}
	}
	g.execute(&ipu.ComputeSet{
		Codelets: codelet(name, out.DType, lookupCodeBytes), Reads: fields[:2], Writes: fields[2:], Count: len(owners.Tiles()), Plan: owners.Key(),
		Merged: func(f *ipu.Frame) {
			in := denseAll(f, fields[:2])
			run(f.Output(fields[2]), in)
		},
		Vertex: func(i int) ipu.Vertex {
			tile := owners.Tiles()[i]
			shares := make([]ipu.View, len(fields))
			for j, field := range fields {
				var rects []layout.Rect
				for _, r := range owners.Rects(tile) {
					rects = append(rects, layout.Rect{Row0: r.Col0, Row1: r.Col1, Col1: field.Shape[1]})
				}
				shares[j] = field.Pick(field.Shape[1], rects)
			}
			return ipu.Vertex{
				Tile: tile, In: shares[:2], Out: shares[2:], Run: func(c *ipu.VertexCall) { run(c.Out[0], c.In) },
				Cycles: cycles.Gather(target, shares[1].Len(), 0, 1) + shares[2].Len()/target.VectorWidth(out.DType),
			}
		},
	})
}
