package views

import (
	"slices"

	"frepl/ipu/layout"
)

// Plane is evenly spaced rows of evenly spaced elements of a variable.
type Plane struct {
	Variable   *Variable
	start      int
	rows, cols axis
}

// Planes covers v's footprint, in no particular order. Where strides allow, it takes time by the rectangle
// and not by the row. Only a view that may repeat elements can have planes that overlap.
func (v View) Planes(visit func(Plane)) {
	if v.Len() == 0 {
		return
	}
	if p, ok := v.source.(*picking); ok && v.contiguous() && v.Len() == p.len() {
		p.from.PlanesOfRects(p.cols, p.rects, visit)
		return
	}
	var buffer [8]axis
	axes := v.footprintAxes(buffer[:0])
	for len(axes) < 2 {
		axes = append(axes, axis{1, 0})
	}
	if variable := v.Variable(); variable != nil && len(axes) > 2 && variable.Layout() != nil {
		runDownColumns(axes, variable.Layout().Cols())
	}
	planesAlong(v.source, v.offset, axes, visit)
}

// runDownColumns has the planes' rows follow the axis that steps from one row of a layout to the next, if there is
// a long one. Each plane is then a rectangle of the layout, which is quick to count.
func runDownColumns(axes []axis, layoutCols int) {
	rows := len(axes) - 2
	for d, a := range axes[:rows] {
		if a.stride == layoutCols && 2*a.size >= axes[rows].size {
			axes[d], axes[rows] = axes[rows], a
		}
	}
}

// footprintAxes is axes for v's Footprint.
func (v View) footprintAxes(axes []axis) []axis {
	for d, size := range v.Shape {
		if size > 1 && v.strides[d] > 0 {
			axes = append(axes, axis{size, v.strides[d]})
			for i := len(axes) - 1; i > 0 && axes[i].stride > axes[i-1].stride; i-- {
				axes[i], axes[i-1] = axes[i-1], axes[i]
			}
		}
	}
	merged := axes[:0]
	for _, a := range axes {
		merged = appendAxis(merged, a)
	}
	return merged
}

// planesAlong covers what two or more axes reach from start.
func planesAlong(s source, start int, axes []axis, visit func(Plane)) {
	if len(axes) == 2 {
		planesIn(s, start, axes[0], axes[1], visit)
		return
	}
	for i := range axes[0].size {
		planesAlong(s, start+i*axes[0].stride, axes[1:], visit)
	}
}

// planesIn covers rows of a source's elements. It puts the smaller stride inside, and leaves out what a stride of 0 repeats.
func planesIn(s source, start int, rows, cols axis, visit func(Plane)) {
	if rows.stride == 0 {
		rows.size = 1
	}
	if cols.stride == 0 {
		cols.size = 1
	}
	if cols.size == 1 && rows.stride == 1 || cols.size > 1 && rows.size > 1 && rows.stride < cols.stride {
		rows, cols = cols, rows
	}
	if cols.size == 1 {
		cols.stride = 1
	} else if rows.size == 1 && cols.stride > 1 {
		rows, cols = cols, axis{1, 1}
	}
	switch s := s.(type) {
	case *Variable:
		visit(Plane{s, start, rows, cols})
		return
	case *flattening:
		if cols.stride == 1 {
			s.from.planesOfRows(start, rows, cols.size, visit)
			return
		}
	case *concatenation:
		if cols.stride == 1 {
			s.planesOfRows(start, rows, cols.size, visit)
			return
		}
	}
	planesByRuns(s, start, rows, cols, visit)
}

func planesByRuns(s source, start int, rows, cols axis, visit func(Plane)) {
	for i := range rows.size {
		s.runs(start+i*rows.stride, cols.stride, cols.size, func(v *Variable, start, stride, count int) {
			planesIn(v, start, axis{1, 0}, axis{count, stride}, visit)
		})
	}
}

// PlanesOfRects covers some rectangles of v, seen as a matrix of the given width.
func (v View) PlanesOfRects(cols int, rects []layout.Rect, visit func(Plane)) {
	for _, r := range rects {
		switch width := r.Col1 - r.Col0; {
		case r.Len() == 0:
		case width == cols:
			v.planesOfRows(r.Row0*cols, axis{1, 0}, r.Len(), visit)
		default:
			v.planesOfRows(r.Row0*cols+r.Col0, axis{r.Row1 - r.Row0, cols}, width, visit)
		}
	}
}

// planesOfRows covers rows of width elements, counted in v's row-major order.
func (v View) planesOfRows(start int, rows axis, width int, visit func(Plane)) {
	var buffer [8]axis
	axes := v.axes(buffer[:0])
	if len(axes) < 2 {
		stride := v.InnerStride()
		planesIn(v.source, v.offset+start*stride, axis{rows.size, rows.stride * stride}, axis{width, stride}, visit)
		return
	}
	// From row to row, the index of one axis goes up by step, until it carries.
	inner, along, pitch := axes[len(axes)-1], len(axes)-1, 1
	for ; along > 0 && rows.stride%(pitch*axes[along].size) == 0; along-- {
		pitch *= axes[along].size
	}
	step := max(1, rows.stride/pitch)
	for rows.size > 0 {
		alike := rows.size
		if pitch == 1 {
			alike = min(alike, max(0, inner.size-start%inner.size-width)/step+1)
		}
		for first, left := start, width; left > 0; {
			n := min(left, inner.size-first%inner.size)
			if alike == 1 && n == inner.size && left >= 2*n {
				v.planesOfRows(first, axis{left / n, n}, n, visit)
				first, left = first+left/n*n, left%n
				continue
			}
			for row := 0; row < alike; {
				at := first + row*rows.stride
				count := min(alike-row, (axes[along].size-1-at/pitch%axes[along].size)/step+1)
				planesIn(v.source, v.offset+placeOf(axes, at), axis{count, step * axes[along].stride}, axis{n, inner.stride}, visit)
				row += count
			}
			first, left = first+n, left-n
		}
		start, rows.size = start+alike*rows.stride, rows.size-alike
	}
}

// placeOf is how far into the source a row-major element lies.
func placeOf(axes []axis, index int) int {
	place := 0
	for _, a := range slices.Backward(axes[1:]) {
		place, index = place+index%a.size*a.stride, index/a.size
	}
	return place + index*axes[0].stride
}

// planesOfRows hands each part the rows, or the pieces of rows, that lie in it.
func (c *concatenation) planesOfRows(start int, rows axis, width int, visit func(Plane)) {
	whole := c.shape[c.dim] * c.slab
	for rows.size > 0 {
		alike := rows.size
		if rows.stride%whole != 0 {
			_, _, left := c.locate(start)
			alike = min(alike, max(0, left-width)/rows.stride+1)
		}
		for first, wanted := start, width; wanted > 0; {
			part, at, left := c.locate(first)
			n, stride := min(wanted, left), rows.stride
			if stride%whole == 0 {
				stride = stride / whole * part.Shape[c.dim] * c.slab
			}
			part.planesOfRows(at, axis{alike, stride}, n, visit)
			first, wanted = first+n, wanted-n
		}
		start, rows.size = start+alike*rows.stride, rows.size-alike
	}
}

// Runs visits the plane's rows.
func (p Plane) Runs(visit visitRun) {
	for i := range p.rows.size {
		visit(p.Variable, p.start+i*p.rows.stride, p.cols.stride, p.cols.size)
	}
}

// Owners counts the elements by the tile that holds them. A tile may come up often.
func (p Plane) Owners(visit func(tile, count int)) {
	l := p.Variable.Layout()
	if p.cols.stride == 1 {
		l.WalkRows(p.start, p.rows.stride, p.rows.size, p.cols.size, visit)
		return
	}
	if p.rows.stride == l.Cols() && p.start%l.Cols()+(p.cols.size-1)*p.cols.stride < l.Cols() {
		l.WalkColumns(p.start, p.cols.stride, p.cols.size, p.rows.size, visit)
		return
	}
	for i := range p.cols.size {
		l.WalkRows(p.start+i*p.cols.stride, p.rows.stride, p.rows.size, 1, visit)
	}
}
