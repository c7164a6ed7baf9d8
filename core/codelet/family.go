package codelet

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

const codeBytes = 400 // guessed: compiled C++ is larger than the library's assembly

// A vertex is a codelet on a tile, with its data.
type vertex struct {
	codelet  *Codelet
	tile     int
	fields   []field // in the order of the codelet's
	params   api.Opaque
	estimate figures
	at       fault.Source
}

// A field is the elements that a vertex is given, and the shape in which it sees them.
type field struct {
	view  views.View
	shape []int
	// zerosBefore is nil unless a halo passes the tensor's edge. Then it is where the view starts within the shape.
	zerosBefore []int
}

func (v *vertex) String() string {
	return fmt.Sprintf("%s on tile %d, added at %s", v.codelet.name, v.tile, v.at)
}

// A family is the vertices of one compute set, in the order of their tiles.
type family struct {
	graph    *graph.Graph
	codelets []*Codelet
	count    int
	vertex   func(i int) vertex

	interpreted map[*Codelet]string // what first kept each from running as compiled code
	unseen      map[*Codelet]bool   // its code could not be counted
}

func newFamily(g *graph.Graph, codelets []*Codelet, count int, rule func(i int) vertex) *family {
	return &family{
		graph: g, codelets: codelets, count: count, vertex: rule, interpreted: map[*Codelet]string{},
		unseen: map[*Codelet]bool{},
	}
}

// countsCycles reports whether the set's time is known only as it runs.
func (f *family) countsCycles() bool {
	return !f.graph.Session.NoRun && slices.ContainsFunc(f.codelets, func(c *Codelet) bool { return c.Cycles == nil })
}

// lower makes the compute set, but for its Reads and Writes.
func (f *family) lower() *ipu.ComputeSet {
	set := &ipu.ComputeSet{Count: f.count, Together: f.run, Irregular: true, Impure: true, TakesFloat8: true}
	indexOf := map[*Codelet]int{}
	for i, c := range f.codelets {
		indexOf[c] = i
		set.Codelets = append(set.Codelets, ipu.Codelet{Name: c.name, Variant: fmt.Sprint(c.id), CodeBytes: codeBytes})
		var inOut []bool
		for k := range c.Fields {
			if c.reads(k) {
				inOut = append(inOut, c.writes(k))
			}
		}
		set.InOut = append(set.InOut, inOut)
	}
	fixedCycles := make([]int, f.count)
	if !f.countsCycles() {
		s := f.newScheduler()
		for i := range f.count {
			v := f.vertex(i)
			fixedCycles[i] = s.add(&v, v.estimate.cycles)
		}
	}
	set.Vertex = func(i int) ipu.Vertex {
		v := f.vertex(i)
		lowered := ipu.Vertex{
			Tile: v.tile, Codelet: indexOf[v.codelet], Cycles: fixedCycles[i], Flops: v.estimate.flops,
		}
		for k, field := range v.fields {
			if v.codelet.reads(k) {
				lowered.In = append(lowered.In, field.view)
			}
			if v.codelet.writes(k) {
				lowered.Out = append(lowered.Out, field.view)
			}
		}
		return lowered
	}
	return set
}

// A scheduler gives each of a tile's vertices to the worker that is free first. A multi vertex takes them all.
type scheduler struct {
	tile  int
	loads []int
}

func (f *family) newScheduler() *scheduler {
	return &scheduler{loads: make([]int, f.graph.Target.Workers)}
}

// add gives the tile's cycles by which a vertex makes it busy for longer. Workers take turns, so each of
// their cycles lasts as many of the tile's as there are workers.
func (s *scheduler) add(v *vertex, cycles int) int {
	if v.tile != s.tile {
		s.tile = v.tile
		clear(s.loads)
	}
	before := slices.Max(s.loads)
	if v.codelet.Multi {
		for worker := range s.loads {
			s.loads[worker] = before + cycles
		}
	} else {
		s.loads[slices.Index(s.loads, slices.Min(s.loads))] += cycles
	}
	return len(s.loads) * (slices.Max(s.loads) - before)
}
