package operators

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func lossOperators() []Operator {
	return []Operator{
		{Name: "NegativeLogLikelihoodLoss", Attributes: "ignore_index reduction", Build: func(c *call) *value {
			return c.labelLoss(c.channelled())
		}},
		{Name: "SoftmaxCrossEntropyLoss", Attributes: "ignore_index reduction", BuildAll: func(c *call) []operand {
			logProbabilities := c.channelled().Softmax("logSoftmax", 1)
			return tensors(c.labelLoss(logProbabilities), logProbabilities)
		}},
	}
}

// labelLoss is minus the log-probability of each label, weighted and reduced as the node says.
func (c *call) labelLoss(logProbabilities *value) *value {
	labels := c.in(1).Cast(format.Int64)
	last := logProbabilities.Rank() - 1
	classes := logProbabilities.Shape[1]
	labels.RequireShape("the labels", slices.Delete(slices.Clone(logProbabilities.Shape), 1, 2)...)
	counted := c.net.Scalar(format.Bool, 1)
	if c.Attribute("ignore_index") != nil {
		counted = labels.Compare("ne", float64(c.int("ignore_index", 0)))
	}
	labels = counted.Select(labels, labels.Number(0))
	if labels.Known != nil {
		labels = labels.Wrapped(classes) // for its check: the device checks the others
	}
	zero := logProbabilities.Number(0)
	weights := logProbabilities.Number(1).Broadcast(labels.Shape...)
	if c.given(2) {
		c.in(2).RequireShape("the weights", classes)
		weights = c.in(2).Gather(0, labels)
	}
	picked := logProbabilities.MoveDim(1, last).TakeAlong(labels.Unsqueeze(last)).Squeeze(last)
	losses := counted.Select(picked.Unary("neg").Mul(weights), zero)
	total := func(v *value) *value { return v.Reduce("sum", network.Upto(last)...).Reshape() }
	switch c.choice("reduction", "mean", "sum", "none") {
	case "mean":
		return total(losses).Div(total(counted.Select(weights, zero)))
	case "sum":
		return total(losses)
	}
	return losses
}
