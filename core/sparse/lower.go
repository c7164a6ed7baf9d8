package sparse

import (
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/sparse/buckets"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

const sparseCodeBytes = 1200 // guessed

// lowering builds the steps of one method, on one batch.
type lowering struct {
	buckets.Pass
	g         *graph.Graph
	w         *Weights
	key       key.Key
	tiles     layout.Range
	since     int // the last variable that outlives it
	firstStep int
	// busy is how many of each part's tiles compute. Its vertices are numbered part by part.
	busy int
}

func (w *Weights) newLowering(method buckets.Method, batch int) *lowering {
	g := w.Values.Graph
	l := &lowering{
		Pass: w.plan.Pass(method, batch), g: g, w: w, key: lower.PlanKey(g, string(method)).With(w.key).Int(batch),
		tiles: g.Tiles, firstStep: len(g.Steps()),
	}
	l.busy, l.NaNOnOverflow = l.Batch.Parts, g.Mode.NaNOnOverflow
	if method.IsGradient() {
		l.busy = l.Depth
	}
	return l
}

// tileOf is where a bucket's vertices run: with the bucket, unless fr.onTiles keeps them from there.
func (l *lowering) tileOf(bucket int) int {
	if p := l.w.plan; p.Tile(0) >= l.tiles.Begin && p.Tile(p.Buckets()-1) < l.tiles.End {
		return p.Tile(bucket)
	}
	return l.tiles.Begin + bucket%l.tiles.Len()
}

func (l *lowering) vertices() int           { return l.Parts() * l.busy }
func (l *lowering) bucketOf(vertex int) int { return vertex/l.busy*l.Depth + vertex%l.busy }

func (l *lowering) layout(name string, build func() *layout.Layout) *layout.Layout {
	return ipu.Memo(l.g.Graph, l.key.Text(name), build)
}

// buffers makes a temporary with a row on each of the first depth tiles of every part.
func (l *lowering) buffers(name string, t dtype.Type, depth, each int) views.View {
	defer l.g.Stage(name)()
	shape := []int{l.Parts() * depth, each}
	l.g.CheckSize(shape)
	return l.g.NewTemporary(t, shape, l.layout(name, func() *layout.Layout {
		return evenShares(shape[0], each, func(row int) int { return l.tileOf(row/depth*l.Depth + row%depth) })
	}), bufferReason(name))
}

func (l *lowering) byBucket(t *graph.Tensor) views.View {
	return t.View.Reshape(l.Buckets(), t.Len()/l.Buckets())
}

func rowOf(view views.View, row int) views.View { return view.Slice(0, row, row+1) }

func (l *lowering) step(stage string, cs *ipu.ComputeSet) *ipu.Program {
	defer l.g.Stage(stage)()
	cs.Mode, cs.Plan = l.g.Mode, l.key.Text(stage)
	return l.g.Execute(cs)
}

// side is the rows or the columns of the sparse matrix, as the rows of a dense one.
type side struct {
	buckets.Axis
	isCols bool
	users  int // the parts that share each block of the dense matrix
}

func (l *lowering) side(isCols bool) side {
	if isCols {
		return side{l.Cols, true, l.Rows.Parts}
	}
	return side{l.Rows, false, l.Cols.Parts}
}

// userTile is one of the tiles that share a block of a dense matrix.
func (l *lowering) userTile(s side, part, k, user int) int {
	if s.isCols {
		part, user = user, part
	}
	return l.tileOf(l.Bucket(part, user, k))
}

func (l *lowering) denseLayout(name string, s side) *layout.Layout {
	return l.layout(name, func() *layout.Layout {
		return l.w.plan.DenseLayout(s.Axis, l.Batch, s.users, func(part, k, user int) int {
			return l.userTile(s, part, k, user)
		})
	})
}

// place sends every tile its block of a dense operand, padded and in the method's order.
func (l *lowering) place(name string, x *graph.Tensor, s side) (views.View, *ipu.Program) {
	x.UseAs(reason.Operand("sparse matMul operand"), func() *layout.Layout { return l.denseLayout(name+" layout", s) })
	placed, dense := l.buffers(name, x.DType(), l.busy, s.PartLen*l.Batch.PartLen), x.View
	return placed, l.step("place "+name, &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{Name: "Copy", CodeBytes: lower.CopyCodeBytes}}, Reads: []views.View{dense},
		Writes: []views.View{placed}, Count: l.vertices(), IsCopy: true, Exact: true,
		Vertex: func(i int) ipu.Vertex {
			part, colPart, k := l.Place(l.bucketOf(i))
			if s.isCols {
				part = colPart
			}
			row0, row1 := s.Bounds(part)
			z0, z1 := l.Batch.Bounds(k)
			return ipu.Vertex{
				Tile: l.tileOf(l.bucketOf(i)), In: []views.View{dense.Box(row0, row1, z0, z1)},
				Out: []views.View{rowOf(placed, i)}, Cycles: cycles.CopyStart,
				Run: func(c *ipu.VertexCall) { l.Arrange(c.Out[0], c.In[0], z1-z0) },
			}
		},
	})
}

// compute is a step of the method's own vertices, whose time depends on what they find in the buckets.
// The first of a pass zeroes the partials, and the others go on from them.
func (l *lowering) compute(
	stage string, partials views.View, zeroes bool, reads []views.View, fields func(vertex int) []views.View, run func(c *ipu.VertexCall, vertex int) (spent buckets.Spent, batch int),
) *ipu.Program {
	if !zeroes {
		reads = append(reads, partials)
	}
	return l.step(stage, &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{
			Name:      "sparse." + string(l.Method),
			Variant:   l.Cost.DType.String() + l.Cost.Partials.String() + host.FormatShape([]int{l.Block}),
			CodeBytes: sparseCodeBytes,
		}},
		Reads: reads, Writes: []views.View{partials}, Count: l.vertices(), Saturates: l.halfPartials(),
		Vertex: func(i int) ipu.Vertex {
			v := ipu.Vertex{
				Tile: l.tileOf(l.bucketOf(i)), In: fields(i), Out: []views.View{rowOf(partials, i)},
				StateBytes: lower.WorkListBytes * l.Workers,
			}
			if !zeroes {
				v.In = append(v.In, v.Out[0])
			}
			v.Run = func(c *ipu.VertexCall) {
				if !zeroes {
					copy(c.Out[0], c.In[len(c.In)-1])
				}
				spent, batch := run(c, i)
				c.Cycles, c.Flops = l.StartCycles(zeroes)+spent.Cycles, spent.Flops(batch)
			}
			return v
		},
	})
}

func (l *lowering) halfPartials() bool { return l.Cost.Partials.IsNarrowFloat() }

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
						if l.halfPartials() {
							kernel.RoundHalf(total, l.NaNOnOverflow)
						}
					}
				},
			}
		},
	})
}

func bufferReason(name string) reason.Reason {
	if name == "partials" {
		return reason.Partials("sparse partials")
	}
	return reason.Result("sparse " + name)
}
