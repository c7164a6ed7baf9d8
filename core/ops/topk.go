package ops

import (
	"cmp"
	"math/bits"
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
	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// Largest is some values of each row, and where in the row they were.
type Largest struct {
	Values  *graph.Tensor `json:"values"`
	Indices *graph.Tensor `json:"indices"`
}

func topKDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.topK", Params: "t, k", Func: TopK, Example: "fr.topK(fr.constant([3, 9, 5]), 2).indices",
			Doc: "The k largest elements of the last dimension and their uint32 indices, largest first; " +
				"on a tie the lower index first.",
		},
		api.Decl{
			Name: "fr.argMax", Params: "t, dim?", Func: ArgMax, Example: "fr.argMax(fr.constant([3, 9, 5]))",
			Doc: "The uint32 index of the largest element along a dimension, the last by default.",
		},
		api.Decl{
			Name: "fr.argMin", Params: "t, dim?", Func: ArgMin, Example: "fr.argMin(fr.constant([3, 9, 5]))",
			Doc: "The uint32 index of the smallest element along a dimension, the last by default.",
		},
	)
}

func ArgMax(t *graph.Tensor, dim *int) *graph.Tensor { return argBest(t, dim, false) }

func ArgMin(t *graph.Tensor, dim *int) *graph.Tensor { return argBest(t, dim, true) }

func argBest(t *graph.Tensor, dim *int, smallest bool) *graph.Tensor {
	t.RequireRows()
	d := t.Axis(*cmp.Or(dim, new(-1)))
	t.Use()
	if t.Shape()[d] == 0 {
		fault.New("the shape %s has no elements to choose from", host.FormatShape(t.Shape())).Throw()
	}
	return Squeeze(selectBest(Permute(t, moveDim(t.Rank(), d, t.Rank()-1)), 1, smallest).Indices, -1)
}

func TopK(t *graph.Tensor, k int) Largest { return selectBest(t, k, false) }

// selectBest is a reduction whose partials are each run's k best values, with their indices.
func selectBest(t *graph.Tensor, k int, smallest bool) Largest {
	t.RefuseFloat8()
	t.RequireRows()
	g, length := t.Use(), t.Shape()[t.Rank()-1]
	if k < 0 || k > length {
		fault.New("k is %d, but the last dimension of %s has %d elements",
			k, host.FormatShape(t.Shape()), length).Throw()
	}
	shape := append(slices.Clone(t.Shape()[:t.Rank()-1]), k)
	var out Largest
	if g.CheckSize(shape) == 0 {
		out = Largest{Zeros(g, shape, t.DType()), Zeros(g, shape, dtype.Uint32)}
	} else {
		planKey, stages := planReduction(g, t.View, plan.Reduction{
			Outer: t.Len() / length, Length: length, Width: 1, Vector: 1, Gain: 2 * k,
		})
		fields := []views.View{t.View}
		s := selection{dtype: t.DType(), k: k, length: length, rowWidth: 1, smallest: smallest}
		for i, stage := range stages {
			fields = selectStage(g, planKey.Int(i, k), stage, fields, s)
		}
		out = Largest{g.NewTensor(fields[0].Reshape(shape...)), g.NewTensor(fields[1].Reshape(shape...))}
	}
	out.Values.Derive(t, func(up *graph.Tensor) *graph.Tensor { return putAlong(up, out.Indices, t) }, out.Indices)
	return out
}

// selectOutline is the cost of one stage of topK.
type selectOutline struct {
	selection
	stage  *plan.Stage
	key    key.Key
	target *target.Target
	in     []views.View
}

func (o *selectOutline) Bare(i int) ipu.Vertex {
	tile, rows := o.stage.Work.Tiles()[i], 0
	for _, r := range o.stage.Work.Rects(tile) {
		rows += o.stage.Cuts[r.Row1] - o.stage.Cuts[r.Row0]
	}
	// Guessed: a compare for each element, and a heap of k for those that are kept.
	kept := o.k * o.stage.Work.Counts().At(tile)
	return ipu.Vertex{Tile: tile, Cycles: cycles.Shared(o.target, 4*rows*o.rowWidth+12*kept*bits.Len(uint(o.k)))}
}

func (o *selectOutline) Wiring() key.Key { return o.key }

func (o *selectOutline) Fetch(t *exchange.Traffic) {
	for _, view := range o.in {
		fetchStage(t, o.stage, view, o.rowWidth)
	}
}

// selectStage takes the tensor's values, or the values and indices of the stage before.
func selectStage(g *graph.Graph, planKey key.Key, stage plan.Stage, in []views.View, s selection) []views.View {
	k := s.k
	defer g.Stage(stage.Name)()
	l := ipu.MemoFrom(g.Graph, lower.HomeTile(g), planKey.Text("layout"), func() *layout.Layout {
		return stage.Layout.Widen(k)
	})
	out := []views.View{
		g.NewTemporary(in[0].DType, []int{l.Len()}, l, reason.Partials("reduction result")),
		g.NewTemporary(dtype.Uint32, []int{l.Len()}, l, reason.Partials("reduction result")),
	}
	if len(in) > 1 {
		s.rowWidth = k
	}
	outline := &selectOutline{s, &stage, planKey, g.Target, in}
	widened := func(views []views.View, rects []layout.Rect, width int) (picked []views.View) {
		rects = slices.Clone(rects)
		for i := range rects {
			rects[i].Col1 = width
		}
		for _, view := range views {
			picked = append(picked, view.Pick(width, rects))
		}
		return picked
	}
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets("TopK", s.dtype, lower.ReduceCodeBytes), Reads: in, Writes: out,
		Count: len(stage.Work.Tiles()),
		Tiles: stage.Work.Range(), Plan: planKey, Outline: outline, Exact: true,
		Merged: func(f ipu.Frame) {
			from := lower.DenseAll(f, in)
			s.runAll(f.Pool(), f.Output(out[0]), f.Output(out[1]), from, stage.Cuts)
		},
		Vertex: func(i int) ipu.Vertex {
			v := outline.Bare(i)
			outs, ins := stage.Work.Rects(v.Tile), stage.AppendInputs(nil, v.Tile)
			v.In, v.Out = widened(in, ins, s.rowWidth), widened(out, outs, k)
			v.Run = func(c *ipu.VertexCall) {
				values, indices, from := c.Out[0], c.Out[1], slices.Clone(c.In)
				for j, r := range outs {
					s.run(values, indices, from, stage.Cuts[r.Row0:r.Row1+1])
					values, indices = values[r.Len()*k:], indices[r.Len()*k:]
					for field := range from {
						from[field] = from[field][ins[j].Len()*s.rowWidth:]
					}
				}
			}
			return v
		},
	})
	return out
}
