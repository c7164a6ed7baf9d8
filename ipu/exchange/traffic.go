// Package exchange counts the bytes that go from tile to tile in one superstep, and the time that they take.
//
// A Traffic is told what each tile needs, and finds the owners from the variables' layouts. Total then gives the
// Phases of the exchange. Nothing is moved: this package never sees data.
package exchange

import (
	"math"

	"frepl/ipu/layout"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// Traffic adds up one exchange, as totals per tile. Pairs of tiles are only listed when someone looks.
// It is large, so one is kept and Reset for each exchange.
type Traffic struct {
	target   *target.Target
	intern   func(layout.Vector) layout.Vector
	transfer Transfer // may be nil

	tiles    []tileTraffic
	held     []int // by IPU: the bytes of this round's need that lie on it
	touched  layout.Range
	totals   [4][]int      // scratch space for Total
	crossing int           // bytes received from other IPUs
	span     int           // the furthest that a message goes, in tiles
	flows    map[Route]int // bytes, by IPU

	// All that one tile gives to one need is one message. round numbers the needs.
	round   int
	sources []int // the IPUs that hold some of this round's need
}

type tileTraffic struct {
	sent, received, messages int
	paired                   int // bytes that it receives together with its neighbour, on a shared bus

	ipu          int
	messageRound int // the last round in which it had a message
	listenRound  int // the last round in which it wanted the elements
	own          int // bytes of that need that it has already
}

// Transfer is told of bytes that go from one tile to another.
type Transfer func(of *views.Variable, from, to, bytes int)

// NewTraffic makes a Traffic for a target. intern gives a lasting copy of a vector.
func NewTraffic(chip *target.Target, intern func(layout.Vector) layout.Vector) *Traffic {
	t := &Traffic{target: chip, intern: intern, flows: map[Route]int{}}
	t.tiles = make([]tileTraffic, chip.Tiles)
	t.held = make([]int, chip.IPUsPerReplica())
	for tile := range t.tiles {
		t.tiles[tile].ipu = tile / chip.TilesPerIPU
	}
	return t
}

// Reset starts another exchange. If transfer is not nil, it is told of every message.
func (t *Traffic) Reset(transfer Transfer) {
	for tile := t.touched.Begin; tile < t.touched.End; tile++ {
		t.tiles[tile] = tileTraffic{ipu: t.tiles[tile].ipu}
	}
	clear(t.held)
	t.transfer = transfer
	t.touched = layout.Range{Begin: math.MaxInt}
	t.crossing, t.span = 0, 0
	clear(t.flows)
}

// Multicast brings a view, which nothing else in its field overlaps, to some tiles in ascending order.
func (t *Traffic) Multicast(tiles []int, view views.View) {
	t.multicast(tiles, view.DType.Size(), view.Planes)
}

func (t *Traffic) multicast(tiles []int, size int, planes func(visit func(views.Plane))) {
	t.round++
	for _, tile := range tiles {
		t.tiles[tile].listenRound, t.tiles[tile].own = t.round, 0
	}
	total, messages := 0, 0
	first, last := tiles[0], tiles[len(tiles)-1]
	t.sources = t.sources[:0]
	planes(func(p views.Plane) {
		p.Owners(func(owner, count int) {
			from, bytes := &t.tiles[owner], count*size
			total += bytes
			t.hold(from.ipu, bytes)
			if from.listenRound == t.round {
				from.own += bytes
				if first == last {
					return
				}
			}
			from.sent += bytes
			if t.firstMessage(from) {
				t.reach(owner, first)
				t.reach(owner, last)
				from.messages++
				messages++
			}
			if t.transfer != nil {
				t.report(p.Variable, owner, tiles, bytes)
			}
		})
	})
	for i, tile := range tiles {
		to := &t.tiles[tile]
		to.received += total - to.own
		if total > to.own {
			to.messages += messages
		}
		if neighbour := tile ^ 1; neighbour < len(t.tiles) && t.tiles[neighbour].listenRound == t.round {
			to.paired += total - to.own - t.tiles[neighbour].own
		}
		t.crossing += total - t.held[to.ipu]
		if i == 0 || t.tiles[tiles[i-1]].ipu != to.ipu {
			for _, from := range t.sources {
				t.cross(from, to.ipu, t.held[from])
			}
		}
	}
	t.release()
}

func (t *Traffic) report(of *views.Variable, owner int, tiles []int, bytes int) {
	for _, tile := range tiles {
		if tile != owner {
			t.transfer(of, owner, tile, bytes)
		}
	}
}

// hold notes bytes of this round's need that lie on an IPU, until release.
func (t *Traffic) hold(ipu, bytes int) {
	if t.held[ipu] == 0 {
		t.sources = append(t.sources, ipu)
	}
	t.held[ipu] += bytes
}

func (t *Traffic) release() {
	for _, ipu := range t.sources {
		t.held[ipu] = 0
	}
}

// AllToAll has some tiles, in ascending order, send each other pieces: tile i gets bytes[i] from each of the rest.
func (t *Traffic) AllToAll(tiles, bytes []int) {
	if len(tiles) == 1 {
		return
	}
	total, receivers := 0, 0
	t.sources = t.sources[:0]
	for i, tile := range tiles {
		t.hold(t.tiles[tile].ipu, 1)
		total += bytes[i]
		receivers += min(1, bytes[i])
	}
	for i, tile := range tiles {
		at := &t.tiles[tile]
		at.sent += total - bytes[i]
		at.messages += receivers
		if bytes[i] == 0 {
			continue
		}
		at.received += bytes[i] * (len(tiles) - 1)
		at.messages += len(tiles) - 2
		t.reach(tiles[0], tile)
		t.reach(tiles[len(tiles)-1], tile)
		t.crossing += bytes[i] * (len(tiles) - t.held[at.ipu])
		for _, from := range t.sources {
			t.cross(from, at.ipu, bytes[i]*t.held[from])
		}
	}
	t.release()
}

func (t *Traffic) firstMessage(tile *tileTraffic) bool {
	first := tile.messageRound != t.round
	tile.messageRound = t.round
	return first
}

// reach notes a message. Every tile whose totals change lies between the ends of one.
func (t *Traffic) reach(from, to int) {
	t.span = max(t.span, from-to, to-from)
	t.touched = layout.Range{Begin: min(t.touched.Begin, from, to), End: max(t.touched.End, from+1, to+1)}
}

// cross counts bytes on the links, if they leave their IPU.
func (t *Traffic) cross(from, to, bytes int) bool {
	if from != to {
		t.flows[Route{from, to}] += bytes
	}
	return from != to
}
