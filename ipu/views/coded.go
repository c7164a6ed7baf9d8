package views

import (
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// Kernels compute on words, so a window on a variable that is held as codes goes through scratch memory.
// Only the window is converted, and in the order of memory, where the runs are longest.

// codingGrain is the least number of elements worth converting on another thread.
const codingGrain = 32 << 10

// decoded gives a window's elements as words. An element that a broadcast repeats is there once.
func (v View) decoded(array dtype.Array, host Assembler) kernel.Strided {
	if v.Len() == 0 {
		return Packed(nil, v.Shape)
	}
	// Converting a few elements that are not wanted is quicker than stepping over them.
	const worthSpanning = 2
	footprint := v.Footprint()
	if span := v.lastOffset() - v.offset + 1; span <= worthSpanning*footprint.Len() {
		words := host.Scratch(span)
		host.Pool().For(span, codingGrain, func(_, begin, end int) { array.Read(words[begin:end], v.offset+begin) })
		return kernel.Strided{Data: words, Shape: v.Shape, Strides: v.strides}
	}
	words := host.Scratch(footprint.Len())
	footprint.decode(words, array, host.Pool())
	return v.overFootprint(words)
}

// decode fills words with a window's elements in row-major order.
func (v View) decode(words []uint32, array dtype.Array, pool *kernel.Pool) {
	axes := v.axes(nil)
	if len(axes) != 2 || axes[1].stride != 1 {
		v.eachRunOf(words, pool, array.ReadRun)
		return
	}
	rows, cols := axes[0], axes[1].size
	pool.For(rows.size, 1+codingGrain/cols, func(_, begin, end int) {
		array.ReadRows(words[begin*cols:end*cols], v.offset+begin*rows.stride, cols, rows.stride)
	})
}

// encode sets a window's elements from words in row-major order.
func (v View) encode(array dtype.Array, words []uint32, pool *kernel.Pool) {
	v.eachRunOf(words, pool, func(run []uint32, start, stride int) { array.WriteRun(start, stride, run) })
}

// InMemoryOrder gives the footprint of a window that repeats nothing, with its words in that order.
func (v View) InMemoryOrder(words []uint32, host Assembler) (View, []uint32) {
	if v.InnerStride() <= 1 {
		return v, words
	}
	ordered := host.Scratch(len(words))
	kernel.Copy(host.Pool(), v.overFootprint(ordered), Packed(words, v.Shape))
	return v.Footprint(), ordered
}

// overFootprint is v's window on an array that holds just its Footprint.
func (v View) overFootprint(words []uint32) kernel.Strided {
	strides, order, next := make([]int, len(v.Shape)), v.MemoryOrder(), 1
	for i := len(order) - 1; i >= 0; i-- {
		if d := order[i]; v.strides[d] != 0 {
			strides[d] = next
			next *= v.Shape[d]
		}
	}
	return kernel.Strided{Data: words, Shape: v.Shape, Strides: strides}
}

// eachRunOf visits a window's runs on all threads, each with its part of the window's row-major words.
func (v View) eachRunOf(words []uint32, pool *kernel.Pool, visit func(run []uint32, start, stride int)) {
	pool.For(len(words), codingGrain, func(_, begin, end int) {
		v.runsOf(begin, end-begin, func(_ *Variable, start, stride, count int) {
			visit(words[begin:][:count], start, stride)
			begin += count
		})
	})
}
