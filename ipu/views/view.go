package views

import (
	"slices"

	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// View is an array whose elements are elements of variables. It takes no memory and is immutable.
// It is always a strided window on a source: a variable, or a composite of other views.
type View struct {
	Shape   []int
	DType   dtype.Type
	source  source
	offset  int
	strides []int
}

// Of sees a whole variable in row-major order.
func Of(v *Variable, shape []int) View { return dense(v, v.DType, shape) }

func dense(s source, t dtype.Type, shape []int) View {
	return View{Shape: shape, DType: t, source: s, strides: denseStrides(shape)}
}

func denseStrides(shape []int) []int {
	strides := make([]int, len(shape))
	step := 1
	for d := len(shape) - 1; d >= 0; d-- {
		strides[d], step = step, step*shape[d]
	}
	return strides
}

// Exists is false for the zero View.
func (v View) Exists() bool { return v.source != nil }

// Len is the number of elements.
func (v View) Len() int {
	n := 1
	for _, size := range v.Shape {
		n *= size
	}
	return n
}

// Variable is the variable that v is a strided window on, or nil for a composite.
func (v View) Variable() *Variable {
	variable, _ := v.source.(*Variable)
	return variable
}

// contiguous reports whether v's elements follow each other in its source.
func (v View) contiguous() bool {
	step := 1
	for d := len(v.Shape) - 1; d >= 0; d-- {
		if v.Shape[d] != 1 && v.strides[d] != step {
			return false
		}
		step *= v.Shape[d]
	}
	return true
}

// Contiguous reports whether v is one stretch of one variable.
func (v View) Contiguous() bool { return v.Variable() != nil && v.contiguous() }

// IsWhole reports whether v is all of one variable, in its order.
func (v View) IsWhole() bool { return v.Contiguous() && v.Len() == v.Variable().Len }

// TransposeOfWhole reports whether v is all of a variable, as a matrix whose columns follow each other in memory.
func (v View) TransposeOfWhole() (rows int, ok bool) {
	if len(v.Shape) != 2 || min(v.Shape[0], v.Shape[1]) < 2 {
		return 0, false
	}
	return v.Shape[0], v.Permute([]int{1, 0}).IsWhole()
}

// joined is v's concatenation, if v is exactly that. Pushing a view's changes into the parts keeps runs long.
func (v View) joined() *concatenation {
	if c, ok := v.source.(*concatenation); ok && slices.Equal(c.shape, v.Shape) && v.contiguous() {
		return c
	}
	return nil
}

// Permute reorders the dimensions: dimension i of the result is dims[i] of v.
func (v View) Permute(dims []int) View {
	if slices.IsSorted(dims) {
		return v
	}
	if c := v.joined(); c != nil {
		parts := make([]View, len(c.parts))
		for i, part := range c.parts {
			parts[i] = part.Permute(dims)
		}
		return Concat(parts, slices.Index(dims, c.dim))
	}
	out := v.withOwnDims()
	for i, d := range dims {
		out.Shape[i], out.strides[i] = v.Shape[d], v.strides[d]
	}
	return out
}

func (v View) withOwnDims() View {
	rank := len(v.Shape)
	both := append(append(make([]int, 0, 2*rank), v.Shape...), v.strides...)
	v.Shape, v.strides = both[:rank:rank], both[rank:]
	return v
}

// Slice keeps [begin, end) of one dimension.
func (v View) Slice(dim, begin, end int) View {
	if begin == 0 && end == v.Shape[dim] {
		return v
	}
	if c := v.joined(); c != nil && begin < end {
		return c.slice(dim, begin, end)
	}
	out := v.withOwnDims()
	out.Shape[dim] = end - begin
	if begin < end {
		out.offset += begin * v.strides[dim]
	}
	return out.narrowed()
}

// Box slices the leading dimensions, given a begin and an end for each.
func (v View) Box(bounds ...int) View {
	if v.joined() != nil {
		for d := range len(bounds) / 2 {
			v = v.Slice(d, bounds[2*d], bounds[2*d+1])
		}
		return v
	}
	out := v.withOwnDims()
	for d := range len(bounds) / 2 {
		out.Shape[d] = bounds[2*d+1] - bounds[2*d]
		out.offset += bounds[2*d] * v.strides[d]
	}
	return out
}

// Broadcast repeats v to a shape that it is compatible with, as NumPy does.
func (v View) Broadcast(shape []int) View {
	if slices.Equal(shape, v.Shape) {
		return v
	}
	strides := make([]int, len(shape))
	for d, size := range v.Shape {
		if size != 1 {
			strides[d+len(shape)-len(v.Shape)] = v.strides[d]
		}
	}
	v.Shape, v.strides = shape, strides
	return v
}

// Reshape gives the same row-major elements another shape.
func (v View) Reshape(shape ...int) View {
	if slices.Equal(shape, v.Shape) {
		return v
	}
	strides, ok := v.stridesFor(shape)
	if !ok {
		return dense(&flattening{wrap(v)}, v.DType, shape).simplified()
	}
	v.Shape, v.strides = shape, strides
	return v
}

// stridesFor finds strides that walk v's elements in another shape, if there are any.
func (v View) stridesFor(shape []int) ([]int, bool) {
	if v.Len() == 0 {
		return denseStrides(shape), true
	}
	var buffer [8]axis
	axes := v.axes(buffer[:0])
	strides := make([]int, len(shape))
	left := axis{size: 1}
	for d := len(shape) - 1; d >= 0; d-- {
		if left.size == 1 && len(axes) > 0 {
			left, axes = axes[len(axes)-1], axes[:len(axes)-1]
		}
		if left.size%shape[d] != 0 {
			return nil, false
		}
		strides[d] = left.stride
		left = axis{left.size / shape[d], left.stride * shape[d]}
	}
	return strides, true
}

// Flatten is v as one dimension.
func (v View) Flatten() View { return v.Reshape(v.Len()) }

// MemoryOrder lists v's dimensions from the slowest in memory to the fastest.
// A concatenation goes by its largest part.
func (v View) MemoryOrder() []int {
	if c := v.joined(); c != nil {
		return slices.MaxFunc(c.parts, func(a, b View) int { return a.Len() - b.Len() }).MemoryOrder()
	}
	order := make([]int, len(v.Shape))
	var moving []int // a dimension of one element has no place in memory, and stays
	for d := range order {
		order[d] = d
		if v.Shape[d] > 1 {
			moving = append(moving, d)
		}
	}
	sorted := slices.Clone(moving)
	slices.SortStableFunc(sorted, func(a, b int) int { return v.strides[b] - v.strides[a] })
	for i, d := range moving {
		order[d] = sorted[i]
	}
	return order
}

// Footprint has v's elements in the order of memory, less those that a broadcast repeats.
func (v View) Footprint() View {
	if v.contiguous() || v.Len() == 0 {
		return v
	}
	out := v.withOwnDims()
	for d, stride := range out.strides {
		if stride == 0 {
			out.Shape[d] = 1
		}
		for ; d > 0 && out.strides[d] > out.strides[d-1]; d-- {
			out.Shape[d], out.Shape[d-1] = out.Shape[d-1], out.Shape[d]
			out.strides[d], out.strides[d-1] = out.strides[d-1], out.strides[d]
		}
	}
	return out
}

// Pick lists, as one dimension, some rectangles of v seen as a matrix of the given width.
func (v View) Pick(cols int, rects []layout.Rect) View {
	if len(rects) == 1 && v.contiguous() {
		r := rects[0]
		if r.Row1-r.Row0 == 1 || r.Col1-r.Col0 == cols {
			return View{[]int{r.Len()}, v.DType, v.source, v.offset + r.Row0*cols + r.Col0, unitStride}
		}
	}
	p := &picking{from: v, cols: cols, rects: rects}
	return View{[]int{p.len()}, v.DType, p, 0, unitStride}
}

var unitStride = []int{1}

// On lists the elements of v that a layout gives to a tile.
func (v View) On(l *layout.Layout, tile int) View { return v.Pick(l.Cols(), l.Rects(tile)) }

// LiesAs reports whether v is a whole variable with the given layout.
func (v View) LiesAs(l *layout.Layout) bool {
	return v.IsWhole() && v.Variable().Layout().Key() == l.Key()
}

// Same reports whether two views are the same window on the same source.
func (v View) Same(other View) bool {
	var a, b [8]axis
	return v.source == other.source && v.offset == other.offset && slices.Equal(v.axes(a[:0]), other.axes(b[:0]))
}

// InnerStride is the distance in memory between neighbouring elements of v's innermost run.
func (v View) InnerStride() int {
	var buffer [8]axis
	if axes := v.axes(buffer[:0]); len(axes) > 0 {
		return axes[len(axes)-1].stride
	}
	return 1
}

// Unrepeated splits a view that repeats each element some times in a row into those elements and that count.
func (v View) Unrepeated() (View, int) {
	rank, times := len(v.Shape), 1
	for ; rank > 0 && (v.strides[rank-1] == 0 || v.Shape[rank-1] == 1); rank-- {
		times *= v.Shape[rank-1]
	}
	v.Shape, v.strides = v.Shape[:rank], v.strides[:rank]
	return v, times
}

// Period is the number of elements after which a view starts again.
func (v View) Period() int {
	for len(v.Shape) > 0 && (v.strides[0] == 0 || v.Shape[0] == 1) {
		v.Shape, v.strides = v.Shape[1:], v.strides[1:]
	}
	return v.Len()
}
