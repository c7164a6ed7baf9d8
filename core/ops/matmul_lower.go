package ops

import (
	"fmt"
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// matMulLowering is a plan with what all its uses share.
type matMulLowering struct {
	*plan.MatMul
	key     key.Key
	cuts    plan.Cuts
	stages  plan.SumStages
	working [][]int // see workingSlabs
	result  *layout.Layout
	slices  []matMulSlice
	// schedules are the host's.
	schedules *kernel.Schedules
}

// matMulSlice is one box of the result, which all the tiles make together.
type matMulSlice struct {
	g, m, n  []part
	sizes    key.Key          // of the parts. Slices that agree differ only in where their operands lie
	partials []*layout.Layout // before each stage of the reduction
}

// part is what one of the tiles that split a dimension takes of it. It is never empty.
type part struct{ index, begin, end int }

func (p part) len() int { return p.end - p.begin }

// resultBlock is a block of the result. Each of the tiles that split K has partials for all of it.
type resultBlock struct{ g, m, n part }

func (b resultBlock) len() int { return b.g.len() * b.m.len() * b.n.len() }

func (s *matMulSlice) blocks() int { return len(s.g) * len(s.m) * len(s.n) }

func (s *matMulSlice) block(i int) resultBlock {
	return resultBlock{s.g[i/len(s.n)/len(s.m)], s.m[i/len(s.n)%len(s.m)], s.n[i%len(s.n)]}
}

// box is all the blocks together.
func (s *matMulSlice) box() resultBlock {
	all := func(parts []part) part { return part{begin: parts[0].begin, end: parts[len(parts)-1].end} }
	return resultBlock{all(s.g), all(s.m), all(s.n)}
}

// before counts the elements of the blocks before b.
func (s *matMulSlice) before(b resultBlock) int {
	box := s.box()
	inRow := (b.m.begin-box.m.begin)*box.n.len() + b.m.len()*(b.n.begin-box.n.begin)
	return (b.g.begin-box.g.begin)*box.m.len()*box.n.len() + b.g.len()*inRow
}

func boxOf(v views.View, g, rows, cols part) views.View {
	return v.Box(g.begin, g.end, rows.begin, rows.end, cols.begin, cols.end)
}

// partsOfSlices groups a dimension's cuts by slice, and leaves out the slices that get nothing.
func partsOfSlices(cuts []int, tiles int) (all [][]part) {
	for ; len(cuts) > 1; cuts = cuts[tiles:] {
		var parts []part
		for i := range tiles {
			if cuts[i] < cuts[i+1] {
				parts = append(parts, part{i, cuts[i], cuts[i+1]})
			}
		}
		if parts != nil {
			all = append(all, parts)
		}
	}
	return all
}

func newMatMulLowering(k key.Key, p *plan.MatMul) *matMulLowering {
	l := &matMulLowering{MatMul: p, key: k, cuts: p.Cuts(), stages: p.SumStages(), result: p.ResultLayout()}
	l.schedules = new(kernel.Schedules)
	l.working = workingSlabs(l.stages, p.Tiles.K)
	alongM := partsOfSlices(l.cuts.M, p.Tiles.M)
	alongN := partsOfSlices(l.cuts.N, p.Tiles.N)
	partials := map[key.Key][]*layout.Layout{}
	for _, g := range partsOfSlices(l.cuts.G, p.Tiles.G) {
		for _, m := range alongM {
			for _, n := range alongN {
				s := matMulSlice{g: g, m: m, n: n, sizes: k}
				for _, part := range slices.Concat(g, m, n) {
					s.sizes = s.sizes.Int(part.index, part.len())
				}
				s.sizes = s.sizes.Int(len(g), len(m))
				if partials[s.sizes] == nil && l.Reduces() {
					for stage := range l.stages {
						partials[s.sizes] = append(partials[s.sizes], l.partialsLayout(&s, stage))
					}
				}
				s.partials = partials[s.sizes]
				l.slices = append(l.slices, s)
			}
		}
	}
	return l
}

func (l *matMulLowering) tile(b resultBlock, k int) int {
	return l.Tile(b.g.index, b.m.index, k, b.n.index)
}

// Moved is the same lowering, so many tiles further on.
func (l *matMulLowering) Moved(by int) *matMulLowering {
	moved := *l
	moved.MatMul = new(*l.MatMul)
	moved.result = l.result.Moved(by)
	moved.slices = slices.Clone(l.slices)
	moved.Range = l.Range.Moved(by)
	for i, s := range l.slices {
		moved.slices[i].partials = nil
		for _, partials := range s.partials {
			moved.slices[i].partials = append(moved.slices[i].partials, partials.Moved(by))
		}
	}
	return &moved
}

// emit adds the steps of a · b, all three seen as [G, rows, columns].
func (l *matMulLowering) emit(g *graph.Graph, a, b, out views.View) {
	defer graph.Swap(&g.Origin.Role, origin.Product)() // also within a layer
	since, inSeries := g.LastVariable(), len(l.slices) > 1 || l.Series.K > 1
	var steps []*ipu.Program
	add := func(stage string, cs *ipu.ComputeSet) {
		defer g.Stage(stage)()
		defer graph.Swap(&g.Origin.Sliced, inSeries)()
		cs.Mode = g.Mode
		steps = append(steps, g.Execute(cs))
	}
	left, right, transposes := l.rearrange(g, a, b, add)
	if len(l.slices) > 1 {
		// No step writes all of the result, so its life must be started.
		steps = append(steps, g.WriteUndef(out))
	}
	for i, slice := range l.slices {
		all := slice.box()
		box := boxOf(out, all.g, all.m, all.n)
		partials := box
		if l.Reduces() {
			partials = l.newPartials(g, &slice, 0)
		}
		for j := range l.Series.K {
			name := "multiply"
			if inSeries {
				name = fmt.Sprintf("multiply %d of %d", i*l.Series.K+j+1, len(l.slices)*l.Series.K)
			}
			step := &multiplyStep{
				matMulLowering: l, slice: &l.slices[i], i: i, j: j, a: left, b: right, out: out, partials: partials,
				transposes: transposes,
			}
			add(name, step.computeSet())
		}
		for stage := range slice.partials {
			step := &partialsStep{matMulLowering: l, slice: &l.slices[i], stage: stage, from: partials, to: out}
			if !step.isLast() {
				step.to = l.newPartials(g, &slice, stage+1)
			}
			add(step.name(), step.computeSet(i > 0))
			partials = step.to
		}
	}
	nanOnOverflow := g.Mode.NaNOnOverflow
	g.Emit(g.Group(steps, since, func(f ipu.Frame) {
		multiplyInBands(f, a, b, out, func(a, b, out views.View) {
			product := l.hostProduct(f, a, b, nanOnOverflow)
			product.C = kernel.Floats(f.Output(out))
			kernel.MatMul(f.Pool(), &product)
		})
	}).Leading(&ipu.Leader{
		Rows: l.G * l.M, In: []views.View{a, b}, Out: out,
		Run: func(f ipu.Frame, out []float32, then kernel.Sequel) {
			product := l.hostProduct(f, a, b, nanOnOverflow)
			product.C, product.Then = out, then
			kernel.MatMul(f.Pool(), &product)
		},
	}))
}

// hostProduct reads the factors, and leaves the result to the caller.
func (l *matMulLowering) hostProduct(f ipu.Frame, a, b views.View, nanOnOverflow bool) kernel.Product {
	product := kernel.Product{
		Batch: a.Shape[0], M: a.Shape[1], K: l.K, N: b.Shape[2], A: matrixOf(f.Read(a)), B: matrixOf(f.Read(b)),
		Slabs: l.cuts.Slabs, HalfPartials: l.Partials == dtype.Float16, NaNOnOverflow: nanOnOverflow,
		KeepA: lower.Keeper(f, a, "left factor"), KeepB: lower.Keeper(f, b, "right factor"), Schedules: l.schedules,
	}
	for _, stage := range l.stages {
		product.FanIns = append(product.FanIns, stage.FanIn)
	}
	return product
}

// newPartials holds what a stage of the reduction adds up.
func (l *matMulLowering) newPartials(g *graph.Graph, s *matMulSlice, stage int) views.View {
	defer g.Stage("partials")()
	placed := s.partials[stage]
	return g.NewTemporary(l.Partials, []int{placed.Len()}, placed, reason.Partials("matMul partials"))
}

func matrixOf(s kernel.Strided) kernel.Matrix {
	return kernel.Matrix{
		Data: kernel.Floats(s.Data[s.Offset:]), BatchStride: s.Strides[0], RowStride: s.Strides[1],
		ColStride: s.Strides[2],
	}
}
