package lower

import (
	"slices"

	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// Fill stores an immediate in every element of a view.
func Fill(g *graph.Graph, view views.View, value *graph.Tensor) {
	MapTo(g, Elementwise{
		Name: "Fill", Loop: cycles.Fill(g.Target.VectorWidth(view.DType)), Exact: true,
		Kernel: func(out, _ [][]uint32, _ Position) { kernel.Fill(out[0], value.Word) },
	}, []views.View{view}, nil)
}

// EmitCopy adds a copy between two views of the same length.
func EmitCopy(g *graph.Graph, from, to views.View) {
	if to.Len() > 0 {
		g.Emit(CopyProgram(g, from, to))
	}
}

func copyPiece(p *ipu.Piece) {
	if p.Streams {
		kernel.CopyStreaming(kernel.Floats(p.Out[0]), kernel.Floats(p.In[0]))
	} else {
		copy(p.Out[0], p.In[0])
	}
}

func copyHalves(p *ipu.Piece) { copy(p.Halves.Out, p.Halves.First) }

const CopyCodeBytes = 100 // guessed

// CopyProgram moves elements in row-major order. What lies on another tile arrives by exchange, straight
// into its place; only the rest needs a vertex. But if the source is transposed, a vertex must take all of it.
func CopyProgram(g *graph.Graph, from, to views.View) *ipu.Program {
	identity := key.Of("copy").With(from.Identity()).With(to.Identity())
	order := to.MemoryOrder()
	from, to = from.Reshape(to.Shape...).Permute(order), to.Permute(order)
	return g.ExecuteAs(ipu.Copy, identity, Rearrange(g, rearrangementOf(g, from, to), from, to))
}

// Rearrange is the compute set of a copy between two views of one shape.
func Rearrange(g *graph.Graph, how Rearrangement, from, to views.View) *ipu.ComputeSet {
	c := &copyStep{from: from, to: to, work: g.LayoutOf(to), target: g.Target, how: how, overlaps: from.Shares(to)}
	cs := &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{Name: "Copy", CodeBytes: CopyCodeBytes}},
		Reads:    []views.View{from}, Writes: []views.View{to},
		Count: len(c.work.Tiles()), Tiles: c.work.Range(), Plan: key.Of("copy").With(c.work.Form()).Int(to.DType.Size()),
		IsCopy: how == Moving, Exact: true, Vertex: c.vertex, Merged: c.merged,
	}
	if how != Moving {
		cs.Codelets[0], c.loop = how.codelet(to)
	}
	if to.Len() > 0 && !c.overlaps && to.IsWhole() {
		cs.Outline = c
	}
	if to.Len() > 0 && !c.overlaps && from.InnerStride() <= 1 && from.Variable() != nil {
		cs.Pieces = &ipu.Piecewise{Units: to.Len(), In: []ipu.Operand{{View: from}}, Out: []views.View{to}, Run: copyPiece}
		cs.Pieces.OnHalves = ipu.OnHalves{Run: copyHalves, Writes: true}
	}
	return cs
}

// copyStep has a vertex on each tile of the destination.
type copyStep struct {
	from, to views.View
	work     *layout.Layout
	target   *target.Target
	how      Rearrangement
	loop     cycles.Loop // unless it only moves
	overlaps bool
}

func (c *copyStep) Bare(i int) ipu.Vertex {
	tile := c.work.Tiles()[i]
	if c.how == Moving {
		return ipu.Vertex{Tile: tile, Cycles: cycles.CopyStart}
	}
	return ipu.Vertex{Tile: tile, Cycles: c.loop.Of(c.target, c.work.Counts().At(tile))}
}

func (c *copyStep) Wiring() key.Key { return c.work.Form() }

func (c *copyStep) Fetch(t *exchange.Traffic) {
	if !c.from.LiesAs(c.work) {
		t.Shares(c.from, c.work.Cols(), c.work.Tiles(), c.work.Rects)
	}
}

func (c *copyStep) vertex(i int) ipu.Vertex {
	v := c.Bare(i)
	v.In, v.Out = []views.View{c.from.On(c.work, v.Tile)}, []views.View{c.to.On(c.work, v.Tile)}
	v.Run = CopyField
	return v
}

func (c *copyStep) merged(f ipu.Frame) {
	switch {
	case c.to.Len() == 0 || f.Share(c.from, c.to):
	case c.overlaps:
		values := f.Snapshot(c.from)
		copy(f.Output(c.to), values)
	case f.IsCoded(c.from) && f.IsCoded(c.to):
		if c.to.IsWhole() {
			f.Writable(c.to.Variable(), true) // or writing the first box would clear the rest
		}
		copyInBoxes(f, c.from, c.to)
	default:
		copyWords(f, c.from, c.to)
	}
}

func copyWords(f ipu.Frame, from, to views.View) {
	values := f.Read(from)
	kernel.Copy(f.Pool(), views.Packed(f.Output(to), to.Shape), values)
}

// copyInBoxes halves a copy of codes until a part's words stay in the caches between decoding and encoding.
func copyInBoxes(f ipu.Frame, from, to views.View) {
	const wordsForThread = 64 << 10
	if to.Len() <= wordsForThread*f.Pool().Threads() {
		f.Part(func() { copyWords(f, from, to) })
		return
	}
	size := slices.Max(to.Shape)
	dim := slices.Index(to.Shape, size)
	copyInBoxes(f, from.Slice(dim, 0, size/2), to.Slice(dim, 0, size/2))
	copyInBoxes(f, from.Slice(dim, size/2, size), to.Slice(dim, size/2, size))
}

// CopyField is a vertex that copies its first input to its first output.
func CopyField(c *ipu.VertexCall) { copy(c.Out[0], c.In[0]) }
