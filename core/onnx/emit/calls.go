package emit

import (
	"slices"

	"frepl/core/nn"
	"frepl/core/onnx/network"
	"frepl/core/ops"
	"frepl/ipu/dtype"
)

// elementwiseCall finds an op whose operands broadcast, or returns nil.
func elementwiseCall(name string) func(in []*tensor) *tensor {
	unary := map[string]func(*tensor) *tensor{
		"abs": ops.Abs, "neg": ops.Neg, "sign": ops.Sign, "not": ops.Not,
		"floor": ops.Floor, "ceil": ops.Ceil, "round": ops.Round, "isNaN": ops.IsNaN, "isInf": ops.IsInf,
		"square": ops.Square, "sqrt": ops.Sqrt, "rsqrt": ops.Rsqrt, "exp": ops.Exp, "expm1": ops.Expm1, "log": ops.Log,
		"sin": ops.Sin, "cos": ops.Cos, "tanh": ops.Tanh, "erf": ops.Erf, "sigmoid": ops.Sigmoid, "relu": ops.Relu,
		"log1p": ops.Log1p, "silu": nn.Silu, "softplus": nn.Softplus, "hardSwish": nn.HardSwish,
	}
	binary := map[string]func(a, b *tensor) *tensor{
		"add": ops.Add, "sub": ops.Sub, "mul": ops.Mul, "div": ops.Div, "rem": ops.Rem, "pow": ops.Pow,
		"max": ops.Max, "min": ops.Min, "and": ops.And, "or": ops.Or,
		"lt": ops.Lt, "le": ops.Le, "gt": ops.Gt, "ge": ops.Ge, "eq": ops.Eq, "ne": ops.Ne,
	}
	switch {
	case unary[name] != nil:
		return func(in []*tensor) *tensor { return unary[name](in[0]) }
	case binary[name] != nil:
		return func(in []*tensor) *tensor { return binary[name](in[0], in[1]) }
	case name == "select":
		return func(in []*tensor) *tensor { return ops.Select(in[0], in[1], in[2]) }
	}
	return nil
}

// call makes the results of any other op.
func (e *Emitter) call(op *network.Op, in []*tensor) []*tensor {
	switch op.Name {
	case "topK":
		largest := ops.TopK(in[0], op.Outputs[0].Shape[in[0].Rank()-1])
		return []*tensor{largest.Values, largest.Indices}
	case "sort":
		sorted := ops.Sort(in[0], nil)
		return []*tensor{sorted.Values, sorted.Indices}
	case "lstm", "gru":
		return recurrent(op, in)
	}
	if op.IsView() {
		return []*tensor{e.view(op, in)}
	}
	return []*tensor{e.computed(op, in)}
}

func (e *Emitter) view(op *network.Op, in []*tensor) *tensor {
	x, shape := in[0], op.Outputs[0].Shape
	switch op.Name {
	case "reshape":
		return ops.Reshape(x, shape)
	case "permute":
		return ops.Permute(x, op.Settings.([]int))
	case "slice":
		s := op.Settings.(network.SliceSettings)
		return ops.SliceStep(x, s.Dim, s.Begin, min(s.Begin+shape[s.Dim]*s.Step, x.Shape()[s.Dim]), s.Step)
	case "flip":
		return ops.Flip(x, op.Settings.(int))
	case "concat":
		return ops.Concat(e.g, in, op.Settings.(int))
	case "broadcastTo":
		return ops.BroadcastTo(x, slices.Clone(shape))
	}
	return x
}

func (e *Emitter) computed(op *network.Op, in []*tensor) *tensor {
	dim, _ := op.Settings.(int)
	dims, _ := op.Settings.([]int)
	switch op.Name {
	case "arange":
		return ops.Arange(e.g, op.Outputs[0].Len(), dtype.Int32)
	case "astype":
		return in[0] // every result is cast to its type
	case "sum":
		return ops.Sum(in[0], dims)
	case "mean":
		return ops.Mean(in[0], dims)
	case "prod":
		return ops.Prod(in[0], dims)
	case "reduceMax":
		return ops.ReduceMax(in[0], dims)
	case "reduceMin":
		return ops.ReduceMin(in[0], dims)
	case "argMax":
		return ops.ArgMax(in[0], &dim)
	case "argMin":
		return ops.ArgMin(in[0], &dim)
	case "cumSum":
		return ops.CumSum(in[0], dim)
	case "gather":
		return ops.Take(in[0], in[1], dim)
	case "takeAlong":
		return ops.TakeAlong(in[0], in[1])
	case "indexAdd":
		return ops.IndexAdd(in[0], in[1], in[2])
	case "einsum":
		return ops.Einsum(op.Settings.(string), in...)
	case "dropout":
		return nn.Dropout(in[0], op.Settings.(float64))
	case "conv", "convTranspose", "maxPool", "avgPool", "resize":
		return spatial(op, in)
	}
	return layer(op, in)
}
