package sparse

import (
	"cmp"
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/core/sparse/buckets"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Weights is a matrix whose pattern can change without a change to the graph.
type Weights struct {
	plan *plan.Sparse
	key  key.Key // of the plan
	// The buckets, and what steers spilled ones round. transposedMeta is the second set's, if there is one.
	Values, meta, transposedMeta, spill *graph.Tensor
	// Pattern is what the host last wrote to them. It is known without data too.
	Pattern *buckets.Pattern
}

type weightsList []*Weights

// AllWeights lists the graph's sparse matrices, the oldest first.
func AllWeights(g *graph.Graph) []*Weights { return *graph.State[weightsList](g) }

type weightsOptions struct {
	Shape []int `json:"shape" need:"yes"`
	Source
	BlockSize     *int       `json:"blockSize"`
	DType         dtype.Type `json:"dtype"`
	Partials      dtype.Type `json:"partials"`
	MaxDensity    *float64   `json:"maxDensity"`
	Batch         *int       `json:"batch"`
	SharedBuckets *bool      `json:"sharedBuckets"`
}

const sparseExample = `const W = fr.sparse.weights("W", {shape: [2, 3], dense: [[4, 0, 0], [0, 0, 5]]}); `

func weightsDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.sparse.weights", Params: "name, options", Func: newWeights, Example: sparseExample + "W.values",
			Doc: "A sparse matrix, from `dense` data or from `coo` positions, stored in blocks of `blockSize` 1, 4, " +
				"8 or 16. Its split over the tiles and the size of its " +
				"buckets follow from `maxDensity` (the first pattern's) and the expected `batch` (64). " +
				"`sharedBuckets: false` keeps a second set of buckets for the transpose.",
		},
		{
			Name: "SparseWeights.values", Property: true, Func: func(w *Weights) *graph.Tensor { return w.Values },
			Doc:     "The trainable variable: the stored values in bucket order, and the buckets' unused room.",
			Example: sparseExample + "W.values",
		},
		{
			Name: "SparseWeights.shape", Property: true, Func: (*Weights).shape, Doc: "The rows and the columns.",
			Example: sparseExample + "W.shape",
		},
		{
			Name: "SparseWeights.setPattern", Params: "pattern", Func: (*Weights).setPattern,
			Example: sparseExample + "W.setPattern({coo: {rows: [0], cols: [1], values: [7]}})",
			Doc: "Writes another pattern and its values from the host, on every replica, and rebuilds nothing. " +
				"The latest gradient and adamUpdate's moments follow the positions that stay, " +
				"and are zero at new ones.",
		},
		{
			Name: "SparseWeights.toDense", Params: "options?",
			Func: func(w *Weights, o graph.ReplicaOption) host.Value { return w.dense(w.Values, o) },
			Doc:  "The matrix as a nested array.", Example: sparseExample + "W.toDense()",
		},
		{
			Name: "SparseWeights.toCoo", Params: "options?", Func: (*Weights).toCoo,
			Doc:     "The stored elements, zeros among them too, as typed arrays `rows`, `cols` and `values`.",
			Example: sparseExample + "W.toCoo()",
		},
		{
			Name: "SparseWeights.gradDense", Params: "options?",
			Func:    func(w *Weights, o graph.ReplicaOption) host.Value { return w.dense(autodiff.Grad(w.Values), o) },
			Doc:     "The gradient from the latest backward as a nested array, zero off the pattern.",
			Example: sparseExample + "fr.sparse.matMul(W, fr.ones([3, 2])).backward(); W.gradDense()",
		},
	}
}

// layer checks the options. Its MaxDensity is 0 if the first pattern is to decide.
func (o weightsOptions) layer() plan.SparseLayer {
	graph.CheckShape(o.Shape)
	if len(o.Shape) != 2 || slices.Min(o.Shape) < 1 || slices.Max(o.Shape) > math.MaxInt32 {
		fault.New("the shape must be [rows, columns], each from 1 to %d, not %s",
			math.MaxInt32, host.FormatShape(o.Shape)).Throw()
	}
	l := plan.SparseLayer{
		Rows: o.Shape[0], Cols: o.Shape[1], BlockSize: *cmp.Or(o.BlockSize, new(1)),
		Batch: graph.AtLeast("batch", *cmp.Or(o.Batch, new(64)), 1),
		DType: o.DType.Or(dtype.Float32), Partials: o.Partials.Or(dtype.Float32),
		SharedBuckets: *cmp.Or(o.SharedBuckets, new(true)), MaxDensity: *cmp.Or(o.MaxDensity, new(0.0)),
	}
	switch b := l.BlockSize; {
	case !slices.Contains([]int{1, 4, 8, 16}, b):
		fault.New("blockSize must be 1, 4, 8 or 16, not %d", b).Throw()
	case l.Rows%b != 0 || l.Cols%b != 0:
		fault.New("a blockSize of %d does not divide the shape %s", b, host.FormatShape(o.Shape)).
			WithFix("pad the matrix to %s, or use a smaller blockSize", host.FormatShape([]int{
				layout.CeilDiv(l.Rows, b) * b, layout.CeilDiv(l.Cols, b) * b,
			})).Throw()
	case !l.DType.IsFloat():
		fault.New("the dtype must be float32 or float16, not %s", l.DType).Throw()
	case l.Partials != dtype.Float32 && (l.Partials != l.DType || b == 1):
		fault.New("partials can be float32, or float16 for float16 blocks, but not %s for %s with a blockSize of %d",
			l.Partials, l.DType, b).
			WithFix("leave out partials").Throw()
	case o.MaxDensity != nil && !(l.MaxDensity > 0 && l.MaxDensity <= 1):
		fault.New("maxDensity is a share of the elements, above 0 and at most 1, not %v", l.MaxDensity).Throw()
	case l.Batch > math.MaxInt32:
		fault.New("batch can be at most %d, not %d", math.MaxInt32, l.Batch).Throw()
	}
	return l
}

func newWeights(g *graph.Graph, name string, o weightsOptions) *Weights {
	l := o.layer()
	positions, values := o.blocks(l)
	if l.MaxDensity == 0 {
		l.MaxDensity = l.Density(max(len(values), l.BlockSize*l.BlockSize))
	}
	w := &Weights{key: lower.PlanKey(g, "sparse").Int(l.Rows, l.Cols, l.BlockSize, int(l.DType), int(l.Partials),
		int(math.Float64bits(l.MaxDensity)), l.Batch).Bool(l.SharedBuckets)}
	plans := ipu.Memo(g.Graph, w.key, func() []*plan.Sparse { return plan.PlanSparse(lower.Machine(g), l, 1) })
	if len(plans) == 0 {
		fault.New("a 16-bit offset reaches %d rows or columns of blocks, "+
			"and parts of %s that small need more tiles than %d",
			buckets.MaxWord+1, host.FormatShape(o.Shape), g.Tiles.Len()).
			WithFix("use more tiles or a larger blockSize, or make it several matrices").Throw()
	}
	w.plan = plans[0]
	w.declareBuckets(g, name)
	w.setBlocks(positions, values)
	g.Variables.Add(g, "variable", name, w.Values)
	all := graph.State[weightsList](g)
	ipu.Set(g.Graph, all, append(*all, w))
	return w
}

func (w *Weights) declareBuckets(g *graph.Graph, name string) {
	p := w.plan
	declare := func(name string, t dtype.Type, tiles, each int) *graph.Tensor {
		variable := g.DeclareVariable(name, graph.Spec{Shape: []int{tiles * each}, DType: t}, views.Persistent)
		g.Place(variable.View.Variable(), evenShares(tiles, each, p.Tile), reason.Operand("sparse buckets"))
		return variable
	}
	w.Values = declare(name, p.Layer.DType, p.Buckets(), p.ValueRoom())
	w.Values.RequiresGrad = true
	w.meta = declare(name+"/metaInfo", dtype.Uint16, p.Buckets(), p.WordRoom)
	w.spill = declare(name+"/spillInfo", dtype.Uint16, 1, p.SpillWords())
	if p.ProductMethod(true) == buckets.GradA {
		w.transposedMeta = declare(name+"/transposedMetaInfo", dtype.Uint16, p.Buckets(), p.TransposedWordRoom())
	}
}

// evenShares lays out some shares of one length.
func evenShares(shares, each int, tileOf func(share int) int) *layout.Layout {
	return layout.Build(shares*each, func(emit func(tile, count int)) {
		for share := range shares {
			emit(tileOf(share), each)
		}
	})
}

// PatternVariables are those that hold the pattern.
func (w *Weights) PatternVariables() []*graph.Tensor {
	if w.transposedMeta == nil {
		return []*graph.Tensor{w.meta, w.spill}
	}
	return []*graph.Tensor{w.meta, w.spill, w.transposedMeta}
}

func (w *Weights) shape() []int { return []int{w.plan.Layer.Rows, w.plan.Layer.Cols} }

func (w *Weights) liveGraph() *graph.Graph { return w.Values.Token.Require("sparse matrix") }

// dense spreads a tensor in bucket order over the whole matrix.
func (w *Weights) dense(t *graph.Tensor, o graph.ReplicaOption) host.Value {
	g, packed, cols := w.liveGraph(), t.Load(o), w.plan.Layer.Cols
	words := make([]uint32, g.CheckSize(w.shape()))
	w.Pattern.EachElement(func(row, col, index int) { words[row*cols+col] = packed[index] })
	return host.Value{Array: host.FromWords(t.DType(), w.shape(), words)}
}

type storedElements struct {
	Rows   host.Value `json:"rows"`
	Cols   host.Value `json:"cols"`
	Values host.Value `json:"values"`
}

func (w *Weights) toCoo(o graph.ReplicaOption) storedElements {
	packed := w.Values.Load(o)
	var rows, cols []uint32
	w.Pattern.EachElement(func(row, col, _ int) {
		rows = append(rows, uint32(row))
		cols = append(cols, uint32(col))
	})
	typed := func(t dtype.Type, words []uint32) host.Value {
		return host.Value{Array: host.FromWords(t, []int{len(words)}, words), Typed: true}
	}
	return storedElements{
		typed(dtype.Uint32, rows), typed(dtype.Uint32, cols), typed(w.Values.DType(), w.Pattern.Unpack(packed)),
	}
}
