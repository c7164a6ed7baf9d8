package ipu

import (
	"slices"

	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// ComputeSet is vertices that run in one superstep. All read the values from before it.
// The vertices are not stored: Vertex works one out when it is asked for.
type ComputeSet struct {
	Codelets []Codelet
	// Reads and Writes cover the vertices' fields. No two vertices write one element.
	Reads, Writes []views.View
	Count         int
	Vertex        func(i int) Vertex
	// Plan names all that Vertex depends on besides Reads and Writes. Sets that agree in these share
	// a Cost. The zero key shares with none.
	Plan key.Key
	// Tiles, if it is not empty, holds the vertices, and Plan counts tiles from its first. Then the same work
	// on another IPU shares the Cost too.
	Tiles layout.Range
	// Outline, if not nil, lets the set be measured without making its vertices' fields.
	Outline Outline
	// Merged does the work of all the vertices at once, with the same bits. It may be nil.
	Merged func(Frame)
	// Pieces does the same a piece at a time, which lets the host fuse it with its neighbours. It may be nil.
	Pieces *Piecewise
	// Together, if it is not nil, takes the place of the vertices' Run.
	Together Together

	// Irregular says that vertices' inputs may overlap in part. Otherwise, in each field, two
	// vertices have the same elements or none in common, unless a broadcast repeats them.
	Irregular bool
	// InOut says, by codelet and then by input, which fields of the user's vertices are also outputs.
	// If it is nil, those are the inputs that are the same view as an output.
	InOut [][]bool
	// IsCopy says that each In goes straight to its Out, so that only its local part takes a vertex's time.
	IsCopy bool
	// Looped says that Poplar would run this set as a later turn of a loop, with the first turn's code and vertices.
	Looped bool
	// Exact says that float16 outputs need no rounding.
	Exact bool
	// TakesFloat8 says that the vertices have instructions for FP8 fields. An Exact set needs none.
	TakesFloat8 bool
	// GivenNaN says that a NaN is among the numbers built into the vertices.
	GivenNaN bool
	// Saturates says that vertices round to float16 themselves, so ±65504 in an output is an overflow.
	Saturates bool
	// Impure says that vertices draw random numbers, or are the user's code.
	Impure bool
	Lookup Lookup
	Mode   FloatMode
	// Status, if it exists, gets whether no vertex failed.
	Status views.View
}

// Outline describes a set whose vertices have a field for each of its Reads and Writes, and write only to their
// own tiles. It must say what the vertices do; checked runs audit that.
type Outline interface {
	// Bare is a vertex without In, Out and Run. The set's Plan need name only what this depends on.
	Bare(i int) Vertex
	// Fetch tells the exchange what brings the inputs.
	Fetch(*exchange.Traffic)
	// Wiring names all that Fetch depends on besides the set's Tiles and Reads. Sets that agree share an exchange.
	Wiring() key.Key
}

// FloatMode is how vertices round and draw random numbers.
type FloatMode struct {
	NaNOnOverflow bool
	Stochastic    bool
	Random        RandomState
	// RandomChosen says that the user asked for that state, so it holds even where the replicas have parted.
	RandomChosen bool
}

// Vertex is one call of a codelet on one tile.
type Vertex struct {
	Tile    int
	Codelet int // index in the set's Codelets
	In, Out []views.View
	Cycles  int
	Flops   int
	// StateBytes is what the vertex stores besides a pointer for each field.
	StateBytes int
	Run        func(*VertexCall)
}

// VertexCall is a vertex's view of its tile: each field as a flat array.
type VertexCall struct {
	In, Out       [][]uint32 // Out starts as zeros
	Tile, Replica int
	Cycles, Flops int // set by a vertex whose time depends on data, which then has none of its own
	// Workers gives the random state of each of the tile's workers.
	Workers func() Workers
	// Unrounded asks a vertex that keeps narrow partial sums to keep them in float32, for :drift.
	Unrounded bool
}

// Lookup says that a set's vertices are given a table, Reads[0], of which they touch only the rows that Reads[1] lists.
// The other rows may be undefined, as when a loop fills a tensor row by row after its WriteUndef.
type Lookup uint8

// What a lookup does to those rows.
const (
	ReadsRows Lookup = 1 << iota
	WritesRows
)

// RoundsStochastically reports whether the set's rounding draws random numbers.
func (cs *ComputeSet) RoundsStochastically() bool {
	isRounded := func(v views.View) bool { return v.DType.IsNarrowFloat() }
	return cs.Mode.Stochastic && !cs.Exact && slices.ContainsFunc(cs.Writes, isRounded)
}

// Execute makes the step that runs a compute set, with the exchanges that it needs.
func (g *Graph) Execute(cs *ComputeSet) *Program {
	return g.ExecuteAs(Execute, key.Of("execute").Int(g.revision), cs)
}

// ExecuteAs is Execute for a compute set that stands for another class of program. Those of one identity are equal.
func (g *Graph) ExecuteAs(t Type, identity key.Key, cs *ComputeSet) *Program {
	cs.requireInstructions()
	s := &Step{Set: cs, Cost: g.costOf(cs), Pure: !cs.Impure && !cs.RoundsStochastically(), Identity: identity}
	return g.addStep(t, g.Origin.Stage, s, cs.Reads, cs.AllWrites())
}

// AllWrites is Writes, and then the status.
func (cs *ComputeSet) AllWrites() []views.View {
	if cs.Status.Exists() {
		return append(slices.Clip(cs.Writes), cs.Status)
	}
	return cs.Writes
}

// Rebuild gives a step that has not yet run another compute set, in every program that has it.
func (g *Graph) Rebuild(s *Step, cs *ComputeSet) {
	Set(g, s, *s)
	s.Set, s.Cost = cs, g.costOf(cs)
	g.connect(s, cs.Reads, cs.AllWrites())
	s.share()
	g.outdate(0)
}

// Vertices lists the set's vertices.
func (cs *ComputeSet) Vertices() []Vertex {
	vertices := make([]Vertex, cs.Count)
	for i := range vertices {
		vertices[i] = cs.Vertex(i)
	}
	return vertices
}
