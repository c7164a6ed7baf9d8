package core

import (
	"fmt"
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

type matMulOptions struct {
	Partials   dtype.Type `json:"partials"`
	Proportion *float64   `json:"availableMemoryProportion"`
}

var _ = declareOps(api.Decl{
	Name: "fr.matMul", Params: "a, b, options?", Func: (*Tensor).matMul,
	Doc: "The matrix product: 2-D, or batched with equal leading dimensions. A planner splits it over the tiles, and runs slices in series to keep " +
		"temporaries within `availableMemoryProportion` (0.6) of a tile, or as near as it can. `partials` may be float16 for float16 operands: quicker, and less exact.",
	Example: "fr.matMul(fr.ones([2, 3]), fr.ones([3, 4]))",
})

func (g *Graph) machine() plan.Machine { return plan.Machine{Target: g.Target, Range: g.tiles} }

// planKey names a plan by what it depends on, the allowed tiles included.
func (g *Graph) planKey(kind string) key.Key { return key.Of(kind).Int(g.tiles.Begin, g.tiles.End) }

// home is where movableKey counts the allowed tiles from.
func (g *Graph) home() int { return g.Target.Home(g.tiles) }

// movableKey is planKey for ipu.MemoFrom, so that layers on different IPUs share their plans.
func (g *Graph) movableKey(kind string) key.Key {
	return key.Of(kind).Int(g.tiles.Begin-g.home(), g.tiles.End-g.home())
}

func (t *Tensor) matMul(b *Tensor, o matMulOptions) *Tensor {
	g, product := t.visible(), checkProduct(t, b, o)
	shape := append(slices.Clone(t.shape()[:t.rank()-1]), product.N)
	var out *Tensor
	if g.checkSize(shape) == 0 || product.K == 0 {
		t.use()
		out = b.use().zeros(shape, t.dtype())
	} else {
		k := g.movableKey("matMul").Int(product.G, product.M, product.K, product.N, int(product.DType), int(product.Partials), int(math.Float64bits(product.Proportion)))
		lowering := ipu.MemoFrom(g.Graph, g.home(), k, func() *matMulLowering { return newMatMulLowering(k, g.planMatMul(product, o)) })
		t.useAs("matMul left operand", func() *layout.Layout { return ipu.MemoFrom(g.Graph, g.home(), k.Text("left"), lowering.LeftLayout) })
		b.useAs("matMul right operand", func() *layout.Layout { return ipu.MemoFrom(g.Graph, g.home(), k.Text("right"), lowering.RightLayout) })
		defer g.notePlan(func() profile.Plan { return describeMatMul(lowering.MatMul) })()
		out = g.result(t.dtype(), shape, lowering.result, "matMul result")
		lowering.emit(g, t.view.Reshape(product.G, product.M, product.K), b.view.Reshape(product.G, product.K, product.N), out.view.Reshape(product.G, product.M, product.N))
	}
	return out.
		derive(t, func(up *Tensor) *Tensor {
			return g.staged("left", func() *Tensor { return up.matMul(b.transpose(), o) })
		}, b).
		derive(b, func(up *Tensor) *Tensor {
			return g.staged("right", func() *Tensor { return t.transpose().matMul(up, o) })
		}, t)
}

// planMatMul says so if a proportion that the user chose cannot be kept. One of 0 only asks for the least.
func (g *Graph) planMatMul(product plan.Product, o matMulOptions) *plan.MatMul {
	p := plan.PlanMatMul(g.machine(), product, 1)[0]
	if o.Proportion != nil && p.Proportion > 0 && p.TemporaryBytes > p.Bound() {
		g.config.Warn(fmt.Sprintf("availableMemoryProportion %v allows %d bytes on a tile, but the smallest plan for %s × %s needs up to %d, and is used",
			p.Proportion, p.Bound(), show([]int{p.M, p.K}), show([]int{p.K, p.N}), p.TemporaryBytes))
	}
	return p
}

func checkProduct(a, b *Tensor, o matMulOptions) plan.Product {
	b.visible()
	a.requireFloat()
	requireSameDType(a, b)
	rank := a.rank()
	mismatch := func(format string, args ...any) *fault.Error {
		args = append([]any{a.label("a"), show(a.shape()), b.label("b"), show(b.shape())}, args...)
		return b.blame(a.blame(fault.New("%s is %s and %s is %s, but "+format, args...)))
	}
	switch {
	case rank < 2 || b.rank() < 2:
		mismatch("both need at least two dimensions").WithFix("make a vector a row or a column with expandDims").Throw()
	case b.rank() != rank || !slices.Equal(a.shape()[:rank-2], b.shape()[:rank-2]):
		mismatch("the dimensions before the last two must be equal").WithFix("use broadcastTo, or reshape the batch into rows").Throw()
	}
	p := plan.Product{
		G: host.Count(a.shape()[:rank-2]), M: a.shape()[rank-2], K: a.shape()[rank-1], N: b.shape()[rank-1],
		DType: a.dtype(), Partials: o.Partials.Or(dtype.Float32), Proportion: plan.DefaultProportion,
	}
	if inner := b.shape()[rank-2]; inner != p.K {
		err := mismatch("the inner sizes %d and %d must be equal", p.K, inner)
		if p.N == p.K {
			err = err.WithFix("%s.transpose() would fit", b.label("b"))
		}
		err.Throw()
	}
	if p.Partials != dtype.Float32 && p.Partials != p.DType {
		fault.New("partials can be float32, or float16 for float16 operands, but not %s for %s", p.Partials, p.DType).Throw()
	}
	if o.Proportion != nil {
		if p.Proportion = *o.Proportion; !(p.Proportion >= 0 && p.Proportion <= 1) {
			fault.New("availableMemoryProportion is a share of a tile, from 0 to 1, not %v", p.Proportion).Throw()
		}
	}
	return p
}
