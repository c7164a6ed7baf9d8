package random

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

type seedValue struct {
	api.Union
	Number *int
	Tensor *graph.Tensor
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

func stateDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.floatMode", Params: "options", Example: "fr.floatMode({nanOnOverflow: true})",
			Doc:  "For the ops made from now on, whether a float16 overflow gives NaN, and not ±65504.",
			Func: func(g *graph.Graph, o floatModeOptions) { ipu.Set(g.Graph, &g.Mode.NaNOnOverflow, o.NaNOnOverflow) },
		},
		{
			Name: "fr.rng.stochasticRounding", Params: "on",
			Example: `fr.rng.stochasticRounding(true); fr.full([8], 1 + 2 ** -11).astype("float16")`,
			Doc: "For the ops made from now on, whether float16 results are rounded at random, " +
				"from the active state, so that they are right on average.",
			Func: func(g *graph.Graph, on bool) { ipu.Set(g.Graph, &g.Mode.Stochastic, on) },
		},
		{
			Name: "fr.rng.setSeed", Params: "seed", Func: setSeed, Example: "fr.rng.setSeed(7)",
			Doc: "Derives two states, one identical on all replicas and one that differs. " +
				"A number takes effect at once; a uint32 [2] tensor makes a step.",
		},
		{
			Name: "fr.rng.seed", Func: func(g *graph.Graph) [2]uint32 { return g.Device.Seed() },
			Doc: "The seed's two words, the low one first.", Example: "fr.rng.seed()",
		},
		{
			Name: "fr.rng.with", Params: "state, f", Wrapper: true, Func: withRandomState,
			Example: `fr.rng.with("differing", () => fr.randomNormal(0, 1, [2]))`,
			Doc: `Calls f. The ops made in it draw from, and advance, the "identical" or the "differing" state. ` +
				"Without it they use the identical one, but for dropout and in a branch that only some replicas take.",
		},
		{
			Name: "fr.rng.getHwSeeds", Func: getHwSeeds, Example: "fr.rng.getHwSeeds().shape",
			Doc: "A copy of the active state, uint32 [tiles, workers, 4], each tile's part on that tile.",
		},
		{
			Name: "fr.rng.setHwSeeds", Params: "t", Func: setHwSeeds, Doc: "Sets the active state.",
			Example: "fr.rng.setHwSeeds(fr.rng.getHwSeeds())",
		},
		{
			Name: "fr.rng.save", Func: saveRandomState, Example: "fr.rng.save().seed",
			Doc: "{seed, state} in plain arrays. state is [replicas, 2, tiles, workers, 4], the identical state first.",
		},
		{
			Name: "fr.rng.restore", Params: "saved", Func: restoreRandomState,
			Doc: "Makes every draw repeat what followed save().", Example: "fr.rng.restore(fr.rng.save())",
		},
	}
}

func bothRandomStates(g *graph.Graph) []views.View {
	return []views.View{g.Device.RandomView(ipu.Identical), g.Device.RandomView(ipu.Differing)}
}

// onEveryTile is a compute set that works on the random states. A vertex gets its tile's part of each of
// them, and all of any other input.
func onEveryTile(
	g *graph.Graph, name string, time int, reads, writes []views.View, run func(*ipu.VertexCall),
) *ipu.ComputeSet {
	parts := func(views []views.View, tile int) []views.View {
		views = slices.Clone(views)
		for i, view := range views {
			if len(view.Shape) == 3 {
				views[i] = view.Slice(0, tile, tile+1)
			}
		}
		return views
	}
	return &ipu.ComputeSet{
		Codelets: lower.Codelets(name, dtype.Uint32, lower.ElementwiseCodeBytes), Reads: reads, Writes: writes,
		Count: g.Target.Tiles, Plan: key.Of("seeds"), Impure: true,
		Vertex: func(tile int) ipu.Vertex {
			return ipu.Vertex{Tile: tile, In: parts(reads, tile), Out: parts(writes, tile), Cycles: time, Run: run}
		},
	}
}

func setSeed(g *graph.Graph, seed seedValue) {
	if seed.Number != nil {
		g.RequireOutsideBody(`a tensor makes a step: fr.rng.setSeed(fr.constant([seed, 0], "uint32"))`)
		graph.AtLeast("the seed", *seed.Number, 0)
		g.Device.SetSeed([2]uint32{uint32(*seed.Number), uint32(uint64(*seed.Number) >> 32)})
		return
	}
	t := seed.Tensor
	if want := (graph.Spec{Shape: []int{2}, DType: dtype.Uint32}); !t.Spec().Equal(want) {
		t.Blame(fault.New("a seed is a number or a %s, not a %s", want, t.Spec())).Throw()
	}
	t.Use().EmitSet(onEveryTile(g, "setSeed", 2*cycles.SetSeed, []views.View{t.View}, bothRandomStates(g),
		func(c *ipu.VertexCall) {
			words := [2]uint32(c.In[0])
			for state, part := range c.Out {
				ipu.SeedTile(part, words, ipu.RandomState(state), c.Replica, c.Tile)
			}
			if c.Tile == 0 && c.Replica == 0 {
				g.Device.NoteSeed(words)
			}
		}))
}

func withRandomState(g *graph.Graph, name string, f graph.Wrapped) api.Opaque {
	state := ipu.RandomState(slices.Index([]string{"identical", "differing"}, name))
	if state < 0 {
		fault.New(`the state is "identical" or "differing", not %q`, name).Throw()
	}
	defer graph.Swap(&g.Mode.RandomChosen, true)()
	outer := g.Mode.Random
	if state == outer {
		return f()
	}
	defer graph.Swap(&g.Mode.Random, state)()
	switchRandomState(g, outer, state)
	result := f()
	switchRandomState(g, state, outer)
	return result
}

// switchRandomState stores the workers' registers in one state's tensor, and loads them from the other's.
// The simulator's registers are those tensors, so the vertices leave the values as they find them.
func switchRandomState(g *graph.Graph, from, to ipu.RandomState) {
	move := func(name string, of ipu.RandomState) {
		defer g.Stage(name)()
		state := []views.View{g.Device.RandomView(of)}
		cs := onEveryTile(g, name, cycles.SwapSeeds, state, state, lower.CopyField)
		cs.Merged = func(ipu.Frame) {}
		g.EmitSet(cs)
	}
	move("getHwSeeds", from)
	move("setHwSeeds", to)
}

func getHwSeeds(g *graph.Graph) *graph.Tensor {
	state := g.Device.RandomView(g.Mode.Random)
	out := g.NewResult(dtype.Uint32, state.Shape, g.LayoutOf(state), reason.Fixed("each tile's own"))
	g.EmitSet(onEveryTile(g, "getHwSeeds", cycles.SwapSeeds, []views.View{state}, []views.View{out.View},
		lower.CopyField))
	return out
}

func setHwSeeds(g *graph.Graph, t *graph.Tensor) {
	state := g.Device.RandomView(g.Mode.Random)
	if want := (graph.Spec{Shape: state.Shape, DType: dtype.Uint32}); !t.Spec().Equal(want) {
		t.Blame(fault.New("the state is %s, not %s", want, t.Spec())).Throw()
	}
	t.UseAs(reason.Fixed("each tile's own"), func() *layout.Layout { return g.LayoutOf(state) })
	g.EmitSet(onEveryTile(g, "setHwSeeds", cycles.SwapSeeds, []views.View{t.View}, []views.View{state},
		lower.CopyField))
}

// SaveStates adds the steps that copy both states, for RestoreStates.
func SaveStates(g *graph.Graph) []*graph.Tensor {
	var saved []*graph.Tensor
	for state := range bothRandomStates(g) {
		restore := graph.Swap(&g.Mode.Random, ipu.RandomState(state))
		saved = append(saved, getHwSeeds(g))
		restore()
	}
	return saved
}

// RestoreStates adds the steps that put both states back.
func RestoreStates(g *graph.Graph, saved []*graph.Tensor) {
	for state, t := range saved {
		restore := graph.Swap(&g.Mode.Random, ipu.RandomState(state))
		setHwSeeds(g, t)
		restore()
	}
}

// States is both states as one view, [2, tiles, workers, 4].
func States(g *graph.Graph) views.View {
	states := bothRandomStates(g)
	for i, state := range states {
		states[i] = state.Reshape(append([]int{1}, state.Shape...)...)
	}
	return views.Concat(states, 0)
}

func saveRandomState(g *graph.Graph) savedRandomState {
	g.RequireOutsideBody("fr.rng.getHwSeeds() copies the state as the body runs")
	return savedRandomState{g.Device.Seed(), host.Value{Array: g.LoadEveryReplica(States(g))}}
}

func restoreRandomState(g *graph.Graph, saved givenRandomState) {
	g.RequireOutsideBody("fr.rng.setHwSeeds(t) sets the state as the body runs")
	states := States(g)
	if want := append([]int{g.Target.Replicas}, states.Shape...); !slices.Equal(saved.State.Shape, want) {
		fault.New("the saved state has the shape %s, but this target's is %s: [replicas, 2, tiles, workers, 4]",
			host.FormatShape(saved.State.Shape), host.FormatShape(want)).
			WithFix("restore it on the tiles and replicas that it was saved on").Throw()
	}
	g.StoreEveryReplica(states, graph.WordsOf(saved.State, dtype.Uint32))
	g.Device.NoteSeed(saved.Seed)
}
