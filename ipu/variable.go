package ipu

import (
	"weak"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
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

// Variable is storage: a flat run of elements and the tiles that they lie on.
type Variable struct {
	ID     int
	Name   string
	DType  dtype.Type
	Len    int
	Shape  []int // as the op that made it shows it; only for views of the graph
	Class  Class
	Origin Origin
	// Version counts the writes that have been built, so that a later reader can tell that a value is gone.
	Version int

	placement  Placement
	handMapped []handMapping // not yet folded into placement
	madeAt     int           // the length of main up to the last step that writes it
	used       bool          // by a step, which fixes the layout
	pinned     bool          // the host reads or writes it
	storage
}

// Placement is a layout, what kind it is and the line that chose it.
type Placement struct {
	*layout.Layout
	Kind     string
	ChosenAt fault.Source
}

type handMapping struct {
	start, stride, count, tile int
	at                         fault.Source
}

// Hold keeps a temporary's host data for as long as someone can look at it.
type Hold struct{ of *Variable }

// smallLen is the size up to which host data is never worth giving back.
const smallLen = 256

// Hold returns the variable's hold. Once nobody has it, main's steps are the data's only readers.
func (v *Variable) Hold() *Hold {
	if v.Class != Temporary || v.Len <= smallLen {
		return nil
	}
	hold := v.hold.Value()
	if hold == nil {
		hold = &Hold{v}
		v.hold = weak.Make(hold)
	}
	return hold
}

// Placement is the variable's layout. Its Layout is nil until every element has a tile.
func (v *Variable) Placement() Placement {
	if v.placement.Layout == nil && len(v.handMapped) > 0 {
		v.foldHandMappings()
	}
	return v.placement
}

// Layout is nil until every element has a tile.
func (v *Variable) Layout() *layout.Layout { return v.Placement().Layout }

// PartlyMapped reports whether some elements, but not all, have a tile.
func (v *Variable) PartlyMapped() bool { return v.Layout() == nil && len(v.handMapped) > 0 }

// alwaysLive reports whether the variable needs its memory whatever the programs do.
func (v *Variable) alwaysLive() bool {
	return v.Class == Persistent || v.Class == Constant || v.pinned
}

func (v *Variable) foldHandMappings() {
	mapped := 0
	for _, m := range v.handMapped {
		mapped += m.count
	}
	if mapped < v.Len {
		return
	}
	tilesFromOne := make([]int32, v.Len)
	for _, m := range v.handMapped {
		for i := range m.count {
			tilesFromOne[m.start+i*m.stride] = int32(m.tile + 1)
		}
	}
	for _, tile := range tilesFromOne {
		if tile == 0 {
			return
		}
	}
	v.placement = Placement{Kind: "by hand", ChosenAt: v.handMapped[len(v.handMapped)-1].at}
	v.placement.Layout = layout.Build(v.Len, func(emit func(tile, count int)) {
		for _, tile := range tilesFromOne {
			emit(int(tile-1), 1)
		}
	})
}

// AddVariable makes a variable without a layout.
func (g *Graph) AddVariable(name string, t dtype.Type, n int, class Class) *Variable {
	g.lastVariableID++
	v := &Variable{ID: g.lastVariableID, Name: name, DType: t, Len: n, Class: class, Origin: g.Origin}
	v.madeIn = g.cell
	if n > smallLen {
		g.OnUndo(func() { v.dropped = true })
	}
	return v
}

// Place gives a whole variable its layout.
func (g *Graph) Place(v *Variable, l *layout.Layout, kind string) {
	if v.Class != Temporary || v.placement.Layout != nil {
		g.remap(v)
	}
	v.placement, v.handMapped = Placement{l, kind, g.Origin.Source}, nil
}

// MapToTile puts the elements of a view on one tile.
func (g *Graph) MapToTile(view View, tile int) {
	view.EachVariable(func(v *Variable) {
		g.remap(v)
		if old := v.placement; old.Layout != nil && len(v.handMapped) == 0 {
			old.Walk(0, 1, v.Len, func(tile, start, count int) {
				v.handMapped = append(v.handMapped, handMapping{start, 1, count, tile, old.ChosenAt})
			})
		}
		v.placement = Placement{}
		if v.Len == 0 {
			v.placement = Placement{layout.OneTile(0, tile), "by hand", g.Origin.Source}
		}
	})
	view.Footprint().Runs(func(v *Variable, start, stride, count int) {
		v.handMapped = append(v.handMapped, handMapping{start, stride, count, tile, g.Origin.Source})
	})
}

// remap prepares for a change of v's layout.
func (g *Graph) remap(v *Variable) {
	if v.used {
		fault.New("the layout of %s cannot change, because a step already uses it", v.Name).
			WithNote("it was chosen at %s", v.Placement().ChosenAt).
			WithFix("map it before its first use, or copy it to a new variable").Throw()
	}
	placement, handMapped := v.placement, v.handMapped
	g.OnUndo(func() { v.placement, v.handMapped = placement, handMapped })
	if g.memory != nil && g.memory.counted[v] {
		g.memory = nil
	}
	g.noteResident(v)
}

// Pin makes a variable always live, as host access does.
func (g *Graph) Pin(v *Variable) {
	if v.alwaysLive() {
		return
	}
	v.pinned = true
	g.OnUndo(func() { v.pinned = false })
	g.noteResident(v)
}

func (g *Graph) noteResident(v *Variable) {
	if v.alwaysLive() {
		g.residents = append(g.residents, v)
		g.revision++
	}
}
