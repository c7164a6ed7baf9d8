package plan

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"frepl/ipu/cycles"
)

const (
	// maxSeries bounds the slices of one matmul, each of which has its own steps.
	maxSeries = 128
	// shortlist is how many of the quickest parallel splits are tried in series, where they do not fit whole.
	shortlist = 64
)

// sliceCounts is the numbers of slices that are tried along G, M and N.
var sliceCounts = []int{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 32, 42, 64, maxSeries}

// Bound is the bytes that the product's temporaries may take on a tile.
func (p *MatMul) Bound() int { return int(p.Proportion * float64(p.BytesPerTile)) }

// PlanMatMul lists the quickest plans whose temporaries keep to the bound, the best first.
// If none does, it lists those that come nearest.
//
// It first shortlists the quickest splits over tiles, whatever their memory. Then it slices those that are too large.
func PlanMatMul(m Machine, p Product, keep int) []*MatMul {
	plan := MatMul{
		Product: p,
		Machine: m,
		Series:  Split{G: 1, M: 1, K: 1, N: 1},
		amp:     cycles.NewAMP(m.Target, p.DType, p.Partials),
	}
	quickest := ranking{keep: shortlist, bound: math.MaxInt}
	for _, swapped := range []bool{false, true} {
		plan.Swapped = swapped
		plan.offerParallelSplits(&quickest)
	}
	best := ranking{keep: keep, bound: plan.Bound()}
	for _, whole := range quickest.plans {
		// Running in series never saves cycles, so nothing further on can do better.
		if whole.Cycles >= best.cutoff() {
			break
		}
		best.offer(whole.inSeries(&best))
	}
	if best.excess(best.plans[0]) > 0 {
		return best.plans
	}
	return slices.DeleteFunc(best.plans, func(p *MatMul) bool { return best.excess(p) > 0 })
}

// ranking keeps the best few plans: those nearest to the bound on bytes, and of those the quickest.
type ranking struct {
	keep, bound int
	plans       []*MatMul
}

// excess is the bytes by which a plan's temporaries pass the bound.
func (r *ranking) excess(p *MatMul) int { return max(0, p.TemporaryBytes-r.bound) }

func (r *ranking) compare(a, b *MatMul) int {
	return cmp.Or(r.excess(a)-r.excess(b), a.Cycles-b.Cycles, a.Tiles.parts()-b.Tiles.parts())
}

// cutoff is the cycles that a plan must beat to be kept.
func (r *ranking) cutoff() int {
	if len(r.plans) < r.keep || r.excess(r.plans[r.keep-1]) > 0 {
		return math.MaxInt
	}
	return r.plans[r.keep-1].Cycles
}

// mostBytes is the most temporary bytes that a plan can have and still be kept.
func (r *ranking) mostBytes() int {
	if len(r.plans) < r.keep {
		return math.MaxInt
	}
	return max(r.bound, r.plans[r.keep-1].TemporaryBytes)
}

// offer takes a copy of the plan, if it is good enough.
func (r *ranking) offer(p *MatMul) {
	if len(r.plans) < r.keep {
		r.plans = append(r.plans, new(MatMul))
	} else if r.compare(p, r.plans[r.keep-1]) >= 0 {
		return
	}
	last := len(r.plans) - 1
	at := sort.Search(last, func(i int) bool { return r.compare(p, r.plans[i]) < 0 })
	kept := r.plans[last] // the worst plan drops out, and its memory is reused
	*kept = *p
	copy(r.plans[at+1:], r.plans[at:])
	r.plans[at] = kept
}

// offerParallelSplits offers splits over tiles to the ranking. Of M and N, the matrix unit holds one and streams the
// other. Every useful split of G, K and the held one is tried, and the streamed one gets the tiles that are left.
func (p *MatMul) offerParallelSplits(r *ranking) {
	tiles := p.Range.Len()
	heldLen, streamedLen := p.N, p.M
	if p.Swapped {
		heldLen, streamedLen = p.M, p.N
	}
	heldGrains := ceilDiv(heldLen, p.amp.Columns)
	kSplits := summedSplits(ceilDiv(p.K, p.amp.Inner), tiles)
	heldSplits := withEven(splits(heldGrains, tiles), heldGrains)
	streamedSplits := splits(streamedLen, tiles)
	// Splitting G costs no exchange. Its largest splits come first, so that good plans are found early and prune the rest.
	for _, g := range slices.Backward(splits(p.G, tiles)) {
		for _, k := range kSplits {
			for _, held := range heldSplits {
				most := tiles / (g * k * held)
				if most == 0 {
					break
				}
				choices := streamedChoices(streamedSplits, streamedLen, most)
				for i, streamed := range choices {
					if streamed == 0 || slices.Contains(choices[:i], streamed) {
						continue
					}
					p.Tiles = Split{G: g, M: streamed, K: k, N: held}
					if p.Swapped {
						p.Tiles.M, p.Tiles.N = held, streamed
					}
					if p.mayBeat(r.cutoff()) {
						p.estimate()
						r.offer(p)
					}
				}
			}
		}
	}
}

// streamedChoices picks a few numbers of parts, up to most, for the streamed dimension: the finest split, the largest
// even number, and some coarser splits, which exchange less. The list may have repeats, and a 0.
func streamedChoices(splits []int, length, most int) [5]int {
	fitting, _ := slices.BinarySearch(splits, most+1)
	finest := fitting - 1
	even := min(most, length) / 2 * 2
	return [5]int{splits[finest], even, splits[finest*3/4], splits[finest/2], 1}
}

// summedSplits is splits for a dimension that is summed over. Some numbers of partials, such as large primes,
// cannot be added in even stages. Each of those is replaced by the next that can.
func summedSplits(n, most int) []int {
	var all []int
	for _, parts := range splits(n, most) {
		for parts <= min(n, most) && !reducesWell(parts) {
			parts++
		}
		if parts <= min(n, most) {
			all = append(all, parts)
		}
	}
	return slices.Compact(all)
}

// withEven adds the next even number after each odd one, since only whole pairs of tiles share a bus.
func withEven(parts []int, most int) []int {
	for _, n := range parts {
		if n%2 == 1 && n < most {
			parts = append(parts, n+1)
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// inSeries finds the best way to run a split over tiles in slices. It skips those that need too much memory to be
// kept among the rivals.
func (p *MatMul) inSeries(rivals *ranking) *MatMul {
	if rivals.excess(p) == 0 {
		return p
	}
	best := ranking{keep: 1, bound: rivals.bound}
	best.offer(p)
	sliced := *p
	whole := p.block()
	grainM, grainK, grainN := p.grains()
	for _, g := range sliceCountsFor(whole.G, maxSeries) {
		// Slices of G cost only their syncs, so no other dimension is sliced until G cannot be cut further.
		slicesLeft := 1
		if g >= whole.G {
			slicesLeft = maxSeries / g
		}
		for _, m := range sliceCountsFor(ceilDiv(whole.M, grainM), slicesLeft) {
			for _, n := range sliceCountsFor(ceilDiv(whole.N, grainN), slicesLeft/m) {
				// The finest slices of K show the least memory that this g, m and n can reach.
				k := min(ceilDiv(whole.K, grainK), slicesLeft/m/n)
				sliced.Series = Split{G: g, M: m, K: k, N: n}
				leastBytes := sliced.temporaryBytes(sliced.block())
				if leastBytes > min(rivals.mostBytes(), best.mostBytes()) {
					continue
				}
				sliced.joinSlicesOfK(max(leastBytes, best.bound))
				sliced.estimate()
				best.offer(&sliced)
				if sliced.Series.K == 1 && best.excess(&sliced) == 0 {
					break // it fits, and more slices of N would only be slower
				}
			}
		}
	}
	return best.plans[0]
}

// sliceCountsFor is the sliceCounts up to most. It ends at the first that cuts n grains into single ones.
func sliceCountsFor(n, most int) []int {
	enough, _ := slices.BinarySearch(sliceCounts, n)
	allowed, _ := slices.BinarySearch(sliceCounts, most+1)
	return sliceCounts[:min(enough+1, allowed)]
}

// joinSlicesOfK lowers Series.K as far as it can while the temporaries stay within bytes.
func (p *MatMul) joinSlicesOfK(bytes int) {
	b, grain := p.block(), p.amp.Inner
	fewer := sort.Search(p.Series.K-1, func(i int) bool {
		b.K = largestPart(p.K, p.Tiles.K*(i+1), grain)
		return p.temporaryBytes(b) <= bytes
	})
	p.Series.K = fewer + 1
}
