package kernel

// widestVector is the most lanes of any level.
const widestVector = 16

// ReduceHalves is Reduce of float16 codes, which it decodes as it loads them. They may go on beyond the last row.
func (t *Tree) ReduceHalves(p *Pool, dst []float32, codes []uint16, first int) {
	t.reduceHalves(host, p, dst, codes, first)
}

func (t *Tree) reduceHalves(l level, p *Pool, dst []float32, codes []uint16, first int) {
	w := treeWalk{Tree: t, level: l, halves: codes, firstRow: t.source(len(t.cuts)-1, first), right: t.width}
	w.reduceAll(p, dst, first)
}

// halfRows is the first stage of rows, for a source of codes.
func (w *treeWalk) halfRows(dst []float32, begin, end int) {
	cuts, width := w.cuts[0], w.width
	// The routines read whole vectors of codes, so the runs at the very end of the array are decoded first.
	stop := end
	for stop > begin && (cuts[stop]-w.firstRow)*width+widestVector > len(w.halves) {
		stop--
	}
	if width == 1 {
		w.level.reduceHalfSegments(w.op, dst[:stop-begin], w.halves, cuts[begin:stop+1], w.firstRow)
	} else {
		for j := begin; j < stop; j++ {
			w.halfRun(dst[(j-begin)*width:][w.left:w.right], cuts[j]-w.firstRow, cuts[j+1]-w.firstRow)
		}
	}
	if stop < end {
		w.decodedRows(dst[(stop-begin)*width:], stop, end)
	}
}

// halfRun reduces the rows first..stop of the codes, one after another.
func (w *treeWalk) halfRun(totals []float32, first, stop int) {
	l, codes, width := w.level, w.halves[w.left:], w.width
	if w.op == SumSquares {
		clear(totals)
	} else {
		l.decodeAllHalves(totals, codes[first*width:])
		first++
	}
	block := max(foldStreams, foldBlock/width)
	for row := first; row < stop; row += block {
		l.foldHalfRows(w.op, totals, codes[row*width:], min(block, stop-row), width)
	}
}

func (l level) foldHalfRows(op Reduction, totals []float32, codes []uint16, rows, stride int) {
	switch op {
	case Sum:
		l.sumHalfRows(totals, totals, codes, rows, stride)
	case SumSquares:
		l.sumSquareHalfRows(totals, totals, codes, rows, stride)
	case Maximum:
		l.maxHalfRows(totals, totals, codes, rows, stride)
	case Minimum:
		l.minHalfRows(totals, totals, codes, rows, stride)
	}
}

func (l level) reduceHalfSegments(op Reduction, dst []float32, codes []uint16, cuts []int, first int) {
	switch op {
	case Sum:
		l.sumHalfSegments(dst, codes, cuts, first)
	case SumSquares:
		l.sumSquareHalfSegments(dst, codes, cuts, first)
	case Maximum:
		l.maxHalfSegments(dst, codes, cuts, first)
	case Minimum:
		l.minHalfSegments(dst, codes, cuts, first)
	}
}

func sumHalfSegmentsGo(dst []float32, src []uint16, cuts []int, first int) {
	decodedSegments(Sum, dst, src, cuts, first)
}

func sumSquareHalfSegmentsGo(dst []float32, src []uint16, cuts []int, first int) {
	decodedSegments(SumSquares, dst, src, cuts, first)
}

func maxHalfSegmentsGo(dst []float32, src []uint16, cuts []int, first int) {
	decodedSegments(Maximum, dst, src, cuts, first)
}

func minHalfSegmentsGo(dst []float32, src []uint16, cuts []int, first int) {
	decodedSegments(Minimum, dst, src, cuts, first)
}

func decodedSegments(op Reduction, dst []float32, codes []uint16, cuts []int, first int) {
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	for j := range dst {
		n := cuts[j+1] - cuts[j]
		values := reserve(&space.a, max(n, foldBlock))[:n]
		levelGo.decodeAllHalves(values, codes[cuts[j]-first:])
		levelGo.reduceSegments(op, dst[j:j+1], values, cuts[j:], cuts[j])
	}
}
