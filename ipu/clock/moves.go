package clock

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/exchange"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// move waits until the lanes that it takes and those that it comes after are free, and then takes some time.
type move struct {
	takes, after []lane
	time         profile.Cycles
	phase        int // in the step's Cost
}

// timing is the moves of one run of a step. Time that depends on data comes before moves[afterCompute].
type timing struct {
	moves        []move
	afterCompute int
	compute      int    // the phase
	lanes        []lane // the IPUs, or their backgrounds, that take part
	whole        *move  // all the moves as one, where they take the same lanes
}

// timingKey is all that a timing depends on.
type timingKey struct {
	cost       *ipu.Cost
	background bool
	lockstep   layout.Range
}

// hostLink names a lane. So do a target.Hop, and a variable that background steps use.
type hostLink int

func (c *Clocks) laneOf(name any) lane {
	l, known := c.lanes[name]
	if !known {
		l = lane(len(c.all) + len(c.lanes))
		c.lanes[name] = l
	}
	return l
}

func (c *Clocks) timingOf(s *ipu.Step) *timing {
	k := timingKey{s.Cost, s.Background, s.Lockstep}
	if c.timings[k] == nil {
		b := timingBuilder{Clocks: c, timingKey: k, timing: &timing{}}
		b.build()
		c.timings[k] = b.timing
	}
	return c.timings[k]
}

// ForgetSteps drops what is known of steps, some of which have been undone.
func (c *Clocks) ForgetSteps() { clear(c.timings) }

type timingBuilder struct {
	*Clocks
	timingKey
	timing *timing
}

func (b *timingBuilder) build() {
	phases, p := b.cost.Phases, b.timing
	for first := 0; first < len(phases); {
		// A sync belongs to the transfer that follows it, and the links to the exchange before them.
		end := first + 1
		for end < len(phases) && phases[first].Kind == profile.KindSync && isTransfer(phases[end].Kind) {
			end++
		}
		b.addPhases(first, end)
		if phases[first].Kind == profile.KindCompute {
			p.compute, p.afterCompute = first, len(p.moves)
		}
		first = end
	}
	slices.Sort(p.lanes)
	p.lanes = slices.Compact(p.lanes)
	if len(p.lanes) == 0 {
		return
	}
	whole := move{takes: p.lanes}
	for _, m := range p.moves {
		if len(m.after) > 0 || !slices.Equal(m.takes, whole.takes) {
			return
		}
		whole.time = whole.time.Plus(m.time)
	}
	p.whole = &whole
}

func isTransfer(kind profile.Kind) bool {
	return kind != profile.KindSync && kind != profile.KindCompute
}

// addPhases adds the moves of a compute phase, or of a sync with its transfers.
func (b *timingBuilder) addPhases(first, end int) {
	phases := b.cost.Phases[first:end]
	last := phases[len(phases)-1]
	ipus := b.ipusIn(phases)
	lanes := slices.Clone(ipus)
	if b.background {
		for i, l := range ipus {
			lanes[i] = l + lane(b.target.IPUsPerReplica())
			b.add(move{takes: lanes[i : i+1], after: ipus[i : i+1]})
		}
	}
	b.timing.lanes = append(b.timing.lanes, lanes...)

	offChip := phases[0].External || last.Kind == profile.KindLink || last.Kind == profile.KindHost
	if !offChip && b.lockstep.Len() == 0 {
		// Each IPU goes at the pace of its own slowest tile.
		for i := range lanes {
			for j, p := range phases {
				cycles := p.Cycles - p.Busy.Max() + b.busiest(p.Busy, ipus[i])
				b.add(move{takes: lanes[i : i+1], time: cyclesOf(p.Kind, cycles), phase: first + j})
			}
		}
		return
	}
	if last.Kind == profile.KindHost && len(b.all) > 2 {
		defer b.shareHostLinks(last, lanes)()
	} else if !b.background {
		b.add(b.hostLinksCatchUp(lanes)...)
	}
	takes := slices.Concat(lanes, b.railsOf(last))
	for j, p := range phases {
		b.add(move{takes: takes, time: cyclesOf(p.Kind, p.Cycles), phase: first + j})
	}
}

func (b *timingBuilder) add(moves ...move) { b.timing.moves = append(b.timing.moves, moves...) }

func cyclesOf(kind profile.Kind, cycles int) (time profile.Cycles) {
	time.Add(kind, cycles)
	return time
}

// ipusIn lists the IPUs that have a part in some phases. A bare sync has all of them.
func (b *timingBuilder) ipusIn(phases []exchange.Phase) (ipus []lane) {
	parts := []layout.Vector{b.cost.VertexState, phases[0].Busy}
	if phases[0].Kind != profile.KindCompute {
		parts = nil
		for _, p := range phases {
			parts = append(parts, p.Sent, p.Received)
		}
	}
	everyIPU := b.all[:b.target.IPUsPerReplica()]
	for _, l := range everyIPU {
		tile := int(l) * b.target.TilesPerIPU
		hasPart := func(v layout.Vector) bool { return b.busiest(v, l) > 0 }
		if b.lockstep.Begin < tile+b.target.TilesPerIPU && tile < b.lockstep.End || slices.ContainsFunc(parts, hasPart) {
			ipus = append(ipus, l)
		}
	}
	if len(ipus) == 0 {
		return everyIPU
	}
	return ipus
}

// busiest is the largest of one IPU's numbers.
func (c *Clocks) busiest(v layout.Vector, of lane) (most int) {
	first := int(of)*c.target.TilesPerIPU - v.First
	for i := max(0, first); i < min(len(v.Values), first+c.target.TilesPerIPU); i++ {
		most = max(most, v.Values[i])
	}
	return most
}

// railsOf is the hops between pairs that a phase takes. A rung needs no lane, as only its own IPUs' traffic ends on it.
func (b *timingBuilder) railsOf(p exchange.Phase) (rails []lane) {
	for _, route := range p.Routes {
		for _, hop := range b.target.Path(route.From/b.target.TilesPerIPU, route.To/b.target.TilesPerIPU) {
			if !hop.IsRung() {
				rails = append(rails, b.laneOf(hop))
			}
		}
	}
	slices.Sort(rails)
	return slices.Compact(rails)
}

// IPUsIn lists the IPUs that take part in one phase of a step.
func (c *Clocks) IPUsIn(s *ipu.Step, phase int) (ipus []int) {
	for _, m := range c.timingOf(s).moves {
		for _, l := range m.takes {
			if m.phase == phase && m.time.Total > 0 && int(l) < len(c.all) {
				ipus = append(ipus, int(l)%c.target.IPUsPerReplica())
			}
		}
	}
	// A compute phase whose time all depends on data has no cycles of its own.
	if ipus == nil {
		for _, l := range c.timingOf(s).lanes {
			ipus = append(ipus, int(l)%c.target.IPUsPerReplica())
		}
	}
	return ipus
}
