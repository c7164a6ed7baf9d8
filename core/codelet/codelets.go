package codelet

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// Codelet is the user's code for a vertex.
type Codelet struct {
	name string
	id   int
	api.Codelet
	arrays []host.Array // lent to each call
}

// ComputeSet is vertices that the user places by hand.
type ComputeSet struct {
	name     string
	id       int
	token    *graph.CallToken
	vertices []handVertex
	executes []execution
	stale    bool
}

// staleSets have gained vertices since their Execute was made.
type staleSets []*ComputeSet

type handVertex struct {
	codelet *Codelet
	tile    int
	fields  []*graph.Tensor // in the order of the codelet's
	params  api.Opaque
	cycles  int
	at      fault.Source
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

const (
	codeletExample = `const Twice = ipu.codelet("Twice", {fields: {x: "inout"}, compute({x}) { x[0] *= 2 }})`
	vertexExample  = codeletExample +
		`; const x = fr.variable("x", {shape: [1], init: 21}), cs = ipu.computeSet("twice"); ` +
		`cs.addVertex(Twice, {tile: 0, fields: {x}}); fr.emit(ipu.Execute(cs)); x`
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return []api.Decl{
		{
			Name: "ipu.codelet", Params: "name, definition", Func: newCodelet, Example: codeletExample,
			Doc: "A vertex's code. Each field is \"input\", \"output\" or \"inout\", and arrives in compute(fields, " +
				"params, {tile, replica, random}) as a flat typed array. " +
				"cycles(fields, params) gives a worker's cycles, from lengths and not values; " +
				"without it, 10 and one for each element.",
		},
		{
			Name: "ipu.computeSet", Params: "name?", Example: `ipu.computeSet("sums")`,
			Doc: "An empty compute set. All its vertices read the values from before it, " +
				"and no two may write one element.",
			Func: func(g *graph.Graph, name string) *ComputeSet {
				return &ComputeSet{name: name, id: g.Origin.Call, token: g.Token()}
			},
		},
		{
			Name: "ComputeSet.addVertex", Params: "codelet, options", Func: (*ComputeSet).addVertex,
			Example: vertexExample,
			Doc:     "Adds a vertex on a tile. The exchange that it needs follows from where its fields lie.",
		},
		{
			Name: "ipu.Execute", Params: "computeSet, status?", Func: (*ComputeSet).execute, Example: vertexExample,
			Doc: "Exchange in, compute, exchange out. The bool scalar status gets whether no vertex returned false.",
		},
	}
}

func newCodelet(g *graph.Graph, name string, definition api.Codelet) *Codelet {
	for _, field := range definition.Fields {
		if field.Value != "input" && field.Value != "output" && field.Value != "inout" {
			fault.New(`the field %s must be "input", "output" or "inout", not %q`, field.Key, field.Value).Throw()
		}
	}
	return &Codelet{
		name: name, id: g.Origin.Call, Codelet: definition, arrays: make([]host.Array, len(definition.Fields)),
	}
}

func (c *Codelet) reads(field int) bool  { return c.Fields[field].Value != "output" }
func (c *Codelet) writes(field int) bool { return c.Fields[field].Value != "input" }

// connect puts a vertex's tensors in the order of the codelet's fields.
func (c *Codelet) connect(given api.Entries[*graph.Tensor]) []*graph.Tensor {
	names := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		names[i] = field.Key
	}
	fields := make([]*graph.Tensor, len(names))
	for _, entry := range given {
		i := slices.Index(names, entry.Key)
		if i < 0 {
			fault.New("%s has no field %s: its fields are %q", c.name, entry.Key, names).
				WithNearest(entry.Key, names).Throw()
		}
		fields[i] = entry.Value
	}
	for i, t := range fields {
		if t == nil {
			fault.New("the field %s of %s is missing", names[i], c.name).WithFix("give it a tensor in fields").Throw()
		}
		t.UseForView()
		if c.writes(i) {
			t.RequireWritable()
		}
	}
	return fields
}

func (c *Codelet) cyclesOf(fields []*graph.Tensor, params api.Opaque) int {
	if c.Cycles == nil {
		cycles := 10
		for _, t := range fields {
			cycles += t.Len()
		}
		return cycles
	}
	arrays := make([]host.Array, len(fields))
	for i, t := range fields {
		arrays[i] = *host.NewArray(t.DType(), []int{t.Len()})
	}
	cycles := c.Cycles(arrays, params)
	if !(cycles >= 0 && cycles <= math.MaxUint32) {
		fault.New("the cycles of %s must be a number from 0 to %d, not %v",
			c.name, uint32(math.MaxUint32), cycles).Throw()
	}
	return int(math.Ceil(cycles))
}

func (cs *ComputeSet) addVertex(c *Codelet, o vertexOptions) {
	g := cs.token.Require("compute set")
	g.RequireIdle()
	if slices.ContainsFunc(cs.executes, func(e execution) bool { return g.Device.Counts.HasRun(e.program.Step) }) {
		fault.New("the compute set %q has run, so it is closed to new vertices", cs.name).
			WithFix("make another with ipu.computeSet").Throw()
	}
	v := handVertex{
		codelet: c, tile: g.CheckTile(o.Tile), fields: c.connect(o.Fields), params: o.Params, at: g.Origin.Source,
	}
	v.cycles = c.cyclesOf(v.fields, v.params)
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
			g.Rebuild(e.program.Step, cs.lower(e))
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
		for _, t := range v.fields {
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
	e.program = g.ExecuteAs(ipu.Execute, key.Of("set").Int(cs.id).With(e.status.Identity()), cs.lower(e))
	g.NoteAssignments(e.program, cs.assignment())
	ipu.Set(g.Graph, &cs.executes, append(cs.executes, e))
	return program.New(g, e.program)
}

// assignment tells the tape that whatever the vertices write may depend on whatever they read.
func (cs *ComputeSet) assignment() graph.Assignment {
	var written, read []*graph.Tensor
	for _, v := range cs.vertices {
		for field, t := range v.fields {
			if v.codelet.reads(field) {
				read = append(read, t)
			}
			if v.codelet.writes(field) {
				written = append(written, t)
			}
		}
	}
	return graph.NewAssignment(written, read)
}

const handCodeBytes = 400 // guessed: compiled C++ is larger than the library's assembly

// lower lists the vertices in the order of their tiles, then of their adding.
func (cs *ComputeSet) lower(e execution) *ipu.ComputeSet {
	g, ordered := cs.token.Graph, slices.Clone(cs.vertices)
	slices.SortStableFunc(ordered, func(a, b handVertex) int { return cmp.Compare(a.tile, b.tile) })
	vertices := make([]ipu.Vertex, len(ordered))
	set := &ipu.ComputeSet{
		Count: len(vertices), Vertex: func(i int) ipu.Vertex { return vertices[i] },
		Irregular: true, OnWorkers: true, Impure: true, Mode: e.mode, Status: e.status,
	}
	var writers []*handVertex
	codelets, onTile := map[*Codelet]int{}, 0
	for i := range ordered {
		v, c := &ordered[i], ordered[i].codelet
		if _, known := codelets[c]; !known {
			codelets[c], set.Codelets = len(set.Codelets), append(set.Codelets, ipu.Codelet{
				Name: c.name, Variant: fmt.Sprint(c.id), CodeBytes: handCodeBytes,
			})
		}
		onTile++
		if i == 0 || ordered[i-1].tile != v.tile {
			onTile = 0
		}
		worker := onTile % g.Target.Workers
		vertices[i] = ipu.Vertex{
			Tile: v.tile, Codelet: codelets[c], Cycles: v.cycles,
			Run: func(call *ipu.VertexCall) { v.run(g, call, worker) },
		}
		for field, t := range v.fields {
			t.RequireLayout()
			if c.reads(field) {
				vertices[i].In = append(vertices[i].In, t.View)
			}
			if c.writes(field) {
				vertices[i].Out, writers = append(vertices[i].Out, t.View), append(writers, v)
			}
		}
		set.Reads = append(set.Reads, vertices[i].In...)
		set.Writes = append(set.Writes, vertices[i].Out...)
	}
	requireOneWriter(set, writers)
	return set
}

// requireOneWriter fails if an element is written twice. writers has the vertex of each of the set's Writes.
func requireOneWriter(set *ipu.ComputeSet, writers []*handVertex) {
	first, second, variable, element, overlap := views.Overlap(set.AllWrites())
	if !overlap {
		return
	}
	what := fmt.Sprintf("element %d of %s", element, variable.Name)
	first, second = min(first, second), max(first, second)
	switch {
	case second == len(writers):
		fault.New("%s is the status, and a vertex writes it too: %s", what, writers[first]).
			WithFix("give the status a variable of its own").Throw()
	case writers[first] == writers[second]:
		fault.New("two fields of one vertex write %s: %s", what, writers[first]).
			WithFix("give each field its own elements").Throw()
	}
	fault.New("two vertices write %s: %s, and %s", what, writers[first], writers[second]).
		WithFix("give each its own elements, or put them in compute sets of their own").Throw()
}

func (v *handVertex) String() string {
	return fmt.Sprintf("%s on tile %d, added at %s", v.codelet.name, v.tile, v.at)
}

func (v *handVertex) run(g *graph.Graph, call *ipu.VertexCall, worker int) {
	c, in, out := v.codelet, call.In, call.Out
	for i, t := range v.fields {
		var words []uint32
		if c.reads(i) {
			words, in = in[0], in[1:]
		}
		if c.writes(i) {
			copy(out[0], words)
			words, out = out[0], out[1:]
		}
		c.arrays[i] = (host.Array{DType: t.DType(), Bytes: host.As[byte](words)})
		if host.ItemSize(t.DType()) != 4 {
			c.arrays[i] = *host.FromWords(t.DType(), []int{len(words)}, words)
		}
	}
	program.RunUserCode(func() {
		random := func() float64 { return float64(call.Workers().Draw(worker)>>11) / (1 << 53) }
		call.Failed = !c.Compute(c.arrays, v.params,
			api.Vertex{Tile: call.Tile, Replica: call.Replica, Random: random}) || call.Failed
	}, func() string { return fmt.Sprintf("the vertex %s, threw%s", v, program.OnReplica(g, call.Replica)) })
	out = call.Out
	for i, t := range v.fields {
		if !c.writes(i) {
			continue
		}
		for j := 0; j < len(out[0]) && host.ItemSize(t.DType()) != 4; j++ {
			out[0][j] = c.arrays[i].Word(j)
			if t.DType() == dtype.Bool {
				out[0][j] = min(1, out[0][j])
			}
		}
		out = out[1:]
	}
}
