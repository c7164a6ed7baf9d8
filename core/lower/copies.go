package lower

import (
	"slices"

	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Copies is independent copies, gathered to be made in one step, as Poplar merges them.
// Unless they are joined, no destination may share a variable with a source or with another destination.
type Copies struct {
	from, to []views.View
}

// Add adds a copy between two views of as many elements.
func (c *Copies) Add(from, to views.View) {
	if to.Len() == 0 {
		return
	}
	order := to.MemoryOrder()
	c.from = append(c.from, from.Reshape(to.Shape...).Permute(order))
	c.to = append(c.to, to.Permute(order))
}

// Join makes the copies of each type one copy. They may then share variables, and their number costs nothing.
func (c *Copies) Join() {
	var joined Copies
	for i, first := range c.to {
		isAlike := func(v views.View) bool { return v.DType == first.DType }
		if slices.ContainsFunc(joined.to, isAlike) {
			continue
		}
		var from, to []views.View
		for j := i; j < len(c.to); j++ {
			if isAlike(c.to[j]) {
				from, to = append(from, c.from[j].Flatten()), append(to, c.to[j].Flatten())
			}
		}
		joined.Add(views.Concat(from, 0), views.Concat(to, 0))
	}
	*c = joined
}

// Programs is the one step that makes the copies, or none if there are none.
func (c *Copies) Programs(g *graph.Graph) []*ipu.Program {
	switch len(c.to) {
	case 0:
		return nil
	case 1:
		return []*ipu.Program{CopyProgram(g, c.from[0], c.to[0])}
	}
	identity, works := key.Of("copies"), make([]*layout.Layout, len(c.to))
	span := g.LayoutOf(c.to[0]).Range()
	for i, to := range c.to {
		identity = identity.With(c.from[i].Identity()).With(to.Identity())
		works[i] = g.LayoutOf(to)
		span = span.And(works[i].Range())
	}
	tiles := tilesOf(g, works, span)
	cs := &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{Name: "Copy", CodeBytes: CopyCodeBytes}}, Reads: c.from, Writes: c.to,
		Count: len(tiles), Tiles: span, Plan: key.Of("copies").Bool(c.sourcesOverlap()),
		IsCopy: true, Exact: true, Irregular: c.sourcesOverlap(),
		Vertex: func(i int) ipu.Vertex { return c.vertex(works, tiles[i]) },
		Merged: func(f ipu.Frame) {
			for i, to := range c.to {
				if c.from[i].Shares(to) {
					values := f.Snapshot(c.from[i])
					copy(f.Output(to), values)
					continue
				}
				if f.Share(c.from[i], to) {
					continue
				}
				values := f.Read(c.from[i])
				kernel.Copy(f.Pool(), views.Packed(f.Output(to), to.Shape), values)
			}
		},
	}
	if c.arePlain() {
		cs.Outline = &copiesOutline{from: c.from, works: works, tiles: tiles}
	}
	return []*ipu.Program{g.ExecuteAs(ipu.Copy, identity, cs)}
}

// arePlain reports whether each copy fills a whole variable, from elements that nothing else in the step touches.
func (c *Copies) arePlain() bool {
	isWritten := map[*views.Variable]bool{}
	for _, to := range c.to {
		if !to.IsWhole() {
			return false
		}
		isWritten[to.Variable()] = true
	}
	return !c.sourcesOverlap() && !slices.ContainsFunc(c.from, func(from views.View) bool {
		return from.Variable() == nil || from.MayRepeat() || isWritten[from.Variable()]
	})
}

// copiesOutline prices plain copies without making their vertices.
type copiesOutline struct {
	from  []views.View
	works []*layout.Layout
	tiles []int
}

func (o *copiesOutline) Bare(i int) ipu.Vertex {
	return ipu.Vertex{Tile: o.tiles[i], Cycles: cycles.CopyStart}
}

func (o *copiesOutline) Wiring() key.Key {
	wiring := key.Of("copies")
	for _, work := range o.works {
		wiring = wiring.With(work.KeyFrom(o.tiles[0]))
	}
	return wiring
}

func (o *copiesOutline) Fetch(t *exchange.Traffic) {
	for i, work := range o.works {
		if !o.from[i].LiesAs(work) {
			t.Shares(o.from[i], work.Cols(), work.Tiles(), work.Rects)
		}
	}
}

// sourcesOverlap matters because a field is not the same copy on every tile.
func (c *Copies) sourcesOverlap() (overlap bool) {
	firstIn := map[*views.Variable]int{}
	for i, from := range c.from {
		from.EachVariable(func(v *views.Variable) {
			if first, seen := firstIn[v]; !seen {
				firstIn[v] = i
			} else if first != i {
				overlap = true
			}
		})
	}
	return overlap
}

// tilesOf lists the tiles that hold some of the layouts. All the calls of a function share one list.
func tilesOf(g *graph.Graph, layouts []*layout.Layout, span layout.Range) []int {
	k := key.Of("tilesOf")
	for _, l := range layouts {
		k = k.With(l.Key())
	}
	return ipu.Memo(g.Graph, k, func() (tiles []int) {
		for tile := span.Begin; tile < span.End; tile++ {
			if slices.ContainsFunc(layouts, func(l *layout.Layout) bool { return l.Counts().At(tile) > 0 }) {
				tiles = append(tiles, tile)
			}
		}
		return tiles
	})
}

func (c *Copies) vertex(works []*layout.Layout, tile int) ipu.Vertex {
	v := ipu.Vertex{Tile: tile, Cycles: cycles.CopyStart, Run: copyFields}
	for i, work := range works {
		if work.Counts().At(tile) > 0 {
			v.In = append(v.In, c.from[i].On(work, tile))
			v.Out = append(v.Out, c.to[i].On(work, tile))
		}
	}
	return v
}

func copyFields(c *ipu.VertexCall) {
	for i, out := range c.Out {
		copy(out, c.In[i])
	}
}

// CloneStorage makes a temporary that lies as v does.
func CloneStorage(g *graph.Graph, v *views.Variable) views.View {
	return g.NewTemporary(v.DType, []int{v.Len}, v.Layout(), reason.AsOperand)
}

// Whole is all of a variable, as a vector.
func Whole(v *views.Variable) views.View { return views.Of(v, []int{v.Len}) }
