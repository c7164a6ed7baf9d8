package viz

import (
	"cmp"
	"fmt"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/units"
)

// Obstacle says which region or gap keeps a tile from fitting, and the cure. It is empty for a tile that fits,
// and for one that simply has too many bytes at its peak.
func Obstacle(m profile.TileMap, peak int) string {
	if m.Allocated <= m.Capacity {
		return ""
	}
	if code := sizeOf(m.Blocks, profile.Block.IsCode); code > m.Plain {
		return fmt.Sprintf("Code must lie in the plain region, which holds %s, and there is %s of it. "+
			"fr.fn and fr.forN store a repeated part only once.", units.Bytes(m.Plain), units.Bytes(code))
	}
	if peak > m.Capacity {
		return ""
	}
	highest := highestBlock(m)
	interleaved := sizeOf(m.Blocks, func(b profile.Block) bool { return b.Interleaved && b.LiveAt(highest.First) })
	if region := m.Capacity - m.Plain; interleaved > region {
		return fmt.Sprintf("The matrix unit writes only to the interleaved region, which holds %s, "+
			"and %s of its results are live at once, with %s. Lower availableMemoryProportion, or use more tiles.",
			units.Bytes(region), units.Bytes(interleaved), blockOrigin(highest))
	}
	free, largest := gapsBeside(m, highest)
	rule := ""
	switch {
	case highest.Interleaved:
		rule = " of the interleaved region, in other banks than its input"
	case highest.KeptApart:
		rule = ", in other banks than another operand"
	}
	return fmt.Sprintf("The bytes would fit, but for gaps: %s needs %s in one piece%s. "+
		"While it lives %s is free, and the largest piece is %s. Make it smaller, or free memory beneath it.",
		blockOrigin(highest), units.Bytes(highest.Size), rule, units.Bytes(free), units.Bytes(largest))
}

func sizeOf(blocks []profile.Block, counts func(profile.Block) bool) (bytes int) {
	for _, b := range blocks {
		if counts(b) {
			bytes += b.Size
		}
	}
	return bytes
}

// highestBlock is the one that decides what a tile needs.
func highestBlock(m profile.TileMap) profile.Block {
	return slices.MaxFunc(m.Blocks, func(a, b profile.Block) int { return a.End() - b.End() })
}

func blockName(b profile.Block) string {
	if b.Buffer {
		return b.Name + " buffers"
	}
	return cmp.Or(b.Name, blockCategory(b).name)
}

func blockOrigin(b profile.Block) string {
	if b.Source == "" {
		return "the " + blockName(b)
	}
	return blockName(b) + " (" + shortSource(b.Source) + ")"
}

// gapsBeside measures the memory that no other block uses during one block's life.
func gapsBeside(m profile.TileMap, block profile.Block) (free, largest int) {
	others := slices.DeleteFunc(slices.Clone(m.Blocks), func(b profile.Block) bool {
		isItself := b.Address == block.Address && b.First == block.First
		return isItself || b.Last < block.First || b.First > block.Last
	})
	from := 0
	for _, used := range append(usedSpans(others), span{m.Capacity, m.Capacity}) {
		gap := max(min(used.begin, m.Capacity)-from, 0)
		free, largest, from = free+gap, max(largest, gap), used.end
	}
	return free, largest
}

// span is the addresses from begin up to, but not including, end.
type span struct{ begin, end int }

func (s span) len() int { return s.end - s.begin }

// usedSpans is the addresses that any of the blocks uses, in ascending order.
func usedSpans(blocks []profile.Block) (used []span) {
	byAddress := func(a, b profile.Block) int { return a.Address - b.Address }
	for _, b := range slices.SortedFunc(slices.Values(blocks), byAddress) {
		if last := len(used) - 1; last >= 0 && b.Address <= used[last].end {
			used[last].end = max(used[last].end, b.End())
		} else {
			used = append(used, span{b.Address, b.End()})
		}
	}
	return used
}
