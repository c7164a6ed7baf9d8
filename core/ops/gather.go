package ops

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
)

const tableExample = `fr.variable("table", {shape: [3, 2], init: [1, 2, 3, 4, 5, 6]})`

type gatherOptions struct {
	Dim int `json:"dim"`
}

func gatherDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.gather", Role: origin.Lookup, Params: "table, indices, options?",
			Func:    func(t, indices *graph.Tensor, o gatherOptions) *graph.Tensor { return Take(t, indices, o.Dim) },
			Example: "fr.gather(" + tableExample + `, fr.constant([2, 0], "uint32"))`,
			Doc: "The rows of a table: [N, D] and [I] give [I, D], and likewise for any ranks. " +
				"`dim` picks along another dimension, as np.take does. " +
				"A planner splits the rows, the columns and the indices over the tiles.",
		},
		api.Decl{
			Name: "fr.scatterAdd", Params: "t, indices, rows", Func: ScatterAdd,
			Example: "fr.scatterAdd(" + tableExample + `, fr.constant([1, 1], "uint32"), fr.ones([2, 2]))`,
			Doc:     "t[indices[k]] += rows[k], in place and off the tape. Repeats add up.",
		},
		api.Decl{
			Name: "fr.indexAdd", Params: "t, indices, rows", Func: IndexAdd,
			Example: `fr.indexAdd(fr.zeros([3, 2]), fr.constant([1, 1], "uint32"), fr.ones([2, 2]))`,
			Doc:     "scatterAdd into a copy of t, with gradients for t and for the rows.",
		},
		api.Decl{
			Name: "fr.dynamicUpdate", Params: "t, index, row", Func: DynamicUpdate,
			Example: "fr.dynamicUpdate(" + tableExample + `, fr.constant(1, "uint32"), fr.zeros([2]))`,
			Doc:     "t[index] = row, in place and off the tape, for a number or a scalar index on the device.",
		},
	)
}

// rowsShape is the shape of the rows that some indices pick from t.
func rowsShape(t, indices *graph.Tensor) []int {
	indices.RequireIndices("the indices")
	if t.Rank() == 0 || t.Shape()[0] == 0 && indices.Len() > 0 {
		fault.New("the shape %s has no rows to look up", host.FormatShape(t.Shape())).Throw()
	}
	indices.Use()
	return append(slices.Clone(indices.Shape()), t.Shape()[1:]...)
}

// Take is Gather along any dimension.
func Take(t, indices *graph.Tensor, dim int) *graph.Tensor {
	if dim == 0 || t.Axis(dim) == 0 {
		return Gather(t, indices)
	}
	d := t.Axis(dim)
	out := Gather(Permute(t, moveDim(t.Rank(), d, 0)), indices)
	// The indices' dimensions have come first, and belong after the d that follow them.
	dims, n := moveDim(out.Rank(), 0, 0), indices.Rank()
	return Permute(out, slices.Concat(dims[n:n+d], dims[:n], dims[n+d:]))
}

// Gather picks rows of t's first dimension, for indices of any shape.
func Gather(t, indices *graph.Tensor) *graph.Tensor {
	back := func(up *graph.Tensor) *graph.Tensor {
		g := t.Graph
		if up.Len() == 0 {
			return Zeros(g, t.Shape(), up.DType())
		}
		table := planLookup(t, indices.Len(), false).table
		grad := g.NewResult(up.DType(), t.Shape(), table, reason.Operand("sliceable"))
		lower.Fill(g, grad.View, up.Number(0))
		planLookup(grad, indices.Len(), false).update(g, grad.View, indices.View, up.View, true)
		return grad
	}
	addTo := func(sum, up, factor *graph.Tensor) { updateRows(sum, indices, Mul(up, factor), true) }
	return lookUpRows(t, indices, false).DeriveSparse(t, back, addTo, indices)
}

func dynamicSlice(t, index *graph.Tensor) *graph.Tensor {
	if index.Rank() != 0 {
		fault.New("t[i] takes a number or a scalar tensor, but the index has the shape %s",
			host.FormatShape(index.Shape())).
			WithFix("use fr.gather for several rows").Throw()
	}
	if t.RequiresGrad {
		t.Blame(fault.New("t[i] with a tensor index has no gradient, and %s requires one", t.Label("the tensor"))).
			WithFix("use fr.gather, which has one; or stopGrad(), or requiresGrad: false").Throw()
	}
	// A loop's carry may come to require grad only in a later turn.
	return lookUpRows(t, index, true).Derive(t, func(up *graph.Tensor) *graph.Tensor {
		grad := Zeros(t.Graph, t.Shape(), up.DType())
		updateRows(grad, index, up, false)
		return grad
	}, index)
}

func lookUpRows(t, indices *graph.Tensor, slicing bool) *graph.Tensor {
	g, shape := t.RequireVisible(), rowsShape(t, indices)
	if g.CheckSize(shape) == 0 {
		return Zeros(t.Use(), shape, t.DType())
	}
	l := planLookup(t, indices.Len(), slicing)
	defer lower.NotePlan(g, func() profile.Plan { return describeLookup(l.Gather, slicing) })()
	out := g.NewResult(t.DType(), shape, l.result, reason.Result("lookup result"))
	l.emit(g, t.View.Reshape(l.Rows, l.Cols), indices.View.Flatten(), out.View.Reshape(l.Indices, l.Cols))
	return out
}

func describeLookup(chosen *plan.Gather, slicing bool) profile.Plan {
	var others []*plan.Gather
	rule := "One index has one plan: each tile holds every row of a few columns, so only the index moves."
	if !slicing {
		others = plan.PlanGather(chosen.Machine, chosen.Lookup, lower.CandidatesShown)
		rule = "The quickest plan wins that spreads a large table evenly and whose temporaries fit."
	}
	return profile.Plan{
		Problem: fmt.Sprintf("%d of the rows of %s %s",
			chosen.Indices, chosen.DType, host.FormatShape([]int{chosen.Rows, chosen.Cols})),
		Dims: []string{"rows", "columns", "indices"}, Rule: rule,
		Candidates: lower.RankCandidates(chosen, others, func(p *plan.Gather) profile.Candidate {
			return profile.Candidate{
				Parts: []int{p.RowParts, p.ColParts, p.IndexParts}, Tiles: p.RowParts * p.ColParts * p.IndexParts,
				Cycles: p.Cycles, TemporaryBytes: p.TemporaryBytes,
			}
		}),
	}
}
