package ops

import (
	"math"
	"slices"

	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
)

// selection keeps the best k of each run of a row.
type selection struct {
	dtype               dtype.Type
	k, length, rowWidth int
	smallest            bool // is best, and not the largest
}

// noIndex pads the partial of a run that is shorter than k.
const noIndex = math.MaxUint32

func (s selection) runAll(pool *kernel.Pool, values, indices []uint32, from [][]uint32, cuts []int) {
	const grain = 16 << 10
	runs := len(cuts) - 1
	pool.For(runs, layout.CeilDiv(grain*runs, len(from[0])), func(_, begin, end int) {
		part := slices.Clone(from)
		for field := range part {
			part[field] = part[field][cuts[begin]*s.rowWidth:]
		}
		s.run(values[begin*s.k:], indices[begin*s.k:], part, cuts[begin:end+1])
	})
}

// run keeps the best k of each run. from starts at the first run.
func (s selection) run(values, indices []uint32, from [][]uint32, cuts []int) {
	if s.k == 1 && len(from) == 1 && s.dtype.IsFloat() && !s.smallest {
		s.findLargest(values, indices, kernel.Floats(from[0]), cuts)
		return
	}
	best := make([]uint64, 0, 2*s.k)
	for j := range len(cuts) - 1 {
		begin, end := (cuts[j]-cuts[0])*s.rowWidth, (cuts[j+1]-cuts[0])*s.rowWidth
		var known []uint32
		if len(from) > 1 {
			known = from[1][begin:end]
		}
		best = s.best(best[:0], from[0][begin:end], known)
		for i := range s.k {
			value, index := uint32(0), uint32(noIndex)
			if i < len(best) {
				at := int(uint32(best[i]))
				value, index = from[0][begin+at], uint32(cuts[j]%s.length+at)
				if known != nil {
					index = known[at]
				}
			}
			values[j*s.k+i], indices[j*s.k+i] = value, index
		}
	}
}

// best lists the ranks of a run's best k words, in order. A rank is the word's badness above its place in
// the run, so the least is the best; equal partials are in the order of their indices already.
func (s selection) best(ranks []uint64, words, indices []uint32) []uint64 {
	trim := func() {
		slices.Sort(ranks)
		ranks = ranks[:min(s.k, len(ranks))]
	}
	bar := uint64(math.MaxUint64) // what a rank must beat
	for i := 0; i < len(words); i++ {
		if bar != math.MaxUint64 && s.dtype.IsFloat() && !s.smallest {
			i += kernel.FirstNotBelow(kernel.Floats(words[i:]), math.Float32frombits(words[uint32(bar)]))
			if i == len(words) {
				break
			}
		}
		rank := uint64(s.badness(words[i]))<<32 | uint64(i)
		if rank < bar && (indices == nil || indices[i] != noIndex) {
			ranks = append(ranks, rank)
			if len(ranks) == 2*s.k {
				trim()
				bar = ranks[s.k-1]
			}
		}
	}
	trim()
	return ranks
}

// findLargest is run for one float of each run, in two passes of vector code.
func (s selection) findLargest(values, indices []uint32, from []float32, cuts []int) {
	largest := kernel.Floats(values[:len(cuts)-1])
	kernel.NewTree(kernel.Maximum, [][]int{cuts}, 1).Reduce(nil, largest, from, 0)
	for j, top := range largest {
		run := from[cuts[j]-cuts[0] : cuts[j+1]-cuts[0]]
		at := kernel.FirstNotBelow(run, top)
		if top != top {
			at = kernel.FirstNaN(run)
		}
		largest[j], indices[j] = run[at], uint32(cuts[j]%s.length+at)
	}
}

// badness is least for the best word. As in PyTorch, NaN is the best both as a largest and as a smallest.
func (s selection) badness(word uint32) uint32 {
	order := sortKey(s.dtype, word)
	isNaN := s.dtype.IsFloat() && order == math.MaxUint32
	if s.smallest && !isNaN {
		return order
	}
	return ^order
}

// sortKey maps words to numbers that sort as their values do. NaN is the largest, as in PyTorch.
func sortKey(t dtype.Type, word uint32) uint32 {
	const sign, infinity = 1 << 31, 0x7f800000
	switch {
	case t.IsSigned():
		return word ^ sign
	case !t.IsFloat():
		return word
	case word&^sign > infinity:
		return math.MaxUint32
	case word > sign:
		return ^word
	}
	return word | sign
}
