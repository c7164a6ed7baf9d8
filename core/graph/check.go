package graph

import (
	"math"
	"slices"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Limits on a tensor. The host's memory is the tighter bound, except with --no-run.
const (
	MaxRank     = 16
	MaxElements = 1 << 36
)

// AtLeast returns n. It fails if n is too small.
func AtLeast(name string, n, least int) int {
	if n < least {
		fault.New("%s must be at least %d, not %d", name, least, n).Throw()
	}
	return n
}

// CheckShape returns the number of elements.
func CheckShape(shape []int) int {
	if len(shape) > MaxRank {
		fault.New("a tensor can have at most %d dimensions, not %d", MaxRank, len(shape)).Throw()
	}
	n := 1 // of the other dimensions, if one is empty
	for _, size := range shape {
		if size < 0 {
			fault.New("the shape %s has a negative size", host.FormatShape(shape)).Throw()
		}
		if size > MaxElements/n {
			fault.New("the shape %s is past the limit of %d elements", host.FormatShape(shape), MaxElements).Throw()
		}
		n *= max(size, 1)
	}
	return host.Count(shape)
}

// CheckSize is CheckShape for a tensor that has its own data, which the host must be able to hold.
func (g *Graph) CheckSize(shape []int) int {
	n := CheckShape(shape)
	if !g.Session.NoRun {
		g.Device.CheckSize(n * g.Target.Replicas)
	}
	return n
}

// Axis resolves a dimension that may count from the end.
func Axis(dim, rank int, of []int) int {
	if dim < -rank || dim >= rank {
		if rank == 0 {
			fault.New("a scalar has no dimension %d", dim).Throw()
		}
		fault.New("there is no dimension %d for the shape %s: use %d to %d",
			dim, host.FormatShape(of), -rank, rank-1).Throw()
	}
	return (dim + rank) % rank
}

func (t *Tensor) Axis(dim int) int { return Axis(dim, t.Rank(), t.Shape()) }

func (t *Tensor) RequireFloat() {
	t.RefuseFloat8()
	if !t.DType().IsFloat() {
		t.Blame(fault.New("needs float32 or float16, but %s is %s", t.Label("the tensor"), t.DType())).
			WithFix(`convert it with astype("float32")`).Throw()
	}
}

func (t *Tensor) RequireNumeric() {
	t.RefuseFloat8()
	if t.DType() == dtype.Bool {
		t.Blame(fault.New("needs numbers, but %s is bool", t.Label("the tensor"))).
			WithFix(`convert it with astype("float32") or astype("int32")`).Throw()
	}
}

func (t *Tensor) RequireBool(role string) {
	if t.DType() != dtype.Bool {
		t.Blame(fault.New("needs bool, but %s is %s", t.Label(role), t.DType())).
			WithFix(`compare it, as in fr.ne(t, 0), or use astype("bool")`).Throw()
	}
}

func (t *Tensor) RequireIndices(role string) {
	if t.DType() != dtype.Uint32 && t.DType() != dtype.Int32 {
		t.Blame(fault.New("%s must be uint32 or int32, not %s", t.Label(role), t.DType())).
			WithFix(`convert with astype("uint32")`).Throw()
	}
}

func (t *Tensor) RequireRank(role string, rank int) {
	if t.Rank() != rank {
		t.Blame(fault.New("%s must have rank %d, but its shape is %s",
			t.Label(role), rank, host.FormatShape(t.Shape()))).Throw()
	}
}

// RequireRows fails for a scalar, which has no last dimension to work on.
func (t *Tensor) RequireRows() {
	if t.Rank() == 0 {
		fault.New("works on the last dimension, and a scalar has none").WithFix("give it one with reshape([1])").Throw()
	}
}

func (t *Tensor) RequireShape(role string, shape []int) {
	if !slices.Equal(t.Shape(), shape) {
		t.Blame(fault.New("%s must have the shape %s, not %s",
			t.Label(role), host.FormatShape(shape), host.FormatShape(t.Shape()))).Throw()
	}
}

func RequireSameDType(a, b *Tensor) {
	if a.DType() != b.DType() {
		b.Blame(a.Blame(fault.New("%s is %s and %s is %s, but their dtypes must be equal",
			a.Label("one operand"), a.DType(), b.Label("the other"), b.DType()))).
			WithFix("convert one with astype(%q)", a.DType()).Throw()
	}
}

// BroadcastShape is the shape that the tensors broadcast to, as in NumPy.
func BroadcastShape(tensors []*Tensor) []int {
	shape := tensors[0].Shape()
	for _, t := range tensors[1:] {
		var problem *fault.Error
		if shape, problem = JointShape(shape, t.Shape()); problem != nil {
			t.Blame(tensors[0].Blame(problem)).Throw()
		}
	}
	return shape
}

// JointShape is the shape that two shapes broadcast to, or else why there is none.
func JointShape(a, b []int) ([]int, *fault.Error) {
	if len(b) == 0 || slices.Equal(a, b) {
		return a, nil
	}
	long, short := a, b
	if len(a) < len(b) {
		long, short = b, a
	}
	joint := slices.Clone(long)
	for d, size := range short {
		if at := &joint[d+len(long)-len(short)]; *at == 1 {
			*at = size
		} else if size != 1 && size != *at {
			return nil, fault.New("the shapes %s and %s do not broadcast: "+
				"counted from the end, sizes must be equal or 1, but %d meets %d",
				host.FormatShape(a), host.FormatShape(b), *at, size)
		}
	}
	return joint, nil
}

// RequireBroadcastsTo fails unless t can be repeated to fill a shape.
func (t *Tensor) RequireBroadcastsTo(shape []int) {
	fits := t.Rank() <= len(shape)
	for d, size := range t.Shape() {
		fits = fits && (size == 1 || size == shape[d+len(shape)-t.Rank()])
	}
	if !fits {
		t.Blame(fault.New("the shape %s does not broadcast to %s",
			host.FormatShape(t.Shape()), host.FormatShape(shape))).Throw()
	}
}

// CheckIndices is the device error for an index out of range.
func CheckIndices(indices []uint32, t dtype.Type, bound int) {
	for _, word := range indices {
		if int(word) < min(bound, math.MaxInt32) {
			continue
		}
		if index := int(t.Number(word)); index < 0 || index >= bound {
			fault.New("index %d is out of range: it must be at least 0 and less than %d", index, bound).Throw()
		}
	}
}

// CheckTile returns the index. It fails if there is no such tile.
func (g *Graph) CheckTile(index int) int {
	if n := g.Target.Tiles; index < 0 || index >= n {
		fault.New("there is no tile %d: there are %d, from 0 to %d", index, n, n-1).Throw()
	}
	return index
}

// Caught is fault.Catch for callers that want an error.
func Caught(f func()) error {
	if thrown := fault.Catch(f); thrown != nil {
		return thrown
	}
	return nil
}

func RequireFinite(name string, x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		fault.New("%s must be a finite number, not %v", name, x).Throw()
	}
}
