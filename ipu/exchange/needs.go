package exchange

import (
	"slices"

	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// Access is a view that a tile reads or writes.
type Access struct {
	Tile int
	View views.View
}

// need is the same elements, wanted by some tiles.
type need struct {
	tiles []int // ascending
	view  views.View
}

// needsOf groups the tiles by the view that they read.
func needsOf(reads []Access) []need {
	needs := make([]need, 0, len(reads))
	index := make(map[key.Key]int, len(reads))
	// Most needs have one tile, so their lists start as windows on one array.
	tiles := make([]int, len(reads))
	for at, read := range reads {
		if read.View.Len() == 0 {
			continue
		}
		identity := read.View.Identity()
		if i, known := index[identity]; known {
			needs[i].tiles = append(needs[i].tiles, read.Tile)
			continue
		}
		index[identity] = len(needs)
		tiles[at] = read.Tile
		needs = append(needs, need{tiles[at : at+1 : at+1], read.View})
	}
	for i := range needs {
		slices.Sort(needs[i].tiles)
		needs[i].tiles = slices.Compact(needs[i].tiles)
	}
	return needs
}

// Fetch brings the tiles what they read in one field of their vertices. A tile receives an element once, and its
// owner sends it once however many tiles listen. irregular says that the views may overlap in part.
// Fetch may reorder reads.
func (t *Traffic) Fetch(reads []Access, irregular bool) {
	mayRepeat := func(read Access) bool { return read.View.MayRepeat() }
	if !irregular && !slices.ContainsFunc(reads, mayRepeat) {
		for _, n := range needsOf(reads) {
			t.Multicast(n.tiles, n.view)
		}
		return
	}
	slices.SortStableFunc(reads, func(a, b Access) int { return a.Tile - b.Tile })
	var o overlap
	for i, read := range reads {
		read.View.Planes(o.want)
		if i+1 == len(reads) || reads[i+1].Tile != read.Tile {
			t.bring(&o, read.Tile)
		}
	}
	t.send(&o)
}

// Shares brings each tile some rectangles of a view, seen as a matrix of the given width.
// No two rectangles may overlap.
func (t *Traffic) Shares(view views.View, cols int, tiles []int, rectsOf func(tile int) []layout.Rect) {
	if !view.MayRepeat() {
		for i, tile := range tiles {
			t.multicast(tiles[i:i+1], view.DType.Size(), func(visit func(views.Plane)) {
				view.PlanesOfRects(cols, rectsOf(tile), visit)
			})
		}
		return
	}
	var o overlap
	for _, tile := range tiles {
		view.PlanesOfRects(cols, rectsOf(tile), o.want)
		t.bring(&o, tile)
	}
	t.send(&o)
}

// overlap is a field in which tiles' needs may have elements in common.
type overlap struct {
	mine   views.Spans   // what the next tile wants
	wanted views.Spans   // from other tiles
	abroad []views.Spans // from other IPUs, by the IPU that wants them
}

func (o *overlap) want(p views.Plane) { p.Runs(o.mine.Add) }

// bring counts at the receiver what one tile wants.
func (t *Traffic) bring(o *overlap, tile int) {
	t.round++
	to := &t.tiles[tile]
	for _, s := range o.mine.Merged() {
		size := s.Variable.DType.Size()
		s.Variable.Layout().Walk(s.Begin, 1, s.Len(), func(owner, start, count int) {
			if owner == tile {
				return
			}
			to.received += count * size
			if t.firstMessage(&t.tiles[owner]) {
				to.messages++
				t.reach(owner, tile)
			}
			o.wanted.AddRepeated(s.Variable, start, count)
			if t.tiles[owner].ipu != to.ipu {
				if o.abroad == nil {
					o.abroad = make([]views.Spans, len(t.held))
				}
				o.abroad[to.ipu].AddRepeated(s.Variable, start, count)
				t.crossing += count * size
			}
			if t.transfer != nil {
				t.transfer(s.Variable, owner, tile, count*size)
			}
		})
	}
	o.mine = o.mine[:0]
}

// send counts at the owners what all the tiles wanted.
func (t *Traffic) send(o *overlap) {
	o.wanted.EachOwner(func(owner, bytes int) {
		t.tiles[owner].sent += bytes
		t.tiles[owner].messages++
	})
	for ipu, abroad := range o.abroad {
		abroad.EachOwner(func(owner, bytes int) { t.cross(t.tiles[owner].ipu, ipu, bytes) })
	}
}

// Deliver takes what a tile writes to the owners.
func (t *Traffic) Deliver(write Access) {
	t.round++
	write.View.Planes(func(p views.Plane) { t.scatter(write.Tile, p) })
}

func (t *Traffic) scatter(tile int, p views.Plane) {
	p.Owners(func(owner, count int) {
		if owner == tile {
			return
		}
		from, to := &t.tiles[tile], &t.tiles[owner]
		bytes := count * p.Variable.DType.Size()
		from.sent += bytes
		to.received += bytes
		if t.firstMessage(to) {
			from.messages++
			to.messages++
			t.reach(tile, owner)
		}
		if t.cross(from.ipu, to.ipu, bytes) {
			t.crossing += bytes
		}
		if t.transfer != nil {
			t.transfer(p.Variable, tile, owner, bytes)
		}
	})
}
