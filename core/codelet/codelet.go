package codelet

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
)

// Codelet is the user's code for a vertex.
type Codelet struct {
	name string
	id   int
	at   fault.Source
	api.Codelet
}

func newCodelet(g *graph.Graph, name string, definition api.Codelet) *Codelet {
	for _, field := range definition.Fields {
		if field.Value != api.Input && field.Value != api.Output && field.Value != api.InOut {
			fault.New(`the field %s must be "input", "output" or "inout", not %q`, field.Key, field.Value).Throw()
		}
	}
	return &Codelet{name: name, id: g.Origin.Call, at: g.Origin.Source, Codelet: definition}
}

func (c *Codelet) reads(field int) bool  { return c.Fields[field].Value != api.Output }
func (c *Codelet) writes(field int) bool { return c.Fields[field].Value != api.Input }

// indexOf finds a field by its name.
func (c *Codelet) indexOf(name string) int {
	names := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		names[i] = field.Key
	}
	i := slices.Index(names, name)
	if i < 0 {
		fault.New("%s has no field %s: its fields are %q", c.name, name, names).WithNearest(name, names).Throw()
	}
	return i
}

// connect puts tensors in the order of the codelet's fields.
func (c *Codelet) connect(given api.Entries[*graph.Tensor]) []*graph.Tensor {
	tensors := make([]*graph.Tensor, len(c.Fields))
	for _, entry := range given {
		tensors[c.indexOf(entry.Key)] = entry.Value
	}
	for i, t := range tensors {
		if t == nil {
			fault.New("the field %s of %s is missing", c.Fields[i].Key, c.name).WithFix("give it a tensor").Throw()
		}
		t.RequireVisible()
		if c.writes(i) {
			t.RequireWritable()
		}
	}
	return tensors
}

// split sorts a vertex's tensors into those that it reads and those that it writes. An inout is in both.
func (c *Codelet) split(tensors []*graph.Tensor) (read, written []*graph.Tensor) {
	for i, t := range tensors {
		if c.reads(i) {
			read = append(read, t)
		}
		if c.writes(i) {
			written = append(written, t)
		}
	}
	return read, written
}

// figures is a worker's cycles, and a vertex's FLOPs.
type figures struct{ cycles, flops int }

// estimate gives what the codelet declares. Where it declares nothing, it gives what is assumed without data.
func (c *Codelet) estimate(fields []field, params api.Opaque) figures {
	const assumedStart = 10
	f := figures{cycles: assumedStart}
	for _, field := range fields {
		f.cycles += host.Count(field.shape)
	}
	if c.Cycles == nil && c.Flops == nil {
		return f
	}
	arrays := make([]host.Array, len(fields))
	for i, field := range fields {
		arrays[i] = *host.NewArray(field.view.DType, []int{host.Count(field.shape)})
	}
	if c.Cycles != nil {
		f.cycles = c.checkFigure("cycles", c.Cycles(arrays, params))
	}
	if c.Flops != nil {
		f.flops = c.checkFigure("flops", c.Flops(arrays, params))
	}
	return f
}

func (c *Codelet) checkFigure(what string, figure float64) int {
	const most = math.MaxUint32
	if !(figure >= 0 && figure <= most) {
		fault.New("the %s of %s must be a number from 0 to %d, not %v", what, c.name, uint32(most), figure).Throw()
	}
	return int(math.Ceil(figure))
}
