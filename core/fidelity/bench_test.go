package fidelity_test

import (
	"io"
	"testing"

	"frepl/core"
	"frepl/core/graph"
	"frepl/ipu/memory"
	"frepl/jsbind"
)

// BenchmarkAllocateBERTLarge finds the lifetimes, and gives addresses on all the tiles of a training pipeline's four IPUs.
func BenchmarkAllocateBERTLarge(b *testing.B) {
	engine, err := core.New(core.Config{NoRun: true})
	if err != nil {
		b.Fatal(err)
	}
	cell := jsbind.Cell{Name: "bench", Dir: "testdata", FirstLine: 1, Text: `
		const {bert, profileOf} = require("./networks.js")
		profileOf({
			network: bert, target: "bow", ipus: 4, replicas: 4, width: 1024, layersOnIpu: [3, 7, 7, 7], batch: 8,
			microBatches: 2048, proportions: [0.15, 0.25],
			optimizer: () => fr.optim.lamb({lr: 1e-4, state: "remote", sharded: true}),
		})`}
	if _, err = jsbind.New(jsbind.Options{Engine: engine, Stdout: io.Discard}).Run(cell); err != nil {
		b.Fatal(err)
	}
	g := engine.Context().(*graph.Graph)
	for b.Loop() {
		memory.New(g.Graph).Profile()
	}
}
