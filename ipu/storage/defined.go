package storage

import (
	"slices"

	"frepl/ipu/views"
)

// MarkDefined notes, in checked mode, that a view's elements have values.
func (d *Data) MarkDefined(view views.View, replica int) {
	if !d.options.Checked {
		return
	}
	if v := view.Variable(); v != nil {
		if s := d.slot(v, replica); s.undefined == nil || view.Len() == v.Len {
			s.undefined = nil
			return
		}
	}
	view.Footprint().Runs(func(v *views.Variable, start, stride, count int) {
		switch undefined := d.slot(v, replica).undefined; {
		case undefined == nil:
		case stride == 1:
			clear(undefined[start:][:count])
		default:
			for i := range count {
				undefined[start+i*stride] = false
			}
		}
	})
}

// MarkUndefined notes, in checked mode, that a view's elements must be written before they are read.
func (d *Data) MarkUndefined(view views.View, replica int) {
	if !d.options.Checked {
		return
	}
	view.Footprint().Runs(func(v *views.Variable, start, stride, count int) {
		d.writable(v, replica, false)
		s := d.slot(v, replica)
		if s.undefined == nil {
			s.undefined = make([]bool, v.Len)
		}
		for i := range count {
			s.undefined[start+i*stride] = true
		}
	})
}

// marks is a variable's undefined elements, or nil if it has none.
func (d *Data) marks(v *views.Variable, replica int) []bool {
	d.Readable(v, replica)
	return d.slot(v, replica).undefined
}

// FirstUndefined finds, in checked mode, an element of a view that nothing has written. found is nil if there is none.
func (d *Data) FirstUndefined(view views.View, replica int) (found *views.Variable, element int) {
	if !d.options.Checked || view.Len() == 0 {
		return nil, 0
	}
	if v := view.Variable(); v != nil && d.marks(v, replica) == nil {
		return nil, 0
	}
	var first views.Span
	view.Footprint().Runs(func(v *views.Variable, start, stride, count int) {
		undefined := d.marks(v, replica)
		for i := 0; i < count && undefined != nil && first.Variable == nil; i++ {
			if at := start + i*stride; undefined[at] {
				first = views.Span{Variable: v, Begin: at}
			}
		}
	})
	return first.Variable, first.Begin
}

// DropSpentMarks forgets a variable's marks if it is wholly defined again, so that reading it is quick.
func (d *Data) DropSpentMarks(v *views.Variable) {
	e := d.find(v)
	for i := 0; e != nil && i < len(e.slots); i++ {
		if s := &e.slots[i]; !slices.Contains(s.undefined, true) {
			s.undefined = nil
		}
	}
}

// HasMarks reports whether any variable under a view may have undefined elements.
func (d *Data) HasMarks(view views.View, replica int) (marked bool) {
	view.EachVariable(func(v *views.Variable) { marked = marked || d.marks(v, replica) != nil })
	return marked
}

// WithoutMarks calls f with the variables under a view taken as defined, and then puts their marks back.
// changes says that f writes to them.
func (d *Data) WithoutMarks(view views.View, replica int, changes bool, f func()) {
	hidden := map[*slot][]bool{}
	view.EachVariable(func(v *views.Variable) {
		if changes {
			d.writable(v, replica, false) // so that an undo has the marks
		}
		if s := d.slot(v, replica); s.undefined != nil {
			hidden[s] = s.undefined
			s.undefined = nil
		}
	})
	defer func() {
		for s, undefined := range hidden {
			s.undefined = undefined
		}
	}()
	f()
}
