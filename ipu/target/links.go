package target

import "frepl/ipu/layout"

// IPUs stand in a ladder, as in poplibs' model of them: each pair is a rung, and the rails join the pairs.
const (
	railLinks          = 2
	linkBytesPerSecond = 0.85 * 16e9 // one way, at the efficiency that poplibs assumes
)

// Route is the way between some IPUs: its length, and the links at its narrowest. The zero Route stays on one IPU.
type Route struct{ Hops, Links int }

// Route is the way from one IPU to another.
func (t *Target) Route(from, to int) Route {
	switch rails := max(from/2-to/2, to/2-from/2); {
	case rails > 0:
		return Route{rails + (from+to)%2, railLinks}
	case from != to:
		return Route{1, t.PairLinks}
	}
	return Route{}
}

// And is a route as long and as narrow as either.
func (r Route) And(other Route) Route {
	if r.Hops == 0 || other.Hops == 0 {
		return Route{r.Hops + other.Hops, r.Links + other.Links}
	}
	return Route{max(r.Hops, other.Hops), min(r.Links, other.Links)}
}

// RingRoute is the way from a replica to its neighbours. A ring of more than two sends half its data each way round.
func (t *Target) RingRoute() Route {
	r := t.Route(0, t.IPUsPerReplica())
	if t.Replicas > 2 {
		r.Links = 2 * railLinks
	}
	return r
}

// LinkCycles is the time to move bytes out of, or into, one IPU.
func (t *Target) LinkCycles(bytes int, r Route) int {
	latency := t.LinkSeconds + float64(r.Hops-1)*t.HopSeconds
	return t.Cycles(latency + float64(bytes)/(float64(r.Links)*linkBytesPerSecond))
}

// HostCycles is the time to move bytes between one replica and the host.
func (t *Target) HostCycles(bytes int) int {
	return t.Cycles(t.HostSeconds) + layout.CeilDiv(bytes, t.HostBytes)
}
