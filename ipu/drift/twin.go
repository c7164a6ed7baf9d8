package drift

import (
	"slices"
	"sync"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// twin is a variable as the float32 run has it.
type twin struct {
	wide []uint32
	// narrow is the variable's own data when the twin was made. Where that has changed since, the host has written it,
	// and both runs have the host's value.
	narrow    []uint32
	tolerance float64
	// flushed is the latest underflow to zero among the steps that it comes from, which did no harm by itself.
	flushed *flush
}

// flush is a step that rounded some small values to zero.
type flush struct {
	step      *ipu.Step
	departure profile.Departure
}

// wide is a variable's data in the float32 run. The caller must not change it.
func (w *Watcher) wide(v *views.Variable) []uint32 {
	now, t := w.device.Words(v, 0), w.twins[v]
	if t == nil {
		return now
	}
	for i, word := range now {
		if word != t.narrow[i] {
			t.wide[i], t.narrow[i] = word, word
		}
	}
	return t.wide
}

// result is what a step writes to one variable in the float32 run.
type result struct {
	variable *views.Variable
	wide     []uint32
	// For a variable that the step updates: its data before the step, in both runs.
	wideBefore, narrowBefore []uint32
}

// twinData is the views.Data of one step's float32 run. Writes go to copies, so all vertices read the earlier values.
type twinData struct {
	watcher *Watcher
	read    map[*views.Variable][]uint32
	written map[*views.Variable][]uint32
}

func (d twinData) Readable(v *views.Variable) dtype.Array {
	if d.read[v] == nil {
		d.read[v] = d.watcher.wide(v)
	}
	return dtype.Array{Memory: d.read[v]}
}

func (d twinData) Writable(v *views.Variable, _ bool) dtype.Array {
	if d.written[v] == nil && d.watcher.device.HasData(v, 0) {
		d.written[v] = slices.Clone(d.Readable(v).Memory)
	} else if d.written[v] == nil {
		d.written[v] = make([]uint32, v.Len)
	}
	return dtype.Array{Memory: d.written[v]}
}

func (d twinData) load(view views.View) []uint32 {
	words := make([]uint32, view.Len())
	view.Gather(words, d)
	return words
}

func (d twinData) store(outputs []views.View, words [][]uint32) {
	for i, view := range outputs {
		view.Scatter(words[i], d, nil)
	}
}

// runTwins does a step's work in float32. It gives nothing for a step that only moves data to or from the host.
func (w *Watcher) runTwins(s *ipu.Step) (results []result) {
	data := twinData{w, map[*views.Variable][]uint32{}, map[*views.Variable][]uint32{}}
	// If the step fails, its real run will say why.
	failed := fault.Catch(func() {
		if link, ok := s.Action.(*ipu.LinkStep); ok {
			w.trade(link, data)
		} else if s.Set != nil && s.Set.Together != nil {
			w.runTogether(s.Set, data)
		} else if s.Set != nil &&
			(!s.Set.Impure || !s.Set.RoundsStochastically()) { // or the two would draw different numbers
			w.runVertices(s.Set, data)
		}
	})
	for _, u := range s.Uses {
		v := u.Variable
		if failed != nil || data.written[v] == nil {
			if u.Whole {
				delete(w.twins, v)
			}
			continue
		}
		r := result{variable: v, wide: data.written[v]}
		if v.Class == views.Persistent && v.DType.IsNarrowFloat() {
			r.wideBefore, r.narrowBefore = slices.Clone(data.Readable(v).Memory), slices.Clone(w.device.Words(v, 0))
		}
		results = append(results, r)
	}
	return results
}

// copyOfWorkers gives the random numbers that the real run is about to draw.
func (w *Watcher) copyOfWorkers(set *ipu.ComputeSet) ipu.Workers {
	copied := w.device.Workers(set.Mode, 0)
	copied.Generators = slices.Clone(copied.Generators)
	return copied
}

// runTogether runs the user's own vertices. It keeps to one thread, because twinData fills as it is read.
func (w *Watcher) runTogether(set *ipu.ComputeSet, data twinData) {
	calls := &ipu.Calls{
		Threads: 1, Unrounded: true, Workers: w.copyOfWorkers(set),
		Gather: func(to []uint32, input views.View) { input.Gather(to, data) },
	}
	vertices := set.Vertices()
	for _, v := range vertices {
		calls.Out = append(calls.Out, roomFor(v.Out))
	}
	set.Together(calls)
	for i, v := range vertices {
		data.store(v.Out, calls.Out[i])
	}
}

func roomFor(outputs []views.View) (words [][]uint32) {
	for _, view := range outputs {
		words = append(words, make([]uint32, view.Len()))
	}
	return words
}

func (w *Watcher) runVertices(set *ipu.ComputeSet, data twinData) {
	workers := sync.OnceValue(func() ipu.Workers { return w.copyOfWorkers(set) })
	for _, v := range set.Vertices() {
		call := &ipu.VertexCall{Tile: v.Tile, Out: roomFor(v.Out), Unrounded: true}
		call.Workers = func() ipu.Workers { return workers().OfTile(v.Tile, w.graph.Target.Workers) }
		for _, view := range v.In {
			call.In = append(call.In, data.load(view))
		}
		v.Run(call)
		data.store(v.Out, call.Out)
	}
}

// trade runs a collective. The other replicas have no twins, so they give their narrow values.
func (w *Watcher) trade(link *ipu.LinkStep, data twinData) {
	in := [][]uint32{data.load(link.In)}
	for replica := 1; replica < w.graph.Target.Replicas; replica++ {
		in = append(in, w.device.Load(link.In, replica))
	}
	if out := link.Trade(in)[0]; out != nil {
		link.Out.Scatter(out, data, nil)
	}
}
