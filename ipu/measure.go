package ipu

import (
	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// Remeasure works out a step's cost afresh, using none that was remembered. Checked mode compares it with Step.Cost.
func (g *Graph) Remeasure(s *Step) *Cost {
	switch {
	case s.Set != nil:
		return g.measure(s.Set)
	case s.Action != nil:
		return s.Action.measure(g)
	}
	return &Cost{}
}

// costOf is a set's cost, which is measured only once for sets that are alike.
func (g *Graph) costOf(cs *ComputeSet) *Cost {
	// The keys say where the fields lie, but not whether they overlap.
	if cs.Plan == (key.Key{}) || cs.mayOverwriteInputs() {
		return g.measure(cs)
	}
	k := cs.Plan
	for _, c := range cs.Codelets {
		k = k.Text(c.Name).Text(c.Variant)
	}
	if cs.Outline != nil {
		measure := func() *Cost { return g.measureOutline(cs, k) }
		return memoOnTiles(g, k.With(cs.Outline.Wiring()), cs.Tiles, measure, cs.Reads)
	}
	return memoOnTiles(g, k, cs.Tiles, func() *Cost { return g.measure(cs) }, cs.Reads, cs.Writes)
}

func (g *Graph) measure(cs *ComputeSet) *Cost { return g.MeasureVertices(cs, cs.Vertices()) }

// MeasureVertices works out a set's cost from its vertices and the layouts of their fields.
func (g *Graph) MeasureVertices(cs *ComputeSet, vertices []Vertex) *Cost {
	var in exchange.Exchange
	if cs.Irregular && cs.Outline != nil {
		// Only the outline knows which of the overlapping parts go out as one multicast.
		in = g.outlineExchange(cs)
	} else {
		in = g.fetch(vertices, cs.Irregular, nil).Total(false)
	}
	out := g.deliver(vertices, nil).Total(true)
	load := newLoad(cs)
	load.addAll(cs, vertices, in.Received, g.Target)
	copied := cs.overwrittenInputs(vertices)
	for tile, bytes := range copied.NonZero() {
		load.busy.Add(tile, layout.CeilDiv(bytes, g.Target.DataPathBytes))
	}
	cost := superstepCost(in, load.cost(g, cs), out, cs.IsCopy)
	cost.Copied, cost.Buffers = copied, cost.Buffers.Plus(copied)
	return cost
}

// Transfers lists who sends how much to whom in one run of a step's compute set.
func (g *Graph) Transfers(s *Step, transfer exchange.Transfer) {
	if s.Set != nil && s.Set.Irregular && s.Set.Outline != nil {
		s.Set.Outline.Fetch(g.newTraffic(transfer)) // far quicker than merging the vertices' overlapping fields
	} else if s.Set != nil {
		vertices := s.Set.Vertices()
		g.fetch(vertices, s.Set.Irregular, transfer)
		g.deliver(vertices, transfer)
	}
}

// newTraffic starts an exchange, which ends the last one.
func (g *Graph) newTraffic(transfer exchange.Transfer) *exchange.Traffic {
	if g.traffic == nil {
		g.traffic = exchange.NewTraffic(g.Target, g.intern)
	}
	g.traffic.Reset(transfer)
	return g.traffic
}

// fetch is the traffic that brings the vertices their inputs.
func (g *Graph) fetch(vertices []Vertex, irregular bool, transfer exchange.Transfer) *exchange.Traffic {
	traffic := g.newTraffic(transfer)
	reads := make([]exchange.Access, 0, len(vertices))
	for field := 0; ; field++ {
		reads = reads[:0]
		for i := range vertices {
			if v := &vertices[i]; field < len(v.In) {
				reads = append(reads, exchange.Access{Tile: v.Tile, View: v.In[field]})
			}
		}
		if len(reads) == 0 {
			return traffic
		}
		traffic.Fetch(reads, irregular)
	}
}

// deliver is the traffic that takes the vertices' outputs to their owners.
func (g *Graph) deliver(vertices []Vertex, transfer exchange.Transfer) *exchange.Traffic {
	traffic := g.newTraffic(transfer)
	for i := range vertices {
		for _, view := range vertices[i].Out {
			traffic.Deliver(exchange.Access{Tile: vertices[i].Tile, View: view})
		}
	}
	return traffic
}

// measureOutline takes the exchange and the compute apart, since each is often that of another set.
// k names the compute.
func (g *Graph) measureOutline(cs *ComputeSet, k key.Key) *Cost {
	fields := len(cs.Reads) + len(cs.Writes)
	in := memoOnTiles(g, cs.Outline.Wiring().Text("fetch"), cs.Tiles, func() exchange.Exchange {
		return g.outlineExchange(cs)
	}, cs.Reads)
	if cs.IsCopy {
		return g.measureCopyOutline(cs, in)
	}
	compute := memoOnTiles(g, k.Text("compute").Int(fields), cs.Tiles, func() *Cost {
		load := newLoad(cs)
		for i := range cs.Count {
			v := cs.Outline.Bare(i)
			load.add(&v, v.Cycles, fields)
		}
		return load.cost(g, cs)
	})
	return superstepCost(in, compute, exchange.Exchange{}, false)
}

// measureCopyOutline is for copies to whole variables. Its vertices take only what the exchange does not bring.
func (g *Graph) measureCopyOutline(cs *ComputeSet, in exchange.Exchange) *Cost {
	load := newLoad(cs)
	for i := range cs.Count {
		v := cs.Outline.Bare(i)
		local, fields := -in.Received.At(v.Tile), 0
		for _, to := range cs.Writes {
			if bytes := to.Variable().BytesOn(v.Tile); bytes > 0 {
				local, fields = local+bytes, fields+2
			}
		}
		if local > 0 {
			load.add(&v, v.Cycles+layout.CeilDiv(local, g.Target.DataPathBytes), fields)
		}
	}
	return superstepCost(in, load.cost(g, cs), exchange.Exchange{}, true)
}

func (g *Graph) outlineExchange(cs *ComputeSet) exchange.Exchange {
	traffic := g.newTraffic(nil)
	cs.Outline.Fetch(traffic)
	return traffic.Total(false)
}

// superstepCost is the cost of a compute phase with its exchanges.
// A copy's exchange goes straight into place, and may be all of it.
func superstepCost(in exchange.Exchange, compute *Cost, out exchange.Exchange, isCopy bool) *Cost {
	cost := &Cost{VertexState: compute.VertexState, ControlCode: compute.ControlCode, Codelets: compute.Codelets}
	cost.addExchange(in)
	if compute.Cycles > 0 || !isCopy {
		cost.add(compute.Phases[0])
	}
	cost.addExchange(out)
	if !isCopy {
		cost.Buffers = in.Received.Plus(out.Sent)
	}
	return cost
}
