package ops

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// mostDirectUsers is poplibs' limit on the tiles that fetch a block from wherever its pieces lie.
// For more, the operand is first copied to the plan's layout, which saves exchange code on all of them.
const mostDirectUsers = 7

// productOperand is one side of a product, seen as [G, rows, columns].
type productOperand struct {
	side     string
	view     views.View
	inner    int  // the dimension of K
	users    int  // the tiles that share a block
	granular bool // it needs no padding
	planned  func() *layout.Layout
}

// plannedLayout makes an operand's layout once for all the uses of the plan.
func (l *matMulLowering) plannedLayout(g *graph.Graph, side string, build func() *layout.Layout) *layout.Layout {
	return ipu.MemoFrom(g.Graph, lower.HomeTile(g), l.key.Text(side), build)
}

// rearrange readies the operands for the matrix unit, which loads its vectors along K. An operand that is stored
// along another dimension is transposed, and one that lies badly is moved, each into a copy in the plan's layout.
//
// As in poplibs, the bound on temporaries counts a transposed copy, but not one that is only moved.
// Where there is no room for the former, each tile is left to transpose what it receives.
func (l *matMulLowering) rearrange(
	g *graph.Graph, a, b views.View, add func(stage string, cs *ipu.ComputeSet),
) (left, right views.View, leftToTiles [2]bool) {
	operands := [2]productOperand{
		{side: "left", view: a, inner: 2, users: l.Tiles.N, planned: l.LeftLayout},
		{side: "right", view: b, inner: 1, users: l.Tiles.M, planned: l.RightLayout},
	}
	operands[0].granular, operands[1].granular = l.Granular()
	copiedBytes := 0
	for i := range operands {
		o := &operands[i]
		transposed := l.K > 1 && !o.view.StoredAlong(o.inner)
		// The slices of K share their exchange code, so they must all lie alike.
		fetchedDirectly := o.users <= mostDirectUsers && l.Series.K == 1
		if o.view.MayRepeat() || !transposed && fetchedDirectly {
			continue
		}
		planned := l.plannedLayout(g, o.side, o.planned)
		if !transposed && lower.LiesAs(g, o.view, planned) {
			continue
		}
		// While the copy is made, a tile also holds the elements as they arrive.
		bytes := planned.Counts().Max() * l.DType.Size()
		if transposed && copiedBytes+bytes+max(bytes, l.TemporaryBytes) > l.Bound() {
			leftToTiles[i] = true
			continue
		}
		copiedBytes += bytes
		o.copyTo(g, planned, transposed, add)
	}
	return operands[0].view, operands[1].view, leftToTiles
}

// copyTo replaces the operand with a copy.
func (o *productOperand) copyTo(
	g *graph.Graph, planned *layout.Layout, transposed bool, add func(stage string, cs *ipu.ComputeSet),
) {
	how, stage := lower.Moving, "rearrange "+o.side
	if transposed {
		how, stage = lower.Transposing, "transpose "+o.side
	}
	if !o.granular {
		how = lower.Reordering
	}
	restore := g.Stage(stage)
	to := g.NewTemporary(o.view.DType, o.view.Shape, planned, reason.Partials("matMul "+o.side+" operand's copy"))
	restore()
	add(stage, lower.Rearrange(g, how, o.view, to))
	o.view = to
}
