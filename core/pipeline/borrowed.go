package pipeline

import (
	"fmt"
	"slices"

	"frepl/ipu/exchange"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// borrowed names the first tensor from outside the pipeline that the stage fetches from another IPU, or is empty.
// Both IPUs stop for each such fetch, which can cost a pipeline all that it gains.
func (s *stage) borrowed() (name string) {
	crosses := func(phase exchange.Phase) bool { return phase.Kind == profile.KindLink }
	s.eachAccess(func(thing sharedThing, a access) {
		if v := thing.variable; name == "" && v != nil && slices.ContainsFunc(a.step.Cost.Phases, crosses) && !s.holdsAll(v) {
			name = v.Name
			if v.Class == views.Temporary || v.Class == views.Constant {
				name = fmt.Sprintf("the result of %s (%s)", v.Origin.Op, v.Origin.Source)
			}
		}
	})
	return name
}

func (s *stage) holdsAll(v *views.Variable) bool {
	for tile := range v.Layout().Counts().NonZero() {
		if tile/s.g.Target.TilesPerIPU != s.ipu {
			return false
		}
	}
	return true
}
