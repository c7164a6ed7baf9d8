package kernel

import (
	"slices"
	"testing"
)

func TestLayerNormHasTheBitsOfItsSteps(t *testing.T) {
	const rows, first, eps = 5, 2, 1e-5
	r := newRandom()
	for _, cols := range []int{3, 17, 64, 333} {
		whole, split, joined := []int{0}, []int{0}, []int{0}
		for row := range first + rows {
			if row%2 == 0 {
				split = append(split, row*cols+1+r.IntN(cols-1))
			}
			whole, split = append(whole, (row+1)*cols), append(split, (row+1)*cols)
			joined = append(joined, len(split)-1)
		}
		for _, cuts := range [][][]int{{whole}, {split, joined}} {
			norm := LayerNorm{NewTree(Sum, cuts, 1), NewTree(SumSquares, cuts, 1), cols, eps}
			x, gamma, beta := normals(r, rows*cols), normals(r, cols), normals(r, cols)
			want, total := slices.Clone(x), []float32{0}
			for i := range rows {
				row := want[i*cols:][:cols]
				norm.Sums.Reduce(nil, total, row, first+i)
				SubScalar(row, row, total[0]/float32(cols))
				norm.Squares.Reduce(nil, total, row, first+i)
				Rsqrt(total, []float32{total[0]/float32(cols) + eps})
				MulScalar(row, row, total[0])
				ScaledAdd(row, beta, gamma, row)
			}
			for _, l := range levels() {
				got := NormRows{first, x, gamma, beta, guarded(t, r, x), normals(r, rows), normals(r, rows), normals(r, rows)}
				norm.run(l, &got)
				checkBits(t, got.Out, want, l, cols, len(cuts))
			}
		}
	}
}
