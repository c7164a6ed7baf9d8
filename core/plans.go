package core

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/sparse"
	"frepl/ipu"
	"frepl/ipu/profile"
)

func describePlan(g *graph.Graph, op lower.PlannedOp, names []Named) profile.Plan {
	described, o := op.Describe(), observe(g, names)
	described.OneRun = op.Tally != nil
	if described.OneRun {
		for _, t := range op.Tally() {
			described.Steps = append(described.Steps, o.Tallied(t))
		}
		return described
	}
	for _, s := range lower.StepsOf(g, op) {
		described.Steps = append(described.Steps, o.Superstep(s))
	}
	return described
}

// CostliestPlan is the plan of the slowest planned op among those wanted.
func (e *Engine) CostliestPlan(wanted func(profile.Place) bool, names []Named) (described profile.Plan, found bool) {
	var costliest lower.PlannedOp
	o, most := observe(e.session.Live, nil), -1
	for _, op := range lower.PlannedOps(e.session.Live) {
		steps, cycles := lower.StepsOf(e.session.Live, op), 0
		for _, s := range steps {
			cycles += max(e.Ran(s).Cycles(), s.Cost.Cycles)
		}
		if cycles > most && wanted(o.Place(steps[0])) {
			costliest, most = op, cycles
		}
	}
	if most < 0 {
		return described, false
	}
	return describePlan(e.session.Live, costliest, names), true
}

// TensorPlan is the plan of the latest planned op that t's value comes from, or else of the first that reads t.
func TensorPlan(t *graph.Tensor, names []Named) (described profile.Plan, found bool, err error) {
	err = graph.Caught(func() {
		g, uses := t.RequireLive(), usedBy(t)
		var ancestors map[*ipu.Step]bool
		if t.Kind() != "variable" {
			ancestors = stepsIn(g.Ancestry(t.View))
		}
		at := slices.IndexFunc(lower.PlannedOps(g), func(op lower.PlannedOp) bool {
			return slices.ContainsFunc(lower.StepsOf(g, op), uses)
		})
		for i, op := range lower.PlannedOps(g) {
			if slices.ContainsFunc(lower.StepsOf(g, op), func(s *ipu.Step) bool { return ancestors[s] }) {
				at = i
			}
		}
		found = at >= 0
		if found {
			described = describePlan(g, lower.PlannedOps(g)[at], names)
		} else if w := sparse.WeightsOf(t); w != nil {
			described, found = w.DescribePlan(), true
		}
	})
	return described, found, err
}
