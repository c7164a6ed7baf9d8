package profile

import (
	"math"
	"slices"
)

// MemoryError is how far our bytes typically are from Poplar's, as a share: the median in docs/fidelity.md,
// rounded up to a multiple of 5%. That page's test keeps this figure true.
// A verdict that is nearer to the limit than this is a close one.
const MemoryError = 0.15

// Needed is each tile's bytes with gaps. A profile that was saved before those were known gives its peaks.
func (m *Memory) Needed() []int {
	if m.Allocated == nil {
		return m.Peak
	}
	return m.Allocated
}

// Demand is each tile's peak, or for one that does not fit, its bytes with gaps. Where a tile has room,
// most of its gaps are free memory.
func (m *Memory) Demand(capacity int) []int {
	demand := slices.Clone(m.Peak)
	for tile, needed := range m.Needed() {
		if needed > capacity {
			demand[tile] = needed
		}
	}
	return demand
}

// IsClose reports whether an error of MemoryError could turn the verdict.
func (p *Profile) IsClose() bool {
	if len(p.Memory.Needed()) == 0 {
		return false
	}
	needed, capacity := float64(slices.Max(p.Memory.Needed())), float64(p.Target.BytesPerTile)
	return math.Abs(needed-capacity) <= MemoryError*capacity
}

// Overfull is a tile that does not fit, and the bytes that it needs. The zero value is none.
type Overfull struct{ Tile, Needs int }

// TileMap is the addresses of all that one tile holds during one program. They count from the start of the tile.
type TileMap struct {
	Tile    int
	Program string
	Steps   []Place // by position
	Blocks  []Block

	Base     int // the chip's own address for the start of the tile
	Capacity int
	Plain    int // the size of the first region; the rest is interleaved
	// PlainBank and InterleavedBank are the sizes of a bank in each region.
	PlainBank, InterleavedBank int
	Allocated                  int // as in Memory
}

// Block is one life of something in a tile's memory.
type Block struct {
	// Stored describes a tensor. For code and the like it has only the Category, as named in Categories.
	Stored
	Address, Size int
	First, Last   int  // the positions between which it is live, both included
	Buffer        bool // it is no tensor, but what a step receives or has yet to send
	// Interleaved and KeptApart say that a vertex needs it in that region, or in other banks than another operand.
	Interleaved, KeptApart bool
}

// End is the first address past the block.
func (b Block) End() int { return b.Address + b.Size }

// LiveAt reports whether the block is in use at a position.
func (b Block) LiveAt(position int) bool { return b.First <= position && position <= b.Last }

// IsCode reports whether the block must lie in the plain region.
func (b Block) IsCode() bool { return b.Category == "code" || b.Category == "exchangeCode" }

// Bank numbers the bank that holds an address, from 0 at the start of the tile.
func (m *TileMap) Bank(address int) int {
	if address < m.Plain {
		return address / m.PlainBank
	}
	return m.Plain/m.PlainBank + (address-m.Plain)/m.InterleavedBank
}
