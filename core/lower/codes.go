package lower

import (
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

// CodesOf is the array under a contiguous view, if the host holds it as codes. The view starts at its Offset.
// A kernel that converts them itself, a few at a time, needs no copy of the whole as words.
func CodesOf(f ipu.Frame, view views.View) (codes dtype.Array, isCoded bool) {
	if !view.Contiguous() || !f.IsCoded(view) {
		return dtype.Array{}, false
	}
	return f.Readable(view.Variable()), true
}

// OutputCodesOf is CodesOf for a view that the kernel fills. It must round what it writes.
func OutputCodesOf(f ipu.Frame, view views.View) (codes dtype.Array, isCoded bool) {
	if !view.Contiguous() || !f.IsCoded(view) {
		return dtype.Array{}, false
	}
	return f.Writable(view.Variable(), view.IsWhole()), true
}
