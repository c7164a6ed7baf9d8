package core

import (
	"frepl/core/api"
	"frepl/core/sparse"
	"frepl/internal/fault"
)

type sparseMatMulOptions struct {
	Transpose bool   `json:"transpose"`
	GradW     string `json:"gradW"`
}

var _ = declare(api.Decl{
	Name: "fr.sparse.matMul", Params: "W, x, options?", Func: (*SparseWeights).matMul, Example: sparseExample + "fr.sparse.matMul(W, fr.ones([3, 2]))",
	Doc: "W·x, or Wᵀ·x with `transpose`, where the columns of x are the batch. It has gradients for x and for W.values. " +
		"For blocks, `gradW` chooses the method for the latter: \"block\", \"amp\", or \"auto\" for the quicker.",
})

func (w *SparseWeights) matMul(x *Tensor, o sparseMatMulOptions) *Tensor {
	g := w.graph()
	w.checkOperand(x, o.Transpose)
	method := w.gradientMethod(o.GradW, x.shape()[1])
	return w.product(x, o.Transpose).
		derive(x, func(up *Tensor) *Tensor {
			return g.staged("x", func() *Tensor { return w.product(up, !o.Transpose) })
		}, w.values).
		derive(w.values, func(up *Tensor) *Tensor {
			defer g.stage("W")()
			if o.Transpose {
				return w.gradient(method, x, up)
			}
			return w.gradient(method, up, x)
		}, x, w.meta)
}

func (w *SparseWeights) checkOperand(x *Tensor, transposed bool) {
	x.visible()
	requireSameDType(w.values, x)
	inner, other := w.shape()[1], w.shape()[0]
	if transposed {
		inner, other = other, inner
	}
	if x.rank() == 2 && x.shape()[0] == inner {
		return
	}
	err := x.blame(fault.New("%s is %s, so %s must be [%d, batch], not %s", w.values.name, show(w.shape()), x.label("x"), inner, show(x.shape())))
	switch {
	case x.rank() == 1 && x.len() == inner:
		err = err.WithFix("make it a column with expandDims(1)")
	case x.rank() == 2 && x.shape()[1] == inner:
		err = err.WithFix("%s.transpose() would fit", x.label("x"))
	case x.rank() == 2 && x.shape()[0] == other:
		err = err.WithFix("{transpose: %t} would fit", !transposed)
	}
	err.Throw()
}

func (w *SparseWeights) gradientMethod(choice string, batch int) sparse.Method {
	group := sparse.AMPGroup(w.values.dtype())
	switch {
	case choice == "" || choice == "auto":
		return w.plan.GradientMethod(max(batch, 1))
	case choice != "block" && choice != "amp":
		fault.New(`gradW must be "auto", "block" or "amp", not %q`, choice).Throw()
	case w.plan.Block == 1:
		fault.New("gradW: %q is for blocks, and %s has a blockSize of 1", choice, w.values.name).WithFix("leave out gradW").Throw()
	case choice == "block":
		return sparse.GradWBlock
	case batch%group != 0:
		fault.New(`gradW: "amp" needs a %s batch that is a multiple of %d, not %d`, w.values.dtype(), group, batch).WithFix(`pad the batch, or use gradW: "block"`).Throw()
	}
	return sparse.GradWAMPBlock
}
