package viz

import (
	"math"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// hostArray is the Kind of data that is not on the device.
const hostArray = "host array"

// Tensor shows a tensor's values as NumPy would, shortened to fit the screen, and then sums it up.
func (s Screen) Tensor(t profile.Tensor) text.Page {
	below := s.page()
	on := spreadOf(t.TileBytes)
	place := text.Dim.Line("on " + units.Count(on.used, "tile"))
	switch {
	case t.Kind == hostArray:
		place = text.Dim.Line("host array")
	case t.TileBytes == nil:
		place = text.Dim.Line("no layout yet")
	case on.used == 1:
		place = text.Dim.Linef("on tile %d", on.fullest)
	}
	phrases := []text.Line{text.Accent.Line(typeText(t)), text.Dim.Line(units.Bytes(t.Bytes)), place}
	if note := replicasDiffer(t); note != nil {
		phrases = append(phrases, note)
	}

	out := s.page()
	switch count := elements(t.Shape); {
	case t.Unavailable != "" || t.At == nil:
		out.Say(text.Warning, t.Unavailable)
		below.Facts(phrases...)
	case count == 0:
		out.Add(text.Normal.Line("[]"))
		below.Facts(phrases...)
	default:
		below.Facts(phrases...)
		if count > 1 {
			figures := statisticsOf(t).phrases(t.DType)
			if both := text.Dotted(out.Width, append(phrases, figures...)); len(both) == 1 {
				below.Rows = text.Lines(both...)
			} else {
				below.Facts(figures...)
			}
		}
		out.Add(valueLines(t, out.Width, max(out.Height-len(below.Rows)-1, 3))...)
	}
	out.Append(below.Rows)
	return out.Page()
}

// gap stands for the indices that are left out of a dimension.
const gap = -1

// excerpt is the part of a tensor that is shown: some indices of each dimension.
type excerpt struct {
	tensor profile.Tensor
	keep   []int // how many of each dimension
	format func(float64) string
	cell   int // the width of the widest value
}

// valueLines shows as much as fits, taking from the outer dimensions first.
func valueLines(t profile.Tensor, width, height int) []text.Line {
	e := excerpt{tensor: t, keep: slices.Clone(t.Shape)}
	rank := len(t.Shape)
	if rank == 0 {
		return []text.Line{valueStyle(t.At(0)).Line(ScalarText(t.At(0), t.DType))}
	}
	last := rank - 1
	if elements(t.Shape) > 1000 || e.height() > height {
		for dim := range last {
			e.keep[dim] = min(e.keep[dim], 6)
		}
	}
	for _, most := range []int{4, 2, 1} {
		for dim := 0; dim < last && e.height() > height; dim++ {
			e.keep[dim] = min(e.keep[dim], most)
		}
	}
	if rank == 1 && t.Shape[0] <= 100 {
		e.measure()
		if lines := e.wrapped(width); len(lines) <= height {
			return lines
		}
	}
	e.keep[last] = min(e.keep[last], max(width/2, 2))
	for e.measure(); e.keep[last] > 1 && e.width() > width; e.measure() {
		e.keep[last] = max(min(e.keep[last]-1, width/(e.cell+1)+2), 1)
	}
	return e.block(0, 0)
}

func (e excerpt) indices(dim int) []int {
	extent, keep := e.tensor.Shape[dim], e.keep[dim]
	indices := make([]int, 0, keep+1)
	for i := range (keep + 1) / 2 {
		indices = append(indices, i)
	}
	if keep < extent {
		indices = append(indices, gap)
	}
	for i := extent - keep/2; i < extent; i++ {
		indices = append(indices, i)
	}
	return indices
}

// slots counts a dimension's kept indices and its gap.
func (e excerpt) slots(dim int) int { return min(e.keep[dim]+1, e.tensor.Shape[dim]) }

func (e excerpt) height() int {
	height := 1
	for dim := len(e.keep) - 2; dim >= 0; dim-- {
		height = min(height*e.keep[dim], math.MaxInt32) + e.slots(dim) - e.keep[dim]
		if dim < len(e.keep)-2 {
			height += e.keep[dim] - 1
		}
	}
	return height
}

func (e excerpt) width() int {
	last := len(e.keep) - 1
	return 2*len(e.keep) + e.keep[last]*(e.cell+1) - 1 + 2*(e.slots(last)-e.keep[last])
}

// measure chooses one format for the values that are shown.
func (e *excerpt) measure() {
	offsets := []int{0}
	for dim, extent := range e.tensor.Shape {
		var inner []int
		indices := e.indices(dim)
		for _, offset := range offsets {
			for _, i := range indices {
				if i != gap {
					inner = append(inner, offset*extent+i)
				}
			}
		}
		offsets = inner
	}
	values := make([]float64, len(offsets))
	for i, offset := range offsets {
		values[i] = e.tensor.At(offset)
	}
	e.format, e.cell = formatFor(values, e.tensor.DType), 0
	for _, value := range values {
		e.cell = max(e.cell, len(e.format(value)))
	}
}

func (e excerpt) value(index int) text.Line {
	value := e.tensor.At(index)
	return valueStyle(value).Line(e.format(value)).PadLeft(e.cell)
}

func (e excerpt) wrapped(width int) []text.Line {
	cells := make([]text.Line, e.keep[0])
	for i := range cells {
		cells[i] = e.value(i)
	}
	return bracket(text.Flow(width-2, text.Spaces(1), cells))
}

func (e excerpt) block(axis, offset int) []text.Line {
	offset *= e.tensor.Shape[axis]
	inner := len(e.keep) - 1 - axis
	var lines []text.Line
	previous := gap
	for _, i := range e.indices(axis) {
		switch {
		case i == gap && inner == 0:
			lines = append(lines, text.Dim.Line("…"))
		case i == gap:
			lines = append(lines, text.Dim.Line("⋮"))
		case inner == 0:
			lines = append(lines, e.value(offset+i))
		default:
			if inner > 1 && previous != gap {
				lines = append(lines, nil)
			}
			lines = append(lines, e.block(axis+1, offset+i)...)
		}
		previous = i
	}
	if inner == 0 {
		lines = text.Flow(math.MaxInt, text.Spaces(1), lines)
	}
	return bracket(lines)
}

func bracket(lines []text.Line) []text.Line {
	for i, l := range lines {
		if i == 0 {
			lines[i] = text.Join(text.Dim.Line("["), l)
		} else {
			lines[i] = text.Join(text.Spaces(1), l)
		}
	}
	lines[len(lines)-1] = text.Join(lines[len(lines)-1], text.Dim.Line("]"))
	return lines
}
