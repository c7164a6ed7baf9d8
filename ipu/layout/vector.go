package layout

import "iter"

// Range is the tiles from Begin up to, but not including, End.
type Range struct{ Begin, End int }

// Len is the number of tiles.
func (r Range) Len() int { return r.End - r.Begin }

// Moved is the range so many tiles further on.
func (r Range) Moved(by int) Range { return Range{r.Begin + by, r.End + by} }

// And is the shortest range that holds both.
func (r Range) And(other Range) Range {
	switch {
	case r.Len() == 0:
		return other
	case other.Len() == 0:
		return r
	}
	return Range{min(r.Begin, other.Begin), max(r.End, other.End)}
}

// Vector is a number for each tile. Only the tiles from First on that Values covers are stored,
// so a small op costs little on a large target.
type Vector struct {
	First  int
	Values []int
}

// Zeros is a vector that need not grow within the range.
func Zeros(r Range) Vector { return Vector{r.Begin, make([]int, r.Len())} }

// Range is the tiles whose numbers are stored.
func (v Vector) Range() Range { return Range{v.First, v.First + len(v.Values)} }

// Moved has the same numbers, which it shares, so many tiles further on.
func (v Vector) Moved(by int) Vector {
	if len(v.Values) > 0 {
		v.First += by
	}
	return v
}

// At is one tile's number.
func (v Vector) At(tile int) int {
	if i := tile - v.First; i >= 0 && i < len(v.Values) {
		return v.Values[i]
	}
	return 0
}

// Add adds to one tile's number.
func (v *Vector) Add(tile, n int) {
	if i := tile - v.First; uint(i) < uint(len(v.Values)) {
		v.Values[i] += n
	} else if n != 0 {
		v.growAndAdd(tile, n)
	}
}

func (v *Vector) growAndAdd(tile, n int) {
	switch {
	case len(v.Values) == 0:
		v.First, v.Values = tile, []int{0}
	case tile < v.First:
		// Doubling keeps a descending fill linear.
		first := max(0, min(tile, v.First-len(v.Values)))
		v.First, v.Values = first, append(make([]int, v.First-first), v.Values...)
	default:
		v.Values = append(v.Values, make([]int, tile+1-v.First-len(v.Values))...)
	}
	v.Values[tile-v.First] += n
}

// Plus is the sum. It is one of the two, if the other is empty.
func (v Vector) Plus(other Vector) Vector {
	switch {
	case len(v.Values) == 0:
		return other
	case len(other.Values) == 0:
		return v
	}
	sum := Zeros(v.Range().And(other.Range()))
	v.Moved(-sum.First).AddTo(sum.Values, 1)
	other.Moved(-sum.First).AddTo(sum.Values, 1)
	return sum
}

// AddTo adds factor times each number to a slice that has an entry for every tile.
func (v Vector) AddTo(totals []int, factor int) {
	totals = totals[v.First:][:len(v.Values)]
	for i, n := range v.Values {
		totals[i] += n * factor
	}
}

// NonZero yields the tiles whose number is not zero.
func (v Vector) NonZero() iter.Seq2[int, int] {
	return func(yield func(tile, n int) bool) {
		for i, n := range v.Values {
			if n != 0 && !yield(v.First+i, n) {
				return
			}
		}
	}
}

// Count is the number of tiles whose number is not zero.
func (v Vector) Count() int {
	count := 0
	for range v.NonZero() {
		count++
	}
	return count
}

// Max is the largest number.
func (v Vector) Max() int {
	largest := 0
	for _, n := range v.Values {
		largest = max(largest, n)
	}
	return largest
}

// Sum is the total over the tiles.
func (v Vector) Sum() int {
	total := 0
	for _, n := range v.Values {
		total += n
	}
	return total
}

// FirstDifference finds the lowest tile for which two vectors have different numbers.
func (v Vector) FirstDifference(other Vector) (tile int, found bool) {
	both := v.Range().And(other.Range())
	for tile := both.Begin; tile < both.End; tile++ {
		if v.At(tile) != other.At(tile) {
			return tile, true
		}
	}
	return 0, false
}

// Equal reports whether two vectors have the same number for every tile.
func (v Vector) Equal(other Vector) bool {
	_, differs := v.FirstDifference(other)
	return !differs
}
