package nn

import (
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// attentionInputs are the operands, or their gradients. q is already scaled, and mask may be nil.
type attentionInputs struct{ q, k, v, mask *graph.Tensor }

// list leaves out the mask, if there is none.
func (in attentionInputs) list() []*graph.Tensor { return present(in.q, in.k, in.v, in.mask) }

// present leaves out the tensors that are nil.
func present(tensors ...*graph.Tensor) []*graph.Tensor {
	return slices.DeleteFunc(tensors, func(t *graph.Tensor) bool { return t == nil })
}

// attention builds the steps of one call, off the tape.
type attention struct {
	attentionInputs
	g       *graph.Graph
	causal  bool
	dropout float64
	// seed decides which weights are dropped. As in poplibs, backward draws the same mask from it, and none is kept.
	seed *graph.Tensor
}

// attended is a result, with its gradient and what that reads.
type attended struct {
	out   *graph.Tensor
	back  func(up *graph.Tensor) attentionInputs
	needs []*graph.Tensor
}

func newAttention(in attentionInputs, o AttentionOptions) *attention {
	g := in.q.Graph
	a := &attention{attentionInputs: in, g: g, causal: o.Causal, dropout: o.Dropout, seed: g.Immediate(0, dtype.Uint32)}
	if a.dropout > 0 {
		a.seed = drawSeed(g)
	}
	return a
}

// attend takes at most chunk queries at a time, unless that is nil.
func (a *attention) attend(chunk *int) attended {
	defer graph.Swap(&a.g.OffTape, true)()
	if chunk != nil && *chunk < sizeOf(a.q, -2) {
		return a.inChunks(*chunk)
	}
	b := queryBlock{a, a.attentionInputs, a.g.Immediate(0, dtype.Uint32)}
	weights := b.weights()
	return attended{
		out:   b.mix(weights),
		back:  func(up *graph.Tensor) attentionInputs { return b.gradients(up, weights) },
		needs: []*graph.Tensor{a.q, a.k, a.v, a.seed, weights},
	}
}

// queryBlock is some neighbouring queries of every head, with their rows of the mask.
type queryBlock struct {
	whole *attention
	attentionInputs
	number *graph.Tensor // how many such blocks come before it
}

// byKeyHeads puts the rows of the heads that share a key head one under the other, so that no key is repeated.
func (b queryBlock) byKeyHeads(t *graph.Tensor) *graph.Tensor {
	leading := b.k.Shape()[:b.k.Rank()-2]
	rows := host.Count(t.Shape()[:t.Rank()-1]) / host.Count(leading)
	return ops.Reshape(t, slices.Concat(leading, []int{rows, sizeOf(t, -1)}))
}

// timesKeys multiplies each head of t by the matrix of its key head.
func (b queryBlock) timesKeys(t, matrices *graph.Tensor) *graph.Tensor {
	return ops.Reshape(matMul(b.byKeyHeads(t), matrices), withSize(t.Shape(), -1, sizeOf(matrices, -1)))
}

// weights is the softmax of the masked scores. It is made in the scores' own memory.
func (b queryBlock) weights() *graph.Tensor {
	g, last := b.whole.g, b.q.Rank()-1
	scores := g.Staged("scores", func() *graph.Tensor { return b.timesKeys(b.q, ops.Transpose(b.k)) })
	b.applyMasks(scores)
	defer g.Stage("softmax")()
	maximum := ops.RowMaximum(scores, last)
	restore := g.Stage("subtract")
	if b.mask != nil {
		// Subtracting −∞ from a row that is all masked would make it NaN.
		_, largest := scores.DType().Range()
		maximum = ops.Max(maximum, maximum.Number(-largest))
	}
	ops.UpdateWith(scores, ops.Subtracting, maximum)
	restore()
	return ops.FinishSoftmax(scores, last)
}

func (b queryBlock) applyMasks(scores *graph.Tensor) {
	defer b.whole.g.Stage("mask")()
	if mask := b.mask; mask != nil {
		if mask.DType() == dtype.Bool {
			mask = ops.Select(mask, scores.Number(0), scores.Number(math.Inf(-1)))
		}
		ops.UpdateWith(scores, ops.Adding, mask)
	}
	if !b.whole.causal {
		return
	}
	t, hidden := scores.DType(), scores.Number(math.Inf(-1)).Word
	lower.Update(scores, lower.Elementwise{
		Name: "CausalMask", Indexed: true, Exact: true, Loop: cycles.Binary(cycles.Add.For(t), t, true, false),
		Kernel: func(out, in [][]uint32, at lower.Position) {
			b.eachRow(out[0], at, in[1][0], func(row []uint32, first scorePlace) {
				kernel.Fill(row[min(max(first.query+1-first.key, 0), len(row)):], hidden)
			})
		},
	}, b.number)
}

// scorePlace is where a score lies among all the call's. head counts through the batch too.
type scorePlace struct{ head, query, key int }

// eachRow cuts a stretch of the scores of the block with the given number at the ends of their rows.
func (b queryBlock) eachRow(scores []uint32, at lower.Position, number uint32, visit func([]uint32, scorePlace)) {
	queries, keys := sizeOf(b.q, -2), sizeOf(b.k, -2)
	for index := at.First; len(scores) > 0; {
		row := index / keys
		first := scorePlace{head: row / queries, query: int(number)*queries + row%queries, key: index % keys}
		n := min(len(scores), keys-first.key)
		visit(scores[:n], first)
		scores, index = scores[n:], index+n
	}
}

// dropped applies dropout to the weights, or to their gradient. The mask depends only on the seed and the place.
func (b queryBlock) dropped(t *graph.Tensor) *graph.Tensor {
	g, p := b.whole.g, b.whole.dropout
	if p == 0 {
		return t
	}
	defer g.Stage("dropout")()
	queries, keys := sizeOf(b.whole.q, -2), sizeOf(b.k, -2)
	return lower.Apply(g, dropoutCodelet(t, func(out, in [][]uint32, at lower.Position) {
		copy(out[0], in[0])
		b.eachRow(out[0], at, in[1][0], func(row []uint32, first scorePlace) {
			drop(row, p, in[2][0], (first.head*queries+first.query)*keys+first.key)
		})
	}), t.DType(), t, b.number, b.whole.seed)
}

// mix is the block's result.
func (b queryBlock) mix(weights *graph.Tensor) *graph.Tensor {
	weights = b.dropped(weights)
	defer b.whole.g.Stage("values")()
	return b.timesKeys(weights, b.v)
}

// gradients has nil for each input that needs none.
func (b queryBlock) gradients(up, weights *graph.Tensor) (grads attentionInputs) {
	g, whole := b.whole.g, b.whole
	overQueries := func(a, rows *graph.Tensor) *graph.Tensor {
		return matMul(ops.Transpose(b.byKeyHeads(a)), b.byKeyHeads(rows))
	}
	if whole.v.OnTape() {
		grads.v = g.Staged("values", func() *graph.Tensor { return overQueries(b.dropped(weights), up) })
	}
	maskNeedsOne := needsGradient(whole.mask)
	if !whole.q.OnTape() && !whole.k.OnTape() && !maskNeedsOne {
		return grads
	}
	ofWeights := g.Staged("weights", func() *graph.Tensor { return b.dropped(b.timesKeys(up, ops.Transpose(b.v))) })
	ofScores := g.Staged("softmax", func() *graph.Tensor {
		return ops.SoftmaxGradient(ofWeights, weights, weights.Rank()-1)
	})
	if whole.q.OnTape() {
		grads.q = g.Staged("queries", func() *graph.Tensor { return b.timesKeys(ofScores, b.k) })
	}
	if whole.k.OnTape() {
		grads.k = g.Staged("keys", func() *graph.Tensor { return overQueries(ofScores, b.q) })
	}
	if maskNeedsOne {
		grads.mask = g.Staged("mask", func() *graph.Tensor { return ops.SumToShape(ofScores, b.mask.Shape()) })
	}
	return grads
}
