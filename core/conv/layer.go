package conv

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/plan"
	"frepl/ipu/layout"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// layer is the geometry of a convolution, which its three passes share.
type layer struct {
	g *graph.Graph
	// problem is the forward pass. Its input is only the pixels that are read.
	problem plan.Convolution
	// ownPass is the one that makes the op's result. The other two are for its gradients.
	ownPass string
	// The shapes that users see.
	inputShape, outputShape, weightsShape []int
	// inputSteps is above 1 where a kernel of one tap has a stride, and so skips the pixels between.
	inputSteps [window.MaxAxes]int
	// inputField is the spatial sizes of the input, with those pixels.
	inputField [window.MaxAxes]int
	// boundIsChosen says that the user set availableMemoryProportion, and should hear if it cannot be kept.
	boundIsChosen bool
}

func newLayer(x *graph.Tensor, outputShape, weightsShape []int, groups int, axes []window.Axis, o Options) *layer {
	l := &layer{g: x.Graph, inputShape: x.Shape(), outputShape: outputShape, weightsShape: weightsShape}
	l.problem = plan.Convolution{
		Groups: groups, Batch: outputShape[0], InChannels: weightsShape[1], OutChannels: weightsShape[0] / groups,
		Axes: inThreeAxes(mergePointwise(axes), window.Point()), DType: x.DType().Unscaled(),
	}
	planning := lower.Planning(l.g, x.DType(), graph.PlanningOptions{Partials: o.Partials, Proportion: o.Proportion})
	l.problem.Partials, l.problem.Proportion = planning.Partials, planning.Proportion
	l.boundIsChosen = planning.HasProportion
	for d, a := range l.problem.Axes {
		l.inputSteps[d], l.inputField[d] = 1, a.In
		if a.Kernel == 1 && a.Offset == 0 && a.Stride > 1 && a.Out == layout.CeilDiv(a.In, a.Stride) {
			l.inputSteps[d], l.problem.Axes[d] = a.Stride, window.Pointwise(a.Out)
		}
	}
	return l
}

// mergePointwise sees the pixels of a 1 × 1 convolution as one row, which can be split more evenly.
func mergePointwise(axes []window.Axis) []window.Axis {
	pixels := 1
	for _, a := range axes {
		if a != window.Pointwise(a.In) {
			return axes
		}
		pixels *= a.In
	}
	return []window.Axis{window.Pointwise(pixels)}
}

// gradient names the steps of one operand's gradient.
// back is given the layer and the other operand, in the gradient's type.
func (l *layer) gradient(
	operand string, other *graph.Tensor, back func(l *layer, up, other *graph.Tensor) *graph.Tensor,
) func(*graph.Tensor) *graph.Tensor {
	return func(up *graph.Tensor) *graph.Tensor {
		widened := *l
		widened.problem.DType = l.problem.DType.Widened()
		return l.g.Staged(operand, func() *graph.Tensor { return back(&widened, up, ops.Widen(other)) })
	}
}

// input sees x as [batch, field…, groups, channels], without the pixels that are skipped.
func (l *layer) input(x *graph.Tensor) views.View {
	p, field := &l.problem, l.inputField
	view := distinctPixels(l.g, x).Reshape(p.Batch, field[0], field[1], field[2], p.Groups, p.InChannels)
	for d, step := range l.inputSteps {
		view = view.Step(1+d, step)
	}
	return view
}

// output sees y as [batch, field…, groups, channels].
func (l *layer) output(y *graph.Tensor) views.View {
	sizes := l.problem.Sizes()
	return distinctPixels(l.g, y).Reshape(sizes[:plan.ConvResultDims]...)
}

// weights sees w as [groups, output channels, input channels, kernel…].
func (l *layer) weights(w *graph.Tensor) views.View {
	sizes := l.problem.Sizes()
	return w.View.Reshape(sizes[plan.ConvGroups:]...)
}

// zerosIfEmpty is the result of a pass that has nothing to multiply, and otherwise nil.
func (l *layer) zerosIfEmpty(shape []int, a, b *graph.Tensor) *graph.Tensor {
	if a.Len() > 0 && b.Len() > 0 && host.Count(shape) > 0 {
		return nil
	}
	a.Use()
	return ops.Zeros(b.Use(), shape, l.problem.DType.Widened())
}

// forward convolves the input with the weights.
func (l *layer) forward(x, w *graph.Tensor) *graph.Tensor {
	if zeros := l.zerosIfEmpty(l.outputShape, x, w); zeros != nil {
		return zeros
	}
	p := l.planPass(forwardPass, l.problem)
	p.layOut(x, inputKind, func() *layout.Layout { return p.InputLayout(l.inputField, l.inputSteps) },
		slices.Concat(l.inputField[:], l.inputSteps[:])...)
	p.layOut(w, weightsKind, func() *layout.Layout { return p.WeightsLayout(false) }, 0)
	return imagesOf(l.g, p.emit(l.input(x), l.weights(w)), l.outputShape)
}

// backward takes a tensor of the output's shape back to the input's. The channels swap roles, the kernel is
// flipped, and the stride becomes gaps in the pass's input.
func (l *layer) backward(y, w *graph.Tensor) *graph.Tensor {
	if zeros := l.zerosIfEmpty(l.inputShape, y, w); zeros != nil {
		return zeros
	}
	problem := l.problem
	problem.InChannels, problem.OutChannels = problem.OutChannels, problem.InChannels
	var field [window.MaxAxes]int
	for d, axis := range problem.Axes {
		problem.Axes[d], field[d] = axis.Transposed(), axis.Out
	}
	p, unitSteps := l.planPass(backwardPass, problem), [...]int{1, 1, 1}
	p.layOut(y, inputKind, func() *layout.Layout { return p.InputLayout(field, unitSteps) })
	p.layOut(w, weightsKind, func() *layout.Layout { return p.WeightsLayout(true) }, 1)
	x := p.emit(l.output(y), l.weights(w).Permute([]int{0, 2, 1, 3, 4, 5}))
	if l.inputSteps != unitSteps {
		x = l.withSkippedPixels(x)
	}
	return imagesOf(l.g, x, l.inputShape)
}

// withSkippedPixels puts zeros in the places that the forward pass skips.
func (l *layer) withSkippedPixels(x views.View) views.View {
	defer l.g.Stage("spread")()
	p := &pool{g: l.g, batch: l.problem.Batch, channels: l.inputShape[1], dtype: l.problem.DType.Widened()}
	for d, step := range l.inputSteps {
		p.axes[d] = sliding(slide{kernel: 1, stride: step, dilation: 1}, l.inputField[d], l.problem.Axes[d].In,
			undivided)
	}
	return p.emit(sumGradient, x.Reshape(p.outputSizes()...))
}

// weightGradient convolves the input with the output's gradient. The input's channels are the batch of that pass,
// and it sums over the layer's batch.
func (l *layer) weightGradient(x, up *graph.Tensor) *graph.Tensor {
	if zeros := l.zerosIfEmpty(l.weightsShape, x, up); zeros != nil {
		return zeros
	}
	problem := l.problem
	problem.Batch, problem.InChannels = problem.InChannels, problem.Batch
	for d, axis := range problem.Axes {
		problem.Axes[d] = axis.ForWeights()
	}
	x.Use()
	up.Use()
	p := l.planPass(weightsPass, problem)
	result := p.emit(l.input(x).Permute([]int{5, 1, 2, 3, 4, 0}), l.output(up).Permute([]int{4, 5, 0, 1, 2, 3}))
	// The result is [input channels, kernel…, output channels].
	shape := l.weightsShape
	order := []int{len(shape) - 1}
	for d := range len(shape) - 1 {
		order = append(order, d)
	}
	return l.g.NewTensor(result.Reshape(slices.Concat(shape[1:], shape[:1])...).Permute(order))
}
