package store

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/sparse"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

// codesOf is the bytes of a whole variable that the host holds as codes, or nil. Sparse values do not count,
// since a checkpoint has them in another order.
func codesOf(g *graph.Graph, view views.View, replica int, orders sparse.PatternOrders) []byte {
	if g.Session.NoRun || !view.IsWhole() || orders[view.Variable()] != nil {
		return nil
	}
	if array := g.Device.Readable(view.Variable(), replica); array.IsCoded() {
		return host.As[byte](array.Memory)[:view.Len()*view.DType.Size()]
	}
	return nil
}

// savedArray is a view's values on every replica. It may be the variable's own memory, so it must be written at once.
func savedArray(g *graph.Graph, view views.View, orders sparse.PatternOrders) *host.Array {
	g.RequireData()
	codes := codesOf(g, view, 0, orders)
	if codes == nil {
		return orders.Unpack(view, g.LoadEveryReplica(view))
	}
	codes = slices.Clip(codes)
	for replica := 1; replica < g.Target.Replicas; replica++ {
		codes = append(codes, codesOf(g, view, replica, orders)...)
	}
	return &host.Array{Shape: append([]int{g.Target.Replicas}, view.Shape...), DType: view.DType, Codes: codes}
}

// restore undoes savedArray.
func restore(g *graph.Graph, view views.View, saved *host.Array, orders sparse.PatternOrders) {
	if saved.Codes != nil && view.IsWhole() && orders[view.Variable()] == nil {
		restoreCodes(g, view.Variable(), saved.Coded())
		return
	}
	var words []uint32
	if saved.Codes == nil {
		words = graph.WordsOf(host.Data{Array: saved}, view.DType)
	} else {
		words = make([]uint32, host.Count(saved.Shape))
		saved.Coded().Read(words, 0)
	}
	g.StoreEveryReplica(view, orders.Pack(view, words, g.Target.Replicas))
}

// restoreCodes converts a chunk at a time.
func restoreCodes(g *graph.Graph, v *views.Variable, everyReplica dtype.Array) {
	const chunkLen = 1 << 14
	chunk := make([]uint32, min(chunkLen, v.Len))
	for replica := 0; replica < g.Target.Replicas && !g.Session.NoRun; replica++ {
		g.Device.Overwrite(v, replica, func(array dtype.Array) {
			for at := 0; at < v.Len; at += chunkLen {
				words := chunk[:min(chunkLen, v.Len-at)]
				everyReplica.Read(words, replica*v.Len+at)
				array.Write(at, words)
			}
		})
	}
}
