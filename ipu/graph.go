package ipu

import (
	"slices"

	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/origin"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// MaxSteps bounds a graph's supersteps, and a program's length with every emitted part written out.
const MaxSteps = 4_000_000

// Graph holds the variables and the programs of one target.
type Graph struct {
	Target *target.Target
	// Origin is stamped on whatever is added next.
	Origin origin.Origin
	// Main is the one program that grows in place.
	Main *Program
	// StoredCalls lets the views charge a stored function's steps to its calls.
	StoredCalls []StoredCall

	steps          []*Step
	recorded       []*Program
	residents      []*views.Variable
	lastVariableID int
	stages         []Stage
	hasBackground  bool

	undo     UndoLog
	revision int
	rewrites []rewrite

	memo    map[key.Key]any
	traffic *exchange.Traffic // scratch space, made when first needed
}

// NewGraph makes an empty graph.
func NewGraph(t *target.Target) *Graph {
	return &Graph{Target: t, Main: &Program{Type: Sequence, Label: "main"}, memo: map[key.Key]any{}}
}

// Steps lists every superstep in the order of making.
func (g *Graph) Steps() []*Step { return g.steps }

// Has reports whether a step is still in the graph, and has not been undone.
func (g *Graph) Has(s *Step) bool { return s.Index < len(g.steps) && g.steps[s.Index] == s }

// Stage is a stage of a pipeline, as views name it.
type Stage struct {
	Name    string
	IPU     int
	Borrows string // a tensor that it fetches from another IPU for each micro batch, if any
}

// AddStage notes that an IPU runs a stage.
func (g *Graph) AddStage(s Stage) { Set(g, &g.stages, append(g.stages, s)) }

// Stages lists the stages of all pipelines.
func (g *Graph) Stages() []Stage { return g.stages }

// Append adds a program to the end of main.
func (g *Graph) Append(p *Program) {
	g.embed(g.Main, p)
	p.EachUse(func(u Use) {
		usage := &u.Variable.Usage
		usage.LastUse = len(g.Main.Children)
		if u.Write {
			usage.LastWrite = usage.LastUse
		}
	})
}

// Record counts a program in the memory figures as one that runs on its own, until it is put into another.
func (g *Graph) Record(p *Program) {
	if p.recordedAt == 0 {
		Set(g, &p.recordedAt, g.revision+1)
		g.recorded = append(g.recorded, p)
		p.Share()
	}
}

// RecordRun counts a program as one that runs on its own, wherever else it is used.
func (g *Graph) RecordRun(p *Program) {
	g.Record(p)
	if p.runAlone {
		return
	}
	Set(g, &p.runAlone, true)
	if p.embedded {
		g.outdate(p.recordedAt)
	}
}

// Recorded lists the programs that were given to Record, in order. Some may no longer be roots.
func (g *Graph) Recorded() []*Program { return g.recorded }

// Roots lists main and the programs that run on their own.
func (g *Graph) Roots() []*Program {
	roots := []*Program{g.Main}
	for _, p := range g.recorded {
		if p.IsRoot() {
			roots = append(roots, p)
		}
	}
	return roots
}

// Ancestry is the part of the programs that a view's value comes from. It is a copy, only for showing.
func (g *Graph) Ancestry(view views.View) *Program {
	wanted := map[*views.Variable]bool{}
	view.EachVariable(func(v *views.Variable) { wanted[v] = true })
	writesWanted := func(u Use) bool { return u.Write && wanted[u.Variable] }
	steps := map[*Step]bool{}
	for _, s := range slices.Backward(g.steps) {
		if !slices.ContainsFunc(s.Uses, writesWanted) {
			continue
		}
		steps[s] = true
		for _, u := range s.Uses {
			// The search stops at a persistent variable, or it would take in every update of a weight.
			if u.Read && u.Variable.Class != views.Persistent {
				wanted[u.Variable] = true
			}
		}
	}
	ancestry := g.Main.only(steps)
	if ancestry == nil {
		ancestry = &Program{Type: Sequence, Label: g.Main.Label}
	}
	for _, root := range g.Roots()[1:] {
		if kept := root.only(steps); kept != nil {
			ancestry.Children = append(ancestry.Children, kept)
		}
	}
	return ancestry
}

// only is a copy of p with just the given steps, or nil if it has none of them.
func (p *Program) only(steps map[*Step]bool) *Program {
	kept := *p
	kept.Children = nil
	for _, child := range p.Children {
		if part := child.only(steps); part != nil {
			kept.Children = append(kept.Children, part)
		}
	}
	if kept.Children == nil && !steps[p.Step] {
		return nil
	}
	return &kept
}
