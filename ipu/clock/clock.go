// Package clock keeps the time of each IPU of a replica, so that IPUs work at the same time.
//
// A lane is something that does one thing after another: an IPU, its background transfers, a rail's links or a
// host link. Each phase of a step is a move, which waits for the lanes that it needs and then takes them for some
// cycles. A lane's time is kept by kind, along the path of moves that made it so late, so the latest lane gives
// both the elapsed time and the parts of the critical path.
//
// Moves only add cycles and take the later of two times. So one turn of a loop can be summed up as a matrix of
// delays between lanes, and any number of turns follows from its powers, exactly.
//
// Start with clock.go. moves.go turns a step into moves, and delays.go has the matrices.
package clock

import (
	"cmp"
	"slices"

	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/target"
)

// lane numbers the lanes: the IPUs, then the background of each, then the others as they are met.
type lane int

// Clocks is the time on every replica.
type Clocks struct {
	target  *target.Target
	lanes   map[any]lane // those beyond the IPUs and their backgrounds
	timings map[timingKey]*timing
	all     []lane // the IPUs and their backgrounds

	*state
	shared bool // a Snapshot has the state, so it must be copied before it changes

	loops  []loop // that are being summed up, the outermost first
	weight int    // the turns that one pass through all of them stands for
	// busyBefore is each lane's busy cycles when the outermost began.
	busyBefore []int
}

// state is all that a Snapshot keeps.
type state struct {
	// times is by replica and then by lane. While the replicas keep the same time, it has only the first's.
	times [][]profile.Cycles
	// These are replica 0's, for each IPU and then each background.
	busy    []profile.Cycles
	history [][]profile.Sample
}

type loop struct {
	turns  int
	delays delays // of one turn, so far
}

// New makes clocks that stand at zero.
func New(t *target.Target) *Clocks {
	c := &Clocks{target: t, lanes: map[any]lane{}, timings: map[timingKey]*timing{}, weight: 1}
	for l := range lane(2 * t.IPUsPerReplica()) {
		c.all = append(c.all, l)
	}
	c.state = &state{
		times:   [][]profile.Cycles{make([]profile.Cycles, len(c.all))},
		busy:    make([]profile.Cycles, len(c.all)),
		history: make([][]profile.Sample, t.IPUsPerReplica()),
	}
	return c
}

// Snapshot is the clocks at one moment.
type Snapshot struct{ state *state }

// Snapshot notes the present time.
func (c *Clocks) Snapshot() Snapshot {
	c.shared = true
	return Snapshot{c.state}
}

// Restore goes back to a snapshot.
func (c *Clocks) Restore(s Snapshot) { c.state, c.shared = s.state, true }

// beforeChange leaves the snapshots as they are, and gives each replica its own times unless all are active.
func (c *Clocks) beforeChange(active ipu.Mask) {
	if c.shared {
		own := &state{busy: slices.Clone(c.busy), history: slices.Clone(c.history)}
		for _, times := range c.times {
			own.times = append(own.times, slices.Clone(times))
		}
		c.state, c.shared = own, false
	}
	for active != c.everyReplica() && len(c.times) < c.target.Replicas {
		c.times = append(c.times, slices.Clone(c.times[0]))
	}
}

func (c *Clocks) everyReplica() ipu.Mask { return ipu.Mask(1)<<c.target.Replicas - 1 }

// timesOf is a replica's times, with room for every lane.
func (c *Clocks) timesOf(replica int) []profile.Cycles {
	times := &c.times[min(replica, len(c.times)-1)]
	for len(*times) < len(c.all)+len(c.lanes) {
		*times = append(*times, profile.Cycles{})
	}
	return *times
}

// Elapsed is the time at which the last IPU of a replica finishes, and what the critical path spent it on.
func (c *Clocks) Elapsed(replica int) profile.Cycles {
	return slices.MaxFunc(c.timesOf(replica)[:len(c.all)], compare)
}

// compare orders times. Ties are broken by kind, so that the critical path does not depend on how turns are grouped.
func compare(a, b profile.Cycles) int {
	if a.Total != b.Total {
		return a.Total - b.Total
	}
	return cmp.Or(a.Compute-b.Compute, a.Exchange-b.Exchange, a.Link-b.Link, a.Host-b.Host)
}

func later(a, b profile.Cycles) profile.Cycles {
	if compare(a, b) < 0 {
		return b
	}
	return a
}

// apply makes one move on the active replicas.
func (c *Clocks) apply(m *move, active ipu.Mask) {
	if n := len(c.loops); n > 0 {
		c.loops[n-1].delays.add(m)
	} else {
		for replica := range c.times {
			if active.Has(replica) {
				m.applyTo(c.timesOf(replica))
			}
		}
	}
	if active.Has(0) && m.time.Total > 0 {
		c.countBusy(m)
	}
}

func (m *move) applyTo(times []profile.Cycles) {
	start := times[m.takes[0]]
	for _, l := range m.takes[1:] {
		start = later(start, times[l])
	}
	for _, l := range m.after {
		start = later(start, times[l])
	}
	for _, l := range m.takes {
		times[l] = start.Plus(m.time)
	}
}

// BeginTurns says that the steps up to EndTurns are one turn of a loop, and stand for so many.
func (c *Clocks) BeginTurns(turns int) {
	if len(c.loops) == 0 {
		c.beforeChange(c.everyReplica())
		c.sampleAll()
		c.busyBefore = c.busyBefore[:0]
		for _, busy := range c.busy {
			c.busyBefore = append(c.busyBefore, busy.Total)
		}
	}
	c.loops = append(c.loops, loop{turns, delays{}})
	c.weight *= turns
}

// Depth is the number of loops that have begun and not ended.
func (c *Clocks) Depth() int { return len(c.loops) }

// Weight is the runs that a step stands for, in those loops.
func (c *Clocks) Weight() int { return c.weight }

// EndTurns ends the loops that are deeper than depth. The active replicas have run them.
func (c *Clocks) EndTurns(depth int, active ipu.Mask) {
	for n := len(c.loops); n > depth; n-- {
		inner := c.loops[n-1]
		c.loops = c.loops[:n-1]
		c.weight /= inner.turns
		all := inner.delays.repeated(inner.turns)
		if n > 1 {
			c.loops[n-2].delays = c.loops[n-2].delays.then(all)
			continue
		}
		c.beforeChange(active)
		for replica := range c.times {
			if active.Has(replica) {
				all.applyTo(c.timesOf(replica))
			}
		}
		c.sampleAll()
	}
}

// Barrier makes all the IPUs of each active replica wait for the last of them.
func (c *Clocks) Barrier(active ipu.Mask) {
	c.beforeChange(active)
	c.apply(&move{takes: c.all}, active)
	for _, m := range c.hostLinksCatchUp(c.all) {
		c.apply(&m, active)
	}
}

// Spend takes all the IPUs of every replica for some time.
func (c *Clocks) Spend(time profile.Cycles) {
	c.beforeChange(c.everyReplica())
	c.apply(&move{takes: c.all[:c.target.IPUsPerReplica()], time: time}, c.everyReplica())
}

// Meet makes each IPU wait for the same IPU of every other replica, and returns replica 0's longest wait.
func (c *Clocks) Meet() (waited int) {
	if len(c.times) == 1 {
		return 0
	}
	c.beforeChange(c.everyReplica())
	first := c.timesOf(0)
	for l := range first {
		wait := 0
		for replica := range c.times {
			wait = max(wait, c.timesOf(replica)[l].Total-first[l].Total)
		}
		first[l].Add(profile.KindSync, wait)
		if l < c.target.IPUsPerReplica() {
			waited = max(waited, wait)
		}
	}
	c.times = c.times[:1]
	return waited
}

// Level puts every IPU of every replica at replica 0's elapsed time, as at the start and the end of a run.
func (c *Clocks) Level() {
	c.beforeChange(c.everyReplica())
	c.times = c.times[:1]
	c.Barrier(c.everyReplica())
}
