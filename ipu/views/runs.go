package views

import "frepl/ipu/layout"

// visitRun is given count elements of a variable: start, start+stride, …
type visitRun func(v *Variable, start, stride, count int)

type axis struct{ size, stride int }

// axes appends v's dimensions, without those of one element, and with neighbours merged where they can be.
func (v View) axes(axes []axis) []axis {
	for d, size := range v.Shape {
		if size != 1 {
			axes = appendAxis(axes, axis{size, v.strides[d]})
		}
	}
	return axes
}

func appendAxis(axes []axis, a axis) []axis {
	if last := len(axes) - 1; last >= 0 && axes[last].stride == a.size*a.stride {
		axes[last] = axis{axes[last].size * a.size, a.stride}
		return axes
	}
	return append(axes, a)
}

// Runs visits v's elements in row-major order, a strided run at a time.
func (v View) Runs(visit visitRun) { v.runsOf(0, v.Len(), visit) }

func (v View) runsOf(begin, count int, visit visitRun) {
	if count == 0 {
		return
	}
	var buffer [8]axis
	outer, inner := v.axes(buffer[:0]), axis{1, 1}
	if last := len(outer) - 1; last >= 0 {
		outer, inner = outer[:last], outer[last]
	}
	for row, col := begin/inner.size, begin%inner.size; count > 0; row, col = row+1, 0 {
		start, rest := v.offset+col*inner.stride, row
		for d := len(outer) - 1; d > 0; d-- {
			start, rest = start+rest%outer[d].size*outer[d].stride, rest/outer[d].size
		}
		if len(outer) > 0 {
			start += rest * outer[0].stride
		}
		n := min(count, inner.size-col)
		v.source.runs(start, inner.stride, n, visit)
		count -= n
	}
}

// Locate finds the variable and the place in it of one row-major element.
func (v View) Locate(index int) (*Variable, int) {
	if variable := v.Variable(); variable != nil && (index == 0 || v.contiguous()) {
		return variable, v.offset + index
	}
	var variable *Variable
	var at int
	v.runsOf(index, 1, func(found *Variable, start, _, _ int) { variable, at = found, start })
	return variable, at
}

// EachVariable visits the variables under v, each once.
func (v View) EachVariable(visit func(*Variable)) {
	switch base := v.source.base().(type) {
	case *Variable:
		visit(base)
	case *concatenation:
		for _, variable := range base.walked().variables {
			visit(variable)
		}
	}
}

// Shares reports whether two views have a variable in common.
func (v View) Shares(other View) (shared bool) {
	if _, one := v.source.base().(*Variable); one {
		v, other = other, v
	}
	if only, one := other.source.base().(*Variable); one {
		v.EachVariable(func(variable *Variable) { shared = shared || variable == only })
		return shared
	}
	mine := map[*Variable]bool{}
	v.EachVariable(func(variable *Variable) { mine[variable] = true })
	other.EachVariable(func(variable *Variable) { shared = shared || mine[variable] })
	return shared
}

// MayOverlap is a quick test that is true wherever two views have an element in common.
func (v View) MayOverlap(other View) bool {
	if v.Len() == 0 || other.Len() == 0 || !v.Shares(other) {
		return false
	}
	return v.source != other.source || v.MayRepeat() && v.Variable() == nil ||
		v.offset <= other.lastOffset() && other.offset <= v.lastOffset()
}

// lastOffset is the highest index in its source that v has.
func (v View) lastOffset() int {
	last := v.offset
	for d, size := range v.Shape {
		last += (size - 1) * v.strides[d]
	}
	return last
}

// Mapped reports whether every element has a tile.
func (v View) Mapped() bool {
	mapped := true
	v.EachVariable(func(variable *Variable) { mapped = mapped && variable.Layout() != nil })
	return mapped
}

// Stretches visits the tiles of v's elements in row-major order.
func (v View) Stretches(emit func(tile, count int)) {
	visit := func(tile, _, count int) { emit(tile, count) }
	v.Runs(func(variable *Variable, start, stride, count int) {
		variable.Layout().Walk(start, stride, count, visit)
	})
}

// TileBytes is the memory that v's distinct elements take on each tile.
func (v View) TileBytes() layout.Vector {
	var bytes layout.Vector
	if !v.Footprint().MayRepeat() {
		v.Planes(func(p Plane) {
			p.Owners(func(tile, count int) { bytes.Add(tile, count*v.DType.Size()) })
		})
		return bytes
	}
	v.distinctRuns(func(variable *Variable, start, stride, count int) {
		variable.Layout().Walk(start, stride, count, func(tile, _, n int) { bytes.Add(tile, n*v.DType.Size()) })
	})
	return bytes
}

// Repeats reports whether some element appears in v twice.
func (v View) Repeats() bool {
	if !v.MayRepeat() {
		return false
	}
	room := 0
	v.EachVariable(func(variable *Variable) { room += variable.Len })
	if v.Len() > room {
		return true // as with a padding, whose elements may be far too many to list
	}
	distinct := 0
	v.distinctRuns(func(_ *Variable, _, _, count int) { distinct += count })
	return distinct < v.Len()
}

// MayRepeat is a quick test that is true wherever Repeats is.
func (v View) MayRepeat() bool {
	for d, size := range v.Shape {
		if size > 1 && v.strides[d] == 0 {
			return true
		}
	}
	return v.source.mayRepeat()
}

// distinctRuns visits each of v's elements once, in no particular order.
func (v View) distinctRuns(visit visitRun) {
	v = v.Footprint()
	if !v.MayRepeat() {
		v.Runs(visit)
		return
	}
	var all Spans
	v.Runs(all.Add)
	for _, s := range all.Merged() {
		visit(s.Variable, s.Begin, 1, s.Len())
	}
}

// Range holds all the tiles of the variables under v.
func (v View) Range() (tiles layout.Range) {
	v.EachVariable(func(variable *Variable) { tiles = tiles.And(variable.Layout().Range()) })
	return tiles
}
