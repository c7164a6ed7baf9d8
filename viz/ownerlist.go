package viz

import (
	"fmt"
	"slices"
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// ownedRun is the elements of a vector that one tile holds, from the first.
type ownedRun struct{ tile, first int }

// oneRunEach lists a vector's tiles in the order of its elements. It is nil unless each holds one unbroken run.
func oneRunEach(t profile.Tensor) (runs []ownedRun) {
	count := elements(t.Shape)
	for first := 0; first < count; {
		tile := t.TileOf(first)
		held := t.ElementsOn(tile)
		if len(held) != 1 {
			return nil
		}
		runs = append(runs, ownedRun{tile, first})
		first = held[0].End
	}
	return runs
}

// ownerList draws a vector whose runs are too many or too uneven to draw to scale. Each tile gets a box of one width.
// If there is no room even for those, neighbouring tiles share a box.
func (p *page) ownerList(runs []ownedRun, rows int) {
	margin := len(fmt.Sprintf("from %d ", runs[len(runs)-1].first))
	room := max(p.Width-margin, 1)
	digits := len(strconv.Itoa(slices.MaxFunc(runs, func(a, b ownedRun) int { return a.tile - b.tile }).tile))

	caption, boxWidth, perBox := "owning tiles, in order; not to scale", digits+1, 1
	if len(runs) > rows*(room/boxWidth) {
		boxWidth = 2*digits + 2
		perBox = ceilDiv(len(runs), rows*max(room/boxWidth, 1))
		caption = fmt.Sprintf("owning tiles, %d to a box: the first and the last", perBox)
	}
	perRow := ceilDiv(ceilDiv(len(runs), perBox), rows)
	boxWidth = max(room/perRow, 1)

	p.Add(text.Join(text.Spaces(margin), text.Dim.Line(caption)))
	for row := range slices.Chunk(runs, perRow*perBox) {
		line := text.Dim.Linef("from %d", row[0].first).PadRight(margin)
		for box := range slices.Chunk(row, perBox) {
			label := strconv.Itoa(box[0].tile)
			if len(box) > 1 {
				label += "-" + strconv.Itoa(box[len(box)-1].tile)
			}
			line = append(line, p.ownerCells(ownerRun{box[0].tile / perBox, boxWidth}, label)...)
		}
		p.Add(line)
	}
}
