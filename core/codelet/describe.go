package codelet

import (
	"cmp"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/profile"
)

// A use is a step that runs the user's vertices.
type use struct {
	step   *ipu.Step
	family *family
}

type uses []use

func noteUse(step *ipu.Step, f *family) {
	all := graph.State[uses](f.graph)
	ipu.Set(f.graph.Graph, all, append(*all, use{step, f}))
}

// Describe lists the codelets that have run, with where their figures come from.
func Describe(g *graph.Graph) (list []profile.Codelet) {
	indexOf, noData := map[*Codelet]int{}, g.Session.NoRun
	for _, u := range *graph.State[uses](g) {
		if !g.Device.Counts.HasRun(u.step) {
			continue
		}
		for _, c := range u.family.codelets {
			if _, listed := indexOf[c]; !listed {
				indexOf[c] = len(list)
				list = append(list, profile.Codelet{
					Name: c.name, Source: c.at.String(), Cycles: basis(c.Cycles, noData),
					Flops: basis(c.Flops, noData),
				})
			}
			entry := &list[indexOf[c]]
			if u.family.unseen[c] {
				entry.Cycles, entry.Flops = basis(c.Cycles, true), basis(c.Flops, true)
			}
			entry.Interpreted = cmp.Or(entry.Interpreted, u.family.interpreted[c])
		}
	}
	return list
}

func basis(declared api.Estimate, assumed bool) profile.Basis {
	switch {
	case declared != nil:
		return profile.Declared
	case assumed:
		return profile.Assumed
	}
	return profile.Counted
}
