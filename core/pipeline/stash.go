package pipeline

import (
	"frepl/core/graph"
	"frepl/core/lower"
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

// ring is a stash: one value of several micro batches. Every slot lies as the value does, so nothing is exchanged.
type ring struct {
	value *views.Variable
	slots []views.View
}

// stashValues gives each value a ring, which the forward phase fills. It returns the steps that begin the backward
// phase.
func (s *stage) stashValues(values []*views.Variable) []*ipu.Program {
	if len(values) == 0 {
		return nil
	}
	g := s.g
	// A micro batch comes back after going through each later stage twice, less one for the last.
	depth := min(2*(len(s.stages)-1-s.index)+1, s.MicroBatches)
	defer g.Stage("stash")()
	head, tail := s.newSlotIndex(), s.newSlotIndex()
	rings := make([]ring, len(values))
	for i, v := range values {
		rings[i] = s.newRing(v, depth)
	}
	s.stash = g.RecordSteps(func() {
		for _, r := range rings {
			r.store(g, head)
		}
		advance(head, depth)
	})
	defer graph.Swap(&g.Origin.Backward, true)()
	return g.RecordSteps(func() {
		for _, r := range rings {
			r.load(g, tail)
		}
		advance(tail, depth)
	})
}

// newSlotIndex has a copy on each of the stage's tiles, so that it need not be sent to them.
func (s *stage) newSlotIndex() *graph.Tensor {
	g, tiles := s.g, s.g.Tiles.Len()
	index := s.keep(g.NewResult(dtype.Uint32, []int{tiles}, g.Linear(dtype.Uint32, tiles, 1, 1, g.Tiles),
		reason.Fixed("one on each tile")))
	s.atStart(func() { lower.Fill(g, index.View, index.Number(0)) })
	return index
}

func advance(index *graph.Tensor, depth int) {
	lower.Update(index, lower.Elementwise{
		Name: "NextSlot", Loop: cycles.Unary(cycles.Add.For(dtype.Uint32), true),
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			for i, slot := range in[0] {
				out[0][i] = (slot + 1) % uint32(depth)
			}
		},
	})
}

func (s *stage) newRing(v *views.Variable, depth int) ring {
	g, r := s.g, ring{value: v}
	// The views put a stash down to the line that made its value.
	defer graph.Swap(&g.Origin, v.Origin)()
	g.Origin.Stashed = true
	defer g.Stage("stash")()
	for range depth {
		r.slots = append(r.slots, s.keep(g.NewTensor(lower.CloneStorage(g, v))).View)
	}
	s.atStart(func() { g.Emit(g.WriteUndef(r.all())) }) // or else the slots would always be live
	return r
}

// all has a row for each slot.
func (r ring) all() views.View { return views.Concat(r.slots, 0).Reshape(len(r.slots), r.value.Len) }

// on is one tile's part of every slot.
func (r ring) on(tile int) views.View {
	parts := make([]views.View, len(r.slots))
	for i, slot := range r.slots {
		parts[i] = slot.On(r.value.Layout(), tile).Flatten()
	}
	return views.Concat(parts, 0)
}

// ringStep is a step with a vertex on each of a value's tiles. Its first fields are the slots and the index.
type ringStep struct {
	ring
	target *target.Target
	home   layout.Range // the tiles that have a copy of the index
	index  views.View
}

// Bare makes ringStep an ipu.Outline.
func (s ringStep) Bare(i int) ipu.Vertex {
	work := s.value.Layout()
	bytes := work.Counts().At(work.Tiles()[i]) * s.value.DType.Size()
	return ipu.Vertex{Tile: work.Tiles()[i], Cycles: cycles.CopyStart + layout.CeilDiv(bytes, s.target.DataPathBytes)}
}

// Fetch has nothing to do: each tile has all its fields.
func (ringStep) Fetch(*exchange.Traffic) {}

func (ringStep) Wiring() key.Key { return key.Of("ring") }

// set makes the compute set. fill gives a vertex the rest of its fields.
func (r ring) set(g *graph.Graph, name string, index *graph.Tensor, fill func(v *ipu.Vertex, value views.View)) *ipu.ComputeSet {
	s, work := ringStep{r, g.Target, g.Tiles, index.View}, r.value.Layout()
	cs := &ipu.ComputeSet{
		Codelets: lower.Codelets(name, r.value.DType, lower.CopyCodeBytes), Exact: true,
		// As a lookup, it touches only the slot that the index names.
		Reads: []views.View{r.all(), s.index},
		Count: len(work.Tiles()), Tiles: work.Range(), Plan: key.Of("ring").With(work.Form()),
		Vertex: func(i int) ipu.Vertex {
			v := s.Bare(i)
			own := min(max(v.Tile, s.home.Begin), s.home.End-1) - s.home.Begin
			v.In = []views.View{r.on(v.Tile), s.index.Slice(0, own, own+1)}
			fill(&v, lower.Whole(r.value).On(work, v.Tile))
			return v
		},
	}
	if work.Within(s.home) {
		cs.Outline = s
	}
	return cs
}

func (r ring) store(g *graph.Graph, index *graph.Tensor) {
	defer graph.Swap(&g.Origin.Scope, r.value.Origin.Scope)()
	cs := r.set(g, "Stash", index, func(v *ipu.Vertex, value views.View) {
		v.In, v.Out = append(v.In, value), v.In[:1:1]
		v.Run = func(c *ipu.VertexCall) {
			copy(c.Out[0], c.In[0])
			copy(c.Out[0][int(c.In[1][0])*len(c.In[2]):], c.In[2])
		}
	})
	cs.Reads, cs.Writes, cs.Lookup = append(cs.Reads, lower.Whole(r.value)), cs.Reads[:1:1], ipu.WritesRows
	cs.Merged = func(f ipu.Frame) {
		values := f.Dense(lower.Whole(r.value))
		copy(f.Output(r.slots[f.First(index.View)]), values)
	}
	g.EmitSet(cs)
}

func (r ring) load(g *graph.Graph, index *graph.Tensor) {
	defer graph.Swap(&g.Origin.Scope, r.value.Origin.Scope)()
	cs := r.set(g, "Restore", index, func(v *ipu.Vertex, value views.View) {
		v.Out = []views.View{value}
		v.Run = func(c *ipu.VertexCall) { copy(c.Out[0], c.In[0][int(c.In[1][0])*len(c.Out[0]):]) }
	})
	cs.Writes, cs.Lookup = []views.View{lower.Whole(r.value)}, ipu.ReadsRows
	cs.Merged = func(f ipu.Frame) {
		values := f.Dense(r.slots[f.First(index.View)])
		copy(f.Output(lower.Whole(r.value)), values)
	}
	g.EmitSet(cs)
}
