package allocator

import (
	"cmp"
	"slices"
)

// Order is a way to choose which block goes next.
type Order int

// The orders, from the quickest. Each goes from the longest life to the shortest, but holds some blocks back.
const (
	// BriefInterleavedLast holds back only partials, which live for the step that makes them and the one that sums them.
	// Placed early, they would cut the free memory in two at the start of their region.
	BriefInterleavedLast Order = iota
	// AllInterleavedLast holds back every interleaved block. It is slower, and helps where a large one lives long.
	AllInterleavedLast
	// LifelongLast holds back the blocks that are always live, which then fill the gaps that banks force on the rest.
	// It helps where they take most of a tile.
	LifelongLast
	// Orders is their number.
	Orders
)

const briefLife = 2 // positions

// Plan is the order in which some blocks are placed, and the stretches of the program that each one meets.
//
// A stretch is a run of positions over which the blocks placed so far occupy the same addresses. At first the whole
// program is one stretch, and each block cuts it where its lives begin and end. Since long lives go first, a block
// seldom meets more than a few stretches, however many other blocks are live beside it.
type Plan struct {
	blocks    []Block
	turns     []turn
	stretches int
	fillers   []int // the lifelong blocks that were held back, which follow the turns
}

// turn is the placing of one block. Stretches are numbered in the order in which they are made.
type turn struct {
	block int
	cuts  []cut
	lives []stretchRange
}

// cut makes a new stretch of the later part of an old one.
type cut struct{ old, new int32 }

// stretchRange is the stretches from first up to, but not including, end.
type stretchRange struct{ first, end int32 }

// NewPlan plans the placing of blocks whose lives lie within so many positions.
func NewPlan(blocks []Block, positions int, order Order) *Plan {
	p := &Plan{blocks: blocks, turns: make([]turn, 0, len(blocks)), stretches: 1}
	lives := essentialLives(blocks, positions)
	stretchFrom := map[int]int32{0: 0} // by its first position
	starts := newPositionSet(positions + 1)
	starts.add(0)
	for i, block := range sorted(blocks, positions, order) {
		if blocks[block].isFiller(positions, order) {
			p.fillers = append(p.fillers, block)
			continue
		}
		p.turns = append(p.turns, turn{block: block})
		t := &p.turns[i]
		cutAt := func(position int) int32 {
			if start := starts.atOrBefore(position); start != position {
				starts.add(position)
				stretchFrom[position] = int32(p.stretches)
				t.cuts = append(t.cuts, cut{old: stretchFrom[start], new: int32(p.stretches)})
				p.stretches++
			}
			return stretchFrom[position]
		}
		for _, life := range lives[block] {
			t.lives = append(t.lives, stretchRange{first: cutAt(life.First), end: cutAt(life.Last + 1)})
		}
	}
	return p
}

func (b *Block) isFiller(positions int, order Order) bool {
	return order == LifelongLast && b.longestLife() == positions
}

// sorted lists the blocks' indices in the order of placing.
func sorted(blocks []Block, positions int, order Order) []int {
	indices := make([]int, len(blocks))
	rounds, longest := make([]int, len(blocks)), make([]int, len(blocks))
	for i := range blocks {
		indices[i], longest[i] = i, blocks[i].longestLife()
		if blocks[i].Interleaved && (order == AllInterleavedLast || longest[i] <= briefLife) {
			rounds[i] = 1
		}
		if blocks[i].isFiller(positions, order) {
			rounds[i] = 2
		}
	}
	slices.SortFunc(indices, func(a, b int) int {
		return cmp.Or(rounds[a]-rounds[b], longest[b]-longest[a], blocks[b].Typical-blocks[a].Typical, a-b)
	})
	return indices
}
