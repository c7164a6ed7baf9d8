package clock

import (
	"slices"

	"frepl/ipu/profile"
)

// addSlices notes a move that has just been made. Turns that are summed up have no times of their own,
// so there each IPU's moves are laid end to end.
func (c *Clocks) addSlices(to *[]profile.Slice, m *move) {
	ipus := c.target.IPUsPerReplica()
	for _, l := range m.takes {
		if int(l) >= len(c.all) {
			continue
		}
		end, cycles := c.times[0][l].Total, m.time.Total*c.weight
		if len(c.loops) > 0 {
			end += c.busy[l].Total - c.busyBefore[l]
		}
		slice := profile.Slice{IPU: int(l) % ipus, Background: int(l) >= ipus, Phase: m.phase, Start: end - cycles}
		// The part of a compute phase that depends on data is a move of its own.
		same := slices.IndexFunc(*to, func(s profile.Slice) bool { return s.IPU == slice.IPU && s.Phase == m.phase })
		if same < 0 {
			same, *to = len(*to), append(*to, slice)
		}
		(*to)[same].Cycles += cycles
	}
}

// countBusy adds a move that has just been made to its lanes' busy time.
func (c *Clocks) countBusy(m *move) {
	sampled := len(c.loops) == 0 && c.overlaps()
	for _, l := range m.takes {
		if int(l) >= len(c.all) {
			continue
		}
		if sampled {
			c.sample(l, c.times[0][l].Total-m.time.Total)
		}
		c.busy[l] = c.busy[l].Plus(m.time.Times(c.weight))
		if sampled {
			c.sample(l, c.times[0][l].Total)
		}
	}
}

// sample notes how busy an IPU has been up to a time. The later it is the rarer they are, so that they stay few.
func (c *Clocks) sample(l lane, time int) {
	const finest = 512 // parts of the time so far
	if int(l) >= len(c.history) {
		return
	}
	samples := &c.history[l]
	if n := len(*samples); n == 0 || time-(*samples)[n-1].Time > time/finest {
		*samples = append(*samples, profile.Sample{Time: time, Busy: c.busy[l]})
	}
}

// overlaps reports whether there is more than one lane, and so a history worth keeping.
func (c *Clocks) overlaps() bool { return len(c.history) > 1 || len(c.lanes) > 0 }

func (c *Clocks) sampleAll() {
	for l := 0; c.overlaps() && l < len(c.history); l++ {
		c.sample(lane(l), c.times[0][l].Total)
	}
}

// Lanes is when each IPU of replica 0 has been busy. It leaves their totals to IPUs.
func (c *Clocks) Lanes() []profile.Lane {
	lanes := make([]profile.Lane, len(c.history))
	for l, samples := range c.history {
		lanes[l].Samples = append(slices.Clone(samples), profile.Sample{Time: c.times[0][l].Total, Busy: c.busy[l]})
		lanes[l].Background = c.busy[l+len(lanes)].Total
	}
	return lanes
}

// IPUs is how much of the elapsed time each IPU of replica 0 has been busy.
func (c *Clocks) IPUs() []profile.IPU {
	ipus, elapsed := make([]profile.IPU, len(c.history)), c.Elapsed(0).Total
	for l := range ipus {
		ipus[l] = profile.IPU{Busy: c.busy[l].Total, Idle: elapsed - c.busy[l].Total}
	}
	return ipus
}
