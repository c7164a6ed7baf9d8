package graph

import (
	"frepl/core/api"
	"frepl/ipu/dtype"
)

// Operand is a tensor, or a number or boolean that stands for a scalar of the other operand's dtype.
type Operand struct {
	api.Union
	Tensor *Tensor
	Number *float64
	Bool   *bool
}

// Dims is one dimension or a list of them.
type Dims struct {
	api.Union
	One  *int
	List []int
}

// Spec is a shape and a dtype.
type Spec struct {
	Shape []int      `json:"shape" need:"yes"`
	DType dtype.Type `json:"dtype"`
}

// ReplicaOption chooses one replica's copy.
type ReplicaOption struct {
	Replica *int `json:"replica"`
}

// Resolve turns an operand into a tensor. A number takes the given dtype.
func (g *Graph) Resolve(o Operand, t dtype.Type) *Tensor {
	switch {
	case o.Tensor != nil:
		o.Tensor.RequireVisible()
		return o.Tensor
	case o.Number != nil:
		return g.Immediate(*o.Number, t)
	case o.Bool != nil && *o.Bool:
		return g.Immediate(1, t)
	}
	return g.Immediate(0, t)
}

// ResolvePair resolves two operands, which must have one dtype. Of two numbers, the first becomes a constant.
func (g *Graph) ResolvePair(x, y Operand) (a, b *Tensor) {
	switch {
	case x.Tensor != nil:
		a, b = g.Resolve(x, dtype.None), g.Resolve(y, x.Tensor.DType())
	case y.Tensor != nil:
		a, b = g.Resolve(x, y.Tensor.DType()), g.Resolve(y, dtype.None)
	default:
		t := dtype.Float32
		if x.Bool != nil {
			t = dtype.Bool
		}
		a, b = g.ConstantOf(t, nil, []uint32{g.Resolve(x, t).Word}), g.Resolve(y, t)
	}
	RequireSameDType(a, b)
	return a, b
}
