package storage

import (
	"runtime"
	"slices"
	"weak"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

const wordBytes = 4

// maxFreeBytes bounds the arrays that wait to be reused. Fresh memory costs several times the add that fills it.
const maxFreeBytes = 64 << 20

// heap lends out the arrays for data.
type heap struct {
	free      map[int][][]uint32 // by length
	freeBytes int
	owedBytes int // that evict has yet to drop
	usedBytes int

	tracked   []*entry // that have had a large array since the last sweep
	lastSweep int      // usedBytes after it
}

// CheckSize refuses n elements that the host could not hold.
func (d *Data) CheckSize(n int) {
	if n > d.options.MaxBytes/wordBytes {
		d.refuse(n)
	}
}

func (d *Data) refuse(n int) {
	const mebibyte = 1 << 20
	fault.New("%d elements need %d MiB of the host's memory, with %d MiB in use and a limit of %d MiB",
		n, n/(mebibyte/wordBytes), d.heap.usedBytes/mebibyte, d.options.MaxBytes/mebibyte).
		WithFix("use smaller tensors, raise --max-memory, or explore the model without data with --no-run").Throw()
}

// reserve counts n more words as in use.
func (d *Data) reserve(n int) {
	fits := func() bool { return d.heap.usedBytes+n*wordBytes <= d.options.MaxBytes }
	if !fits() {
		d.sweep()
		d.dropPackedForms()
		if !fits() {
			d.refuse(n)
		}
	}
	d.heap.usedBytes += n * wordBytes
}

// take lends an array whose contents are arbitrary.
func (d *Data) take(n int) []uint32 {
	d.reserve(n)
	h := &d.heap
	if list := h.free[n]; len(list) > 0 {
		array := list[len(list)-1]
		h.free[n] = withoutLast(list)
		h.freeBytes -= n * wordBytes
		return array
	}
	if h.freeBytes > maxFreeBytes {
		h.evict(n * wordBytes)
	}
	return kernel.Alloc(n)
}

func withoutLast(list [][]uint32) [][]uint32 { return slices.Delete(list, len(list)-1, len(list)) }

// evict leaves to the garbage collector as many free bytes as are newly allocated, over time.
// Dropping more would make a large model allocate its arrays afresh in every step.
func (h *heap) evict(bytes int) {
	h.owedBytes += bytes
	for n, list := range h.free {
		if h.owedBytes <= 0 {
			return
		}
		for len(list) > 0 && h.owedBytes > 0 {
			list = withoutLast(list)
			h.owedBytes -= n * wordBytes
			h.freeBytes -= n * wordBytes
		}
		h.free[n] = list
		if len(list) == 0 {
			delete(h.free, n)
		}
	}
}

// give takes an array back, for reuse.
func (h *heap) give(array []uint32) {
	if array == nil {
		return
	}
	if h.free == nil {
		h.free = map[int][][]uint32{}
	}
	h.free[len(array)] = append(h.free[len(array)], array)
	h.usedBytes -= len(array) * wordBytes
	h.freeBytes += len(array) * wordBytes
}

func (h *heap) track(e *entry) {
	if e.variable.Len > ipu.SmallLen && !e.tracked {
		e.tracked = true
		h.tracked = append(h.tracked, e)
	}
}

// Release gives back a variable's arrays.
func (d *Data) Release(v *views.Variable) {
	e := d.find(v)
	if e == nil {
		return
	}
	for i := range e.slots {
		if s := &e.slots[i]; s.data != nil {
			d.setAside(s)
			d.giveBack(*s)
			s.data, s.frozen, s.undefined = nil, nil, nil
		}
	}
}

// HandOver gives one variable the arrays of another of its length, unless undoing the cell would need them.
func (d *Data) HandOver(from, to *views.Variable) bool {
	source := d.find(from)
	unavailable := func(s slot) bool { return s.data == nil || d.journal.mustSave(s.savedIn) }
	if from == to || source == nil || slices.ContainsFunc(source.slots, unavailable) {
		return false
	}
	d.Release(to)
	for replica := range source.slots {
		s := d.slot(to, replica)
		d.setAside(s)
		old := &source.slots[replica]
		s.data, s.frozen = old.data, old.frozen
		old.data, old.frozen = nil, nil
	}
	d.heap.track(d.entry(to))
	return true
}

// Hold keeps a temporary's data for as long as someone can look at it.
type Hold struct{ of *views.Variable }

// Hold returns a variable's hold. Once nobody has it, main's steps are the data's only readers.
func (d *Data) Hold(v *views.Variable) *Hold {
	if v.Class != views.Temporary || v.Len <= ipu.SmallLen || d.options.NoData {
		return nil
	}
	e := d.entry(v)
	hold := e.hold.Value()
	if hold == nil {
		hold = &Hold{v}
		e.hold = weak.Make(hold)
	}
	return hold
}

// SweepIfDue frees unreachable results when the data has grown by enough to pay for a garbage collection.
func (d *Data) SweepIfDue() {
	const least, heapBytesPerStep = 32 << 20, 2 << 10
	h := &d.heap
	if h.usedBytes > h.lastSweep+max(least, h.lastSweep/4, len(d.graph.Steps())*heapBytesPerStep) {
		d.sweep()
	}
}

// sweep releases main's results that nobody can look at, and that this pass is done with.
func (d *Data) sweep() {
	runtime.GC()
	d.heap.tracked = slices.DeleteFunc(d.heap.tracked, func(e *entry) bool {
		v := e.variable
		onlyInMain := v.Class == views.Temporary && !v.Usage.Recorded && !v.Usage.Pinned
		if onlyInMain && d.options.Finished(v) && e.hold.Value() == nil {
			d.Release(v)
			e.tracked = false
		}
		return !e.tracked
	})
	d.heap.lastSweep = d.heap.usedBytes
}

// DropAfter gives back the data of the variables with a higher ID, which the graph no longer has.
func (d *Data) DropAfter(lastVariable int) {
	dropped := false
	for e := range d.entries.from(lastVariable + 1) {
		dropped = true
		for i := range e.slots {
			d.giveBack(e.slots[i])
			e.slots[i].data, e.slots[i].frozen = nil, nil
		}
	}
	if !dropped {
		return
	}
	d.entries.dropFrom(lastVariable + 1)
	d.heap.tracked = slices.DeleteFunc(d.heap.tracked, func(e *entry) bool { return e.variable.ID > lastVariable })
}
