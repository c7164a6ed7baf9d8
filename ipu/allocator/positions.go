package allocator

import (
	"math/bits"

	"frepl/ipu/key"
)

// essentialLives is each block's lives over only those positions that say something new about which blocks meet.
// It leaves out a position whose live blocks are those of an earlier one, as when a function is called again,
// or are all live at another one too.
func essentialLives(blocks []Block, positions int) [][]Life {
	// A set of blocks is named by the sum of their hashes.
	type change struct {
		set          [2]uint64
		begins, ends bool
	}
	changes := make([]change, positions+1)
	for i := range blocks {
		hash := key.Of("block").Int(i, 0, 0).Words()
		for _, life := range blocks[i].Lives {
			for half, word := range hash {
				changes[life.First].set[half] += word
				changes[life.Last+1].set[half] -= word
			}
			changes[life.First].begins, changes[life.Last].ends = true, true
		}
	}
	kept := make([]bool, positions)
	seen := map[[2]uint64]bool{}
	var live [2]uint64
	hasGrown := false
	for position, c := range changes[:positions] {
		live = [2]uint64{live[0] + c.set[0], live[1] + c.set[1]}
		hasGrown = hasGrown || c.begins
		if hasGrown && c.ends {
			kept[position] = !seen[live]
			seen[live], hasGrown = true, false
		}
	}
	dropCovered(blocks, kept)
	keptBefore := make([]int, positions+1)
	for position, isKept := range kept {
		keptBefore[position+1] = keptBefore[position]
		if isKept {
			keptBefore[position+1]++
		}
	}

	lives := make([][]Life, len(blocks))
	for i := range blocks {
		for _, life := range blocks[i].Lives {
			first, end := keptBefore[life.First], keptBefore[life.Last+1]
			if last := len(lives[i]) - 1; last >= 0 && lives[i][last].Last+1 == first {
				lives[i][last].Last = end - 1
			} else if first < end {
				lives[i] = append(lives[i], Life{first, end - 1})
			}
		}
	}
	return lives
}

// positionSet has a bit for each position.
type positionSet []uint64

func newPositionSet(positions int) positionSet { return make(positionSet, positions/64+1) }

func (s positionSet) add(position int) { s[position/64] |= 1 << (position % 64) }

// atOrBefore is the last member that is not after a position. There must be one.
func (s positionSet) atOrBefore(position int) int {
	index := position / 64
	word := s[index] & (^uint64(0) >> (63 - position%64))
	for word == 0 {
		index--
		word = s[index]
	}
	return index*64 + bits.Len64(word) - 1
}
