package conv

import (
	"fmt"
	"math"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// The reasons for a convolution's layouts.
var (
	inputKind    = reason.Operand("conv input")
	weightsKind  = reason.Operand("conv weights")
	partialsKind = reason.Partials("conv partials")
	scratchKind  = reason.Partials("conv windows")
	resultKind   = reason.Result("conv result")
)

// pass is one use of a convolution's plan.
type pass struct {
	*lowering
	g     *graph.Graph
	layer *layer
	name  string
}

func (l *layer) planPass(name string, problem plan.Convolution) *pass {
	g := l.g
	k := lower.MovableKey(g, "conv").Int(problem.Groups, problem.Batch, problem.InChannels, problem.OutChannels,
		int(problem.DType), int(problem.Partials), int(math.Float64bits(problem.Proportion)))
	for _, a := range problem.Axes {
		k = k.Int(a.In, a.Out, a.Kernel, a.Stride, a.Dilation, a.Offset, a.Spacing)
	}
	lowered := ipu.MemoFrom(g.Graph, lower.HomeTile(g), k, func() *lowering {
		p := plan.PlanConv(lower.Machine(g), problem, 1)[0]
		// A proportion of 0 only asks for the least.
		if l.boundIsChosen && p.Proportion > 0 && p.TemporaryBytes > p.Bound() {
			g.Session.Warn(fmt.Sprintf("availableMemoryProportion %v allows %d bytes on a tile, "+
				"but the smallest plan for the %s needs up to %d, and is used",
				p.Proportion, p.Bound(), l.describe(name), p.TemporaryBytes))
		}
		return newLowering(k, p)
	})
	return &pass{lowering: lowered, g: g, layer: l, name: name}
}

// sharedLayout makes a layout once for all the uses of the plan.
func (p *pass) sharedLayout(k key.Key, build func() *layout.Layout) *layout.Layout {
	return ipu.MemoFrom(p.g.Graph, lower.HomeTile(p.g), k, build)
}

// layOut readies an operand. A variable that has no layout gets the one that suits the plan.
// variant lists what that layout depends on besides the plan.
func (p *pass) layOut(t *graph.Tensor, kind reason.Reason, suited func() *layout.Layout, variant ...int) {
	if !t.View.IsWhole() {
		t.Use()
		return
	}
	t.UseAs(kind, func() *layout.Layout { return p.sharedLayout(p.key.Text(kind.Label).List(variant), suited) })
}

// emit adds the steps of the pass, and returns its result, a [batch, field…, groups, output channels].
// input is [batch, field…, groups, input channels], and weights [groups, output channels, input channels, kernel…].
func (p *pass) emit(input, weights views.View) views.View {
	defer lower.NotePlan(p.g, p.describe)()
	defer graph.Swap(&p.g.Origin.Role, origin.Product)() // also within an imported model
	// The vertices take several channels at once: those of neighbouring groups, if a group has only one.
	inputVector, weightsVector := 5, 2
	if p.Groups > 1 && p.GroupsAtOnce > 1 {
		inputVector, weightsVector = 4, 0
	}
	input = p.regrouped("input", input, inputKind, inputVector)
	weights = p.regrouped("weights", weights, weightsKind, weightsVector)
	sizes := p.Sizes()
	result := p.g.NewTemporary(p.DType.Widened(), sizes[:plan.ConvResultDims],
		p.sharedLayout(p.key.Text("result"), p.ResultLayout),
		resultKind)
	p.emitSteps(input, weights, result)
	return result
}

// regrouped is an operand as the vertices need it. One that a convolution laid out is grouped as it asked,
// whatever its order on the host, but a gradient needs another dimension innermost. Weights that are a broadcast
// are written out.
func (p *pass) regrouped(role string, view views.View, kind reason.Reason, vector int) views.View {
	v := view.Variable()
	laidOut := v != nil && v.Placement().Reason == kind && p.name == p.layer.ownPass
	if (laidOut || isGrouped(view, vector)) && !view.MayRepeat() {
		return view
	}
	return transposed(p.g, role, view)
}

// distinctPixels sees images with their channels last. If they repeat elements, as a broadcast or a padding does,
// they are written out, since a halo's exchange is counted by boxes that have no element in common.
func distinctPixels(g *graph.Graph, images *graph.Tensor) views.View {
	view := channelsLast(images.View)
	if !view.MayRepeat() {
		return view
	}
	defer g.Stage("write out")()
	written := lower.ResultBeside(g, view.DType, view.Shape, g.NewTensor(view)).View
	lower.EmitCopy(g, view, written)
	return written
}

// isGrouped says whether vertices can load a vector along the given dimension.
func isGrouped(view views.View, dim int) bool {
	innermost := dim
	for _, d := range view.MemoryOrder() {
		if view.Shape[d] > 1 && view.Shape[dim] > 1 {
			innermost = d
		}
	}
	return innermost == dim
}

// transposed copies a view on the tiles that hold it, as if into another order. The layouts say only which
// tile holds an element, so the copy keeps the order that suits the host.
func transposed(g *graph.Graph, role string, view views.View) views.View {
	defer g.Stage("transpose " + role)()
	transposing := lower.Elementwise{
		Name: "Transpose", Loop: cycles.Transpose(view.DType), Exact: true,
		Kernel: func(out, in [][]uint32, _ lower.Position) { copy(out[0], in[0]) },
	}
	return lower.Apply(g, transposing, view.DType, g.NewTensor(view)).View
}
