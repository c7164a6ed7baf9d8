package graph

import (
	"frepl/internal/fault"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

func PassThrough(up *Tensor) *Tensor { return up }

// TapeEntry is how a tensor's gradient goes back to what it was made from. The tape is just these
// links, so what JavaScript drops is freed with it.
type TapeEntry struct {
	Edges  []Edge
	Origin origin.Origin
	Tiles  layout.Range
	Region *Region
}

type Edge struct {
	Input *Tensor
	// back gives the input's share from the output's gradient. It may leave a broadcast to be summed.
	Back func(up *Tensor) *Tensor
	// For a slice, back is nil: the gradient belongs at begin along dim.
	Dim, Begin int
	Needs      []NeededValue
}

// NeededValue is a tensor that a gradient reads, and how often it had been written when it was used.
type NeededValue struct {
	Tensor  *Tensor
	version int
}

func (t *Tensor) version() int {
	version := 0
	t.View.EachVariable(func(v *views.Variable) { version += v.Version })
	return version
}

// Derive notes how t's gradient goes back to one input, and the tensors whose values that needs. It returns t.
func (t *Tensor) Derive(input *Tensor, back func(up *Tensor) *Tensor, needs ...*Tensor) *Tensor {
	g := t.Graph
	if g.OffTape || !input.RequiresGrad || !t.DType().IsFloat() {
		return t
	}
	e := Edge{Input: input, Back: back}
	for _, need := range needs {
		if !need.IsImmediate() {
			e.Needs = append(e.Needs, NeededValue{need, need.version()})
		}
	}
	if t.Tape == nil {
		t.Tape = &TapeEntry{Origin: g.Origin, Tiles: g.Tiles, Region: g.region}
	}
	t.RequiresGrad, t.Tape.Edges = true, append(t.Tape.Edges, e)
	return t
}

func (t *Tensor) DeriveSlice(input *Tensor, dim, begin int) *Tensor {
	t.Derive(input, nil)
	if t.Tape != nil {
		t.Tape.Edges[0].Dim, t.Tape.Edges[0].Begin = dim, begin
	}
	return t
}

// gradientEnd is an in-place op that made a result another function of what it came from.
type gradientEnd struct {
	origin origin.Origin
	order  int // of the last tensor before it
}

// EndGradient makes it an error, and never a wrong number, for a backward to go through what a result holds from now
// on.
func (g *Graph) EndGradient(v *views.Variable) {
	if _, ended := g.gradientEnds[v]; v.Class == views.Temporary && !ended {
		g.gradientEnds[v] = gradientEnd{g.Origin, g.tensors}
		g.OnUndo(func() { delete(g.gradientEnds, v) })
	}
}

// RequireGradientFor checks that t can pass a gradient on from the tensor made at the given order.
func (t *Tensor) RequireGradientFor(order int) {
	if t.Tape == nil || t.Body != t.Graph.OpenBody || len(t.Graph.gradientEnds) == 0 {
		return
	}
	t.View.EachVariable(func(v *views.Variable) {
		if end, ended := t.Graph.gradientEnds[v]; ended && t.Order <= end.order && order > end.order {
			fault.New("gradients do not pass through %s at %s, which has overwritten a result in place",
				end.origin.Op, end.origin.Source).
				WithFix("use logSoftmax, which has a gradient, or the result's stopGrad()").Throw()
		}
	})
}

func (t *Tensor) RequireUnchangedValues(e Edge) {
	for _, need := range e.Needs {
		if need.Tensor.version() != need.version {
			need.Tensor.Blame(fault.New("the gradient of %s at %s needs the value of %s, "+
				"which has been overwritten in place since",
				t.Tape.Origin.Op, t.Tape.Origin.Source, need.Tensor.Label("a tensor"))).
				WithFix("call backward before the update, or use a clone() of the value").Throw()
		}
	}
}
