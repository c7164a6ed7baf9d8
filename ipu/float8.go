package ipu

import (
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

// NoFloat8Arithmetic is the error for computing with an FP8 type.
func NoFloat8Arithmetic(t dtype.Type) *fault.Error {
	return fault.New("an IPU has no arithmetic in %s: it only stores it, converts it, and takes it in matMul and conv",
		t.Unscaled()).
		WithFix(`compute in float16, and convert with astype("float16") and astype(%q)`, t.Unscaled())
}

// requireInstructions refuses a set that no tile could run, whichever op made it.
func (cs *ComputeSet) requireInstructions() {
	if cs.Exact || cs.TakesFloat8 {
		return
	}
	for _, fields := range [...][]views.View{cs.Reads, cs.Writes} {
		for _, field := range fields {
			if field.DType.IsFloat8() {
				NoFloat8Arithmetic(field.DType).Throw()
			}
		}
	}
}
