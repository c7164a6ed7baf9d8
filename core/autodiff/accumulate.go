package autodiff

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
)

// accumulation adds gradients to accumulators as soon as they are made, so that they need not stay live.
type accumulation struct {
	into map[*graph.Tensor]*graph.Tensor
	// around calls add with the factor by which a share is multiplied.
	around func(add func(factor *graph.Tensor))
}

// Accumulating is the same route, on which each end that has an accumulator gets no gradient of its own.
func (r *Route) Accumulating(into map[*graph.Tensor]*graph.Tensor, around func(add func(factor *graph.Tensor))) *Route {
	route := *r
	route.accumulation = accumulation{into, around}
	return &route
}

// addTo adds a share to an accumulator, on the tiles where that lies.
func (a accumulation) addTo(sum, share *graph.Tensor) {
	g := sum.Graph
	defer graph.Swap(&g.Tiles, g.Target.AllTiles())()
	a.around(func(factor *graph.Tensor) { lower.Update(sum, ops.ScaledAddCodelet(sum), factor, share) })
}

// addEdge adds what goes back along an edge to the accumulator of its input.
func (a accumulation) addEdge(e graph.Edge, up *graph.Tensor) {
	sum := a.into[e.Input]
	switch {
	case e.AddTo != nil:
		a.around(func(factor *graph.Tensor) { e.AddTo(sum, up, factor) })
	case e.Back == nil:
		a.addTo(ops.Slice(sum, e.Dim, e.Begin, e.Begin+up.Shape()[e.Dim]), up)
	default:
		a.addTo(sum, ops.SumToShape(e.Back(up), sum.Shape()))
	}
}
