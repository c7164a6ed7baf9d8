package lower

import (
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// ElementwiseCodeBytes is derived from Poplar's reports of three adds, which take 140 to 260 bytes.
const ElementwiseCodeBytes = 200

// Codelets is the list for a compute set that has one codelet.
func Codelets(name string, t dtype.Type, codeBytes int) []ipu.Codelet {
	return []ipu.Codelet{{Name: name, Variant: t.Unscaled().String(), CodeBytes: codeBytes}}
}

// Code sizes, derived from Poplar's report of BERT, in which a matmul and its reduction take 1,612 bytes together.
const (
	AMPCodeBytes    = 1100
	ReduceCodeBytes = 500
)

// WorkListBytes is one worker's entry in a vertex's list of rows.
const WorkListBytes = 6
