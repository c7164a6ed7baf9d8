package viz

import (
	"slices"
	"testing"

	"frepl/ipu/profile"
)

func TestOnlyScopesThatDoTheSameWorkAreFolded(t *testing.T) {
	var steps []profile.Superstep
	add := func(flops int, scopes ...string) {
		for _, scope := range scopes {
			work := &profile.Work{Phases: []profile.Phase{{Kind: profile.KindCompute, Cycles: 1, Flops: flops}}}
			steps = append(steps, profile.Superstep{Place: profile.Place{Scope: scope, Op: "add"}, Runs: 1, Work: work})
		}
	}
	add(5, "conv1")
	add(6, "conv2")
	add(9, "block.0")
	add(7, "block.1", "block.2")
	add(0, "layer.0")
	add(8, "layer.*")
	add(0, "layer.1", "layer.2")

	var labels []string
	for _, m := range Modules(steps).Children {
		labels = append(labels, m.Label().String())
	}
	if want := []string{"layer.* ×3", "block.1…2/ ×2", "conv1/", "conv2/", "block.0/"}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}
