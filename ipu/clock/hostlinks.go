package clock

import (
	"slices"

	"frepl/ipu/exchange"
)

// A host link is not booked in the order of the program, or one IPU's last transfer would hold up the first of the next.
// Its lane only adds up the time of its transfers, and none of them can end before that sum.

// shareHostLinks adds a transfer to its links' sums. It returns the function that makes the lanes wait for those.
func (b *timingBuilder) shareHostLinks(p exchange.Phase, lanes []lane) (wait func()) {
	var links []lane
	for i, cycles := range b.target.HostLinkCycles(b.target.ShareAmongIPUs(p.Bytes, p.Sent.Plus(p.Received))) {
		if cycles > 0 {
			links = append(links, b.laneOf(hostLink(i)))
			b.add(move{takes: []lane{b.laneOf(hostLink(i))}, time: cyclesOf(p.Kind, cycles)})
		}
	}
	return func() { b.add(move{takes: lanes, after: links}) }
}

// hostLinksCatchUp is for lanes that meet. If they have all the IPUs of a host link, no later transfer can use
// the time for which that link has been free until then.
func (c *Clocks) hostLinksCatchUp(lanes []lane) (moves []move) {
	for link, ipus := range c.hostLinks {
		if !slices.ContainsFunc(ipus, func(l lane) bool { return !slices.Contains(lanes, l) }) {
			moves = append(moves, move{takes: []lane{c.laneOf(hostLink(link))}, after: ipus})
		}
	}
	return moves
}

// hostLinks yields the IPUs on each host link. A replica of one IPU has no need of their lanes.
func (c *Clocks) hostLinks(yield func(link int, ipus []lane) bool) {
	ipus, each := c.target.IPUsPerReplica(), c.target.IPUsPerHostLink
	for first := 0; ipus > 1 && first < ipus; first += each {
		if !yield(first/each, c.all[first:min(first+each, ipus)]) {
			return
		}
	}
}

// Settle drops the time for which each host link has been free before the earliest of its IPUs.
// That is no move, so it may only be called between the programs of main.
func (c *Clocks) Settle() {
	for link, ipus := range c.hostLinks {
		c.beforeChange(c.everyReplica())
		l := c.laneOf(hostLink(link))
		for replica := range c.times {
			times := c.timesOf(replica)
			times[l] = later(times[l], slices.MinFunc(times[ipus[0]:][:len(ipus)], compare))
		}
	}
}
