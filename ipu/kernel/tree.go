package kernel

import "slices"

// Tree is a reduction in stages, each as Reduce does it.
type Tree struct {
	op    Reduction
	cuts  [][]int
	width int
	room  int // for the partials of one stage
}

// NewTree makes a tree whose stage s makes its row j from the rows cuts[s][j]..cuts[s][j+1] of the stage before. No run is empty.
func NewTree(op Reduction, cuts [][]int, width int) *Tree {
	t := &Tree{op: op, cuts: cuts, width: width, room: max(foldBlock/2, width)}
	// Only a sum can tell stages from one run. They still help to share few runs among threads.
	const enoughRuns = 16
	if last := len(cuts) - 1; !op.dependsOnOrder() && last > 0 && len(cuts[last]) > enoughRuns {
		direct := make([]int, len(cuts[last]))
		for j := range direct {
			direct[j] = t.source(last, j)
		}
		t.cuts = [][]int{direct}
	}
	// Lanes need all the partials of a run side by side, and rows only a few.
	for _, stage := range t.cuts[1:] {
		for j := 1; width == 1 && j < len(stage); j++ {
			t.room = max(t.room, stage[j]-stage[j-1])
		}
	}
	t.room = roundUp(t.room, cacheLine/wordBytes)
	return t
}

// Reduce fills dst with the last stage's rows from first on. src starts with the first row that they
// come from. Partials are made a few at a time, just before they are needed, and stay in the cache.
func (t *Tree) Reduce(p *Pool, dst, src []float32, first int) { t.reduce(host, p, dst, src, first) }

func (t *Tree) reduce(l level, p *Pool, dst, src []float32, first int) {
	last := len(t.cuts) - 1
	w := treeWalk{Tree: t, level: l, src: src, firstRow: t.source(last, first), right: t.width}
	w.reduceAll(p, dst, first)
}

func (w treeWalk) reduceAll(p *Pool, dst []float32, first int) {
	last, end := len(w.cuts)-1, first+len(dst)/w.width
	elements := (w.source(last, end) - w.firstRow) * w.width
	if w.decode == nil && elements > max(len(w.src), len(w.halves)) {
		panic("kernel: reduction outside its arrays")
	}
	if work := elements + (end-first)*segmentCost; p.splits(work, reduceGrain) {
		w.runInParallel(p, dst, first, end, work)
	} else {
		w.run(last, dst, first, end)
	}
}

// source is the first row of the input that goes into a stage's row.
func (t *Tree) source(stage, row int) int {
	for _, cuts := range slices.Backward(t.cuts[:stage+1]) {
		row = cuts[row]
	}
	return row
}

// treeWalk computes the columns left..right of a tree.
type treeWalk struct {
	*Tree
	level       level
	src         []float32
	decode      Decoder  // in place of src, if it is not nil
	halves      []uint16 // or these codes are
	firstRow    int      // that src holds
	left, right int
}

func (w treeWalk) runInParallel(p *Pool, dst []float32, first, end, work int) {
	const band = 64
	stage, rows, bands := len(w.cuts)-1, end-first, w.width/band
	switch enough := 2 * p.Threads(); {
	case rows < enough && stage > 0 && w.cuts[stage][end]-w.cuts[stage][first] < foldBlock:
		// The stage before has more rows to share out, and leaves little to do.
		cuts, space := w.cuts[stage][first:end+1], workspaces.Get().(*workspace)
		defer workspaces.Put(space)
		n := (cuts[rows] - cuts[0]) * w.width
		partials := reserve(&space.a, n)[:n]
		earlier := w
		earlier.Tree = &Tree{w.op, w.cuts[:stage], w.width, w.room}
		earlier.reduceAll(p, partials, cuts[0])
		(&Tree{w.op.OfPartials(), w.cuts[stage:], w.width, w.room}).reduce(w.level, p, dst, partials, first)
	case rows < enough && rows < bands:
		// Wide bands stream best, so each thread gets one.
		p.For(bands, max(ceilDiv(reduceGrain*bands, work), bands/p.Threads()), func(_, i, j int) {
			part := w
			if part.left = i * band; j < bands {
				part.right = j * band
			}
			part.run(stage, dst, first, end)
		})
	default:
		p.For(rows, ceilDiv(reduceGrain*rows, work), func(_, i, j int) { w.run(stage, dst[i*w.width:], first+i, first+j) })
	}
}

func (w *treeWalk) run(stage int, dst []float32, begin, end int) {
	if stage == 0 {
		w.rows(stage, dst, begin, end, nil)
		return
	}
	space := workspaces.Get().(*workspace)
	w.rows(stage, dst, begin, end, reserve(&space.b, stage*w.room)[:stage*w.room])
	workspaces.Put(space)
}

// rows computes a stage's rows begin..end. The stages before it have equal shares of scratch.
func (w *treeWalk) rows(stage int, dst []float32, begin, end int, scratch []float32) {
	switch {
	case stage == 0 && w.halves != nil:
		w.halfRows(dst, begin, end)
		return
	case stage == 0 && w.decode != nil:
		w.decodedRows(dst, begin, end)
		return
	}
	cuts, width := w.cuts[stage], w.width
	last := reduction{w.level, w.op, dst, w.src, cuts[begin : end+1], width, width == 1, w.firstRow}
	if stage == 0 {
		last.part(0, end-begin, w.left, w.right)
		return
	}
	last.op = w.op.OfPartials()
	partials, scratch := scratch[:len(scratch)/stage], scratch[len(scratch)/stage:]
	room := len(partials) / width
	for j := begin; j < end; {
		stop := j + 1
		for stop < end && cuts[stop+1]-cuts[j] <= room {
			stop++
		}
		if cuts[stop]-cuts[j] <= room {
			w.rows(stage-1, partials, cuts[j], cuts[stop], scratch)
			last.src, last.firstRow = partials, cuts[j]
			last.part(j-begin, stop-begin, w.left, w.right)
		} else {
			total := dst[(j-begin)*width:]
			w.rows(stage-1, total, cuts[j], cuts[j]+1, scratch)
			total = total[w.left:w.right]
			for row := cuts[j] + 1; row < cuts[stop]; row += room {
				count := min(room, cuts[stop]-row)
				w.rows(stage-1, partials, row, row+count, scratch)
				w.level.foldRows(last.op, total, total, partials[w.left:], count, width)
			}
		}
		j = stop
	}
}
