package network

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/internal/fault"
)

// SliceSettings takes every Step-th element from Begin, along Dim. The result's shape says how many.
type SliceSettings struct{ Dim, Begin, Step int }

// IsView reports whether the op costs no step.
func (op *Op) IsView() bool {
	return slices.Contains([]string{"reshape", "permute", "slice", "flip", "concat", "broadcastTo", "same"}, op.Name)
}

// ViewsStored reports whether v is a tensor of the file, or a view of one.
func (v *Value) ViewsStored() bool {
	return v.Stored != nil || v.maker != nil && v.maker.IsView() && v.maker.Inputs[0].ViewsStored()
}

// madeBy is the op that made v, if it has that name.
func (v *Value) madeBy(name string) *Op {
	if v == nil || v.maker == nil || v.maker.Name != name {
		return nil
	}
	return v.maker
}

// madeHereBy is madeBy within the present module. Views are not merged across modules, or the first of several
// equal modules would differ from the rest.
func (v *Value) madeHereBy(name string) *Op {
	op := v.madeBy(name)
	if op == nil || !format.Within(op.Origin.Module, v.net.Origin.Module) {
		return nil
	}
	return op
}

// Reshape keeps the row-major order of the elements.
func (v *Value) Reshape(shape ...int) *Value {
	if format.CheckShape(shape) != v.Len() {
		fault.New("%s cannot be reshaped to %s", v, host.FormatShape(shape)).Throw()
	}
	switch {
	case slices.Equal(shape, v.Shape):
		return v
	case v.Known != nil && len(v.Known.Words) == 1:
		return v.net.repeated(v.Known.Reshape(nil), shape)
	case v.Known != nil && len(v.Known.Words) == v.Len(), v.net.folds(shape, v):
		return v.net.Constant(v.dense().Reshape(shape))
	case v.madeHereBy("reshape") != nil:
		return v.maker.Inputs[0].Reshape(shape...)
	}
	// The dynamo exporter transposes attention's keys as a stack of matrices, between two reshapes.
	if stack := v.transposeOf(); stack.madeHereBy("reshape") != nil && len(shape) > 2 {
		original := stack.maker.Inputs[0]
		if slices.Equal(original.Shape, swapLast(shape)) && slices.Equal(shape[len(shape)-2:], v.Shape[v.Rank()-2:]) {
			return original.Transpose()
		}
	}
	return v.net.add("reshape", nil, v.Type, shape, v)
}

// Unsqueeze adds a dimension of size 1.
func (v *Value) Unsqueeze(dim int) *Value {
	return v.Reshape(slices.Insert(slices.Clone(v.Shape), dim, 1)...)
}

// Squeeze takes away a dimension of size 1.
func (v *Value) Squeeze(dim int) *Value {
	return v.Reshape(slices.Delete(slices.Clone(v.Shape), dim, dim+1)...)
}

// Along is a vector, shaped to broadcast along one dimension of a tensor of the given rank.
func (v *Value) Along(dim, rank int) *Value {
	return v.Reshape(append([]int{v.Len()}, slices.Repeat([]int{1}, rank-dim-1)...)...)
}

// Upto is the numbers from 0 to count − 1.
func Upto(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func swapLast(list []int) []int {
	last := len(list) - 1
	return append(slices.Clone(list[:last-1]), list[last], list[last-1])
}

// Permute makes dimension i of the result from dimension dims[i].
func (v *Value) Permute(dims ...int) *Value {
	if !slices.Equal(slices.Sorted(slices.Values(dims)), Upto(v.Rank())) {
		fault.New("%s must name each dimension of %s once", host.FormatShape(dims), v).Throw()
	}
	shape := known.Permuted(v.Shape, dims)
	if slices.IsSorted(dims) {
		return v
	}
	if _, ok := knownShape(v); ok {
		return v.net.repeated(v.Known.Permute(dims), shape)
	}
	if earlier := v.madeHereBy("permute"); earlier != nil {
		return earlier.Inputs[0].Permute(known.Permuted(earlier.Settings.([]int), dims)...)
	}
	return v.net.add("permute", dims, v.Type, shape, v)
}

// Transpose swaps the last two dimensions.
func (v *Value) Transpose() *Value { return v.Permute(swapLast(Upto(v.Rank()))...) }

// transposeOf is the tensor that v is the transpose of, or nil.
func (v *Value) transposeOf() *Value {
	if op := v.madeBy("permute"); op != nil && slices.Equal(op.Settings.([]int), swapLast(Upto(v.Rank()))) {
		return op.Inputs[0]
	}
	return nil
}

// MoveDim takes one dimension to another place.
func (v *Value) MoveDim(from, to int) *Value {
	others := slices.Delete(Upto(v.Rank()), from, from+1)
	return v.Permute(slices.Insert(others, to, from)...)
}

// Slice is the elements from begin up to end along a dimension.
func (v *Value) Slice(dim, begin, end int) *Value { return v.Strided(dim, begin, end-begin, 1) }

// Strided is count elements along a dimension, a step apart. The step may be negative.
func (v *Value) Strided(dim, begin, count, step int) *Value {
	if count <= 1 {
		step = 1
	}
	last, size := begin+(count-1)*step, v.Shape[dim]
	if count < 0 || count > 0 && (min(begin, last) < 0 || max(begin, last) >= size) {
		fault.New("the elements %d to %d are not within axis %d of %s", begin, last, dim, v).Throw()
	}
	if count == 0 {
		begin = 0
	}
	shape := With(v.Shape, dim, count)
	switch {
	case count == size && step == 1:
		return v
	case v.Known != nil && v.Known.Shape[dim] == 1 && count > 0:
		return v.net.repeated(v.Known, shape)
	case v.Known != nil && v.net.mayCompute(host.Count(With(v.Known.Shape, dim, count))):
		return v.net.repeated(v.Known.Slice(dim, begin, count, step), shape)
	case step < 0:
		return v.net.add("flip", dim, v.Type, shape, v.Strided(dim, last, count, -step))
	}
	return v.net.add("slice", SliceSettings{Dim: dim, Begin: begin, Step: step}, v.Type, shape, v)
}

// Flip reverses a dimension.
func (v *Value) Flip(dim int) *Value { return v.Strided(dim, v.Shape[dim]-1, v.Shape[dim], -1) }

// Index is one position along a dimension, without that dimension.
func (v *Value) Index(dim, index int) *Value { return v.Slice(dim, index, index+1).Squeeze(dim) }

// Broadcast repeats v to fill a shape.
func (v *Value) Broadcast(shape ...int) *Value {
	switch {
	case !slices.Equal(BroadcastShape(v.Shape, shape), shape):
		fault.New("%s does not broadcast to %s", v, host.FormatShape(shape)).Throw()
	case slices.Equal(v.Shape, shape):
		return v
	case v.Known != nil:
		return v.net.repeated(v.Known, shape)
	}
	return v.net.add("broadcastTo", nil, v.Type, shape, v)
}

// Repeated is the tensor that v is a broadcast of, with v's rank, or nil.
func (v *Value) Repeated() *Value {
	source := v.operandOf("broadcastTo")
	if source == nil {
		return nil
	}
	return source.Reshape(append(slices.Repeat([]int{1}, v.Rank()-source.Rank()), source.Shape...)...)
}

// Concat joins tensors along a dimension.
func Concat(dim int, parts ...*Value) *Value {
	first := parts[0]
	requireSameType(first, parts...)
	shape := With(first.Shape, dim, 0)
	var filled []*Value
	for _, part := range parts {
		if part.Rank() == 1 && part.Len() == 0 { // PyTorch joins an empty list to anything
			continue
		}
		if part.Rank() != first.Rank() || !slices.Equal(With(part.Shape, dim, 0), With(shape, dim, 0)) {
			fault.New("%s and %s may differ only in axis %d", first, part, dim).Throw()
		}
		if part.Shape[dim] > 0 {
			shape[dim] += part.Shape[dim]
			filled = append(filled, part)
		}
	}
	switch {
	case len(filled) == 0:
		return first
	case len(filled) == 1:
		return filled[0]
	case !first.net.folds(shape, filled...):
		return first.net.add("concat", dim, first.Type, shape, filled...)
	}
	arrays := make([]*known.Array, len(filled))
	for i, part := range filled {
		arrays[i] = part.dense()
	}
	return first.net.Constant(known.Concat(arrays, dim, shape))
}

// Pad adds elements of one value before and after v along a dimension.
func (v *Value) Pad(dim, before, after int, value *Value) *Value {
	if before == 0 && after == 0 {
		return v
	}
	return Concat(dim, value.Broadcast(With(v.Shape, dim, before)...), v, value.Broadcast(With(v.Shape, dim, after)...))
}
