package lower

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// Variants are quicker forms of a kernel of floats, with the same bits. Any may be left out.
type Variants struct {
	Streaming   MapKernel                         // for an output that will not stay in the caches
	WithScalar  func(dst, a []float32, b float32) // for a stretch along which b stays the same
	OnHalves    ipu.OnHalves                      // for operands that the host holds as float16 codes
	Commutative bool                              // a and b may change places
	Formula     ipu.Formula
}

// mapStep runs an element-wise compute set, a piece or a vertex at a time.
type mapStep struct {
	ipu.Piecewise

	set    *ipu.ComputeSet
	work   *layout.Layout // which tile computes each element
	target *target.Target
	loop   cycles.Loop
	flops  int // for each element
	Variants
	kernel  MapKernel
	updates int
	indexed bool
}

func (m *mapStep) Bare(i int) ipu.Vertex {
	tile := m.work.Tiles()[i]
	n := m.work.Counts().At(tile)
	return ipu.Vertex{Tile: tile, Cycles: m.loop.Of(m.target, n), Flops: n * m.flops}
}

func (m *mapStep) Wiring() key.Key { return m.work.Form() }

func (m *mapStep) Fetch(t *exchange.Traffic) {
	for _, view := range m.set.Reads {
		if !view.LiesAs(m.work) {
			t.Shares(view, m.work.Cols(), m.work.Tiles(), m.work.Rects)
		}
	}
}

func (m *mapStep) vertex(i int) ipu.Vertex {
	v := m.Bare(i)
	v.In = sharesOn(m.set.Reads, m.work, v.Tile)
	v.Out = sharesOn(m.set.Writes, m.work, v.Tile)
	v.Run = m.runVertex
	return v
}

func (m *mapStep) runPiece(p *ipu.Piece) {
	switch {
	case p.Repeats > 0:
		out, a, b := kernel.Floats(p.Out[0]), kernel.Floats(p.In[0]), kernel.Floats(p.In[1])
		for i, n := 0, p.Repeats-p.Begin%p.Repeats; len(out) > 0; i, n = i+1, p.Repeats {
			n = min(n, len(out))
			m.WithScalar(out[:n], a, b[i])
			out, a = out[n:], a[n:]
		}
	case p.Streams && m.Streaming != nil:
		m.Streaming(p.Out, p.In, Position{})
	default:
		m.kernel(p.Out, p.In, Position{p.Begin, p.Replica})
	}
}

// runVertex computes one tile's share from its own copies of the fields.
func (m *mapStep) runVertex(c *ipu.VertexCall) {
	in, fields := make([][]uint32, len(m.In)), c.In
	for i, input := range m.In {
		if input.View.Exists() {
			in[i], fields = fields[0], fields[1:]
		} else {
			in[i] = slices.Repeat([]uint32{input.Word}, len(c.Out[0]))
		}
	}
	for i := range m.updates {
		copy(c.Out[i], in[i])
		in[i] = c.Out[i]
	}
	if !m.indexed {
		m.kernel(c.Out, in, Position{Replica: c.Replica})
		return
	}
	out := slices.Clone(c.Out)
	next := func(fields [][]uint32, n int) [][]uint32 {
		heads := make([][]uint32, len(fields))
		for i, field := range fields {
			heads[i], fields[i] = field[:n], field[n:]
		}
		return heads
	}
	for _, r := range m.work.Rects(c.Tile) {
		for row, n := r.Row0, r.Col1-r.Col0; row < r.Row1; row++ {
			m.kernel(next(out, n), next(in, n), Position{row*m.work.Cols() + r.Col0, c.Replica})
		}
	}
}
