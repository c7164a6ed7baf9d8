package sparse

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/sparse/buckets"
	"frepl/internal/fault"
)

type matMulOptions struct {
	Transpose bool   `json:"transpose"`
	GradW     string `json:"gradW"`
}

func matMulDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.sparse.matMul", Params: "W, x, options?", Func: (*Weights).matMul,
			Example: sparseExample + "fr.sparse.matMul(W, fr.ones([3, 2]))",
			Doc: "W·x, or Wᵀ·x with `transpose`, where the columns of x are the batch. " +
				"It has gradients for x and for W.values. " +
				"For blocks, `gradW` chooses the method for the latter: \"block\", \"amp\", " +
				"or \"auto\" for the quicker.",
		},
	}
}

func (w *Weights) matMul(x *graph.Tensor, o matMulOptions) *graph.Tensor {
	g := w.liveGraph()
	w.checkOperand(x, o.Transpose)
	method := w.gradientMethod(o.GradW, x.Shape()[1])
	return w.product(x, o.Transpose).
		Derive(x, func(up *graph.Tensor) *graph.Tensor {
			return g.Staged("x", func() *graph.Tensor { return w.product(up, !o.Transpose) })
		}, w.Values).
		Derive(w.Values, func(up *graph.Tensor) *graph.Tensor {
			defer g.Stage("W")()
			if o.Transpose {
				return w.gradient(method, x, up)
			}
			return w.gradient(method, up, x)
		}, x, w.meta)
}

func (w *Weights) checkOperand(x *graph.Tensor, transposed bool) {
	x.RequireVisible()
	graph.RequireSameDType(w.Values, x)
	inner, other := w.shape()[1], w.shape()[0]
	if transposed {
		inner, other = other, inner
	}
	if x.Rank() == 2 && x.Shape()[0] == inner {
		return
	}
	err := x.Blame(fault.New("%s is %s, so %s must be [%d, batch], not %s",
		w.Values.Name, host.FormatShape(w.shape()), x.Label("x"), inner, host.FormatShape(x.Shape())))
	switch {
	case x.Rank() == 1 && x.Len() == inner:
		err = err.WithFix("make it a column with expandDims(1)")
	case x.Rank() == 2 && x.Shape()[1] == inner:
		err = err.WithFix("%s.transpose() would fit", x.Label("x"))
	case x.Rank() == 2 && x.Shape()[0] == other:
		err = err.WithFix("{transpose: %t} would fit", !transposed)
	}
	err.Throw()
}

func (w *Weights) gradientMethod(choice string, batch int) buckets.Method {
	group := buckets.AMPGroup(w.Values.DType())
	switch {
	case choice == "" || choice == "auto":
		return w.plan.GradientMethod(max(batch, 1))
	case choice != "block" && choice != "amp":
		fault.New(`gradW must be "auto", "block" or "amp", not %q`, choice).Throw()
	case w.plan.Block == 1:
		fault.New("gradW: %q is for blocks, and %s has a blockSize of 1", choice, w.Values.Name).
			WithFix("leave out gradW").Throw()
	case choice == "block":
		return buckets.GradWBlock
	case batch%group != 0:
		fault.New(`gradW: "amp" needs a %s batch that is a multiple of %d, not %d`, w.Values.DType(), group, batch).
			WithFix(`pad the batch, or use gradW: "block"`).Throw()
	}
	return buckets.GradWAMPBlock
}
