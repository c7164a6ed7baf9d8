package codelet

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// parts is what each tile owns of a tensor.
type parts struct {
	layout *layout.Layout
	// boxes is nil unless every tile's part is a block. Otherwise a part is a flat list of elements.
	boxes map[int]*box
}

// A box is the indices from begin up to end in each dimension.
type box struct{ begin, end []int }

func partsOf(g *graph.Graph, t *graph.Tensor) *parts {
	l, shape := g.LayoutOf(t.View), t.Shape()
	return ipu.Memo(g.Graph, key.Of("parts").With(l.Key()).Int(shape...), func() *parts {
		return &parts{layout: l, boxes: boxesOf(l, shape)}
	})
}

// boxesOf finds the smallest box around each tile's elements, and then whether they fill it.
func boxesOf(l *layout.Layout, shape []int) map[int]*box {
	boxes := map[int]*box{}
	l.Each(func(tile int, r layout.Rect) {
		if boxes[tile] == nil {
			boxes[tile] = &box{begin: slices.Clone(shape), end: make([]int, len(shape))}
		}
		if r.Col1-r.Col0 == l.Cols() {
			boxes[tile].enclose(shape, r.Row0*l.Cols(), r.Row1*l.Cols()-1)
			return
		}
		for row := r.Row0; row < r.Row1; row++ {
			boxes[tile].enclose(shape, row*l.Cols()+r.Col0, row*l.Cols()+r.Col1-1)
		}
	})
	for tile, b := range boxes {
		if host.Count(b.shape()) != l.Counts().At(tile) {
			return nil
		}
	}
	return boxes
}

// enclose widens the box to hold the elements from first to last in row-major order.
func (b *box) enclose(shape []int, first, last int) {
	for d, size := range slices.Backward(shape) {
		begin, end := first%size, last%size+1
		first, last = first/size, last/size
		if first != last { // they wrap around this dimension
			begin, end = 0, size
		}
		b.begin[d], b.end[d] = min(b.begin[d], begin), max(b.end[d], end)
	}
}

func (b *box) shape() []int {
	shape := make([]int, len(b.begin))
	for d := range shape {
		shape[d] = b.end[d] - b.begin[d]
	}
	return shape
}

// field is a tile's part of a view, widened by a halo, which may be nil.
func (p *parts) field(whole views.View, tile int, halo []int) field {
	if p.boxes == nil {
		view := whole.On(p.layout, tile)
		return field{view: view, shape: view.Shape}
	}
	b := p.boxes[tile]
	f := field{shape: b.shape()}
	bounds, zerosBefore := make([]int, 0, 2*len(f.shape)), make([]int, len(f.shape))
	for d, size := range whole.Shape {
		width := 0
		if halo != nil {
			width = halo[d]
		}
		bounds = append(bounds, max(b.begin[d]-width, 0), min(b.end[d]+width, size))
		f.shape[d], zerosBefore[d] = f.shape[d]+2*width, max(width-b.begin[d], 0)
	}
	f.view = whole.Box(bounds...)
	if !slices.Equal(f.view.Shape, f.shape) {
		f.zerosBefore = zerosBefore
	}
	return f
}
