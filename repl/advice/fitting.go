package advice

import (
	"cmp"
	"slices"
)

// combine looks for few changes that together make the graph fit. Failing that, it gives those that come nearest.
func (b *builder) combine(trials []*trial, now measurement) ([]*trial, measurement) {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.untried != "" })
	// Of those that are enough alone, one that keeps the numbers is best, and then the quickest.
	slices.SortStableFunc(trials, func(a, b *trial) int {
		if a.after.Fits && b.after.Fits {
			return cmp.Or(min(len(a.caveat), 1)-min(len(b.caveat), 1), a.after.Cycles-b.after.Cycles)
		}
		return cmp.Or(a.after.Peak-b.after.Peak, a.after.excess-b.after.excess)
	})
	var plan []*trial
	for _, t := range trials {
		after, err := t.after, error(nil)
		if len(plan) > 0 {
			after, err = b.measure("changes together", join(plan, t.way))
		}
		// Precision is not given up for a small step.
		if err == nil && after.nearerThan(now) && (t.caveat == "" || after.Fits || after.Peak < now.Peak*9/10) {
			plan, now = append(plan, t), after
		}
		if now.Fits {
			return b.prune(plan, now)
		}
	}
	return plan, now
}

// nearerThan counts all the bytes that are over, too: of two tiles that are equally full, a change may relieve only one.
func (m measurement) nearerThan(other measurement) bool {
	return m.Fits || m.Peak < other.Peak-other.Peak/200 || m.Peak <= other.Peak && m.excess < other.excess-other.excess/10
}

// prune drops the changes that the later ones have made needless.
func (b *builder) prune(plan []*trial, planned measurement) ([]*trial, measurement) {
	for i := len(plan) - 2; i >= 0 && len(plan) > 2; i-- {
		fewer := slices.Delete(slices.Clone(plan), i, i+1)
		if after, err := b.measure("fewer changes", join(fewer)); err == nil && after.Fits {
			plan, planned = fewer, after
		}
	}
	return plan, planned
}

// resort tries, on top of a plan that is not enough, the changes that cost precision or hardware.
func (b *builder) resort(s *survey, plan []*trial, planned measurement) (resorts, longer []*trial, nearest measurement) {
	longer, nearest = plan, planned
	consider := func(candidates []candidate, onTopOf []*trial, before measurement) {
		for _, c := range candidates {
			t := b.try(c, onTopOf, before)
			if resorts = append(resorts, t); t.untried == "" && !nearest.Fits && t.after.nearerThan(nearest) {
				longer, nearest = append(slices.Clone(onTopOf), t), t.after
			}
		}
	}
	consider(s.halfPrecision(), plan, planned)
	halved := len(longer) > len(plan)
	if !nearest.Fits {
		consider(s.smallerBatch(), longer, nearest)
	}
	if !nearest.Fits {
		consider(s.moreIPUs(nearest.bytes), longer, nearest)
	}
	if halved { // for those who cannot give up the precision
		exact := s.moreIPUs(planned.bytes)
		exact[0].title += ", and keep float32"
		consider(exact, plan, planned)
	}
	return resorts, longer, nearest
}
