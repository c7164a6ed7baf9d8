package graph

import (
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
)

func blocksMapping(grid []int) *Mapping {
	if len(grid) == 0 {
		fault.New("the grid is empty").WithFix("give the number of blocks along each dimension, such as [4, 4]").Throw()
	}
	blocks := 1.0
	for _, parts := range grid {
		blocks *= float64(AtLeast("the number of blocks", parts, 1))
	}
	return &Mapping{reason.Fixed("blocks"), func(g *Graph, t *Tensor) *layout.Layout {
		if blocks > float64(g.Tiles.Len()) {
			fault.New("a grid of %s has %v blocks, but there are %d tiles",
				host.FormatShape(grid), blocks, g.Tiles.Len()).Throw()
		}
		for d, parts := range grid {
			if d >= t.Rank() || parts > t.Shape()[d] {
				fault.New("%s is %s, which cannot be cut into %s blocks",
					t.Title(), host.FormatShape(t.Shape()), host.FormatShape(grid)).
					WithFix("each number in the grid cuts one dimension, from the first on, " +
						"and can be at most its size").Throw()
			}
		}
		return blocksLayout(t.Shape(), grid, g.Tiles.Begin)
	}}
}

// blocksLayout sees the last dimension that is cut, with all after it, as a matrix's columns.
func blocksLayout(shape, grid []int, firstTile int) *layout.Layout {
	last := len(grid) - 1
	colCuts := layout.Cuts(shape[last], grid[last], 1)
	for i := range colCuts {
		colCuts[i] *= host.Count(shape[last+1:])
	}
	// A band is neighbouring rows that lie in the same row of blocks.
	rowCuts, blockRows := []int{0}, []int{}
	var addBands func(dim, blockRow int)
	addBands = func(dim, blockRow int) {
		cuts := layout.Cuts(shape[dim], grid[dim], 1)
		for part := range grid[dim] {
			size, row := cuts[part+1]-cuts[part], blockRow*grid[dim]+part
			if dim == last-1 {
				rowCuts = append(rowCuts, rowCuts[len(blockRows)]+size)
				blockRows = append(blockRows, row)
				continue
			}
			for range size {
				addBands(dim+1, row)
			}
		}
	}
	if last == 0 {
		rowCuts, blockRows = []int{0, 1}, []int{0}
	} else {
		addBands(0, 0)
	}
	return layout.Grid(rowCuts, colCuts, func(band, col int) int {
		return firstTile + blockRows[band]*grid[last] + col
	})
}
