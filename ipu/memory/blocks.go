package memory

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/allocator"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// ipuBlocks is all the data on one IPU, as blocks for the allocator. The timelines are laid end to end, since a
// variable that several programs use has one address in all of them.
type ipuBlocks struct {
	tiles     layout.Range
	positions int

	blocks  []allocator.Block
	indexOf map[owner]int
	// Many blocks have the same size on every tile, so sizes are listed once. sizeOf indexes them by block.
	sizes   []tileSizes
	sizeOf  []int
	sizeIDs map[sizeID]int
}

// owner is whose memory a block is: a variable's, or else that of a step's buffers.
type owner struct {
	variable *views.Variable
	step     *ipu.Step
}

// tileSizes is a block's bytes on each tile: so many elements of one size.
type tileSizes struct {
	counts      layout.Vector
	elementSize int
	largest     int
}

// sizeID is equal for vectors that share their numbers, as those of equal layouts and equal costs do.
type sizeID struct {
	values      *int
	tiles       layout.Range
	elementSize int
}

func newIPUBlocks(a *analysis, index int) *ipuBlocks {
	b := &ipuBlocks{
		tiles:   layout.Range{Begin: index * a.tilesPerIPU, End: (index + 1) * a.tilesPerIPU},
		indexOf: map[owner]int{},
		sizeIDs: map[sizeID]int{},
	}
	for _, t := range a.timelines {
		b.positions += len(t.Steps)
	}
	// With a position to spare, what is always live outlives every temporary.
	b.positions++
	for _, v := range a.residents {
		b.addVariable(v, allocator.Life{First: 0, Last: b.positions - 1})
	}
	start := 0
	for _, t := range a.timelines {
		b.addTimeline(t, start)
		start += len(t.Steps)
	}
	return b
}

func (b *ipuBlocks) addTimeline(t *Timeline, start int) {
	t.eachInterval(func(life *interval) {
		b.addVariable(life.variable, allocator.Life{First: start + life.start, Last: start + life.end})
	})
	for i, s := range t.Steps {
		b.addLife(owner{step: s}, s.Cost.Buffers, 1, allocator.Life{First: start + i, Last: start + i})
		if !b.holdsSome(s.Cost.VertexState) {
			continue
		}
		for _, use := range s.Cost.Codelets {
			if use.Banks != ipu.AnyBanks {
				b.addBankRule(s, use.Banks)
			}
		}
	}
}

func (b *ipuBlocks) addVariable(v *views.Variable, life allocator.Life) {
	b.addLife(owner{variable: v}, v.Layout().Counts(), v.DType.Size(), life)
}

// holdsSome reports whether a vector reaches any of this IPU's tiles.
func (b *ipuBlocks) holdsSome(counts layout.Vector) bool {
	on := counts.Range()
	return on.Len() > 0 && on.Begin < b.tiles.End && b.tiles.Begin < on.End
}

func (b *ipuBlocks) addLife(of owner, counts layout.Vector, elementSize int, life allocator.Life) {
	if !b.holdsSome(counts) {
		return
	}
	index, known := b.indexOf[of]
	if !known {
		index = len(b.blocks)
		b.indexOf[of] = index
		size := b.addSizes(counts, elementSize)
		b.sizeOf = append(b.sizeOf, size)
		b.blocks = append(b.blocks, allocator.Block{Typical: b.sizes[size].largest})
	}
	b.blocks[index].Lives = append(b.blocks[index].Lives, life)
}

func (b *ipuBlocks) addSizes(counts layout.Vector, elementSize int) int {
	id := sizeID{&counts.Values[0], counts.Range(), elementSize}
	index, known := b.sizeIDs[id]
	if !known {
		index = len(b.sizes)
		b.sizeIDs[id] = index
		b.sizes = append(b.sizes, tileSizes{counts, elementSize, counts.Max() * elementSize})
	}
	return index
}

// addBankRule notes where a step's vertices need their fields. A vertex reads an input in place or from the step's
// buffers, so a rule about an input binds both.
func (b *ipuBlocks) addBankRule(s *ipu.Step, rule ipu.BankRule) {
	inputs := b.blocksOf(s.Set.Reads[0])
	if rule == ipu.InputsApart {
		b.keepApart(inputs, b.blocksOf(s.Set.Reads[1]))
		return
	}
	if buffers, exist := b.indexOf[owner{step: s}]; exist {
		inputs = append(inputs, buffers)
	}
	outputs := b.blocksOf(s.Set.Writes[0])
	if v := s.Set.Writes[0].Variable(); v != nil && s.Set.Writes[0].Len() < v.Len && !isPartials(v) {
		// One serial slice of a result. Poplar makes it elsewhere and copies it in, so the whole is not bound.
		return
	}
	for _, output := range outputs {
		b.blocks[output].Interleaved = true
	}
	b.keepApart(inputs, outputs)
}

func isPartials(v *views.Variable) bool { return v.Placement().Reason.Kind == reason.KindPartials }

func (b *ipuBlocks) blocksOf(view views.View) (indices []int) {
	view.EachVariable(func(v *views.Variable) {
		if index, exists := b.indexOf[owner{variable: v}]; exists {
			indices = append(indices, index)
		}
	})
	return indices
}

func (b *ipuBlocks) keepApart(some, others []int) {
	for _, i := range some {
		for _, j := range others {
			if i != j && !slices.Contains(b.blocks[j].Apart, i) {
				b.blocks[i].Apart = append(b.blocks[i].Apart, j)
				b.blocks[j].Apart = append(b.blocks[j].Apart, i)
			}
		}
	}
}

// sizesOn lists the distinct sizes on one tile.
func (b *ipuBlocks) sizesOn(tile int, into []int) []int {
	into = into[:0]
	for i := range b.sizes {
		into = append(into, b.sizes[i].counts.At(tile)*b.sizes[i].elementSize)
	}
	return into
}
