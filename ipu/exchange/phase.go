package exchange

import (
	"cmp"
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/target"
)

// Bytes of exchange code on a tile, guessed in proportion to Poplar's reports of a trivial add.
const (
	exchangeCodeBytes = 16 // for an exchange that a tile takes part in
	MessageCodeBytes  = 4  // for each message that it sends or receives
)

// Phase is a part of a superstep that is all of one kind. It lasts as long as its slowest tile.
type Phase struct {
	Kind     profile.Kind
	Cycles   int
	Flops    int
	Output   bool // it follows the compute, and takes results to their owners
	External bool // it is a sync with other IPUs

	Busy           layout.Vector // cycles
	Sent, Received layout.Vector // bytes, a multicast counted once at its sender
	Bytes          int           // received in all
	Tiles          int           // that take part
	Routes         []Route       // of a link phase within a replica, by the first tiles of the IPUs
}

// Route is the two ends of some traffic on the links.
type Route struct{ From, To int }

// Equal reports whether two phases have the same figures.
func (p Phase) Equal(q Phase) bool {
	return p.Kind == q.Kind && p.Output == q.Output && slices.Equal(p.Routes, q.Routes) &&
		p.Cycles == q.Cycles && p.Flops == q.Flops && p.Bytes == q.Bytes && p.Tiles == q.Tiles &&
		p.Busy.Equal(q.Busy) && p.Sent.Equal(q.Sent) && p.Received.Equal(q.Received)
}

// MovedPhases is the same phases, so many tiles further on.
func MovedPhases(phases []Phase, by int) []Phase {
	moved := slices.Clone(phases)
	for i := range moved {
		p := &moved[i]
		p.Busy, p.Sent, p.Received = p.Busy.Moved(by), p.Sent.Moved(by), p.Received.Moved(by)
		p.Routes = slices.Clone(p.Routes)
		for j, r := range p.Routes {
			p.Routes[j] = Route{r.From + by, r.To + by}
		}
	}
	return moved
}

// Sync is the phase in which tiles wait for each other. An external one takes in other IPUs.
func Sync(t *target.Target, external bool) Phase {
	p := Phase{Kind: profile.KindSync, Cycles: t.SyncCycles, Tiles: t.Tiles}
	if external {
		p.Cycles, p.External = t.ExternalSyncCycles, true
	}
	return p
}

// Exchange is a sync, the traffic on the chips and that on the links. It is empty if nothing moves.
type Exchange struct {
	Phases               []Phase
	Code, Sent, Received layout.Vector // bytes
}

// Moved is the same exchange, so many tiles further on.
func (e Exchange) Moved(by int) Exchange {
	return Exchange{MovedPhases(e.Phases, by), e.Code.Moved(by), e.Sent.Moved(by), e.Received.Moved(by)}
}

// Total is the exchange so far. output says that it takes results to their owners.
func (t *Traffic) Total(output bool) Exchange {
	if t.touched.End == 0 {
		return Exchange{}
	}
	zeros := func(i int) layout.Vector {
		t.totals[i] = append(t.totals[i][:0], make([]int, t.touched.Len())...)
		return layout.Vector{First: t.touched.Begin, Values: t.totals[i]}
	}
	sent, received, busy, code := zeros(0), zeros(1), zeros(2), zeros(3)
	onChip := Phase{Kind: profile.KindExchange, Output: output}
	for i := range t.touched.Len() {
		tile := &t.tiles[t.touched.Begin+i]
		if tile.messages == 0 {
			continue
		}
		sent.Values[i], received.Values[i] = tile.sent, tile.received
		busy.Values[i] = layout.CeilDiv(max(tile.sent, tile.received-tile.paired/2), t.target.ExchangeBytes)
		code.Values[i] = exchangeCodeBytes + MessageCodeBytes*tile.messages
		onChip.Bytes += tile.received
		onChip.Tiles++
	}
	if onChip.Bytes == 0 {
		return Exchange{}
	}
	onChip.Bytes -= t.crossing
	onChip.Sent, onChip.Received, onChip.Busy = t.intern(sent), t.intern(received), t.intern(busy)
	onChip.Cycles = busy.Max()

	usesLinks := len(t.flows) > 0
	sync := Sync(t.target, usesLinks)
	sync.Output = output
	e := Exchange{Code: t.intern(code), Sent: onChip.Sent, Received: onChip.Received}
	if usesLinks {
		// The links' latency is measured from tile to tile, so it includes the paths on the chips.
		links := t.linkPhase()
		links.Output, links.Tiles = output, onChip.Tiles
		e.Phases = []Phase{sync, onChip, links}
	} else {
		onChip.Cycles += t.target.PathCycles(t.span)
		e.Phases = []Phase{sync, onChip}
	}
	return e
}

func (t *Traffic) linkPhase() Phase {
	p := Phase{Kind: profile.KindLink, Bytes: t.crossing}
	var flows []target.Flow
	for r, bytes := range t.flows {
		flows = append(flows, target.Flow{From: r.From, To: r.To, Bytes: bytes})
		p.Routes = append(p.Routes, Route{r.From * t.target.TilesPerIPU, r.To * t.target.TilesPerIPU})
	}
	slices.SortFunc(p.Routes, func(a, b Route) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	p.Cycles = t.target.FlowCycles(flows)
	return p
}
