package lower

import (
	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Rearrangement is what a copy has to do on each tile, after its exchange.
type Rearrangement uint8

// The rearrangements, from the cheapest.
const (
	Moving      Rearrangement = iota // nothing: the elements arrive in their places
	Transposing                      // make another dimension the innermost, a few vectors at a time
	Reordering                       // move the elements one by one
)

const transposeCodeBytes = 240 // guessed

func (how Rearrangement) codelet(view views.View) (ipu.Codelet, cycles.Loop) {
	c := ipu.Codelet{Name: "Transpose", Variant: view.DType.String(), CodeBytes: transposeCodeBytes}
	if how == Transposing {
		return c, cycles.Transpose(view.DType)
	}
	c.Name = "Reorder"
	return c, cycles.Reorder(view.DType)
}

// rearrangementOf says what it takes to bring a view into the order of another of its shape.
// A transposition needs whole vectors along both dimensions.
func rearrangementOf(g *graph.Graph, from, to views.View) Rearrangement {
	have, want := from.InnermostDim(), to.InnermostDim()
	if have == want || have < 0 || want < 0 || from.MayRepeat() {
		return Moving
	}
	if width := g.Target.VectorWidth(to.DType); to.Shape[have]%width != 0 || to.Shape[want]%width != 0 {
		return Reordering
	}
	return Transposing
}

// inOrderOf is an operand as an element-wise vertex needs it. If it is transposed against the output, a step of its
// own first copies it to the tiles that do the work, which are given for the output's order in memory.
func inOrderOf(g *graph.Graph, operand, out views.View, work *layout.Layout) views.View {
	how := rearrangementOf(g, operand, out)
	if how == Moving {
		return operand
	}
	defer g.Stage("transpose")()
	transposed := g.NewTemporary(operand.DType, operand.Shape, work, reason.AsOperand)
	g.EmitSet(Rearrange(g, how, operand, transposed))
	return transposed
}

// LiesAs reports whether every element of a view is on the tile that a layout gives it.
func LiesAs(g *graph.Graph, view views.View, l *layout.Layout) bool {
	if view.LiesAs(l) {
		return true
	}
	first := l.Range().Begin
	return ipu.Memo(g.Graph, key.Of("liesAs").With(view.PlacingFrom(first)).With(l.Form()), func() bool {
		elsewhere := false
		for _, tile := range l.Tiles() {
			view.PlanesOfRects(l.Cols(), l.Rects(tile), func(p views.Plane) {
				p.Owners(func(owner, _ int) { elsewhere = elsewhere || owner != tile })
			})
			if elsewhere {
				return false
			}
		}
		return true
	})
}
