package ipu

import (
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// AddVariable makes a variable without a layout.
func (g *Graph) AddVariable(name string, t dtype.Type, n int, class views.Class) *views.Variable {
	g.lastVariableID++
	return &views.Variable{ID: g.lastVariableID, Name: name, DType: t, Len: n, Class: class, Origin: g.Origin}
}

// LastVariable is the ID of the newest variable. Body and Group take it, to tell which temporaries are their own.
func (g *Graph) LastVariable() int { return g.lastVariableID }

// Place gives a whole variable its layout.
func (g *Graph) Place(v *views.Variable, l *layout.Layout, why reason.Reason) {
	if v.Class != views.Temporary || v.Mapping.HasLayout() {
		g.beforeRemap(v)
	}
	v.Mapping = views.MappingOf(views.Placement{Layout: l, Reason: why, ChosenAt: g.Origin.Source})
}

// MapToTile puts the elements of a view on one tile.
func (g *Graph) MapToTile(view views.View, tile int) {
	view.EachVariable(g.beforeRemap)
	view.MapToTile(tile, g.Origin.Source)
}

// beforeRemap checks that a variable's layout may change, and makes the change undoable.
func (g *Graph) beforeRemap(v *views.Variable) {
	if v.Usage.InStep {
		fault.New("the layout of %s cannot change, because a step already uses it", v.Name).
			WithNote("it was chosen at %s", v.Placement().ChosenAt).
			WithFix("map it before its first use, or copy it to a new variable").Throw()
	}
	Set(g, &v.Mapping, v.Mapping)
	if !v.AlwaysLive() {
		return
	}
	if v.Mapping.HasLayout() {
		g.outdate(v.Usage.ResidentSince)
	}
	g.addResident(v)
}

// Pin makes a variable always live, as host access does.
func (g *Graph) Pin(v *views.Variable) {
	if !v.AlwaysLive() {
		Set(g, &v.Usage.Pinned, true)
		g.addResident(v)
	}
}

func (g *Graph) addResident(v *views.Variable) {
	g.residents = append(g.residents, v)
	g.revision++
	v.Usage.ResidentSince = g.revision
}

// Residents lists the variables that are always live. One is listed again each time that it is mapped.
func (g *Graph) Residents() []*views.Variable { return g.residents }

// Linear is the linear layout of n elements, with the default grain and minimum where they are negative.
func (g *Graph) Linear(t dtype.Type, n, minimum, grain int, tiles layout.Range) *layout.Layout {
	const minimumBytes = 128
	if minimum < 0 {
		minimum = minimumBytes / t.Size()
	}
	if grain < 0 {
		grain = g.Target.VectorWidth(t)
	}
	return MemoFrom(g, tiles.Begin, key.Of("linear").Int(n, minimum, grain, tiles.Len()), func() *layout.Layout {
		return layout.Linear(n, grain, minimum, tiles)
	})
}

// LayoutOf is the layout of a variable that would lie, element by element, where a view does.
func (g *Graph) LayoutOf(view views.View) *layout.Layout {
	if view.IsWhole() {
		return view.Variable().Layout()
	}
	first := view.Range().Begin
	return MemoFrom(g, first, key.Of("layoutOf").With(view.PlacingFrom(first)), func() *layout.Layout {
		cols := 0
		if rank := len(view.Shape); rank > 0 {
			cols = view.Shape[rank-1]
		}
		if rows, isTranspose := view.TransposeOfWhole(); isTranspose && view.Variable().Layout().Cols() == rows {
			return view.Variable().Layout().Transposed()
		}
		return layout.Compact(view.Len(), cols, view.Stretches)
	})
}

// TileByTile lists a view's elements in the order of the tiles that a layout gives them to.
func (g *Graph) TileByTile(view views.View, l *layout.Layout) views.View {
	order := Memo(g, key.Of("tileByTile").With(l.Form()), func() *views.TileOrder { return views.NewTileOrder(l) })
	return view.InOrder(l.Cols(), order)
}
