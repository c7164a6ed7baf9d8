package core

import (
	"slices"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
)

// wrapped is the user's function, whose result a wrapper hands back.
type wrapped = func() api.Opaque

var _ = declare(
	api.Decl{
		Name: "fr.scope", Params: "name, f", Wrapper: true, Func: (*Graph).scope,
		Doc: "Calls f, and puts a name before those of the ops made in it.", Example: `fr.scope("encoder", () => fr.ones([2]).exp()).name`,
	},
	api.Decl{
		Name: "fr.onTiles", Params: "begin, end, f", Wrapper: true, Func: (*Graph).onTiles,
		Doc: "Calls f, and keeps new layouts and all compute, gradients too, on the tiles [begin, end). " +
			"Tiles are numbered within the replica, and the innermost range holds.", Example: "fr.onTiles(2, 4, () => fr.ones([256]))",
	},
	api.Decl{
		Name: "fr.onIpu", Params: "i, f", Wrapper: true, Func: (*Graph).onIpu,
		Doc: "fr.onTiles for the tiles of one of the replica's IPUs.", Example: "fr.onIpu(0, () => fr.ones([256]))",
	},
	api.Decl{
		Name: "fr.recompute", Params: "f", Wrapper: true, Func: (*Graph).recompute,
		Doc: "Calls f. Its intermediates are not kept for backward, but made again there: the same gradients, in less memory and more cycles. " +
			"Random draws and stream reads are kept.",
		Example: "const x = fr.ones([64]).startGrad(); fr.recompute(() => x.sin().sin()).backward(); x.grad()",
	},
)

func (g *Graph) scope(name string, f wrapped) api.Opaque {
	defer swap(&g.Origin.Scope, ipu.JoinNames(g.Origin.Scope, name))()
	return f()
}

func (g *Graph) onTiles(begin, end int, f wrapped) api.Opaque {
	if begin < 0 || begin >= end || end > g.Target.Tiles {
		fault.New("[%d, %d) is not a range of the %d tiles", begin, end, g.Target.Tiles).Throw()
	}
	defer swap(&g.tiles, layout.Range{Begin: begin, End: end})()
	return f()
}

func (g *Graph) onIpu(i int, f wrapped) api.Opaque {
	each := g.Target.TilesPerIPU
	if n := g.Target.Tiles / each; i < 0 || i >= n {
		fault.New("there is no IPU %d: a replica has %d", i, n).WithFix("give it more, as with --ipus %d --replicas 1", max(i, n)+1).Throw()
	}
	return g.onTiles(i*each, (i+1)*each, f)
}

// region is the steps of one fr.recompute. Emitting them again rewrites their results, and a whole
// write starts a new life, so the first values need not stay in memory.
type region struct {
	body  *body
	since int // the last variable from before it
	steps []regionStep
	holds []*ipu.Hold
}

type regionStep struct {
	program *ipu.Program
	pure    bool
	// The variables that it reads from outside itself and writes, with their versions just after it.
	reads, writes map[*ipu.Variable]int
}

func (g *Graph) recompute(f wrapped) api.Opaque {
	if g.region == nil || g.region.body != g.body {
		defer swap(&g.region, &region{body: g.body, since: g.LastVariable()})()
	}
	return f()
}

func (r *region) add(p *ipu.Program) {
	s := regionStep{program: p, pure: true, reads: map[*ipu.Variable]int{}, writes: map[*ipu.Variable]int{}}
	p.EachStep(func(step *ipu.Step) { s.pure = s.pure && step.Pure })
	p.EachUse(func(u ipu.Use) {
		v := u.Variable
		if _, own := s.writes[v]; u.Read && !own {
			s.reads[v], r.holds = v.Version, append(r.holds, v.Hold())
		}
		if u.Write {
			s.writes[v] = v.Version
		}
	})
	r.steps = append(r.steps, s)
}

// kept finds the variables that cannot be made again: an impure step writes them, something else has
// written them since, or they come from a value that is gone.
func (r *region) kept() map[*ipu.Variable]bool {
	kept, last := map[*ipu.Variable]bool{}, map[*ipu.Variable]int{}
	for _, s := range r.steps {
		for v, version := range s.writes {
			last[v] = version
		}
	}
	for v, version := range last {
		kept[v] = v.Class != ipu.Temporary || v.ID <= r.since || v.Version != version
	}
	for changed := true; changed; {
		changed = false
		for _, s := range r.steps {
			sound := s.pure
			for v, version := range s.reads {
				_, inside := last[v]
				sound = sound && (inside && !kept[v] || v.Version == version)
			}
			for v := range s.writes {
				sound = sound && !kept[v]
			}
			for v := range s.writes {
				changed, kept[v] = changed || !sound && !kept[v], !sound || kept[v]
			}
		}
	}
	return kept
}

// remake emits again the steps whose results the region's gradients need.
func (r *region) remake(g *Graph, needed map[*ipu.Variable]bool) {
	kept := r.kept()
	var again []*ipu.Program
	for _, s := range slices.Backward(r.steps) {
		wanted := false
		for v := range s.writes {
			wanted = wanted || needed[v] && !kept[v]
		}
		if wanted {
			again = append(again, s.program)
			for v := range s.reads {
				needed[v] = true
			}
		}
	}
	if len(again) == 0 {
		return
	}
	slices.Reverse(again)
	block := g.Parent(ipu.Block, "recompute", again...)
	g.emit(block)
	g.unnoteWrites(block) // they have the values that they had
}
