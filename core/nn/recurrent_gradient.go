package nn

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
)

// back takes the gradients of the output and the last states, any of which may be nil, and returns those of the
// operands that are present. It is one loop, which takes the steps in the opposite order. As in poplibs, the
// weights are first copied to the layouts of its products, and each turn adds its share to their gradients.
func (r *recurrence) back(saved savedTurns, ups []*graph.Tensor) (grads []*graph.Tensor) {
	g := r.g
	s := newScan(g, r.x.Shape()[0], !r.Reverse)
	ofOutput, ofStates := ups[0], r.startStates(ups[1:])
	if ofOutput != nil {
		ofOutput = s.arranged(ofOutput)
	}
	weightIh, weightHh := r.WeightIh, s.arranged(r.WeightHh)
	if r.x.OnTape() {
		weightIh = s.arranged(weightIh)
	}
	ofX := s.collectRows(r.x, r.x.Shape()[1:])
	ofWeightIh, ofWeightHh := s.collectSum(r.WeightIh), s.collectSum(r.WeightHh)
	ofBiasIh, ofBiasHh := s.collectSum(r.BiasIh), s.collectSum(r.BiasHh)

	s.run(func() {
		kept := r.restore(s.row(saved.kept))
		if ofOutput != nil {
			ops.UpdateWith(ofStates[0], ops.Adding, s.row(ofOutput))
		}
		restore := g.Stage("gates")
		cell := r.backward(kept, ofStates)
		restore()
		toInput, toHidden := ops.Concat(g, cell.toInput, 1), ops.Concat(g, cell.toHidden, 1)
		ofX.take("input", func() *graph.Tensor { return matMul(toInput, weightIh) })
		ofWeightIh.take("weightIh", func() *graph.Tensor { return weightGradient(toInput, s.row(saved.inputs)) })
		ofWeightHh.take("weightHh", func() *graph.Tensor { return weightGradient(toHidden, kept[0]) })
		ofBiasIh.take("biasIh", func() *graph.Tensor { return ops.SumToShape(toInput, r.BiasIh.Shape()) })
		ofBiasHh.take("biasHh", func() *graph.Tensor { return ops.SumToShape(toHidden, r.BiasHh.Shape()) })
		through := g.Staged("hidden", func() *graph.Tensor { return matMul(toHidden, weightHh) })
		if direct := cell.toStates[0]; direct == nil {
			cell.toStates[0] = through
		} else {
			ops.UpdateWith(direct, ops.Adding, through)
		}
		r.carry(cell.toStates, ofStates)
	})

	all := []*graph.Tensor{ofX.result(), ofWeightIh.result(), ofWeightHh.result(), ofBiasIh.result(), ofBiasHh.result()}
	all = append(all, ofStates...)
	for i, operand := range r.operands() {
		if operand != nil {
			grads = append(grads, all[i])
		}
	}
	return grads
}

// restore moves the values that a turn kept to the tiles of the state.
func (r *recurrence) restore(row *graph.Tensor) []*graph.Tensor {
	defer r.g.Stage("restore")()
	values := r.newStates(row.Shape()[0])
	lower.EmitCopy(r.g, row.View, values.View)
	return unstack(values)
}
