package kernel

// Decoder fills words with the elements, from start on, of an array that is held in another form.
type Decoder func(words []uint32, start int)

// ReduceDecoded is Reduce of all the rows, for a source that is decoded a few at a time, so that they stay in the cache.
func (t *Tree) ReduceDecoded(p *Pool, dst []float32, decode Decoder) {
	treeWalk{Tree: t, level: host, decode: decode, right: t.width}.reduceAll(p, dst, 0)
}

// read decodes the source's elements from start on.
func (w *treeWalk) read(values []float32, start int) {
	if w.halves != nil {
		w.level.decodeAllHalves(values, w.halves[start-w.firstRow*w.width:])
	} else {
		w.decode(Words(values), start)
	}
}

// decodedRows is the first stage of rows, for a source that must be decoded.
func (w *treeWalk) decodedRows(dst []float32, begin, end int) {
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	cuts, width := w.cuts[0], w.width
	for j, stop := begin, 0; j < end; j = stop {
		for stop = j + 1; stop < end && (cuts[stop+1]-cuts[j])*width <= foldBlock; {
			stop++
		}
		n, totals := (cuts[stop]-cuts[j])*width, dst[(j-begin)*width:]
		if width > 1 && n > foldBlock {
			w.decodedRun(totals, cuts[j], cuts[stop], reserve(&space.a, foldBlock))
			continue
		}
		values := reserve(&space.a, max(n, foldBlock))[:n]
		w.read(values, cuts[j]*width)
		runs := reduction{w.level, w.op, totals, values, cuts[j : stop+1], width, width == 1, cuts[j]}
		runs.part(0, stop-j, w.left, w.right)
	}
}

// decodedRun reduces one long run of rows, a block that fits the buffer at a time.
func (w *treeWalk) decodedRun(totals []float32, first, stop int, buffer []float32) {
	const widest = foldBlock / 4
	for left := w.left; left < w.right; left += widest {
		out := totals[left:min(left+widest, w.right)]
		cols := len(out)
		for row := first; row < stop; row += foldBlock / cols {
			rows := min(foldBlock/cols, stop-row)
			if cols == w.width {
				w.read(buffer[:rows*cols], row*cols)
			}
			for i := 0; cols < w.width && i < rows; i++ {
				w.read(buffer[i*cols:][:cols], (row+i)*w.width+left)
			}
			switch {
			case row == first:
				start := reduction{w.level, w.op, out, buffer, []int{0, rows}, cols, false, 0}
				start.part(0, 1, 0, cols)
			case w.op == SumSquares:
				w.level.sumSquareRows(out, out, buffer, rows, cols)
			default:
				w.level.foldRows(w.op, out, out, buffer, rows, cols)
			}
		}
	}
}
