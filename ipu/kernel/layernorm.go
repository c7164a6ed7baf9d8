package kernel

import "slices"

// LayerNorm normalises rows without storing the steps between. Its bits are those of taking them one by one:
//
//	mean    = Sums(x) / Cols
//	power   = Squares(x - mean) / Cols
//	inverse = 1 / √(power + Epsilon)
//	out     = ((x - mean) · inverse) · gamma + beta, with the last two rounded once
type LayerNorm struct {
	// Both reduce each row to one number.
	Sums, Squares *Tree
	Cols          int
	Epsilon       float32
}

// NormRows is neighbouring rows, with a mean, a power and an inverse for each.
type NormRows struct {
	First                int // of all the rows that the trees know
	X, Gamma, Beta       []float32
	Out                  []float32
	Mean, Power, Inverse []float32
}

// Run computes Out and the statistics.
func (n *LayerNorm) Run(r *NormRows) { n.run(host, r) }

func (n *LayerNorm) run(l level, r *NormRows) {
	rows, cols := len(r.Mean), n.Cols
	x, power, inverse := r.X[:rows*cols:len(r.X)], r.Power[:rows:len(r.Power)], r.Inverse[:rows:len(r.Inverse)]
	gamma, beta := r.Gamma[:cols:len(r.Gamma)], r.Beta[:cols:len(r.Beta)]
	n.Sums.reduce(l, nil, r.Mean, x, r.First)
	l.divScalar(r.Mean, r.Mean, float32(cols))
	n.sumSquaresAbout(l, power, x, r.Mean, r.First)
	l.divScalar(power, power, float32(cols))
	l.addScalar(inverse, power, n.Epsilon)
	l.rsqrt(inverse, inverse)
	for row, mean := range r.Mean {
		l.normalize(r.Out[row*cols:][:cols], x[row*cols:], gamma, beta, mean, inverse[row])
	}
}

// sumSquaresAbout subtracts each row's mean within the tree's first stage.
func (n *LayerNorm) sumSquaresAbout(l level, dst, x, means []float32, first int) {
	stages, begin, end := n.Squares.cuts, first, first+len(dst)
	if len(stages) == 1 {
		copy(dst, means)
		l.sumSquareAboutSegments(dst, x, stages[0][begin:end+1], first*n.Cols)
		return
	}
	for _, cuts := range slices.Backward(stages[1:]) {
		begin, end = cuts[begin], cuts[end]
	}
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	cuts, partials := stages[0][begin:end+1], reserve(&space.a, end-begin)[:end-begin]
	row := 0
	for i := range partials {
		if cuts[i] == (first+row+1)*n.Cols {
			row++
		}
		partials[i] = means[row]
	}
	l.sumSquareAboutSegments(partials, x, cuts, first*n.Cols)
	later := Tree{op: Sum, cuts: stages[1:], width: 1, room: n.Squares.room}
	later.reduce(l, nil, dst, partials, first)
}

// sumSquareAboutSegmentsGo finds in dst what to subtract from each segment.
func sumSquareAboutSegmentsGo(dst, src []float32, cuts []int, first int) {
	var squares []float32
	for j, centre := range dst {
		squares = append(squares[:0], src[cuts[j]-first:cuts[j+1]-first]...)
		subScalarGo(squares, squares, centre)
		squareGo(squares, squares)
		dst[j] = sumInLanes(squares)
	}
}
