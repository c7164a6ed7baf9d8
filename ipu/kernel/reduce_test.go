package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestReduceRowsKeepsItsOrder(t *testing.T) {
	r := newRandom()
	for _, width := range []int{1, 2, 7, 16, 17, 67, 700} {
		for _, cuts := range [][]int{{3, 3, 4, 6, 29, 50, 300}, {0, 400}} {
			for op, combine := range []func(a, b float32) float32{
				Sum:     func(a, b float32) float32 { return a + b },
				Maximum: func(a, b float32) float32 { return max(a, b) },
				Minimum: func(a, b float32) float32 { return min(a, b) },
			} {
				src, want := normals(r, 400*width), make([]float32, (len(cuts)-1)*width)
				copy(src, awkward(r, 20*width))
				for i := range want {
					first := cuts[i/width]
					want[i] = Reduction(op).identity()
					for row := first; row < cuts[i/width+1]; row++ {
						x := src[row*width+i%width]
						want[i] = choose(row == first, x, combine(want[i], x))
					}
				}
				for _, l := range levels() {
					got := guarded(t, r, normals(r, len(want)))
					reduction{l, Reduction(op), got, src, cuts, width, false, 0}.run(nil)
					checkBits(t, got, want, l, op, width)
				}
				got := guarded(t, r, normals(r, len(want)))
				ReduceRows(NewPool(3), Reduction(op), got, src, cuts, width)
				checkBits(t, got, want, op, width)
			}
		}
	}
}

func TestReduceInLanes(t *testing.T) {
	r := newRandom()
	cuts := []int{5}
	for length := range 520 {
		cuts = append(cuts, cuts[length]+length)
	}
	src := normals(r, cuts[len(cuts)-1])
	for _, special := range specials() {
		if math.Abs(float64(special)) < 1e30 || special-special != 0 {
			src[r.IntN(len(src)/20)] = special
		}
	}
	var results [3][]float32
	for op := range results {
		results[op] = make([]float32, len(cuts)-1)
		Reduce(NewPool(2), Reduction(op), results[op], src, cuts, 1)
		for _, l := range levels() {
			got := guarded(t, r, normals(r, len(cuts)-1))
			reduction{l, Reduction(op), got, guarded(t, r, src), cuts, 1, true, 0}.run(nil)
			checkBits(t, got, results[op], l, op)
		}
	}
	for j := range len(cuts) - 1 {
		sum, scale, most, least := 0.0, 0.0, math.Inf(-1), math.Inf(1)
		for _, v := range src[cuts[j]:cuts[j+1]] {
			x := float64(v)
			sum, scale, most, least = sum+x, scale+math.Abs(x), max(most, x), min(least, x)
		}
		if got := results[Sum][j]; !sameBits(got, float32(sum)) && !(math.Abs(float64(got)-sum) < 1e-6*scale) {
			t.Fatalf("the sum of %d elements is %v, want %v", j, got, sum)
		}
		checkBits(t, []float32{results[Maximum][j], results[Minimum][j]}, []float32{float32(most), float32(least)}, j)
	}
}

func TestSumSquaresIsTheSumOfTheSquares(t *testing.T) {
	r, cuts := newRandom(), []int{0, 0, 1, 4, 13, 40, 300}
	for _, width := range []int{1, 5, 70} {
		src := normals(r, 300*width)
		squares, want := make([]float32, len(src)), make([]float32, (len(cuts)-1)*width)
		Square(squares, src)
		for _, inLanes := range []bool{false, width == 1} {
			reduction{levelGo, Sum, want, squares, cuts, width, inLanes, 0}.run(nil)
			for _, l := range levels() {
				got := guarded(t, r, normals(r, len(want)))
				reduction{l, SumSquares, got, src, cuts, width, inLanes, 0}.run(nil)
				checkBits(t, got, want, l, width, inLanes)
			}
		}
	}
}

// Long runs are compared as integers, which order negative numbers, zeros and NaN differently.
func TestExtremesOfOneValueAmongAnother(t *testing.T) {
	values := append(specials(), 2, -2, fromBits(1<<31), fromBits(0xffc00000))
	for _, many := range values {
		for _, one := range values {
			for _, at := range []int{0, 77, 199} {
				src := slices.Repeat([]float32{many}, 200)
				src[at] = one
				for _, l := range levels() {
					got := make([]float32, 2)
					l.maxSegments(got[:1], src, []int{0, 200}, 0)
					l.minSegments(got[1:], src, []int{0, 200}, 0)
					checkBits(t, got, []float32{max(many, one), min(many, one)}, l, many, one, at)
				}
			}
		}
	}
}

func TestTreeEqualsItsStages(t *testing.T) {
	r := newRandom()
	for range 150 {
		op, width := Reduction(r.IntN(4)), []int{1, 1, 3, 70, 200, 2100}[r.IntN(6)]
		rows := 1 + r.IntN(200_000/width)
		src := normals(r, rows*width)
		want, stages := src, make([][]int, 1+r.IntN(3))
		for s := range stages {
			cuts, longest := []int{0}, []int{3, 40, 5000}[r.IntN(3)]
			for at := 0; at < rows; {
				at = min(rows, at+1+r.IntN(longest))
				cuts = append(cuts, at)
			}
			stages[s], rows = cuts, len(cuts)-1
			next := make([]float32, rows*width)
			Reduce(nil, []Reduction{op, op.OfPartials()}[min(s, 1)], next, want, cuts, width)
			want = next
		}
		tree := NewTree(op, stages, width)
		for _, pool := range []*Pool{nil, NewPool(3)} {
			first := r.IntN(2) * r.IntN(rows)
			got := guarded(t, r, make([]float32, (rows-first)*width))
			tree.Reduce(pool, got, src[tree.source(len(tree.cuts)-1, first)*width:], first)
			checkBits(t, got, want[first*width:], op, width, first)
			all := guarded(t, r, make([]float32, rows*width))
			tree.ReduceDecoded(pool, all, func(words []uint32, start int) { copy(words, Words(src)[start:][:len(words)]) })
			checkBits(t, all, want, op, width, "decoded")
		}
	}
}
