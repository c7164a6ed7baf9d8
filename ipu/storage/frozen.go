package storage

import (
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// A call of a function copies its layer's weights, and a product puts them in an order that suits its kernel.
// The host can skip both for as long as the weights do not change. So an array may be frozen: several slots may then
// hold it, and it may have a packed form. A write thaws its slot, which takes a copy if others still hold the array.

// leastFrozen is the length from which freezing an array is quicker than copying it.
const leastFrozen = 1 << 10

type frozenArray struct {
	holders int
	// form is the first that was asked for. Only that one is kept, which bounds the memory.
	form   key.Key
	packed []uint32
}

func (s *slot) freeze() *frozenArray {
	if s.frozen == nil {
		s.frozen = &frozenArray{holders: 1}
	}
	return s.frozen
}

// giveBack lets go of a slot's array.
func (d *Data) giveBack(s slot) {
	if s.frozen != nil {
		s.frozen.holders--
		if s.frozen.holders > 0 {
			return
		}
		d.heap.give(s.frozen.packed)
	}
	d.heap.give(s.data)
}

// thaw lets a slot be written. If it cannot keep its array, it is left empty, and its old contents are returned.
func (d *Data) thaw(s *slot) slot {
	old := *s
	if old.frozen.holders == 1 {
		d.thawed = append(d.thawed, slot{data: old.frozen.packed})
		s.frozen = nil
		return slot{}
	}
	// The old array stays held, or the same kernel could write it through another variable while it reads it.
	d.thawed = append(d.thawed, old)
	s.data, s.frozen = nil, nil
	return old
}

func (d *Data) giveBackThawed() {
	for _, s := range d.thawed {
		d.giveBack(s)
	}
	clear(d.thawed)
	d.thawed = d.thawed[:0]
}

// dropPackedForms makes room. The running kernel may be reading one, so they are left to the garbage collector.
func (d *Data) dropPackedForms() {
	for e := range d.entries.from(0) {
		for i := range e.slots {
			if frozen := e.slots[i].frozen; frozen != nil {
				d.heap.usedBytes -= len(frozen.packed) * wordBytes
				frozen.packed = nil
			}
		}
	}
}

// freezable reports whether a view is on one variable that may be frozen.
func (d *Data) freezable(view views.View) bool {
	return view.Variable() != nil && view.Len() >= leastFrozen && !d.options.Checked
}

func (f *Frame) Share(from, to views.View) bool {
	d := f.data
	if !d.freezable(from) || !from.IsWhole() || !to.IsWhole() || from.Variable() == to.Variable() {
		return false
	}
	array := f.Readable(from.Variable()).Memory
	frozen := d.slot(from.Variable(), f.replica).freeze()
	frozen.holders++
	s := d.slot(to.Variable(), f.replica)
	d.setAside(s)
	d.thawed = append(d.thawed, *s)
	s.data, s.frozen = array, frozen
	d.heap.track(d.entry(to.Variable()))
	return true
}

func (f *Frame) Packed(view views.View, form key.Key, n int, pack func([]uint32)) []uint32 {
	d := f.data
	// A packed form is words, so for narrow floats it would take more room than the weights themselves.
	if !d.freezable(view) || view.DType.IsNarrowFloat() {
		return nil
	}
	elements := f.Read(view)
	form = form.Int(n, elements.Offset).List(elements.Shape).List(elements.Strides)
	frozen := d.slot(view.Variable(), f.replica).freeze()
	switch {
	case frozen.form == key.Key{}:
		frozen.form = form
		return nil
	case frozen.form != form:
		return nil
	case frozen.packed == nil && d.heap.usedBytes+n*wordBytes <= d.options.MaxBytes/2:
		packed := d.take(n)
		pack(packed)
		frozen.packed = packed
	}
	return frozen.packed
}
