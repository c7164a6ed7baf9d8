package allocator

import (
	"cmp"
	"slices"
)

// Order is a way to choose which block goes next.
type Order int

// The orders, from the quickest. All but the last go from the longest life to the shortest, and hold some blocks back.
const (
	// BriefInterleavedLast holds back only partials, which live for the step that makes them and the one that sums them.
	// Placed early, they would cut the free memory in two at the start of their region.
	BriefInterleavedLast Order = iota
	// AllInterleavedLast holds back every interleaved block. It is slower, and helps where a large one lives long.
	AllInterleavedLast
	// LifelongLast holds back the blocks that are always live, which then fill the gaps that banks force on the rest.
	// It helps where they take most of a tile.
	LifelongLast
	// LargestFirst goes by size, after the blocks that are always live. It helps where results of middling lives leave
	// holes that are too small for a step's buffers.
	LargestFirst
	// Orders is their number.
	Orders
)

const briefLife = 2 // positions

// Plan is the order in which some blocks are placed, and the lists of occupied addresses that each one meets.
//
// All positions of the program at which the same blocks have been placed so far share one list. At first that is every
// position, and a block that lives at only some of a list's positions gives those a copy of it. Since long lives go
// first, a block seldom meets more than a few lists, however many other blocks are live beside it.
type Plan struct {
	blocks  []Block
	turns   []turn
	lists   int
	fillers []int // the lifelong blocks that were held back, which follow the turns
}

// turn is the placing of one block. Lists are numbered in the order in which they are made.
type turn struct {
	block   int
	meets   []int32
	updates []update // only those that a later turn reads
}

// update makes a list of another with the block added. The two may be the same.
type update struct{ from, to int32 }

// NewPlan plans the placing of blocks whose lives lie within so many positions.
func NewPlan(blocks []Block, positions int, order Order) *Plan {
	p := &Plan{blocks: blocks, turns: make([]turn, 0, len(blocks))}
	lives, program := essentialLives(blocks, positions), newStretches(positions)
	for _, block := range sorted(blocks, positions, order) {
		if blocks[block].isFiller(positions, order) {
			p.fillers = append(p.fillers, block)
			continue
		}
		t := turn{block: block, updates: program.add(lives[block])}
		for _, u := range t.updates {
			t.meets = append(t.meets, u.from)
		}
		p.turns = append(p.turns, t)
	}
	p.lists = len(program.lists)
	isReadLater := make([]bool, p.lists)
	for i := range slices.Backward(p.turns) {
		t := &p.turns[i]
		t.updates = slices.DeleteFunc(t.updates, func(u update) bool { return !isReadLater[u.to] })
		for _, list := range t.meets {
			isReadLater[list] = true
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
		if order == LargestFirst && longest[i] < positions {
			rounds[i], longest[i] = 0, 0
		}
	}
	slices.SortFunc(indices, func(a, b int) int {
		return cmp.Or(rounds[a]-rounds[b], longest[b]-longest[a], blocks[b].Typical-blocks[a].Typical, a-b)
	})
	return indices
}
