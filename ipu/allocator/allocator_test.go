package allocator

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// small has banks that a few blocks fill.
var small = Regions{Plain: 256, PlainBank: 64, InterleavedBank: 128}

func living(first, last int) Block { return Block{Lives: []Life{{first, last}}} }

func place(blocks []Block, sizes []int, order Order) (addresses []int, top int) {
	placer := NewPlan(blocks, 200, order).NewPlacer(small)
	top = placer.Place(sizes, 0)
	for i := range blocks {
		addresses = append(addresses, placer.Address(i))
	}
	return addresses, top
}

func TestAddressesWorkedByHand(t *testing.T) {
	interleaved := func(b Block) Block { b.Interleaved = true; return b }
	apart := func(b Block, other int) Block { b.Apart = []int{other}; return b }
	for _, c := range []struct {
		name        string
		blocks      []Block
		sizes, want []int
		top         int
	}{
		{"a chain takes two places in turn",
			[]Block{living(0, 1), living(1, 2), living(2, 3), living(3, 4)},
			[]int{16, 16, 16, 16}, []int{0, 16, 0, 16}, 32},
		{"the long life goes beneath, and is padded",
			[]Block{living(3, 3), living(0, 9)}, []int{8, 3}, []int{8, 0}, 16},
		{"a small interleaved block leaves the plain region empty",
			[]Block{living(0, 9), interleaved(living(1, 2))}, []int{8, 56}, []int{0, 256}, 312},
		{"operands that must be apart skip to the next bank",
			[]Block{apart(living(0, 9), 1), apart(living(1, 1), 0), living(1, 1)},
			[]int{72, 8, 8}, []int{0, 128, 72}, 136},
		{"a block keeps one address for both its lives",
			[]Block{living(0, 4), {Lives: []Life{{1, 1}, {8, 8}}}, living(8, 8)},
			[]int{8, 8, 16}, []int{0, 8, 16}, 32},
	} {
		got, top := place(c.blocks, c.sizes, BriefInterleavedLast)
		if !slices.Equal(got, c.want) || top != c.top {
			t.Errorf("%s: got %v up to %d, want %v up to %d", c.name, got, top, c.want, c.top)
		}
	}
}

func TestALongInterleavedLifeCanSplitTheFreeMemory(t *testing.T) {
	blocks := []Block{{Lives: []Life{{0, 9}}, Interleaved: true}, living(4, 4)}
	sizes := []int{64, 320}
	if _, top := place(blocks, sizes, BriefInterleavedLast); top != 256+64+320 {
		t.Errorf("placed first, it gives a top of %d", top)
	}
	if _, top := place(blocks, sizes, AllInterleavedLast); top != 320+64 {
		t.Errorf("placed last, it gives a top of %d", top)
	}
}

func TestLifelongBlocksCanFillTheGapThatABankForces(t *testing.T) {
	input, output := living(1, 1), living(1, 1)
	input.Apart, output.Apart, output.Interleaved = []int{1}, []int{0}, true
	blocks := []Block{input, output, living(0, 199), living(0, 199)}
	sizes := []int{16, 16, 240, 64}
	if _, top := place(blocks, sizes, BriefInterleavedLast); top != 256+128+16 {
		t.Errorf("placed first, they give a top of %d", top)
	}
	if _, top := place(blocks, sizes, LifelongLast); top != 16+16+240+64 {
		t.Errorf("placed last, they give a top of %d", top)
	}
}

func TestPlacingBySizeLeavesNoHoleThatIsTooSmall(t *testing.T) {
	blocks, sizes := []Block{living(0, 5), living(4, 8), living(8, 8)}, []int{16, 8, 24}
	for i, size := range sizes {
		blocks[i].Typical = size
	}
	if _, top := place(blocks, sizes, BriefInterleavedLast); top != 16+8+24 {
		t.Errorf("by their lives, they give a top of %d", top)
	}
	if _, top := place(blocks, sizes, LargestFirst); top != 24+8 {
		t.Errorf("by their sizes, they give a top of %d", top)
	}
}

func TestOnlyTheDeepestCallOfAFunctionCounts(t *testing.T) {
	// Each call has a block of the function's own, and leaves one that is saved until the end.
	blocks := []Block{living(0, 9), living(3, 9), living(6, 9), {Lives: []Life{{1, 1}, {4, 4}, {7, 7}}}}
	if got := essentialLives(blocks, 200)[3]; !slices.Equal(got, []Life{{0, 0}}) {
		t.Errorf("the function's block has the lives %v", got)
	}
}

func randomBlocks(random *rand.Rand) []Block {
	blocks := make([]Block, 30)
	for i := range blocks {
		for first := random.IntN(150); first < 150; first += 1 + random.IntN(300) {
			last := first + random.IntN(1+random.IntN(40))
			blocks[i].Lives = append(blocks[i].Lives, Life{first, last})
			first = last
		}
		if random.IntN(6) == 0 {
			blocks[i] = living(0, 199)
		}
		blocks[i].Interleaved = random.IntN(5) == 0
		if other := random.IntN(100); other < i {
			blocks[i].Apart = append(blocks[i].Apart, other)
			blocks[other].Apart = append(blocks[other].Apart, i)
		}
	}
	return blocks
}

func liveTogether(a, b Block) bool {
	return slices.ContainsFunc(a.Lives, func(x Life) bool {
		return slices.ContainsFunc(b.Lives, func(y Life) bool { return x.First <= y.Last && y.First <= x.Last })
	})
}

// slowPlace tries every address for every block, against every block before it.
func slowPlace(blocks []Block, sizes []int, order Order, floor int) map[int]int {
	addresses := map[int]int{}
	isAllowed := func(i, address int) bool {
		end := address + sizes[i]
		for j, begin := range addresses {
			overlaps := begin < end && address < begin+sizes[j]
			sharesBank := small.Bank(begin).Begin < end && address < small.Bank(begin+sizes[j]-1).End
			if overlaps && liveTogether(blocks[i], blocks[j]) || sharesBank && slices.Contains(blocks[i].Apart, j) {
				return false
			}
		}
		return !blocks[i].Interleaved || address >= small.Plain && address%16 == 0
	}
	for _, i := range sorted(blocks, 200, order) {
		if sizes[i] > 0 {
			address := floor
			for !isAllowed(i, address) {
				address += 8
			}
			addresses[i] = address
		}
	}
	return addresses
}

func TestEveryBlockTakesTheLowestAddressThatKeepsTheRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 80 {
		blocks, order := randomBlocks(random), Order(round)%Orders
		placer := NewPlan(blocks, 200, order).NewPlacer(small)
		for range 3 { // as for several tiles
			sizes, floor := make([]int, len(blocks)), 8*random.IntN(20)
			for i := range sizes {
				sizes[i] = max(0, random.IntN(120)-20)
			}
			placer.Place(sizes, floor)
			for i, want := range slowPlace(blocks, sizes, order, floor) {
				if got := placer.Address(i); got != want {
					t.Fatalf("round %d: block %d is at %d, want %d", round, i, got, want)
				}
			}
		}
	}
}
