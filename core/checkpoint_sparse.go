package core

import (
	"slices"

	"frepl/core/files"
	"frepl/core/host"
	"frepl/core/sparse"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// A checkpoint holds a sparse matrix as sparse/NAME/shape (rows, columns and the side of a stored block) and
// sparse/NAME/blocks (each one's row and column among the blocks, in order). Its values and their moments
// are saved in the order of those blocks. Bucket order would tie the file to one release's planner.

// currentSparse lists the sparse matrices that no later variable shadows.
func (g *Graph) currentSparse() []*SparseWeights {
	return slices.DeleteFunc(slices.Clone(g.sparse), func(w *SparseWeights) bool {
		latest, _ := g.variables.find(w.values.name)
		return latest != w.values
	})
}

func (w *SparseWeights) savedKey(part string) string { return "sparse/" + w.values.name + "/" + part }

func (w *SparseWeights) savedPattern() []files.Named {
	p, blocks := w.pattern, []uint32{}
	for _, at := range p.Positions {
		blocks = append(blocks, uint32(at.Row), uint32(at.Col))
	}
	return []files.Named{
		{Name: w.savedKey("shape"), Array: host.FromWords(dtype.Uint32, []int{3}, []uint32{uint32(p.Rows.Len), uint32(p.Cols.Len), uint32(p.Block)})},
		{Name: w.savedKey("blocks"), Array: host.FromWords(dtype.Uint32, []int{len(p.Positions), 2}, blocks)},
	}
}

// loadedPattern deals a checkpoint's blocks into this matrix's buckets, and changes nothing.
func (w *SparseWeights) loadedPattern(path string, arrays map[string]*host.Array, take func(key string, want Spec) *host.Array) *sparse.Pattern {
	shape, side, count := take(w.savedKey("shape"), Spec{[]int{3}, dtype.Uint32}), w.plan.Block, 0
	if saved := []int{int(shape.At(0)), int(shape.At(1))}; !slices.Equal(saved, w.shape()) || int(shape.At(2)) != side {
		fault.New("%s is a checkpoint of another model: its %s is %s in blocks of %v, and here it is %s in blocks of %d", path, w.values.name, show(saved), shape.At(2), show(w.shape()), side).Throw()
	}
	if blocks := arrays[w.savedKey("blocks")]; blocks != nil {
		count = blocks.Len() / 2
	}
	blocks, positions := take(w.savedKey("blocks"), Spec{[]int{count, 2}, dtype.Uint32}), make([]sparse.Position, count)
	for i := range positions {
		row, col := int(blocks.At(2*i)), int(blocks.At(2*i+1))
		positions[i] = sparse.Position{Row: int32(row), Col: int32(col)}
		if row >= w.shape()[0]/side || col >= w.shape()[1]/side || i > 0 && positions[i-1].Compare(positions[i]) >= 0 {
			fault.New("%s is damaged: block %d of %s is out of range or out of order", path, i, w.values.name).Throw()
		}
	}
	return w.partition(positions)
}

// patternOrders gives the pattern of each variable that is in bucket order. Its methods leave other variables as they are.
type patternOrders map[*ipu.Variable]*sparse.Pattern

func (o patternOrders) add(w *SparseWeights, pattern *sparse.Pattern) {
	for _, t := range append(w.moments(), w.values) {
		o[t.view.Variable()] = pattern
	}
}

func (o patternOrders) savedShape(view ipu.View) []int {
	if p := o[view.Variable()]; p != nil {
		return []int{len(p.Positions), p.Block, p.Block}
	}
	return view.Shape
}

func (o patternOrders) unpack(view ipu.View, everyReplica *host.Array) *host.Array {
	p := o[view.Variable()]
	if p == nil {
		return everyReplica
	}
	var words []uint32
	for packed := range slices.Chunk(host.As[uint32](everyReplica.Bytes), view.Len()) {
		words = append(words, p.Unpack(packed)...)
	}
	return host.FromWords(view.DType, append([]int{everyReplica.Shape[0]}, o.savedShape(view)...), words)
}

func (o patternOrders) pack(view ipu.View, words []uint32, replicas int) []uint32 {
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
