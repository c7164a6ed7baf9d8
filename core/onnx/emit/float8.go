package emit

import (
	"slices"

	"frepl/core/onnx/network"
	"frepl/core/ops"
)

// FP8 weights stay as they are through views and into shared functions. Any op but a product widens them.

func isProduct(op *network.Op) bool {
	return slices.Contains([]string{"linear", "matMul", "conv", "convTranspose"}, op.Name)
}

// inputs is the tensors for an op that is not element-wise, in the dtypes that it takes.
func (e *Emitter) inputs(op *network.Op, f frame) []*tensor {
	in := e.tensors(op.Inputs, f)
	if op.IsView() && len(in) == 1 {
		return in
	}
	if !e.types.Weights.IsFloat8() || !isProduct(op) || !in[0].DType().IsFloat() {
		return widenAll(in)
	}
	for i, factor := range in[:2] {
		switch {
		case factor.DType().IsFloat8():
		case i == 1 && op.Inputs[i].ViewsStored():
			in[i] = ops.AsType(factor, e.types.Weights)
		default:
			in[i] = ops.AsType(factor, e.types.Weights.Unscaled())
		}
	}
	widenAll(in[2:])
	return in
}

// widenAll converts the FP8 tensors of a list to float16, in place. It leaves nil for nil.
func widenAll(tensors []*tensor) []*tensor {
	for i, t := range tensors {
		if t != nil {
			tensors[i] = ops.Widen(t)
		}
	}
	return tensors
}

// asValue is t in the dtype of a value, unless it is FP8.
func (e *Emitter) asValue(t *tensor, v *network.Value) *tensor {
	if t.DType().IsFloat8() && e.types.Weights.IsFloat8() {
		return t
	}
	return ops.CastIfNeeded(t, e.types.Of(v.Type))
}
