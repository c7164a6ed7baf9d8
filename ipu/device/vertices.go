package device

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/views"
)

// vertexRunner runs a compute set one vertex at a time. Each sees only an arena that holds copies of its own fields.
type vertexRunner struct {
	checker
	checked bool
	arena   []uint32
}

// run runs a step's vertices on one replica, and returns the time of those whose time depends on data.
func (r *vertexRunner) run(s *ipu.Step, vertices []ipu.Vertex, replica int) (work ipu.Work) {
	cs := s.Set
	if cs.Together != nil {
		return r.runTogether(s, vertices, replica)
	}
	if !r.checked || cs.Lookup == 0 || !r.data.HasMarks(cs.Reads[0], replica) {
		return r.runAll(s, vertices, replica)
	}
	// The vertices are given a whole table, but only the rows that they look up need be defined.
	for _, view := range cs.Reads[1:] {
		r.requireDefined(view, replica, onOwner)
	}
	table, indices := cs.Reads[0], slices.Compact(r.data.Load(cs.Reads[1], replica))
	eachRow := func(use ipu.Lookup, visit func(views.View)) {
		for _, index := range indices {
			if row := int(index); cs.Lookup&use != 0 && row < table.Shape[0] {
				visit(table.Slice(0, row, row+1))
			}
		}
	}
	eachRow(ipu.ReadsRows, func(row views.View) { r.requireDefined(row, replica, onOwner) })
	r.data.WithoutMarks(table, replica, cs.Lookup&ipu.WritesRows != 0, func() { work = r.runAll(s, vertices, replica) })
	eachRow(ipu.WritesRows, func(row views.View) { r.data.MarkDefined(row, replica) })
	return work
}

func (r *vertexRunner) runAll(s *ipu.Step, vertices []ipu.Vertex, replica int) (work ipu.Work) {
	cs := s.Set
	// Results wait until all have run if a vertex might read them.
	holdBack := slices.ContainsFunc(s.Uses, func(u ipu.Use) bool { return u.Read && u.Write })
	var held []uint32
	call := &ipu.VertexCall{Replica: replica}
	call.Workers = func() ipu.Workers { return r.data.Workers(cs.Mode, replica).OfTile(call.Tile, r.target.Workers) }
	for i := range vertices {
		v := &vertices[i]
		results := r.fillArena(call, v)
		call.Cycles, call.Flops = 0, 0
		v.Run(call)
		work.Busy.Add(v.Tile, call.Cycles)
		work.Flops += call.Flops
		if r.checked {
			r.checkResults(cs, v, call)
		}
		roundResults(cs, v, call)
		if holdBack {
			held = append(held, results...)
		} else {
			r.storeResults(v, replica, results)
		}
	}
	for i := 0; holdBack && i < len(vertices); i++ {
		held = r.storeResults(&vertices[i], replica, held)
	}
	work.Cycles = work.Busy.Max()
	return work
}

func roundResults(cs *ipu.ComputeSet, v *ipu.Vertex, call *ipu.VertexCall) {
	for i, view := range v.Out {
		if !view.DType.IsNarrowFloat() || cs.Exact {
			continue
		}
		if cs.Mode.Stochastic {
			ipu.RoundStochastically(view.DType, call.Out[i], call.Workers())
		}
		view.DType.Round(call.Out[i], cs.Mode.NaNOnOverflow)
	}
}

// fillArena copies a vertex's inputs to the arena, and returns the part of it that takes the outputs.
func (r *vertexRunner) fillArena(call *ipu.VertexCall, v *ipu.Vertex) []uint32 {
	size := totalLen(v.In) + totalLen(v.Out)
	if size > len(r.arena) {
		r.data.CheckSize(size)
		r.arena = make([]uint32, size+size/4)
	}
	free := r.arena[:size]
	carve := func(view views.View) []uint32 {
		n := view.Len()
		field := free[:n:n]
		free = free[n:]
		return field
	}
	call.Tile, call.In, call.Out = v.Tile, call.In[:0], call.Out[:0]
	for _, view := range v.In {
		field := carve(view)
		r.data.Gather(field, view, call.Replica)
		r.requireDefined(view, call.Replica, v.Tile)
		call.In = append(call.In, field)
	}
	results := free
	clear(results)
	for _, view := range v.Out {
		call.Out = append(call.Out, carve(view))
	}
	return results
}

// storeResults puts a vertex's outputs in place, and returns the rest of the results.
func (r *vertexRunner) storeResults(v *ipu.Vertex, replica int, results []uint32) []uint32 {
	for _, view := range v.Out {
		r.data.Store(view, replica, results[:view.Len()])
		results = results[view.Len():]
	}
	return results
}
