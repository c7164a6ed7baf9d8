package ops

import (
	"fmt"
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
)

type MatMulOptions struct {
	Partials   dtype.Type `json:"partials"`
	Proportion *float64   `json:"availableMemoryProportion"`
}

func matMulDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.matMul", Role: origin.Product, Params: "a, b, options?", Func: MatMul,
			Doc: "The matrix product: 2-D, or batched with equal leading dimensions. " +
				"A planner splits it over the tiles, and runs slices in series to keep " +
				"temporaries within `availableMemoryProportion` (0.6) of a tile, or as near as it can. " +
				"`partials` may be float16 for float16 operands: quicker, and less exact.",
			Example: "fr.matMul(fr.ones([2, 3]), fr.ones([3, 4]))",
		},
	)
}

func MatMul(t, b *graph.Tensor, o MatMulOptions) *graph.Tensor {
	g, product := t.RequireVisible(), checkProduct(t, b, o)
	shape := append(slices.Clone(t.Shape()[:t.Rank()-1]), product.N)
	var out *graph.Tensor
	if g.CheckSize(shape) == 0 || product.K == 0 {
		t.Use()
		out = Zeros(b.Use(), shape, t.DType())
	} else {
		k := lower.MovableKey(g, "matMul").Int(product.G, product.M, product.K, product.N, int(product.DType),
			int(product.Partials), int(math.Float64bits(product.Proportion)))
		lowering := ipu.MemoFrom(g.Graph, lower.HomeTile(g), k, func() *matMulLowering {
			return newMatMulLowering(k, planMatMul(g, product, o))
		})
		t.UseAs(reason.Operand("matMul left operand"), func() *layout.Layout {
			return ipu.MemoFrom(g.Graph, lower.HomeTile(g), k.Text("left"), lowering.LeftLayout)
		})
		b.UseAs(reason.Operand("matMul right operand"), func() *layout.Layout {
			return ipu.MemoFrom(g.Graph, lower.HomeTile(g), k.Text("right"), lowering.RightLayout)
		})
		defer lower.NotePlan(g, func() profile.Plan { return describeMatMul(lowering.MatMul) })()
		out = g.NewResult(t.DType(), shape, lowering.result, reason.Result("matMul result"))
		lowering.emit(g, t.View.Reshape(product.G, product.M, product.K),
			b.View.Reshape(product.G, product.K, product.N), out.View.Reshape(product.G, product.M, product.N))
	}
	return out.
		Derive(t, func(up *graph.Tensor) *graph.Tensor {
			return g.Staged("left", func() *graph.Tensor { return MatMul(up, Transpose(b), o) })
		}, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor {
			return g.Staged("right", func() *graph.Tensor { return MatMul(Transpose(t), up, o) })
		}, t)
}

// planMatMul says so if a proportion that the user chose cannot be kept. One of 0 only asks for the least.
func planMatMul(g *graph.Graph, product plan.Product, o MatMulOptions) *plan.MatMul {
	p := plan.PlanMatMul(lower.Machine(g), product, 1)[0]
	if o.Proportion != nil && p.Proportion > 0 && p.TemporaryBytes > p.Bound() {
		g.Session.Warn(fmt.Sprintf("availableMemoryProportion %v allows %d bytes on a tile, "+
			"but the smallest plan for %s × %s needs up to %d, and is used",
			p.Proportion, p.Bound(), host.FormatShape([]int{p.M, p.K}), host.FormatShape([]int{p.K, p.N}),
			p.TemporaryBytes))
	}
	return p
}

func checkProduct(a, b *graph.Tensor, o MatMulOptions) plan.Product {
	b.RequireVisible()
	a.RequireFloat()
	graph.RequireSameDType(a, b)
	rank := a.Rank()
	mismatch := func(format string, args ...any) *fault.Error {
		args = append([]any{a.Label("a"), host.FormatShape(a.Shape()), b.Label("b"), host.FormatShape(b.Shape())},
			args...)
		return b.Blame(a.Blame(fault.New("%s is %s and %s is %s, but "+format, args...)))
	}
	switch {
	case rank < 2 || b.Rank() < 2:
		mismatch("both need at least two dimensions").WithFix("make a vector a row or a column with expandDims").Throw()
	case b.Rank() != rank || !slices.Equal(a.Shape()[:rank-2], b.Shape()[:rank-2]):
		mismatch("the dimensions before the last two must be equal").
			WithFix("use broadcastTo, or reshape the batch into rows").Throw()
	}
	p := plan.Product{
		G: host.Count(a.Shape()[:rank-2]), M: a.Shape()[rank-2], K: a.Shape()[rank-1], N: b.Shape()[rank-1],
		DType: a.DType(), Partials: o.Partials.Or(dtype.Float32), Proportion: plan.DefaultProportion,
	}
	if inner := b.Shape()[rank-2]; inner != p.K {
		err := mismatch("the inner sizes %d and %d must be equal", p.K, inner)
		if p.N == p.K {
			err = err.WithFix("%s.transpose() would fit", b.Label("b"))
		}
		err.Throw()
	}
	if p.Partials != dtype.Float32 && p.Partials != p.DType {
		fault.New("partials can be float32, or float16 for float16 operands, but not %s for %s",
			p.Partials, p.DType).Throw()
	}
	if o.Proportion != nil {
		p.Proportion = *o.Proportion
		if !(p.Proportion >= 0 && p.Proportion <= 1) {
			fault.New("availableMemoryProportion is a share of a tile, from 0 to 1, not %v", p.Proportion).Throw()
		}
	}
	return p
}

func describeMatMul(chosen *plan.MatMul) profile.Plan {
	left, right, skip := []int{chosen.G, chosen.M, chosen.K}, []int{chosen.G, chosen.K, chosen.N}, 0
	if chosen.G == 1 {
		skip = 1
	}
	return profile.Plan{
		Problem: fmt.Sprintf("%s %s × %s, %s partials",
			chosen.DType, host.FormatShape(left[skip:]), host.FormatShape(right[skip:]), chosen.Partials),
		Dims: []string{"batch", "rows", "inner", "columns"}[skip:],
		Rule: fmt.Sprintf("The quickest plan wins whose temporaries keep within availableMemoryProportion (%v) of a "+
			"tile, if any does.",
			chosen.Proportion),
		Candidates: lower.RankCandidates(chosen, plan.PlanMatMul(chosen.Machine, chosen.Product, lower.CandidatesShown),
			func(p *plan.MatMul) profile.Candidate {
				t, s := p.Tiles, p.Series
				c := profile.Candidate{
					Parts: []int{t.G, t.M, t.K, t.N}[skip:], Serial: s.G * s.M * s.K * s.N,
					Tiles:  t.G * t.M * t.K * t.N,
					Cycles: p.Cycles, TemporaryBytes: p.TemporaryBytes,
				}
				if p.Swapped {
					c.Note = "swapped"
				}
				return c
			}),
	}
}
