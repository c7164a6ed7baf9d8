package explorer

import (
	"math/bits"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
)

// grid is one level of zoom: how the chip's tiles are laid out in cells.
type grid struct {
	group         int // tiles in a cell
	across        int // cells in a row
	width, height int // of a cell, in characters
}

const boxWidth, boxHeight = 10, 4

func (g grid) hasBoxes() bool { return g.width == boxWidth }

// rows lists the tiles of each row. Each IPU starts a row.
func (g grid) rows(target profile.Target) (rows []viz.TileRange) {
	for ipu := 0; ipu < target.Tiles; ipu += target.TilesPerIPU {
		end := min(ipu+target.TilesPerIPU, target.Tiles)
		for begin := ipu; begin < end; begin += g.group * g.across {
			rows = append(rows, viz.TileRange{Begin: begin, End: min(begin+g.group*g.across, end)})
		}
	}
	return rows
}

// rowsPerIPU is the rows of cells that one IPU takes.
func (g grid) rowsPerIPU(target profile.Target) int {
	return ceilDiv(target.TilesPerIPU, g.group*g.across)
}

func ipusOf(target profile.Target) int { return ceilDiv(target.Tiles, target.TilesPerIPU) }

// grids lists the levels of zoom for a space, from the whole machine to a box for each tile. The margin is for the
// numbers of the rows. A level is left out if a closer one shows everything too.
func grids(target profile.Target, width, height, margin int) []grid {
	room := max(width-margin, 1)
	boxes := grid{group: 1, across: max(width/boxWidth, 1), width: boxWidth, height: boxHeight}
	if boxes.across > 4 {
		boxes.across -= boxes.across % 4
	}
	levels := slices.Compact([]grid{
		fitted(target.TilesPerIPU, room, max(height/ipusOf(target), 1)),
		fitted(target.TilesPerIPU, room, height),
	})
	if levels[len(levels)-1].group > 1 {
		levels = append(levels, grid{group: 1, across: powerOfTwoBelow(room), width: 1, height: 1})
	}
	levels = append(levels, boxes)
	for i, g := range slices.Backward(levels) {
		if ipusOf(target)*g.rowsPerIPU(target)*g.height <= height {
			return levels[i:]
		}
	}
	return levels
}

// fitted is the finest grid of marks that has room for some tiles. Layouts often repeat at a power of two, which rows
// of such a length show as columns.
func fitted(tiles, width, height int) grid {
	for _, cell := range []int{2, 1} {
		for across := 16; across*cell <= width; across *= 2 {
			if ceilDiv(tiles, across) <= height {
				return grid{group: 1, across: across, width: cell, height: 1}
			}
		}
	}
	group := ceilDiv(tiles, width*height)
	return grid{group: group, across: ceilDiv(ceilDiv(tiles, group), height), width: 1, height: 1}
}

func powerOfTwoBelow(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
