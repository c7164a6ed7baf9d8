package views

import "frepl/ipu/key"

// source is a flat sequence of variables' elements: a variable, or a composite that is made of other views.
type source interface {
	len() int
	runs(start, stride, count int, visit visitRun)
	// base is the variable or the concatenation that is left when all that wraps a single view is taken off.
	base() source
	mayRepeat() bool
	// form adds to a key how the source is made, but not of which variables.
	form(key.Key) key.Key
	nested() nesting
}

func (v *Variable) len() int               { return v.Len }
func (v *Variable) base() source           { return v }
func (v *Variable) mayRepeat() bool        { return false }
func (v *Variable) form(k key.Key) key.Key { return k }
func (v *Variable) nested() nesting        { return nesting{leaves: 1} }

func (v *Variable) runs(start, stride, count int, visit visitRun) { visit(v, start, stride, count) }

// runsOneByOne serves a strided run of a composite, whose own runs have stride 1.
func runsOneByOne(s source, start, stride, count int, visit visitRun) {
	if stride == 0 {
		s.runs(start, 1, 1, func(v *Variable, at, _, _ int) { visit(v, at, 0, count) })
		return
	}
	for i := range count {
		s.runs(start+i*stride, 1, 1, visit)
	}
}

// wrapper is what the composites that rearrange all of one view have in common.
type wrapper struct {
	from  View
	under source
	nesting
}

func wrap(v View) wrapper {
	w := wrapper{from: v, under: v.source.base(), nesting: v.source.nested()}
	w.depth++
	return w
}

func (w *wrapper) len() int        { return w.from.Len() }
func (w *wrapper) base() source    { return w.under }
func (w *wrapper) mayRepeat() bool { return w.from.MayRepeat() }

// flattening is a view in row-major order, for a reshape that strides cannot express.
type flattening struct{ wrapper }

func (f *flattening) form(k key.Key) key.Key { return f.from.form(k.Text("flat")) }

func (f *flattening) runs(start, stride, count int, visit visitRun) {
	if stride != 1 {
		runsOneByOne(f, start, stride, count, visit)
		return
	}
	f.from.runsOf(start, count, visit)
}
