package nn

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/ops"
	"frepl/internal/fault"
)

func linearDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.nn.linear", Params: "x, w, bias?", Func: Linear,
		Doc: "x · wᵀ + bias, as one product of all the rows of x. w is [out, in], and is laid out for this product. " +
			"fr.planning gives it a matMul's options.",
		Example: "fr.nn.linear(fr.ones([2, 3]), fr.ones([4, 3]), fr.zeros([4]))",
	}}
}

// Linear is x · wᵀ + bias. The bias may be nil.
func Linear(x, w, bias *graph.Tensor) *graph.Tensor {
	g := checkLinear(x, w, bias)
	out := g.Untaped(func() *graph.Tensor {
		product := ops.MatMulTransposed(x, w)
		if bias != nil {
			defer g.Stage("bias")()
			ops.UpdateWith(product, ops.Adding, bias)
		}
		return product
	})
	out.Derive(x, func(up *graph.Tensor) *graph.Tensor {
		return g.Staged("input", func() *graph.Tensor { return matMul(up, ops.Widen(w)) })
	}, w)
	out.Derive(w, func(up *graph.Tensor) *graph.Tensor {
		return g.Staged("weights", func() *graph.Tensor { return weightGradient(up, ops.Widen(x)) })
	}, x)
	if bias != nil {
		out.Derive(bias, graph.PassThrough)
	}
	return out
}

func matMul(a, b *graph.Tensor) *graph.Tensor { return ops.MatMul(a, b, ops.MatMulOptions{}) }

// weightGradient is the gradient of w in x · wᵀ.
func weightGradient(up, x *graph.Tensor) *graph.Tensor {
	return matMul(ops.Transpose(asRows(up)), asRows(x))
}

// asRows sees a tensor as a matrix whose rows are its last dimension.
func asRows(t *graph.Tensor) *graph.Tensor {
	last := t.Rank() - 1
	return ops.Reshape(t, []int{host.Count(t.Shape()[:last]), t.Shape()[last]})
}

func checkLinear(x, w, bias *graph.Tensor) *graph.Graph {
	x.RequireRows()
	w.RequireVisible()
	graph.RequireFactors(x, w)
	inputs := x.Shape()[x.Rank()-1]
	if w.Rank() != 2 || w.Shape()[1] != inputs {
		err := fault.New("%s is %s, so %s must be [out, %d], not %s",
			x.Label("x"), host.FormatShape(x.Shape()), w.Label("w"), inputs, host.FormatShape(w.Shape()))
		if w.Rank() == 2 && w.Shape()[0] == inputs {
			err = err.WithFix("for weights that are [in, out], write %s.matMul(%s)", x.Label("x"), w.Label("w"))
		}
		w.Blame(x.Blame(err)).Throw()
	}
	requireParameter(x, bias, "bias", w.Shape()[:1], "one for each row of "+w.Label("w"))
	return x.RequireVisible()
}

// requireParameter checks one of a layer's weights, unless it is nil. meaning explains the shape.
func requireParameter(x, parameter *graph.Tensor, role string, shape []int, meaning string) {
	if parameter == nil {
		return
	}
	parameter.RequireVisible()
	graph.RequireAddsToProduct(x, parameter)
	requireShape(parameter, role, shape, meaning)
}

func requireShape(t *graph.Tensor, role string, shape []int, meaning string) {
	if !slices.Equal(t.Shape(), shape) {
		t.Blame(fault.New("%s must have the shape %s, not %s: %s",
			t.Label(role), host.FormatShape(shape), host.FormatShape(t.Shape()), meaning)).Throw()
	}
}
