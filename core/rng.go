package core

import (
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

type seedValue struct {
	api.Union
	Number *int
	Tensor *Tensor
}

type savedRandomState struct {
	Seed  [2]uint32  `json:"seed"`
	State host.Value `json:"state"`
}

type givenRandomState struct {
	Seed  [2]uint32 `json:"seed" need:"yes"`
	State host.Data `json:"state" need:"yes"`
}

type floatModeOptions struct {
	NaNOnOverflow bool `json:"nanOnOverflow" need:"yes"`
}

var _ = declare(
	api.Decl{
		Name: "fr.floatMode", Params: "options", Example: "fr.floatMode({nanOnOverflow: true})",
		Doc:  "For the ops made from now on, whether a float16 overflow gives NaN, and not ±65504.",
		Func: func(g *Graph, o floatModeOptions) { ipu.Set(g.Graph, &g.mode.NaNOnOverflow, o.NaNOnOverflow) },
	},
	api.Decl{
		Name: "fr.rng.stochasticRounding", Params: "on", Example: `fr.rng.stochasticRounding(true); fr.full([8], 1 + 2 ** -11).astype("float16")`,
		Doc:  "For the ops made from now on, whether float16 results are rounded at random, from the active state, so that they are right on average.",
		Func: func(g *Graph, on bool) { ipu.Set(g.Graph, &g.mode.Stochastic, on) },
	},
	api.Decl{
		Name: "fr.rng.setSeed", Params: "seed", Func: (*Graph).setSeed, Example: "fr.rng.setSeed(7)",
		Doc: "Derives two states, one identical on all replicas and one that differs. A number takes effect at once; a uint32 [2] tensor makes a step.",
	},
	api.Decl{Name: "fr.rng.seed", Func: func(g *Graph) [2]uint32 { return g.device.Seed() }, Doc: "The seed's two words, the low one first.", Example: "fr.rng.seed()"},
	api.Decl{
		Name: "fr.rng.with", Params: "state, f", Wrapper: true, Func: (*Graph).withRandomState, Example: `fr.rng.with("differing", () => fr.randomNormal(0, 1, [2]))`,
		Doc: `Calls f. The ops made in it draw from, and advance, the "identical" or the "differing" state.`,
	},
	api.Decl{
		Name: "fr.rng.getHwSeeds", Func: (*Graph).getHwSeeds, Example: "fr.rng.getHwSeeds().shape",
		Doc: "A copy of the active state, uint32 [tiles, workers, 4], each tile's part on that tile.",
	},
	api.Decl{Name: "fr.rng.setHwSeeds", Params: "t", Func: (*Graph).setHwSeeds, Doc: "Sets the active state.", Example: "fr.rng.setHwSeeds(fr.rng.getHwSeeds())"},
	api.Decl{
		Name: "fr.rng.save", Func: (*Graph).saveRandomState, Example: "fr.rng.save().seed",
		Doc: "{seed, state} in plain arrays. state is [replicas, 2, tiles, workers, 4], the identical state first.",
	},
	api.Decl{Name: "fr.rng.restore", Params: "saved", Func: (*Graph).restoreRandomState, Doc: "Makes every draw repeat what followed save().", Example: "fr.rng.restore(fr.rng.save())"},
)

func (g *Graph) bothRandomStates() []ipu.View {
	return []ipu.View{g.device.RandomView(ipu.Identical), g.device.RandomView(ipu.Differing)}
}

// onEveryTile is a compute set that works on the random states. A vertex gets its tile's part of each of
// them, and all of any other input.
func (g *Graph) onEveryTile(name string, time int, reads, writes []ipu.View, run func(*ipu.VertexCall)) *ipu.ComputeSet {
	parts := func(views []ipu.View, tile int) []ipu.View {
		views = slices.Clone(views)
		for i, view := range views {
			if len(view.Shape) == 3 {
				views[i] = view.Slice(0, tile, tile+1)
			}
		}
		return views
	}
	return &ipu.ComputeSet{
		Codelets: codelet(name, dtype.Uint32, elementwiseCodeBytes), Reads: reads, Writes: writes, Count: g.Target.Tiles, Plan: key.Of("seeds"), Impure: true,
		Vertex: func(tile int) ipu.Vertex {
			return ipu.Vertex{Tile: tile, In: parts(reads, tile), Out: parts(writes, tile), Cycles: time, Run: run}
		},
	}
}

func (g *Graph) setSeed(seed seedValue) {
	if seed.Number != nil {
		atLeast("the seed", *seed.Number, 0)
		g.device.SetSeed([2]uint32{uint32(*seed.Number), uint32(uint64(*seed.Number) >> 32)})
		return
	}
	t := seed.Tensor
	if want := (Spec{[]int{2}, dtype.Uint32}); !t.spec().equal(want) {
		t.blame(fault.New("a seed is a number or a %s, not a %s", want, t.spec())).Throw()
	}
	t.use().execute(g.onEveryTile("setSeed", 2*cycles.SetSeed, []ipu.View{t.view}, g.bothRandomStates(), func(c *ipu.VertexCall) {
		words := [2]uint32(c.In[0])
		for state, part := range c.Out {
			ipu.SeedTile(part, words, ipu.RandomState(state), c.Replica, c.Tile)
		}
		if c.Tile == 0 && c.Replica == 0 {
			g.device.NoteSeed(words)
		}
	}))
}

func (g *Graph) withRandomState(name string, f wrapped) api.Opaque {
	state := ipu.RandomState(slices.Index([]string{"identical", "differing"}, name))
	if state < 0 {
		fault.New(`the state is "identical" or "differing", not %q`, name).Throw()
	}
	outer := g.mode.Random
	if state == outer {
		return f()
	}
	defer swap(&g.mode.Random, state)()
	g.switchRandomState(outer, state)
	result := f()
	g.switchRandomState(state, outer)
	return result
}

// switchRandomState stores the workers' registers in one state's tensor, and loads them from the other's.
// The simulator's registers are those tensors, so the vertices leave the values as they find them.
func (g *Graph) switchRandomState(from, to ipu.RandomState) {
	move := func(name string, of ipu.RandomState) {
		defer g.stage(name)()
		state := []ipu.View{g.device.RandomView(of)}
		cs := g.onEveryTile(name, cycles.SwapSeeds, state, state, copyField)
		cs.Merged = func(*ipu.Frame) {}
		g.execute(cs)
	}
	move("getHwSeeds", from)
	move("setHwSeeds", to)
}

func copyField(c *ipu.VertexCall) { copy(c.Out[0], c.In[0]) }

func (g *Graph) getHwSeeds() *Tensor {
	state := g.device.RandomView(g.mode.Random)
	out := g.result(dtype.Uint32, state.Shape, g.LayoutOf(state), "each tile's own")
	g.execute(g.onEveryTile("getHwSeeds", cycles.SwapSeeds, []ipu.View{state}, []ipu.View{out.view}, copyField))
	return out
}

func (g *Graph) setHwSeeds(t *Tensor) {
	state := g.device.RandomView(g.mode.Random)
	if want := (Spec{state.Shape, dtype.Uint32}); !t.spec().equal(want) {
		t.blame(fault.New("the state is %s, not %s", want, t.spec())).Throw()
	}
	t.useAs("each tile's own", func() *layout.Layout { return g.LayoutOf(state) })
	g.execute(g.onEveryTile("setHwSeeds", cycles.SwapSeeds, []ipu.View{t.view}, []ipu.View{state}, copyField))
}

// randomStates is both states as one view, [2, tiles, workers, 4].
func (g *Graph) randomStates() ipu.View {
	states := g.bothRandomStates()
	for i, state := range states {
		states[i] = state.Reshape(append([]int{1}, state.Shape...)...)
	}
	return ipu.Concat(states, 0)
}

// everyReplica is a view's values on each replica, along a new first dimension.
func (g *Graph) everyReplica(view ipu.View) *host.Array {
	g.requireData()
	words := g.device.Load(view, 0)
	for replica := 1; replica < g.Target.Replicas; replica++ {
		words = append(words, g.device.Load(view, replica)...)
	}
	return host.FromWords(view.DType, append([]int{g.Target.Replicas}, view.Shape...), words)
}

func (g *Graph) storeEveryReplica(view ipu.View, words []uint32) {
	for replica := 0; replica < g.Target.Replicas && !g.config.NoRun; replica++ {
		g.device.Store(view, replica, words[replica*view.Len():][:view.Len()])
	}
}

func (g *Graph) saveRandomState() savedRandomState {
	return savedRandomState{g.device.Seed(), host.Value{Array: g.everyReplica(g.randomStates())}}
}

func (g *Graph) restoreRandomState(saved givenRandomState) {
	states := g.randomStates()
	if want := append([]int{g.Target.Replicas}, states.Shape...); !slices.Equal(saved.State.Shape, want) {
		fault.New("the saved state has the shape %s, but this target's is %s: [replicas, 2, tiles, workers, 4]", show(saved.State.Shape), show(want)).
			WithFix("restore it on the tiles and replicas that it was saved on").Throw()
	}
	g.storeEveryReplica(states, wordsOf(saved.State, dtype.Uint32))
	g.device.NoteSeed(saved.Seed)
}
