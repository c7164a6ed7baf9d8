package ops

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

func cumSumDecls() []api.Decl {
	return api.Methods(api.Decl{
		Name: "fr.cumSum", Params: "t, dim", Func: CumSum, Example: "fr.constant([1, 2, 3]).cumSum(0)",
		Doc: "The running sum along a dimension, with float32 partials for floats.",
	})
}

func CumSum(t *graph.Tensor, dim int) *graph.Tensor {
	rows, back := dimToEnd(CastIfNeeded(t, SumDType(t.DType())), dim)
	return back(scanRows(rows, false))
}

// scan is a running sum along the rows of a matrix. Where rows are cut into blocks, a first step adds up each block.
// Each tile then starts from the totals of the blocks before its own.
type scan struct {
	*rowBlocks
	target          *target.Target
	in, totals, out views.View
	fromEnd         bool
}

func scanRows(t *graph.Tensor, fromEnd bool) *graph.Tensor {
	g := t.Graph
	if g.CheckSize(t.Shape()) == 0 {
		return Clone(t)
	}
	in := asRows(t.View)
	s := &scan{rowBlocks: cutRows(g, in.Shape[0], in.Shape[1]), target: g.Target, in: in, fromEnd: fromEnd}
	out := g.NewResult(t.DType(), t.Shape(), s.layout, reason.Result("by rows"))
	s.out = asRows(out.View)
	if s.perRow() > 1 {
		restore := g.Stage("totals")
		oneEach := layout.Linear(s.count(), 1, 0, g.Tiles)
		s.totals = g.NewTemporary(partialsOf(t.DType()), []int{s.count()}, oneEach, reason.Partials("reduction result"))
		g.EmitSet(s.totalsStep())
		restore()
	}
	g.EmitSet(s.scanStep())
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return scanRows(up, !fromEnd) })
}

func (s *scan) add(a, b uint32) uint32 {
	if s.in.DType.IsFloat() {
		return math.Float32bits(math.Float32frombits(a) + math.Float32frombits(b))
	}
	return s.in.DType.Wrap(a + b)
}

func (s *scan) sum(words []uint32) (total uint32) {
	for _, word := range words {
		total = s.add(total, word)
	}
	return total
}

// run writes the running sums of some rows of the given width, each starting from the sum of earlier.
func (s *scan) run(out, in, earlier []uint32, width int) {
	for row := 0; row < len(out); row += width {
		total := s.sum(earlier)
		for i := range width {
			if s.fromEnd {
				i = width - 1 - i
			}
			total = s.add(total, in[row+i])
			out[row+i] = total
		}
	}
}

// earlier is the range of the blocks that come before block i in its row.
func (s *scan) earlier(i int) (begin, end int) {
	first := i - i%s.perRow()
	if s.fromEnd {
		return i + 1, first + s.perRow()
	}
	return first, i
}

// blockIn is block i of a whole matrix. It is all in one stretch.
func (s *scan) blockIn(matrix []uint32, i int) []uint32 {
	r := s.rect(i)
	return matrix[r.Row0*s.in.Shape[1]+r.Col0:][:r.Len()]
}

func (s *scan) totalsStep() *ipu.ComputeSet {
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("ReduceAdd", s.in.DType, lower.ReduceCodeBytes),
		Reads:    []views.View{s.in}, Writes: []views.View{s.totals}, Count: s.count(), Plan: s.key,
		Vertex: func(i int) ipu.Vertex {
			return ipu.Vertex{
				Tile: s.tile(i), In: s.of(i, s.in), Out: []views.View{s.totals.Slice(0, i, i+1)},
				Cycles: cycles.ReduceRuns(s.target, 1, s.rect(i).Len(), s.target.VectorWidth(s.in.DType), true),
				Run:    func(c *ipu.VertexCall) { c.Out[0][0] = s.sum(c.In[0]) },
			}
		},
		Merged: func(f ipu.Frame) {
			in, totals := f.Dense(s.in), f.Output(s.totals)
			for i := range totals {
				totals[i] = s.sum(s.blockIn(in, i))
			}
		},
	}
}

func (s *scan) scanStep() *ipu.ComputeSet {
	const cyclesPerElement = 3 // guessed: a load, an addition and a store, which wait for each other
	reads := []views.View{s.in}
	if s.totals.Exists() {
		reads = append(reads, s.totals)
	}
	return &ipu.ComputeSet{
		Codelets: lower.Codelets("CumSum", s.in.DType, lower.ReduceCodeBytes),
		Reads:    reads, Writes: []views.View{s.out}, Count: s.count(), Plan: s.key.Bool(s.fromEnd),
		Irregular: s.totals.Exists(),
		Vertex: func(i int) ipu.Vertex {
			r := s.rect(i)
			begin, end := s.earlier(i)
			v := ipu.Vertex{Tile: s.tile(i), In: s.of(i, s.in), Out: s.of(i, s.out)}
			v.Cycles = cycles.Shared(s.target, cyclesPerElement*r.Len()+end-begin)
			if s.in.DType.IsFloat() {
				v.Flops = r.Len()
			}
			if begin < end {
				v.In = append(v.In, s.totals.Slice(0, begin, end))
			}
			v.Run = func(c *ipu.VertexCall) { s.run(c.Out[0], c.In[0], slices.Concat(c.In[1:]...), r.Col1-r.Col0) }
			return v
		},
		Merged: func(f ipu.Frame) {
			in, out := lower.DenseAll(f, reads), f.Output(s.out)
			for i := range s.count() {
				var earlier []uint32
				if begin, end := s.earlier(i); begin < end {
					earlier = in[1][begin:end]
				}
				s.run(s.blockIn(out, i), s.blockIn(in[0], i), earlier, s.rect(i).Col1-s.rect(i).Col0)
			}
		},
	}
}
