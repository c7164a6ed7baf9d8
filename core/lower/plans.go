package lower

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/profile"
)

// Machine is the tiles that a plan may use now.
func Machine(g *graph.Graph) plan.Machine { return plan.Machine{Target: g.Target, Range: g.Tiles} }

// Planning settles a product's options: its own come first, then those of fr.planning, and then the defaults.
// HasProportion says whether the user chose the proportion.
func Planning(g *graph.Graph, operands dtype.Type, own graph.PlanningOptions) graph.Planning {
	if operands.IsFloat8() {
		if own.Partials.Or(dtype.Float16) != dtype.Float16 {
			fault.New("a product of FP8 has float16 partials, not %s", own.Partials).WithFix("leave partials out").Throw()
		}
		own.Partials, operands = dtype.Float16, dtype.Float16
	}
	if partials := own.Partials.Or(dtype.Float32); partials != dtype.Float32 && partials != operands {
		fault.New("partials can be float32, or float16 for float16 operands, but not %s for %s",
			partials, operands).Throw()
	}
	p := g.Planning.With(own)
	if p.Partials != operands {
		p.Partials = dtype.Float32
	}
	if !p.HasProportion {
		p.Proportion = plan.DefaultProportion
	}
	return p
}

// PlanKey names a plan by what it depends on, the allowed tiles included.
func PlanKey(g *graph.Graph, kind string) key.Key {
	return key.Of(kind).Int(g.Tiles.Begin, g.Tiles.End)
}

// HomeTile is the tile from which MovableKey counts the allowed tiles.
func HomeTile(g *graph.Graph) int { return g.Target.Home(g.Tiles) }

// MovableKey is PlanKey for ipu.MemoFrom, so that layers on different IPUs share their plans.
func MovableKey(g *graph.Graph, kind string) key.Key {
	return key.Of(kind).Int(g.Tiles.Begin-HomeTile(g), g.Tiles.End-HomeTile(g))
}

// CandidatesShown is how many plans :plan lists, with the chosen one.
const CandidatesShown = 6

// PlannedOp is the steps that a planner's choice was lowered to.
type PlannedOp struct {
	First, End int // among the graph's steps
	Describe   func() profile.Plan
	Tally      func() []ipu.Tally // one run, if data decides it
}

// NotePlan records that the steps added until done is called come from one plan, for :plan.
// describe is called only when someone looks, so it may plan again to find the runners-up.
func NotePlan(g *graph.Graph, describe func() profile.Plan) (done func()) {
	first := len(g.Steps())
	return func() {
		if end := len(g.Steps()); end > first {
			AddPlannedOp(g, PlannedOp{First: first, End: end, Describe: describe})
		}
	}
}

// PlannedOps lists the graph's planned ops, the oldest first.
func PlannedOps(g *graph.Graph) []PlannedOp { return *graph.State[[]PlannedOp](g) }

// AddPlannedOp is NotePlan for an op that knows its own steps.
func AddPlannedOp(g *graph.Graph, op PlannedOp) {
	ops := graph.State[[]PlannedOp](g)
	ipu.Set(g.Graph, ops, append(*ops, op))
}

// StepsOf lists the steps that an op was lowered to.
func StepsOf(g *graph.Graph, op PlannedOp) []*ipu.Step { return g.Steps()[op.First:op.End] }

// RankCandidates lists the chosen plan, and then the others that differ from it.
func RankCandidates[P any](chosen P, others []P, describe func(P) profile.Candidate) []profile.Candidate {
	candidates := []profile.Candidate{describe(chosen)}
	for _, other := range others {
		c := describe(other)
		if !slices.ContainsFunc(candidates, func(known profile.Candidate) bool {
			return slices.Equal(known.Parts, c.Parts) && known.Serial == c.Serial && known.Note == c.Note
		}) {
			candidates = append(candidates, c)
		}
	}
	return candidates[:min(len(candidates), CandidatesShown)]
}
