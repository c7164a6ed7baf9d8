package core

import (
	"frepl/core/graph"
	"frepl/ipu/profile"
)

// Explore is the graph for the explorer, opened on a tensor unless that is nil.
func (e *Engine) Explore(chosen *graph.Tensor, names []Named) (exploration *profile.Exploration, err error) {
	err = graph.Caught(func() {
		o := observe(e.session.Live, names)
		exploration = o.Explore()
		exploration.Profile = e.Profile()
		if chosen != nil {
			described := describeTensor(chosen)
			chosen.RequireLayout()
			exploration.Chosen = new(o.Explored(described, chosen.View))
		}
	})
	return exploration, err
}

// History follows one element of t, by its row-major index, back through the supersteps that made it.
func History(t *graph.Tensor, index int, names []Named) (history profile.History, err error) {
	err = graph.Caught(func() {
		g := t.RequireLive()
		t.RequireLayout()
		history = observe(g, names).History(t.View, index)
	})
	return history, err
}
