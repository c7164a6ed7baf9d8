package inspect

import (
	"math"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

// madeFrom gives, for each field of a vertex, an element that the written one depends on, if there is one.
//
// A vertex reads far more than one of its outputs needs, and nothing records which is which. So the vertex is run on
// stand-in data, with half of a field spoilt at a time, to see which half changes the output.
func (o *Observer) madeFrom(set *ipu.ComputeSet, v *ipu.Vertex, written element) (sources []element) {
	out := slices.IndexFunc(v.Out, func(view views.View) bool { return offsetIn(view, written) >= 0 })
	p := probe{vertex: v, out: out, offset: offsetIn(v.Out[out], written)}
	// Looking must not run the user's code or draw random numbers.
	canProbe := !set.Impure && o.fill(&p)
	for field, view := range v.In {
		if canProbe && p.standsIn(view) {
			if offset, found := p.search(field); found {
				sources = append(sources, elementAt(view, offset))
				continue
			}
		}
		if view.Len() == v.Out[out].Len() && (!canProbe || !view.DType.IsFloat() || !v.Out[out].DType.IsFloat()) {
			sources = append(sources, elementAt(view, p.offset)) // element by element, as far as can be told
		}
	}
	return sources
}

// probe runs a vertex apart from the device, and watches one element of one output.
type probe struct {
	vertex      *ipu.Vertex
	out, offset int
	in          [][]uint32
}

// standsIn reports whether any values will do for a field. Indices and conditions decide what is read of the others.
func (p *probe) standsIn(field views.View) bool {
	return field.DType.IsFloat() || len(p.vertex.In) == 1
}

// fill gives each field stand-in values, or else the real ones. It fails if those are gone.
func (o *Observer) fill(p *probe) (filled bool) {
	const mostElements = 1 << 22
	for _, view := range p.vertex.In {
		hasData := true
		view.EachVariable(func(v *views.Variable) { hasData = hasData && (p.standsIn(view) || o.words(v) != nil) })
		if !hasData || view.Len() > mostElements {
			return false
		}
		if !p.standsIn(view) {
			p.in = append(p.in, o.device.Load(view, 0))
			continue
		}
		p.in = append(p.in, slices.Repeat([]uint32{math.Float32bits(0.5)}, view.Len()))
	}
	return true
}

// search bisects a field for an element that changes the output when it is a NaN.
func (p *probe) search(field int) (offset int, found bool) {
	clean := p.in[field]
	defer func() { p.in[field] = clean }()
	baseline, ok := p.run()
	matters := func(begin, end int) bool {
		p.in[field] = slices.Clone(clean)
		for i := begin; i < end; i++ {
			p.in[field][i] = math.Float32bits(float32(math.NaN()))
		}
		result, ok := p.run()
		return ok && result != baseline
	}
	begin, end := 0, len(clean)
	if !ok || !matters(begin, end) {
		return 0, false
	}
	for end-begin > 1 {
		if middle := (begin + end) / 2; matters(begin, middle) {
			end = middle
		} else {
			begin = middle
		}
	}
	return begin, true
}

func (p *probe) run() (result uint32, ok bool) {
	call := &ipu.VertexCall{Tile: p.vertex.Tile}
	for _, field := range p.in {
		call.In = append(call.In, slices.Clone(field))
	}
	for _, view := range p.vertex.Out {
		call.Out = append(call.Out, make([]uint32, view.Len()))
	}
	if p.vertex.Run == nil || fault.Catch(func() { p.vertex.Run(call) }) != nil {
		return 0, false
	}
	return call.Out[p.out][p.offset], true
}
