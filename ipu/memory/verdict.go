package memory

import (
	"slices"

	"frepl/ipu/profile"
)

// addresses starts from what the allocator has found since the graph last changed.
func (m *Model) addresses() *addresses {
	a := m.current()
	if a.addresses == nil {
		bytes := m.Peaks()
		a.addresses = &addresses{analysis: a, target: m.graph.Target, peak: bytes.Peak, tops: make([]int, len(bytes.Peak))}
	}
	return a.addresses
}

// Profile is every tile's bytes, and whether the allocator can place them.
func (m *Model) Profile() profile.Memory {
	memory, a := m.Peaks(), m.addresses()
	tiles := make([]int, len(memory.Peak))
	for tile := range tiles {
		tiles[tile] = tile
	}
	a.solve(tiles)
	for _, tile := range tiles {
		memory.Allocated = append(memory.Allocated, a.needed(tile))
	}
	memory.Fits = slices.Max(memory.Allocated) <= a.target.BytesPerTile
	return memory
}

// Overflow finds a tile that does not fit, and is zero if there is none. It is quick enough for every cell, since it
// allocates only the tiles that are near the limit, and none if the bytes alone are too many. peaks is from Peaks.
func (m *Model) Overflow(peaks profile.Memory) profile.Overfull {
	t := m.graph.Target
	if fullest := slices.Max(peaks.Peak); fullest > t.BytesPerTile {
		return profile.Overfull{Tile: slices.Index(peaks.Peak, fullest), Needs: fullest}
	}
	var near []int
	for tile, temporaries := range peaks.Categories.Temporaries {
		// At worst the temporaries must all be interleaved, and the plain region is of no use to them.
		atWorst := max(peaks.AlwaysLive[tile], t.PlainBytes) + temporaries
		code := peaks.Categories.Code[tile] + peaks.Categories.ExchangeCode[tile]
		if isCrowded(atWorst, t.BytesPerTile) || code > t.PlainBytes {
			near = append(near, tile)
		}
	}
	var worst profile.Overfull
	if len(near) == 0 {
		return worst
	}
	a := m.addresses()
	a.solve(near)
	for _, tile := range near {
		if needs := a.needed(tile); needs > max(t.BytesPerTile, worst.Needs) {
			worst = profile.Overfull{Tile: tile, Needs: needs}
		}
	}
	return worst
}

// Placed is an allocation with its address, which counts from the start of the tile.
type Placed struct {
	Allocation
	Address int
	// Interleaved and KeptApart say that a vertex needs it in that region, or in other banks than another operand.
	Interleaved, KeptApart bool
}

// Map gives an address to each of a timeline's Allocations on a tile. needed is the tile's figure in Profile.
func (m *Model) Map(t *Timeline, tile int) (placed []Placed, needed int) {
	a := m.addresses()
	s := solver{addresses: a, ipuPlans: a.plansFor(tile)}
	placer, top := s.place(tile)
	a.tops[tile] = top
	for _, allocation := range t.Allocations(tile) {
		p := Placed{Allocation: allocation}
		switch allocation.Category {
		case Code:
			p.Address = 0
		case ExchangeCode:
			p.Address = a.codeBytes(tile) - allocation.Bytes
		case VertexState:
			p.Address = a.codeBytes(tile)
		case Stack:
			p.Address = a.stackAddress(tile)
		default:
			of := owner{variable: allocation.Variable}
			if allocation.IsBuffer() {
				of.step = t.Steps[allocation.First]
			}
			index := s.indexOf[of]
			p.Address = placer.Address(index)
			p.Interleaved, p.KeptApart = s.blocks[index].Interleaved, len(s.blocks[index].Apart) > 0
		}
		placed = append(placed, p)
	}
	return placed, a.needed(tile)
}

// HighestIn is the timeline in which a tile's highest address is used. Of several, it is the one in which the tile peaks.
func (m *Model) HighestIn(tile int) *Timeline {
	best, highest := m.Fullest(tile), 0
	for _, t := range append([]*Timeline{best}, m.Timelines()...) {
		placed, _ := m.Map(t, tile)
		for _, p := range placed {
			if end := p.Address + p.Bytes; end > highest {
				best, highest = t, end
			}
		}
	}
	return best
}
