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
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// MatMulOptions are those that fr.planning gives defaults for.
type MatMulOptions = graph.PlanningOptions

func matMulDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.matMul", Role: origin.Product, Params: "a, b, options?", Func: MatMul,
			Doc: "The matrix product. As in NumPy, leading dimensions broadcast and an operand may be a vector. " +
				"Nothing is repeated for that: [B, T, D] × [D, E] is one product of B · T rows. " +
				"A planner splits it over the tiles, and runs slices in series to keep " +
				"temporaries within `availableMemoryProportion` (0.6) of a tile, or as near as it can. " +
				"As in Poplar, an operand that is laid out for something else may be copied first, on top of that. " +
				"`partials` may be float16 for float16 operands: quicker, and less exact. " +
				"On a c600 both operands may be FP8, and the result is then float16.",
			Example: "fr.matMul(fr.ones([2, 3]), fr.ones([3, 4]))",
		},
	)
}

// MatMul is a · b.
func MatMul(a, b *graph.Tensor, o MatMulOptions) *graph.Tensor {
	g := a.RequireVisible()
	b.RequireVisible()
	graph.RequireFactors(a, b)
	f := foldProduct(a, b)
	left, right, result := f.arrangements()
	shape := f.resultShape(a, b)
	g.CheckSize(shape)
	if l := lowerMatMul(g, a.DType(), left.matrices, right.matrices, o); l != nil {
		l.layOut(a, "left", 1, l.LeftLayout, func(v views.View) views.View { return left.undo(v, a.Shape()) })
		columns := f.right[len(f.right)-1]
		l.layOut(b, "right", columns, l.RightLayout, func(v views.View) views.View { return right.undo(v, b.Shape()) })
	}
	a.Use()
	b.Use()
	if a.Rank() == b.Rank() && len(f.shared) == a.Rank()-2 {
		return multiplyBatches(a, b, o)
	}
	matrices := multiplyBatches(left.apply(a), right.apply(b), o)
	return g.NewTensor(result.undo(matrices.View, shape)).Derive(matrices, result.apply)
}

// MatMulTransposed is a · wᵀ, for a matrix w. Unlike a transposed view, it lays w out for this product.
func MatMulTransposed(a, w *graph.Tensor) *graph.Tensor {
	rows, outputs, inputs := host.Count(a.Shape()[:a.Rank()-1]), w.Shape()[0], w.Shape()[1]
	if l := lowerMatMul(a.Graph, a.DType(), []int{rows, inputs}, []int{inputs, outputs}, MatMulOptions{}); l != nil {
		l.layOut(w, "right", 1, l.RightLayout, func(v views.View) views.View {
			return v.Reshape(inputs, outputs).Permute([]int{1, 0})
		})
	}
	return MatMul(a, Transpose(w), MatMulOptions{})
}

// multiplyBatches multiplies matrices whose leading dimensions are equal.
func multiplyBatches(a, b *graph.Tensor, o MatMulOptions) *graph.Tensor {
	g, last := a.Graph, a.Rank()-1
	shape := append(slices.Clone(a.Shape()[:last]), b.Shape()[last])
	var out *graph.Tensor
	if l := lowerMatMul(g, a.DType(), a.Shape(), b.Shape(), o); l == nil {
		out = Zeros(g, shape, a.DType().Widened())
	} else {
		defer lower.NotePlan(g, func() profile.Plan { return describeMatMul(l.MatMul) })()
		out = g.NewResult(a.DType().Widened(), shape, l.result, reason.Result("matMul result"))
		l.emit(g, a.View.Reshape(l.G, l.M, l.K), b.View.Reshape(l.G, l.K, l.N), out.View.Reshape(l.G, l.M, l.N))
	}
	return out.
		Derive(a, func(up *graph.Tensor) *graph.Tensor {
			return g.Staged("left", func() *graph.Tensor { return MatMul(up, Transpose(Widen(b)), o) })
		}, b).
		Derive(b, func(up *graph.Tensor) *graph.Tensor {
			return g.Staged("right", func() *graph.Tensor { return MatMul(Transpose(Widen(a)), up, o) })
		}, a)
}

// lowerMatMul plans the product of two batches of matrices. It gives nil if either is empty.
func lowerMatMul(g *graph.Graph, t dtype.Type, left, right []int, o MatMulOptions) *matMulLowering {
	t = t.Unscaled()
	planning, rank := lower.Planning(g, t, o), len(left)
	if host.Count(left) == 0 || host.Count(right) == 0 {
		return nil
	}
	product := plan.Product{
		G: host.Count(left[:rank-2]), M: left[rank-2], K: left[rank-1], N: right[rank-1],
		DType: t, Partials: planning.Partials, Proportion: planning.Proportion,
	}
	k := lower.MovableKey(g, "matMul").Int(product.G, product.M, product.K, product.N, int(t),
		int(product.Partials), int(math.Float64bits(product.Proportion)))
	return ipu.MemoFrom(g.Graph, lower.HomeTile(g), k, func() *matMulLowering {
		p := plan.PlanMatMul(lower.Machine(g), product, 1)[0]
		if planning.HasProportion {
			warnIfOverBound(g, p)
		}
		return newMatMulLowering(k, p)
	})
}

// warnIfOverBound says so if a proportion that the user chose cannot be kept. One of 0 only asks for the least.
func warnIfOverBound(g *graph.Graph, p *plan.MatMul) {
	if p.Proportion > 0 && p.TemporaryBytes > p.Bound() {
		g.Session.Warn(fmt.Sprintf("availableMemoryProportion %v allows %d bytes on a tile, "+
			"but the smallest plan for %s × %s needs up to %d, and is used",
			p.Proportion, p.Bound(), host.FormatShape([]int{p.M, p.K}), host.FormatShape([]int{p.K, p.N}),
			p.TemporaryBytes))
	}
}

// layOut gives an operand that has no layout the plan's. asOperand turns the plan's matrices into the operand's order,
// in which K has the given stride.
func (l *matMulLowering) layOut(
	t *graph.Tensor, side string, strideOfK int, planned func() *layout.Layout,
	asOperand func(views.View) views.View,
) {
	g := t.Graph
	why := reason.Operand("matMul " + side + " operand")
	why.InnerStride = strideOfK
	t.UseAs(why, func() *layout.Layout {
		matrices := l.plannedLayout(g, side, planned)
		standIn := &views.Variable{
			DType: t.DType(), Len: t.Len(), Mapping: views.MappingOf(views.Placement{Layout: matrices}),
		}
		return g.LayoutOf(asOperand(standIn.Whole()))
	})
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
