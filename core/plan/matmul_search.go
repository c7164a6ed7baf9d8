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

// seriesLadder is the numbers of slices that are tried along G, M and N.
var seriesLadder = []int{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 32, 42, 64, maxSeries}

// Bound is the bytes that the product's temporaries may take on a tile.
func (p *MatMul) Bound() int { return int(p.Proportion * float64(p.BytesPerTile)) }

// PlanMatMul lists the quickest plans whose temporaries keep to the bound, the best first.
// If none does, it lists those that come nearest.
func PlanMatMul(m Machine, p Product, keep int) []*MatMul {
	plan := MatMul{Product: p, Machine: m, Series: Split{1, 1, 1, 1}, amp: cycles.NewAMP(m.Target, p.DType, p.Partials)}
	quickest := ranking{keep: shortlist, bound: math.MaxInt}
	for _, plan.Swapped = range []bool{false, true} {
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

func (r *ranking) excess(p *MatMul) int { return max(0, p.TemporaryBytes-r.bound) }

func (r *ranking) compare(a, b *MatMul) int {
	return cmp.Or(r.excess(a)-r.excess(b), a.Cycles-b.Cycles, a.Tiles.parts()-b.Tiles.parts())
}

// cutoff is the cycles that a plan must beat to get in.
func (r *ranking) cutoff() int {
	if len(r.plans) < r.keep || r.excess(r.plans[r.keep-1]) > 0 {
		return math.MaxInt
	}
	return r.plans[r.keep-1].Cycles
}

// mostBytes is the temporaries that a plan may have, to get in.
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
	slot, at := r.plans[last], sort.Search(last, func(i int) bool { return r.compare(p, r.plans[i]) < 0 })
	copy(r.plans[at+1:], r.plans[at:])
	*slot, r.plans[at] = *p, slot
}

// offerParallelSplits tries any split of G, K and the dimension that the matrix unit holds, with as many
// parts of the streamed one as there are tiles for, or a few less.
func (p *MatMul) offerParallelSplits(r *ranking) {
	tiles := p.Range.Len()
	held, streamed, heldParts, streamedParts := p.N, p.M, &p.Tiles.N, &p.Tiles.M
	if p.Swapped {
		held, streamed, heldParts, streamedParts = streamed, held, streamedParts, heldParts
	}
	heldGrains := ceilDiv(held, p.amp.Columns)
	byK, byHeld := depths(ceilDiv(p.K, p.amp.Inner), tiles), withEven(splits(heldGrains, tiles), heldGrains)
	byStreamed := splits(streamed, tiles)
	// Splitting G costs no exchange, so the good plans come early, and prune the rest.
	for _, p.Tiles.G = range slices.Backward(splits(p.G, tiles)) {
		for _, p.Tiles.K = range byK {
			for _, *heldParts = range byHeld {
				most := tiles / (p.Tiles.G * p.Tiles.K * *heldParts)
				if most == 0 {
					break
				}
				fitting, _ := slices.BinarySearch(byStreamed, most+1)
				fewest := byStreamed[fitting-1]
				tried := [...]int{fewest, min(most, streamed) &^ 1, byStreamed[(fitting-1)*3/4], byStreamed[(fitting-1)/2], 1}
				for i, parts := range tried {
					if parts == 0 || slices.Contains(tried[:i], parts) {
						continue
					}
					if *streamedParts = parts; !p.mayBeat(r.cutoff()) {
						continue
					}
					p.estimate()
					r.offer(p)
				}
			}
		}
	}
}

// depths is splits for a dimension that is summed over. It moves each on to one whose partials reduce well.
func depths(n, most int) []int {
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

// inSeries is the best way to slice a parallel split, ignoring those that could not get among the rivals.
func (p *MatMul) inSeries(rivals *ranking) *MatMul {
	if rivals.excess(p) == 0 {
		return p
	}
	best, plan, whole := ranking{keep: 1, bound: rivals.bound}, *p, p.block()
	best.offer(p)
	grainM, grainK, grainN := p.grains()
	for _, g := range ladderTo(whole.G, maxSeries) {
		// Slices of G cost only their syncs, so the others wait until G is used up.
		room := 1
		if g >= whole.G {
			room = maxSeries / g
		}
		for _, m := range ladderTo(ceilDiv(whole.M, grainM), room) {
			for _, n := range ladderTo(ceilDiv(whole.N, grainN), room/m) {
				plan.Series = Split{g, m, min(ceilDiv(whole.K, grainK), room/m/n), n}
				least := plan.temporaryBytes(plan.block())
				if least > min(rivals.mostBytes(), best.mostBytes()) {
					continue
				}
				plan.joinSlicesOfK(max(least, best.bound))
				plan.estimate()
				if best.offer(&plan); plan.Series.K == 1 && best.excess(&plan) == 0 {
					break
				}
			}
		}
	}
	return best.plans[0]
}

// ladderTo is the ladder's steps that are at most room, up to the first that cuts n into single parts.
func ladderTo(n, room int) []int {
	enough, _ := slices.BinarySearch(seriesLadder, n)
	allowed, _ := slices.BinarySearch(seriesLadder, room+1)
	return seriesLadder[:min(enough+1, allowed)]
}

// joinSlicesOfK leaves K the fewest slices whose temporaries take at most so many bytes.
func (p *MatMul) joinSlicesOfK(bytes int) {
	b, grain := p.block(), p.amp.Inner
	fewer := sort.Search(p.Series.K-1, func(i int) bool {
		b.K = largestPart(p.K, p.Tiles.K*(i+1), grain)
		return p.temporaryBytes(b) <= bytes
	})
	p.Series.K = fewer + 1
}
