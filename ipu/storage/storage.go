// Package storage holds the variables' data on the host.
//
// Each variable has one array for each replica, of which a tile's share is a window. An element is one
// 32-bit word, except that a large variable of narrow floats is held as its codes. An array is made when it is first
// touched, and given back when nothing can read it again.
//
// Start with storage.go. frame.go is how kernels see the data, and undo.go how a cell's writes are taken back.
package storage

import (
	"slices"
	"weak"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// Options say how data is kept.
type Options struct {
	Checked bool // note which elements are undefined
	NoData  bool // keep nothing, and read zeros
	// MaxBytes bounds the host's memory for data.
	MaxBytes int
	Pool     *kernel.Pool
	// Finished reports whether main's present pass has no more use for a variable.
	Finished func(*views.Variable) bool
}

// Data is the contents of a graph's variables, on every replica.
type Data struct {
	options  Options
	graph    *ipu.Graph
	entries  entryTable // a variable has none until it is needed
	replicas []replicaData
	heap     heap
	journal  journal
	random   randomStates
	// thawed are slots' old contents, which the running kernel may still be reading.
	thawed []slot
}

// entry is all that is kept for one variable.
type entry struct {
	variable *views.Variable
	slots    []slot // by replica
	// initial makes the data when it is first needed. Without it there are zeros.
	initial func(replica int, array dtype.Array)
	hold    weak.Pointer[Hold]
	tracked bool // it is in heap.tracked
}

type slot struct {
	data      []uint32
	frozen    *frozenArray // not nil if other slots, or a packed form, rely on data staying as it is
	undefined []bool       // in checked mode; nil if all is defined
	savedIn   int          // the last undoable cell in which its old contents were set aside
}

// replicaData is one replica's arrays, as views read and write them.
type replicaData struct {
	data    *Data
	replica int
}

func (r *replicaData) Readable(v *views.Variable) dtype.Array { return r.data.Readable(v, r.replica) }

func (r *replicaData) Writable(v *views.Variable, all bool) dtype.Array {
	return r.data.writable(v, r.replica, all)
}

// New makes the data of a graph whose variables are all at their first values.
func New(g *ipu.Graph, seed uint64, o Options) *Data {
	d := &Data{options: o, graph: g}
	for replica := range g.Target.Replicas {
		d.replicas = append(d.replicas, replicaData{d, replica})
	}
	d.addRandomStates()
	d.SetSeed([2]uint32{uint32(seed), uint32(seed >> 32)})
	return d
}

// find is a variable's entry, or nil if it has none yet.
func (d *Data) find(v *views.Variable) *entry { return d.entries.get(v.ID) }

func (d *Data) entry(v *views.Variable) *entry {
	if e := d.find(v); e != nil {
		return e
	}
	e := &entry{variable: v, slots: make([]slot, len(d.replicas))}
	if v.ID > d.journal.lastOldVariable {
		// Undoing this cell removes the variable, so there is nothing to set aside.
		for i := range e.slots {
			e.slots[i].savedIn = d.journal.cell
		}
	}
	d.entries.add(e)
	return e
}

func (d *Data) slot(v *views.Variable, replica int) *slot {
	if v.Class == views.Constant {
		replica = 0
	}
	return &d.entry(v).slots[replica]
}

// allocate gives a slot an array, which holds the variable's first value unless it is about to be overwritten.
func (d *Data) allocate(v *views.Variable, s *slot, replica int, overwritten bool) {
	s.data = d.take(dtype.WordsFor(v.Len, d.codes(v)))
	e := d.entry(v)
	d.heap.track(e)
	switch {
	case overwritten:
	case e.initial != nil:
		e.initial(replica, d.array(v, s))
	default:
		clear(s.data)
		if d.options.Checked && (v.Class == views.Temporary || v.Class == views.Placed) {
			s.undefined = slices.Repeat([]bool{true}, v.Len)
		}
	}
}

// Readable is a variable's own array on one replica. It must not be changed.
func (d *Data) Readable(v *views.Variable, replica int) dtype.Array {
	s := d.slot(v, replica)
	if s.data == nil {
		d.allocate(v, s, replica, false)
	}
	return d.array(v, s)
}

// writable is a variable's array, safe to change. If all is overwritten, an undoable cell
// keeps the old array and takes a new one, so that nothing is copied.
func (d *Data) writable(v *views.Variable, replica int, overwritten bool) dtype.Array {
	s := d.slot(v, replica)
	old := d.setAside(s)
	if s.frozen != nil {
		old = d.thaw(s)
	}
	if old.data != nil && !overwritten {
		d.allocate(v, s, replica, true)
		copy(s.data, old.data)
		s.undefined = slices.Clone(old.undefined)
	} else if s.data == nil {
		d.allocate(v, s, replica, overwritten)
	}
	return d.array(v, s)
}

// RemoteData is a remote variable's own memory, for a step that moves a few of its rows.
func (d *Data) RemoteData(v *views.Variable, replica int, changes bool) dtype.Array {
	if changes {
		return d.writable(v, replica, false)
	}
	return d.Readable(v, replica)
}

// HasData is false for a result that no step has computed.
func (d *Data) HasData(v *views.Variable, replica int) bool {
	if v.Class != views.Temporary || v.Len == 0 {
		return true
	}
	e := d.find(v)
	return e != nil && e.slots[replica].data != nil
}

// Initialise sets a variable's value on every replica, without making its data until it is needed.
func (d *Data) Initialise(v *views.Variable, initial func(replica int, array dtype.Array)) {
	e := d.entry(v)
	for replica := range d.replicas {
		d.setAside(d.slot(v, replica))
	}
	d.Release(v)
	ipu.Set(d, &e.initial, initial)
}

// Adopt makes words the first value of a new variable, on every replica. The caller gives them up.
func (d *Data) Adopt(v *views.Variable, words []uint32) {
	if d.codes(v) != dtype.None {
		d.Fill(v, func(array dtype.Array) { array.Write(0, words) })
	} else if !d.options.NoData {
		d.reserve(len(words))
		d.slot(v, 0).data = words
		d.heap.track(d.entry(v))
		d.copyToOtherReplicas(v)
	}
}

// AdoptCopy makes a view's elements on replica 0 the first value of a new variable of their dtype, on every replica.
func (d *Data) AdoptCopy(v *views.Variable, from views.View) {
	if from.IsWhole() {
		d.Fill(v, func(array dtype.Array) { copy(array.Memory, d.Readable(from.Variable(), 0).Memory) })
	} else {
		d.Adopt(v, d.Load(from, 0))
	}
}

// Fill gives a new variable its first value, on every replica. fill must write all of the array.
func (d *Data) Fill(v *views.Variable, fill func(dtype.Array)) {
	if d.options.NoData {
		return
	}
	s := d.slot(v, 0)
	d.allocate(v, s, 0, true)
	fill(d.array(v, s))
	d.copyToOtherReplicas(v)
}

func (d *Data) copyToOtherReplicas(v *views.Variable) {
	for replica := 1; replica < len(d.replicas); replica++ {
		if s := d.slot(v, replica); s.data == nil {
			d.allocate(v, s, replica, true)
			copy(s.data, d.slot(v, 0).data)
		}
	}
}

// Gather copies a view's elements on one replica to an array, in row-major order.
func (d *Data) Gather(to []uint32, view views.View, replica int) {
	view.Gather(to, &d.replicas[replica])
}

// Load is a copy of a view's elements on one replica. Without data they are zeros.
func (d *Data) Load(view views.View, replica int) []uint32 {
	if view.Contiguous() && view.Len() > 0 && !d.options.NoData {
		if array := d.Readable(view.Variable(), replica); !array.IsCoded() {
			return kernel.Clone(d.options.Pool, array.Memory[view.Offset():][:view.Len()])
		}
	}
	d.CheckSize(view.Len())
	words := kernel.Alloc(view.Len())
	if !d.options.NoData {
		d.Gather(words, view, replica)
	}
	return words
}

// Peek is one element of a view.
func (d *Data) Peek(view views.View, replica, index int) uint32 {
	v, at := view.Locate(index)
	return d.Readable(v, replica).Word(at)
}

// Overwrite sets a variable's elements on one replica. fill must write all of the array.
func (d *Data) Overwrite(v *views.Variable, replica int, fill func(dtype.Array)) {
	fill(d.writable(v, replica, true))
	d.MarkDefined(v.Whole(), replica)
}

// Store sets a view's elements on one replica.
func (d *Data) Store(view views.View, replica int, words []uint32) {
	view.Scatter(words, &d.replicas[replica], nil)
	d.MarkDefined(view, replica)
}
