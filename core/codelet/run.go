package codelet

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// A running vertex is an api.VertexMemory.
type running struct {
	vertex
	call        api.Vertex
	calls       *ipu.Calls
	out         [][]uint32
	workers     ipu.Workers // of its tile
	firstWorker int
	beforeDraws []ipu.Generator
}

// run is the set's ipu.Together.
func (f *family) run(calls *ipu.Calls) ipu.Work {
	if f.count == 0 {
		return ipu.Work{}
	}
	all := f.start(calls)
	batch := api.Batch{Replica: calls.Replica, Threads: calls.Threads, Checked: calls.Checked}
	for i := range all {
		batch.Vertices = append(batch.Vertices, &all[i].call)
	}
	if failed, cause := f.codelets[0].Run(batch); cause != nil {
		f.blame(&failed.Memory.(*running).vertex, cause, calls.Replica)
	}
	return f.finish(all, calls)
}

func (f *family) start(calls *ipu.Calls) []running {
	all, workers, onTile := make([]running, f.count), f.graph.Target.Workers, 0
	for i := range all {
		r := &all[i]
		r.vertex, r.calls, r.out = f.vertex(i), calls, calls.Out[i]
		r.workers = calls.Workers.OfTile(r.tile, workers)
		if i > 0 && all[i-1].tile != r.tile {
			onTile = 0
		}
		r.call = api.Vertex{Codelet: &r.codelet.Codelet, Tile: r.tile, Workers: workers, Params: r.params, Memory: r}
		if !r.codelet.Multi {
			r.call.Workers, r.firstWorker = 1, onTile%workers
		}
		onTile++
		r.call.Fields = make([]api.Field, len(r.fields))
		for k, field := range r.fields {
			r.call.Fields[k] = api.Field{DType: field.view.DType, Shape: field.shape}
			if calls.Unrounded && field.view.DType.IsNarrowFloat() {
				r.call.Fields[k].DType = dtype.Float32
			}
		}
	}
	return all
}

// finish adds up what the vertices have done beyond the step's fixed cost.
func (f *family) finish(all []running, calls *ipu.Calls) (work ipu.Work) {
	s, countsCycles := f.newScheduler(), f.countsCycles()
	for i := range all {
		r, result := &all[i], all[i].call.Result
		calls.Failed = calls.Failed || result.ReturnedFalse
		if result.Interpreted != "" && f.interpreted[r.codelet] == "" {
			f.interpreted[r.codelet] = result.Interpreted
		}
		if r.codelet.Cycles != nil {
			result.Cycles = r.estimate.cycles
		} else if result.Unseen {
			result.Cycles = max(result.Cycles, r.estimate.cycles)
		}
		if result.Unseen {
			f.unseen[r.codelet] = true
		}
		if countsCycles {
			work.Busy.Add(r.tile, s.add(&r.vertex, result.Cycles))
		}
		if r.codelet.Flops == nil {
			work.Flops += result.Flops
		}
	}
	work.Cycles = work.Busy.Max()
	return work
}

// blame throws a vertex's failure as a device error.
func (f *family) blame(v *vertex, cause *fault.Error, replica int) {
	onReplica := program.OnReplica(f.graph, replica)
	if cause.Cause != nil {
		program.RunUserCode(cause.Throw, func() string { return fmt.Sprintf("the vertex %s, threw%s", v, onReplica) })
	}
	cause.Message = fmt.Sprintf("%s on tile %d%s %s", v.codelet.name, v.tile, onReplica, cause.Message)
	if cause.At.File == "" {
		cause.At = v.codelet.at
	}
	cause.WithNote("that is at %s, in a vertex added at %s", cause.At, v.at).Throw()
}

// Load implements api.VertexMemory.
func (r *running) Load(index int, to []byte) {
	field, seenAs := r.fields[index], r.call.Fields[index].DType
	narrow := host.ItemSize(seenAs) < 4
	var words []uint32
	if narrow {
		words = make([]uint32, host.Count(field.shape))
	} else {
		words = host.As[uint32](to)
	}
	if field.zerosBefore == nil {
		r.calls.Gather(words, field.view)
	} else {
		r.gatherWithZeros(words, field)
	}
	if narrow {
		copy(to, host.FromWords(seenAs, field.shape, words).Bytes)
	}
}

func (r *running) gatherWithZeros(to []uint32, field field) {
	inside := make([]uint32, field.view.Len())
	r.calls.Gather(inside, field.view)
	clear(to)
	window := views.Packed(to, field.shape)
	window.Shape = field.view.Shape
	for d, zeros := range field.zerosBefore {
		window.Offset += zeros * window.Strides[d]
	}
	kernel.Copy(nil, window, views.Packed(inside, field.view.Shape))
}

// Store implements api.VertexMemory.
func (r *running) Store(index int, from []byte) {
	output := 0
	for earlier := range index {
		if r.codelet.writes(earlier) {
			output++
		}
	}
	array, to := host.Array{DType: r.call.Fields[index].DType, Bytes: from}, r.out[output]
	if host.ItemSize(array.DType) == 4 {
		copy(to, host.As[uint32](from))
		return
	}
	for i := range to {
		to[i] = array.Word(i)
		if array.DType == dtype.Bool {
			to[i] = min(1, to[i])
		}
	}
}

// Random implements api.VertexMemory.
func (r *running) Random(worker int) float64 {
	if r.beforeDraws == nil {
		r.beforeDraws = slices.Clone(r.workers.Generators)
	}
	return float64(r.workers.Draw(r.firstWorker+worker)>>11) / (1 << 53)
}

// Rewind implements api.VertexMemory.
func (r *running) Rewind() {
	copy(r.workers.Generators, r.beforeDraws)
	r.beforeDraws = nil
}
