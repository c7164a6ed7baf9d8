package fit

import (
	"math"
	"slices"
)

// overfull is added to the cost of an IPU that does not fit, so that any which does is better.
const overfull = 1e15

// guess is a shape's best setup, by the estimates.
type guess struct {
	Setup
	shape shape
	// rate is samples a cycle, and excess is the bytes by which the fullest tile is over its limit.
	rate, excess float64
}

func (g guess) betterThan(other guess) bool {
	if g.excess != other.excess {
		return g.excess < other.excess
	}
	return g.rate > other.rate
}

// seat is a stretch of blocks on one IPU, with one proportion.
type seat struct{ ipu, begin, end, proportion int }

// holding is the same for stretches of equal blocks on the same IPU.
type holding struct {
	ipu                       int
	weights, appetite, passed float64
}

func (l *load) holdingOn(ipu int) holding {
	return holding{ipu: ipu, weights: l.weights, appetite: l.appetite, passed: l.passed}
}

// fullestTiles has what one shape's builds measured, by proportion. It is 0 for a proportion that was not built.
type fullestTiles map[holding][len(proportions)]int

// splitter cuts the chain for one shape.
type splitter struct {
	*estimator
	limit    float64 // bytes on a tile
	measured fullestTiles
}

// bytesAt starts from a build of the same blocks if there was one, with the nearest proportion.
func (s *splitter) bytesAt(l *load, at seat) float64 {
	built, known := s.measured[l.holdingOn(at.ipu)]
	if !known {
		return s.bytes(l, at.ipu, at.proportion)
	}
	nearest, distance := 0, len(proportions)
	for i, bytes := range built {
		if apart := max(i-at.proportion, at.proportion-i); bytes > 0 && apart < distance {
			nearest, distance = i, apart
		}
	}
	bytes := float64(built[nearest]) + l.working[at.proportion] - l.working[nearest]
	if bytes > float64(s.chip.BytesPerTile) {
		return max(bytes, s.limit+1)
	}
	return min(bytes, s.limit)
}

// isWorthTrying is false for a lower proportion that would still leave every product the room that it wants.
func (s *splitter) isWorthTrying(l *load, proportion int) bool {
	const backwardAppetite = 2 // a gradient's product may want this much more than the forward one
	return proportion == 0 || proportions[proportion]*float64(s.chip.BytesPerTile) < backwardAppetite*l.appetite
}

// cost is that of a seat under its best proportion. Of two that take the same time, the emptier costs less.
func (s *splitter) cost(l *load, at seat) (least float64, proportion int) {
	least = math.Inf(1)
	for at.proportion = range proportions {
		if !s.isWorthTrying(l, at.proportion) {
			continue
		}
		bytes := s.bytesAt(l, at)
		cost := overfull + bytes
		if bytes <= s.limit {
			cost = s.cycles(l, at.proportion) * (1 + 0.002*bytes/s.limit)
		}
		if cost < least {
			least, proportion = cost, at.proportion
		}
	}
	return least, proportion
}

// bestSeats gives each IPU a stretch of the blocks, so that the costliest is as cheap as it can be.
func (s *splitter) bestSeats() []seat {
	count, tail := len(s.blocks), load{}
	if s.wraps {
		count = s.tail
		for i := s.tail; i < len(s.blocks); i++ {
			s.add(&tail, i, i == s.tail, true)
		}
	}
	// best[ipu][end] is the best way to put the blocks before end on the IPUs up to ipu.
	type way struct {
		cost float64
		last seat
	}
	best := make([][]way, s.stages)
	for ipu := range best {
		best[ipu] = slices.Repeat([]way{{cost: math.Inf(1)}}, count+1)
		isLast, latestEnd := ipu == s.stages-1, count-(s.stages-1-ipu)
		for begin := ipu; begin < latestEnd && (ipu > 0 || begin == 0); begin++ {
			l, before := tail, 0.0
			if ipu > 0 {
				l, before = load{}, best[ipu-1][begin].cost
			}
			for end := begin + 1; end <= latestEnd; end++ {
				s.add(&l, end-1, end-1 == begin, isLast && !s.wraps)
				if isLast && end < count {
					continue
				}
				at := seat{ipu: ipu, begin: begin, end: end}
				var cost float64
				cost, at.proportion = s.cost(&l, at)
				// Among ways with the same costliest IPU, this prefers the one that leaves this IPU lighter.
				if cost = max(cost, before) + 1e-6*min(cost, overfull/1e6); cost < best[ipu][end].cost {
					best[ipu][end] = way{cost: cost, last: at}
				}
			}
		}
	}
	seats := make([]seat, s.stages)
	for ipu, end := s.stages-1, count; ipu >= 0; ipu-- {
		seats[ipu] = best[ipu][end].last
		end = seats[ipu].begin
	}
	return seats
}

// best is the shape's best setup. Its rate is still to be corrected as a whole.
func (s *splitter) best() guess {
	seats := s.bestSeats()
	g := guess{shape: s.shape, Setup: Setup{Settings: s.Settings, Placement: make([]int, len(s.blocks))}}
	for _, at := range seats {
		for i := at.begin; i < at.end; i++ {
			g.Placement[i] = at.ipu
		}
	}
	loads := s.loadsOf(g.Placement)
	slowest, update := s.slowest(loads, seats)
	for ipu, at := range seats {
		l := &loads[ipu]
		// An IPU that is nearly full, and waits for a slower one, may as well give its products less room.
		for at.proportion+1 < len(proportions) && s.bytesAt(l, at) > 0.9*s.limit {
			safer := at
			safer.proportion++
			if !s.isWorthTrying(l, safer.proportion) ||
				s.cycles(l, safer.proportion) > 0.95*slowest || s.bytesAt(l, safer) >= s.bytesAt(l, at) {
				break
			}
			at = safer
		}
		g.Proportions = append(g.Proportions, proportions[at.proportion])
		g.excess = max(g.excess, s.bytesAt(l, at)-s.limit)
	}
	g.rate = s.samples() / s.runCycles(slowest, update)
	return g
}

// slowest is the most cycles that any IPU takes for a micro batch, and for the update.
func (e *estimator) slowest(loads []load, seats []seat) (microBatch, update float64) {
	microBatch = 1
	for ipu, at := range seats {
		microBatch = max(microBatch, e.cycles(&loads[ipu], at.proportion))
		update = max(update, e.updateCycles(&loads[ipu]))
	}
	return microBatch, update
}

// seatsOf is the inverse of what best does with its seats.
func seatsOf(g guess) []seat {
	seats := make([]seat, g.shape.stages)
	for ipu := range seats {
		at := seat{ipu: ipu, begin: slices.Index(g.Placement, ipu)}
		at.proportion = slices.Index(proportions[:], g.Proportions[ipu])
		for at.end = at.begin; at.end < len(g.Placement) && g.Placement[at.end] == ipu; {
			at.end++
		}
		seats[ipu] = at
	}
	return seats
}

// highestRate is the most that any cuts could give a shape: that of equal stages with nothing to send.
func (e *estimator) highestRate() float64 {
	var all load
	for i := range e.blocks {
		e.add(&all, i, true, !e.RecomputeLast)
	}
	return e.samples() / e.runCycles(max(slices.Min(all.cycles[:])/float64(e.stages), 1), 0)
}
