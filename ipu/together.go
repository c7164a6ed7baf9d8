package ipu

import "frepl/ipu/views"

// Together runs all the vertices of a compute set in one call, in any order and on any threads.
// It is for the user's own code, which may fail, so no result is stored until it has returned.
type Together func(*Calls) Work

// Calls is the vertices of a compute set on one replica.
type Calls struct {
	Replica int
	Threads int
	Checked bool
	// Unrounded asks for narrow floats to be read and written as float32, for :drift.
	Unrounded bool
	// Out has an array, of arbitrary contents, for each output of each vertex.
	Out [][][]uint32
	// Gather copies an input. Any thread may call it.
	Gather func(to []uint32, input views.View)
	// Workers is the random state of all tiles.
	Workers Workers
	Failed  bool // set if a vertex returns false
}
