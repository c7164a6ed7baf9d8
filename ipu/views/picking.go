package views

import (
	"slices"

	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// picking is rectangles of a view, one after another. It is how a vertex gets its share of a tensor.
type picking struct {
	from  View
	cols  int
	rects []layout.Rect
	index *TileOrder // only for a picking that is itself cut up among vertices
}

// TileOrder is all of a layout's rectangles, tile by tile, indexed so that an element is found without a scan.
type TileOrder struct {
	rects  []layout.Rect
	starts []int // of each, and then the end
	key    key.Key
}

// NewTileOrder lists a layout's rectangles.
func NewTileOrder(l *layout.Layout) *TileOrder {
	order := &TileOrder{starts: []int{0}, key: key.Of("tileOrder").With(l.Form())}
	end := 0
	for _, tile := range l.Tiles() {
		for _, r := range l.Rects(tile) {
			end += r.Len()
			order.rects = append(order.rects, r)
			order.starts = append(order.starts, end)
		}
	}
	return order
}

// InOrder lists the elements of v, seen as a matrix of the given width, tile by tile.
func (v View) InOrder(cols int, order *TileOrder) View {
	if len(order.rects) == 1 {
		return v.Pick(cols, order.rects)
	}
	return dense(&picking{v, cols, order.rects, order}, v.DType, []int{v.Len()})
}

func (p *picking) base() source    { return p.from.source.base() }
func (p *picking) nested() nesting { return p.from.source.nested() }
func (p *picking) mayRepeat() bool { return p.from.MayRepeat() }

func (p *picking) len() int {
	if p.index != nil {
		return p.index.starts[len(p.rects)]
	}
	n := 0
	for _, r := range p.rects {
		n += r.Len()
	}
	return n
}

func (p *picking) form(k key.Key) key.Key {
	k = p.from.form(k)
	if p.index != nil {
		return k.With(p.index.key)
	}
	k = k.Text("pick").Int(p.cols, len(p.rects))
	for _, r := range p.rects {
		k = k.Int(r.Row0, r.Row1, r.Col0, r.Col1)
	}
	return k
}

func (p *picking) runs(start, stride, count int, visit visitRun) {
	if stride != 1 {
		runsOneByOne(p, start, stride, count, visit)
		return
	}
	rects := p.rects
	if p.index != nil {
		after, _ := slices.BinarySearch(p.index.starts, start+1)
		rects, start = rects[after-1:], start-p.index.starts[after-1]
	}
	for _, r := range rects {
		if count == 0 {
			return
		}
		for width := r.Col1 - r.Col0; count > 0 && start < r.Len(); {
			n := min(count, width-start%width)
			if width == p.cols {
				n = min(count, r.Len()-start)
			}
			p.from.runsOf((r.Row0+start/width)*p.cols+r.Col0+start%width, n, visit)
			start, count = start+n, count-n
		}
		start -= r.Len()
	}
}
