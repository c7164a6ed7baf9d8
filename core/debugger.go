package core

import (
	"frepl/core/program"
	"frepl/ipu/profile"
)

// Debugger is a paused run, with the views of it.
type Debugger struct {
	*program.PausedRun
	engine *Engine
}

// PauseNextRun hands the next run to a debugger, paused before its first step.
func (e *Engine) PauseNextRun() *Debugger { return &Debugger{program.PauseNextRun(&e.session), e} }

// Pause describes where the pass stands.
func (d *Debugger) Pause(names []Named) profile.Pause {
	return observe(d.engine.session.Live, names).Pause(d.Pass)
}

// Tile describes one tile's part in the latest superstep, and what it holds now.
func (d *Debugger) Tile(tile int, names []Named) profile.TileStep {
	return observe(d.engine.session.Live, names).TileStep(d.Pass, tile)
}
