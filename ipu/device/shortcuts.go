package device

import (
	"frepl/ipu"
	"frepl/ipu/fusion"
	"frepl/ipu/storage"
)

// takesShortcuts reports whether several steps may run as one. The debugger and a Watcher must see each.
func (d *Device) takesShortcuts() bool {
	return !d.Checked && !d.NoRun && d.beforeStep == nil && d.Watcher == nil
}

// takeShortcut does a Group's work at once, and counts its steps.
func (d *Device) takeShortcut(t task) {
	d.current = t.program.LastComputeStep()
	for replica := range t.active.All() {
		d.frame.Run(t.program.Shortcut, replica, storage.RoundingOf(d.current.Set))
	}
	d.Counts.addGroup(t.program, t.active, t.weight)
}

// plansOf is a body's fusions, by their first child.
func (d *Device) plansOf(body *ipu.Program) []*fusion.Plan {
	plans, known := d.bodies[body]
	if !known {
		plans = fusion.PlanBody(body)
		d.bodies[body] = plans
	}
	return plans
}

// runQuickly runs a body's next children, if there is a quicker way than step by step, and returns how many.
// The variables that are dead after the last are the caller's to release.
func (d *Device) runQuickly(at *place) int {
	body := at.program
	if at.plans == nil {
		at.plans = d.plansOf(body)
	}
	if plan := at.plans[at.at]; plan != nil {
		d.runFused(plan, at.active, 1)
		d.releaseAll(plan.Dead)
		return plan.Len()
	}
	from, to := fusion.MoveAt(body, at.at)
	if from == nil || at.active != d.allReplicas() || !d.HandOver(from, to) {
		return 0
	}
	d.Counts.addRuns(body.Children[at.at].Step, at.active, 1)
	return 1
}

// runFused runs a plan some times over, and counts its steps.
func (d *Device) runFused(plan *fusion.Plan, active ipu.Mask, turns int) {
	d.current = plan.Steps[0]
	d.fuser.Run(plan, d.frame, active, turns)
	clocks := d.Counts.clocks
	if turns > 1 && d.graph.Overlaps() {
		defer clocks.EndTurns(clocks.Depth(), active)
		clocks.BeginTurns(turns)
	}
	for _, s := range plan.Steps {
		d.Counts.addRuns(s, active, turns)
	}
}

// fuseTurns runs several turns of a Repeat at once, if its whole body is one fusion. It leaves the last of them to
// the caller, so that the run can stop at the usual points. It reports whether it has counted those turns.
func (d *Device) fuseTurns(at *place) bool {
	body := at.program.Children[0]
	if !d.takesShortcuts() || d.Counts.logging() || len(body.DeadAfter) == 0 {
		return false
	}
	if at.plans == nil {
		at.plans = d.plansOf(body)
	}
	plan := at.plans[0]
	if plan == nil || plan.Len() < len(body.Children) || plan.TurnsAtOnce() == 1 {
		return false
	}
	turns := d.Signals.passTurns(min(plan.TurnsAtOnce(), at.program.Count-at.at), 1)
	if turns > 1 {
		d.runFused(plan, at.active, turns-1)
	}
	at.at += turns
	return true
}
