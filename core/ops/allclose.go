package ops

import (
	"cmp"
	"math"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
)

// comparand is a tensor, or data on the host.
type comparand struct {
	api.Union
	Tensor *graph.Tensor
	Data   *host.Data
}

type tolerances struct {
	Relative *float64 `json:"rtol"`
	Absolute *float64 `json:"atol"`
}

func allCloseDecls() []api.Decl {
	return api.Methods(api.Decl{
		Name: "fr.allClose", Params: "a, b, options?", Func: allClose,
		Doc: "Whether |a − b| ≤ atol + rtol · |b| everywhere, as a JavaScript boolean. Tensors and host data broadcast. " +
			"rtol is 1e-5 and atol 1e-8, and NaN is close to nothing. It adds no step.",
		Example: "fr.allClose(fr.constant([4, 9]).sqrt(), [2, 3])",
	})
}

// values reads the operand on the host. A tensor is read on replica 0.
func (c comparand) values() (shape []int, at func(index int) float64) {
	switch {
	case c.Tensor != nil:
		words, of := c.Tensor.Load(graph.ReplicaOption{}), c.Tensor.DType()
		return c.Tensor.Shape(), func(i int) float64 { return of.Number(words[i]) }
	case c.Data.Array != nil:
		return c.Data.Shape, c.Data.Array.At
	}
	return c.Data.Shape, func(i int) float64 { return c.Data.Numbers[i] }
}

func allClose(g *graph.Graph, a, b comparand, o tolerances) bool {
	rtol, atol := *cmp.Or(o.Relative, new(1e-5)), *cmp.Or(o.Absolute, new(1e-8))
	if !(rtol >= 0 && atol >= 0) {
		fault.New("rtol and atol must be at least 0, but are %v and %v", rtol, atol).Throw()
	}
	shapeA, atA := a.values()
	shapeB, atB := b.values()
	shape, problem := graph.JointShape(shapeA, shapeB)
	if problem != nil {
		problem.Throw()
	}
	for i := range g.CheckSize(shape) {
		x, y := atA(sourceIndex(i, shape, shapeA)), atB(sourceIndex(i, shape, shapeB))
		if x != y && (math.IsInf(y, 0) || !(math.Abs(x-y) <= atol+rtol*math.Abs(y))) {
			return false
		}
	}
	return true
}

// sourceIndex is the element of an array that a broadcast of it to a shape has at a row-major index.
func sourceIndex(index int, shape, source []int) (at int) {
	stride := 1
	for back := 1; back <= len(source); back++ {
		size, own := shape[len(shape)-back], source[len(source)-back]
		at += index % size % own * stride
		index /= size
		stride *= own
	}
	return at
}
