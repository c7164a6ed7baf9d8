package ops

import (
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// multiplyStep has each tile take the j-th slice of its part of K, and go on from its partials so far.
type multiplyStep struct {
	*matMulLowering
	slice               *matMulSlice
	i, j                int // i numbers the slice of the result
	a, b, out, partials views.View
}

func (s *multiplyStep) computeSet() *ipu.ComputeSet {
	cs := &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{
			Name: "MatMulAMP", Variant: s.DType.String() + s.Partials.String(), CodeBytes: lower.AMPCodeBytes,
			Banks: ipu.MatrixUnitBanks,
		}},
		Reads: []views.View{s.a, s.b}, Writes: []views.View{s.partials}, Count: s.slice.blocks() * s.Tiles.K,
		Plan: s.Wiring(), Tiles: s.Used(), TakesFloat8: true,
		Saturates: s.Partials == dtype.Float16, Looped: s.i+s.j > 0,
	}
	cs.Vertex = func(i int) ipu.Vertex { return s.vertex(i, &cs.Mode) }
	if s.j > 0 {
		cs.Reads = append(cs.Reads, s.partials)
	}
	// Different blocks of an operand that repeats elements may be one and the same need.
	if !s.a.MayRepeat() && !s.b.MayRepeat() {
		cs.Outline, cs.Plan = s, s.sizes()
	}
	return cs
}

// sizes is equal for steps whose vertices do the same work, wherever their operands lie.
func (s *multiplyStep) sizes() key.Key {
	k := s.slice.sizes.Bool(s.j == 0)
	for slab := range s.Tiles.K {
		k = k.Int(s.partOfK(slab).len())
	}
	return k
}

// partOfK is this step's slice of a tile's part of K. Unlike other parts, it may be empty.
func (s *multiplyStep) partOfK(slab int) part {
	at := slab*s.Series.K + s.j
	return part{slab, s.cuts.K[at], s.cuts.K[at+1]}
}

func (s *multiplyStep) share(i int) (block resultBlock, k part, size plan.Split) {
	block, k = s.slice.block(i/s.Tiles.K), s.partOfK(i%s.Tiles.K)
	return block, k, plan.Split{G: block.g.len(), M: block.m.len(), K: k.len(), N: block.n.len()}
}

func (s *multiplyStep) Bare(i int) ipu.Vertex {
	block, k, size := s.share(i)
	return ipu.Vertex{
		Tile: s.tile(block, k.index), Cycles: s.VertexCycles(size, s.j == 0), Flops: 2 * size.K * block.len(),
		StateBytes: lower.WorkListBytes * s.Workers,
	}
}

func (s *multiplyStep) Wiring() key.Key { return s.key.Int(s.i, s.j) }

// Fetch brings each block of an operand to the tiles that share it.
func (s *multiplyStep) Fetch(t *exchange.Traffic) {
	var tiles []int
	for _, g := range s.slice.g {
		for slab := range s.Tiles.K {
			k := s.partOfK(slab)
			if k.len() == 0 {
				continue
			}
			for _, m := range s.slice.m {
				tiles = tiles[:0]
				for _, n := range s.slice.n {
					tiles = append(tiles, s.Tile(g.index, m.index, slab, n.index))
				}
				t.Multicast(tiles, boxOf(s.a, g, m, k))
			}
			for _, n := range s.slice.n {
				tiles = tiles[:0]
				for _, m := range s.slice.m {
					tiles = append(tiles, s.Tile(g.index, m.index, slab, n.index))
				}
				t.Multicast(tiles, boxOf(s.b, g, k, n))
			}
		}
	}
}

func (s *multiplyStep) vertex(i int, mode *ipu.FloatMode) ipu.Vertex {
	block, k, size := s.share(i)
	var mine views.View
	if at := s.Tiles.K*s.slice.before(block) + k.index*block.len(); s.Reduces() {
		mine = s.partials.Slice(0, at, at+block.len())
	} else {
		mine = boxOf(s.out, block.g, block.m, block.n)
	}
	v := s.Bare(i)
	v.In = []views.View{boxOf(s.a, block.g, block.m, k), boxOf(s.b, block.g, k, block.n)}
	v.Out = []views.View{mine}
	if s.j > 0 {
		v.In = append(v.In, mine)
	}
	v.Run = func(c *ipu.VertexCall) {
		if s.j > 0 {
			copy(c.Out[0], c.In[2])
		}
		kernel.MatMul(nil, &kernel.Product{
			Batch: size.G, M: size.M, K: size.K, N: size.N, C: kernel.Floats(c.Out[0]),
			A: kernel.Matrix{
				Data: kernel.Floats(c.In[0]), BatchStride: size.M * size.K, RowStride: size.K, ColStride: 1,
			},
			B: kernel.Matrix{
				Data: kernel.Floats(c.In[1]), BatchStride: size.K * size.N, RowStride: size.N, ColStride: 1,
			},
			Continue: s.j > 0, HalfPartials: s.Partials == dtype.Float16 && !c.Unrounded,
			NaNOnOverflow: mode.NaNOnOverflow,
		})
	}
	return v
}

// partialsStep has the tiles that split K each add up one piece of their block, in the order of K.
type partialsStep struct {
	*matMulLowering
	slice         *matMulSlice
	partials, out views.View
}

// computeSet is given the slice's box of the result.
func (s *partialsStep) computeSet(box views.View, looped bool) *ipu.ComputeSet {
	cs := &ipu.ComputeSet{
		Codelets: lower.Codelets("ReducePartials", s.Partials, lower.ReduceCodeBytes), Reads: []views.View{s.partials},
		Writes: []views.View{box},
		Count:  s.slice.blocks() * s.spread.Pieces(), Plan: s.Wiring(), Tiles: s.Used(), Outline: s,
		Saturates: s.Partials == dtype.Float16, Looped: looped,
	}
	cs.Vertex = func(i int) ipu.Vertex { return s.vertex(i, &cs.Mode) }
	return cs
}

func (s *partialsStep) pieceLen(b resultBlock, piece int) int {
	return b.g.len() * s.spread.Piece(b.m.len(), b.n.len(), piece).Len()
}

func (s *partialsStep) Bare(i int) ipu.Vertex {
	block, piece := s.slice.block(i/s.spread.Pieces()), i%s.spread.Pieces()
	return ipu.Vertex{
		Tile:   s.tile(block, piece),
		Cycles: cycles.SumPartials(s.Target, s.Tiles.K, s.pieceLen(block, piece), s.Partials, s.DType.Widened()),
	}
}

func (s *partialsStep) Wiring() key.Key { return s.slice.sizes }

// Fetch brings each tile its piece of all the others' partials.
func (s *partialsStep) Fetch(t *exchange.Traffic) {
	tiles, bytes := make([]int, s.Tiles.K), make([]int, s.Tiles.K)
	for i := range s.slice.blocks() {
		block := s.slice.block(i)
		for k := range tiles {
			tiles[k] = s.tile(block, k)
			if k < s.spread.Pieces() {
				bytes[k] = s.pieceLen(block, k) * s.Partials.Size()
			}
		}
		t.AllToAll(tiles, bytes)
	}
}

func (s *partialsStep) vertex(i int, mode *ipu.FloatMode) ipu.Vertex {
	block, parts := s.slice.block(i/s.spread.Pieces()), s.Tiles.K
	groups := block.g.len()
	rows := block.m.len()
	cols := block.n.len()
	at := parts * s.slice.before(block)
	r := s.spread.Piece(rows, cols, i%s.spread.Pieces())
	n := groups * r.Len()
	all := s.partials.Slice(0, at, at+parts*block.len()).Reshape(parts, groups, rows, cols)
	v := s.Bare(i)
	v.In = []views.View{all.Box(0, parts, 0, groups, r.Row0, r.Row1, r.Col0, r.Col1)}
	v.Out = []views.View{boxOf(s.out, block.g, block.m, block.n).Box(0, groups, r.Row0, r.Row1, r.Col0, r.Col1)}
	v.Run = func(c *ipu.VertexCall) {
		total, in := kernel.Floats(c.Out[0]), kernel.Floats(c.In[0])
		copy(total, in)
		for k := 1; k < parts; k++ {
			kernel.Add(total, total, in[k*n:][:n])
			if s.Partials == dtype.Float16 && !c.Unrounded {
				kernel.RoundHalf(total, mode.NaNOnOverflow)
			}
		}
	}
	return v
}
