package buckets

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func geometry(rows, cols, rowParts, colParts, depth, block int, density float64) *Geometry {
	g := &Geometry{Rows: NewAxis(rows*block, rowParts, block), Cols: NewAxis(cols*block, colParts, block), Block: block, Depth: depth, Workers: 6}
	g.SizeBuckets(density, 1)
	return g
}

func where(rows, cols int, keep func(row, col int) bool) (positions []Position) {
	for i := range rows * cols {
		if keep(i/cols, i%cols) {
			positions = append(positions, Position{int32(i / cols), int32(i % cols)})
		}
	}
	return positions
}

func TestMetaInfoOfASmallBucket(t *testing.T) {
	p, _ := geometry(4, 8, 2, 2, 1, 1, 0.5).Partition([]Position{{2, 5}, {2, 7}, {3, 4}})
	want := []uint32{
		4, 1, 1, 3, 38, 1, 3, 2, 3, // part (1, 1): 3 values, 38 words, 2 rows, 3 gradient shares, 2 row shares, each 3 ways
		0, 2, 31, 0, 1, 2, 1, 35, 0, 1,
		0, 1, 31, 0, 1, 1, 31, 1, 2, 1, 35, 0,
		0, 2, 1, 3, // row 0 of the part, with columns 1 and 3
		1, 1, 0,
		0,
	}
	if got := p.meta[3]; !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestSpillGoesToTheSameRowsFirst(t *testing.T) {
	g := geometry(8, 8, 2, 2, 1, 4, 0.25) // room for ⌈1.3 · 4⌉ = 6 blocks in each bucket
	for _, c := range []struct {
		blocks, moves int
		fills         []int
	}{{6, 0, []int{6, 0, 0, 0}}, {9, 1, []int{6, 3, 0, 0}}, {16, 3, []int{6, 6, 4, 0}}} {
		p, _ := g.Partition(where(4, 4, func(int, int) bool { return true })[:c.blocks])
		var fills []int
		for _, fill := range p.Fills {
			fills = append(fills, fill.Blocks)
		}
		if moves := int(p.Spill[MovesWord]); !slices.Equal(fills, c.fills) || moves != c.moves {
			t.Errorf("%d blocks in one part fill %v and need %d moves, want %v and %d", c.blocks, fills, moves, c.fills, c.moves)
		}
	}
	if p, leftOver := g.Partition(where(8, 8, func(row, _ int) bool { return row < 4 })); p != nil || leftOver != 32-4*6 {
		t.Errorf("32 blocks left %d over", leftOver)
	}
}

func TestBucketsDecodeToTheirPattern(t *testing.T) {
	r, spilled := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		rowParts, colParts, block := 1+r.IntN(20), 1+r.IntN(4), []int{1, 4}[r.IntN(2)]
		rows, cols := rowParts*(1+r.IntN(15)), colParts*(1+r.IntN(15))
		top, left, chance := r.IntN(rows), r.IntN(cols), r.Float64()
		positions := where(rows, cols, func(row, col int) bool { return row >= top && col >= left && r.Float64() < chance })
		g := geometry(rows, cols, rowParts, colParts, 1+r.IntN(3), block, float64(len(positions))/float64(rows*cols))
		p, leftOver := g.Partition(positions)
		if p == nil {
			t.Fatalf("%+v leaves %d of %d over", g, leftOver, len(positions))
		}
		for bucket, words := range p.meta {
			if transposed := p.transposedMeta()[bucket]; len(words) > g.WordRoom || len(transposed) > g.TransposedWordRoom() {
				t.Fatalf("%+v has a bucket of %d words, and %d transposed", g, len(words), len(transposed))
			}
		}
		placed, decoded := map[[3]int]bool{}, 0
		p.EachElement(func(row, col, index int) { placed[[3]int{row, col, index}] = true })
		for _, s := range p.meetings() {
			if at := p.Route().stops[s.stop]; at != p.offsetOf(s.bucket, s.rowPart(), s.colPart()) {
				t.Fatalf("%+v: the route never brings bucket %d to subgroup %d", g, s.bucket, s.id())
			}
			p.eachElement(s, func(row, col, index int) {
				if decoded++; !placed[[3]int{row, col, index}] || index/p.ValueRoom() != s.bucket {
					t.Fatalf("%+v: (%d, %d) is not at %d", g, row, col, index)
				}
			})
		}
		if decoded != len(positions)*block*block {
			t.Fatalf("%+v decodes to %d elements of %d blocks", g, decoded, len(positions))
		}
		spilled += min(1, p.Route().Computes())
	}
	if spilled < 100 {
		t.Errorf("only %d patterns spilled", spilled)
	}
}

func TestEveryWordFitsSixteenBits(t *testing.T) {
	const n = MaxWord + 1
	for _, shape := range [][2]int{{1, n}, {n, 1}} {
		p, _ := geometry(shape[0], shape[1], 1, 1, 1, 1, 1).Partition(where(shape[0], shape[1], func(int, int) bool { return true }))
		if largest := max(slices.Max(p.Meta()), slices.Max(p.TransposedMeta())); largest != MaxWord {
			t.Errorf("the largest word for %v is %d, and not the last offset", shape, largest)
		}
	}
}
