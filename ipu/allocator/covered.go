package allocator

import "slices"

// Limits on the search for covered positions, which only saves time.
const mostLiveCompared, mostRivals = 1024, 32

// moment is the blocks that are live at a position, in ascending order, without those that always are.
type moment struct {
	position int
	live     []int32
}

// dropCovered stops keeping a position whose live blocks are all live at another. That is usual in a function that
// each of several layers calls: only the deepest call counts, at which the most is saved for the gradient.
// So it compares the positions at which the same block, of several lives, is the last to have begun.
func dropCovered(blocks []Block, kept []bool) {
	begins, ends := make([][]int32, len(kept)), make([][]int32, len(kept))
	for i := range blocks {
		for _, life := range blocks[i].Lives {
			if life.First > 0 || life.Last < len(kept)-1 {
				begins[life.First] = append(begins[life.First], int32(i))
				ends[life.Last] = append(ends[life.Last], int32(i))
			}
		}
	}
	rivals := make([][]moment, len(blocks))
	var live []int32
	var latest int32
	for position := range kept {
		for _, latest = range begins[position] {
			at, _ := slices.BinarySearch(live, latest)
			live = slices.Insert(live, at, latest)
		}
		if kept[position] && len(live) <= mostLiveCompared && len(blocks[latest].Lives) > 1 {
			rivals[latest] = withMoment(rivals[latest], moment{position, live}, kept)
		}
		for _, block := range ends[position] {
			at, _ := slices.BinarySearch(live, block)
			live = slices.Delete(live, at, at+1)
		}
	}
}

// withMoment drops the moment if a rival covers it, and otherwise the rivals that it covers.
func withMoment(rivals []moment, now moment, kept []bool) []moment {
	if slices.ContainsFunc(rivals, func(rival moment) bool { return rival.covers(now) }) {
		kept[now.position] = false
		return rivals
	}
	rivals = slices.DeleteFunc(rivals, func(rival moment) bool {
		kept[rival.position] = !now.covers(rival)
		return !kept[rival.position]
	})
	if len(rivals) < mostRivals {
		rivals = append(rivals, moment{now.position, slices.Clone(now.live)})
	}
	return rivals
}

func (m moment) covers(other moment) bool {
	missing := other.live
	for _, block := range m.live {
		if len(missing) > 0 && missing[0] == block {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}
