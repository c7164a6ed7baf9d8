package codelet

import (
	"reflect"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// ComputeSet is vertices that the user places by hand.
type ComputeSet struct {
	name     string
	id       int
	token    *graph.CallToken
	vertices []handVertex
	executes []execution
	stale    bool
	// lastCopies has the latest copy of each params object.
	lastCopies map[api.Opaque]api.Opaque
}

// staleSets have gained vertices since their Execute was made.
type staleSets []*ComputeSet

// A handVertex is one that addVertex made.
type handVertex struct {
	vertex
	tensors []*graph.Tensor
	// paramsThen is the params as they were when it was added. Both are zero for a value that cannot be a key.
	paramsKey, paramsThen api.Opaque
}

// execution is the step of an ipu.Execute. Those with the same status are one step, and share their vertices' memory.
type execution struct {
	program *ipu.Program
	status  views.View
	mode    ipu.FloatMode
}

type vertexOptions struct {
	Tile   int                        `json:"tile" need:"yes"`
	Fields api.Entries[*graph.Tensor] `json:"fields"`
	Params api.Opaque                 `json:"params"`
}

func newComputeSet(g *graph.Graph, name string) *ComputeSet {
	return &ComputeSet{name: name, id: g.Origin.Call, token: g.Token(), lastCopies: map[api.Opaque]api.Opaque{}}
}

func (cs *ComputeSet) addVertex(c *Codelet, o vertexOptions) {
	g := cs.token.Require("compute set")
	g.RequireIdle()
	if slices.ContainsFunc(cs.executes, func(e execution) bool { return g.Device.Counts.HasRun(e.program.Step) }) {
		fault.New("the compute set %q has run, so it is closed to new vertices", cs.name).
			WithFix("make another with ipu.computeSet").Throw()
	}
	v := handVertex{vertex: vertex{codelet: c, tile: g.CheckTile(o.Tile), params: o.Params, at: g.Origin.Source}}
	v.tensors = c.connect(o.Fields)
	for _, t := range v.tensors {
		t.UseForView()
		v.fields = append(v.fields, field{view: t.View, shape: t.Shape()})
	}
	v.estimate = c.estimate(v.fields, v.params)
	if reflect.ValueOf(v.params).Comparable() { // as every object is
		v.paramsThen = c.CopyParams(v.params, cs.lastCopies[v.params])
		v.paramsKey, cs.lastCopies[v.params] = v.params, v.paramsThen
	}
	ipu.Set(g.Graph, &cs.vertices, append(cs.vertices, v))
	if len(cs.executes) > 0 && !cs.stale {
		ipu.Set(g.Graph, &cs.stale, true)
		stale := graph.State[staleSets](g)
		ipu.Set(g.Graph, stale, append(*stale, cs))
		g.Refresher = func(toRun *ipu.Program) { refreshStale(g, toRun) }
	}
}

// refreshStale brings the vertices that were added after an Execute into it. A set that they make unsound keeps
// its last figures, and is an error only if it is part of the program that is about to run, which may be nil.
func refreshStale(g *graph.Graph, toRun *ipu.Program) {
	stale := graph.State[staleSets](g)
	if len(*stale) == 0 {
		return
	}
	var unsound []*ComputeSet
	for _, cs := range *stale {
		if err := fault.Catch(cs.refresh); err != nil {
			if toRun != nil && cs.partOf(toRun) {
				err.Throw()
			}
			unsound = append(unsound, cs)
		}
	}
	if len(unsound) < len(*stale) {
		ipu.Set(g.Graph, stale, unsound)
	}
}

func (cs *ComputeSet) refresh() {
	if g := cs.token.Graph; cs.stale {
		for _, e := range cs.executes {
			set, f := cs.lower(e)
			g.Rebuild(e.program.Step, set)
			noteUse(e.program.Step, f)
			g.NoteAssignments(e.program, cs.assignment())
		}
		ipu.Set(g.Graph, &cs.stale, false)
	}
}

func (cs *ComputeSet) partOf(p *ipu.Program) (found bool) {
	p.EachStep(func(s *ipu.Step) {
		found = found || slices.ContainsFunc(cs.executes, func(e execution) bool { return e.program.Step == s })
	})
	return found
}

func (cs *ComputeSet) execute(status *graph.Tensor) *program.Program {
	g := cs.token.Require("compute set")
	e := execution{mode: g.Mode}
	if status != nil {
		status.Use()
		if status.DType() != dtype.Bool || status.Len() != 1 {
			status.Blame(fault.New("the status is a bool scalar, not %s", status.Spec())).Throw()
		}
		status.RequireWritable()
		e.status = status.View
	}
	for _, v := range cs.vertices {
		for _, t := range v.tensors {
			t.RequireVisible()
		}
	}
	cs.refresh()
	for _, earlier := range cs.executes {
		if earlier.status.Identity() == e.status.Identity() && earlier.mode == e.mode {
			return program.New(g, earlier.program.Again(g.Origin))
		}
	}
	defer g.Stage(cs.name)()
	set, f := cs.lower(e)
	e.program = g.ExecuteAs(ipu.Execute, key.Of("set").Int(cs.id).With(e.status.Identity()), set)
	noteUse(e.program.Step, f)
	g.NoteAssignments(e.program, cs.assignment())
	ipu.Set(g.Graph, &cs.executes, append(cs.executes, e))
	return program.New(g, e.program)
}
