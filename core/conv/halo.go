package conv

import (
	"slices"

	"frepl/ipu/exchange"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// cell is a stretch of a dimension that the same parts want all of.
type cell struct {
	window.Span
	tiles []int // what each of those parts adds to a tile's number
}

// cellsOf cuts a dimension wherever one of some parts, which may overlap, begins or ends.
func cellsOf(parts []part) []cell {
	var cuts []int
	for _, p := range parts {
		if p.Len() > 0 {
			cuts = append(cuts, p.Begin, p.End)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	cells := make([]cell, max(0, len(cuts)-1))
	for _, p := range parts {
		i, _ := slices.BinarySearch(cuts, p.Begin)
		for ; p.Len() > 0 && cuts[i] < p.End; i++ {
			cells[i].Span = window.Span{Begin: cuts[i], End: cuts[i+1]}
			cells[i].tiles = append(cells[i].tiles, p.tile)
		}
	}
	return slices.DeleteFunc(cells, func(c cell) bool { return c.tiles == nil })
}

// tilesOfParts lists the tile for each choice of one part in each dimension.
func tilesOfParts(first int, dims ...[]part) []int {
	tiles := []int{first}
	for _, parts := range dims {
		var finer []int
		for _, tile := range tiles {
			for _, p := range parts {
				finer = append(finer, tile+p.tile)
			}
		}
		tiles = finer
	}
	return tiles
}

// fetchBoxes brings boxes of a view to the tiles that want them. There is a box for each choice of one part in
// each dimension, and the parts' tiles are counted from each of users. Neighbours' boxes overlap in their halos,
// so the view is cut into cells, and an owner sends each cell once to all the tiles that want it.
func fetchBoxes(t *exchange.Traffic, view views.View, parts [][]part, users []int) {
	cells := make([][]cell, len(parts))
	for d := range parts {
		cells[d] = cellsOf(parts[d])
	}
	box, listeners := make([]window.Span, len(parts)), make([][]int, len(parts))
	var descend func(d int, tiles []int)
	descend = func(d int, tiles []int) {
		if d == len(parts) {
			slices.Sort(tiles)
			t.Multicast(tiles, boxOf(view, box...))
			return
		}
		for _, c := range cells[d] {
			box[d], listeners[d] = c.Span, listeners[d][:0]
			for _, offset := range c.tiles {
				for _, tile := range tiles {
					listeners[d] = append(listeners[d], tile+offset)
				}
			}
			descend(d+1, listeners[d])
		}
	}
	descend(0, users)
}
