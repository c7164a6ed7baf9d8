package nn

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
)

// back takes the gradients of the output and the last states, any of which may be nil. It returns those of the
// operands that are present. A loop goes back through the states. The weights' gradients are then one product each
// over all the steps, as with poplibs' option rnnStepsPerWU, so that their sums keep the partials' precision.
func (r *recurrence) back(kept, output *graph.Tensor, ups []*graph.Tensor) (grads []*graph.Tensor) {
	toInput, toHidden, toStates := r.backwardLoop(kept, ups[0], ups[1:])
	add := func(operand *graph.Tensor, stage string, gradient func() *graph.Tensor) {
		switch {
		case operand == nil:
		case operand.OnTape():
			grads = append(grads, r.g.Staged(stage, gradient))
		default:
			grads = append(grads, nil)
		}
	}
	add(r.x, "input", func() *graph.Tensor { return matMul(toInput, r.WeightIh) })
	add(r.WeightIh, "weightIh", func() *graph.Tensor { return weightGradient(toInput, r.x) })
	add(r.WeightHh, "weightHh", func() *graph.Tensor { return weightGradient(toHidden, r.earlierStates(output)) })
	add(r.BiasIh, "biasIh", func() *graph.Tensor { return ops.SumToShape(toInput, r.BiasIh.Shape()) })
	add(r.BiasHh, "biasHh", func() *graph.Tensor { return ops.SumToShape(toHidden, r.BiasHh.Shape()) })
	for i, first := range r.firsts {
		add(first, "state", func() *graph.Tensor { return toStates[i] })
	}
	return grads
}

// backwardLoop returns the gradients of the two products, as [T, N, gates · H], and of the first states.
func (r *recurrence) backwardLoop(
	kept, ofOutput *graph.Tensor, ofLasts []*graph.Tensor,
) (toInput, toHidden *graph.Tensor, toStates []*graph.Tensor) {
	g, t := r.g, r.x.DType()
	s := newScan(g, r.x.Shape()[0], !r.Reverse)
	toStates = r.startStates(ofLasts)
	if ofOutput != nil {
		ofOutput = s.arranged(ofOutput)
	}
	weights := s.arranged(r.WeightHh)
	units := []int{r.stateShape[0], r.gates * r.stateShape[1]}
	toInput = s.newTable(units, t)
	toHidden = toInput
	if !r.sumsProducts {
		toHidden = s.newTable(units, t)
	}
	s.run(func() {
		row, values := s.row(kept), r.newStates(kept.Shape()[1])
		restore := g.Stage("gates")
		lower.EmitCopy(g, row.View, values.View)
		if ofOutput != nil {
			ops.UpdateWith(toStates[0], ops.Adding, s.row(ofOutput))
		}
		grads := r.backward(unstack(values), toStates)
		restore()
		ofHidden := ops.Concat(g, grads.toHidden, 1)
		s.setRow(toHidden, ofHidden)
		if !r.sumsProducts {
			s.setRow(toInput, ops.Concat(g, grads.toInput, 1))
		}
		through := g.Staged("hidden", func() *graph.Tensor { return matMul(ofHidden, weights) })
		if direct := grads.toStates[0]; direct == nil {
			grads.toStates[0] = through
		} else {
			ops.UpdateWith(direct, ops.Adding, through)
		}
		r.carry(grads.toStates, toStates)
	})
	return toInput, toHidden, toStates
}

// earlierStates is h before each step.
func (r *recurrence) earlierStates(output *graph.Tensor) *graph.Tensor {
	first, steps := r.firsts[0], output.Shape()[0]
	if first == nil {
		first = ops.Zeros(r.g, r.stateShape, output.DType())
	}
	first = ops.ExpandDims(first, 0)
	if r.Reverse {
		return ops.Concat(r.g, []*graph.Tensor{ops.Slice(output, 0, 1, steps), first}, 0)
	}
	return ops.Concat(r.g, []*graph.Tensor{first, ops.Slice(output, 0, 0, steps-1)}, 0)
}
