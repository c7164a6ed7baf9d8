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
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// held is the piece of a block for which one of the tiles that split K has partials, after so many stages.
func (l *matMulLowering) held(stages int, b resultBlock, slab int) layout.Rect {
	piece, _ := l.stages[:stages].Piece(b.m.len(), b.n.len(), slab)
	return piece
}

// partialsLayout has what a stage adds up: the blocks in order, and for each what the tiles that split K hold.
func (l *matMulLowering) partialsLayout(s *matMulSlice, stage int) *layout.Layout {
	return layout.Build(l.Tiles.K/l.stages[stage].Apart*s.box().len(), func(emit func(tile, count int)) {
		for i := range s.blocks() {
			for b, slab := s.block(i), 0; slab < l.Tiles.K; slab++ {
				emit(l.tile(b, slab), b.g.len()*l.held(stage, b, slab).Len())
			}
		}
	})
}

// workingSlabs lists, for each stage, the tiles that it gives a piece, among those that split K.
func workingSlabs(stages plan.SumStages, slabs int) [][]int {
	working := make([][]int, len(stages))
	for i := range stages {
		for slab := range slabs {
			if _, works := stages[:i+1].Piece(0, 0, slab); works {
				working[i] = append(working[i], slab)
			}
		}
	}
	return working
}

// partialsStep is one stage of the reduction. Some tiles that hold the same piece of a block each add up a part
// of it, in the order of K.
type partialsStep struct {
	*matMulLowering
	slice    *matMulSlice
	stage    int
	from, to views.View // to is the whole result in the last stage
}

func (s *partialsStep) isLast() bool { return s.stage == len(s.stages)-1 }

func (s *partialsStep) name() string {
	if s.stage > 0 {
		return "reduce again"
	}
	return "reduce"
}

func (s *partialsStep) computeSet(looped bool) *ipu.ComputeSet {
	written := s.to
	if all := s.slice.box(); s.isLast() {
		written = boxOf(s.to, all.g, all.m, all.n)
	}
	cs := &ipu.ComputeSet{
		Codelets: lower.Codelets("ReducePartials", s.Partials, lower.ReduceCodeBytes),
		Reads:    []views.View{s.from}, Writes: []views.View{written},
		Count: s.slice.blocks() * len(s.working[s.stage]), Plan: s.Wiring(), Tiles: s.Used(), Outline: s,
		Saturates: s.Partials == dtype.Float16, Looped: looped,
	}
	cs.Vertex = func(i int) ipu.Vertex { return s.vertex(i, &cs.Mode) }
	return cs
}

func (s *partialsStep) share(i int) (block resultBlock, slab int) {
	working := s.working[s.stage]
	return s.slice.block(i / len(working)), working[i%len(working)]
}

func (s *partialsStep) pieceLen(b resultBlock, slab int) int {
	return b.g.len() * s.held(s.stage+1, b, slab).Len()
}

func (s *partialsStep) Bare(i int) ipu.Vertex {
	block, slab := s.share(i)
	return ipu.Vertex{
		Tile:   s.tile(block, slab),
		Cycles: cycles.SumPartials(s.Target, s.stages[s.stage].FanIn, s.pieceLen(block, slab), s.Partials, s.to.DType),
	}
}

func (s *partialsStep) Wiring() key.Key { return s.slice.sizes.Text("reduce").Int(s.stage) }

// Fetch brings each tile its piece of all its peers' partials.
func (s *partialsStep) Fetch(t *exchange.Traffic) {
	stage := s.stages[s.stage]
	tiles, bytes := make([]int, stage.FanIn), make([]int, stage.FanIn)
	for i := range s.slice.blocks() {
		block := s.slice.block(i)
		for _, first := range s.working[s.stage] {
			if stage.Place(first) > 0 {
				continue
			}
			for peer := range tiles {
				slab := first + peer*stage.Apart
				tiles[peer], bytes[peer] = s.tile(block, slab), s.pieceLen(block, slab)*s.Partials.Size()
			}
			t.AllToAll(tiles, bytes)
		}
	}
}

// storedFor is the partials that a stage finds on one tile, and on all that hold the same piece, a row for each.
func (s *partialsStep) storedFor(stage int, partials views.View, b resultBlock, slab int) views.View {
	apart := s.stages[stage].Apart
	copies, begin := s.Tiles.K/apart, 0
	for earlier := range slab % apart {
		begin += b.g.len() * s.held(stage, b, earlier).Len()
	}
	at := copies * s.slice.before(b)
	ofBlock := partials.Slice(0, at, at+copies*b.len()).Reshape(copies, b.len())
	return ofBlock.Slice(1, begin, begin+b.g.len()*s.held(stage, b, slab).Len())
}

func (s *partialsStep) vertex(i int, mode *ipu.FloatMode) ipu.Vertex {
	block, slab := s.share(i)
	fanIn, groups := s.stages[s.stage].FanIn, block.g.len()
	held, r := s.held(s.stage, block, slab), s.held(s.stage+1, block, slab)
	team := slab / s.stages[s.stage].Apart / fanIn
	peers := s.storedFor(s.stage, s.from, block, slab).Slice(0, team*fanIn, (team+1)*fanIn).
		Reshape(fanIn, groups, held.Row1-held.Row0, held.Col1-held.Col0)
	v := s.Bare(i)
	v.In = []views.View{
		peers.Box(0, fanIn, 0, groups, r.Row0-held.Row0, r.Row1-held.Row0, r.Col0-held.Col0, r.Col1-held.Col0),
	}
	if s.isLast() {
		v.Out = []views.View{boxOf(s.to, block.g, block.m, block.n).Box(0, groups, r.Row0, r.Row1, r.Col0, r.Col1)}
	} else {
		v.Out = []views.View{s.storedFor(s.stage+1, s.to, block, slab).Slice(0, team, team+1)}
	}
	v.Run = func(c *ipu.VertexCall) {
		total, in := kernel.Floats(c.Out[0]), kernel.Floats(c.In[0])
		copy(total, in)
		for k := 1; k < fanIn; k++ {
			kernel.Add(total, total, in[k*len(total):][:len(total)])
			if s.Partials == dtype.Float16 && !c.Unrounded {
				kernel.RoundHalf(total, mode.NaNOnOverflow)
			}
		}
	}
	return v
}
