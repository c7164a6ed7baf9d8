package device

import (
	"frepl/ipu"
	"frepl/ipu/views"
)

// runTogether runs a set that has an ipu.Together on one replica.
func (r *vertexRunner) runTogether(s *ipu.Step, vertices []ipu.Vertex, replica int) ipu.Work {
	cs, frame := s.Set, r.data.NewFrame()
	defer frame.Close()
	calls := &ipu.Calls{
		Replica: replica, Threads: frame.Pool().Threads(), Checked: r.checked,
		Gather:  func(to []uint32, input views.View) { r.data.Gather(to, input, replica) },
		Workers: r.data.Workers(cs.Mode, replica),
	}
	for _, u := range s.Uses {
		if u.Read {
			r.data.Readable(u.Variable, replica) // makes its array now, so that the threads only read
		}
	}
	size := 0
	for i := range vertices {
		for _, view := range vertices[i].In {
			r.requireDefined(view, replica, vertices[i].Tile)
		}
		size += totalLen(vertices[i].Out)
	}
	results := frame.Scratch(size)
	free := results
	for i := range vertices {
		out := make([][]uint32, len(vertices[i].Out))
		for j, view := range vertices[i].Out {
			out[j], free = free[:view.Len()], free[view.Len():]
		}
		calls.Out = append(calls.Out, out)
	}

	work := cs.Together(calls)

	call := &ipu.VertexCall{Replica: replica}
	call.Workers = func() ipu.Workers { return calls.Workers.OfTile(call.Tile, r.target.Workers) }
	for i := range vertices {
		v := &vertices[i]
		if r.checked {
			r.fillArena(call, v)
		}
		call.Tile, call.Out = v.Tile, calls.Out[i]
		if r.checked {
			r.checkResults(cs, v, call)
		}
		roundResults(cs, v, call)
		call.Out = nil
	}
	for i := range vertices {
		results = r.storeResults(&vertices[i], replica, results)
	}
	if cs.Status.Exists() {
		status := []uint32{1}
		if calls.Failed {
			status[0] = 0
		}
		r.data.Store(cs.Status, replica, status)
	}
	return work
}

func totalLen(list []views.View) (n int) {
	for _, view := range list {
		n += view.Len()
	}
	return n
}
