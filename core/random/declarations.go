package random

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return slices.Concat(
		drawDecls(),
		stateDecls(),
	)
}
