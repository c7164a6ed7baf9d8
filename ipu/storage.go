package ipu

import (
	"runtime"
	"slices"
	"weak"

	"frepl/internal/fault"
	"frepl/ipu/kernel"
)

const wordBytes = 4

// storage is a variable's data on the host: one array for each replica, of which a tile's share is a window.
type storage struct {
	slots []slot
	// initial makes the data when it is first needed. Without it there are zeros.
	initial func(replica int, data []uint32)
	madeIn  int // the undoable cell

	// What decides when the data can be given back.
	hold            weak.Pointer[Hold]
	lastUse         int  // the length of main up to its last use there
	shared, dropped bool // a recorded program uses it; it was undone
	tracked         bool
}

type slot struct {
	data      []uint32
	undefined []bool // in checked mode; nil if all is defined
	savedIn   int
}

// heap lends out the arrays for data.
type heap struct {
	free      map[int][][]uint32 // by length
	freeBytes int
	owedBytes int // that evict has yet to drop
	usedBytes int
	sweepAt   int
	tracked   []*Variable // that have a large array
	saved     []savedSlot // what this cell overwrote
}

type savedSlot struct {
	slot *slot
	old  slot
}

// Fresh memory costs several times the add that fills it, so arrays are reused. Beyond this much, new ones push them out.
const maxFreeBytes = 64 << 20

// CheckSize refuses n elements that the host could not hold.
func (d *Device) CheckSize(n int) {
	if n > d.MaxBytes/wordBytes {
		d.refuse(n)
	}
}

func (d *Device) refuse(n int) {
	const mebibyte = 1 << 20
	fault.New("%d elements need %d MiB of the host's memory, with %d MiB in use and a limit of %d MiB",
		n, n/(mebibyte/wordBytes), d.heap.usedBytes/mebibyte, d.MaxBytes/mebibyte).
		WithFix("use smaller tensors, raise --max-memory, or explore the model without data with --no-run").Throw()
}

// reserve counts n more words as in use.
func (d *Device) reserve(n int) {
	h := &d.heap
	if h.usedBytes+n*wordBytes > d.MaxBytes {
		if d.sweep(); h.usedBytes+n*wordBytes > d.MaxBytes {
			d.refuse(n)
		}
	}
	h.usedBytes += n * wordBytes
}

// take lends an array whose contents are arbitrary.
func (d *Device) take(n int) []uint32 {
	d.reserve(n)
	h := &d.heap
	if list := h.free[n]; len(list) > 0 {
		array := list[len(list)-1]
		h.free[n], h.freeBytes = cut(list, len(list)-1), h.freeBytes-n*wordBytes
		return array
	}
	if h.freeBytes > maxFreeBytes {
		h.evict(n * wordBytes)
	}
	return kernel.Alloc(n)
}

// evict leaves to the garbage collector as many free bytes as are newly allocated, over time.
// Dropping more would make a large model allocate its arrays afresh in every step.
func (h *heap) evict(bytes int) {
	h.owedBytes += bytes
	for n, list := range h.free {
		if h.owedBytes <= 0 {
			return
		}
		for ; len(list) > 0 && h.owedBytes > 0; list = cut(list, len(list)-1) {
			h.owedBytes, h.freeBytes = h.owedBytes-n*wordBytes, h.freeBytes-n*wordBytes
		}
		if h.free[n] = list; len(list) == 0 {
			delete(h.free, n)
		}
	}
}

func (h *heap) give(array []uint32) {
	if array == nil {
		return
	}
	if h.free == nil {
		h.free = map[int][][]uint32{}
	}
	h.free[len(array)] = append(h.free[len(array)], array)
	h.usedBytes, h.freeBytes = h.usedBytes-len(array)*wordBytes, h.freeBytes+len(array)*wordBytes
}

func (h *heap) dropSaved() {
	for _, s := range h.saved {
		h.give(s.old.data)
	}
	h.saved = cut(h.saved, 0)
}

func (h *heap) restoreSaved() {
	for _, s := range h.saved {
		h.give(s.slot.data)
		*s.slot = s.old
	}
	h.saved = cut(h.saved, 0)
}

func (d *Device) slot(v *Variable, replica int) *slot {
	if v.slots == nil {
		v.slots = make([]slot, d.graph.Target.Replicas)
		for i := range v.slots {
			v.slots[i].savedIn = v.madeIn
		}
	}
	if v.Class == Constant {
		replica = 0
	}
	return &v.slots[replica]
}

// allocate gives a slot an array, which holds the variable's first value unless it is about to be overwritten.
func (d *Device) allocate(v *Variable, s *slot, replica int, overwritten bool) {
	s.data = d.take(v.Len)
	d.track(v)
	switch {
	case overwritten:
	case v.initial != nil:
		v.initial(replica, s.data)
	default:
		clear(s.data)
		if d.Checked && (v.Class == Temporary || v.Class == Placed) {
			s.undefined = slices.Repeat([]bool{true}, v.Len)
		}
	}
}

func (d *Device) track(v *Variable) {
	if v.Len > smallLen && !v.tracked {
		v.tracked, d.heap.tracked = true, append(d.heap.tracked, v)
	}
}

// readable is a variable's data on one replica.
func (d *Device) readable(v *Variable, replica int) []uint32 {
	s := d.slot(v, replica)
	if s.data == nil {
		d.allocate(v, s, replica, false)
	}
	return s.data
}

// writable is a variable's data, safe to change. If all is overwritten, an undoable cell
// keeps the old array and takes a new one, so that nothing is copied.
func (d *Device) writable(v *Variable, replica int, overwritten bool) []uint32 {
	s := d.slot(v, replica)
	if old := d.save(s); old.data != nil && !overwritten {
		d.allocate(v, s, replica, true)
		copy(s.data, old.data)
		s.undefined = slices.Clone(old.undefined)
	} else if s.data == nil {
		d.allocate(v, s, replica, overwritten)
	}
	return s.data
}

// save moves a slot's contents aside on its first change in an undoable cell, and returns them.
func (d *Device) save(s *slot) slot {
	if d.cell == 0 || s.savedIn == d.cell {
		return slot{}
	}
	old := *s
	d.heap.saved, *s = append(d.heap.saved, savedSlot{s, old}), slot{savedIn: d.cell}
	return old
}

// release gives back a variable's arrays.
func (d *Device) release(v *Variable) {
	for i := range v.slots {
		if s := &v.slots[i]; s.data != nil {
			d.save(s)
			d.heap.give(s.data)
			s.data, s.undefined = nil, nil
		}
	}
}

// handOver gives one variable the arrays of another of its length, unless undoing the cell would need them.
func (d *Device) handOver(from, to *Variable) bool {
	if from == to || from.slots == nil || slices.ContainsFunc(from.slots, func(s slot) bool { return s.data == nil || d.cell != 0 && s.savedIn != d.cell }) {
		return false
	}
	d.release(to)
	for replica := range from.slots {
		s := d.slot(to, replica)
		d.save(s)
		s.data, from.slots[replica].data = from.slots[replica].data, nil
	}
	d.track(to)
	return true
}

// Initialise sets a variable's value on every replica, without making its data until it is needed.
func (d *Device) Initialise(v *Variable, initial func(replica int, data []uint32)) {
	old := v.initial
	d.OnUndo(func() { v.initial = old })
	for replica := range d.graph.Target.Replicas {
		d.save(d.slot(v, replica))
	}
	d.release(v)
	v.initial = initial
}

// HasData is false for a result that no step has computed.
func (v *Variable) HasData(replica int) bool {
	return v.Class != Temporary || v.Len == 0 || v.slots != nil && v.slots[replica].data != nil
}

// sweepIfDue sweeps when the data has grown by enough to pay for a garbage collection.
func (d *Device) sweepIfDue() {
	const least, heapBytesPerStep = 32 << 20, 2 << 10
	h := &d.heap
	if h.usedBytes > h.sweepAt+max(least, h.sweepAt/4, len(d.graph.steps)*heapBytesPerStep) {
		d.sweep()
	}
}

// sweep releases main's results that nobody can look at, and that this pass is done with.
func (d *Device) sweep() {
	runtime.GC()
	d.heap.tracked = slices.DeleteFunc(d.heap.tracked, func(v *Variable) bool {
		unseen := v.Class == Temporary && !v.shared && !v.pinned && v.lastUse <= d.mainAt && d.pass == nil && v.hold.Value() == nil
		if unseen || v.dropped {
			d.release(v)
			v.tracked = false
		}
		return !v.tracked
	})
	d.heap.sweepAt = d.heap.usedBytes
}

// ReleaseDropped gives back the data of the variables that were undone.
func (d *Device) ReleaseDropped() {
	d.heap.tracked = slices.DeleteFunc(d.heap.tracked, func(v *Variable) bool {
		for i := 0; v.dropped && i < len(v.slots); i++ {
			d.heap.give(v.slots[i].data)
			v.slots[i].data, v.tracked = nil, false
		}
		return v.dropped
	})
}

// Adopt makes words the first value of a new variable, on every replica. The caller gives them up.
func (d *Device) Adopt(v *Variable, words []uint32) {
	if d.NoRun {
		return
	}
	for replica := range d.graph.Target.Replicas {
		s := d.slot(v, replica)
		if replica == 0 {
			d.reserve(len(words))
			s.data = words
			d.track(v)
		} else if s.data == nil {
			d.allocate(v, s, replica, true)
			copy(s.data, words)
		}
	}
}
