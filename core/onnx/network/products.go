package network

import (
	"slices"
	"strings"

	"frepl/internal/fault"
)

// MatMul is NumPy's matrix product.
func (v *Value) MatMul(other *Value) *Value {
	requireSameType(v, other)
	if v.Rank() == 0 || other.Rank() == 0 || v.Shape[v.Rank()-1] != other.Shape[max(other.Rank()-2, 0)] {
		fault.New("%s and %s cannot be multiplied: the inner sizes must be equal", v, other).Throw()
	}
	switch {
	case other.Rank() == 1:
		product := v.MatMul(other.Unsqueeze(1))
		return product.Squeeze(product.Rank() - 1)
	case v.Rank() == 1:
		product := v.Unsqueeze(0).MatMul(other)
		return product.Squeeze(product.Rank() - 2)
	case v.Shape[v.Rank()-1] == 1 && v.Known != nil && other.Known != nil:
		return v.Mul(other) // the angles of a rotary embedding, which can then be worked out now
	}
	shape := BroadcastShape(v.Shape[:v.Rank()-2], other.Shape[:other.Rank()-2])
	shape = append(shape, v.Shape[v.Rank()-2], other.Shape[other.Rank()-1])
	// Multiplying by the stored weight itself lets the product choose its layout.
	if weight := other.transposeOf(); weight != nil && weight.Rank() == 2 {
		return v.net.add("linear", nil, v.Type, shape, v, weight, nil)
	}
	return v.net.add("matMul", nil, v.Type, shape, v, other, nil)
}

// Einsum is NumPy's einsum.
func Einsum(equation string, operands []*Value) *Value {
	requireSameType(operands[0], operands...)
	equation = strings.ReplaceAll(equation, " ", "")
	return operands[0].net.add("einsum", equation, operands[0].Type, einsumShape(equation, operands), operands...)
}

func einsumShape(equation string, operands []*Value) []int {
	wrong := fault.New("the equation %q does not fit its %d operands", equation, len(operands))
	left, result, explicit := strings.Cut(strings.ReplaceAll(equation, "...", "."), "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(operands) {
		wrong.Throw()
	}
	sizes := map[byte][]int{'.': nil} // that each letter, or the ellipsis, stands for
	for i, term := range terms {
		rest := operands[i].Shape
		for at, letter := range []byte(term) {
			count := 1
			if letter == '.' {
				count = len(rest) - len(term[at+1:])
			}
			if count < 0 || count > len(rest) {
				wrong.Throw()
			}
			sizes[letter], rest = BroadcastShape(sizes[letter], rest[:count]), rest[count:]
		}
	}
	if !explicit {
		once := slices.DeleteFunc([]byte(left), func(letter byte) bool {
			return letter == '.' || letter == ',' || strings.Count(left, string(letter)) > 1
		})
		slices.Sort(once)
		result = "." + string(once)
	}
	var shape []int
	for _, letter := range []byte(result) {
		shape = append(shape, sizes[letter]...)
	}
	return shape
}

// AttentionSettings are those of fr.nn.attention.
type AttentionSettings struct {
	Scale, Dropout float64
	Causal         bool
}

// Attention is PyTorch's scaled_dot_product_attention. The mask may be nil.
func Attention(query, key, value, mask *Value, settings AttentionSettings) *Value {
	requireSameType(query, key, value)
	shape := With(query.Shape, query.Rank()-1, value.Shape[value.Rank()-1])
	return query.net.add("attention", settings, query.Type, shape, query, key, value, mask)
}

// Recurrence is one direction of an LSTM or a GRU, in PyTorch's order of gates. Only the weights must be given.
type Recurrence struct {
	WeightIh, WeightHh, BiasIh, BiasHh, H0, C0 *Value
	Reverse                                    bool
}

// Recur runs "lstm" or "gru" over v, which is [steps, batch, inputs]. It gives every step's output, then the last
// states.
func (v *Value) Recur(name string, r Recurrence) []*Value {
	inputs := []*Value{v, r.WeightIh, r.WeightHh, r.BiasIh, r.BiasHh, r.H0, r.C0}
	requireSameType(v, inputs...)
	state := []int{v.Shape[1], r.WeightHh.Shape[1]}
	outputs := []*Value{v.net.Input(v.Type, append([]int{v.Shape[0]}, state...)), v.net.Input(v.Type, state)}
	if name == "lstm" {
		outputs = append(outputs, v.net.Input(v.Type, state))
	}
	return v.net.addMany(name, r.Reverse, inputs, outputs...)
}
