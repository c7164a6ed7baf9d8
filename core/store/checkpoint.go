package store

import (
	"fmt"
	"strconv"

	"frepl/core/api"
	"frepl/core/files"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/program"
	"frepl/core/random"
	"frepl/core/sparse"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

// A checkpoint is a safetensors file. Its metadata has the format's version, and every array but
// the seed and the sparse patterns has a leading dimension for the replicas.
const (
	checkpointFormat = 1
	formatKey        = "frepl.checkpoint"
	seedKey          = "rng/seed"
)

func checkpointDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.checkpoint.save", Params: "path", Func: saveCheckpoint,
			Example: `fr.checkpoint.save("run.safetensors")`,
			Doc: "Saves every variable, sparse pattern, buffer and the random state, on every replica, " +
				"in a safetensors file.",
		},
		{
			Name: "fr.checkpoint.load", Params: "path", Func: loadCheckpoint,
			Example: `fr.checkpoint.save("run.safetensors"); fr.checkpoint.load("run.safetensors")`,
			Doc: "Loads a checkpoint of the same model, all or nothing, so that a run goes on bit for bit. " +
				"Declare the variables and record the training step first.",
		},
	}
}

type keptState struct {
	key  string
	view views.View
}

// keptStates lists what a checkpoint holds.
func keptStates(g *graph.Graph) []keptState {
	var states []keptState
	for _, v := range g.Variables.Current() {
		states = append(states, keptState{"variable/" + v.Name, v.Value.View})
	}
	seen := map[string]int{}
	for _, t := range g.PlacedVariables {
		// These names need not be unique.
		states, seen[t.Name] = append(states,
			keptState{fmt.Sprintf("placed/%d/%s", seen[t.Name], t.Name), t.View}), seen[t.Name]+1
	}
	for _, b := range program.AllBuffers(g).Current() {
		states = append(states, keptState{"buffer/" + b.Name, b.Value.View})
	}
	return append(states, keptState{"rng/state", random.States(g)})
}

func saveCheckpoint(g *graph.Graph, path string) {
	g.RequireOutsideBody("record the body with fr.program, and save between its runs")
	seed := g.Device.Seed()
	contents := files.Contents{
		Metadata: map[string]string{formatKey: strconv.Itoa(checkpointFormat)},
		Arrays:   []files.Named{{Name: seedKey, Array: host.FromWords(dtype.Uint32, []int{2}, seed[:])}},
	}
	orders := sparse.PatternOrders{}
	for _, w := range sparse.CurrentWeights(g) {
		contents.Arrays = append(contents.Arrays, w.SavedPattern()...)
		orders.Add(w, w.Pattern)
	}
	for _, state := range keptStates(g) {
		contents.Arrays = append(contents.Arrays, files.Named{Name: state.key, Array: savedArray(g, state.view, orders)})
	}
	fault.Check(g.Session.WriteFile(path, files.SafetensorsEncoder(contents)))
}

func loadCheckpoint(g *graph.Graph, path string) {
	g.RequireOutsideBody("record the body first, and then load")
	contents, err := files.LoadCheckpoint(g.Session.Locate(path), g.Session.MaxMemory)
	fault.Check(err)
	switch format := contents.Metadata[formatKey]; format {
	case strconv.Itoa(checkpointFormat):
	case "":
		fault.New("%s is not a checkpoint", path).
			WithFix("read its arrays with fr.io.load, and write() them to your variables").Throw()
	default:
		fault.New("%s is a checkpoint of format %q, and this frepl reads format %d", path, format, checkpointFormat).
			WithFix("use a newer frepl").Throw()
	}
	arrays := map[string]*host.Array{}
	for _, named := range contents.Arrays {
		arrays[named.Name] = named.Array
	}
	take := func(key string, want graph.Spec) *host.Array {
		array := arrays[key]
		if array == nil {
			fault.New("%s is a checkpoint of another model: it has no %s", path, key).Throw()
		}
		if got := (graph.Spec{Shape: array.Shape, DType: array.DType}); !got.Equal(want) {
			fault.New("%s is a checkpoint of another model or target: its %s is %s, and here it is %s, "+
				"counting the replicas first",
				path, key, got, want).Throw()
		}
		delete(arrays, key)
		return array
	}
	states, orders := keptStates(g), sparse.PatternOrders{}
	for _, w := range sparse.CurrentWeights(g) {
		orders.Add(w, w.LoadedPattern(path, arrays, take))
	}
	found := make([]*host.Array, len(states))
	for i, state := range states {
		found[i] = take(state.key, graph.Spec{
			Shape: append([]int{g.Target.Replicas}, orders.SavedShape(state.view)...), DType: state.view.DType,
		})
	}
	seed := take(seedKey, graph.Spec{Shape: []int{2}, DType: dtype.Uint32})
	for _, named := range contents.Arrays {
		if arrays[named.Name] != nil {
			fault.New("%s is a checkpoint of another model: it has %s, which is not declared here", path, named.Name).
				WithFix("declare every variable, and record the training step so that the optimiser's state exists, " +
					"before loading").Throw()
		}
	}
	for _, w := range sparse.CurrentWeights(g) {
		w.ReplacePattern(orders[w.Values.View.Variable()])
	}
	for i, state := range states {
		state.view.EachVariable(func(v *views.Variable) { g.NoteWrite(v, true) })
		restore(g, state.view, found[i], orders)
	}
	g.Device.NoteSeed([2]uint32{seed.Word(0), seed.Word(1)})
}
