package ipu

import (
	"frepl/ipu/exchange"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// Bytes of code and descriptors on a tile. They are derived from Poplar's reports of a trivial add and of BERT's ops,
// or else guessed to be in proportion.
const (
	callCodeBytes = 20 // control code that starts a compute set on a tile
	vertexBytes   = 4  // a vertex's header
	fieldBytes    = 4  // a pointer, for each field
	hostCodeBytes = 48 // for a transfer to or from the host or another replica
)

// Cost is the time and the memory of one run of a step. Steps that are alike share one.
type Cost struct {
	Phases []exchange.Phase
	Cycles int

	Buffers      layout.Vector // live during the step: operands received, results to send
	Copied       layout.Vector // the part of Buffers that is inputs, copied aside because the step overwrites them
	VertexState  layout.Vector
	ControlCode  layout.Vector
	ExchangeCode layout.Vector
	Codelets     []CodeletUse
}

// Codelet is a vertex's code. A tile holds it once, however many vertices use it.
type Codelet struct {
	Name string
	// Variant tells apart copies of the code that share a name, such as those for two dtypes.
	Variant   string
	CodeBytes int
	Banks     BankRule
}

// CodeletUse is a codelet and the number of its vertices on each tile.
type CodeletUse struct {
	Codelet
	Vertices layout.Vector
}

func (c *Cost) add(p exchange.Phase) {
	c.Phases = append(c.Phases, p)
	c.Cycles += p.Cycles
}

// Moved is the same cost, so many tiles further on.
func (c *Cost) Moved(by int) *Cost {
	moved := &Cost{
		Phases:       exchange.MovedPhases(c.Phases, by),
		Cycles:       c.Cycles,
		Buffers:      c.Buffers.Moved(by),
		Copied:       c.Copied.Moved(by),
		VertexState:  c.VertexState.Moved(by),
		ControlCode:  c.ControlCode.Moved(by),
		ExchangeCode: c.ExchangeCode.Moved(by),
	}
	for _, use := range c.Codelets {
		moved.Codelets = append(moved.Codelets, CodeletUse{use.Codelet, use.Vertices.Moved(by)})
	}
	return moved
}

func (c *Cost) addExchange(e exchange.Exchange) {
	for _, p := range e.Phases {
		c.add(p)
	}
	c.ExchangeCode = c.ExchangeCode.Plus(e.Code)
}

// Tiles is a range that holds all the tiles that compute or move data.
func (c *Cost) Tiles() layout.Range {
	tiles := c.VertexState.Range()
	for i := range c.Phases {
		tiles = tiles.And(c.Phases[i].Sent.Range()).And(c.Phases[i].Received.Range())
	}
	return tiles
}

// Syncs counts the phases that every tile of the step's IPUs has code for.
func (c *Cost) Syncs() int {
	n := 0
	for _, p := range c.Phases {
		if p.Kind == profile.KindSync {
			n++
		}
	}
	return n
}

// addTransfer adds a phase in which tiles trade data with the host or with other replicas.
// It takes at least as long as the busiest tile needs to send or receive its share.
func (c *Cost) addTransfer(t *target.Target, p exchange.Phase, sent, received []views.View) {
	gather := func(list []views.View, into *layout.Vector) {
		for _, view := range list {
			for tile, bytes := range view.TileBytes().NonZero() {
				into.Add(tile, bytes)
				if c.ExchangeCode.At(tile) == 0 {
					c.ExchangeCode.Add(tile, hostCodeBytes)
					p.Tiles++
				}
			}
		}
	}
	gather(sent, &p.Sent)
	gather(received, &p.Received)
	p.Cycles = max(p.Cycles, max(p.Sent.Max(), p.Received.Max())/t.ExchangeBytes)
	c.add(p)
}

// ExchangedBytes is what one run moves between tiles, counted at the receivers.
func (c *Cost) ExchangedBytes() int {
	bytes := 0
	for _, p := range c.Phases {
		if p.Kind == profile.KindExchange || p.Kind == profile.KindLink {
			bytes += p.Bytes
		}
	}
	return bytes
}
