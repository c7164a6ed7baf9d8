package allocator

import "slices"

// Placer follows a plan. It keeps its working memory from one tile to the next, so only one goroutine may use it.
type Placer struct {
	plan    *Plan
	regions Regions

	occupied [][]Span // the plan's lists: ascending, and none touch
	placed   []Span   // by block; empty until its turn
}

// NewPlacer makes a placer for tiles of one shape.
func (p *Plan) NewPlacer(regions Regions) *Placer {
	return &Placer{
		plan:     p,
		regions:  regions,
		occupied: make([][]Span, p.lists),
		placed:   make([]Span, len(p.blocks)),
	}
}

// Place puts blocks of the given sizes at or above floor, and returns the end of the highest.
// Memory is taken to go on for ever, so that a tile which overflows can be told by how much.
func (p *Placer) Place(sizes []int, floor int) (top int) {
	top = floor
	p.occupied[0] = p.occupied[0][:0]
	clear(p.placed)
	for i := range p.plan.turns {
		t := &p.plan.turns[i]
		size := sizes[t.block]
		if size > 0 {
			top = max(top, p.placeBlock(t.block, t.meets, size, floor)+size)
		}
		for _, u := range t.updates {
			if u.to != u.from {
				p.occupied[u.to] = append(p.occupied[u.to][:0], p.occupied[u.from]...)
			}
			if size > 0 {
				p.occupied[u.to] = with(p.occupied[u.to], p.placed[t.block])
			}
		}
	}
	if len(p.plan.fillers) > 0 {
		p.joinAll()
	}
	for _, block := range p.plan.fillers {
		if size := sizes[block]; size > 0 {
			top = max(top, p.placeBlock(block, []int32{0}, size, floor)+size)
			p.occupied[0] = with(p.occupied[0], p.placed[block])
		}
	}
	return top
}

// joinAll makes the first list stand for the whole program again: an address is occupied if it ever is.
func (p *Placer) joinAll() {
	spans := append(p.occupied[0][:0], p.placed...)
	slices.SortFunc(spans, func(a, b Span) int { return a.Begin - b.Begin })
	joined := spans[:0]
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Begin <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else if span.End > 0 {
			joined = append(joined, span)
		}
	}
	p.occupied[0] = joined
}

// Address is where the last Place put a block.
func (p *Placer) Address(block int) int { return p.placed[block].Begin }

func (p *Placer) placeBlock(index int, lists []int32, size, floor int) (address int) {
	block := &p.plan.blocks[index]
	if block.Interleaved {
		floor = max(floor, p.regions.Plain)
	}
	// Padding counts as occupied, so that neighbours join into one span.
	size = roundUp(size, alignment)
	address = p.lowestFree(lists, block, size, floor)
	p.placed[index] = Span{address, address + size}
	return address
}

// lowestFree goes round some lists, and moves an address up past whatever is in its way, until nothing is.
func (p *Placer) lowestFree(lists []int32, block *Block, size, floor int) int {
	align := block.alignment()
	address := roundUp(floor, align)
	for {
		for i, passed := 0, 0; passed < len(lists); passed++ {
			for _, taken := range p.occupied[lists[i]] {
				if taken.Begin >= address+size {
					break
				}
				if taken.End > address {
					address, passed = roundUp(taken.End, align), 0
				}
			}
			if i++; i == len(lists) {
				i = 0
			}
		}
		moved := p.pastBanks(block.Apart, address, size)
		if moved == address {
			return address
		}
		address = moved
	}
}

// pastBanks moves an address up past the banks of those of some blocks that have been placed.
func (p *Placer) pastBanks(blocks []int, address, size int) int {
	for _, block := range blocks {
		if taken := p.placed[block]; taken.End > 0 {
			begin, end := p.regions.Bank(taken.Begin).Begin, p.regions.Bank(taken.End-1).End
			if begin < address+size && address < end {
				address = end
			}
		}
	}
	return address
}

// with adds a span that overlaps none in the list, and joins it to those that it touches.
func with(list []Span, span Span) []Span {
	at := len(list)
	for at > 0 && list[at-1].Begin > span.Begin {
		at--
	}
	joinsBelow := at > 0 && list[at-1].End == span.Begin
	joinsAbove := at < len(list) && list[at].Begin == span.End
	switch {
	case joinsBelow && joinsAbove:
		list[at-1].End = list[at].End
		return slices.Delete(list, at, at+1)
	case joinsBelow:
		list[at-1].End = span.End
	case joinsAbove:
		list[at].Begin = span.Begin
	default:
		list = append(list, Span{})
		copy(list[at+1:], list[at:])
		list[at] = span
	}
	return list
}
