package ipu

import (
	"iter"
	"math/bits"
	"slices"

	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Mask is a set of replicas. They run in step, and a branch narrows the set.
type Mask uint64

// Has reports whether a replica is in the set.
func (m Mask) Has(replica int) bool { return m>>replica&1 == 1 }

// All yields the replicas in ascending order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for left := uint64(m); left != 0; left &= left - 1 {
			if !yield(bits.TrailingZeros64(left)) {
				return
			}
		}
	}
}

// HostAccess is what the host's side of a step may do with the device's data.
type HostAccess interface {
	// Active yields the replicas that run the step.
	Active() iter.Seq[int]
	// Load is a copy of a view's elements, and Peek is one of them.
	Load(view views.View, replica int) []uint32
	Peek(view views.View, replica, index int) uint32
	Store(view views.View, replica int, words []uint32)
	// RemoteData is a remote variable's own memory, for a step that moves a few of its rows.
	RemoteData(v *views.Variable, replica int, changes bool) dtype.Array
}

// InputPort is the host's end of an input stream.
type InputPort interface {
	// Ready reports whether each of the replicas has an item, and whether items will never run out.
	Ready(active Mask) (ready, endless bool)
	// Take gives a replica its next item, which the device does not change.
	Take(replica int) []uint32
}

// HostStep is a step in which the tiles trade data with the host or with remote memory.
type HostStep struct {
	Type          Type
	Label         string
	Reads, Writes []views.View
	// Bytes is what crosses the host link, if that is not just the views.
	Bytes int
	// Peer tells apart steps over the same views: it names a stream, a buffer or a function.
	Peer key.Key
	// Run moves the data, unless the step has a Port, whose next item goes to Writes[0].
	Run  func(HostAccess)
	Port InputPort
}

// Host makes a step that talks to the host.
func (g *Graph) Host(h HostStep) *Program {
	all := slices.Concat(h.Reads, h.Writes)
	if h.Bytes == 0 {
		for _, view := range all {
			h.Bytes += view.Len() * view.DType.Size()
		}
	}
	costKey := withPlacing(key.Of("host").Int(h.Bytes), 0, h.Reads, h.Writes)
	s := &Step{
		Action:   &h,
		Cost:     Memo(g, costKey, func() *Cost { return h.measure(g) }),
		Identity: identify("host", all...).With(h.Peer).Int(len(h.Reads)),
	}
	return g.addStep(h.Type, h.Label, s, h.Reads, h.Writes)
}

func (h *HostStep) measure(g *Graph) *Cost {
	cost := &Cost{}
	cost.add(exchange.Sync(g.Target, false))
	var onTiles layout.Vector
	for _, view := range slices.Concat(h.Reads, h.Writes) {
		onTiles = onTiles.Plus(view.TileBytes())
	}
	cycles := g.Target.HostCycles(g.Target.ShareAmongIPUs(h.Bytes, onTiles))
	transfer := exchange.Phase{Kind: profile.KindHost, Cycles: cycles, Bytes: h.Bytes}
	cost.addTransfer(g.Target, transfer, h.Reads, h.Writes)
	return cost
}

// Read copies a stream's next item to a view. A run waits here while the stream has none.
func (g *Graph) Read(name string, port InputPort, to views.View) *Program {
	return g.Host(HostStep{Type: Copy, Label: name, Writes: []views.View{to}, Peer: key.Of(name), Port: port})
}

// InBackground makes a program's steps run beside the other work of their IPUs, as on tiles that are set aside for
// transfers. Each starts when its IPU reaches it, and only a later step that uses one of its variables waits for it.
// It must come before any step that uses those variables has run.
func (g *Graph) InBackground(p *Program) {
	Set(g, &g.hasBackground, true)
	p.EachStep(func(s *Step) { Set(g, &s.Background, true) })
	p.EachUse(func(u Use) { Set(g, &u.Variable.Usage.Background, true) })
}

// Overlaps reports whether steps of one replica may run at the same time.
func (g *Graph) Overlaps() bool { return g.Target.IPUsPerReplica() > 1 || g.hasBackground }
