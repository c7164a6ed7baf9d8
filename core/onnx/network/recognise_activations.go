package network

import (
	"math"
	"slices"

	"frepl/core/onnx/format"
)

// recogniseActivation finds SiLU, and both forms of GELU.
func recogniseActivation(root *Op, _ map[*Value]int) *Value {
	result := root.Outputs[0]
	for _, pair := range result.orders("mul") {
		if pair[0].operandOf("sigmoid") == pair[1] {
			return pair[1].Unary("silu")
		}
		// GELU is ½ · x · (1 + curve), multiplied in any order.
		for _, inner := range pair[0].orders("mul") {
			factors := []*Value{pair[1], inner[0], inner[1]}
			for first := range factors {
				half, x, gate := factors[first], factors[(first+1)%3], factors[(first+2)%3]
				if form := geluForm(x, gate); form != "" && half.Is(0.5) && slices.Equal(x.Shape, result.Shape) {
					return x.Gelu(form)
				}
			}
		}
	}
	return nil
}

// geluForm says which of GELU's curves of x the gate is 1 more than, or gives "".
func geluForm(x, gate *Value) string {
	curve, one := gate.withNumber("add")
	if one != 1 {
		return ""
	}
	if inner, factor := curve.operandOf("erf").scaled(); inner == x && near(x.Type, factor, 1/math.Sqrt2) {
		return "none"
	}
	sum, factor := curve.operandOf("tanh").scaled()
	for _, terms := range sum.orders("add") {
		cube, weight := terms[1].scaled()
		if terms[0] == x && isCube(cube, x) && near(x.Type, weight, 0.044715) &&
			near(x.Type, factor, math.Sqrt(2/math.Pi)) {
			return "tanh"
		}
	}
	return ""
}

func isCube(cube, x *Value) bool {
	if power := cube.madeBy("pow"); power != nil {
		return power.Inputs[0] == x && power.Inputs[1].Is(3)
	}
	return slices.ContainsFunc(cube.orders("mul"), func(pair [2]*Value) bool {
		return pair[0] == x && squareOf(pair[1]) == x
	})
}

// squareOf is the tensor that v is the square of, or nil.
func squareOf(v *Value) *Value {
	if product := v.madeBy("mul"); product != nil && product.Inputs[0] == product.Inputs[1] {
		return product.Inputs[0]
	}
	return v.operandOf("square")
}

// near reports whether a constant in the file is the exact one, as its type would round it.
func near(t format.Type, written, exact float64) bool {
	tolerance := 1e-6
	if t.Size() == 2 {
		tolerance = 4e-3
	}
	return math.Abs(written-exact) <= tolerance*exact
}

// recogniseBias joins a product and the bias that is added to it.
func recogniseBias(root *Op, readers map[*Value]int) *Value {
	result := root.Outputs[0]
	for _, pair := range result.orders("add") {
		product, bias := pair[0].maker, pair[1]
		if product == nil || product.Name != "linear" && product.Name != "matMul" || readers[pair[0]] != 1 {
			continue
		}
		x, weight := product.Inputs[0], product.Inputs[1]
		if weight.Rank() == 2 && product.Inputs[2] == nil &&
			slices.Equal(bias.Shape, pair[0].Shape[pair[0].Rank()-1:]) {
			x.net.Origin = product.Origin
			return x.net.add(product.Name, nil, result.Type, result.Shape, x, weight, bias)
		}
	}
	return nil
}
