// Package views has the variables that lie on the tiles, and the views through which steps see them.
//
// A Variable is a flat run of elements with a tile layout. It holds no data: package storage does.
// A View is an immutable array whose elements are elements of variables, like a tensor in Poplar.
// Slicing, reshaping and joining views takes no cycles and no tile memory.
//
// Start with variable.go and view.go. runs.go and planes.go walk a view's elements.
package views

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
)

// Class says how long a variable's memory is kept.
type Class uint8

// The classes of variable.
const (
	Temporary  Class = iota // an op's result: live while steps need it
	Placed                  // the same, but declared and mapped by the user
	Persistent              // always live, and zero at first
	Constant                // always live, and never written
	Remote                  // off the chip
	Code                    // a function's, while it is loaded
)

// Variable is a flat run of elements and the tiles that they lie on.
type Variable struct {
	ID     int // counts up from 1, and is never used again
	Name   string
	DType  dtype.Type
	Len    int
	Shape  []int // as the op that made it shows it; only for display
	Class  Class
	Origin origin.Origin
	// Version counts the writes that have been built, so that a later reader can tell that a value is gone.
	Version int
	Usage   Usage
	Mapping Mapping
}

// Usage is what the programs built so far do with a variable. The graph keeps it up to date.
type Usage struct {
	InStep     bool // a step uses it, so its layout is final
	Pinned     bool // the host reads or writes it
	Recorded   bool // a recorded program, which may run at any time, uses it
	Background bool // a step that runs in the background uses it
	// LastWrite and LastUse are the length of main up to the last child that writes or uses it.
	LastWrite, LastUse int
	// ResidentSince is the graph's revision when it last became always live, or was mapped while it was.
	ResidentSince int
}

// Mapping says which tile has each element: all at once, or piece by piece.
type Mapping struct {
	whole  Placement
	pieces []mappedRun // not yet folded into whole
}

// Placement is a layout, the reason for it and the line that chose it.
type Placement struct {
	*layout.Layout
	Reason   reason.Reason
	ChosenAt fault.Source
}

// mappedRun is some evenly spaced elements that the user put on one tile.
type mappedRun struct {
	start, stride, count, tile int
	at                         fault.Source
}

var byHand = reason.Reason{Kind: reason.KindFixed, Label: "by hand"}

// Placement is the variable's layout. Its Layout is nil until every element has a tile.
func (v *Variable) Placement() Placement {
	if v.Mapping.whole.Layout == nil && len(v.Mapping.pieces) > 0 {
		v.Mapping.fold(v.Len)
	}
	return v.Mapping.whole
}

// Layout is nil until every element has a tile.
func (v *Variable) Layout() *layout.Layout { return v.Placement().Layout }

// PartlyMapped reports whether some elements, but not all, have a tile.
func (v *Variable) PartlyMapped() bool { return v.Layout() == nil && len(v.Mapping.pieces) > 0 }

// AlwaysLive reports whether the variable needs its memory whatever the programs do.
func (v *Variable) AlwaysLive() bool {
	return v.Class == Persistent || v.Class == Constant || v.Usage.Pinned
}

// BytesOn is the memory that the variable takes on one tile.
func (v *Variable) BytesOn(tile int) int { return v.Layout().Counts().At(tile) * v.DType.Size() }

// Whole is all of the variable, as one dimension.
func (v *Variable) Whole() View { return Of(v, []int{v.Len}) }

// MappingOf is the mapping that gives all of a variable one layout.
func MappingOf(p Placement) Mapping { return Mapping{whole: p} }

// HasLayout reports whether a whole layout has been worked out. Unlike Variable.Layout, it does no work.
func (m *Mapping) HasLayout() bool { return m.whole.Layout != nil }

// MapToTile puts the view's elements on one tile. Their variables' other elements stay where they are.
func (v View) MapToTile(tile int, at fault.Source) {
	v.EachVariable(func(variable *Variable) {
		m := &variable.Mapping
		if m.HasLayout() && len(m.pieces) == 0 {
			m.whole.Walk(0, 1, variable.Len, func(tile, start, count int) {
				m.pieces = append(m.pieces, mappedRun{start, 1, count, tile, m.whole.ChosenAt})
			})
		}
		m.whole = Placement{}
		if variable.Len == 0 {
			m.whole = Placement{Layout: layout.OneTile(0, tile), Reason: byHand, ChosenAt: at}
		}
	})
	v.Footprint().Runs(func(variable *Variable, start, stride, count int) {
		variable.Mapping.pieces = append(variable.Mapping.pieces, mappedRun{start, stride, count, tile, at})
	})
}

// fold makes one layout of the pieces, if they cover all n elements.
func (m *Mapping) fold(n int) {
	mapped := 0
	for _, run := range m.pieces {
		mapped += run.count
	}
	if mapped < n {
		return
	}
	const unmapped = -1
	tiles := slices.Repeat([]int32{unmapped}, n)
	for _, run := range m.pieces {
		for i := range run.count {
			tiles[run.start+i*run.stride] = int32(run.tile)
		}
	}
	if slices.Contains(tiles, unmapped) {
		return
	}
	m.whole = Placement{Reason: byHand, ChosenAt: m.pieces[len(m.pieces)-1].at}
	m.whole.Layout = layout.Build(n, func(emit func(tile, count int)) {
		for _, tile := range tiles {
			emit(int(tile), 1)
		}
	})
}
