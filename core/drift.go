package core

import (
	"frepl/core/graph"
	"frepl/ipu/drift"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Drift is where the run has left its float32 twin, among the steps that t comes from, or among all if t is nil.
// The engine must have been made with Config.WatchDrift.
func (e *Engine) Drift(t *graph.Tensor) (found profile.Drift, err error) {
	err = graph.Caught(func() {
		var of views.View
		if t != nil {
			t.RequireLive()
			of = t.View
		}
		g := e.current()
		found = g.Device.Watcher.(*drift.Watcher).Report(of, g.Inspector.Observe().Place)
	})
	return found, err
}
