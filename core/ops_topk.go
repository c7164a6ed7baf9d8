package core

import (
	"math"
	"math/bits"
	"slices"

	"frepl/core/api"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

type largest struct {
	Values  *Tensor `json:"values"`
	Indices *Tensor `json:"indices"`
}

var _ = declareOps(
	api.Decl{
		Name: "fr.topK", Params: "t, k", Func: (*Tensor).topK, Example: "fr.topK(fr.constant([3, 9, 5]), 2).indices",
		Doc: "The k largest elements of the last dimension and their uint32 indices, largest first; on a tie the lower index first.",
	},
	api.Decl{
		Name: "fr.argMax", Params: "t, dim?", Func: (*Tensor).argMax, Example: "fr.argMax(fr.constant([3, 9, 5]))",
		Doc: "The uint32 index of the largest element along a dimension, the last by default.",
	},
)

func (t *Tensor) argMax(dim *int) *Tensor {
	t.requireRows()
	d := t.rank() - 1
	if dim != nil {
		d = t.axis(*dim)
	}
	if t.use(); t.shape()[d] == 0 {
		fault.New("the shape %s has no elements to choose from", show(t.shape())).Throw()
	}
	return t.permute(moved(t.rank(), d, t.rank()-1)).topK(1).Indices.squeeze(-1)
}

// topK is a reduction whose partials are each run's k best values, with their indices.
func (t *Tensor) topK(k int) largest {
	t.requireRows()
	g, length := t.use(), t.shape()[t.rank()-1]
	if k < 0 || k > length {
		fault.New("k is %d, but the last dimension of %s has %d elements", k, show(t.shape()), length).Throw()
	}
	shape := append(slices.Clone(t.shape()[:t.rank()-1]), k)
	var out largest
	if g.checkSize(shape) == 0 {
		out = largest{g.zeros(shape, t.dtype()), g.zeros(shape, dtype.Uint32)}
	} else {
		planKey, stages := g.planReduction(t.view, plan.Reduction{Outer: t.len() / length, Length: length, Width: 1, Vector: 1, Gain: 2 * k})
		fields := []ipu.View{t.view}
		for i, stage := range stages {
			fields = g.selectStage(planKey.Int(i, k), stage, fields, k, length)
		}
		out = largest{g.tensor(fields[0].Reshape(shape...)), g.tensor(fields[1].Reshape(shape...))}
	}
	out.Values.derive(t, func(up *Tensor) *Tensor { return up.putAlong(out.Indices, t) }, out.Indices)
	return out
}

// selectOutline is the cost of one stage of topK.
type selectOutline struct {
	selection
	stage  *plan.Stage
	key    key.Key
	target *ipu.Target
	in     []ipu.View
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

func (o *selectOutline) Fetch(t *ipu.Traffic) {
	for _, view := range o.in {
		fetchStage(t, o.stage, view, o.rowWidth)
	}
}

// selectStage takes the tensor's values, or the values and indices of the stage before.
func (g *Graph) selectStage(planKey key.Key, stage plan.Stage, in []ipu.View, k, length int) []ipu.View {
	defer g.stage(stage.Name)()
	l := ipu.MemoFrom(g.Graph, g.home(), planKey.Text("layout"), func() *layout.Layout { return stage.Layout.Widen(k) })
	out := []ipu.View{g.temporary(in[0].DType, []int{l.Len()}, l, "reduction result"), g.temporary(dtype.Uint32, []int{l.Len()}, l, "reduction result")}
	s := selection{dtype: in[0].DType, k: k, length: length, rowWidth: 1}
	if len(in) > 1 {
		s.rowWidth = k
	}
	outline := &selectOutline{s, &stage, planKey, g.Target, in}
	widened := func(views []ipu.View, rects []layout.Rect, width int) (picked []ipu.View) {
		rects = slices.Clone(rects)
		for i := range rects {
			rects[i].Col1 = width
		}
		for _, view := range views {
			picked = append(picked, view.Pick(width, rects))
		}
		return picked
	}
	g.execute(&ipu.ComputeSet{
		Codelets: codelet("TopK", s.dtype, reduceCodeBytes), Reads: in, Writes: out, Count: len(stage.Work.Tiles()),
		Tiles: stage.Work.Range(), Plan: planKey, Outline: outline, Exact: true,
		Merged: func(f *ipu.Frame) {
			from := denseAll(f, in)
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
				if value, index = from[0][begin+at], uint32(cuts[j]%s.length+at); known != nil {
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
			if i += kernel.FirstNotBelow(kernel.Floats(words[i:]), math.Float32frombits(words[uint32(bar)])); i == len(words) {
				break
			}
		}
		if rank := uint64(^s.order(words[i]))<<32 | uint64(i); rank < bar && (indices == nil || indices[i] != noIndex) {
			if ranks = append(ranks, rank); len(ranks) == 2*s.k {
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
