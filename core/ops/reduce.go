package ops

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

type reduceOptions struct {
	KeepDims bool `json:"keepDims"`
}

func reduceOp(name, doc string, f func(t *graph.Tensor, dims []int) *graph.Tensor) api.Decl {
	return api.Decl{
		Name: name, Params: "t, dims?, options?", Doc: doc + " over one dimension or a list of them; all by default.",
		Example: name + "(fr.constant([[1, 2], [3, 4]]), 0)",
		Func: func(t *graph.Tensor, given graph.Dims, o reduceOptions) *graph.Tensor {
			dims := reducedDims(t, given)
			out := f(t, dims)
			if o.KeepDims {
				return out
			}
			var shape []int
			for d, size := range t.Shape() {
				if !slices.Contains(dims, d) {
					shape = append(shape, size)
				}
			}
			return Reshape(out, shape)
		},
	}
}

func reduceDecls() []api.Decl {
	return api.Methods(
		reduceOp("fr.sum", "The sum, with float32 partials for floats and 32 bits for small integers,", Sum),
		reduceOp("fr.prod", "The product, with float32 partials for floats,", Prod),
		reduceOp("fr.mean", "The mean", Mean),
		reduceOp("fr.reduceMax", "The largest element", ReduceMax),
		reduceOp("fr.reduceMin", "The smallest element", ReduceMin),
	)
}

// reducedDims resolves dims. As in fructose, an empty list means all of them.
func reducedDims(t *graph.Tensor, given graph.Dims) []int {
	list := given.List
	if given.One != nil {
		list = []int{*given.One}
	}
	var dims []int
	for _, d := range list {
		if slices.Contains(dims, t.Axis(d)) {
			fault.New("dimension %d is named twice in %s", t.Axis(d), host.FormatShape(list)).Throw()
		}
		dims = append(dims, t.Axis(d))
	}
	for d := 0; len(list) == 0 && d < t.Rank(); d++ {
		dims = append(dims, d)
	}
	return dims
}

// The reductions below keep each reduced dimension, with size 1.

func Sum(t *graph.Tensor, dims []int) *graph.Tensor {
	if t.DType() == dtype.Bool {
		t = AsType(t, dtype.Int32)
	}
	return Reduce(t, Reduction{Op: kernel.Sum, To: SumDType(t.DType())}, dims).
		Derive(t, func(up *graph.Tensor) *graph.Tensor { return BroadcastTo(up, t.Shape()) })
}

// SumDType is the type of a sum. Small integers would wrap round after a few elements, so they get 32 bits.
func SumDType(t dtype.Type) dtype.Type {
	switch t {
	case dtype.Bool, dtype.Int8, dtype.Int16:
		return dtype.Int32
	case dtype.Uint8, dtype.Uint16:
		return dtype.Uint32
	}
	return t
}

func Mean(t *graph.Tensor, dims []int) *graph.Tensor {
	t.RequireFloat()
	count := host.Count(lower.Permuted(t.Shape(), dims))
	if count == 0 {
		return Scale(Sum(t, dims), math.NaN())
	}
	out := Reduce(t, Reduction{Op: kernel.Sum, To: t.DType(), Divisor: count}, dims)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		return BroadcastTo(Scale(up, 1/float64(count)), t.Shape())
	})
}

func Prod(t *graph.Tensor, dims []int) *graph.Tensor {
	t = CastIfNeeded(t, SumDType(t.DType()))
	out := Reduce(t, Reduction{Multiplies: true, To: t.DType()}, dims)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		// An element's slope is the product of the others, which dividing cannot give where there are zeros.
		x := CastIfNeeded(t, dtype.Float32)
		isZero := AsType(Eq(x, x.Number(0)), dtype.Float32)
		nonZero := Add(x, isZero)
		others := Div(Reduce(nonZero, Reduction{Multiplies: true, To: dtype.Float32}, dims), nonZero)
		slope := KeepIfAtLeast(others, isZero, Sum(isZero, dims))
		return CastIfNeeded(Mul(slope, up), t.DType())
	}, t)
}

func ReduceMax(t *graph.Tensor, dims []int) *graph.Tensor { return extreme(t, kernel.Maximum, dims) }

func ReduceMin(t *graph.Tensor, dims []int) *graph.Tensor { return extreme(t, kernel.Minimum, dims) }

func extreme(t *graph.Tensor, op kernel.Reduction, dims []int) *graph.Tensor {
	if host.Count(lower.Permuted(t.Shape(), dims)) == 0 {
		fault.New("the shape %s has no elements to choose from", host.FormatShape(t.Shape())).Throw()
	}
	out := Reduce(t, Reduction{Op: op, To: t.DType()}, dims)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor {
		if op == kernel.Maximum {
			return shareAmongTies(up, t, out, dims)
		}
		return shareAmongTies(up, out, t, dims)
	}, t, out)
}

// SumToShape undoes a broadcast from the given shape.
func SumToShape(t *graph.Tensor, shape []int) *graph.Tensor {
	if slices.Equal(t.Shape(), shape) {
		return t
	}
	var dims []int
	for d, size := range t.Shape() {
		if at := d - t.Rank() + len(shape); size != 1 && (at < 0 || shape[at] == 1) {
			dims = append(dims, d)
		}
	}
	if dims != nil {
		t = Sum(t, dims)
	}
	return Reshape(t, shape)
}

type Reduction struct {
	Op         kernel.Reduction
	Multiplies bool // in place of Op
	To         dtype.Type
	Divisor    int // of the result, if not 0
}

// Reduce takes the reduced dimensions in the order of memory, each run of neighbours at once.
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
		return g.Untaped(func() *graph.Tensor { return AsType(t, r.To) })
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
	k := lower.MovableKey(g, "reduce").With(view.PlacingFrom(lower.HomeTile(g))).Int(r.Outer, r.Length, r.Width,
		r.Vector, r.Gain)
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
	if outer*width == 1 {
		view = tileByTile(g, view)
	}
	partials := partialsOf(r.To)
	k, stages := planReduction(g, view, plan.Reduction{
		Outer: outer, Length: length, Width: width, Vector: g.Target.VectorWidth(partials), Gain: 2,
	})
	since, in, steps := g.LastVariable(), view, make([]*ipu.Program, len(stages))
	for i, stage := range stages {
		part := r
		if i < len(stages)-1 {
			part.To, part.Divisor = partials, 0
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
