package nn

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// AttentionOptions are those of Attention.
type AttentionOptions struct {
	Mask    *graph.Tensor `json:"mask"`
	Causal  bool          `json:"causal"`
	Scale   *float64      `json:"scale"`
	Dropout float64       `json:"dropout"`
	Chunk   *int          `json:"chunk"`
}

func attentionDecls() []api.Decl {
	return []api.Decl{{
		Name: "fr.nn.attention", Params: "q, k, v, options?", Func: Attention,
		Doc: "softmax(`scale` · q · kᵀ + `mask`) · v, for q [… heads, T, D], k [… heads, S, D] and v [… heads, S, E]. " +
			"k and v may have fewer heads, each for a group of q's. `scale` is 1 / √D. " +
			"A bool mask is true where a query may see a key, and `causal` lets query i see keys 0 to i. " +
			"A query that sees none gives zeros. `dropout` drops weights. " +
			"With `chunk`, a loop on the device takes that many queries at a time, and backward makes the scores " +
			"again: the same values in less memory.",
		Example: "const x = fr.arange(6, \"float32\").reshape([3, 2]); fr.nn.attention(x, x, x, {causal: true})",
	}}
}

// Attention is scaled dot-product attention.
func Attention(q, k, v *graph.Tensor, o AttentionOptions) *graph.Tensor {
	g, scale := q.RequireVisible(), checkAttention(q, k, v, o)
	k.Use()
	q, k, v = alignHeads(q, k, v)
	scores := withSize(q.Shape(), -1, sizeOf(k, -2))
	in := attentionInputs{q: g.Staged("scale", func() *graph.Tensor { return ops.Scale(q, scale) }), k: k, v: v}
	if o.Mask != nil {
		requireMask(q, o.Mask, scores)
		in.mask = ops.Reshape(o.Mask, withRank(o.Mask.Shape(), q.Rank()))
	}
	if host.Count(scores) == 0 {
		return ops.Zeros(g, withSize(scores, -1, sizeOf(v, -1)), q.DType()).
			Derive(q, zerosLike(q)).Derive(k, zerosLike(k)).Derive(v, zerosLike(v))
	}

	result := newAttention(in, o).attend(o.Chunk)
	back := func(ups []*graph.Tensor) []*graph.Tensor {
		grads := result.back(ups[0])
		return []*graph.Tensor{grads.q, grads.k, grads.v, grads.mask}[:len(in.list())]
	}
	return g.DeriveJointly([]*graph.Tensor{result.out}, in.list(), back, result.needs...)[0]
}

func zerosLike(t *graph.Tensor) func(*graph.Tensor) *graph.Tensor {
	return func(*graph.Tensor) *graph.Tensor { return ops.Zeros(t.Graph, t.Shape(), t.DType()) }
}

// sizeOf is the size of a dimension that counts from the end.
func sizeOf(t *graph.Tensor, dim int) int { return t.Shape()[t.Rank()+dim] }

// withSize changes the size of a dimension that counts from the end.
func withSize(shape []int, dim, size int) []int {
	shape = slices.Clone(shape)
	shape[len(shape)+dim] = size
	return shape
}

// withRank puts dimensions of size 1 before a shape.
func withRank(shape []int, rank int) []int {
	return append(slices.Repeat([]int{1}, rank-len(shape)), shape...)
}

// attentionMismatch is an error that names the three shapes.
func attentionMismatch(q, k, v *graph.Tensor, problem string) *fault.Error {
	return v.Blame(k.Blame(q.Blame(fault.New("%s is %s, %s is %s and %s is %s, but %s",
		q.Label("q"), host.FormatShape(q.Shape()), k.Label("k"), host.FormatShape(k.Shape()),
		v.Label("v"), host.FormatShape(v.Shape()), problem))))
}

// checkAttention checks all but the leading dimensions and the mask, and returns the scale.
func checkAttention(q, k, v *graph.Tensor, o AttentionOptions) float64 {
	q.RequireFloat()
	for _, t := range []*graph.Tensor{k, v} {
		t.RequireVisible()
		graph.RequireSameDType(q, t)
	}
	const shapes = "q is [… heads, T, D], k is [… heads, S, D] and v is [… heads, S, E]"
	switch {
	case min(q.Rank(), k.Rank(), v.Rank()) < 2:
		attentionMismatch(q, k, v, "each needs at least two dimensions").WithNote(shapes).Throw()
	case sizeOf(q, -1) != sizeOf(k, -1):
		attentionMismatch(q, k, v, "a query and a key must have the same length").WithNote(shapes).Throw()
	case sizeOf(k, -2) != sizeOf(v, -2):
		attentionMismatch(q, k, v, "there must be one value for each key").WithNote(shapes).Throw()
	}
	if !(o.Dropout >= 0 && o.Dropout <= 1) {
		fault.New("dropout is a probability, from 0 to 1, not %v", o.Dropout).Throw()
	}
	if o.Chunk != nil {
		graph.AtLeast("chunk", *o.Chunk, 1)
	}
	if o.Scale != nil {
		graph.RequireFinite("scale", *o.Scale)
		return *o.Scale
	}
	return 1 / math.Sqrt(float64(max(sizeOf(q, -1), 1)))
}

// alignHeads broadcasts the leading dimensions of the three. k and v may be left with fewer heads than q.
func alignHeads(q, k, v *graph.Tensor) (_, _, _ *graph.Tensor) {
	rank := max(q.Rank(), k.Rank(), v.Rank())
	leading := func(t *graph.Tensor) []int { return withRank(t.Shape(), rank)[:rank-2] }
	joint := func(a, b []int) []int {
		shape, problem := graph.JointShape(a, b)
		if problem != nil {
			attentionMismatch(q, k, v, "the dimensions before the last two must be equal or 1").
				WithNote("the heads of k and v, third from last, may also be a divisor of q's").Throw()
		}
		return shape
	}
	forQ, forKeys := leading(q), joint(leading(k), leading(v))
	heads := rank - 3
	if heads >= 0 && forKeys[heads] > 0 && forQ[heads]%forKeys[heads] == 0 {
		batch := slices.Clip(joint(forQ[:heads], forKeys[:heads]))
		forQ, forKeys = append(batch, forQ[heads]), append(batch, forKeys[heads])
	} else {
		forQ = joint(forQ, forKeys)
		forKeys = forQ
	}
	broadcast := func(t *graph.Tensor, leading []int) *graph.Tensor {
		if shape := slices.Concat(leading, t.Shape()[t.Rank()-2:]); !slices.Equal(shape, t.Shape()) {
			return ops.BroadcastTo(t, shape)
		}
		return t
	}
	return broadcast(q, forQ), broadcast(k, forKeys), broadcast(v, forKeys)
}

func requireMask(q, mask *graph.Tensor, scores []int) {
	if mask.DType() != dtype.Bool && mask.DType() != q.DType() {
		mask.Blame(fault.New("%s must be bool or %s, not %s", mask.Label("mask"), q.DType(), mask.DType())).
			WithFix(`astype("bool") suits a mask of ones and zeros, and astype(%q) one that is added to the scores`,
				q.DType()).Throw()
	}
	if joint, problem := graph.JointShape(scores, mask.Shape()); problem != nil || !slices.Equal(joint, scores) {
		err := fault.New("%s is %s, which does not broadcast to the scores' %s",
			mask.Label("mask"), host.FormatShape(mask.Shape()), host.FormatShape(scores))
		if keys := scores[len(scores)-1]; slices.Equal(mask.Shape(), []int{scores[0], keys}) {
			err = err.WithFix("for a mask of each sample's keys, write reshape(%s)",
				host.FormatShape(slices.Concat(scores[:1], withRank([]int{keys}, len(scores)-1))))
		}
		mask.Blame(err).Throw()
	}
	mask.Use()
}
