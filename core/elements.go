package core

import (
	"sync"

	"frepl/core/graph"
	"frepl/ipu/profile"
)

// mostRepeatsListed bounds the broadcast whose elements are listed, since each repeat may be a run of its own.
const mostRepeatsListed = 1 << 24

// elementsOn gives a function that lists the elements of t that a tile holds. It is nil if they cannot be listed.
func elementsOn(t *graph.Tensor) func(tile int) []profile.Interval {
	if !t.View.Mapped() || t.Len() > mostRepeatsListed && t.View.Repeats() {
		return nil
	}
	byTile := sync.OnceValue(func() map[int][]profile.Interval {
		runs, at := map[int][]profile.Interval{}, 0
		t.View.Stretches(func(tile, count int) {
			runs[tile] = profile.AppendInterval(runs[tile], profile.Interval{Begin: at, End: at + count})
			at += count
		})
		return runs
	})
	return func(tile int) []profile.Interval { return byTile()[tile] }
}
