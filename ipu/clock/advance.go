package clock

import (
	"math/bits"

	"frepl/ipu"
	"frepl/ipu/profile"
)

// Run is some runs of a step, which have just happened.
type Run struct {
	Step   *ipu.Step
	Active ipu.Mask
	// Times is the runs in one turn of the loops that have begun.
	Times int
	// Work is, by replica, the time of those runs that depended on data. It may be nil.
	Work []ipu.Work
	// Slices, if it is not nil, gets when each IPU of replica 0 was in each phase.
	Slices *[]profile.Slice
}

// Advance moves the clocks on.
func (c *Clocks) Advance(r Run) {
	p := c.timingOf(r.Step)
	if len(p.lanes) == 0 {
		return
	}
	c.beforeChange(r.Active)
	shared := c.sharedWithBackground(r.Step)
	if shared != nil {
		c.apply(&move{takes: p.lanes, after: shared}, r.Active)
	}
	switch {
	case p.whole != nil && r.Slices == nil:
		c.apply(&move{takes: p.lanes, time: p.whole.time.Times(r.Times)}, r.Active)
		c.addWork(r, p)
	case r.Times == 1:
		c.applyAll(r, p.moves[:p.afterCompute])
		c.addWork(r, p)
		c.applyAll(r, p.moves[p.afterCompute:])
	case r.Times == 0:
		c.addWork(r, p)
	default:
		c.BeginTurns(r.Times)
		c.applyAll(r, p.moves)
		c.EndTurns(c.Depth()-1, r.Active)
		c.addWork(r, p)
	}
	if shared != nil && r.Step.Background {
		c.apply(&move{takes: shared, after: p.lanes}, r.Active)
	}
}

// sharedWithBackground is the lanes of a step's variables that background steps use.
func (c *Clocks) sharedWithBackground(s *ipu.Step) (lanes []lane) {
	for _, u := range s.Uses {
		if u.Variable.Usage.Background {
			lanes = append(lanes, c.laneOf(u.Variable))
		}
	}
	return lanes
}

func (c *Clocks) applyAll(r Run, moves []move) {
	for i := range moves {
		m := &moves[i]
		c.apply(m, r.Active)
		if r.Slices != nil && r.Active.Has(0) && m.time.Total > 0 {
			c.addSlices(r.Slices, m)
		}
	}
}

func (c *Clocks) addWork(r Run, p *timing) {
	for replica, work := range r.Work {
		on := ipu.Mask(1) << replica
		if len(c.loops) > 0 {
			// A turn that stands for many is the same on every replica.
			on = r.Active
		}
		if work.Cycles == 0 || bits.TrailingZeros64(uint64(on)) != replica {
			continue
		}
		moves := []move{{takes: p.lanes, time: cyclesOf(profile.KindCompute, work.Cycles), phase: p.compute}}
		if len(p.lanes) > 1 && r.Step.Lockstep.Len() == 0 {
			moves = nil
			for i, l := range p.lanes {
				own := c.busiest(work.Busy, l%lane(c.target.IPUsPerReplica()))
				moves = append(moves, move{takes: p.lanes[i : i+1], time: cyclesOf(profile.KindCompute, own), phase: p.compute})
			}
		}
		c.beforeChange(on)
		c.applyAll(Run{Active: on, Slices: r.Slices}, moves)
	}
}
