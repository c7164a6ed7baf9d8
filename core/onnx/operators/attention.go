package operators

import (
	"math"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func attentionOperators() []Operator {
	return []Operator{
		{
			Name: "Attention", BuildAll: attention, Limits: "`is_causal` only without past keys or `nonpad_kv_seqlen`",
			Attributes: "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision",
		},
		{Name: "RotaryEmbedding", Attributes: "interleaved num_heads rotary_embedding_dim", Build: rotaryEmbedding},
	}
}

// byHeads is [batch, heads, length, size], from that or from [batch, length, heads · size].
func (c *call) byHeads(x *value, headsAttribute string) *value {
	x.RequireRank("an operand", 3, 4)
	if x.Rank() == 4 {
		return x
	}
	heads := c.needs(headsAttribute).int(headsAttribute, 0)
	require(heads > 0, "its %s must be more than 0", headsAttribute)
	return x.Reshape(x.Shape[0], x.Shape[1], heads, x.Shape[2]/heads).Permute(0, 2, 1, 3)
}

// likeInput undoes byHeads.
func likeInput(x, input *value) *value {
	if input.Rank() == 4 {
		return x
	}
	return x.Permute(0, 2, 1, 3).Reshape(x.Shape[0], x.Shape[2], x.Shape[1]*x.Shape[3])
}

// attention is written out in small ops, which the network joins into one layer where it can.
func attention(c *call) []operand {
	query := c.byHeads(c.in(0), "q_num_heads")
	key, val := c.byHeads(c.in(1), "kv_num_heads"), c.byHeads(c.in(2), "kv_num_heads")
	if c.given(4) {
		key, val = concat([]*value{c.in(4), key}, 2), concat([]*value{c.in(5), val}, 2)
	}
	heads, scale := query.Shape[1], c.float("scale", 1/math.Sqrt(float64(query.Shape[3])))
	stages := []*value{query.MatMul(repeatHeads(key, heads).Transpose()).Times(scale)}
	scores := stages[0]
	mask := c.attentionMask(scores)
	if mask != nil {
		scores = scores.Add(mask)
	}
	stages = append(stages, scores)
	if limit := c.float("softcap", 0); limit > 0 {
		scores = scores.Times(1 / limit).Unary("tanh").Times(limit)
	}
	weights := scores.Cast(format.Type(c.int("softmax_precision", int(scores.Type)))).Softmax("softmax", 3)
	weights = weights.Cast(scores.Type)
	stages = append(stages, scores, weights)
	stage := c.int("qk_matmul_output_mode", 0)
	require(stage >= 0 && stage < len(stages), "its qk_matmul_output_mode must be from 0 to 3")
	return tensors(likeInput(weights.MatMul(repeatHeads(val, heads)), c.in(0)), key, val, stages[stage])
}

// repeatHeads gives each group of query heads its copy of a key's or a value's head.
func repeatHeads(x *value, heads int) *value {
	require(x.Shape[1] > 0 && heads%x.Shape[1] == 0, "%d query heads cannot share the heads of %s", heads, x)
	if x.Shape[1] == heads {
		return x
	}
	grouped := x.Unsqueeze(2)
	return grouped.Broadcast(network.With(grouped.Shape, 2, heads/x.Shape[1])...).Reshape(network.With(x.Shape, 1,
		heads)...)
}

// attentionMask is what is added to the scores, or nil.
func (c *call) attentionMask(scores *value) *value {
	keys, zero, hide := scores.Shape[3], scores.Number(0), scores.Number(math.Inf(-1))
	mask := zero
	if given := c.optional(3); given != nil {
		given.RequireRank("the mask", 1, 4)
		mask = given
		if given.Type == format.Bool {
			mask = given.Select(zero, hide)
		}
		// Since opset 24 a short mask hides the keys that it lacks.
		if last := mask.Rank() - 1; c.Opset >= 24 && mask.Shape[last] > 1 {
			mask = mask.Pad(last, 0, keys-mask.Shape[last], hide)
		}
	}
	if c.given(6) {
		lengths := c.in(6).Cast(format.Int64).Along(0, 4)
		mask = c.net.Iota(keys).Binary("lt", lengths).Select(mask, hide)
	}
	if c.flag("is_causal") {
		// Runtimes differ on where the diagonal then lies.
		require(!c.given(4) && !c.given(6), "is_causal is not supported with past keys or nonpad_kv_seqlen")
		mask = diagonal(scores, "le", 0).Select(mask, hide)
	}
	if mask == zero {
		return nil
	}
	return mask
}

func rotaryEmbedding(c *call) *value {
	x := c.byHeads(c.in(0), "num_heads")
	size, turned := x.Shape[3], c.int("rotary_embedding_dim", 0)
	if turned == 0 {
		turned = size
	}
	require(turned > 0 && turned%2 == 0, "its rotary_embedding_dim must be even")
	half := turned / 2
	table := func(input int) *value {
		t := c.in(input)
		if c.given(3) {
			t.RequireRank("a cache", 2, 2)
			t = t.Gather(0, c.in(3).Wrapped(t.Shape[0]))
		}
		t.RequireRank("a cache", 3, 3)
		return t.Slice(2, 0, half).Unsqueeze(1)
	}
	cos, sin := table(1), table(2)
	first, second, pairs := x.Slice(3, 0, half), x.Slice(3, half, turned), 3
	if c.flag("interleaved") {
		first, second, pairs = x.Strided(3, 0, half, 2), x.Strided(3, 1, half, 2), 4
	}
	rotated := stack([]*value{cos.Mul(first).Sub(sin.Mul(second)), sin.Mul(first).Add(cos.Mul(second))}, pairs)
	rotated = rotated.Reshape(network.With(x.Shape, 3, turned)...)
	return likeInput(network.Concat(3, rotated, x.Slice(3, turned, size)), c.in(0))
}
