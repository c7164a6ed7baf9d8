package ipu

import (
	"maps"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// LinkStep is a step in which the replicas trade data. All of them must reach it.
type LinkStep struct {
	Type    Type
	Label   string
	In, Out View
	// Bytes is what one replica sends in all, in Rounds steps.
	Bytes, Rounds int
	// Sources gives, for each replica that receives, the one that sends to it. If nil, they all form a ring.
	Sources map[int]int
	// Adds is how many elements one replica adds up. Trade leaves their sums in float32.
	Adds          int
	NaNOnOverflow bool
	// Trade gives each replica's Out from every replica's In, of which it may change the first. A nil result leaves Out as it is.
	Trade func(in [][]uint32) [][]uint32
}

// Link makes a step that crosses replicas.
func (g *Graph) Link(l LinkStep) *Program {
	routes, senders := key.Of("routes").Bool(l.Sources == nil), Mask(0)
	for _, to := range slices.Sorted(maps.Keys(l.Sources)) {
		routes, senders = routes.Int(l.Sources[to], to), senders|1<<l.Sources[to]
	}
	reads, writes := []View{l.In}, []View{l.Out}
	cost := Memo(g, placing(routes.Int(l.Bytes, l.Rounds, l.Adds), 0, reads, writes), func() *Cost { return g.linkCost(l) })
	s := &Step{Cost: cost, identity: identify(l.Label, l.In, l.Out).With(routes), action: l.run}
	if l.Sources != nil {
		s.unread = ^senders
	}
	p := g.addStep(l.Type, l.Label, s, reads, writes)
	for i := range s.Uses {
		s.Uses[i].Whole = s.Uses[i].Whole && (l.Sources == nil || len(l.Sources) == g.Target.Replicas)
	}
	return p
}

func (l LinkStep) run(d *Device) {
	d.meet()
	defer d.frame.close()
	in, overlaps := make([][]uint32, d.graph.Target.Replicas), l.In.Shares(l.Out)
	for replica := range in {
		if d.frame.Replica = replica; replica == 0 || overlaps {
			in[replica] = d.frame.Snapshot(l.In)
		} else {
			in[replica] = d.frame.Dense(l.In)
		}
	}
	checks := d.Checked && l.Adds > 0 && l.In.DType.IsFloat()
	givenNaN := checks && anyNaN(slices.Repeat([]View{l.In}, len(in)), in)
	results := l.Trade(in)
	for replica := 0; checks && replica < len(results); replica++ {
		d.checkValues(result{maker: l.Label, view: l.Out, words: results[replica], tile: -1, replica: replica}, func() bool { return givenNaN })
	}
	for replica, out := range results {
		if l.Adds > 0 && l.Out.DType == dtype.Float16 {
			kernel.RoundHalf(kernel.Floats(out), l.NaNOnOverflow)
		}
		if out != nil {
			d.Store(l.Out, replica, out)
		}
	}
}

// route is as long and as narrow as any that the step's data takes.
func (l LinkStep) route(t *Target) (r Route) {
	if l.Sources == nil {
		return t.ringRoute()
	}
	ipus := t.IPUs / t.Replicas
	for to, from := range l.Sources {
		r = r.And(t.Route(from*ipus, to*ipus))
	}
	return r
}

func (g *Graph) linkCost(l LinkStep) *Cost {
	t, cost := g.Target, &Cost{}
	out, route := l.Out.TileBytes(), l.route(t)
	onTile := layout.CeilDiv(max(l.In.TileBytes().Max(), out.Max()), t.ExchangeBytes)
	cost.addSync(t, t.Replicas > 1, false)
	if route.Hops == 0 {
		if len(l.Sources) > 0 {
			cost.add(Phase{Kind: profile.KindExchange, Cycles: t.PathCycles(t.Tiles) + onTile, Bytes: l.Bytes, Tiles: out.Count()})
		}
		return cost
	}
	// A replica's IPUs each have their own links.
	cycles := l.Rounds * t.LinkCycles(layout.CeilDiv(l.Bytes, l.Rounds*t.IPUs/t.Replicas), route)
	cost.addTransfer(t, profile.KindLink, max(cycles, onTile), l.Bytes, []View{l.In}, []View{l.Out})
	if l.Adds > 0 {
		// Each tile adds what arrives to its share of the result, a vector a cycle, in a buffer of that size.
		add := Phase{Kind: profile.KindCompute, Flops: l.Adds, Tiles: out.Count()}
		for tile, bytes := range out.NonZero() {
			add.Busy.Add(tile, layout.CeilDiv(l.Adds*bytes/l.Out.Len(), t.DataPathBytes))
		}
		add.Cycles, cost.Buffers = add.Busy.Max(), out
		cost.add(add)
	}
	return cost
}

// meet fails unless every replica has reached the step that is running. Those that are early wait for the last.
func (d *Device) meet() {
	for replica := range d.graph.Target.Replicas {
		if !d.active.Has(replica) {
			fault.New("replica %d does not reach this collective, so the others would wait for ever", replica).
				WithFix("move it out of the branch or loop, or make the condition the same on every replica").Throw()
		}
	}
	if early := slices.Max(d.clocks) - d.clocks[0]; early > 0 {
		d.spend(d.current, 1, Work{Waited: early}, 1)
	}
	d.levelClocks()
}

// levelClocks puts every replica at replica 0's time, as after a wait for them all.
func (d *Device) levelClocks() {
	for replica := range d.clocks {
		d.clocks[replica] = d.clocks[0]
	}
}
