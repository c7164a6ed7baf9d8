package ops

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return slices.Concat(
		allCloseDecls(),
		alongDecls(),
		arrangeDecls(),
		binaryDecls(),
		castDecls(),
		collectivesDecls(),
		copyDecls(),
		createDecls(),
		cumSumDecls(),
		distanceDecls(),
		einsumDecls(),
		gatherDecls(),
		logicDecls(),
		matMulDecls(),
		reduceDecls(),
		scalarUnaryDecls(),
		softmaxDecls(),
		sortDecls(),
		topKDecls(),
		triangleDecls(),
		unaryDecls(),
		viewDecls(),
	)
}
