package views

import (
	"slices"

	"frepl/ipu/key"
)

// source is a flat sequence of variables' elements.
type source interface {
	len() int
	runs(start, stride, count int, visit visitRun)
}

// composite is a source that is made of views.
type composite interface {
	source
	inner() []View
	MayRepeat() bool
	mix(key.Key) key.Key
}

func (v *Variable) len() int { return v.Len }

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

// flattening is a view in row-major order, for a reshape that strides cannot express.
type flattening [1]View

func (f *flattening) len() int              { return f[0].Len() }
func (f *flattening) inner() []View         { return f[:] }
func (f *flattening) MayRepeat() bool       { return f[0].MayRepeat() }
func (f *flattening) mix(k key.Key) key.Key { return k.Text("flat") }

func (f *flattening) runs(start, stride, count int, visit visitRun) {
	if stride != 1 {
		runsOneByOne(f, start, stride, count, visit)
		return
	}
	f[0].runsOf(start, count, visit)
}

// concatenation is views side by side along one dimension.
type concatenation struct {
	parts   []View
	ends    []int // of each part along dim
	dim     int
	shape   []int
	slab    int // elements for each index of dim, within one index of the dimensions before it
	repeats bool
}

// Concat joins views whose other dimensions are equal.
func Concat(views []View, dim int) View {
	c := &concatenation{dim: dim, shape: slices.Clone(views[0].Shape), slab: 1}
	for _, view := range views {
		if nested := view.joined(); nested != nil && nested.dim == dim {
			c.parts = append(c.parts, nested.parts...)
		} else if view.Shape[dim] > 0 {
			c.parts = append(c.parts, view)
		}
	}
	switch len(c.parts) {
	case 0:
		return views[0]
	case 1:
		return c.parts[0]
	}
	c.shape[dim] = 0
	seen := map[*Variable]bool{}
	for _, part := range c.parts {
		c.shape[dim] += part.Shape[dim]
		c.ends = append(c.ends, c.shape[dim])
		c.repeats = c.repeats || part.MayRepeat()
		part.EachVariable(func(v *Variable) {
			c.repeats = c.repeats || seen[v]
			seen[v] = true
		})
	}
	for _, size := range c.shape[dim+1:] {
		c.slab *= size
	}
	return dense(c, views[0].DType, c.shape)
}

func (c *concatenation) len() int              { return View{Shape: c.shape}.Len() }
func (c *concatenation) inner() []View         { return c.parts }
func (c *concatenation) MayRepeat() bool       { return c.repeats }
func (c *concatenation) mix(k key.Key) key.Key { return k.Text("concat").Int(c.dim, len(c.parts)) }

func (c *concatenation) runs(start, stride, count int, visit visitRun) {
	if stride != 1 {
		runsOneByOne(c, start, stride, count, visit)
		return
	}
	for count > 0 {
		part, at, left := c.locate(start)
		n := min(count, left)
		part.runsOf(at, n, visit)
		start, count = start+n, count-n
	}
}

// locate finds the part that has an element, and its index there. The next left elements are in that part too.
func (c *concatenation) locate(index int) (part *View, at, left int) {
	width := c.shape[c.dim] * c.slab
	row, col := index/width, index%width
	i, _ := slices.BinarySearch(c.ends, col/c.slab+1)
	left = c.ends[i]*c.slab - col
	return &c.parts[i], (row+1)*c.parts[i].Shape[c.dim]*c.slab - left, left
}

func (c *concatenation) slice(dim, begin, end int) View {
	var parts []View
	if dim != c.dim {
		for _, part := range c.parts {
			parts = append(parts, part.Slice(dim, begin, end))
		}
		return Concat(parts, c.dim)
	}
	for i, _ := slices.BinarySearch(c.ends, begin+1); begin < end; i++ {
		first, stop := c.ends[i]-c.parts[i].Shape[dim], min(end, c.ends[i])
		parts = append(parts, c.parts[i].Slice(dim, begin-first, stop-first))
		begin = stop
	}
	return Concat(parts, dim)
}
