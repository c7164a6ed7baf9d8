package nn

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return api.Methods(slices.Concat(
		linearDecls(), activationDecls(), normDecls(), batchNormDecls(), dropoutDecls(), attentionDecls(),
		recurrentDecls(), lossDecls(),
	)...)
}
