package ops

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu/views"
)

// folding turns a product whose leading dimensions broadcast into one that repeats neither operand. A dimension
// that only the left operand has joins its rows, and one that only the right has joins its columns.
type folding struct {
	left, right, result []int // the shapes, with equal ranks
	// The leading dimensions that both operands have, or only one.
	shared, leftOnly, rightOnly []int
}

// foldProduct checks the shapes of a · b, and sees a vector as a row on the left or a column on the right.
func foldProduct(a, b *graph.Tensor) folding {
	mismatch := func(format string, args ...any) *fault.Error {
		operands := []any{a.Label("a"), host.FormatShape(a.Shape()), b.Label("b"), host.FormatShape(b.Shape())}
		return b.Blame(a.Blame(fault.New("%s is %s and %s is %s, but "+format, append(operands, args...)...)))
	}
	if a.Rank() == 0 || b.Rank() == 0 {
		mismatch("both need at least one dimension").WithFix("multiply by a scalar with *").Throw()
	}
	rank, right := max(a.Rank(), b.Rank(), 2), b.Shape()
	if b.Rank() == 1 {
		right = []int{b.Len(), 1}
	}
	f := folding{left: withRank(a.Shape(), rank), right: withRank(right, rank)}
	rows, cols := rank-2, rank-1
	if f.left[cols] != f.right[rows] {
		err := mismatch("the inner sizes %d and %d must be equal", f.left[cols], f.right[rows])
		if b.Rank() > 1 && f.right[cols] == f.left[cols] {
			err = err.WithFix("%s.transpose() would fit", b.Label("b"))
		}
		err.Throw()
	}
	f.result = append(slices.Clone(f.left[:cols]), f.right[cols])
	for d := range rows {
		switch {
		case f.left[d] == f.right[d]:
			f.shared = append(f.shared, d)
		case f.right[d] == 1:
			f.leftOnly = append(f.leftOnly, d)
		case f.left[d] == 1:
			f.rightOnly, f.result[d] = append(f.rightOnly, d), f.right[d]
		default:
			mismatch("the dimensions before the last two must be equal or 1, and %d meets %d",
				f.left[d], f.right[d]).Throw()
		}
	}
	return f
}

// withRank puts dimensions of size 1 before a shape.
func withRank(shape []int, rank int) []int {
	return append(slices.Repeat([]int{1}, rank-len(shape)), shape...)
}

// arrangement sees a tensor as a batch of matrices: it takes a shape, is permuted, and takes another shape.
type arrangement struct{ shape, order, matrices []int }

// arrange lists the dimensions of a shape that make up the batch, the rows and the columns.
func arrange(shape, batch, rows, cols []int) arrangement {
	a := arrangement{shape: shape, order: slices.Concat(batch, rows, cols)}
	for _, dims := range [][]int{batch, rows, cols} {
		size := 1
		for _, d := range dims {
			size *= shape[d]
		}
		a.matrices = append(a.matrices, size)
	}
	return a
}

func (f folding) arrangements() (left, right, result arrangement) {
	rank := len(f.result)
	rows := append(slices.Clone(f.leftOnly), rank-2)
	cols := append(slices.Clone(f.rightOnly), rank-1)
	// An operand has size 1 in the dimensions that only the other has, so those may go anywhere.
	left = arrange(f.left, slices.Concat(f.shared, f.rightOnly), rows, []int{rank - 1})
	right = arrange(f.right, slices.Concat(f.shared, f.leftOnly), []int{rank - 2}, cols)
	return left, right, arrange(f.result, f.shared, rows, cols)
}

// resultShape leaves out the dimension that a vector was given.
func (f folding) resultShape(a, b *graph.Tensor) []int {
	rank := len(f.result)
	shape := slices.Clone(f.result[:rank-2])
	if a.Rank() > 1 {
		shape = append(shape, f.result[rank-2])
	}
	if b.Rank() > 1 {
		shape = append(shape, f.result[rank-1])
	}
	return shape
}

// apply is t as a batch of matrices.
func (a arrangement) apply(t *graph.Tensor) *graph.Tensor {
	return Reshape(Permute(Reshape(t, a.shape), a.order), a.matrices)
}

// undo gives a batch of matrices the tensor's order and shape.
func (a arrangement) undo(matrices views.View, shape []int) views.View {
	permuted := matrices.Reshape(lower.Permuted(a.shape, a.order)...)
	return permuted.Permute(lower.InversePermutation(a.order)).Reshape(shape...)
}
