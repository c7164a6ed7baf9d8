package layout

import "slices"

// Stretches lists a layout's elements in row-major order, as so many on such a tile.
type Stretches func(emit func(tile, count int))

// Build makes a layout whose matrix has the given width. Equal rows that follow each other share a band.
func Build(cols int, stretches Stretches) *Layout {
	l := &Layout{cols: max(cols, 1)}
	var row band
	col := 0
	stretches(func(tile, count int) {
		for count > 0 {
			n, rows := min(count, l.cols-col), 1
			if col == 0 && count >= l.cols {
				rows = count / l.cols
			}
			col, count = col+n, count-n*rows
			row.extend(tile, col)
			if col == l.cols {
				l.addRows(row, rows)
				row, col = band{row.colEnds[:0], row.tiles[:0]}, 0
			}
		}
	})
	return l.finish()
}

func (b *band) extend(tile, end int) {
	if last := len(b.tiles) - 1; last >= 0 && b.tiles[last] == tile {
		b.colEnds[last] = end
		return
	}
	b.colEnds, b.tiles = append(roomy(b.colEnds), end), append(roomy(b.tiles), tile)
}

func (l *Layout) addRows(b band, rows int) {
	last := len(l.bands) - 1
	if last >= 0 && slices.Equal(l.bands[last].colEnds, b.colEnds) && slices.Equal(l.bands[last].tiles, b.tiles) {
		l.rowEnds[last] += rows
		return
	}
	if last >= 0 {
		rows += l.rowEnds[last]
	}
	l.rowEnds = append(roomy(l.rowEnds), rows)
	l.bands = append(roomy(l.bands), l.keep(b))
}

// roomy doubles a list that is full. Append grows a long one by only a quarter, and so copies it five times over.
func roomy[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}

// keep copies a band that is being built.
func (l *Layout) keep(b band) *band {
	if last := len(l.bands) - 1; len(b.tiles) > 1 && last >= 0 && slices.Equal(l.bands[last].colEnds, b.colEnds) {
		return &band{l.bands[last].colEnds, slices.Clone(b.tiles)}
	}
	if len(b.tiles) > 1 || len(l.bands) == 0 {
		both := slices.Concat(b.colEnds, b.tiles)
		return &band{both[:len(b.tiles)], both[len(b.tiles):]}
	}
	tile := b.tiles[0]
	if l.whole.At(tile) == 0 {
		l.whole.Add(tile, len(l.bands))
		return &band{[]int{l.cols}, []int{tile}}
	}
	return l.bands[l.whole.At(tile)]
}

// Compact makes a layout of n elements in the smaller of two forms: one row, or rows of the given width.
func Compact(n, cols int, stretches Stretches) *Layout {
	if cols <= 1 || cols >= n {
		return Build(n, stretches)
	}
	return Build(cols, stretches).compacted()
}

// compacted is l, or the same as a single row if that has no more pieces.
func (l *Layout) compacted() *Layout {
	// The single row may have a piece for each row of the matrix, so it is only counted until it has won.
	flatPieces, last, row := 0, -1, 0
	for i, b := range l.bands {
		rows, first, final := l.rowEnds[i]-row, b.tiles[0], b.tiles[len(b.tiles)-1]
		flatPieces += rows * len(b.tiles)
		if first == last {
			flatPieces--
		}
		if first == final {
			flatPieces -= rows - 1
		}
		last, row = final, l.rowEnds[i]
	}
	if l.Pieces() < flatPieces {
		return l
	}
	return l.WithCols(l.Len())
}

// Transposed is the layout of the transposed matrix. It takes time by the piece, not by the row.
func (l *Layout) Transposed() *Layout {
	colCuts := []int{0}
	for _, b := range l.bands {
		colCuts = append(colCuts, b.colEnds...)
	}
	slices.Sort(colCuts)
	colCuts = slices.Compact(colCuts)
	rowCuts := append([]int{0}, l.rowEnds...)
	return Grid(colCuts, rowCuts, func(i, j int) int {
		return l.bands[j].tiles[firstAbove(l.bands[j].colEnds, colCuts[i])] + l.moved
	}).compacted()
}

// WithCols is the same mapping, seen as a matrix of another width.
func (l *Layout) WithCols(cols int) *Layout {
	if cols == l.cols {
		return l
	}
	return Build(cols, l.Stretches)
}

// EachWithCols is Each on WithCols. For a single column it builds nothing.
func (l *Layout) EachWithCols(cols int, visit func(tile int, r Rect)) {
	if cols > 1 {
		l.WithCols(cols).Each(visit)
		return
	}
	owner, r := 0, Rect{Col1: 1}
	l.Stretches(func(tile, count int) {
		if tile != owner && r.Len() > 0 {
			visit(owner, r)
			r.Row0 = r.Row1
		}
		owner, r.Row1 = tile, r.Row1+count
	})
	if r.Len() > 0 {
		visit(owner, r)
	}
}

// Widen gives each element's tile to that many elements in a row.
func (l *Layout) Widen(factor int) *Layout {
	return Build(l.Len()*factor, func(emit func(tile, count int)) {
		l.Stretches(func(tile, count int) { emit(tile, count*factor) })
	})
}

// OneTile puts n elements on one tile.
func OneTile(n, tile int) *Layout {
	return Build(n, func(emit func(tile, count int)) { emit(tile, n) })
}

// Linear is Poplar's linear mapping: even shares of whole grains on the fewest tiles that
// give the smallest largest share, with at least minimum elements on each.
func Linear(n, grain, minimum int, tiles Range) *Layout {
	if n == 0 {
		return OneTile(0, tiles.Begin)
	}
	grains := CeilDiv(n, grain)
	most := CeilDiv(grains, tiles.Len())
	if minimum > 0 {
		most = max(most, CeilDiv(grains, max(1, grains/CeilDiv(minimum, grain))))
	}
	cuts := Cuts(n, CeilDiv(grains, most), grain)
	return Build(n, func(emit func(tile, count int)) {
		for i := range len(cuts) - 1 {
			emit(tiles.Begin+i, cuts[i+1]-cuts[i])
		}
	})
}

// Cuts divides n into even parts of whole grains. Part i is [cuts[i], cuts[i+1]).
func Cuts(n, parts, grain int) []int {
	grains := CeilDiv(n, grain)
	cuts := make([]int, parts+1)
	for i := range cuts {
		cuts[i] = min(n, grain*(i*grains/parts))
	}
	return cuts
}

// Subdivide cuts every part again into even parts, some of which may be empty.
func Subdivide(cuts []int, parts, grain int) []int {
	finer := []int{cuts[0]}
	for i, begin := range cuts[:len(cuts)-1] {
		for _, cut := range Cuts(cuts[i+1]-begin, parts, grain)[1:] {
			finer = append(finer, begin+cut)
		}
	}
	return finer
}

// Grid maps the blocks of a matrix. Empty blocks are allowed.
func Grid(rowCuts, colCuts []int, tileOf func(i, j int) int) *Layout {
	l := &Layout{cols: max(1, colCuts[len(colCuts)-1])}
	var row band
	for i := range len(rowCuts) - 1 {
		if rowCuts[i] == rowCuts[i+1] {
			continue
		}
		row = band{row.colEnds[:0], row.tiles[:0]}
		for j := range len(colCuts) - 1 {
			if colCuts[j] < colCuts[j+1] {
				row.extend(tileOf(i, j), colCuts[j+1])
			}
		}
		if len(row.tiles) > 0 {
			l.addRows(row, rowCuts[i+1]-rowCuts[i])
		}
	}
	return l.finish()
}
