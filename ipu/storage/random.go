package storage

import (
	"unsafe"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// randomStates keeps each state in a variable, every tile's part on that tile. The workers'
// registers stand for the active one, so a draw touches no tile memory.
type randomStates struct {
	views  [2]views.View // by ipu.RandomState
	seed   [2]uint32
	parted bool // only some of the replicas run the present step
}

func (d *Data) addRandomStates() {
	g, t := d.graph, d.graph.Target
	perTile := t.Workers * ipu.WordsPerGenerator
	for state, name := range [...]string{"identical random state", "differing random state"} {
		v := g.AddVariable(name, dtype.Uint32, t.Tiles*perTile, views.Placed)
		g.Place(v, g.Linear(dtype.Uint32, v.Len, perTile, perTile, t.AllTiles()), reason.Linear)
		d.random.views[state] = views.Of(v, []int{t.Tiles, t.Workers, ipu.WordsPerGenerator})
	}
}

// RandomView is a state, as uint32 [tiles, workers, 4].
func (d *Data) RandomView(state ipu.RandomState) views.View { return d.random.views[state] }

// Seed is the last seed, low word first.
func (d *Data) Seed() [2]uint32 { return d.random.seed }

// NoteSeed records the seed that the states come from.
func (d *Data) NoteSeed(seed [2]uint32) {
	if seed != d.random.seed {
		ipu.Set(d, &d.random.seed, seed)
	}
}

// SetSeed derives both states from a seed.
func (d *Data) SetSeed(seed [2]uint32) {
	d.NoteSeed(seed)
	perTile := d.graph.Target.Workers * ipu.WordsPerGenerator
	for state, view := range d.random.views {
		d.Initialise(view.Variable(), func(replica int, array dtype.Array) {
			for tile := range d.graph.Target.Tiles {
				ipu.SeedTile(array.Memory[tile*perTile:][:perTile], seed, ipu.RandomState(state), replica, tile)
			}
		})
	}
}

// SetReplicasParted says whether only some of the replicas run the steps that follow.
func (d *Data) SetReplicasParted(parted bool) { d.random.parted = parted }

// Workers is the random state of every worker of a replica, tile after tile. Drawing from one changes the state.
// Replicas that have parted draw from the differing state, so that the identical one stays identical.
func (d *Data) Workers(mode ipu.FloatMode, replica int) ipu.Workers {
	state := mode.Random
	if d.random.parted && !mode.RandomChosen {
		state = ipu.Differing
	}
	words := d.writable(d.random.views[state].Variable(), replica, false).Memory
	generators := unsafe.Slice((*ipu.Generator)(unsafe.Pointer(&words[0])), len(words)/ipu.WordsPerGenerator)
	return ipu.Workers{State: state, Generators: generators}
}
