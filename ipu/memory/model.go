// Package memory works out what a graph needs on each tile.
//
// Each program that runs on its own is written out as a Timeline of its steps, with an interval for each life of a
// temporary. A tile's peak is what is always live, plus the most that is live at once in any timeline.
// Timeline.Allocations gives all of that for one tile as a single list. The allocator then gives each item an address,
// and the highest address decides whether the tile fits.
//
// Start with model.go and allocations.go. timeline.go has the rules of liveness, and verdict.go asks the allocator.
package memory

import (
	"cmp"
	"slices"

	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Model is the tiles' memory for one graph. It is worked out on demand, and catches up with what was added since
// it was last asked. It starts again when something that it counted has changed.
type Model struct {
	graph *ipu.Graph
	known *analysis // nil until first asked
}

// New makes the model of a graph.
func New(g *ipu.Graph) *Model { return &Model{graph: g} }

// analysis is what is known of the graph at one revision.
type analysis struct {
	revision    int
	tilesPerIPU int
	// How much of each of the graph's lists has been counted.
	seenResidents, seenRecorded, seenInMain int

	resident             map[*views.Variable]bool // counted as always live
	residents            []*views.Variable
	variables, constants []int // bytes by tile
	overhead             *overhead
	functions            map[*ipu.Function]bool // whose code is counted

	timelines  []*Timeline // main's first
	timelineOf map[*ipu.Program]*Timeline
	scratch    level
	addresses  *addresses // nil until the allocator runs
}

func newAnalysis(g *ipu.Graph) *analysis {
	tiles := g.Target.Tiles
	a := &analysis{
		tilesPerIPU: g.Target.TilesPerIPU,
		resident:    map[*views.Variable]bool{},
		variables:   make([]int, tiles),
		constants:   make([]int, tiles),
		overhead:    newOverhead(g.Target),
		functions:   map[*ipu.Function]bool{},
		timelineOf:  map[*ipu.Program]*Timeline{},
		scratch:     level{now: make([]int, tiles), top: make([]int, tiles)},
	}
	a.addTimeline(g.Main)
	return a
}

// current brings the analysis up to date.
func (m *Model) current() *analysis {
	g := m.graph
	if m.known != nil && m.known.revision == g.Revision() {
		return m.known
	}
	if m.known == nil || !g.OnlyGrewSince(m.known.revision) {
		m.known = newAnalysis(g)
	}
	a := m.known
	for _, v := range g.Residents()[a.seenResidents:] {
		a.addResident(v)
	}
	for _, child := range g.Main.Children[a.seenInMain:] {
		a.timelines[0].add(child, true)
	}
	for _, p := range g.Recorded()[a.seenRecorded:] {
		if p.IsRoot() {
			a.addTimeline(p).add(p, true)
		}
	}
	a.overhead.flush()
	a.seenResidents, a.seenInMain, a.seenRecorded = len(g.Residents()), len(g.Main.Children), len(g.Recorded())
	a.revision, a.addresses = g.Revision(), nil
	return a
}

// addResident counts a variable as always live, once it has a layout.
func (a *analysis) addResident(v *views.Variable) {
	if a.resident[v] || v.Layout() == nil {
		return
	}
	a.resident[v] = true
	a.residents = append(a.residents, v)
	into := a.variables
	if v.Class == views.Constant {
		into = a.constants
	}
	v.Layout().Counts().AddTo(into, v.DType.Size())
	if v.Class != views.Persistent && v.Class != views.Constant {
		for _, t := range a.timelines {
			t.forget(v)
		}
	}
}

func (a *analysis) addTimeline(p *ipu.Program) *Timeline {
	t := &Timeline{Program: p, analysis: a, latest: map[*views.Variable]*interval{}}
	a.timelines = append(a.timelines, t)
	a.timelineOf[p] = t
	return t
}

// Timelines has one for each program that runs on its own, main first. They hold until the graph next changes.
func (m *Model) Timelines() []*Timeline { return m.current().timelines }

// TimelineOf is a program's timeline, or nil if it does not run on its own.
func (m *Model) TimelineOf(p *ipu.Program) *Timeline { return m.current().timelineOf[p] }

// Fullest is the timeline in which a tile peaks.
func (m *Model) Fullest(tile int) *Timeline {
	return slices.MaxFunc(m.Timelines(), func(a, b *Timeline) int {
		// A program with steps goes before an empty main, even if neither has temporaries here.
		return cmp.Or(a.highest().At(tile)-b.highest().At(tile), min(len(a.Steps), 1)-min(len(b.Steps), 1))
	})
}

// Peaks is every tile's bytes: what is always live, plus the most that is live at once in any program.
// It does not run the allocator, so Allocated and Fits are not set.
func (m *Model) Peaks() profile.Memory {
	a, tiles := m.current(), m.graph.Target.Tiles
	c := profile.Categories{
		Variables:    slices.Clone(a.variables),
		Constants:    slices.Clone(a.constants),
		Temporaries:  make([]int, tiles),
		Code:         slices.Clone(a.overhead.code),
		VertexState:  slices.Clone(a.overhead.vertexState),
		ExchangeCode: slices.Clone(a.overhead.exchangeCode),
		Stack:        slices.Repeat([]int{stackBytes}, tiles),
	}
	for _, t := range a.timelines {
		for tile, bytes := range t.highest().NonZero() {
			c.Temporaries[tile] = max(c.Temporaries[tile], bytes)
		}
	}
	memory := profile.Memory{Peak: make([]int, tiles), AlwaysLive: make([]int, tiles), Categories: c}
	for tile := range tiles {
		c.Code[tile] += baseCodeBytes
		overhead := c.Code[tile] + c.VertexState[tile] + c.ExchangeCode[tile] + c.Stack[tile]
		memory.AlwaysLive[tile] = c.Variables[tile] + c.Constants[tile] + overhead
		memory.Peak[tile] = memory.AlwaysLive[tile] + c.Temporaries[tile]
	}
	return memory
}
