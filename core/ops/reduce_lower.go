package ops

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Reduction says how elements are combined, and the type of the result.
type Reduction struct {
	Op         kernel.Reduction
	Multiplies bool // in place of Op
	To         dtype.Type
	Divisor    int // of the result, if not 0
	// AsRows plans a single result as one row of many, so that a layer costs no more for a batch of one.
	AsRows bool
	// Dithers spreads the results of different shapes over different tiles.
	Dithers bool
	// NoteTree, if not nil, is told in what order the host reduces rows of floats whose elements are neighbours.
	NoteTree func(*kernel.Tree)
}

// Reduce lowers a reduction, without a gradient. The reduced dimensions stay, with size 1.
// It takes them in the order of memory, and neighbouring ones together.
func Reduce(t *graph.Tensor, r Reduction, dims []int) *graph.Tensor {
	g, kept := t.Use(), slices.Clone(t.Shape())
	for _, d := range dims {
		kept[d] = 1
	}
	if t.Len() == 0 {
		return Full(g, kept, g.Immediate(float64(lower.OneIf(r.Multiplies)), r.To))
	}
	order := t.View.MemoryOrder()
	view, goal := t.View.Permute(order), lower.Permuted(kept, order)
	if slices.Equal(view.Shape, goal) {
		return g.Untaped(func() *graph.Tensor {
			if r.Op == kernel.SumSquares {
				return Square(CastIfNeeded(t, r.To))
			}
			return AsType(t, r.To)
		})
	}
	for !slices.Equal(view.Shape, goal) {
		shape, end := slices.Clone(view.Shape), len(goal)
		for shape[end-1] == goal[end-1] {
			end--
		}
		begin := end
		for ; begin > 0 && goal[begin-1] == 1; begin-- {
			shape[begin-1] = 1
		}
		part := r
		if !slices.Equal(shape, goal) {
			part.To, part.Divisor = partialsOf(r.To), 0
		}
		outer, width := host.Count(shape[:begin]), host.Count(shape[end:])
		view = reduceRows(g, part, view, outer, view.Len()/outer/width, width).Reshape(shape...)
		r.Op = r.Op.OfPartials()
	}
	return g.NewTensor(view.Permute(lower.InversePermutation(order)))
}

func partialsOf(t dtype.Type) dtype.Type {
	if t.IsFloat() {
		return dtype.Float32
	}
	return t
}

// planReduction finds the stages for a view that is seen as [outer × length, width].
func planReduction(g *graph.Graph, view views.View, r plan.Reduction) (key.Key, []plan.Stage) {
	k := lower.MovableKey(g, "reduce").With(view.PlacingFrom(lower.HomeTile(g))).
		Int(r.Outer, r.Length, r.Width, r.Vector, r.Gain).Bool(r.AsRows).Bool(r.Dithers)
	return k, ipu.MemoFrom(g.Graph, lower.HomeTile(g), k, func() plan.Stages {
		var in *layout.Layout
		if view.InnerStride() == 1 && !view.Repeats() && g.LayoutOf(view).Within(g.Tiles) {
			in = g.LayoutOf(view)
		}
		return plan.PlanReduction(lower.Machine(g), r, in)
	})
}

// tileByTile reorders a view so that each tile's elements follow each other, and make one partial.
func tileByTile(g *graph.Graph, view views.View) views.View {
	const mostPiecesPerTile = 8
	if view.Repeats() {
		return view
	}
	l := g.LayoutOf(view)
	if l.Cols() == l.Len() && l.Pieces() == len(l.Tiles()) || l.Pieces() > mostPiecesPerTile*len(l.Tiles()) {
		return view
	}
	return g.TileByTile(view, l)
}

func reduceRows(g *graph.Graph, r Reduction, view views.View, outer, length, width int) views.View {
	if outer*width == 1 && !r.AsRows {
		view = tileByTile(g, view)
	}
	partials := partialsOf(r.To)
	k, stages := planReduction(g, view, plan.Reduction{
		Outer: outer, Length: length, Width: width, Vector: g.Target.VectorWidth(partials), Gain: 2,
		AsRows: r.AsRows, Dithers: r.Dithers,
	})
	since, in, steps := g.LastVariable(), view, make([]*ipu.Program, len(stages))
	for i, stage := range stages {
		part := r
		if i < len(stages)-1 {
			part.To, part.Divisor = partials, 0
		}
		if i > 0 {
			part.Op = r.Op.OfPartials()
		}
		restore := g.Stage(stage.Name)
		out := g.NewTemporary(part.To, []int{stage.Layout.Len()}, stage.Layout, reason.Partials("reduction result"))
		cs := (&reduceStep{part, &stages[i], k.Int(i), g.Target, [2]views.View{view, out}}).computeSet()
		cs.Mode = g.Mode
		steps[i] = g.Execute(cs)
		restore()
		view = out
	}
	r.emitStages(g, steps, since, k, stages, in, view, width)
	return view
}
