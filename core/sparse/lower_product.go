package sparse

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/sparse/buckets"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

func (w *Weights) product(x *graph.Tensor, transposed bool) *graph.Tensor {
	g, shape := x.RequireVisible(), []int{w.shape()[0], x.Shape()[1]}
	if transposed {
		shape[0] = w.shape()[1]
	}
	if g.CheckSize(shape) == 0 {
		return ops.Zeros(x.Use(), shape, x.DType())
	}
	l := w.newLowering(w.plan.ProductMethod(transposed), shape[1])
	out := g.NewResult(x.DType(), shape, l.denseLayout("result", l.side(transposed)),
		reason.Result("sparse matMul result"))
	l.since = g.LastVariable()
	l.emitProduct(x, out.View)
	return out
}

func (l *lowering) emitProduct(x *graph.Tensor, out views.View) {
	w, transposed, xView := l.w, l.Method.Transposes(), x.View
	dense, placing := l.place("operand", x, l.side(!transposed))
	steps, values, meta := []*ipu.Program{placing}, l.byBucket(w.Values), l.byBucket(w.meta)
	if l.Method == buckets.GradA {
		second := l.buffers("transposed values", x.DType(), l.Depth, l.ValueRoom())
		steps = append(steps, l.transposeBuckets(second, values, meta))
		values = second
		meta = l.byBucket(w.transposedMeta)
	}
	partials := l.buffers("partials", l.Cost.Partials, l.busy, l.PartialsLen())
	multiply := func(stage string, zeroes bool, values, meta views.View) *ipu.Program {
		return l.compute(stage, partials, zeroes, []views.View{dense, values, meta}, func(i int) []views.View {
			first := i / l.busy * l.Depth
			return []views.View{
				rowOf(dense, i), values.Slice(0, first, first+l.Depth), meta.Slice(0, first, first+l.Depth),
			}
		}, func(c *ipu.VertexCall, i int) (buckets.Spent, int) {
			return l.Multiply(kernel.Floats(c.Out[0]), kernel.Floats(c.In[0]), kernel.Floats(c.In[1]), c.In[2],
				l.SubgroupID(l.bucketOf(i))), l.Batch.Size(i % l.busy)
		})
	}
	pass := sparsePass{before: steps, home: sweep{multiply("multiply", true, values, meta)}}
	if l.Parts() > 1 {
		// Copies of the buckets go round, and the dense operand stays.
		moving := []views.View{
			l.buffers("moving values", values.DType, l.Depth, l.ValueRoom()),
			l.buffers("moving meta-info", meta.DType, l.Depth, l.MetaRoom()),
		}
		start := l.shift("copy buckets", []views.View{values, meta}, moving, 0, 0, 0)
		rows := l.shift("shift rows", moving, moving, 1, 0, 0)
		cols := l.shift("shift columns", moving, moving, 0, 1, 0)
		pass.spills = l.spillLoop([]*ipu.Program{start}, rows, cols,
			sweep{multiply("multiply spilled", false, moving[0], moving[1])})
	}
	pass.after = []*ipu.Program{l.reduce(partials, out)}
	l.emit(pass, func(f ipu.Frame) {
		values, dense := f.Floats(w.Values.View), f.Floats(xView)
		w.Pattern.Product(transposed).Times(f.Pool(), kernel.Floats(f.Output(out)), values, dense, l.Batch.Len)
	})
}

// transposeBuckets brings the second set's values up to date, since training changes only the first's.
func (l *lowering) transposeBuckets(second, values, meta views.View) *ipu.Program {
	return l.step("transpose buckets", &ipu.ComputeSet{
		Codelets: lower.Codelets("TransposeBucket", values.DType, lower.ReduceCodeBytes),
		Reads:    []views.View{values, meta}, Writes: []views.View{second}, Count: l.Buckets(), Exact: true,
		Vertex: func(i int) ipu.Vertex {
			return ipu.Vertex{
				Tile: l.tileOf(i), In: []views.View{rowOf(values, i), rowOf(meta, i)},
				Out:    []views.View{rowOf(second, i)},
				Cycles: l.Cost.Permute(l.ValueRoom()),
				Run:    func(c *ipu.VertexCall) { l.TransposeValues(c.Out[0], c.In[0], c.In[1]) },
			}
		},
	})
}

// reduce is the step in which the tiles that share a block of the result each add up one piece of it.
func (l *lowering) reduce(partials, out views.View) *ipu.Program {
	s, z := l.side(l.Method.Transposes()), l.Batch
	all := partials.Reshape(l.Rows.Parts, l.Cols.Parts, z.Parts, s.PartLen, z.PartLen)
	if l.Method.BatchMajor() {
		all = partials.Reshape(l.Rows.Parts, l.Cols.Parts, z.Parts, z.PartLen, s.PartLen).Permute([]int{0, 1, 2, 4, 3})
	}
	if s.isCols {
		all = all.Permute([]int{1, 0, 2, 3, 4})
	}
	spread := l.w.plan.Spread(s.Axis, z, s.users)
	return l.step("reduce", &ipu.ComputeSet{
		Codelets: lower.Codelets("ReducePartials", l.Cost.Partials, lower.ReduceCodeBytes),
		Reads:    []views.View{partials},
		Writes:   []views.View{out},
		Count:    s.Parts * z.Parts * spread.Pieces(), Saturates: l.halfPartials(),
		Vertex: func(i int) ipu.Vertex {
			part := i / spread.Pieces() / z.Parts
			k := i / spread.Pieces() % z.Parts
			piece := i % spread.Pieces()
			row0, row1 := s.Bounds(part)
			z0, z1 := z.Bounds(k)
			r := spread.Piece(row1-row0, z1-z0, piece)
			return ipu.Vertex{
				Tile:   l.userTile(s, part, k, piece),
				In:     []views.View{all.Box(part, part+1, 0, s.users, k, k+1, r.Row0, r.Row1, r.Col0, r.Col1)},
				Out:    []views.View{out.Box(row0+r.Row0, row0+r.Row1, z0+r.Col0, z0+r.Col1)},
				Cycles: cycles.SumPartials(l.g.Target, s.users, r.Len(), l.Cost.Partials, l.Cost.DType),
				Run: func(c *ipu.VertexCall) {
					total := kernel.Floats(c.Out[0])
					for user := range s.users {
						kernel.Add(total, total, kernel.Floats(c.In[0])[user*len(total):])
						if l.halfPartials() && !c.Unrounded {
							kernel.RoundHalf(total, l.NaNOnOverflow)
						}
					}
				},
			}
		},
	})
}
