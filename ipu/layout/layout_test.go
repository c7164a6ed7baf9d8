package layout

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func owners(l *Layout) []int {
	var tiles []int
	l.Stretches(func(tile, count int) { tiles = append(tiles, slices.Repeat([]int{tile}, count)...) })
	return tiles
}

// The expected shares are those of poplibs' own routine.
func TestLinearIsPoplars(t *testing.T) {
	for _, c := range []struct {
		n, grain, minimum, tiles int
		shares                   []int
	}{
		{0, 2, 32, 16, nil},
		{1, 2, 32, 16, []int{1}},
		{63, 2, 32, 16, []int{32, 31}},
		{100, 2, 32, 16, []int{32, 34, 34}},
		{200, 4, 64, 4, []int{64, 68, 68}},
		{2048, 2, 32, 16, slices.Repeat([]int{128}, 16)},
		{1001, 2, 32, 6, []int{166, 168, 166, 168, 166, 167}},
		{42, 4, 6, 8, []int{8, 12, 12, 10}},
	} {
		l := Linear(c.n, c.grain, c.minimum, Range{End: c.tiles})
		if got := l.Counts().Values; !slices.Equal(got, c.shares) || !slices.IsSorted(owners(l)) {
			t.Errorf("%d elements on %d tiles: got %v, want %v", c.n, c.tiles, got, c.shares)
		}
	}
	if l := Linear(1e6, 2, 32, Range{End: 1472}); len(l.Tiles()) != 1471 || l.Counts().At(0) != 678 || l.Counts().At(1470) != 680 {
		t.Errorf("a million elements: %d tiles, the first with %d", len(l.Tiles()), l.Counts().At(0))
	}
}

func TestEveryFormAgreesWithAListOfOwners(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows, cols, height, width := 1+random.IntN(12), 1+random.IntN(12), 1+random.IntN(4), 1+random.IntN(14)
		want := make([]int, rows*cols)
		for i := range want {
			want[i] = (i/cols/height*3 + i%cols/width) % 5
		}
		flat := Build(len(want), func(emit func(tile, count int)) {
			for _, tile := range want {
				emit(tile, 1)
			}
		})
		transposed := Compact(len(want), rows, func(emit func(tile, count int)) {
			for i := range want {
				emit(want[i%rows*cols+i/rows]+7, 1)
			}
		})
		if got := flat.WithCols(cols).Moved(7).Transposed(); min(rows, cols) > 1 && got.Key() != transposed.Key() {
			t.Fatalf("the transpose of %v is %v", want, owners(got))
		}
		for _, l := range []*Layout{flat, flat.WithCols(cols), flat.WithCols(rows), flat.WithCols(1), Compact(len(want), cols, flat.Stretches)} {
			start, stride := random.IntN(len(want)), random.IntN(2*cols)
			count, seen := 1+(len(want)-1-start)/max(1, stride), 0
			l.Walk(start, stride, count, func(tile, first, n int) {
				for i := range n {
					if at := first + i*stride; at != start+seen*stride || want[at] != tile || l.TileOf(at) != tile {
						t.Fatalf("%v: element %d is not on tile %d", want, at, tile)
					}
					seen++
				}
			})
			if seen != count || !slices.Equal(owners(l), want) || l.Counts().Sum() != len(want) {
				t.Fatalf("%v became %v, and a walk of %d saw %d", want, owners(l), count, seen)
			}
		}
	}
}
