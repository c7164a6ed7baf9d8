package core

import (
	"cmp"
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/core/plan"
	"frepl/core/sparse"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// SparseWeights is a matrix whose pattern can change without a change to the graph.
type SparseWeights struct {
	plan *plan.Sparse
	key  key.Key // of the plan
	// The buckets, and what steers spilled ones round. transposedMeta is the second set's, if there is one.
	values, meta, transposedMeta, spill *Tensor
	// pattern is what the host last wrote to them. It is known without data too.
	pattern *sparse.Pattern
}

var _ = declareClass[SparseWeights]("SparseWeights", "A sparse matrix in buckets of fixed size, so that its pattern can change without a rebuild.")

type sparseOptions struct {
	Shape []int `json:"shape" need:"yes"`
	SparseSource
	BlockSize     *int       `json:"blockSize"`
	DType         dtype.Type `json:"dtype"`
	Partials      dtype.Type `json:"partials"`
	MaxDensity    *float64   `json:"maxDensity"`
	Batch         *int       `json:"batch"`
	SharedBuckets *bool      `json:"sharedBuckets"`
}

const sparseExample = `const W = fr.sparse.weights("W", {shape: [2, 3], dense: [[4, 0, 0], [0, 0, 5]]}); `

var _ = declare(
	api.Decl{
		Name: "fr.sparse.weights", Params: "name, options", Func: (*Graph).sparseWeights, Example: sparseExample + "W.values",
		Doc: "A sparse matrix, from `dense` data or from `coo` positions, stored in blocks of `blockSize` 1, 4, 8 or 16. Its split over the tiles and the size of its " +
			"buckets follow from `maxDensity` (the first pattern's) and the expected `batch` (64). `sharedBuckets: false` keeps a second set of buckets for the transpose.",
	},
	api.Decl{
		Name: "SparseWeights.values", Property: true, Func: (*SparseWeights).Values,
		Doc: "The trainable variable: the stored values in bucket order, and the buckets' unused room.", Example: sparseExample + "W.values",
	},
	api.Decl{
		Name: "SparseWeights.shape", Property: true, Func: (*SparseWeights).shape, Doc: "The rows and the columns.", Example: sparseExample + "W.shape",
	},
	api.Decl{
		Name: "SparseWeights.setPattern", Params: "pattern", Func: (*SparseWeights).setPattern, Example: sparseExample + "W.setPattern({coo: {rows: [0], cols: [1], values: [7]}})",
		Doc: "Writes another pattern and its values from the host, on every replica, and rebuilds nothing. The latest gradient and adamUpdate's moments follow the positions that stay, and are zero at new ones.",
	},
	api.Decl{
		Name: "SparseWeights.toDense", Params: "options?", Func: func(w *SparseWeights, o replicaOption) host.Value { return w.dense(w.values, o) },
		Doc: "The matrix as a nested array.", Example: sparseExample + "W.toDense()",
	},
	api.Decl{
		Name: "SparseWeights.toCoo", Params: "options?", Func: (*SparseWeights).toCoo,
		Doc: "The stored elements, zeros among them too, as typed arrays `rows`, `cols` and `values`.", Example: sparseExample + "W.toCoo()",
	},
	api.Decl{
		Name: "SparseWeights.gradDense", Params: "options?", Func: func(w *SparseWeights, o replicaOption) host.Value { return w.dense(w.values.grad(), o) },
		Doc: "The gradient from the latest backward as a nested array, zero off the pattern.", Example: sparseExample + "fr.sparse.matMul(W, fr.ones([3, 2])).backward(); W.gradDense()",
	},
)

// layer checks the options. Its MaxDensity is 0 if the first pattern is to decide.
func (o sparseOptions) layer() plan.SparseLayer {
	if checkShape(o.Shape); len(o.Shape) != 2 || slices.Min(o.Shape) < 1 || slices.Max(o.Shape) > math.MaxInt32 {
		fault.New("the shape must be [rows, columns], each from 1 to %d, not %s", math.MaxInt32, show(o.Shape)).Throw()
	}
	l := plan.SparseLayer{
		Rows: o.Shape[0], Cols: o.Shape[1], BlockSize: *cmp.Or(o.BlockSize, new(1)), Batch: atLeast("batch", *cmp.Or(o.Batch, new(64)), 1),
		DType: o.DType.Or(dtype.Float32), Partials: o.Partials.Or(dtype.Float32), SharedBuckets: *cmp.Or(o.SharedBuckets, new(true)), MaxDensity: *cmp.Or(o.MaxDensity, new(0.0)),
	}
	switch b := l.BlockSize; {
	case !slices.Contains([]int{1, 4, 8, 16}, b):
		fault.New("blockSize must be 1, 4, 8 or 16, not %d", b).Throw()
	case l.Rows%b != 0 || l.Cols%b != 0:
		fault.New("a blockSize of %d does not divide the shape %s", b, show(o.Shape)).
			WithFix("pad the matrix to %s, or use a smaller blockSize", show([]int{layout.CeilDiv(l.Rows, b) * b, layout.CeilDiv(l.Cols, b) * b})).Throw()
	case !l.DType.IsFloat():
		fault.New("the dtype must be float32 or float16, not %s", l.DType).Throw()
	case l.Partials != dtype.Float32 && (l.Partials != l.DType || b == 1):
		fault.New("partials can be float32, or float16 for float16 blocks, but not %s for %s with a blockSize of %d", l.Partials, l.DType, b).WithFix("leave out partials").Throw()
	case o.MaxDensity != nil && !(l.MaxDensity > 0 && l.MaxDensity <= 1):
		fault.New("maxDensity is a share of the elements, above 0 and at most 1, not %v", l.MaxDensity).Throw()
	case l.Batch > math.MaxInt32:
		fault.New("batch can be at most %d, not %d", math.MaxInt32, l.Batch).Throw()
	}
	return l
}

func (g *Graph) sparseWeights(name string, o sparseOptions) *SparseWeights {
	l := o.layer()
	positions, values := o.blocks(l)
	if l.MaxDensity == 0 {
		l.MaxDensity = l.Density(max(len(values), l.BlockSize*l.BlockSize))
	}
	w := &SparseWeights{key: g.planKey("sparse").Int(l.Rows, l.Cols, l.BlockSize, int(l.DType), int(l.Partials), int(math.Float64bits(l.MaxDensity)), l.Batch).Bool(l.SharedBuckets)}
	plans := ipu.Memo(g.Graph, w.key, func() []*plan.Sparse { return plan.PlanSparse(g.machine(), l, 1) })
	if len(plans) == 0 {
		fault.New("a 16-bit offset reaches %d rows or columns of blocks, and parts of %s that small need more tiles than %d", sparse.MaxWord+1, show(o.Shape), g.tiles.Len()).
			WithFix("use more tiles or a larger blockSize, or make it several matrices").Throw()
	}
	w.plan = plans[0]
	w.declareBuckets(g, name)
	w.setBlocks(positions, values)
	g.variables.add(g, "variable", name, w.values)
	ipu.Set(g.Graph, &g.sparse, append(g.sparse, w))
	return w
}

func (w *SparseWeights) declareBuckets(g *Graph, name string) {
	p := w.plan
	declare := func(name string, t dtype.Type, tiles, each int) *Tensor {
		variable := g.declareVariable(name, Spec{[]int{tiles * each}, t}, ipu.Persistent)
		g.Place(variable.view.Variable(), evenShares(tiles, each, p.Tile), "sparse buckets")
		return variable
	}
	w.values = declare(name, p.Layer.DType, p.Buckets(), p.ValueRoom())
	w.values.requiresGrad = true
	w.meta = declare(name+"/metaInfo", dtype.Uint16, p.Buckets(), p.WordRoom)
	w.spill = declare(name+"/spillInfo", dtype.Uint16, 1, p.SpillWords())
	if p.ProductMethod(true) == sparse.GradA {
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

// patternVariables are those that hold the pattern.
func (w *SparseWeights) patternVariables() []*Tensor {
	if w.transposedMeta == nil {
		return []*Tensor{w.meta, w.spill}
	}
	return []*Tensor{w.meta, w.spill, w.transposedMeta}
}

// Values is the trainable variable.
func (w *SparseWeights) Values() *Tensor { return w.values }

func (w *SparseWeights) shape() []int { return []int{w.plan.Layer.Rows, w.plan.Layer.Cols} }

func (w *SparseWeights) graph() *Graph { return w.values.made.require("sparse matrix") }

// dense spreads a tensor in bucket order over the whole matrix.
func (w *SparseWeights) dense(t *Tensor, o replicaOption) host.Value {
	g, packed, cols := w.graph(), t.load(o), w.plan.Layer.Cols
	words := make([]uint32, g.checkSize(w.shape()))
	w.pattern.EachElement(func(row, col, index int) { words[row*cols+col] = packed[index] })
	return host.Value{Array: host.FromWords(t.dtype(), w.shape(), words)}
}

type storedElements struct {
	Rows   host.Value `json:"rows"`
	Cols   host.Value `json:"cols"`
	Values host.Value `json:"values"`
}

func (w *SparseWeights) toCoo(o replicaOption) storedElements {
	packed := w.values.load(o)
	var rows, cols []uint32
	w.pattern.EachElement(func(row, col, _ int) { rows, cols = append(rows, uint32(row)), append(cols, uint32(col)) })
	typed := func(t dtype.Type, words []uint32) host.Value {
		return host.Value{Array: host.FromWords(t, []int{len(words)}, words), Typed: true}
	}
	return storedElements{typed(dtype.Uint32, rows), typed(dtype.Uint32, cols), typed(w.values.dtype(), w.pattern.Unpack(packed))}
}
