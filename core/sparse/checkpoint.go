package sparse

import (
	"slices"

	"frepl/core/files"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/sparse/buckets"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

// A checkpoint holds a sparse matrix as sparse/NAME/shape (rows, columns and the side of a stored block) and
// sparse/NAME/blocks (each one's row and column among the blocks, in order). Its values and their moments
// are saved in the order of those blocks. Bucket order would tie the file to one release's planner.

// CurrentWeights lists the sparse matrices that no later variable shadows.
func CurrentWeights(g *graph.Graph) []*Weights {
	return slices.DeleteFunc(slices.Clone(AllWeights(g)), func(w *Weights) bool {
		latest, _ := g.Variables.Find(w.Values.Name)
		return latest != w.Values
	})
}

func (w *Weights) savedKey(part string) string { return "sparse/" + w.Values.Name + "/" + part }

// SavedPattern is the arrays that hold the pattern in a checkpoint.
func (w *Weights) SavedPattern() []files.Named {
	p, blocks := w.Pattern, []uint32{}
	for _, at := range p.Positions {
		blocks = append(blocks, uint32(at.Row), uint32(at.Col))
	}
	return []files.Named{
		{
			Name: w.savedKey("shape"),
			Array: host.FromWords(dtype.Uint32, []int{3}, []uint32{
				uint32(p.Rows.Len), uint32(p.Cols.Len), uint32(p.Block),
			}),
		},
		{Name: w.savedKey("blocks"), Array: host.FromWords(dtype.Uint32, []int{len(p.Positions), 2}, blocks)},
	}
}

// LoadedPattern deals a checkpoint's blocks into this matrix's buckets, and changes nothing.
func (w *Weights) LoadedPattern(
	path string, arrays map[string]*host.Array, take func(key string, want graph.Spec) *host.Array,
) *buckets.Pattern {
	shape := take(w.savedKey("shape"), graph.Spec{Shape: []int{3}, DType: dtype.Uint32})
	side := w.plan.Block
	count := 0
	if saved := []int{int(shape.At(0)), int(shape.At(1))}; !slices.Equal(saved, w.shape()) || int(shape.At(2)) != side {
		fault.New("%s is a checkpoint of another model: its %s is %s in blocks of %v, "+
			"and here it is %s in blocks of %d",
			path, w.Values.Name, host.FormatShape(saved), shape.At(2), host.FormatShape(w.shape()), side).Throw()
	}
	if blocks := arrays[w.savedKey("blocks")]; blocks != nil {
		count = blocks.Len() / 2
	}
	blocks := take(w.savedKey("blocks"), graph.Spec{Shape: []int{count, 2}, DType: dtype.Uint32})
	positions := make([]buckets.Position, count)
	for i := range positions {
		row, col := int(blocks.At(2*i)), int(blocks.At(2*i+1))
		positions[i] = buckets.Position{Row: int32(row), Col: int32(col)}
		if row >= w.shape()[0]/side || col >= w.shape()[1]/side || i > 0 && positions[i-1].Compare(positions[i]) >= 0 {
			fault.New("%s is damaged: block %d of %s is out of range or out of order", path, i, w.Values.Name).Throw()
		}
	}
	return w.partition(positions)
}

// PatternOrders gives the pattern of each variable that is in bucket order.
// Its methods leave other variables as they are.
type PatternOrders map[*views.Variable]*buckets.Pattern

func (o PatternOrders) Add(w *Weights, pattern *buckets.Pattern) {
	for _, t := range append(w.moments(), w.Values) {
		o[t.View.Variable()] = pattern
	}
}

func (o PatternOrders) SavedShape(view views.View) []int {
	if p := o[view.Variable()]; p != nil {
		return []int{len(p.Positions), p.Block, p.Block}
	}
	return view.Shape
}

// Unpack puts values from bucket order into the order of the blocks.
func (o PatternOrders) Unpack(view views.View, everyReplica *host.Array) *host.Array {
	p := o[view.Variable()]
	if p == nil {
		return everyReplica
	}
	var words []uint32
	for packed := range slices.Chunk(host.As[uint32](everyReplica.Bytes), view.Len()) {
		words = append(words, p.Unpack(packed)...)
	}
	return host.FromWords(view.DType, append([]int{everyReplica.Shape[0]}, o.SavedShape(view)...), words)
}

// Pack undoes Unpack.
func (o PatternOrders) Pack(view views.View, words []uint32, replicas int) []uint32 {
	p := o[view.Variable()]
	if p == nil {
		return words
	}
	var packed []uint32
	for replica := range replicas {
		packed = append(packed, p.Pack(words[replica*len(words)/replicas:])...)
	}
	return packed
}
