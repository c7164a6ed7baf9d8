package viz

import (
	"fmt"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

const memoryIsEstimated = "These figures are a model's estimate: a chip may need more, or less."

// Uncounted says where some cycles are not those of a whole run. It is empty if there is no such place.
func (s Screen) Uncounted(places []profile.Uncounted) text.Page {
	const mostListed = 4
	out := s.page()
	for i, place := range places {
		if i == mostListed {
			out.Say(text.Warning, fmt.Sprintf("… and %d more.", len(places)-i))
			break
		}
		out.Say(text.Warning, place.Source+": "+place.Reason+".")
	}
	return out.Page()
}

// replicasDiffer says that the values shown are not those of all replicas. It is nil if they are.
func replicasDiffer(t profile.Tensor) text.Line {
	if t.ReplicasThatDiffer == nil {
		return nil
	}
	switch others := t.ReplicasThatDiffer(); len(others) {
	case 0:
		return nil
	case 1:
		return text.Warning.Linef("replica 0; replica %d differs", others[0])
	default:
		return text.Warning.Line("replica 0; " + units.Count(len(others), "other") + " differ")
	}
}
