package ops

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
)

func einsumDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.einsum", Params: "equation, ...tensors", Func: Einsum,
		Doc: "Products and sums by labelled dimensions, as in NumPy and PyTorch. " +
			"The operands are taken from left to right, each pair as one matMul where it can be.",
		Example: `fr.einsum("bij,jk->bik", fr.ones([2, 3, 4]), fr.ones([4, 5]))`,
	}}
}

// labelled is a tensor with a label for each dimension.
type labelled struct {
	tensor *graph.Tensor
	labels []label
}

func Einsum(text string, operands ...*graph.Tensor) *graph.Tensor {
	e := parseEquation(text, operands)
	var result labelled
	for i, t := range operands {
		t.RequireVisible()
		t.RequireNumeric()
		graph.RequireSameDType(operands[0], t)
		next := e.simplify(labelled{CastIfNeeded(t, SumDType(t.DType())), e.inputs[i]})
		wanted := slices.Concat(e.output, slices.Concat(e.inputs[i+1:]...))
		next = e.sumOut(next, slices.Concat(wanted, result.labels))
		if i > 0 {
			next = e.contract(e.sumOut(result, slices.Concat(wanted, next.labels)), next, wanted)
		}
		result = next
	}
	return arranged(result, e.output, e.shapeOf(e.output))
}

// arranged puts the dimensions in the order of some labels, and reshapes that. It makes no view that is
// not needed, because a view would choose a variable's layout before the matMul can.
func arranged(x labelled, order []label, shape []int) *graph.Tensor {
	t, dims := x.tensor, make([]int, len(order))
	for i, l := range order {
		dims[i] = slices.Index(x.labels, l)
	}
	if !slices.IsSorted(dims) {
		t = Permute(t, dims)
	}
	if !slices.Equal(t.Shape(), shape) {
		t = Reshape(t, shape)
	}
	return t
}

// partition separates the labels that are among some others from those that are not.
func partition(labels, others []label) (among, rest []label) {
	for _, l := range labels {
		if slices.Contains(others, l) {
			among = append(among, l)
		} else {
			rest = append(rest, l)
		}
	}
	return among, rest
}

// simplify drops the dimensions that only broadcast, and takes the diagonal where a label is repeated.
func (e equation) simplify(x labelled) labelled {
	t, labels := x.tensor, slices.Clone(x.labels)
	for d := len(labels) - 1; d >= 0; d-- {
		size, first := t.Shape()[d], slices.Index(labels, labels[d])
		switch {
		case size != e.sizes[labels[d]]:
			t = Squeeze(t, d)
		case first < d:
			t = Permute(t, moveDim(t.Rank(), d, first+1))
			t = Reshape(t, slices.Replace(slices.Clone(t.Shape()), first, first+2, size*size))
			t = SliceStep(t, first, 0, size*size, size+1)
		default:
			continue
		}
		labels = slices.Delete(labels, d, d+1)
	}
	return labelled{t, labels}
}

// sumOut sums over the labels that are not wanted.
func (e equation) sumOut(x labelled, wanted []label) labelled {
	kept, summed := partition(x.labels, wanted)
	if summed == nil {
		return x
	}
	var dims []int
	for _, l := range summed {
		dims = append(dims, slices.Index(x.labels, l))
	}
	return labelled{Reshape(Sum(x.tensor, dims), e.shapeOf(kept)), kept}
}

// contract multiplies two operands, and sums over the labels that they share and that are not wanted later.
func (e equation) contract(a, b labelled, wanted []label) labelled {
	shared, rows := partition(a.labels, b.labels)
	_, cols := partition(b.labels, a.labels)
	batch, inner := partition(shared, wanted)
	count := func(labels []label) int { return host.Count(e.shapeOf(labels)) }
	m, k, n := count(rows), count(inner), count(cols)
	left := arranged(a, slices.Concat(batch, rows, inner), append(e.shapeOf(batch), m, k))
	right := arranged(b, slices.Concat(batch, inner, cols), append(e.shapeOf(batch), k, n))
	var product *graph.Tensor
	switch {
	case k == 1:
		product = Mul(left, right)
	case left.DType().IsFloat():
		product = MatMul(left, right, MatMulOptions{})
	default: // the matrix unit has no integers
		product = Sum(Mul(ExpandDims(left, -1), ExpandDims(right, -3)), []int{len(batch) + 1})
	}
	labels := slices.Concat(batch, rows, cols)
	return labelled{Reshape(product, e.shapeOf(labels)), labels}
}
