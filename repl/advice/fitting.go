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
			after, err = b.measure("changes together", join(plan, t.way), now)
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

// stack puts each change of a plan on top of those before it. So the user can type them in order, and after each
// gets its figures.
func (b *builder) stack(plan []*trial) {
	for i := 1; i < len(plan); i++ {
		t := plan[i]
		t.onTopOf, t.before = plan[:i:i], plan[i-1].after
		if after, err := b.measure("changes together", join(plan[:i+1]), t.before); err == nil {
			t.after = after
		} else {
			t.after = t.before // it only builds with the later changes
		}
	}
}

// nearerThan counts all the bytes that are over, too: of two tiles that are equally full, a change may relieve only one.
func (m measurement) nearerThan(other measurement) bool {
	return m.Fits || m.Peak < other.Peak-other.Peak/200 || m.Peak <= other.Peak && m.excess < other.excess-other.excess/10
}

// prune drops the changes that the later ones have made needless.
func (b *builder) prune(plan []*trial, planned measurement) ([]*trial, measurement) {
	for i := len(plan) - 2; i >= 0 && len(plan) > 2; i-- {
		fewer := slices.Delete(slices.Clone(plan), i, i+1)
		if after, err := b.measure("fewer changes", join(fewer), measurement{}); err == nil && after.Fits {
			plan, planned = fewer, after
		}
	}
	return plan, planned
}

// resort tries, on top of a plan that is not enough, the changes that cost precision, much time or hardware.
func (b *builder) resort(s *survey, plan []*trial, planned measurement) (resorts, longer []*trial, nearest measurement) {
	longer, nearest = plan, planned
	offer := func(candidates []candidate, onTopOf []*trial, before measurement) (made []*trial) {
		for _, c := range candidates {
			made = append(made, b.try(c, onTopOf, before))
		}
		resorts = append(resorts, made...)
		return made
	}
	adopt := func(trials []*trial, onlyIfEnough bool) {
		for _, t := range trials {
			if t.untried == "" && !nearest.Fits && t.after.nearerThan(nearest) && (t.after.Fits || !onlyIfEnough) {
				longer, nearest = append(slices.Clone(t.onTopOf), t), t.after
			}
		}
	}
	adopt(offer(s.halfPrecision(), plan, planned), false)
	halved := len(longer) > len(plan)
	if nearest.Fits {
		offer(s.remoteState(), plan, planned)
	} else {
		// It makes each update far slower, so it is not worth keeping if more IPUs are needed anyway.
		adopt(offer(s.remoteState(), longer, nearest), !s.isPipelined())
	}
	if !nearest.Fits {
		adopt(offer(s.smallerBatch(), longer, nearest), false)
	}
	onMoreIPUs := s.sharingOut
	if s.layers() == nil {
		onMoreIPUs = s.spreadingOverIPUs
	}
	if onTopOf, before := longer, nearest; !nearest.Fits {
		adopt(offer(s.sharingOut(before.bytes), onTopOf, before), false)
		pipelines := offer(s.pipelineOnMoreIPUs(before.bytes), onTopOf, before)
		if !nearest.Fits {
			onMoreIPUs = s.pipelineOnMoreIPUs
			adopt(pipelines, true)
		}
		if !nearest.Fits {
			onMoreIPUs = s.spreadingOverIPUs
			adopt(offer(onMoreIPUs(before.bytes), onTopOf, before), false)
		}
	}
	if halved && !s.isPipelined() { // for those who cannot give up the precision
		exact := onMoreIPUs(planned.bytes)
		for i := range exact {
			exact[i].title += ", and keep float32"
			exact[i].ways = exact[i].ways[max(len(exact[i].ways)-2, 0):] // the gentler ones were hardly enough in float16
		}
		for _, c := range exact {
			if t := b.try(c, plan, planned); t.after.Fits {
				resorts = append(resorts, t)
				adopt([]*trial{t}, true)
			}
		}
	}
	return resorts, longer, nearest
}
