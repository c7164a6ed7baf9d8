package lower

import (
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// ElementwiseCodeBytes is derived from Poplar's report of a trivial add.
const ElementwiseCodeBytes = 140

// Codelets is the list for a compute set that has one codelet.
func Codelets(name string, t dtype.Type, codeBytes int) []ipu.Codelet {
	return []ipu.Codelet{{Name: name, Variant: t.Unscaled().String(), CodeBytes: codeBytes}}
}

// Code sizes, derived from Poplar's report of a float32 matmul.
const (
	AMPCodeBytes    = 860
	ReduceCodeBytes = 400
)

// WorkListBytes is one worker's entry in a vertex's list of rows.
const WorkListBytes = 6
