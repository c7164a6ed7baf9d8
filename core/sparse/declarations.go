package sparse

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return slices.Concat(
		matMulDecls(),
		weightsDecls(),
	)
}

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{
		api.ClassOf[Weights]("SparseWeights",
			"A sparse matrix in buckets of fixed size, so that its pattern can change without a rebuild."),
	}
}
