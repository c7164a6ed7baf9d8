package onnx

import (
	"slices"

	"frepl/core/graph"
	"frepl/ipu"
)

// Source is the arguments of one call of fr.onnx.load.
type Source struct {
	Path string
	Options
}

type sources []Source

// Sources lists the models that have been loaded into a graph.
func Sources(g *graph.Graph) []Source { return *graph.State[sources](g) }

// InGraph reports whether there are any.
func InGraph(g *graph.Graph) bool { return len(Sources(g)) > 0 }

func noteSource(g *graph.Graph, source Source) {
	all := graph.State[sources](g)
	ipu.Set(g.Graph, all, append(slices.Clip(*all), source))
}
