package nn

import (
	"frepl/core/graph"
	"frepl/core/ops"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
)

// cell is one step of a recurrent layer, without its two products. All its tensors are [N, H], and lie alike.
type cell struct {
	gates int
	// forward takes each gate's share of the products with the input and with h, biases included.
	// It returns the next states, h first, and the values that backward needs, of which the first is the earlier h.
	forward func(fromInput, fromHidden, states []*graph.Tensor) (next, kept []*graph.Tensor)
	// backward takes the gradients of the next states.
	backward func(kept, ups []*graph.Tensor) cellGradients
	// sumsProducts says that the cell only uses the sum of the two products, so that they have one gradient.
	sumsProducts bool
}

type cellGradients struct {
	toInput, toHidden []*graph.Tensor // of the two products, gate by gate
	// toStates is what does not go through the product with h. It has nil for none.
	toStates []*graph.Tensor
}

func sigmoidGradient(up, y *graph.Tensor) *graph.Tensor {
	return gradientCodelet{"SigmoidGrad", kernel.SigmoidGradient, cycles.GateGradient}.apply(up, y)
}

func tanhGradient(up, y *graph.Tensor) *graph.Tensor {
	return gradientCodelet{"TanhGrad", kernel.TanhGradient, cycles.GateGradient}.apply(up, y)
}

func lstmCell() cell {
	return cell{gates: 4, forward: lstmForward, backward: lstmBackward, sumsProducts: true}
}

func lstmForward(fromInput, _, states []*graph.Tensor) (next, kept []*graph.Tensor) {
	input, forget := ops.Sigmoid(fromInput[0]), ops.Sigmoid(fromInput[1])
	candidate, output := ops.Tanh(fromInput[2]), ops.Sigmoid(fromInput[3])
	c := multiplyAdd(forget, states[1], ops.Mul(input, candidate))
	squashed := ops.Tanh(c)
	return []*graph.Tensor{ops.Mul(output, squashed), c},
		[]*graph.Tensor{states[0], states[1], input, forget, candidate, output, squashed}
}

func lstmBackward(kept, ups []*graph.Tensor) cellGradients {
	earlierC, input, forget, candidate, output, squashed := kept[1], kept[2], kept[3], kept[4], kept[5], kept[6]
	ofH := ups[0]
	ofC := ops.Add(ups[1], tanhGradient(ops.Mul(ofH, output), squashed))
	gates := []*graph.Tensor{
		sigmoidGradient(ops.Mul(ofC, candidate), input),
		sigmoidGradient(ops.Mul(ofC, earlierC), forget),
		tanhGradient(ops.Mul(ofC, input), candidate),
		sigmoidGradient(ops.Mul(ofH, squashed), output),
	}
	return cellGradients{toInput: gates, toHidden: gates, toStates: []*graph.Tensor{nil, ops.Mul(ofC, forget)}}
}

func gruCell() cell { return cell{gates: 3, forward: gruForward, backward: gruBackward} }

func gruForward(fromInput, fromHidden, states []*graph.Tensor) (next, kept []*graph.Tensor) {
	reset := ops.Sigmoid(ops.Add(fromInput[0], fromHidden[0]))
	update := ops.Sigmoid(ops.Add(fromInput[1], fromHidden[1]))
	candidate := ops.Tanh(multiplyAdd(reset, fromHidden[2], fromInput[2]))
	h := multiplyAdd(update, ops.Sub(states[0], candidate), candidate)
	return []*graph.Tensor{h}, []*graph.Tensor{states[0], reset, update, candidate, fromHidden[2]}
}

func gruBackward(kept, ups []*graph.Tensor) cellGradients {
	earlierH, reset, update, candidate, remembered := kept[0], kept[1], kept[2], kept[3], kept[4]
	ofH := ups[0]
	direct := ops.Mul(ofH, update)
	ofCandidate := tanhGradient(ops.Sub(ofH, direct), candidate)
	ofReset := sigmoidGradient(ops.Mul(ofCandidate, remembered), reset)
	ofUpdate := sigmoidGradient(ops.Mul(ofH, ops.Sub(earlierH, candidate)), update)
	return cellGradients{
		toInput:  []*graph.Tensor{ofReset, ofUpdate, ofCandidate},
		toHidden: []*graph.Tensor{ofReset, ofUpdate, ops.Mul(ofCandidate, reset)},
		toStates: []*graph.Tensor{direct},
	}
}
