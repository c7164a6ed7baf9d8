package views

import "frepl/ipu/key"

// Step keeps every step-th element of one dimension, starting with the first.
func (v View) Step(dim, step int) View {
	out := v.withOwnDims()
	out.Shape[dim] = (v.Shape[dim] + step - 1) / step
	if out.Shape[dim] > 1 {
		out.strides[dim] *= step
	}
	return out
}

// Reverse lists one dimension from its end to its start.
func (v View) Reverse(dim int) View {
	if v.Shape[dim] < 2 || v.Len() == 0 {
		return v
	}
	return dense(&reversal{wrap(v), v.Shape[dim], denseStrides(v.Shape)[dim]}, v.DType, v.Shape).simplified()
}

// reversal is a view with one dimension reversed. It is a source of its own because strides are never negative.
type reversal struct {
	wrapper
	size int // of that dimension
	slab int // elements for each index of it, within one index of the dimensions before it
}

func (r *reversal) form(k key.Key) key.Key { return r.from.form(k.Text("reverse").Int(r.size, r.slab)) }

func (r *reversal) runs(start, stride, count int, visit visitRun) {
	if stride != 1 {
		runsOneByOne(r, start, stride, count, visit)
		return
	}
	for count > 0 {
		index := start / r.slab % r.size
		n := min(count, r.slab-start%r.slab)
		r.from.runsOf(start+(r.size-1-2*index)*r.slab, n, visit)
		start, count = start+n, count-n
	}
}
