package nn

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/ops"
)

// CrossEntropyOptions are those of SoftmaxCrossEntropy.
type CrossEntropyOptions struct {
	IgnoreIndex *int `json:"ignoreIndex"`
}

func lossDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.nn.softmaxCrossEntropy", Params: "logits, labels, options?", Func: SoftmaxCrossEntropy,
		Doc: "The loss of each row of logits against its integer label. It is not reduced. " +
			"A row whose label is `ignoreIndex` has the loss and the gradient 0.",
		Example: `fr.nn.softmaxCrossEntropy(fr.zeros([2, 4]), fr.constant([0, 3], "uint32"))`,
	}}
}

// SoftmaxCrossEntropy is the loss of each row.
func SoftmaxCrossEntropy(logits, labels *graph.Tensor, o CrossEntropyOptions) *graph.Tensor {
	logits.RequireRows()
	labels.RequireIndices("the labels")
	labels.RequireShape("the labels", logits.Shape()[:logits.Rank()-1])
	g := labels.Use()
	logProbabilities := ops.LogSoftmax(logits, -1)
	defer g.Stage("label")()
	lossOf := func(labels *graph.Tensor) *graph.Tensor {
		return ops.Neg(ops.Squeeze(ops.TakeAlong(logProbabilities, ops.ExpandDims(labels, -1)), -1))
	}
	if o.IgnoreIndex == nil || *o.IgnoreIndex < 0 && !labels.DType().IsSigned() {
		return lossOf(labels)
	}
	counts := ops.Ne(labels, labels.Number(float64(*o.IgnoreIndex)))
	return ops.Select(counts, lossOf(ops.Select(counts, labels, labels.Number(0))), logits.Number(0))
}
