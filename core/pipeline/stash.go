package pipeline

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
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

// set has a vertex on each of the value's tiles. fill gives it its fields, after the index.
func (r ring) set(
	g *graph.Graph, name string, index *graph.Tensor, fill func(v *ipu.Vertex, value, slots views.View),
) *ipu.ComputeSet {
	work, target, home := r.value.Layout(), g.Target, g.Tiles
	return &ipu.ComputeSet{
		Codelets: lower.Codelets(name, r.value.DType, lower.CopyCodeBytes), Exact: true,
		// As a lookup, it touches only the slot that the index names.
		Reads: []views.View{r.all(), index.View.Slice(0, 0, 1), index.View},
		Count: len(work.Tiles()), Tiles: work.Range(), Plan: key.Of("ring").Int(len(r.slots)),
		Vertex: func(i int) ipu.Vertex {
			tile := work.Tiles()[i]
			own := min(max(tile, home.Begin), home.End-1) - home.Begin
			bytes := work.Counts().At(tile) * r.value.DType.Size()
			v := ipu.Vertex{
				Tile: tile, In: []views.View{index.View.Slice(0, own, own+1)},
				Cycles: cycles.CopyStart + layout.CeilDiv(bytes, target.DataPathBytes),
			}
			fill(&v, lower.Whole(r.value).On(work, tile), r.on(tile))
			return v
		},
	}
}

func (r ring) store(g *graph.Graph, index *graph.Tensor) {
	defer graph.Swap(&g.Origin.Scope, r.value.Origin.Scope)()
	cs := r.set(g, "Stash", index, func(v *ipu.Vertex, value, slots views.View) {
		v.In, v.Out = append(v.In, value, slots), []views.View{slots}
		v.Run = func(c *ipu.VertexCall) {
			copy(c.Out[0], c.In[2])
			copy(c.Out[0][int(c.In[0][0])*len(c.In[1]):], c.In[1])
		}
	})
	cs.Reads, cs.Writes = append(cs.Reads, lower.Whole(r.value)), cs.Reads[:1:1]
	cs.Lookup = ipu.WritesRows
	cs.Merged = func(f ipu.Frame) {
		values := f.Dense(lower.Whole(r.value))
		copy(f.Output(r.slots[f.First(index.View)]), values)
	}
	g.EmitSet(cs)
}

func (r ring) load(g *graph.Graph, index *graph.Tensor) {
	defer graph.Swap(&g.Origin.Scope, r.value.Origin.Scope)()
	cs := r.set(g, "Restore", index, func(v *ipu.Vertex, value, slots views.View) {
		v.In, v.Out = append(v.In, slots), []views.View{value}
		v.Run = func(c *ipu.VertexCall) { copy(c.Out[0], c.In[1][int(c.In[0][0])*len(c.Out[0]):]) }
	})
	cs.Writes, cs.Lookup = []views.View{lower.Whole(r.value)}, ipu.ReadsRows
	cs.Merged = func(f ipu.Frame) {
		values := f.Dense(r.slots[f.First(index.View)])
		copy(f.Output(lower.Whole(r.value)), values)
	}
	g.EmitSet(cs)
}
