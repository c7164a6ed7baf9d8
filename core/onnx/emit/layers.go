package emit

import (
	"slices"

	"frepl/core/nn"
	"frepl/core/onnx/network"
	"frepl/core/ops"
	"frepl/ipu/dtype"
)

// layer makes a product, an activation with settings, a norm or attention.
func layer(op *network.Op, in []*tensor) *tensor {
	x := in[0]
	switch op.Name {
	case "linear":
		return nn.Linear(x, in[1], in[2])
	case "matMul":
		product := ops.MatMul(x, in[1], ops.MatMulOptions{})
		if in[2] == nil {
			return product
		}
		return ops.Add(product, in[2])
	case "softmax":
		return ops.Softmax(x, op.Settings.(int))
	case "logSoftmax":
		return ops.LogSoftmax(x, op.Settings.(int))
	case "gelu":
		return nn.Gelu(x, nn.GeluOptions{Approximate: op.Settings.(string)})
	case "leakyRelu":
		return nn.LeakyRelu(x, new(op.Settings.(float64)))
	case "attention":
		s := op.Settings.(network.AttentionSettings)
		return nn.Attention(x, in[1], in[2],
			nn.AttentionOptions{Mask: in[3], Causal: s.Causal, Scale: &s.Scale, Dropout: s.Dropout})
	}
	return norm(op.Name, op.Settings.(network.NormSettings), in)
}

func norm(name string, s network.NormSettings, in []*tensor) *tensor {
	switch name {
	case "layerNorm":
		return nn.LayerNorm(in[0], in[1], in[2], &s.Epsilon)
	case "rmsNorm":
		return nn.RMSNorm(in[0], in[1], &s.Epsilon)
	case "groupNorm":
		return nn.GroupNorm(in[0], s.Groups, in[1], in[2], &s.Epsilon)
	}
	if len(in) > 5 {
		return biasedBatchNorm(in[0], in[1], in[2], in[3], in[4], in[5], s.Epsilon)
	}
	return nn.BatchNorm(in[0], in[1], in[2], in[3], in[4], nn.BatchNormOptions{Eps: &s.Epsilon})
}

// biasedBatchNorm is the norm of x + bias, with the bias taken off the mean instead.
func biasedBatchNorm(x, gamma, beta, mean, variance, bias *tensor, epsilon float64) *tensor {
	wide := func(t *tensor) *tensor { return ops.CastIfNeeded(t, dtype.Float32) }
	shifted := x.Graph.Untaped(func() *tensor { return ops.Sub(wide(mean), wide(bias)) })
	out := nn.BatchNorm(x, gamma, beta, shifted, variance, nn.BatchNormOptions{Eps: &epsilon})
	return out.Derive(bias, func(up *tensor) *tensor {
		total := ops.Flatten(ops.Sum(up, slices.Delete(network.Upto(up.Rank()), 1, 2)))
		scale := ops.Mul(wide(gamma), ops.Rsqrt(ops.Add(wide(variance), shifted.Number(epsilon))))
		return ops.CastIfNeeded(ops.Mul(wide(total), scale), bias.DType())
	}, gamma, variance)
}

func recurrent(op *network.Op, in []*tensor) []*tensor {
	options := nn.RecurrentOptions{
		WeightIh: in[1], WeightHh: in[2], BiasIh: in[3], BiasHh: in[4], H0: in[5], Reverse: op.Settings.(bool),
	}
	if op.Name == "gru" {
		result := nn.GRU(in[0], options)
		return []*tensor{result.Output, result.H}
	}
	result := nn.LSTM(in[0], nn.LSTMOptions{RecurrentOptions: options, C0: in[6]})
	return []*tensor{result.Output, result.H, result.C}
}
