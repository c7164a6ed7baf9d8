package ops

import (
	"slices"

	"frepl/core/lower"
	"frepl/core/plan"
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

// reduceStep is one stage of a reduction, with a vertex on each tile of its result.
type reduceStep struct {
	Reduction
	stage  *plan.Stage
	key    key.Key
	target *target.Target
	fields [2]views.View // the input and the result
}

func (r *reduceStep) computeSet() *ipu.ComputeSet {
	name := map[kernel.Reduction]string{
		kernel.Sum: "ReduceAdd", kernel.Maximum: "ReduceMax", kernel.Minimum: "ReduceMin",
		kernel.SumSquares: "ReduceSquareAdd",
	}[r.Op]
	if r.Multiplies {
		name = "ReduceMul"
	}
	work := r.stage.Work
	return &ipu.ComputeSet{
		Codelets: lower.Codelets(name, r.fields[0].DType, lower.ReduceCodeBytes), Reads: r.fields[:1:1],
		Writes: r.fields[1:], Count: len(work.Tiles()),
		Plan: r.key.Int(int(r.To)), Tiles: work.Range(), Outline: r, Vertex: r.vertex,
		Merged: func(f ipu.Frame) {
			values := f.Dense(r.fields[0])
			r.run(f.Pool(), f.Output(r.fields[1]), values, r.stage.Cuts, work.Cols(), work.Cols() == 1)
		},
	}
}

func (r *reduceStep) Bare(i int) ipu.Vertex {
	stage, from := r.stage, r.fields[0].DType
	tile, width, vector := stage.Work.Tiles()[i], stage.Work.Cols(), r.target.VectorWidth(from)
	outs, n, blocks := stage.Work.Rects(tile), 0, 0
	for _, rect := range outs {
		n += (stage.Cuts[rect.Row1] - stage.Cuts[rect.Row0]) * (rect.Col1 - rect.Col0)
		blocks += rect.Row1 - rect.Row0
	}
	v := ipu.Vertex{Tile: tile, StateBytes: 4 * len(outs)}
	switch runs := stage.Work.Counts().At(tile); {
	case stage.Scattered:
		v.Cycles = runs * cycles.ReduceScattered(r.target, layout.CeilDiv(n, runs))
	case width == 1:
		v.Cycles = cycles.ReduceRuns(r.target, runs, n, vector, r.To == dtype.Float32)
	default:
		v.Cycles = cycles.Columns{
			Blocks: blocks, Rows: layout.CeilDiv(n, runs), Cols: layout.CeilDiv(runs, blocks), From: from,
			Adds: !r.Multiplies && r.Op.OfPartials() == kernel.Sum,
		}.Cycles(r.target)
	}
	if from.IsFloat() {
		v.Flops = n
	}
	return v
}

func (r *reduceStep) Wiring() key.Key { return r.key }

func (r *reduceStep) Fetch(t *exchange.Traffic) { fetchStage(t, r.stage, r.fields[0], 1) }

// fetchStage brings a stage its input, which has so many elements in the place of each of the plan's.
func fetchStage(t *exchange.Traffic, stage *plan.Stage, in views.View, each int) {
	if stage.InPlace {
		return
	}
	var rects []layout.Rect
	t.Shares(in, each*stage.Work.Cols(), stage.Work.Tiles(), func(tile int) []layout.Rect {
		rects = stage.AppendInputs(rects[:0], tile)
		for i := range rects {
			rects[i].Col0, rects[i].Col1 = each*rects[i].Col0, each*rects[i].Col1
		}
		return rects
	})
}

func (r *reduceStep) vertex(i int) ipu.Vertex {
	v, width := r.Bare(i), r.stage.Work.Cols()
	outs, ins := r.stage.Work.Rects(v.Tile), r.stage.AppendInputs(nil, v.Tile)
	v.In = []views.View{r.fields[0].Pick(width, ins)}
	v.Out = []views.View{r.fields[1].Pick(width, outs)}
	v.Run = func(c *ipu.VertexCall) {
		to, from := c.Out[0], c.In[0]
		for j, rect := range outs {
			r.run(nil, to[:rect.Len()], from[:ins[j].Len()], ownCuts(r.stage, rect), rect.Col1-rect.Col0, width == 1)
			to, from = to[rect.Len():], from[ins[j].Len():]
		}
	}
	return v
}

// ownCuts are the cuts of a rectangle's rows, counted from its first.
func ownCuts(stage *plan.Stage, r layout.Rect) []int {
	cuts := slices.Clone(stage.Cuts[r.Row0 : r.Row1+1])
	for i := range cuts {
		cuts[i] -= stage.Cuts[r.Row0]
	}
	return cuts
}
