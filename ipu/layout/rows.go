package layout

// WalkRows counts, by tile, some rows of the given width that begin at start, start+stride, …
// Rows that lie alike are counted together, so a tile may be visited once for many.
func (l *Layout) WalkRows(start, stride, rows, width int, visit func(tile, count int)) {
	switch col := start % l.cols; {
	case rows == 0 || width == 0:
		return
	case col+width <= l.cols && (rows == 1 || stride == l.cols):
		l.walkRect(Rect{start / l.cols, start/l.cols + rows, col, col + width}, 1, visit)
		return
	case l.Len() == l.cols && stride > 0:
		l.walkFlat(start, stride, rows, width, visit)
		return
	}
	for rows > 0 {
		alike, tile := l.rowsAlike(start, stride, width)
		if alike = min(rows, alike); tile >= 0 {
			visit(tile, alike*width)
		} else {
			l.walkRun(start, width, alike, visit)
		}
		start, rows = start+alike*stride, rows-alike
	}
}

// WalkColumns counts, by tile, some evenly spaced columns of the matrix, in so many rows from that of start.
// The columns must not pass the end of the row.
func (l *Layout) WalkColumns(start, stride, cols, rows int, visit func(tile, count int)) {
	row := start / l.cols
	for i, end := firstAbove(l.rowEnds, row), row+rows; row < end; i++ {
		alike := min(end, l.rowEnds[i]) - row
		l.Walk(row*l.cols+start%l.cols, stride, cols, func(tile, _, count int) { visit(tile, alike*count) })
		row += alike
	}
}

// walkFlat is WalkRows for a layout of one row. A column of a linear matrix meets nearly every tile, so it goes on from the last.
func (l *Layout) walkFlat(start, stride, rows, width int, visit func(tile, count int)) {
	ends, tiles := l.bands[0].colEnds, l.bands[0].tiles
	for j := 0; rows > 0; {
		for leap := 1; ends[j] <= start; leap *= 2 {
			if last := min(j+leap, len(ends)-1); ends[last] > start {
				j += 1 + firstAbove(ends[j+1:last+1], start)
			} else {
				j = last
			}
		}
		alike := 1
		if start+stride+width <= ends[j] {
			alike = min(rows, (ends[j]-start-width)/stride+1)
		}
		for k, at := j, start; at < start+width; k++ {
			end := min(start+width, ends[k])
			visit(tiles[k]+l.moved, alike*(end-at))
			at = end
		}
		start, rows = start+alike*stride, rows-alike
	}
}

// walkRun counts consecutive elements so many times: the rest of a row, whole rows, and the start of one.
func (l *Layout) walkRun(start, count, times int, visit func(tile, count int)) {
	for row, col := start/l.cols, start%l.cols; count > 0; col = 0 {
		r := Rect{row, row + 1, col, min(l.cols, col+count)}
		if col == 0 && count > l.cols {
			r.Row1 = row + count/l.cols
		}
		l.walkRect(r, times, visit)
		row, count = r.Row1, count-r.Len()
	}
}

func (l *Layout) walkRect(r Rect, times int, visit func(tile, count int)) {
	for i, row := firstAbove(l.rowEnds, r.Row0), r.Row0; row < r.Row1; i++ {
		b, rowEnd := l.bands[i], min(r.Row1, l.rowEnds[i])
		for j, col := firstAbove(b.colEnds, r.Col0), r.Col0; col < r.Col1; j++ {
			colEnd := min(r.Col1, b.colEnds[j])
			visit(b.tiles[j]+l.moved, times*(rowEnd-row)*(colEnd-col))
			col = colEnd
		}
		row = rowEnd
	}
}

// rowsAlike is how many rows, from the one at start, are sure to have as many elements on each tile.
// tile is the one that holds all of the first, or -1.
func (l *Layout) rowsAlike(start, stride, width int) (rows, tile int) {
	i, col := firstAbove(l.rowEnds, start/l.cols), start%l.cols
	b, end := l.bands[i], l.rowEnds[i]*l.cols
	j := firstAbove(b.colEnds, col)
	if tile = -1; col+width <= b.colEnds[j] {
		tile = b.tiles[j] + l.moved
	}
	if stride == 0 {
		return 1, tile
	}
	if stride%l.cols != 0 && len(b.tiles) > 1 {
		end = start - col + b.colEnds[j]
	}
	if room := end - start - width; room >= stride {
		return room/stride + 1, tile
	}
	return 1, tile
}
