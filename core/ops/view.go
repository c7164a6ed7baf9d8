package ops

import (
	"cmp"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

const viewExample = "fr.arange(6).reshape([2, 3])"

func viewDecls() []api.Decl {
	methods := api.Methods(
		api.Decl{
			Name: "fr.transpose", Params: "t, a?, b?", Func: transposeAny, Example: viewExample + ".transpose()",
			Doc: "A view with two dimensions swapped: a and b, or else the last two.",
		},
		api.Decl{
			Name: "fr.permute", Params: "t, dims", Func: Permute,
			Doc: "A view whose dimension i is dims[i] of the tensor.", Example: viewExample + ".permute([1, 0])",
		},
		api.Decl{
			Name: "fr.reshape", Params: "t, shape", Func: Reshape,
			Doc: "A view of the same row-major elements in another shape. One size may be −1.", Example: viewExample,
		},
		api.Decl{
			Name: "fr.slice", Params: "t, dim, begin, end, step?", Example: viewExample + ".slice(1, 0, 2)",
			Doc: "A view of [begin, end) along one dimension, or of every step-th element of that.",
			Func: func(t *graph.Tensor, dim, begin, end int, step *int) *graph.Tensor {
				return SliceStep(t, dim, begin, end, *cmp.Or(step, new(1)))
			},
		},
		api.Decl{
			Name: "fr.split", Params: "t, dim, sizes", Func: Split,
			Doc: "Views of parts of the given sizes along one dimension.", Example: viewExample + ".split(1, [1, 2])",
		},
		api.Decl{
			Name: "fr.broadcastTo", Params: "t, shape", Func: BroadcastTo,
			Doc: "A view that repeats the tensor to fill a shape.", Example: "fr.arange(3).broadcastTo([2, 3])",
		},
		api.Decl{
			Name: "fr.squeeze", Params: "t, dim", Func: Squeeze, Doc: "A view without a dimension of size 1.",
			Example: "fr.ones([1, 3]).squeeze(0)",
		},
		api.Decl{
			Name: "fr.expandDims", Params: "t, dim", Func: ExpandDims, Doc: "A view with a new dimension of size 1.",
			Example: "fr.ones([3]).expandDims(-1)",
		},
		api.Decl{
			Name: "fr.flatten", Params: "t", Func: Flatten, Doc: "A view with one dimension.",
			Example: viewExample + ".flatten()",
		},
		api.Decl{
			Name: "fr.startGrad", Params: "t", Func: StartGrad, Doc: "A view that requires grad.",
			Example: "const x = fr.ones([2]).startGrad(); (x * x).backward(); x.grad()",
		},
		api.Decl{
			Name: "fr.stopGrad", Params: "t", Func: StopGrad, Doc: "A view that gradients do not pass through.",
			Example: `fr.variable("w", {shape: [2]}).stopGrad().requiresGrad`,
		},
	)
	return append(methods, []api.Decl{
		{
			Name: "fr.concat", Params: "tensors, dim", Func: Concat,
			Doc:     "A view of tensors side by side along one dimension.",
			Example: "fr.concat([fr.ones([2]), fr.zeros([1])], 0)",
		},
		{Operator: "[]", Params: "t, index", Func: Index, Role: origin.Index},
	}...)
}

func Transpose(t *graph.Tensor) *graph.Tensor {
	rank := t.Rank()
	if rank < 2 {
		fault.New("swaps the last two dimensions, but the shape is %s", host.FormatShape(t.Shape())).Throw()
	}
	return Permute(t, moveDim(rank, rank-2, rank-1))
}

func transposeAny(t *graph.Tensor, a, b *int) *graph.Tensor {
	if (a == nil) != (b == nil) {
		fault.New("takes two dimensions to swap, or none for the last two").Throw()
	}
	if a == nil {
		return Transpose(t)
	}
	return SwapDims(t, *a, *b)
}

// SwapDims is Transpose for any two dimensions.
func SwapDims(t *graph.Tensor, a, b int) *graph.Tensor {
	a, b = t.Axis(a), t.Axis(b)
	dims := moveDim(t.Rank(), a, a)
	dims[a], dims[b] = b, a
	return Permute(t, dims)
}

// moveDim is the permutation that takes one dimension to another place.
func moveDim(rank, from, to int) []int {
	dims := make([]int, 0, rank)
	for d := range rank {
		if d != from {
			dims = append(dims, d)
		}
	}
	return slices.Insert(dims, to, from)
}

func Permute(t *graph.Tensor, given []int) *graph.Tensor {
	dims := make([]int, len(given))
	for i, d := range given {
		dims[i] = t.Axis(d)
	}
	if len(dims) != t.Rank() || len(slices.Compact(slices.Sorted(slices.Values(dims)))) != t.Rank() {
		fault.New("%s must name each of the %d dimensions of %s once",
			host.FormatShape(given), t.Rank(), host.FormatShape(t.Shape())).Throw()
	}
	return t.UseForView().NewTensor(t.View.Permute(dims)).
		Derive(t, func(up *graph.Tensor) *graph.Tensor { return Permute(up, lower.InversePermutation(dims)) })
}

func Reshape(t *graph.Tensor, given []int) *graph.Tensor {
	shape := slices.Clone(given)
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		if slices.Contains(shape, -1) {
			fault.New("only one size of %s may be -1", host.FormatShape(given)).Throw()
		}
		rest := graph.CheckShape(shape)
		if rest == 0 || t.Len()%rest != 0 {
			fault.New("%s has %d elements, which do not divide into %s",
				host.FormatShape(t.Shape()), t.Len(), host.FormatShape(given)).Throw()
		}
		shape[open] = t.Len() / rest
	}
	if n := graph.CheckShape(shape); n != t.Len() {
		fault.New("%s has %d elements, but %s has %d",
			host.FormatShape(t.Shape()), t.Len(), host.FormatShape(shape), n).Throw()
	}
	return t.UseForView().NewTensor(t.View.Reshape(shape...)).
		Derive(t, func(up *graph.Tensor) *graph.Tensor { return Reshape(up, t.Shape()) })
}

func Flatten(t *graph.Tensor) *graph.Tensor { return Reshape(t, []int{t.Len()}) }

func Squeeze(t *graph.Tensor, dim int) *graph.Tensor {
	d := t.Axis(dim)
	if size := t.Shape()[d]; size != 1 {
		fault.New("dimension %d of %s has size %d, not 1", dim, host.FormatShape(t.Shape()), size).Throw()
	}
	return Reshape(t, slices.Delete(slices.Clone(t.Shape()), d, d+1))
}

func ExpandDims(t *graph.Tensor, dim int) *graph.Tensor {
	return Reshape(t, slices.Insert(slices.Clone(t.Shape()), graph.Axis(dim, t.Rank()+1, t.Shape()), 1))
}

func Slice(t *graph.Tensor, dim, begin, end int) *graph.Tensor {
	d := t.Axis(dim)
	if size := t.Shape()[d]; begin < 0 || begin > end || end > size {
		fault.New("[%d, %d) is not within dimension %d of %s, which has size %d",
			begin, end, dim, host.FormatShape(t.Shape()), size).Throw()
	}
	return t.UseForView().NewTensor(t.View.Slice(d, begin, end)).DeriveSlice(t, d, begin)
}

// SliceStep keeps begin, begin + step, … of one dimension, up to end.
func SliceStep(t *graph.Tensor, dim, begin, end, step int) *graph.Tensor {
	if step < 1 {
		fault.New("step must be at least 1, not %d", step).WithFix("flip(dim) reverses a dimension").Throw()
	}
	part, d := Slice(t, dim, begin, end), t.Axis(dim)
	if step == 1 {
		return part
	}
	g := t.Graph
	return g.NewTensor(part.View.Step(d, step)).Derive(part, func(up *graph.Tensor) *graph.Tensor {
		grad := lower.ResultBeside(g, up.DType(), part.Shape(), part)
		lower.Fill(g, grad.View, grad.Number(0))
		lower.EmitCopy(g, up.View, grad.View.Step(d, step))
		return grad
	})
}

func Split(t *graph.Tensor, dim int, sizes []int) []*graph.Tensor {
	total := 0
	for _, size := range sizes {
		total += graph.AtLeast("each size", size, 0)
	}
	if size := t.Shape()[t.Axis(dim)]; total != size {
		fault.New("the sizes %s add up to %d, but dimension %d of %s has size %d",
			host.FormatShape(sizes), total, dim, host.FormatShape(t.Shape()), size).Throw()
	}
	parts, begin := make([]*graph.Tensor, len(sizes)), 0
	for i, size := range sizes {
		parts[i], begin = Slice(t, dim, begin, begin+size), begin+size
	}
	return parts
}

func Concat(g *graph.Graph, tensors []*graph.Tensor, dim int) *graph.Tensor {
	if len(tensors) == 0 {
		fault.New("needs at least one tensor").Throw()
	}
	first := tensors[0]
	d, list := first.Axis(dim), make([]views.View, len(tensors))
	for i, t := range tensors {
		t.UseForView()
		graph.RequireSameDType(first, t)
		if t.Rank() != first.Rank() || !slices.Equal(t.Shape()[:d], first.Shape()[:d]) ||
			!slices.Equal(t.Shape()[d+1:], first.Shape()[d+1:]) {
			t.Blame(fault.New("the shapes %s and %s may differ only in dimension %d",
				host.FormatShape(first.Shape()), host.FormatShape(t.Shape()), dim)).Throw()
		}
		list[i] = t.View
	}
	out, end := g.NewJoinedTensor(views.Concat(list, d), tensors), 0
	graph.CheckShape(out.Shape())
	for _, t := range tensors {
		begin := end
		end += t.Shape()[d]
		out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Slice(up, d, begin, begin+t.Shape()[d]) })
	}
	return out
}

func BroadcastTo(t *graph.Tensor, shape []int) *graph.Tensor {
	graph.CheckShape(shape)
	t.RequireBroadcastsTo(shape)
	return t.UseForView().NewTensor(t.View.Broadcast(slices.Clone(shape))).Derive(t, graph.PassThrough)
}

func StartGrad(t *graph.Tensor) *graph.Tensor {
	t.RequireFloat()
	out := StopGrad(t).Derive(t, graph.PassThrough)
	out.RequiresGrad = true
	return out
}

func StopGrad(t *graph.Tensor) *graph.Tensor { return t.UseForView().NewTensor(t.View).Detach() }

// RowIndex is a number or a scalar tensor.
type RowIndex struct {
	api.Union
	Number *int
	Tensor *graph.Tensor
}

func Index(t *graph.Tensor, i RowIndex) *graph.Tensor {
	if t.Rank() == 0 {
		fault.New("a scalar cannot be indexed").WithFix("use item() for its value").Throw()
	}
	if i.Tensor != nil {
		return dynamicSlice(t, i.Tensor)
	}
	row := checkRow(t, *i.Number)
	return Squeeze(Slice(t, 0, row, row+1), 0)
}

// checkRow resolves a number that indexes the first dimension.
func checkRow(t *graph.Tensor, index int) int {
	if index < 0 || index >= t.Shape()[0] {
		fault.New("index %d is out of range for %s: it must be at least 0 and less than %d",
			index, host.FormatShape(t.Shape()), t.Shape()[0]).Throw()
	}
	return index
}

// asRows sees a view as a matrix whose rows are its last dimension.
func asRows(view views.View) views.View {
	last := len(view.Shape) - 1
	return view.Reshape(host.Count(view.Shape[:last]), view.Shape[last])
}
