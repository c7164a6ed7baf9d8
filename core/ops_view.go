package core

import (
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
)

const viewExample = "fr.arange(6).reshape([2, 3])"

var _ = declareOps(
	api.Decl{Name: "fr.transpose", Params: "t", Func: (*Tensor).transpose, Doc: "A view with the last two dimensions swapped.", Example: viewExample + ".transpose()"},
	api.Decl{Name: "fr.permute", Params: "t, dims", Func: (*Tensor).permute, Doc: "A view whose dimension i is dims[i] of the tensor.", Example: viewExample + ".permute([1, 0])"},
	api.Decl{Name: "fr.reshape", Params: "t, shape", Func: (*Tensor).reshape, Doc: "A view of the same row-major elements in another shape. One size may be −1.", Example: viewExample},
	api.Decl{Name: "fr.slice", Params: "t, dim, begin, end", Func: (*Tensor).slice, Doc: "A view of [begin, end) along one dimension.", Example: viewExample + ".slice(1, 0, 2)"},
	api.Decl{Name: "fr.split", Params: "t, dim, sizes", Func: (*Tensor).split, Doc: "Views of parts of the given sizes along one dimension.", Example: viewExample + ".split(1, [1, 2])"},
	api.Decl{Name: "fr.broadcastTo", Params: "t, shape", Func: (*Tensor).broadcastTo, Doc: "A view that repeats the tensor to fill a shape.", Example: "fr.arange(3).broadcastTo([2, 3])"},
	api.Decl{Name: "fr.squeeze", Params: "t, dim", Func: (*Tensor).squeeze, Doc: "A view without a dimension of size 1.", Example: "fr.ones([1, 3]).squeeze(0)"},
	api.Decl{Name: "fr.expandDims", Params: "t, dim", Func: (*Tensor).expandDims, Doc: "A view with a new dimension of size 1.", Example: "fr.ones([3]).expandDims(-1)"},
	api.Decl{Name: "fr.flatten", Params: "t", Func: (*Tensor).flatten, Doc: "A view with one dimension.", Example: viewExample + ".flatten()"},
	api.Decl{Name: "fr.startGrad", Params: "t", Func: (*Tensor).startGrad, Doc: "A view that requires grad.", Example: "const x = fr.ones([2]).startGrad(); (x * x).backward(); x.grad()"},
	api.Decl{Name: "fr.stopGrad", Params: "t", Func: (*Tensor).stopGrad, Doc: "A view that gradients do not pass through.", Example: `fr.variable("w", {shape: [2]}).stopGrad().requiresGrad`},
)

var _ = declare(
	api.Decl{Name: "fr.concat", Params: "tensors, dim", Func: (*Graph).concat, Doc: "A view of tensors side by side along one dimension.", Example: "fr.concat([fr.ones([2]), fr.zeros([1])], 0)"},
	api.Decl{Operator: "[]", Params: "t, index", Func: (*Tensor).index},
)

// viewable readies t for a view. As in fructose, that gives a variable without a layout the linear one.
func (t *Tensor) viewable() *Graph {
	if t.lazy() {
		return t.useAs("linear, for a view", func() *layout.Layout { return t.g.linear(t.dtype(), t.len()) })
	}
	return t.visible()
}

func (t *Tensor) transpose() *Tensor {
	rank := t.rank()
	if rank < 2 {
		fault.New("swaps the last two dimensions, but the shape is %s", show(t.shape())).Throw()
	}
	return t.permute(moved(rank, rank-2, rank-1))
}

// moved is the permutation that takes one dimension to another place.
func moved(rank, from, to int) []int {
	dims := make([]int, 0, rank)
	for d := range rank {
		if d != from {
			dims = append(dims, d)
		}
	}
	return slices.Insert(dims, to, from)
}

func (t *Tensor) permute(given []int) *Tensor {
	dims := make([]int, len(given))
	for i, d := range given {
		dims[i] = t.axis(d)
	}
	if len(dims) != t.rank() || len(slices.Compact(slices.Sorted(slices.Values(dims)))) != t.rank() {
		fault.New("%s must name each of the %d dimensions of %s once", show(given), t.rank(), show(t.shape())).Throw()
	}
	return t.viewable().tensor(t.view.Permute(dims)).derive(t, func(up *Tensor) *Tensor { return up.permute(inverse(dims)) })
}

func (t *Tensor) reshape(given []int) *Tensor {
	shape := slices.Clone(given)
	if open := slices.Index(shape, -1); open >= 0 {
		if shape[open] = 1; slices.Contains(shape, -1) {
			fault.New("only one size of %s may be -1", show(given)).Throw()
		}
		rest := checkShape(shape)
		if rest == 0 || t.len()%rest != 0 {
			fault.New("%s has %d elements, which do not divide into %s", show(t.shape()), t.len(), show(given)).Throw()
		}
		shape[open] = t.len() / rest
	}
	if n := checkShape(shape); n != t.len() {
		fault.New("%s has %d elements, but %s has %d", show(t.shape()), t.len(), show(shape), n).Throw()
	}
	return t.viewable().tensor(t.view.Reshape(shape...)).derive(t, func(up *Tensor) *Tensor { return up.reshape(t.shape()) })
}

func (t *Tensor) flatten() *Tensor { return t.reshape([]int{t.len()}) }

func (t *Tensor) squeeze(dim int) *Tensor {
	d := t.axis(dim)
	if size := t.shape()[d]; size != 1 {
		fault.New("dimension %d of %s has size %d, not 1", dim, show(t.shape()), size).Throw()
	}
	return t.reshape(slices.Delete(slices.Clone(t.shape()), d, d+1))
}

func (t *Tensor) expandDims(dim int) *Tensor {
	return t.reshape(slices.Insert(slices.Clone(t.shape()), axis(dim, t.rank()+1, t.shape()), 1))
}

func (t *Tensor) slice(dim, begin, end int) *Tensor {
	d := t.axis(dim)
	if size := t.shape()[d]; begin < 0 || begin > end || end > size {
		fault.New("[%d, %d) is not within dimension %d of %s, which has size %d", begin, end, dim, show(t.shape()), size).Throw()
	}
	return t.viewable().tensor(t.view.Slice(d, begin, end)).deriveSlice(t, d, begin)
}

func (t *Tensor) split(dim int, sizes []int) []*Tensor {
	total := 0
	for _, size := range sizes {
		total += atLeast("each size", size, 0)
	}
	if size := t.shape()[t.axis(dim)]; total != size {
		fault.New("the sizes %s add up to %d, but dimension %d of %s has size %d", show(sizes), total, dim, show(t.shape()), size).Throw()
	}
	parts, begin := make([]*Tensor, len(sizes)), 0
	for i, size := range sizes {
		parts[i], begin = t.slice(dim, begin, begin+size), begin+size
	}
	return parts
}

func (g *Graph) concat(tensors []*Tensor, dim int) *Tensor {
	if len(tensors) == 0 {
		fault.New("needs at least one tensor").Throw()
	}
	first := tensors[0]
	d, views := first.axis(dim), make([]ipu.View, len(tensors))
	for i, t := range tensors {
		t.viewable()
		requireSameDType(first, t)
		if t.rank() != first.rank() || !slices.Equal(t.shape()[:d], first.shape()[:d]) || !slices.Equal(t.shape()[d+1:], first.shape()[d+1:]) {
			t.blame(fault.New("the shapes %s and %s may differ only in dimension %d", show(first.shape()), show(t.shape()), dim)).Throw()
		}
		views[i] = t.view
	}
	out, end := g.tensor(ipu.Concat(views, d)), 0
	checkShape(out.shape())
	for _, t := range tensors {
		begin := end
		end += t.shape()[d]
		out.derive(t, func(up *Tensor) *Tensor { return up.slice(d, begin, begin+t.shape()[d]) })
	}
	return out
}

func (t *Tensor) broadcastTo(shape []int) *Tensor {
	checkShape(shape)
	t.requireBroadcastsTo(shape)
	return t.viewable().tensor(t.view.Broadcast(slices.Clone(shape))).derive(t, unchanged)
}

func (t *Tensor) startGrad() *Tensor {
	t.requireFloat()
	out := t.stopGrad().derive(t, unchanged)
	out.requiresGrad = true
	return out
}

func (t *Tensor) stopGrad() *Tensor { return t.viewable().tensor(t.view) }

// rowIndex is a number or a scalar tensor.
type rowIndex struct {
	api.Union
	Number *int
	Tensor *Tensor
}

func (t *Tensor) index(i rowIndex) *Tensor {
	if t.rank() == 0 {
		fault.New("a scalar cannot be indexed").WithFix("use item() for its value").Throw()
	}
	if i.Tensor != nil {
		return t.dynamicSlice(i.Tensor)
	}
	row := t.row(*i.Number)
	return t.slice(0, row, row+1).squeeze(0)
}

// row resolves a number that indexes the first dimension.
func (t *Tensor) row(index int) int {
	if index < 0 || index >= t.shape()[0] {
		fault.New("index %d is out of range for %s: it must be at least 0 and less than %d", index, show(t.shape()), t.shape()[0]).Throw()
	}
	return index
}

// asRows sees a view as a matrix whose rows are its last dimension.
func asRows(view ipu.View) ipu.View {
	last := len(view.Shape) - 1
	return view.Reshape(host.Count(view.Shape[:last]), view.Shape[last])
}
