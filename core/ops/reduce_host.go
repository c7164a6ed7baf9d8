package ops

import (
	"math"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// run reduces runs of rows. Runs of single elements are added in SIMD lanes, and all others row after row.
func (r Reduction) run(pool *kernel.Pool, to, from []uint32, cuts []int, width int, inLanes bool) {
	switch {
	case r.Multiplies || !r.To.IsFloat():
		r.runSingly(to, from, cuts, width)
	case inLanes:
		kernel.Reduce(pool, r.Op, kernel.Floats(to), kernel.Floats(from), cuts, width)
	default:
		kernel.ReduceRows(pool, r.Op, kernel.Floats(to), kernel.Floats(from), cuts, width)
	}
	r.divide(to)
}

func (r Reduction) divide(totals []uint32) {
	if r.Divisor != 0 {
		for i, x := range kernel.Floats(totals) {
			totals[i] = math.Float32bits(x / float32(r.Divisor))
		}
	}
}

// runSingly is for the reductions that have no vector code.
func (r Reduction) runSingly(to, from []uint32, cuts []int, width int) {
	for j := range len(cuts) - 1 {
		total := to[j*width:][:width]
		copy(total, from[cuts[j]*width:])
		for row := cuts[j] + 1; row < cuts[j+1]; row++ {
			for i, word := range from[row*width:][:width] {
				switch {
				case r.Multiplies && r.To.IsFloat():
					total[i] = math.Float32bits(math.Float32frombits(total[i]) * math.Float32frombits(word))
				case r.Multiplies:
					total[i] = r.To.Wrap(total[i] * word)
				case r.Op == kernel.Sum:
					total[i] = r.To.Wrap(total[i] + word)
				case (r.To.Number(word) > r.To.Number(total[i])) == (r.Op == kernel.Maximum):
					total[i] = word
				}
			}
		}
	}
}

// emitStages adds a reduction's steps. The host takes those of floats as one tree, and stores no partials.
func (r Reduction) emitStages(
	g *graph.Graph, steps []*ipu.Program, since int, k key.Key, stages []plan.Stage, in, out views.View, width int,
) {
	if r.Multiplies || !r.To.IsFloat() {
		for _, step := range steps {
			g.Emit(step)
		}
		return
	}
	tree := ipu.Memo(g.Graph, k.Text("tree").Int(int(r.Op)), func() *kernel.Tree {
		cuts := make([][]int, len(stages))
		for i, stage := range stages {
			cuts[i] = stage.Cuts
		}
		return kernel.NewTree(r.Op, cuts, width)
	})
	if r.NoteTree != nil && width == 1 {
		r.NoteTree(tree)
	}
	whole := func(f ipu.Frame) {
		var totals []uint32
		switch codes, _ := lower.CodesOf(f, in); codes.Codes {
		case dtype.None:
			values := f.Floats(in)
			totals = f.Output(out)
			tree.Reduce(f.Pool(), kernel.Floats(totals), values, 0)
		case dtype.Float16:
			totals = f.Output(out)
			tree.ReduceHalves(f.Pool(), kernel.Floats(totals), codes.Halves()[in.Offset():], 0)
		default:
			totals = f.Output(out)
			decode := func(words []uint32, start int) { codes.Read(words, in.Offset()+start) }
			tree.ReduceDecoded(f.Pool(), kernel.Floats(totals), decode)
		}
		r.divide(totals)
	}
	g.Emit(g.GroupPiecewise(steps, since, whole, &ipu.Piecewise{
		Units: out.Len() / width, In: []ipu.Operand{{View: in}}, Out: []views.View{out},
		Run: func(p *ipu.Piece) {
			tree.Reduce(nil, kernel.Floats(p.Out[0]), kernel.Floats(p.In[0]), p.Begin)
			r.divide(p.Out[0])
		},
		OnHalves: ipu.OnHalves{Run: func(p *ipu.Piece) {
			tree.ReduceHalves(nil, kernel.Floats(p.Out[0]), p.Halves.First, p.Begin)
			r.divide(p.Out[0])
		}},
	}))
}
