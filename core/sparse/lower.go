package sparse

import (
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/sparse/buckets"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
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
	stage string, partials views.View, zeroes bool, reads []views.View, fields func(vertex int) []views.View,
	run func(c *ipu.VertexCall, vertex int) (spent buckets.Spent, batch int),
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

func bufferReason(name string) reason.Reason {
	if name == "partials" {
		return reason.Partials("sparse partials")
	}
	return reason.Result("sparse " + name)
}
