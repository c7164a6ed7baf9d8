package ops

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return slices.Concat(
		alongDecls(),
		binaryDecls(),
		castDecls(),
		collectivesDecls(),
		copyDecls(),
		createDecls(),
		distanceDecls(),
		gatherDecls(),
		logicDecls(),
		matMulDecls(),
		reduceDecls(),
		softmaxDecls(),
		topKDecls(),
		unaryDecls(),
		viewDecls(),
	)
}
