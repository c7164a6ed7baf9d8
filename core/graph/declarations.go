package graph

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return slices.Concat(
		hostAccessDecls(),
		mappingDecls(),
		placedDecls(),
		tensorDecls(),
		variablesDecls(),
		wrappersDecls(),
	)
}

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{
		api.ClassOf[Mapping]("Mapping", "A way to lay a variable out over the tiles."),
		api.ClassOf[Tensor]("Tensor", "An array on the device."),
	}
}
