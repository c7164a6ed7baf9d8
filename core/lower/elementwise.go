package lower

import (
	"cmp"
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Elementwise is a codelet that computes each element from the same element of its operands.
type Elementwise struct {
	Name   string
	Kernel MapKernel
	Variants
	Loop  cycles.Loop
	Flops int // for each element
	// Indexed kernels are told where their elements are, so their outputs stay in row-major order.
	Indexed  bool
	Exact    bool // its results need no rounding
	MayFail  bool // with a device error
	Converts bool // between types, which may be FP8
	// Updates is how many of the outputs are also the first inputs.
	Updates int
	// Condense may be nil.
	Condense Condenser
}

// Condenser is given a step's only output, if that is contiguous, and offers to do the step with those before it.
type Condenser func(out views.View) *ipu.Condensed

// MapKernel works on arrays of one length. An output may be the very array of an input.
type MapKernel func(out, in [][]uint32, at Position)

// Position tells a kernel the row-major index of its first element, and its replica.
type Position struct{ First, Replica int }

// Apply makes a new tensor from operands that broadcast together.
func Apply(g *graph.Graph, e Elementwise, t dtype.Type, in ...*graph.Tensor) *graph.Tensor {
	shape := graph.BroadcastShape(in)
	for _, operand := range in {
		operand.Use()
	}
	out := ResultBeside(g, t, shape, in...)
	MapTo(g, e, []views.View{out.View}, in)
	return out
}

// Update changes t in place. The kernel's first input is t, and the others broadcast to it.
func Update(t *graph.Tensor, e Elementwise, in ...*graph.Tensor) {
	g := t.Use()
	t.RequireWritable()
	for _, operand := range in {
		operand.RequireBroadcastsTo(t.Shape())
		operand.Use()
	}
	e.Updates = 1
	MapTo(g, e, []views.View{t.View}, append([]*graph.Tensor{t}, in...))
}

// ResultBeside makes a result that lies where the best-spread operand does, and in the same order in memory.
func ResultBeside(g *graph.Graph, t dtype.Type, shape []int, operands ...*graph.Tensor) *graph.Tensor {
	n := g.CheckSize(shape)
	var best *layout.Layout
	var order []int
	for _, operand := range operands {
		if operand.IsImmediate() || operand.Len() != n || operand.View.Repeats() {
			continue
		}
		view := operand.View.Broadcast(shape)
		dims := view.MemoryOrder()
		l := g.LayoutOf(view.Permute(dims))
		if l.Within(g.Tiles) && (best == nil || l != best && n > 1 && betterSpread(l, best)) {
			best, order = l, dims
		}
	}
	if best == nil {
		return g.NewResult(t, shape, g.Linear(t, n, 0, -1, g.Tiles), reason.Linear)
	}
	stored := g.NewTemporary(t, Permuted(shape, order), best, reason.AsOperand)
	return g.NewTensor(stored.Permute(InversePermutation(order)))
}

// betterSpread prefers the smaller load on the fullest tile, then more tiles, then fewer pieces.
func betterSpread(a, b *layout.Layout) bool {
	return cmp.Or(a.Counts().Max()-b.Counts().Max(), len(b.Tiles())-len(a.Tiles()), a.Pieces()-b.Pieces()) < 0
}

// Permuted picks the sizes of the given dimensions.
func Permuted(shape, dims []int) []int {
	out := make([]int, len(dims))
	for i, d := range dims {
		out[i] = shape[d]
	}
	return out
}

func InversePermutation(dims []int) []int {
	out := make([]int, len(dims))
	for i, d := range dims {
		out[d] = i
	}
	return out
}

// WorkFor says which tile computes each element of a view: its owner, if that is among the allowed tiles.
func WorkFor(g *graph.Graph, view views.View) *layout.Layout {
	if l := g.LayoutOf(view); l.Within(g.Tiles) {
		return l
	}
	return g.Linear(view.DType, view.Len(), 0, -1, g.Tiles)
}

// MapTo adds the step that computes some views of one shape. It has a vertex on each tile of the first view.
func MapTo(g *graph.Graph, e Elementwise, out []views.View, in []*graph.Tensor) {
	shape := out[0].Shape
	if out[0].Len() == 0 {
		return
	}
	order := out[0].MemoryOrder()
	if e.Indexed {
		slices.Sort(order)
	}
	m := &mapStep{Variants: e.Variants, kernel: e.Kernel, updates: e.Updates, indexed: e.Indexed}
	m.Units = out[0].Len()
	m.Run = m.runPiece
	m.MayFail = e.MayFail
	m.TakesRepeats, m.Commutes = e.WithScalar != nil, e.Commutative
	m.Piecewise.OnHalves, m.Piecewise.Formula = e.OnHalves, e.Formula
	cs := &ipu.ComputeSet{Pieces: &m.Piecewise, Exact: e.Exact, TakesFloat8: e.Converts}
	for _, view := range out {
		m.Out = append(m.Out, view.Permute(order))
	}
	if e.Condense != nil && out[0].Contiguous() {
		m.Condensed = e.Condense(out[0])
	}
	variant, work := out[0].DType, WorkFor(g, m.Out[0])
	m.In = make([]ipu.Operand, 0, len(in))
	for i, operand := range in {
		input := ipu.Operand{Word: operand.Word}
		if operand.IsImmediate() {
			cs.GivenNaN = cs.GivenNaN || math.IsNaN(operand.DType().Number(operand.Word))
		} else {
			input.View = operand.View.Broadcast(shape).Permute(order)
			if i >= e.Updates && !e.Indexed {
				input.View = inOrderOf(g, input.View, m.Out[0], work)
			}
			cs.Reads = append(cs.Reads, input.View)
		}
		if i == 0 {
			variant = operand.DType()
		}
		m.In = append(m.In, input)
	}
	m.set, m.work, m.target, m.loop, m.flops = cs, work, g.Target, e.Loop, e.Flops
	cs.Writes = m.Out
	cs.Count = len(work.Tiles())
	cs.Tiles = work.Range()
	cs.Codelets = Codelets(e.Name, variant, ElementwiseCodeBytes)
	cs.Plan = key.Of("map").With(work.Form()).
		Int(e.Loop.Supervisor, e.Loop.Setup, e.Loop.Cycles, e.Loop.Elements, e.Flops, len(in), len(out))
	cs.Vertex = m.vertex
	if !slices.ContainsFunc(m.Out, func(view views.View) bool { return !view.LiesAs(work) }) {
		cs.Outline = m
	}
	g.EmitSet(cs)
}

func sharesOn(list []views.View, work *layout.Layout, tile int) []views.View {
	shares := make([]views.View, len(list))
	for i, view := range list {
		shares[i] = view.On(work, tile)
	}
	return shares
}
