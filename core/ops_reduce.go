package core

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

type reduceOptions struct {
	KeepDims bool `json:"keepDims"`
}

func reduceOp(name, doc string, f func(t *Tensor, dims []int) *Tensor) api.Decl {
	return api.Decl{
		Name: name, Params: "t, dims?, options?", Doc: doc + " over one dimension or a list of them; all by default.",
		Example: name + "(fr.constant([[1, 2], [3, 4]]), 0)",
		Func: func(t *Tensor, given Dims, o reduceOptions) *Tensor {
			dims := t.reducedDims(given)
			out := f(t, dims)
			if o.KeepDims {
				return out
			}
			var shape []int
			for d, size := range t.shape() {
				if !slices.Contains(dims, d) {
					shape = append(shape, size)
				}
			}
			return out.reshape(shape)
		},
	}
}

var _ = declareOps(
	reduceOp("fr.sum", "The sum, with float32 partials for floats,", (*Tensor).sum),
	reduceOp("fr.mean", "The mean", (*Tensor).mean),
	reduceOp("fr.reduceMax", "The largest element", func(t *Tensor, dims []int) *Tensor { return t.extreme(kernel.Maximum, dims) }),
	reduceOp("fr.reduceMin", "The smallest element", func(t *Tensor, dims []int) *Tensor { return t.extreme(kernel.Minimum, dims) }),
)

// reducedDims resolves dims. As in fructose, an empty list means all of them.
func (t *Tensor) reducedDims(given Dims) []int {
	list := given.List
	if given.One != nil {
		list = []int{*given.One}
	}
	var dims []int
	for _, d := range list {
		if slices.Contains(dims, t.axis(d)) {
			fault.New("dimension %d is named twice in %s", t.axis(d), show(list)).Throw()
		}
		dims = append(dims, t.axis(d))
	}
	for d := 0; len(list) == 0 && d < t.rank(); d++ {
		dims = append(dims, d)
	}
	return dims
}

// The reductions below keep each reduced dimension, with size 1.

func (t *Tensor) sum(dims []int) *Tensor {
	if t.dtype() == dtype.Bool {
		t = t.astype(dtype.Int32)
	}
	return t.reduce(reduction{op: kernel.Sum, to: t.dtype()}, dims).derive(t, func(up *Tensor) *Tensor { return up.broadcastTo(t.shape()) })
}

func (t *Tensor) mean(dims []int) *Tensor {
	t.requireFloat()
	count := host.Count(permuted(t.shape(), dims))
	if count == 0 {
		return t.sum(dims).scaled(math.NaN())
	}
	out := t.reduce(reduction{op: kernel.Sum, to: t.dtype(), divisor: count}, dims)
	return out.derive(t, func(up *Tensor) *Tensor { return up.scaled(1 / float64(count)).broadcastTo(t.shape()) })
}

func (t *Tensor) extreme(op kernel.Reduction, dims []int) *Tensor {
	if host.Count(permuted(t.shape(), dims)) == 0 {
		fault.New("the shape %s has no elements to choose from", show(t.shape())).Throw()
	}
	out := t.reduce(reduction{op: op, to: t.dtype()}, dims)
	return out.derive(t, func(up *Tensor) *Tensor {
		if op == kernel.Maximum {
			return up.keptIfAtLeast(t, out)
		}
		return up.keptIfAtLeast(out, t)
	}, t, out)
}

// summedTo undoes a broadcast from the given shape.
func (t *Tensor) summedTo(shape []int) *Tensor {
	if slices.Equal(t.shape(), shape) {
		return t
	}
	var dims []int
	for d, size := range t.shape() {
		if at := d - t.rank() + len(shape); size != 1 && (at < 0 || shape[at] == 1) {
			dims = append(dims, d)
		}
	}
	if dims != nil {
		t = t.sum(dims)
	}
	return t.reshape(shape)
}

type reduction struct {
	op      kernel.Reduction
	to      dtype.Type
	divisor int // of the result, if not 0
}

// reduce takes the reduced dimensions in the order of memory, each run of neighbours at once.
func (t *Tensor) reduce(r reduction, dims []int) *Tensor {
	g, kept := t.use(), slices.Clone(t.shape())
	for _, d := range dims {
		kept[d] = 1
	}
	if t.len() == 0 {
		return g.zeros(kept, r.to)
	}
	order := t.view.MemoryOrder()
	view, goal := t.view.Permute(order), permuted(kept, order)
	if slices.Equal(view.Shape, goal) {
		return g.untaped(func() *Tensor { return t.astype(r.to) })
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
			part.to, part.divisor = partialsOf(r.to), 0
		}
		outer, width := host.Count(shape[:begin]), host.Count(shape[end:])
		view = g.reduceRows(part, view, outer, view.Len()/outer/width, width).Reshape(shape...)
	}
	return g.tensor(view.Permute(inverse(order)))
}

func partialsOf(t dtype.Type) dtype.Type {
	if t.IsFloat() {
		return dtype.Float32
	}
	return t
}

// planReduction finds the stages for a view that is seen as [outer × length, width].
func (g *Graph) planReduction(view ipu.View, r plan.Reduction) (key.Key, []plan.Stage) {
	k := g.movableKey("reduce").With(view.PlacingFrom(g.home())).Int(r.Outer, r.Length, r.Width, r.Vector, r.Gain)
	return k, ipu.MemoFrom(g.Graph, g.home(), k, func() plan.Stages {
		var in *layout.Layout
		if view.InnerStride() == 1 && !view.Repeats() && g.LayoutOf(view).Within(g.tiles) {
			in = g.LayoutOf(view)
		}
		return plan.PlanReduction(g.machine(), r, in)
	})
}

// tileByTile reorders a view so that each tile's elements follow each other, and make one partial.
func (g *Graph) tileByTile(view ipu.View) ipu.View {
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

func (g *Graph) reduceRows(r reduction, view ipu.View, outer, length, width int) ipu.View {
	if outer*width == 1 {
		view = g.tileByTile(view)
	}
	partials := partialsOf(r.to)
	k, stages := g.planReduction(view, plan.Reduction{Outer: outer, Length: length, Width: width, Vector: g.Target.VectorWidth(partials), Gain: 2})
	since, in, steps := g.LastVariable(), view, make([]*ipu.Program, len(stages))
	for i, stage := range stages {
		part := r
		if i < len(stages)-1 {
			part.to, part.divisor = partials, 0
		}
		restore := g.stage(stage.Name)
		out := g.temporary(part.to, []int{stage.Layout.Len()}, stage.Layout, "reduction result")
		cs := (&reduceStep{part, &stages[i], k.Int(i), g.Target, [2]ipu.View{view, out}}).computeSet()
		cs.Mode = g.mode
		steps[i] = g.Execute(cs)
		restore()
		view = out
	}
	r.emitStages(g, steps, since, k, stages, in, view, width)
	return view
}
