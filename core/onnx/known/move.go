package known

import (
	"slices"

	"frepl/core/host"
)

// Strides is the distance between neighbours along each dimension of a row-major array.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	for dim := range shape {
		strides[dim] = host.Count(shape[dim+1:])
	}
	return strides
}

// strided copies out the elements that a view with the given start and strides would show.
func (a *Array) strided(shape []int, offset int, strides []int) *Array {
	out, index := New(a.Type, shape), make([]int, len(shape))
	for i := range out.Words {
		out.Words[i] = a.Words[offset]
		for dim := len(shape) - 1; dim >= 0; dim-- {
			index[dim]++
			offset += strides[dim]
			if index[dim] < shape[dim] {
				break
			}
			offset -= shape[dim] * strides[dim]
			index[dim] = 0
		}
	}
	return out
}

// Reshape shares the elements with a.
func (a *Array) Reshape(shape []int) *Array {
	return &Array{Shape: shape, Type: a.Type, Words: a.Words}
}

// Permute makes dimension i of the result from dimension dims[i].
func (a *Array) Permute(dims []int) *Array {
	return a.strided(Permuted(a.Shape, dims), 0, Permuted(Strides(a.Shape), dims))
}

// Permuted is the list whose item i is list[dims[i]].
func Permuted(list, dims []int) []int {
	out := make([]int, len(dims))
	for i, dim := range dims {
		out[i] = list[dim]
	}
	return out
}

// Slice takes count elements along a dimension. The step may be negative.
func (a *Array) Slice(dim, begin, count, step int) *Array {
	shape, strides := slices.Clone(a.Shape), Strides(a.Shape)
	offset := begin * strides[dim]
	shape[dim] = count
	strides[dim] *= step
	return a.strided(shape, offset, strides)
}

// Broadcast repeats the array to fill a shape.
func (a *Array) Broadcast(shape []int) *Array {
	if slices.Equal(a.Shape, shape) {
		return a
	}
	strides, added := make([]int, len(shape)), len(shape)-len(a.Shape)
	for dim, stride := range Strides(a.Shape) {
		if a.Shape[dim] != 1 {
			strides[added+dim] = stride
		}
	}
	return a.strided(shape, 0, strides)
}

// Concat joins arrays along a dimension, into the given shape.
func Concat(parts []*Array, dim int, shape []int) *Array {
	out := &Array{Shape: shape, Type: parts[0].Type, Words: make([]int64, 0, host.Count(shape))}
	for row := 0; len(out.Words) < cap(out.Words); row++ {
		for _, part := range parts {
			length := host.Count(part.Shape[dim:])
			out.Words = append(out.Words, part.Words[row*length:][:length]...)
		}
	}
	return out
}

// Gather picks along a dimension, as NumPy's take does. The result has the given shape.
func (a *Array) Gather(dim int, indices *Array, shape []int) *Array {
	out := &Array{Shape: shape, Type: a.Type, Words: make([]int64, 0, host.Count(shape))}
	inner := host.Count(a.Shape[dim+1:])
	for row := 0; len(out.Words) < cap(out.Words); row++ {
		for _, index := range indices.Words {
			out.Words = append(out.Words, a.Words[(row*a.Shape[dim]+int(index))*inner:][:inner]...)
		}
	}
	return out
}

// TakeAlong picks from each row of the last dimension, by the same row of indices.
func (a *Array) TakeAlong(indices *Array) *Array {
	out, last := New(a.Type, indices.Shape), len(a.Shape)-1
	for i, index := range indices.Words {
		out.Words[i] = a.Words[i/indices.Shape[last]*a.Shape[last]+int(index)]
	}
	return out
}

// Select is a where the condition holds and b elsewhere. All three broadcast to shape.
func Select(condition, a, b *Array, shape []int) *Array {
	condition, a, b = condition.Broadcast(shape), a.Broadcast(shape), b.Broadcast(shape)
	out := New(a.Type, shape)
	for i, holds := range condition.Words {
		out.Words[i] = b.Words[i]
		if holds != 0 {
			out.Words[i] = a.Words[i]
		}
	}
	return out
}
