package graph

import (
	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
)

// Wrapped is the user's function, whose result a wrapper hands back.
type Wrapped = func() api.Opaque

func wrappersDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.scope", Params: "name, f", Wrapper: true, Func: scope,
			Doc:     "Calls f, and puts a name before those of the ops made in it.",
			Example: `fr.scope("encoder", () => fr.ones([2]).exp()).name`,
		},
		{
			Name: "fr.onTiles", Params: "begin, end, f", Wrapper: true, Func: onTiles,
			Doc: "Calls f, and keeps new layouts and all compute, gradients too, on the tiles [begin, end). " +
				"Tiles are numbered within the replica, and the innermost range holds.",
			Example: "fr.onTiles(2, 4, () => fr.ones([256]))",
		},
		{
			Name: "fr.onIpu", Params: "i, f", Wrapper: true, Func: onIpu,
			Doc: "fr.onTiles for the tiles of one of the replica's IPUs.", Example: "fr.onIpu(0, () => fr.ones([256]))",
		},
		{
			Name: "fr.recompute", Params: "f", Wrapper: true, Func: Recompute,
			Doc: "Calls f. Its intermediates are not kept for backward, but made again there: the same gradients, " +
				"in less memory and more cycles. " +
				"Random draws and stream reads are kept.",
			Example: "const x = fr.ones([64]).startGrad(); fr.recompute(() => x.sin().sin()).backward(); x.grad()",
		},
		planningDecl(),
	}
}

func scope(g *Graph, name string, f Wrapped) api.Opaque {
	defer Swap(&g.Origin.Scope, origin.JoinNames(g.Origin.Scope, name))()
	return f()
}

func onTiles(g *Graph, begin, end int, f Wrapped) api.Opaque {
	if begin < 0 || begin >= end || end > g.Target.Tiles {
		fault.New("[%d, %d) is not a range of the %d tiles", begin, end, g.Target.Tiles).Throw()
	}
	defer Swap(&g.Tiles, layout.Range{Begin: begin, End: end})()
	return f()
}

func onIpu(g *Graph, i int, f Wrapped) api.Opaque {
	each := g.Target.TilesPerIPU
	if n := g.Target.Tiles / each; i < 0 || i >= n {
		fault.New("there is no IPU %d: a replica has %d", i, n).
			WithFix("give it more, as with --ipus %d --replicas 1", max(i, n)+1).Throw()
	}
	return onTiles(g, i*each, (i+1)*each, f)
}

func Recompute(g *Graph, f Wrapped) api.Opaque {
	if !g.Recomputing() || g.region.checkpointed {
		defer Swap(&g.region, &Region{Body: g.OpenBody, since: g.LastVariable()})()
	}
	defer Swap(&g.Origin.Recomputed, true)()
	return f()
}
