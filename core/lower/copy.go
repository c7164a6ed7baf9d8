package lower

import (
	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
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

const CopyCodeBytes = 100 // guessed

// CopyProgram moves elements in row-major order. What lies on another tile arrives by exchange, straight
// into its place; only the rest needs a vertex.
func CopyProgram(g *graph.Graph, from, to views.View) *ipu.Program {
	identity := key.Of("copy").With(from.Identity()).With(to.Identity())
	order := to.MemoryOrder()
	from, to = from.Reshape(to.Shape...).Permute(order), to.Permute(order)
	work, overlaps := g.LayoutOf(to), from.Shares(to)
	var pieces *ipu.Piecewise
	if to.Len() > 0 && !overlaps && from.InnerStride() <= 1 && from.Variable() != nil {
		pieces = &ipu.Piecewise{Units: to.Len(), In: []ipu.Operand{{View: from}}, Out: []views.View{to}, Run: copyPiece}
	}
	return g.ExecuteAs(ipu.Copy, identity, &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{Name: "Copy", CodeBytes: CopyCodeBytes}}, Reads: []views.View{from},
		Writes: []views.View{to},
		Count:  len(work.Tiles()), Tiles: work.Range(), Plan: key.Of("copy"), IsCopy: true, Exact: true, Pieces: pieces,
		Vertex: func(i int) ipu.Vertex {
			tile := work.Tiles()[i]
			return ipu.Vertex{
				Tile: tile, In: []views.View{from.On(work, tile)}, Out: []views.View{to.On(work, tile)},
				Cycles: cycles.CopyStart,
				Run:    func(c *ipu.VertexCall) { copy(c.Out[0], c.In[0]) },
			}
		},
		Merged: func(f ipu.Frame) {
			switch {
			case to.Len() == 0 || f.Share(from, to):
			case overlaps:
				values := f.Snapshot(from)
				copy(f.Output(to), values)
			default:
				values := f.Read(from)
				kernel.Copy(f.Pool(), views.Packed(f.Output(to), to.Shape), values)
			}
		},
	})
}

// CopyField is a vertex that copies its first input to its first output.
func CopyField(c *ipu.VertexCall) { copy(c.Out[0], c.In[0]) }
