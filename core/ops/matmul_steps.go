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
	// transposes says, for a and for b, that each tile must first transpose the block that it receives.
	transposes [2]bool
}

func (s *multiplyStep) computeSet() *ipu.ComputeSet {
	cs := &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{
			Name: "MatMulAMP", Variant: s.DType.String() + s.Partials.String(), CodeBytes: lower.AMPCodeBytes,
			Banks: ipu.MatrixUnitBanks,
		}},
		Reads: []views.View{s.a, s.b}, Writes: []views.View{s.partials}, Count: s.slice.blocks() * s.Tiles.K,
		Plan: s.Wiring().With(s.sizes()), Tiles: s.Used(), TakesFloat8: true,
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
	k := s.slice.sizes.Bool(s.j == 0).Bool(s.isLastOfK()).Bool(s.transposes[0]).Bool(s.transposes[1])
	for slab := range s.Tiles.K {
		k = k.Int(s.partOfK(slab).len())
	}
	return k
}

func (s *multiplyStep) isLastOfK() bool { return s.j == s.Series.K-1 }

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
	time := s.VertexCycles(size, s.j == 0) + s.SlicingCycles(size, s.isLastOfK())
	for i, others := range [...]int{size.M, size.N} {
		if s.transposes[i] {
			time += cycles.Transpose(s.DType).Of(s.Target, size.G*size.K*others)
		}
	}
	return ipu.Vertex{
		Tile: s.tile(block, k.index), Cycles: time, Flops: 2 * size.K * block.len(),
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
