package fusion

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// A plan may start with a Leader, such as a product. That is its first stage, but is not run piece by piece.
// It sets the pace itself, and hands each block of rows that it has finished to the other stages.

// chainLedBy starts a chain.
func chainLedBy(leader *ipu.Leader) chain {
	work := &ipu.Piecewise{Units: leader.Rows, Out: []views.View{leader.Out}}
	return chain{leader: leader, works: []*ipu.Piecewise{work}, units: leader.Rows, largest: leader.Out.Len()}
}

// canFollow says whether a step can take any of the leader's rows on their own, while it still works on others.
func canFollow(leader *ipu.Leader, next *ipu.Piecewise) bool {
	overwritesInput := func(out views.View) bool { return slices.ContainsFunc(leader.In, out.Shares) }
	return next.Units%leader.Rows == 0 && !slices.ContainsFunc(next.Out, overwritesInput)
}

// houseLeadersResult finds it a whole array, as the arena has room only for a piece. If nothing reads it later,
// it borrows that of an output which is written with or after its last use. Then only one array goes through the caches.
func (plan *Plan) houseLeadersResult(c chain) {
	result := plan.outputs[0]
	if !result.local {
		return
	}
	result.local = false
	for _, t := range plan.outputs {
		follows := t.first > result.last || t.first == result.last && c.works[t.first].Formula != 0
		if follows && !t.local && !t.coded && !t.keep && t.perUnit == result.perUnit {
			plan.lender = t
			return
		}
	}
}

// runLed runs a plan that has a leader, and whose fields are bound.
func (r *Runner) runLed(frame ipu.Frame) {
	r.plan.leader.Run(frame, kernel.Floats(r.plan.outputs[0].array.Memory), r.units)
}
