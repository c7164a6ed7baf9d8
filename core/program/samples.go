package program

import (
	"frepl/core/api"
	"frepl/core/graph"
)

func samplesDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.countSamples", Params: "n",
		Doc: "Says that each replica handles n samples whenever this point is passed, for the samples a second in " +
			"fr.profile().throughput and the views. It takes no cycles.",
		Example: "fr.program(() => { fr.countSamples(8); fr.ones([8, 4]).exp() }).run(); fr.profile().throughput",
		Func:    func(g *graph.Graph, n int) { g.Emit(g.CountSamples(graph.AtLeast("n", n, 0))) },
	}}
}
