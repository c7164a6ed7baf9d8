package target

import (
	"math"
	"slices"

	"frepl/ipu/layout"
)

// IPUs stand in a ladder, as in poplibs' model of them: each pair is a rung, and two rails join the pairs.
const (
	railLinks          = 2
	linkBytesPerSecond = 0.85 * 16e9 // one way, at the efficiency that poplibs assumes
	ringIPUs           = 64          // published: the rails of a pod of this size close into a ring
)

// Route is the way between some IPUs: its length, and the links at its narrowest. The zero Route stays on one IPU.
type Route struct{ Hops, Links int }

// railHops is how many pairs up the ladder one IPU is from another, by the shorter way. Down is negative.
func (t *Target) railHops(from, to int) int {
	hops, pairs := to/2-from/2, t.IPUs/2
	switch {
	case t.IPUs == ringIPUs && hops > pairs/2:
		return hops - pairs
	case t.IPUs == ringIPUs && hops < -pairs/2:
		return hops + pairs
	}
	return hops
}

// Route is the way from one IPU to another.
func (t *Target) Route(from, to int) Route {
	switch rails := t.railHops(from, to); {
	case rails != 0:
		return Route{max(rails, -rails) + (from+to)%2, railLinks}
	case from != to:
		return Route{1, t.PairLinks}
	}
	return Route{}
}

// Hop is the links from one IPU to a neighbour, in that direction.
type Hop struct{ From, To int }

// IsRung reports whether the hop stays within a pair.
func (h Hop) IsRung() bool { return h.From/2 == h.To/2 }

// Path lists the hops of a route. It goes along the sender's rail, and then across the last rung if it must.
func (t *Target) Path(from, to int) []Hop {
	var path []Hop
	rails, step := t.railHops(from, to), 2
	if rails < 0 {
		rails, step = -rails, -2
	}
	for range rails {
		next := (from + step + ringIPUs) % ringIPUs
		path = append(path, Hop{from, next})
		from = next
	}
	if from != to {
		path = append(path, Hop{from, to})
	}
	return path
}

// And is a route as long and as narrow as either.
func (r Route) And(other Route) Route {
	if r.Hops == 0 || other.Hops == 0 {
		return Route{r.Hops + other.Hops, r.Links + other.Links}
	}
	return Route{max(r.Hops, other.Hops), min(r.Links, other.Links)}
}

// RingRoute is the way to its neighbours from a replica of one IPU.
// A ring of more than two sends half its data each way round.
func (t *Target) RingRoute() Route {
	r := t.Route(0, 1)
	if t.Replicas > 2 {
		r.Links = 2 * railLinks
	}
	return r
}

// LinkCycles is the time to move bytes along a route that nothing else uses.
func (t *Target) LinkCycles(bytes int, r Route) int {
	latency := t.LinkSeconds + float64(float64(r.Hops-1)*t.HopSeconds) // rounded by itself, as in Cycles
	return t.Cycles(latency + float64(bytes)/(float64(r.Links)*linkBytesPerSecond))
}

// Flow is bytes that go from one IPU to another.
type Flow struct{ From, To, Bytes int }

// FlowCycles is the time of flows that start together. Each hop is shared by all that cross it.
func (t *Target) FlowCycles(flows []Flow) int {
	loads, longest := map[Hop]int{}, 0
	for _, f := range flows {
		path := t.Path(f.From, f.To)
		longest = max(longest, len(path))
		for _, hop := range path {
			loads[hop] += f.Bytes
		}
	}
	cycles := 0
	for hop, bytes := range loads {
		cycles = max(cycles, t.LinkCycles(bytes, Route{longest, t.Route(hop.From, hop.To).Links}))
	}
	return cycles
}

// HostLinkOf numbers the host link that one of a replica's IPUs is on.
func (t *Target) HostLinkOf(ipu int) int { return ipu / t.IPUsPerHostLink }

// HostLinkCycles is how long each of a replica's host links is taken by a transfer of so many bytes for each of its
// IPUs. The other replicas on a link move as much at the same time.
func (t *Target) HostLinkCycles(bytesByIPU []int) []int {
	replicas := min(t.Replicas, max(1, t.IPUsPerHostLink/t.IPUsPerReplica()))
	links := make([]int, t.HostLinkOf(t.IPUsPerReplica()-1)+1)
	for ipu, bytes := range bytesByIPU {
		links[t.HostLinkOf(ipu)] += bytes
	}
	for i, bytes := range links {
		links[i] = t.Cycles(float64(replicas) * float64(bytes) / t.HostLinkBytesPerSecond)
	}
	return links
}

// HostCycles is the time to move so many bytes between each of a replica's IPUs and the host.
func (t *Target) HostCycles(bytesByIPU []int) int {
	alone := layout.CeilDiv(slices.Max(bytesByIPU), t.HostBytes)
	return t.Cycles(t.HostSeconds) + max(alone, slices.Max(t.HostLinkCycles(bytesByIPU)))
}

// ShareAmongIPUs divides an amount among a replica's IPUs, in proportion to some weights by tile.
// Without weights the first IPU gets it all.
func (t *Target) ShareAmongIPUs(amount int, weights layout.Vector) []int {
	shares, total := make([]int, t.IPUsPerReplica()), weights.Sum()
	if total == 0 || len(shares) == 1 {
		shares[0] = amount
		return shares
	}
	for tile, weight := range weights.NonZero() {
		shares[tile/t.TilesPerIPU] += weight
	}
	for i, weight := range shares {
		shares[i] = int(math.Ceil(float64(weight) / float64(total) * float64(amount)))
	}
	return shares
}

// WholeIPUs widens a range of tiles to the IPUs that it touches.
func (t *Target) WholeIPUs(tiles layout.Range) layout.Range {
	n := t.TilesPerIPU
	return layout.Range{Begin: tiles.Begin / n * n, End: layout.CeilDiv(tiles.End, n) * n}
}
