package core

import (
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// Graph is the live graph, its device, and the state of the line that is being built.
type Graph struct {
	*ipu.Graph
	engine *Engine
	config Config
	device *ipu.Device

	body    *body
	tiles   layout.Range // that new layouts and compute may use
	mode    ipu.FloatMode
	offTape bool
	region  *region // of fr.recompute
	made    *making
	calls   int
	tensors int
	warned  bool // that the graph does not fit

	variables    registry[*Tensor]
	placed       []*Tensor // by ipu.addVariable
	sparse       []*SparseWeights
	buffers      registry[*Buffer]
	streams      streams
	adam         map[*Tensor]adamState
	gradientEnds map[*ipu.Variable]gradientEnd
	plans        []plannedOp
	mainValue    *Program
	staleSets    []*ComputeSet // that have got vertices since their Execute was made
}

// body is a program that is being recorded. Main's steps go straight to the graph.
type body struct {
	parent *body
	steps  []*ipu.Program
	holds  []*ipu.Hold
	closed bool
	made   map[*ipu.Variable]bool // its temporaries, while it is open
	grads  map[*Tensor]*Tensor    // from its latest backward
}

// making ties what one call made to that call, so that it can be told when the call was undone.
type making struct {
	graph  *Graph
	undone bool
}

func newGraph(e *Engine, c Config, target *ipu.Target) *Graph {
	g := &Graph{Graph: ipu.NewGraph(target), engine: e, config: c, body: &body{}, tiles: target.AllTiles(), adam: map[*Tensor]adamState{}, gradientEnds: map[*ipu.Variable]gradientEnd{}}
	c.Memos.Share(g.Graph)
	g.device = ipu.NewDevice(g.Graph, c.Seed, ipu.Options{Checked: c.Checked, NoRun: c.NoRun, Traced: c.Traced, MaxBytes: c.MaxMemory, Pool: e.pool, Signals: &e.signals})
	return g
}

func (g *Graph) making() *making {
	if g.made == nil {
		made := &making{graph: g}
		g.made = made
		g.OnUndo(func() { made.undone = true })
	}
	return g.made
}

// require fails if the thing is no longer part of the live graph.
func (m *making) require(what string) *Graph {
	switch {
	case m.graph != m.graph.engine.graph:
		fault.New("this %s is from before the last reset", what).WithFix("make it again in the new graph").Throw()
	case m.undone:
		fault.New("this %s was made by a cell or call that was undone", what).WithFix("make it again").Throw()
	}
	return m.graph
}

func (g *Graph) inMain() bool { return g.body.parent == nil }

// flush runs what main has not yet run.
func (g *Graph) flush() {
	if g.inMain() && !g.device.Running() {
		if g.device.Waiting() != nil {
			g.refreshSets(g.Main)
		}
		g.device.RunMain()
	}
}

func (g *Graph) requireIdle() {
	if g.device.Running() {
		fault.New("a codelet, a host function, a source or a sink cannot make ops or run programs").
			WithFix("work on the plain values that it is given").Throw()
	}
}

// emit appends a program to the body being built.
func (g *Graph) emit(p *ipu.Program) {
	g.requireIdle()
	if g.inMain() {
		g.refreshSets(p)
		g.requireMade(p)
		g.Append(p)
	} else {
		g.body.steps = append(g.body.steps, p)
		p.EachUse(func(u ipu.Use) { g.body.holds = append(g.body.holds, u.Variable.Hold()) })
	}
	g.noteWrites(p)
	if g.region != nil && g.region.body == g.body {
		g.region.add(p)
	}
}

// noteWrites marks the variables that a program changes, so that the tape can tell that their old values are gone.
func (g *Graph) noteWrites(p *ipu.Program) {
	p.EachUse(func(u ipu.Use) {
		if u.Write {
			g.noteWrite(u.Variable)
		}
	})
}

// unnoteWrites takes that back, for a program that has not changed any value.
func (g *Graph) unnoteWrites(p *ipu.Program) {
	p.EachUse(func(u ipu.Use) {
		if u.Write {
			ipu.Set(g.Graph, &u.Variable.Version, u.Variable.Version-1)
		}
	})
}

func (g *Graph) noteWrite(v *ipu.Variable) {
	if v.Version == 0 && v.Class == ipu.Temporary {
		v.Version = 1 // its first write can only be undone along with it
		return
	}
	ipu.Set(g.Graph, &v.Version, v.Version+1)
}

// execute appends a compute set, in the present float mode.
func (g *Graph) execute(cs *ipu.ComputeSet) {
	cs.Mode = g.mode
	g.emit(g.Execute(cs))
}

// record calls build once, and returns what it emitted as a body with its own tape.
// Recording runs nothing, so the values that the body overwrites are still there after it.
func (g *Graph) record(label string, build func()) *ipu.Program {
	g.requireIdle()
	since, inner := g.LastVariable(), &body{parent: g.body, made: map[*ipu.Variable]bool{}}
	func() {
		defer swap(&g.body, inner)()
		defer func() { inner.closed = true }()
		build()
	}()
	p := g.Body(label, inner.steps, since)
	g.unnoteWrites(p)
	inner.steps, inner.holds, inner.grads, inner.made = nil, nil, nil, nil
	return p
}

// swap sets a field, and returns what sets it back.
func swap[T any](field *T, value T) (restore func()) {
	old := *field
	*field = value
	return func() { *field = old }
}

// stage names the steps that are added until the result is called.
func (g *Graph) stage(name string) (restore func()) {
	if g.Origin.Stage == "" && name == g.Origin.Op {
		name = ""
	}
	return swap(&g.Origin.Stage, ipu.JoinNames(g.Origin.Stage, name))
}

// staged makes one stage of an op.
func (g *Graph) staged(name string, build func() *Tensor) *Tensor {
	defer g.stage(name)()
	return build()
}

// untaped builds steps that get no gradient of their own.
func (g *Graph) untaped(build func() *Tensor) *Tensor {
	defer swap(&g.offTape, true)()
	return build()
}

// linear is the default layout of n elements.
func (g *Graph) linear(t dtype.Type, n int) *layout.Layout { return g.Linear(t, n, -1, -1, g.tiles) }

// temporary makes storage for a result, which is live only while steps need it.
func (g *Graph) temporary(t dtype.Type, shape []int, l *layout.Layout, kind string) ipu.View {
	v := g.AddVariable(g.Origin.Name(), t, l.Len(), ipu.Temporary)
	g.Place(v, l, kind)
	if !g.inMain() {
		g.body.made[v] = true
	}
	return ipu.ViewOf(v, shape)
}

// result is a temporary that users may see.
func (g *Graph) result(t dtype.Type, shape []int, l *layout.Layout, kind string) *Tensor {
	return g.tensor(g.temporary(t, shape, l, kind))
}

func (g *Graph) linearResult(t dtype.Type, shape []int) *Tensor {
	return g.result(t, shape, g.linear(t, g.checkSize(shape)), "linear")
}

// registry is named things, in the order of their declaring.
type registry[T any] struct {
	entries []named[T]
	index   map[string]int
}

type named[T any] struct {
	name   string
	value  T
	cell   int
	source fault.Source
}

func (r *registry[T]) find(name string) (value T, ok bool) {
	i, ok := r.index[name]
	if ok {
		value = r.entries[i].value
	}
	return value, ok
}

// current lists the entries that no later one shadows.
func (r *registry[T]) current() []named[T] {
	var current []named[T]
	for i, entry := range r.entries {
		if r.index[entry.name] == i {
			current = append(current, entry)
		}
	}
	return current
}

// add declares a name. A later cell may declare it again, which shadows it.
func (r *registry[T]) add(g *Graph, what, name string, value T) {
	old, taken := r.index[name]
	if taken {
		earlier := r.entries[old]
		if earlier.cell == g.engine.cell {
			fault.New("there is already a %s named %q", what, name).WithNote("it was declared at %s", earlier.source).WithFix("give this one another name").Throw()
		}
		g.config.Warn(what + " " + quote(name) + " shadows the one from " + earlier.source.String() + ", which keeps its memory until a reset")
	}
	if r.index == nil {
		r.index = map[string]int{}
	}
	r.index[name], r.entries = len(r.entries), append(r.entries, named[T]{name, value, g.engine.cell, g.Origin.Source})
	g.OnUndo(func() {
		r.entries = r.entries[:len(r.entries)-1]
		if r.index[name] = old; !taken {
			delete(r.index, name)
		}
	})
}
