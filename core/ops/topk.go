package ops

import (
	"math"
	"math/bits"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

type Largest struct {
	Values  *graph.Tensor `json:"values"`
	Indices *graph.Tensor `json:"indices"`
}

func topKDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.topK", Params: "t, k", Func: TopK, Example: "fr.topK(fr.constant([3, 9, 5]), 2).indices",
			Doc: "The k largest elements of the last dimension and their uint32 indices, largest first; " +
				"on a tie the lower index first.",
		},
		api.Decl{
			Name: "fr.argMax", Params: "t, dim?", Func: ArgMax, Example: "fr.argMax(fr.constant([3, 9, 5]))",
			Doc: "The uint32 index of the largest element along a dimension, the last by default.",
		},
	)
}

func ArgMax(t *graph.Tensor, dim *int) *graph.Tensor {
	t.RequireRows()
	d := t.Rank() - 1
	if dim != nil {
		d = t.Axis(*dim)
	}
	t.Use()
	if t.Shape()[d] == 0 {
		fault.New("the shape %s has no elements to choose from", host.FormatShape(t.Shape())).Throw()
	}
	return Squeeze(TopK(Permute(t, moveDim(t.Rank(), d, t.Rank()-1)), 1).Indices, -1)
}

// TopK is a reduction whose partials are each run's k best values, with their indices.
func TopK(t *graph.Tensor, k int) Largest {
	t.RequireRows()
	g, length := t.Use(), t.Shape()[t.Rank()-1]
	if k < 0 || k > length {
		fault.New("k is %d, but the last dimension of %s has %d elements",
			k, host.FormatShape(t.Shape()), length).Throw()
	}
	shape := append(slices.Clone(t.Shape()[:t.Rank()-1]), k)
	var out Largest
	if g.CheckSize(shape) == 0 {
		out = Largest{Zeros(g, shape, t.DType()), Zeros(g, shape, dtype.Uint32)}
	} else {
		planKey, stages := planReduction(g, t.View, plan.Reduction{
			Outer: t.Len() / length, Length: length, Width: 1, Vector: 1, Gain: 2 * k,
		})
		fields := []views.View{t.View}
		for i, stage := range stages {
			fields = selectStage(g, planKey.Int(i, k), stage, fields, k, length)
		}
		out = Largest{g.NewTensor(fields[0].Reshape(shape...)), g.NewTensor(fields[1].Reshape(shape...))}
	}
	out.Values.Derive(t, func(up *graph.Tensor) *graph.Tensor { return putAlong(up, out.Indices, t) }, out.Indices)
	return out
}

// selectOutline is the cost of one stage of topK.
type selectOutline struct {
	selection
	stage  *plan.Stage
	key    key.Key
	target *target.Target
	in     []views.View
}

func (o *selectOutline) Bare(i int) ipu.Vertex {
	tile, rows := o.stage.Work.Tiles()[i], 0
	for _, r := range o.stage.Work.Rects(tile) {
		rows += o.stage.Cuts[r.Row1] - o.stage.Cuts[r.Row0]
	}
	// Guessed: a compare for each element, and a heap of k for those that are kept.
	kept := o.k * o.stage.Work.Counts().At(tile)
	return ipu.Vertex{Tile: tile, Cycles: cycles.Shared(o.target, 4*rows*o.rowWidth+12*kept*bits.Len(uint(o.k)))}
}

func (o *selectOutline) Wiring() key.Key { return o.key }

func (o *selectOutline) Fetch(t *exchange.Traffic) {
	for _, view := range o.in {
		fetchStage(t, o.stage, view, o.rowWidth)
	}
}

// selectStage takes the tensor's values, or the values and indices of the stage before.
func selectStage(g *graph.Graph, planKey key.Key, stage plan.Stage, in []views.View, k, length int) []views.View {
	defer g.Stage(stage.Name)()
	l := ipu.MemoFrom(g.Graph, lower.HomeTile(g), planKey.Text("layout"), func() *layout.Layout {
		return stage.Layout.Widen(k)
	})
	out := []views.View{
		g.NewTemporary(in[0].DType, []int{l.Len()}, l, "reduction result"),
		g.NewTemporary(dtype.Uint32, []int{l.Len()}, l, "reduction result"),
	}
	s := selection{dtype: in[0].DType, k: k, length: length, rowWidth: 1}
	if len(in) > 1 {
		s.rowWidth = k
	}
	outline := &selectOutline{s, &stage, planKey, g.Target, in}
	widened := func(views []views.View, rects []layout.Rect, width int) (picked []views.View) {
		rects = slices.Clone(rects)
		for i := range rects {
			rects[i].Col1 = width
		}
		for _, view := range views {
			picked = append(picked, view.Pick(width, rects))
		}
		return picked
	}
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets("TopK", s.dtype, lower.ReduceCodeBytes), Reads: in, Writes: out,
		Count: len(stage.Work.Tiles()),
		Tiles: stage.Work.Range(), Plan: planKey, Outline: outline, Exact: true,
		Merged: func(f ipu.Frame) {
			from := lower.DenseAll(f, in)
			s.runAll(f.Pool(), f.Output(out[0]), f.Output(out[1]), from, stage.Cuts)
		},
		Vertex: func(i int) ipu.Vertex {
			v := outline.Bare(i)
			outs, ins := stage.Work.Rects(v.Tile), stage.AppendInputs(nil, v.Tile)
			v.In, v.Out = widened(in, ins, s.rowWidth), widened(out, outs, k)
			v.Run = func(c *ipu.VertexCall) {
				values, indices, from := c.Out[0], c.Out[1], slices.Clone(c.In)
				for j, r := range outs {
					s.run(values, indices, from, stage.Cuts[r.Row0:r.Row1+1])
					values, indices = values[r.Len()*k:], indices[r.Len()*k:]
					for field := range from {
						from[field] = from[field][ins[j].Len()*s.rowWidth:]
					}
				}
			}
			return v
		},
	})
	return out
}

type selection struct {
	dtype               dtype.Type
	k, length, rowWidth int
}

// noIndex pads the partial of a run that is shorter than k.
const noIndex = math.MaxUint32

func (s selection) runAll(pool *kernel.Pool, values, indices []uint32, from [][]uint32, cuts []int) {
	const grain = 16 << 10
	runs := len(cuts) - 1
	pool.For(runs, layout.CeilDiv(grain*runs, len(from[0])), func(_, begin, end int) {
		part := slices.Clone(from)
		for field := range part {
			part[field] = part[field][cuts[begin]*s.rowWidth:]
		}
		s.run(values[begin*s.k:], indices[begin*s.k:], part, cuts[begin:end+1])
	})
}

// run keeps the best k of each run. from starts at the first run.
func (s selection) run(values, indices []uint32, from [][]uint32, cuts []int) {
	if s.k == 1 && len(from) == 1 && s.dtype.IsFloat() {
		s.findLargest(values, indices, kernel.Floats(from[0]), cuts)
		return
	}
	best := make([]uint64, 0, 2*s.k)
	for j := range len(cuts) - 1 {
		begin, end := (cuts[j]-cuts[0])*s.rowWidth, (cuts[j+1]-cuts[0])*s.rowWidth
		var known []uint32
		if len(from) > 1 {
			known = from[1][begin:end]
		}
		best = s.best(best[:0], from[0][begin:end], known)
		for i := range s.k {
			value, index := uint32(0), uint32(noIndex)
			if i < len(best) {
				at := int(uint32(best[i]))
				value, index = from[0][begin+at], uint32(cuts[j]%s.length+at)
				if known != nil {
					index = known[at]
				}
			}
			values[j*s.k+i], indices[j*s.k+i] = value, index
		}
	}
}

// best lists the ranks of a run's best k words, in order. A rank is the word's reversed order above its place in
// the run, so the least is the best; equal partials are in the order of their indices already.
func (s selection) best(ranks []uint64, words, indices []uint32) []uint64 {
	trim := func() {
		slices.Sort(ranks)
		ranks = ranks[:min(s.k, len(ranks))]
	}
	bar := uint64(math.MaxUint64) // what a rank must beat
	for i := 0; i < len(words); i++ {
		if bar != math.MaxUint64 && s.dtype.IsFloat() {
			i += kernel.FirstNotBelow(kernel.Floats(words[i:]), math.Float32frombits(words[uint32(bar)]))
			if i == len(words) {
				break
			}
		}
		if rank := uint64(^s.order(words[i]))<<32 | uint64(i); rank < bar && (indices == nil || indices[i] != noIndex) {
			ranks = append(ranks, rank)
			if len(ranks) == 2*s.k {
				trim()
				bar = ranks[s.k-1]
			}
		}
	}
	trim()
	return ranks
}

// findLargest is run for one float of each run, in two passes of vector code.
func (s selection) findLargest(values, indices []uint32, from []float32, cuts []int) {
	largest := kernel.Floats(values[:len(cuts)-1])
	kernel.NewTree(kernel.Maximum, [][]int{cuts}, 1).Reduce(nil, largest, from, 0)
	for j, top := range largest {
		run := from[cuts[j]-cuts[0] : cuts[j+1]-cuts[0]]
		at := kernel.FirstNotBelow(run, top)
		if top != top {
			at = kernel.FirstNaN(run)
		}
		largest[j], indices[j] = run[at], uint32(cuts[j]%s.length+at)
	}
}

// order maps words to numbers that sort as their values do. NaN is the largest, as in PyTorch.
func (s selection) order(word uint32) uint32 {
	const sign, infinity = 1 << 31, 0x7f800000
	switch {
	case s.dtype.IsSigned():
		return word ^ sign
	case !s.dtype.IsFloat():
		return word
	case word&^sign > infinity:
		return math.MaxUint32
	case word > sign:
		return ^word
	}
	return word | sign
}
