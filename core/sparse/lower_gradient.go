package sparse

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/sparse/buckets"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// gradient is left · rightᵀ at the stored positions, in bucket order.
func (w *Weights) gradient(method buckets.Method, left, right *graph.Tensor) *graph.Tensor {
	g, batch := left.RequireVisible(), left.Shape()[1]
	if batch == 0 {
		return ops.Zeros(g, w.Values.Shape(), left.DType())
	}
	l := w.newLowering(method, batch)
	out := g.NewResult(left.DType(), w.Values.Shape(), l.layout("result", func() *layout.Layout {
		return evenShares(l.Buckets(), l.ValueRoom(), l.tileOf)
	}), reason.Operand("sparse buckets"))
	l.since = g.LastVariable()
	l.emitGradient(left, right, l.byBucket(out))
	return out
}

// emitGradient leaves the buckets where they are. The dense operands go round instead, with the id of the subgroups
// that they serve.
func (l *lowering) emitGradient(left, right *graph.Tensor, out views.View) {
	rows, placeRows := l.place("left", left, l.side(false))
	cols, placeCols := l.place("right", right, l.side(true))
	ids, meta, partials := l.buffers("ids", dtype.Uint32, l.Depth, 2), l.byBucket(l.w.meta), out
	if l.Cost.Partials != out.DType {
		partials = l.buffers("partials", l.Cost.Partials, l.Depth, l.ValueRoom())
	}
	multiply := func(stage string, zeroes bool) *ipu.Program {
		return l.compute(stage, partials, zeroes, []views.View{rows, cols, meta, ids}, func(i int) []views.View {
			return []views.View{rowOf(rows, i), rowOf(cols, i), rowOf(meta, i), rowOf(ids, i)}
		}, func(c *ipu.VertexCall, _ int) (buckets.Spent, int) {
			return l.Gradient(kernel.Floats(c.Out[0]), kernel.Floats(c.In[0]), kernel.Floats(c.In[1]), c.In[2],
				int(c.In[3][0])), int(c.In[3][1])
		})
	}
	shift := func(stage string, rowsBy, colsBy, batchBy int, moving ...views.View) *ipu.Program {
		return l.shift(stage, moving, moving, rowsBy, colsBy, batchBy)
	}
	roundTheBatch := func(stage string, zeroes bool) sweep {
		s := sweep{multiply(stage, zeroes)}
		if l.Depth > 1 {
			s = append(s,
				l.g.Repeat(l.Depth-1,
					l.g.Parent(ipu.Sequence, "", shift("shift batch", 0, 0, 1, rows, cols, ids),
						multiply(stage+" again", false))))
		}
		return s
	}
	pass := sparsePass{
		before: []*ipu.Program{placeRows, placeCols, l.numberSubgroups(ids)}, home: roundTheBatch("multiply", true),
	}
	if l.Parts() > 1 {
		pass.spills = l.spillLoop(nil, shift("shift rows", -1, 0, 0, rows, ids),
			shift("shift columns", 0, -1, 0, cols, ids), roundTheBatch("multiply spilled", false))
	}
	if l.Cost.Partials != out.DType {
		pass.after = []*ipu.Program{l.castPartials(partials, out)}
	}
	w, leftView, rightView := l.w, left.View, right.View
	l.emit(pass, func(f ipu.Frame) {
		left, right := padded(f, leftView, l.PaddedBatch()), padded(f, rightView, l.PaddedBatch())
		l.WholeGradient(f.Pool(), w.Pattern, kernel.Floats(f.Output(out)), left, right)
	})
}

// padded is a matrix with zeros added to each row, up to the given width.
func padded(f ipu.Frame, matrix views.View, width int) []float32 {
	if matrix.Shape[1] == width {
		return f.Floats(matrix)
	}
	words := f.Scratch(matrix.Shape[0] * width)
	clear(words)
	kernel.Copy(f.Pool(), kernel.Strided{Data: words, Shape: matrix.Shape, Strides: []int{width, 1}}, f.Read(matrix))
	return kernel.Floats(words)
}

// numberSubgroups labels the operands on each tile with their subgroup id, and with how much of the batch they hold.
func (l *lowering) numberSubgroups(ids views.View) *ipu.Program {
	return l.step("set ids", &ipu.ComputeSet{
		Codelets: lower.Codelets("Fill", ids.DType, lower.CopyCodeBytes), Writes: []views.View{ids}, Count: l.Buckets(),
		Vertex: func(i int) ipu.Vertex {
			return ipu.Vertex{
				Tile: l.tileOf(i), Out: []views.View{rowOf(ids, i)}, Cycles: cycles.CopyStart,
				Run: func(c *ipu.VertexCall) {
					c.Out[0][0], c.Out[0][1] = uint32(l.SubgroupID(i)), uint32(l.Batch.Size(i%l.Depth))
				},
			}
		},
	})
}

func (l *lowering) castPartials(partials, out views.View) *ipu.Program {
	return l.step("cast", &ipu.ComputeSet{
		Codelets: lower.Codelets("ReducePartials", partials.DType, lower.ReduceCodeBytes),
		Reads:    []views.View{partials},
		Writes:   []views.View{out}, Count: l.Buckets(),
		Vertex: func(i int) ipu.Vertex {
			return ipu.Vertex{
				Tile: l.tileOf(i), In: []views.View{rowOf(partials, i)}, Out: []views.View{rowOf(out, i)},
				Run:    lower.CopyField,
				Cycles: cycles.SumPartials(l.g.Target, 1, l.ValueRoom(), partials.DType, out.DType),
			}
		},
	})
}
