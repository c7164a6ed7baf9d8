package network

import (
	"math"
	"slices"

	"frepl/core/onnx/format"
)

// hidden is the most that a mask may add to a score that is to get no attention: exp of it is 0 in every float type.
const hidden = -1e4

// recogniseAttention finds softmax(scale · query · keyᵀ + mask) · value.
func recogniseAttention(root *Op, readers map[*Value]int) *Value {
	if root.Name != "matMul" || root.Inputs[0].Rank() < 3 {
		return nil
	}
	settings, value := AttentionSettings{}, root.Inputs[1]
	scores := settings.scoresOf(root.Inputs[0], readers)
	if scores == nil {
		return nil
	}
	product, mask := unmasked(scores)
	product, settings.Scale = unscaled(product)
	if product.madeBy("matMul") == nil || readers[product] != 1 || !slices.Equal(product.Shape, scores.Shape) {
		return nil
	}
	query, queryScale := unscaled(product.maker.Inputs[0])
	keyColumns, keyScale := unscaled(product.maker.Inputs[1])
	settings.Scale *= queryScale * keyScale
	for _, operand := range []*Value{query, keyColumns, value} {
		if operand.Type != value.Type ||
			!slices.Equal(operand.Shape[:operand.Rank()-2], scores.Shape[:scores.Rank()-2]) {
			return nil
		}
	}
	mask = plainMask(mask)
	if isCausal(mask, scores.Shape) {
		mask, settings.Causal = nil, true
	}
	if mask != nil && mask.Type.IsFloat() {
		mask = mask.Cast(value.Type)
	}
	key := keyColumns.Transpose()
	if fewKeys, fewValues := unrepeated(key), unrepeated(value); fewKeys != nil && fewValues != nil &&
		fewKeys.Shape[1] == fewValues.Shape[1] {
		key, value = fewKeys, fewValues
	}
	return Attention(query, key, value, mask, settings)
}

// scoresOf is what the weights are the softmax of, or nil if they are something else or are also needed elsewhere.
func (s *AttentionSettings) scoresOf(weights *Value, readers map[*Value]int) *Value {
	shared := readers[weights] > 1
	if dropout := weights.madeBy("dropout"); dropout != nil {
		s.Dropout, weights = dropout.Settings.(float64), dropout.Inputs[0]
		shared = shared || readers[weights] > 1
	}
	weights = weights.uncast()
	shared = shared || readers[weights] > 1
	// PyTorch gives no attention at all to a row that is wholly masked, and so does fr.nn.attention.
	if guard := weights.madeBy("select"); guard != nil && guard.Inputs[1].Is(0) &&
		guard.Inputs[0].operandOf("isNaN") == guard.Inputs[2] {
		weights = guard.Inputs[2]
		shared = shared || readers[weights] > 2
	}
	if softmax := weights.madeBy("softmax"); softmax != nil && !shared && softmax.Settings == weights.Rank()-1 {
		return softmax.Inputs[0].uncast()
	}
	return nil
}

// unmasked takes a mask off some scores. It is added if it holds floats, and says what to keep if it holds bools.
func unmasked(scores *Value) (plain, mask *Value) {
	for _, pair := range scores.orders("add") {
		if product, _ := unscaled(pair[0]); product.madeBy("matMul") != nil {
			return pair[0], pair[1]
		}
	}
	if choice := scores.madeBy("select"); choice != nil {
		switch {
		case choice.Inputs[2].Is(math.Inf(-1)):
			return choice.Inputs[1], choice.Inputs[0]
		case choice.Inputs[1].Is(math.Inf(-1)):
			return choice.Inputs[2], choice.Inputs[0].Unary("not")
		}
	}
	return scores, nil
}

// unscaled takes all known factors off v.
func unscaled(v *Value) (plain *Value, scale float64) {
	scale = 1
	for {
		inner, factor := v.scaled()
		if inner == nil {
			return v, scale
		}
		v, scale = inner, scale*factor
	}
}

// plainMask undoes an exporter's turning of a bool mask into 0 and −∞, and its repeating of a mask.
func plainMask(mask *Value) *Value {
	if choice := mask.madeBy("select"); choice != nil && choice.Inputs[1].Is(0) && choice.Inputs[2].Is(math.Inf(-1)) {
		mask = choice.Inputs[0]
	}
	if source := mask.operandOf("broadcastTo"); source != nil {
		return source
	}
	return mask
}

// isCausal reports whether a mask is known to hide from each query just the keys that come after it.
func isCausal(mask *Value, scores []int) bool {
	if mask == nil || mask.Known == nil || mask.Rank() < 2 {
		return false
	}
	a, queries, keys := mask.Known, scores[len(scores)-2], scores[len(scores)-1]
	if !slices.Equal(a.Shape[mask.Rank()-2:], []int{queries, keys}) {
		return false
	}
	for i := range a.Words {
		seen, unseen := a.Float(i) == 0, a.Float(i) <= hidden
		if a.Type == format.Bool {
			seen, unseen = !seen, seen
		}
		if later := i%keys > i/keys%queries; later && !unseen || !later && !seen {
			return false
		}
	}
	return true
}

// unrepeated is the [batch, heads, length, size] tensor whose heads v repeats for grouped queries, or nil.
func unrepeated(v *Value) *Value {
	repeated := v.operandOf("reshape")
	grouped := repeated.operandOf("broadcastTo")
	if grouped == nil || v.Rank() != 4 || grouped.Rank() != 5 ||
		!slices.Equal(grouped.Shape, With(repeated.Shape, 2, 1)) ||
		!slices.Equal(v.Shape[2:], grouped.Shape[3:]) || v.Shape[0] != grouped.Shape[0] {
		return nil
	}
	return grouped.Squeeze(2)
}
