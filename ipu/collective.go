package ipu

import (
	"maps"
	"slices"

	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// LinkStep is a step in which the replicas trade data. All of them must reach it.
type LinkStep struct {
	Type    Type
	Label   string
	In, Out views.View
	// Bytes is what one replica sends in all, in Rounds steps.
	Bytes, Rounds int
	// Sources gives, for each replica that receives, the one that sends to it. If nil, they all form a ring.
	Sources map[int]int
	// Adds is how many elements one replica adds up. Trade leaves their sums in float32.
	Adds          int
	NaNOnOverflow bool
	// Trade gives each replica's Out from every replica's In, of which it may change the first.
	// A nil result leaves Out as it is.
	Trade func(in [][]uint32) [][]uint32
}

// Link makes a step that crosses replicas.
func (g *Graph) Link(l LinkStep) *Program {
	routes := key.Of("routes").Bool(l.Sources == nil)
	for _, to := range slices.Sorted(maps.Keys(l.Sources)) {
		routes = routes.Int(l.Sources[to], to)
	}
	reads, writes := []views.View{l.In}, []views.View{l.Out}
	costKey := withPlacing(routes.Int(l.Bytes, l.Rounds, l.Adds), 0, reads, writes)
	s := &Step{
		Action:   &l,
		Cost:     Memo(g, costKey, func() *Cost { return l.measure(g) }),
		Identity: identify(l.Label, l.In, l.Out).With(routes),
	}
	p := g.addStep(l.Type, l.Label, s, reads, writes)
	if l.Sources != nil && len(l.Sources) < g.Target.Replicas {
		// A replica that receives nothing keeps its old values.
		for i := range s.Uses {
			s.Uses[i].Whole = false
		}
	}
	return p
}

// Senders is the replicas whose In is read.
func (l *LinkStep) Senders() Mask {
	if l.Sources == nil {
		return ^Mask(0)
	}
	var senders Mask
	for _, from := range l.Sources {
		senders |= 1 << from
	}
	return senders
}

// linkCycles is the time on the links, or 0 if no data leaves its replica.
func (l *LinkStep) linkCycles(t *target.Target) int {
	if t.Replicas == 1 {
		return 0
	}
	each, ipus := layout.CeilDiv(l.Bytes, l.Rounds), t.IPUsPerReplica()
	if l.Sources == nil && ipus == 1 {
		return l.Rounds * t.LinkCycles(each, t.RingRoute())
	}
	// Each IPU sends its own part to the same IPU of the other replica, past those that lie between them.
	var flows []target.Flow
	shares := t.ShareAmongIPUs(each, l.In.TileBytes())
	for to := range t.Replicas {
		from, receives := l.Sources[to]
		if l.Sources == nil {
			from, receives = (to+t.Replicas-1)%t.Replicas, true
		}
		for i, bytes := range shares {
			if receives && (bytes > 0 || each == 0) {
				flows = append(flows, target.Flow{From: from*ipus + i, To: to*ipus + i, Bytes: bytes})
			}
		}
	}
	return l.Rounds * t.FlowCycles(flows)
}

func (l *LinkStep) measure(g *Graph) *Cost {
	t := g.Target
	out, cycles := l.Out.TileBytes(), l.linkCycles(t)
	onTile := layout.CeilDiv(max(l.In.TileBytes().Max(), out.Max()), t.ExchangeBytes)
	cost := &Cost{}
	cost.add(exchange.Sync(t, t.Replicas > 1))
	if cycles == 0 {
		if len(l.Sources) > 0 {
			cycles := t.PathCycles(t.Tiles) + onTile
			cost.add(exchange.Phase{Kind: profile.KindExchange, Cycles: cycles, Bytes: l.Bytes, Tiles: out.Count()})
		}
		return cost
	}
	transfer := exchange.Phase{Kind: profile.KindLink, Cycles: max(cycles, onTile), Bytes: l.Bytes}
	cost.addTransfer(t, transfer, []views.View{l.In}, []views.View{l.Out})
	if l.Adds > 0 {
		// Each tile adds what arrives to its share of the result, a vector a cycle, in a buffer of that size.
		add := exchange.Phase{Kind: profile.KindCompute, Flops: l.Adds, Tiles: out.Count()}
		for tile, bytes := range out.NonZero() {
			add.Busy.Add(tile, layout.CeilDiv(l.Adds*bytes/l.Out.Len(), t.DataPathBytes))
		}
		add.Cycles = add.Busy.Max()
		cost.add(add)
		cost.Buffers = out
	}
	return cost
}
