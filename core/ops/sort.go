package ops

import (
	"cmp"
	"math/bits"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

func sortDecls() []api.Decl {
	return api.Methods(api.Decl{
		Name: "fr.sort", Params: "t, dim?", Func: Sort, Example: "fr.constant([3, 9, 5]).sort().indices",
		Doc: "The values in ascending order along a dimension, the last by default, and their uint32 indices. " +
			"Equal values keep their order, and NaN comes last.",
	})
}

func Sort(t *graph.Tensor, dim *int) Largest {
	t.RefuseFloat8()
	t.RequireRows()
	rows, back := dimToEnd(t, *cmp.Or(dim, new(-1)))
	values, indices := sortPairs(rows, nil)
	values.Derive(rows, func(up *graph.Tensor) *graph.Tensor {
		_, unsorted := sortPairs(indices, up) // sorting the indices takes each element back to its place
		return unsorted
	}, indices)
	return Largest{Values: back(values), Indices: back(indices)}
}

// sorter sorts the rows of a matrix of keys, and moves a payload with each key. Each tile sorts its own block.
// Where a row has several, pairs of tiles then merge theirs in the rounds of a bitonic network, as in poplibs.
type sorter struct {
	*rowBlocks
	target  *target.Target
	keyType dtype.Type
	in, out []views.View // the keys, and then the payload. Without a payload, each key takes its index
}

func sortPairs(keys, payload *graph.Tensor) (sortedKeys, sortedPayload *graph.Tensor) {
	g, shape := keys.Graph, keys.Shape()
	s := &sorter{target: g.Target, keyType: keys.DType(), in: []views.View{asRows(keys.View)}}
	payloadType := dtype.Uint32
	if payload != nil {
		payloadType = payload.DType()
		s.in = append(s.in, asRows(payload.View))
	}
	if g.CheckSize(shape) == 0 {
		return Zeros(g, shape, s.keyType), Zeros(g, shape, payloadType)
	}
	length := shape[len(shape)-1]
	s.rowBlocks = cutRows(g, keys.Len()/length, length)
	sortedKeys = g.NewResult(s.keyType, shape, s.layout, reason.Result("by rows"))
	sortedPayload = g.NewResult(payloadType, shape, s.layout, reason.Result("by rows"))
	s.out = []views.View{asRows(sortedKeys.View), asRows(sortedPayload.View)}
	steps := []*ipu.Program{g.Execute(s.sortStep())}
	defer g.Stage("merge")()
	for run := 2; run/2 < s.perRow(); run *= 2 {
		// The first round pairs each block with its mirror image in the run, so that no run has to descend.
		steps = append(steps, g.Execute(s.mergeStep(run-1)))
		for distance := run / 4; distance > 0; distance /= 2 {
			steps = append(steps, g.Execute(s.mergeStep(distance)))
		}
	}
	g.Emit(g.Group(steps, g.LastVariable(), func(f ipu.Frame) {
		in := lower.DenseAll(f, s.in)
		s.sortRows(f.Pool(), f.Output(s.out[0]), f.Output(s.out[1]), in, 0, length)
	}))
	return sortedKeys, sortedPayload
}

// sortItem is a key and its payload. Payloads break ties, which makes a sort with indices stable.
type sortItem struct {
	rank uint64
	key  uint32
}

func (s *sorter) item(key, payload uint32) sortItem {
	return sortItem{uint64(sortKey(s.keyType, key))<<32 | uint64(payload), key}
}

// storeSorted sorts the items, and stores as many as there is room for, after skipping some.
func storeSorted(keys, payload []uint32, items []sortItem, skip int) {
	slices.SortFunc(items, func(a, b sortItem) int { return cmp.Compare(a.rank, b.rank) })
	for i := range keys {
		keys[i], payload[i] = items[skip+i].key, uint32(items[skip+i].rank)
	}
}

// sortRows sorts some rows of the given width, whose first column has the given index.
func (s *sorter) sortRows(pool *kernel.Pool, keys, payload []uint32, in [][]uint32, firstIndex, width int) {
	const grain = 4 << 10
	pool.For(len(keys)/width, layout.CeilDiv(grain, width), func(_, begin, end int) {
		items := make([]sortItem, width)
		for row := begin * width; row < end*width; row += width {
			for i := range items {
				carried := uint32(firstIndex + i)
				if len(in) > 1 {
					carried = in[1][row+i]
				}
				items[i] = s.item(in[0][row+i], carried)
			}
			storeSorted(keys[row:][:width], payload[row:], items, 0)
		}
	})
}

// sortMoveCycles is guessed: it compares two keys, and moves one with its payload.
const sortMoveCycles = 10

func (s *sorter) sortStep() *ipu.ComputeSet {
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("Sort", s.keyType, lower.ReduceCodeBytes),
		Reads:    s.in, Writes: s.out, Count: s.count(), Plan: s.key, Exact: true,
		Vertex: func(i int) ipu.Vertex {
			r := s.rect(i)
			width := r.Col1 - r.Col0
			return ipu.Vertex{
				Tile: s.tile(i), In: s.of(i, s.in...), Out: s.of(i, s.out...),
				Cycles: cycles.Shared(s.target, sortMoveCycles*r.Len()*bits.Len(uint(width-1))),
				Run:    func(c *ipu.VertexCall) { s.sortRows(nil, c.Out[0], c.Out[1], c.In, r.Col0, width) },
			}
		},
	}
}

// mergeStep pairs the blocks whose places in a row differ by the given bits. The earlier of a pair keeps the
// smaller items. A block whose partner would lie past the row's end already has them.
func (s *sorter) mergeStep(differingBits int) *ipu.ComputeSet {
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("MergeBlocks", s.keyType, lower.ReduceCodeBytes),
		Reads:    s.out, Writes: s.out, Count: s.count(), Plan: s.key.Int(differingBits), Exact: true,
		Vertex: func(i int) ipu.Vertex {
			v := ipu.Vertex{Tile: s.tile(i), In: s.of(i, s.out...), Out: s.of(i, s.out...)}
			place, skip := i%s.perRow(), 0
			if other := place ^ differingBits; other < s.perRow() {
				partner := i - place + other
				v.In = append(v.In, s.of(partner, s.out...)...)
				v.Cycles = cycles.Shared(s.target, sortMoveCycles*s.rect(i).Len())
				if partner < i {
					skip = s.rect(partner).Len()
				}
			}
			v.Run = func(c *ipu.VertexCall) {
				var items []sortItem
				for block := range slices.Chunk(c.In, 2) {
					for j, key := range block[0] {
						items = append(items, s.item(key, block[1][j]))
					}
				}
				storeSorted(c.Out[0], c.Out[1], items, skip)
			}
			return v
		},
	}
}
