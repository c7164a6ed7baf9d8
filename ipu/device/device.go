// Package device runs a graph's programs, and counts what ran.
//
// By default a compute set runs as one kernel call over whole tensors. In checked mode each vertex runs alone, on
// copies of its own fields, and every step's Cost is audited. Both give the same bits. Without data, the same
// interpreter only counts.
//
// All that a run knows is kept here and in package storage. The program itself is never changed.
//
// Start with interpreter.go and step.go.
package device

import (
	"iter"
	"slices"

	"frepl/ipu"
	"frepl/ipu/clock"
	"frepl/ipu/fusion"
	"frepl/ipu/kernel"
	"frepl/ipu/profile"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// Options choose how a device runs. None of them changes a value or a figure.
type Options struct {
	Checked bool // vertex by vertex, with the costs audited and faults caught where they start
	NoRun   bool // count steps without any data
	Traced  bool // log the order of the steps
	// MaxBytes bounds the host's memory for data.
	MaxBytes int
	Pool     *kernel.Pool
	Signals  *Signals
}

// Device holds a graph's data on every replica, and runs its programs.
type Device struct {
	Options
	*storage.Data
	Counts  *Counts
	Watcher Watcher // may be nil

	graph *ipu.Graph
	main  mainPlace

	running bool
	current *ipu.Step
	active  ipu.Mask                   // the replicas that run the current step
	loaded  map[*ipu.Function]ipu.Mask // the replicas that have an offloaded function's code

	pass       *Pass           // that is paused
	beforeStep func(*ipu.Step) // set while the debugger goes one superstep at a time

	frame    *storage.Frame
	fuser    *fusion.Runner
	vertices vertexRunner
	bodies   map[*ipu.Program][]*fusion.Plan
	prepared []prepared // by step
}

// Watcher follows the run of replica 0, for :drift.
type Watcher interface {
	// Around is given each step before it runs, and must call run.
	Around(s *ipu.Step, run func())
	// LostNumber is told of a number in the code that is zero in the type of the op being built.
	LostNumber(x float64)
}

// mainPlace is how far the present pass of main has come.
type mainPlace struct {
	finished int // children
	run      run // within the next child
}

// New makes a device whose variables are all at their first values.
func New(g *ipu.Graph, seed uint64, o Options) *Device {
	d := &Device{Options: o, graph: g, loaded: map[*ipu.Function]ipu.Mask{}, bodies: map[*ipu.Program][]*fusion.Plan{}}
	d.Data = storage.New(g, seed, storage.Options{
		Checked:  o.Checked,
		NoData:   o.NoRun,
		MaxBytes: o.MaxBytes,
		Pool:     o.Pool,
		Finished: func(v *views.Variable) bool { return d.pass == nil && v.Usage.LastUse <= d.main.finished },
	})
	d.Counts = newCounts(g, d.Data, o.Traced)
	d.frame = d.NewFrame()
	d.fuser = fusion.NewRunner(o.Pool)
	d.vertices = vertexRunner{checker: checker{d.Data, g.Target}, checked: o.Checked}
	return d
}

func (d *Device) allReplicas() ipu.Mask { return ipu.Mask(1)<<d.graph.Target.Replicas - 1 }

// Active yields the replicas that run the current step.
func (d *Device) Active() iter.Seq[int] { return d.active.All() }

// Running reports whether a program is in progress, as it is when the user's callbacks are called.
func (d *Device) Running() bool { return d.running }

// BeginCell forgets how to undo the last cell. If undoable, it keeps what the next one overwrites.
func (d *Device) BeginCell(undoable bool) {
	d.Data.BeginCell(undoable)
	d.Counts.beginCell()
	if undoable {
		main := mainPlace{finished: d.main.finished, run: d.main.run.clone()}
		d.OnUndo(func() { d.main = main })
	}
}

// UndoCell puts the data, the counts and main's place back as they were at BeginCell.
func (d *Device) UndoCell() {
	d.Data.UndoCell()
	d.BeginCell(d.Undoable())
}

// Mark is a point in the graph's growth, and the time then.
type Mark struct {
	graph  ipu.Mark
	clocks clock.Snapshot
	sum    profile.Cycles
}

// Mark notes the present point.
func (d *Device) Mark() Mark { return Mark{d.graph.Mark(), d.Counts.clocks.Snapshot(), d.Counts.sum} }

// Truncate cuts the graph back to a mark, and forgets all about what that removes.
func (d *Device) Truncate(mark Mark) {
	m := mark.graph
	if m.Steps < len(d.graph.Steps()) {
		clear(d.bodies)
	}
	d.Counts.truncate(m.Steps, mark.clocks, mark.sum)
	d.prepared = truncated(d.prepared, m.Steps)
	d.graph.Truncate(m)
	d.DropAfter(m.LastVariable)
	if n := len(d.graph.Main.Children); d.main.finished >= n {
		d.main = mainPlace{finished: n}
	}
}

// truncated is at most the first n of a list.
func truncated[T any](list []T, n int) []T { return slices.Delete(list, min(n, len(list)), len(list)) }

// grownTo is a list that has the given index, filled up with zero values.
func grownTo[T any](list []T, index int) []T {
	if index < len(list) {
		return list
	}
	return append(list, make([]T, index+1-len(list))...)
}
