package ipu

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// MaxSteps bounds a graph's supersteps, and a program's length with every emitted part written out.
const MaxSteps = 4_000_000

// Origin is where in the user's code something was made.
type Origin struct {
	Source   fault.Source
	Scope    string
	Op       string
	Stage    string // within the op: "logSoftmax/max"
	Call     int    // numbers the calls of ops
	Backward bool
}

// Name is the scope, the op and the stage.
func (o Origin) Name() string { return JoinNames(JoinNames(o.Scope, o.Op), o.Stage) }

// JoinNames makes a path of two debug names, either of which may be empty.
func JoinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}

// Graph holds the variables and the programs of one target.
type Graph struct {
	Target *Target
	// Origin is stamped on whatever is added next.
	Origin Origin
	// Main is the one program that grows in place.
	Main *Program

	steps          []*Step
	roots          []*Program  // besides Main: recorded, or run on their own
	residents      []*Variable // that became always live or got a layout; some twice
	lastVariableID int
	undo           []func()
	revision       int // counts changes, and never goes back
	cell           int // the device's present undoable cell
	memo           map[key.Key]any
	traffic        *Traffic     // scratch space, made when first needed
	totals         totals       // of the first steps; zero to start afresh
	memory         *memoryModel // derived from the rest on demand; nil to start afresh
}

// NewGraph makes an empty graph.
func NewGraph(target *Target) *Graph {
	return &Graph{Target: target, Main: &Program{Type: Sequence, Label: "main"}, memo: map[key.Key]any{}}
}

// Memo makes the value for a key once. Values depend on the target alone, so undoing keeps them.
func Memo[T any](g *Graph, k key.Key, compute func() T) T {
	if known, ok := g.memo[k]; ok {
		return known.(T)
	}
	value := compute()
	g.memo[k] = value
	return value
}

// Steps lists every superstep in the order of making.
func (g *Graph) Steps() []*Step { return g.steps }

// Mark is a moment in a graph's growth.
type Mark struct{ steps, main, mainSize, roots, residents, undo, revision int }

// Mark notes the present moment.
func (g *Graph) Mark() Mark {
	return Mark{len(g.steps), len(g.Main.Children), g.Main.size, len(g.roots), len(g.residents), len(g.undo), g.revision}
}

// OnUndo registers how to take back a change that is not an append.
func (g *Graph) OnUndo(undo func()) {
	g.undo = append(g.undo, undo)
	g.revision++
}

// Set assigns to a field in a way that Truncate takes back.
func Set[T any](g *Graph, field *T, value T) {
	old := *field
	g.OnUndo(func() { *field = old })
	*field = value
}

// Truncate takes back everything since a mark.
func (g *Graph) Truncate(m Mark) {
	for _, undo := range slices.Backward(g.undo[m.undo:]) {
		undo()
	}
	g.undo, g.steps, g.roots = cut(g.undo, m.undo), cut(g.steps, m.steps), cut(g.roots, m.roots)
	g.residents, g.Main.Children, g.Main.size = cut(g.residents, m.residents), cut(g.Main.Children, m.main), m.mainSize
	g.totals = totals{}
	if g.memory != nil && g.memory.revision > m.revision {
		g.memory = nil
	}
}

// Commit gives up the means to truncate to any mark taken so far.
func (g *Graph) Commit() { g.undo = cut(g.undo, 0) }

func cut[T any](list []T, n int) []T { return slices.Delete(list, n, len(list)) }

// Append adds a program to the end of main.
func (g *Graph) Append(p *Program) {
	g.embed(g.Main, p)
	p.EachUse(func(u Use) {
		v := u.Variable
		if v.lastUse = len(g.Main.Children); u.Write {
			v.madeAt = v.lastUse
		}
	})
}

// Record counts a program in the memory figures as one that runs on its own, until it is put into another.
func (g *Graph) Record(p *Program) {
	if !p.listed {
		Set(g, &p.listed, true)
		g.roots = append(g.roots, p)
		p.Share()
	}
}

// RecordRun counts a program as one that runs on its own, wherever else it is used.
func (g *Graph) RecordRun(p *Program) {
	if g.Record(p); !p.runAlone {
		Set(g, &p.runAlone, true)
		if p.embedded {
			g.memory = nil
		}
	}
}

// Roots lists main and the programs that run on their own.
func (g *Graph) Roots() []*Program {
	roots := []*Program{g.Main}
	for _, p := range g.roots {
		if p.isRoot() {
			roots = append(roots, p)
		}
	}
	return roots
}

// Linear is the linear layout of n elements, with the default grain and minimum where they are negative.
func (g *Graph) Linear(t dtype.Type, n, minimum, grain int, tiles layout.Range) *layout.Layout {
	const minimumBytes = 128
	if minimum < 0 {
		minimum = minimumBytes / t.Size()
	}
	if grain < 0 {
		grain = g.Target.VectorWidth(t)
	}
	return MemoFrom(g, tiles.Begin, key.Of("linear").Int(n, minimum, grain, tiles.Len()), func() *layout.Layout {
		return layout.Linear(n, grain, minimum, tiles)
	})
}

// LayoutOf is the layout of a variable that would lie, element by element, where a view does.
func (g *Graph) LayoutOf(view View) *layout.Layout {
	if view.IsWhole() {
		return view.Variable().Layout()
	}
	first := view.Range().Begin
	return MemoFrom(g, first, key.Of("layoutOf").With(view.PlacingFrom(first)), func() *layout.Layout {
		cols := 0
		if rank := len(view.Shape); rank > 0 {
			cols = view.Shape[rank-1]
		}
		return layout.Compact(view.Len(), cols, view.Stretches)
	})
}
