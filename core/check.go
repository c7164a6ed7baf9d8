package core

import (
	"math"
	"slices"
	"strconv"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Limits on a tensor. The host's memory is the tighter bound, except with --no-run.
const (
	MaxRank     = 16
	MaxElements = 1 << 36
)

var (
	show  = host.FormatShape
	quote = strconv.Quote
)

func atLeast(name string, n, least int) int {
	if n < least {
		fault.New("%s must be at least %d, not %d", name, least, n).Throw()
	}
	return n
}

// checkShape returns the number of elements.
func checkShape(shape []int) int {
	if len(shape) > MaxRank {
		fault.New("a tensor can have at most %d dimensions, not %d", MaxRank, len(shape)).Throw()
	}
	n := 1 // of the other dimensions, if one is empty
	for _, size := range shape {
		if size < 0 {
			fault.New("the shape %s has a negative size", show(shape)).Throw()
		}
		if size > MaxElements/n {
			fault.New("the shape %s is past the limit of %d elements", show(shape), MaxElements).Throw()
		}
		n *= max(size, 1)
	}
	return host.Count(shape)
}

// checkSize is checkShape for a tensor that has its own data, which the host must be able to hold.
func (g *Graph) checkSize(shape []int) int {
	n := checkShape(shape)
	if !g.config.NoRun {
		g.device.CheckSize(n * g.Target.Replicas)
	}
	return n
}

// axis resolves a dimension that may count from the end.
func axis(dim, rank int, of []int) int {
	if dim < -rank || dim >= rank {
		if rank == 0 {
			fault.New("a scalar has no dimension %d", dim).Throw()
		}
		fault.New("there is no dimension %d for the shape %s: use %d to %d", dim, show(of), -rank, rank-1).Throw()
	}
	return (dim + rank) % rank
}

func (t *Tensor) axis(dim int) int { return axis(dim, t.rank(), t.shape()) }

func (t *Tensor) requireFloat() {
	if !t.dtype().IsFloat() {
		t.blame(fault.New("needs float32 or float16, but %s is %s", t.label("the tensor"), t.dtype())).WithFix(`convert it with astype("float32")`).Throw()
	}
}

func (t *Tensor) requireNumeric() {
	if t.dtype() == dtype.Bool {
		t.blame(fault.New("needs numbers, but %s is bool", t.label("the tensor"))).WithFix(`convert it with astype("float32") or astype("int32")`).Throw()
	}
}

func (t *Tensor) requireBool(role string) {
	if t.dtype() != dtype.Bool {
		t.blame(fault.New("needs bool, but %s is %s", t.label(role), t.dtype())).WithFix(`compare it, as in fr.ne(t, 0), or use astype("bool")`).Throw()
	}
}

func (t *Tensor) requireIndices(role string) {
	if t.dtype() != dtype.Uint32 && t.dtype() != dtype.Int32 {
		t.blame(fault.New("%s must be uint32 or int32, not %s", t.label(role), t.dtype())).WithFix(`convert with astype("uint32")`).Throw()
	}
}

func (t *Tensor) requireRank(role string, rank int) {
	if t.rank() != rank {
		t.blame(fault.New("%s must have rank %d, but its shape is %s", t.label(role), rank, show(t.shape()))).Throw()
	}
}

func (t *Tensor) requireRows() {
	if t.rank() == 0 {
		fault.New("works on the last dimension, and a scalar has none").WithFix("give it one with reshape([1])").Throw()
	}
}

func (t *Tensor) requireShape(role string, shape []int) {
	if !slices.Equal(t.shape(), shape) {
		t.blame(fault.New("%s must have the shape %s, not %s", t.label(role), show(shape), show(t.shape()))).Throw()
	}
}

func requireSameDType(a, b *Tensor) {
	if a.dtype() != b.dtype() {
		b.blame(a.blame(fault.New("%s is %s and %s is %s, but their dtypes must be equal", a.label("one operand"), a.dtype(), b.label("the other"), b.dtype()))).
			WithFix("convert one with astype(%q)", a.dtype()).Throw()
	}
}

// broadcastShape is the shape that the tensors broadcast to, as in NumPy.
func broadcastShape(tensors []*Tensor) []int {
	shape := tensors[0].shape()
	for _, t := range tensors[1:] {
		long, short := shape, t.shape()
		if len(short) == 0 || slices.Equal(long, short) {
			continue
		}
		if len(long) < len(short) {
			long, short = short, long
		}
		joint := slices.Clone(long)
		for d, size := range short {
			if at := &joint[d+len(long)-len(short)]; *at == 1 {
				*at = size
			} else if size != 1 && size != *at {
				t.blame(tensors[0].blame(fault.New("the shapes %s and %s do not broadcast: counted from the end, sizes must be equal or 1, but %d meets %d",
					show(shape), show(t.shape()), *at, size))).Throw()
			}
		}
		shape = joint
	}
	return shape
}

// requireBroadcastsTo fails unless t can be repeated to fill a shape.
func (t *Tensor) requireBroadcastsTo(shape []int) {
	fits := t.rank() <= len(shape)
	for d, size := range t.shape() {
		fits = fits && (size == 1 || size == shape[d+len(shape)-t.rank()])
	}
	if !fits {
		t.blame(fault.New("the shape %s does not broadcast to %s", show(t.shape()), show(shape))).Throw()
	}
}

// checkIndices is the device error for an index out of range.
func checkIndices(indices []uint32, t dtype.Type, bound int) {
	for _, word := range indices {
		if int(word) < min(bound, math.MaxInt32) {
			continue
		}
		if index := int(t.Number(word)); index < 0 || index >= bound {
			fault.New("index %d is out of range: it must be at least 0 and less than %d", index, bound).Throw()
		}
	}
}
