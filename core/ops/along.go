package ops

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

func alongDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.takeAlong", Role: origin.Lookup, Params: "t, indices", Func: TakeAlong,
			Example: `fr.takeAlong(fr.constant([[1, 2], [3, 4]]), fr.constant([[1], [0]], "uint32"))`,
			Doc:     "Picks from the last dimension: out[…, j] = t[…, indices[…, j]].",
		},
		api.Decl{
			Name: "fr.oneHot", Params: "t, n, dtype?", Func: OneHot,
			Example: `fr.oneHot(fr.constant([2, 0], "uint32"), 3)`,
			Doc:     "Appends a dimension of size n, with 1 at each index and 0 elsewhere; float32 by default.",
		},
	)
}

func OneHot(t *graph.Tensor, n int, to dtype.Type) *graph.Tensor {
	t.RequireIndices("the indices")
	to = to.Or(dtype.Float32)
	g, one, from := t.Use(), graph.WordOf(1, to), t.DType()
	out := g.NewLinearResult(to, append(slices.Clone(t.Shape()), graph.AtLeast("n", n, 1)))
	lower.MapTo(g, lower.Elementwise{
		Name: "OneHot", Indexed: true, Exact: true, MayFail: true,
		// guessed: a fill and a store
		Loop: cycles.Unary(cycles.Rate{Cycles: 2, Elements: g.Target.VectorWidth(to)}, false),
		Kernel: func(out, in [][]uint32, at lower.Position) {
			graph.CheckIndices(in[0], from, n)
			column := at.First % n
			for i, index := range in[0] {
				out[0][i], column = one*uint32(lower.OneIf(int(index) == column)), column+1
				if column == n {
					column = 0
				}
			}
		},
	}, []views.View{out.View}, []*graph.Tensor{ExpandDims(t, -1)})
	return out
}

func TakeAlong(t, indices *graph.Tensor) *graph.Tensor {
	t.RequireRows()
	indices.RequireIndices("the indices")
	last := t.Rank() - 1
	if indices.Rank() != t.Rank() || !slices.Equal(indices.Shape()[:last], t.Shape()[:last]) {
		indices.Blame(fault.New("the indices %s must have the shape of the tensor, %s, but for the last dimension",
			host.FormatShape(indices.Shape()), host.FormatShape(t.Shape()))).Throw()
	}
	g, length, from := t.Use(), t.Shape()[last], indices.DType()
	var out *graph.Tensor
	indices.Use()
	if indices.Len() == 0 {
		out = Zeros(g, indices.Shape(), t.DType())
	} else if length == 0 {
		fault.New("the shape %s has no elements to pick", host.FormatShape(t.Shape())).Throw()
	} else {
		owners, count := rowOwners(g, t), indices.Shape()[last]
		l := ipu.Memo(g.Graph, key.Of("widen").With(owners.Key()).Int(count), func() *layout.Layout {
			return owners.Widen(count)
		})
		out = g.NewResult(t.DType(), indices.Shape(), l, reason.Result("by rows"))
		byRows(g, "TakeAlong", owners, out.View, t.View, indices.View, func(out, row, indices []uint32) {
			graph.CheckIndices(indices, from, length)
			for j, index := range indices {
				out[j] = row[index]
			}
		})
	}
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return putAlong(up, indices, t) }, indices)
}

// putAlong is takeAlong's gradient: zeros laid out as like is, with t added at the indices.
func putAlong(t, indices, like *graph.Tensor) *graph.Tensor {
	g, of := t.Graph, t.DType()
	if t.Len() == 0 {
		return Zeros(g, like.Shape(), of)
	}
	out := lower.ResultBeside(g, of, like.Shape(), like)
	byRows(g, "PutAlong", rowOwners(g, like), out.View, t.View, indices.View, func(out, values, indices []uint32) {
		clear(out)
		for j, index := range indices {
			updateRow(out[index:index+1], values[j:j+1], of, true)
		}
	})
	return out
}

// rowOwners gives each row of the last dimension to one tile, which holds some of it if it can.
func rowOwners(g *graph.Graph, t *graph.Tensor) *layout.Layout {
	length := t.Shape()[t.Rank()-1]
	return ipu.Memo(g.Graph, lower.PlanKey(g, "rowOwners").With(t.View.Placing()), func() *layout.Layout {
		rows := t.Len() / length
		spread := layout.Linear(rows, 1, 0, g.Tiles)
		if t.View.InnerStride() != 1 || t.View.Repeats() {
			return spread
		}
		whole := plan.WholeRows(g.LayoutOf(t.View), length)
		if !whole.Within(g.Tiles) ||
			whole.Counts().Max() > 2*max(g.LayoutOf(t.View).Counts().Max(), spread.Counts().Max()*length) {
			return spread
		}
		return layout.Build(rows, func(emit func(tile, count int)) {
			whole.Stretches(func(tile, count int) { emit(tile, count/length) })
		})
	})
}

// byRows adds a step in which each row of out is made on its owner, from the same row of values and of indices.
func byRows(
	g *graph.Graph, name string, owners *layout.Layout, out, values, indices views.View,
	row func(out, values, indices []uint32),
) {
	fields, target := []views.View{asRows(values), asRows(indices), asRows(out)}, g.Target
	run := func(out []uint32, in [][]uint32) {
		a, b, c := fields[0].Shape[1], fields[1].Shape[1], fields[2].Shape[1]
		for i := range len(out) / c {
			row(out[i*c:][:c], in[0][i*a:][:a], in[1][i*b:][:b])
		}
	}
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets(name, out.DType, lookupCodeBytes), Reads: fields[:2], Writes: fields[2:],
		Count: len(owners.Tiles()), Plan: owners.Key(),
		Merged: func(f ipu.Frame) {
			in := lower.DenseAll(f, fields[:2])
			run(f.Output(fields[2]), in)
		},
		Vertex: func(i int) ipu.Vertex {
			tile := owners.Tiles()[i]
			shares := make([]views.View, len(fields))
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
