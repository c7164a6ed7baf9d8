package network

import "slices"

// normalised is x / √(mean(x²) + epsilon) over the last dimension.
type normalised struct {
	x       *Value
	epsilon float64
	centred bool // x's mean is taken away first
}

// recogniseNorm finds layerNorm and rmsNorm, with or without their scale and bias.
func recogniseNorm(root *Op, _ map[*Value]int) *Value {
	result := root.Outputs[0]
	if result.Rank() == 0 || !result.Type.IsFloat() || root.Name == "astype" {
		return nil
	}
	width := result.Shape[result.Rank()-1:]
	zeros := func() *Value { return result.Number(0).Broadcast(width...) }
	for _, pair := range result.orders("add") {
		if norm, gamma := scaledNormal(pair[0], width); norm.centred && slices.Equal(pair[1].Shape, width) {
			return norm.apply(result, gamma, pair[1])
		}
	}
	if norm, gamma := scaledNormal(result, width); norm.x != nil {
		return norm.apply(result, gamma, zeros())
	}
	if norm := normalOf(result); norm.x != nil {
		return norm.apply(result, result.Number(1).Broadcast(width...), zeros())
	}
	return nil
}

// apply adds the norm. Ours work in float32 by themselves, so the file's casts around it are left out.
func (n normalised) apply(result, gamma, beta *Value) *Value {
	x, settings := n.x, NormSettings{Epsilon: n.epsilon}
	if x.uncast().Type == result.Type {
		x = x.uncast()
	}
	if !slices.Equal(x.Shape, result.Shape) {
		return nil
	}
	if n.centred {
		return x.Norm("layerNorm", settings, gamma, beta).Cast(result.Type)
	}
	return x.Norm("rmsNorm", settings, gamma).Cast(result.Type)
}

func scaledNormal(v *Value, width []int) (norm normalised, gamma *Value) {
	for _, pair := range v.orders("mul") {
		if norm := normalOf(pair[0].uncast()); norm.x != nil && slices.Equal(pair[1].Shape, width) {
			return norm, pair[1]
		}
	}
	return normalised{}, nil
}

func normalOf(v *Value) normalised {
	if quotient := v.madeBy("div"); quotient != nil {
		return normalBy(quotient.Inputs[0], quotient.Inputs[1].operandOf("sqrt"))
	}
	for _, pair := range v.orders("mul") {
		if norm := normalBy(pair[0], pair[1].operandOf("rsqrt")); norm.x != nil {
			return norm
		}
	}
	return normalised{}
}

// normalBy checks that what is under the root is the mean square of the numerator, plus a number.
func normalBy(numerator, underRoot *Value) normalised {
	variance, epsilon := underRoot.withNumber("add")
	squared := squareOf(lastMeanOf(variance))
	if squared == nil || !(epsilon >= 0) {
		return normalised{}
	}
	if x := centredOf(numerator); x != nil && x == centredOf(squared) {
		return normalised{x: x, epsilon: epsilon, centred: true}
	}
	if numerator.uncast() == squared.uncast() {
		return normalised{x: numerator, epsilon: epsilon}
	}
	return normalised{}
}

// lastMeanOf is the tensor whose last dimension v is the mean of, or nil.
func lastMeanOf(v *Value) *Value {
	if mean := v.madeBy("mean"); mean != nil && slices.Equal(mean.Settings.([]int), []int{v.Rank() - 1}) {
		return mean.Inputs[0]
	}
	return nil
}

// centredOf is the x of x − mean(x), or nil.
func centredOf(v *Value) *Value {
	if difference := v.madeBy("sub"); difference != nil && lastMeanOf(difference.Inputs[1]) == difference.Inputs[0] {
		return difference.Inputs[0]
	}
	return nil
}

// recogniseGroupNorm finds what PyTorch's exporters write for it: an instance norm of [batch, groups, rest], then a
// scale and a bias for each channel.
func recogniseGroupNorm(root *Op, _ map[*Value]int) *Value {
	result := root.Outputs[0]
	if root.Name != "add" || root.Inputs[0].madeBy("mul") == nil || result.Rank() < 2 {
		return nil
	}
	scaling := root.Inputs[0].maker
	norm := scaling.Inputs[0].operandOf("reshape").madeBy("groupNorm")
	if norm == nil || norm.Inputs[1] != nil || norm.Inputs[2] != nil {
		return nil
	}
	x, settings := norm.Inputs[0].operandOf("reshape"), norm.Settings.(NormSettings)
	gamma, beta, channels := scaling.Inputs[1], root.Inputs[1], result.Shape[1]
	perChannel := append([]int{channels}, slices.Repeat([]int{1}, result.Rank()-2)...)
	if x == nil || !slices.Equal(x.Shape, result.Shape) || !slices.Equal(scaling.Inputs[0].Shape, x.Shape) ||
		norm.Inputs[0].Shape[0] != x.Shape[0] || channels%settings.Groups != 0 ||
		!slices.Equal(gamma.Shape, perChannel) || !slices.Equal(beta.Shape, perChannel) {
		return nil
	}
	return x.Norm("groupNorm", settings, gamma.Reshape(channels), beta.Reshape(channels))
}

// recogniseConvNorm moves a convolution's bias into the norm that follows it. The pair then makes one pass over the
// convolution's result, as a convolution with a bias does, and all their weights can still be trained and saved.
func recogniseConvNorm(root *Op, readers map[*Value]int) *Value {
	if root.Name != "batchNorm" {
		return nil
	}
	conv := root.Inputs[0].madeBy("conv")
	if conv == nil || conv.Inputs[2] == nil || readers[root.Inputs[0]] != 1 {
		return nil
	}
	x := conv.Inputs[0]
	x.net.Origin = conv.Origin
	unbiased := x.Conv(conv.Inputs[1], nil, conv.Settings.(Window))
	x.net.Origin = root.Origin
	inputs := slices.Concat([]*Value{unbiased}, root.Inputs[1:], conv.Inputs[2:])
	return x.net.add("batchNorm", root.Settings, unbiased.Type, unbiased.Shape, inputs...)
}
