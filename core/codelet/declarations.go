package codelet

import "frepl/core/api"

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{
		api.ClassOf[Codelet]("Codelet", "The code of a vertex, in JavaScript."),
		api.ClassOf[ComputeSet]("ComputeSet", "Vertices that run in one superstep."),
	}
}
