// Package allocator gives addresses to the blocks of one tile's memory.
//
// Blocks whose lives meet get addresses that do not. Some must lie in the interleaved region, and some pairs in
// different banks. Each block takes the lowest address that keeps these rules, and the longest-lived go first: they
// pack tightly at the bottom, and the brief ones come and go above them. Poplar's own order is not published.
//
// The tiles of an IPU run the same steps, so their blocks differ only in size. A Plan is the work that does not depend
// on sizes, and is made once. A Placer follows it for one tile after another.
package allocator

// Regions is the shape of a tile's memory, in bytes from its start.
type Regions struct {
	// Plain is the size of the first region. All that lies above it is interleaved.
	Plain int
	// PlainBank and InterleavedBank are the sizes of a memory element, which can serve one access at a time.
	PlainBank, InterleavedBank int
}

// Bank is the bank that holds an address.
func (r Regions) Bank(address int) Span {
	first, size := 0, r.PlainBank
	if address >= r.Plain {
		first, size = r.Plain, r.InterleavedBank
	}
	begin := address - (address-first)%size
	return Span{begin, begin + size}
}

// Span is the addresses from Begin up to, but not including, End.
type Span struct{ Begin, End int }

// Life is the positions in a program from First to Last, both included.
type Life struct{ First, Last int }

// Block is some bytes that lie together. It has one address for all its lives, since code names that address.
type Block struct {
	Lives []Life // none overlap
	// Interleaved says that it must lie in the interleaved region.
	Interleaved bool
	// Apart lists the blocks with which it may share no bank. Each of them must list this one too.
	Apart []int
	// Typical is its size on a typical tile. Of two blocks that live equally long, the larger goes first.
	Typical int
}

// Alignments in bytes: that of a 64-bit load, and that of the 128-bit loads that need the interleaved region.
const (
	alignment            = 8
	interleavedAlignment = 16
)

func (b *Block) alignment() int {
	if b.Interleaved {
		return interleavedAlignment
	}
	return alignment
}

// longestLife is in positions.
func (b *Block) longestLife() int {
	longest := 0
	for _, life := range b.Lives {
		longest = max(longest, life.Last-life.First+1)
	}
	return longest
}

// roundUp takes a power of two.
func roundUp(n, multiple int) int { return (n + multiple - 1) &^ (multiple - 1) }
