package core

import (
	"fmt"
	"strconv"

	"frepl/core/api"
	"frepl/core/files"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// A checkpoint is a safetensors file. Its metadata has the format's version, and every array but
// the seed and the sparse patterns has a leading dimension for the replicas.
const (
	checkpointFormat = 1
	formatKey        = "frepl.checkpoint"
	seedKey          = "rng/seed"
)

var _ = declare(
	api.Decl{
		Name: "fr.checkpoint.save", Params: "path", Func: (*Graph).saveCheckpoint, Example: `fr.checkpoint.save("run.safetensors")`,
		Doc: "Saves every variable, sparse pattern, buffer and the random state, on every replica, in a safetensors file.",
	},
	api.Decl{
		Name: "fr.checkpoint.load", Params: "path", Func: (*Graph).loadCheckpoint, Example: `fr.checkpoint.save("run.safetensors"); fr.checkpoint.load("run.safetensors")`,
		Doc: "Loads a checkpoint of the same model, all or nothing, so that a run goes on bit for bit. Declare the variables and record the training step first.",
	},
)

type keptState struct {
	key  string
	view ipu.View
}

// keptStates lists what a checkpoint holds.
func (g *Graph) keptStates() []keptState {
	var states []keptState
	for _, v := range g.variables.current() {
		states = append(states, keptState{"variable/" + v.name, v.value.view})
	}
	seen := map[string]int{}
	for _, t := range g.placed {
		// These names need not be unique.
		states, seen[t.name] = append(states, keptState{fmt.Sprintf("placed/%d/%s", seen[t.name], t.name), t.view}), seen[t.name]+1
	}
	for _, b := range g.buffers.current() {
		states = append(states, keptState{"buffer/" + b.name, b.value.view})
	}
	return append(states, keptState{"rng/state", g.randomStates()})
}

func (g *Graph) saveCheckpoint(path string) {
	seed := g.device.Seed()
	contents := files.Contents{
		Metadata: map[string]string{formatKey: strconv.Itoa(checkpointFormat)},
		Arrays:   []files.Named{{Name: seedKey, Array: host.FromWords(dtype.Uint32, []int{2}, seed[:])}},
	}
	orders := patternOrders{}
	for _, w := range g.currentSparse() {
		contents.Arrays = append(contents.Arrays, w.savedPattern()...)
		orders.add(w, w.pattern)
	}
	for _, state := range g.keptStates() {
		contents.Arrays = append(contents.Arrays, files.Named{Name: state.key, Array: orders.unpack(state.view, g.everyReplica(state.view))})
	}
	fault.Check(g.config.WriteFile(path, files.SafetensorsEncoder(contents)))
}

func (g *Graph) loadCheckpoint(path string) {
	contents, err := files.LoadSafetensors(path, g.config.MaxMemory)
	fault.Check(err)
	switch format := contents.Metadata[formatKey]; format {
	case strconv.Itoa(checkpointFormat):
	case "":
		fault.New("%s is not a checkpoint", path).WithFix("read its arrays with fr.io.load, and write() them to your variables").Throw()
	default:
		fault.New("%s is a checkpoint of format %q, and this frepl reads format %d", path, format, checkpointFormat).WithFix("use a newer frepl").Throw()
	}
	arrays := map[string]*host.Array{}
	for _, named := range contents.Arrays {
		arrays[named.Name] = named.Array
	}
	take := func(key string, want Spec) *host.Array {
		array := arrays[key]
		if array == nil {
			fault.New("%s is a checkpoint of another model: it has no %s", path, key).Throw()
		}
		if got := (Spec{array.Shape, array.DType}); !got.equal(want) {
			fault.New("%s is a checkpoint of another model or target: its %s is %s, and here it is %s, counting the replicas first", path, key, got, want).Throw()
		}
		delete(arrays, key)
		return array
	}
	states, orders := g.keptStates(), patternOrders{}
	for _, w := range g.currentSparse() {
		orders.add(w, w.loadedPattern(path, arrays, take))
	}
	found := make([]*host.Array, len(states))
	for i, state := range states {
		found[i] = take(state.key, Spec{append([]int{g.Target.Replicas}, orders.savedShape(state.view)...), state.view.DType})
	}
	seed := take(seedKey, Spec{[]int{2}, dtype.Uint32})
	for _, named := range contents.Arrays {
		if arrays[named.Name] != nil {
			fault.New("%s is a checkpoint of another model: it has %s, which is not declared here", path, named.Name).
				WithFix("declare every variable, and record the training step so that the optimiser's state exists, before loading").Throw()
		}
	}
	for _, w := range g.currentSparse() {
		w.replacePattern(orders[w.values.view.Variable()])
	}
	for i, state := range states {
		state.view.EachVariable(g.noteWrite)
		g.storeEveryReplica(state.view, orders.pack(state.view, wordsOf(host.Data{Array: found[i]}, state.view.DType), g.Target.Replicas))
	}
	g.device.NoteSeed([2]uint32{seed.Word(0), seed.Word(1)})
}
