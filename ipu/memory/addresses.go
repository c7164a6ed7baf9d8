package memory

import (
	"runtime"
	"sync"

	"frepl/ipu/allocator"
	"frepl/ipu/key"
	"frepl/ipu/target"
)

// addresses is what the allocator has found at one revision of the graph.
type addresses struct {
	analysis *analysis
	target   *target.Target
	peak     []int // by tile
	tops     []int // by tile: the end of its highest data, or 0 if it has not been solved
	latest   *ipuPlans
}

// ipuPlans is the blocks of one IPU, and a plan for each order. All but the first are seldom needed.
type ipuPlans struct {
	*ipuBlocks
	plans [allocator.Orders]func() *allocator.Plan
}

func regionsOf(t *target.Target) allocator.Regions {
	return allocator.Regions{Plain: t.PlainBytes, PlainBank: t.BankBytes, InterleavedBank: 2 * t.BankBytes}
}

func (a *addresses) plansFor(tile int) *ipuPlans {
	if a.latest != nil && a.latest.tiles.Begin <= tile && tile < a.latest.tiles.End {
		return a.latest
	}
	p := &ipuPlans{ipuBlocks: newIPUBlocks(a.analysis, tile/a.target.TilesPerIPU)}
	for order := range p.plans {
		p.plans[order] = sync.OnceValue(func() *allocator.Plan {
			return allocator.NewPlan(p.blocks, p.positions, allocator.Order(order))
		})
	}
	a.latest = p
	return p
}

// codeBytes is all of a tile's code, which lies at its start.
func (a *addresses) codeBytes(tile int) int {
	o := a.analysis.overhead
	return baseCodeBytes + o.code[tile] + o.exchangeCode[tile]
}

// stackAddress is past the code and the vertex state. A fetch from a bank that is being written raises an exception,
// so only the state, which never changes, may share the code's last bank.
func (a *addresses) stackAddress(tile int) int {
	code := a.codeBytes(tile)
	return max(regionsOf(a.target).Bank(code-1).End, (code+a.analysis.overhead.vertexState[tile]+7)&^7)
}

// floor is the lowest address for data.
func (a *addresses) floor(tile int) int { return a.stackAddress(tile) + stackBytes }

// needed is the bytes that a solved tile would have to have. Code that the plain region cannot hold counts as
// lying past the end of the tile, as in Poplar's reports.
func (a *addresses) needed(tile int) int {
	if excess := a.codeBytes(tile) - a.target.PlainBytes; excess > 0 {
		return max(a.tops[tile], a.target.BytesPerTile+excess)
	}
	return a.tops[tile]
}

// solve allocates some tiles, which are in ascending order.
func (a *addresses) solve(tiles []int) {
	var onOneIPU []int
	for i, tile := range tiles {
		if a.tops[tile] == 0 {
			onOneIPU = append(onOneIPU, tile)
		}
		isLast := i+1 == len(tiles) || tiles[i+1]/a.target.TilesPerIPU != tile/a.target.TilesPerIPU
		if isLast && len(onOneIPU) > 0 {
			a.solveOnOneIPU(onOneIPU)
			onOneIPU = onOneIPU[:0]
		}
	}
}

// solveOnOneIPU solves one of each group of tiles that have the same blocks, on all cores.
func (a *addresses) solveOnOneIPU(tiles []int) {
	plans := a.plansFor(tiles[0])
	var distinct, sizes []int
	firstWith, twins := map[key.Key]int{}, make([]int, len(tiles))
	for i, tile := range tiles {
		sizes = plans.sizesOn(tile, sizes)
		k := key.OfList(sizes).Int(a.floor(tile), a.peak[tile])
		if _, seen := firstWith[k]; !seen {
			firstWith[k] = tile
			distinct = append(distinct, tile)
		}
		twins[i] = firstWith[k]
	}
	var done sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), len(distinct))
	for worker := range workers {
		done.Go(func() {
			s := solver{addresses: a, ipuPlans: plans}
			for i := worker; i < len(distinct); i += workers {
				_, a.tops[distinct[i]] = s.place(distinct[i])
			}
		})
	}
	done.Wait()
	for i, tile := range tiles {
		a.tops[tile] = a.tops[twins[i]]
	}
}

// solver is one goroutine's working memory.
type solver struct {
	*addresses
	*ipuPlans
	placers              [allocator.Orders]*allocator.Placer
	distinct, blockSizes []int
}

// mostBlocksBySize limits the order whose time grows with the square of the blocks. It is the last resort.
const mostBlocksBySize = 5000

// place allocates a tile, and tries the other orders too if the first runs past the end only because of its gaps,
// or leaves large ones in a crowded tile.
func (s *solver) place(tile int) (best *allocator.Placer, top int) {
	s.distinct, s.blockSizes = s.sizesOn(tile, s.distinct), s.blockSizes[:0]
	for _, size := range s.sizeOf {
		s.blockSizes = append(s.blockSizes, s.distinct[size])
	}
	best, top = s.placeIn(allocator.BriefInterleavedLast, tile)
	capacity, peak := s.target.BytesPerTile, s.peak[tile]
	for order := allocator.BriefInterleavedLast + 1; order < allocator.Orders; order++ {
		isWasteful := isCrowded(top, capacity) && top-peak > capacity/10
		if peak > capacity || top <= capacity && !isWasteful {
			break
		}
		if order == allocator.LargestFirst && (top <= capacity || len(s.blocks) > mostBlocksBySize) {
			continue
		}
		if other, otherTop := s.placeIn(order, tile); otherTop < top {
			best, top = other, otherTop
		}
	}
	return best, top
}

func (s *solver) placeIn(order allocator.Order, tile int) (*allocator.Placer, int) {
	if s.placers[order] == nil {
		s.placers[order] = s.plans[order]().NewPlacer(regionsOf(s.target))
	}
	return s.placers[order], s.placers[order].Place(s.blockSizes, s.floor(tile))
}

func isCrowded(bytes, capacity int) bool { return 4*bytes > 3*capacity }
