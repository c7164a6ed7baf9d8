package viz

import (
	"math"
	"slices"

	"frepl/ipu/profile"
)

// shareRuns gives each place of a superstep its own part of the step's figures. A function's steps come at every
// call, and a recomputed step comes twice, but runs are counted only by step. It changes the trees in place.
func shareRuns(roots []profile.Node) {
	places := map[int]int{}
	eachNode(roots, func(n *profile.Node) { places[n.StepID]++ })
	comesOnce := func(n profile.Node) bool { return isSuperstep(n) && places[n.StepID] == 1 }

	// How often a place was passed is known from a step beside it that comes nowhere else.
	weights, totals := map[*profile.Node]float64{}, map[int]float64{}
	var weigh func(nodes []profile.Node, passes float64)
	weigh = func(nodes []profile.Node, passes float64) {
		for i := range nodes {
			n := &nodes[i]
			if n.StepID != 0 && places[n.StepID] > 1 {
				weights[n] = passes
				totals[n.StepID] += passes
			}
			inside := passes * float64(max(n.Repeats, 1))
			if at := slices.IndexFunc(n.Children, comesOnce); at >= 0 {
				inside = float64(n.Children[at].Steps[0].Count)
			}
			weigh(n.Children, inside)
		}
	}
	weigh(roots, 1)

	// Each place takes the difference of two running sums, so that rounding loses nothing.
	sums := map[int]float64{}
	eachNode(roots, func(n *profile.Node) {
		weight, isShared := weights[n]
		if !isShared || totals[n.StepID] == 0 {
			return
		}
		before, after := sums[n.StepID]/totals[n.StepID], (sums[n.StepID]+weight)/totals[n.StepID]
		sums[n.StepID] += weight
		part := func(whole int) int { return int(math.Round(float64(whole)*after) - math.Round(float64(whole)*before)) }
		for i, step := range n.Steps {
			n.Steps[i].Count, n.Steps[i].Cycles = part(step.Count), part(step.Cycles)
		}
	})
}

func eachNode(nodes []profile.Node, visit func(*profile.Node)) {
	for i := range nodes {
		visit(&nodes[i])
		eachNode(nodes[i].Children, visit)
	}
}
