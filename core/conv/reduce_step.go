package conv

import (
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// heldAfter is the box of the result for which a share has partials, after so many stages of the reduction.
// Each stage leaves it one piece of the box that it had, or nothing.
func (l *lowering) heldAfter(stages int, s *resultSlice, share int) resultBox {
	box, _ := s.block(share / len(l.slabs))
	for _, stage := range l.stages[:stages] {
		piece := share % len(l.slabs) / stage.Apart % stage.FanIn
		if piece >= stage.Spread.Pieces() {
			return resultBox{}
		}
		stage.Spread.Narrow(box[:], piece)
	}
	return box
}

// reduceStep is one stage of adding up partials. Some tiles that hold the same box each add up one piece of it,
// in the order of their terms.
type reduceStep struct {
	*lowering
	slice    *resultSlice
	stage    int
	from, to storage // to is empty in the last stage, which writes the result
	result   views.View
	active   []int32 // the shares that get a piece
}

func (s *reduceStep) name() string {
	switch {
	case s.Depth() == 1:
		return "cast"
	case s.stage > 0:
		return "reduce again"
	}
	return "reduce"
}

func (s *reduceStep) computeSet(p *pass) *ipu.ComputeSet {
	s.active = ipu.Memo(p.g.Graph, s.Wiring().Text("active"), func() (active []int32) {
		for share := range s.shares(s.slice) {
			if piece := s.piece(share); piece.len() > 0 {
				active = append(active, int32(share))
			}
		}
		return active
	})
	written := s.to.view
	if !written.Exists() {
		whole := s.slice.whole()
		written = boxOf(s.result, whole[:]...)
	}
	cs := &ipu.ComputeSet{
		Codelets: lower.Codelets("ReducePartials", s.Partials, lower.ReduceCodeBytes),
		Reads:    []views.View{s.from.view}, Writes: []views.View{written},
		Count: len(s.active), Plan: s.Wiring(), Tiles: s.Used(), Outline: s,
		Saturates: s.Partials == dtype.Float16, Looped: s.slice.index > 0,
	}
	cs.Vertex = func(i int) ipu.Vertex { return s.vertex(i, &cs.Mode) }
	return cs
}

func (s *reduceStep) piece(share int) resultBox { return s.heldAfter(s.stage+1, s.slice, share) }

// peer is the i-th of the shares that hold the same box as the given one.
func (s *reduceStep) peer(share, i int) int {
	stage := &s.stages[s.stage]
	own := share % len(s.slabs) / stage.Apart % stage.FanIn
	return share + (i-own)*stage.Apart
}

func (s *reduceStep) Bare(i int) ipu.Vertex {
	share, to := int(s.active[i]), s.DType.Widened()
	if s.to.view.Exists() {
		to = s.Partials
	}
	piece := s.piece(share)
	return ipu.Vertex{
		Tile:   s.tileOf(s.slice, share),
		Cycles: cycles.SumPartials(s.Target, s.stages[s.stage].FanIn, piece.len(), s.Partials, to),
	}
}

func (s *reduceStep) Wiring() key.Key { return s.slice.sizes.Text("reduce").Int(s.stage) }

// Fetch brings each tile its piece of all its peers' partials.
func (s *reduceStep) Fetch(t *exchange.Traffic) {
	fanIn := s.stages[s.stage].FanIn
	tiles, bytes := make([]int, fanIn), make([]int, fanIn)
	for share := range s.shares(s.slice) {
		if s.peer(share, 0) != share || s.from.starts[share] == s.from.starts[share+1] {
			continue
		}
		for i := range tiles {
			peer := s.peer(share, i)
			piece := s.piece(peer)
			tiles[i], bytes[i] = s.tileOf(s.slice, peer), piece.len()*s.Partials.Size()
		}
		t.AllToAll(tiles, bytes)
	}
}

// peersPartials has a row for each of a share's peers. They are evenly spaced in the storage.
func (s *reduceStep) peersPartials(share int) views.View {
	stage, starts, first := &s.stages[s.stage], s.from.starts, s.peer(share, 0)
	begin := first - first%len(s.slabs)%stage.Apart
	rows := s.from.view.Slice(0, starts[begin], starts[begin+stage.FanIn*stage.Apart])
	rows = rows.Reshape(stage.FanIn, rows.Len()/stage.FanIn)
	return rows.Slice(1, starts[first]-starts[begin], starts[first+1]-starts[begin])
}

func (s *reduceStep) vertex(i int, mode *ipu.FloatMode) ipu.Vertex {
	share, fanIn := int(s.active[i]), s.stages[s.stage].FanIn
	held, piece := s.heldAfter(s.stage, s.slice, share), s.piece(share)
	within := []window.Span{{End: fanIn}}
	for d, span := range piece {
		within = append(within, window.Span{Begin: span.Begin - held[d].Begin, End: span.End - held[d].Begin})
	}
	partials := s.peersPartials(share).Reshape(append([]int{fanIn}, held.sizes()...)...)
	v := s.Bare(i)
	v.In = []views.View{boxOf(partials, within...)}
	v.Out = []views.View{boxOf(s.result, piece[:]...)}
	if s.to.view.Exists() {
		v.Out[0] = s.to.of(share)
	}
	v.Run = func(c *ipu.VertexCall) {
		total, in := kernel.Floats(c.Out[0]), kernel.Floats(c.In[0])
		copy(total, in)
		for j := 1; j < fanIn; j++ {
			kernel.Add(total, total, in[j*len(total):])
			if s.Partials == dtype.Float16 && !c.Unrounded {
				kernel.RoundHalf(total, mode.NaNOnOverflow)
			}
		}
	}
	return v
}
