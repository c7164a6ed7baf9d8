package sparse

import (
	"slices"

	"frepl/core/lower"
	"frepl/core/sparse/buckets"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// sparsePass is a method's programs, in their order.
type sparsePass struct {
	before []*ipu.Program
	home   sweep
	spills *spillLoop // nil if the matrix is all one part
	after  []*ipu.Program
}

// sweep is the compute at one stop: a step, and for a gradient a Repeat of a shift of the batch and another step.
type sweep []*ipu.Program

// spillLoop brings spilled blocks and their parts together. The pattern decides how many turns it takes.
type spillLoop struct {
	anySpilled, while, whichRing, hasWork *ipu.Program // its branches, the outermost first
	start                                 []*ipu.Program
	advance, shiftRows, shiftCols         *ipu.Program
	compute                               sweep
}

func (l *lowering) spillLoop(start []*ipu.Program, shiftRows, shiftCols *ipu.Program, compute sweep) *spillLoop {
	defer l.g.Stage("spill loop")()
	g, spill, words := l.g, l.w.spill.View, len(buckets.Cursor{})
	cursor := g.NewTemporary(dtype.Uint32, []int{words}, layout.OneTile(words, l.tileOf(0)), reason.OneTile)
	steer := func(stage string, reads []views.View, run func(*ipu.VertexCall)) *ipu.Program {
		vertex := ipu.Vertex{
			Tile: l.tileOf(0), In: reads, Out: []views.View{cursor}, Cycles: cycles.SparseSteer, Run: run,
		}
		return l.step(stage, &ipu.ComputeSet{
			Codelets: lower.Codelets("SpillCursor", cursor.DType, lower.CopyCodeBytes), Reads: reads,
			Writes: vertex.Out, Count: 1, Vertex: func(int) ipu.Vertex { return vertex },
		})
	}
	branch := func(t ipu.Type, label string, of views.View, word int, children ...*ipu.Program) *ipu.Program {
		p := g.Branch(t, rowOf(of, word), children...)
		p.Label, p.Step.Pure = label, true // so that fr.recompute may run it again
		return p
	}
	s := &spillLoop{
		start: append(start, steer("start", nil, func(*ipu.VertexCall) {})), compute: compute, shiftRows: shiftRows,
		shiftCols: shiftCols,
	}
	s.advance = steer("advance", []views.View{cursor, spill}, func(c *ipu.VertexCall) {
		lower.CopyField(c)
		(*buckets.Cursor)(c.Out[0]).Advance(c.In[1])
	})
	s.whichRing = branch(ipu.If, "outer ring", cursor, buckets.ShiftsRowsWord, shiftRows, shiftCols)
	s.hasWork = branch(ipu.If, "any work here", cursor, buckets.ComputesWord, g.Parent(ipu.Sequence, "", compute...))
	s.while = branch(ipu.RepeatWhileTrue, "moves left", cursor, buckets.GoesOnWord, s.advance,
		g.Parent(ipu.Sequence, "", s.whichRing, s.hasWork))
	s.anySpilled = branch(ipu.If, "spilled", spill, buckets.MovesWord,
		g.Parent(ipu.Sequence, "", append(slices.Clip(s.start), s.while)...))
	return s
}

// shift gives each tile the rows of the tile that lies so far round the rings. They arrive in a
// second buffer, which then takes the first one's place.
func (l *lowering) shift(stage string, from, to []views.View, rowsBy, colsBy, batchBy int) *ipu.Program {
	return l.step(stage, &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{Name: "Copy", CodeBytes: lower.CopyCodeBytes}}, Reads: from, Writes: to,
		Count: l.Buckets(), Exact: true,
		Vertex: func(bucket int) ipu.Vertex {
			i, j, k := l.Place(bucket)
			source := l.Bucket(i+rowsBy, j+colsBy, k+batchBy)
			v := ipu.Vertex{Tile: l.tileOf(bucket), Cycles: cycles.CopyStart}
			for field := range from {
				v.In = append(v.In, rowOf(from[field], source))
				v.Out = append(v.Out, rowOf(to[field], bucket))
				if source == bucket {
					v.Cycles += layout.CeilDiv(from[field].Shape[1]*from[field].DType.Size(), l.g.Target.DataPathBytes)
				}
			}
			v.Run = func(c *ipu.VertexCall) {
				for field := range from {
					copy(c.Out[field], c.In[field])
				}
			}
			return v
		},
	})
}

// emit appends a pass. Float16 partials are rounded on the way, so they have no shortcut.
func (l *lowering) emit(pass sparsePass, shortcut func(ipu.Frame)) {
	steps := slices.Concat(pass.before, pass.home)
	if pass.spills != nil {
		steps = append(steps, pass.spills.anySpilled)
	}
	if l.halfPartials() {
		shortcut = nil
	}
	var counted *buckets.Pattern
	var tally []ipu.Tally
	op := lower.PlannedOp{
		First: l.firstStep, End: len(l.g.Steps()), Describe: l.w.DescribePlan, Tally: func() []ipu.Tally {
			if counted != l.w.Pattern {
				counted, tally = l.w.Pattern, l.tally(pass, l.w.Pattern)
			}
			return tally
		},
	}
	lower.AddPlannedOp(l.g, op)
	l.g.Emit(l.g.Group(append(steps, pass.after...), l.since, shortcut).Tallied(op.Tally))
}

// tally works out on the host what running a pass counts.
func (l *lowering) tally(pass sparsePass, pattern *buckets.Pattern) []ipu.Tally {
	var t stepRuns
	home, spilled := l.Work(pattern, l.tileOf)
	t.add(1, pass.before...)
	t.addSweep(1, pass.home, home)
	if s, route := pass.spills, pattern.Route(); s != nil {
		moves := route.RowShifts + route.ColShifts
		t.add(1, s.anySpilled)
		t.add(min(moves, 1), s.start...)
		t.add(moves+min(moves, 1), s.advance, s.while)
		t.add(moves, s.whichRing, s.hasWork)
		t.add(route.RowShifts, s.shiftRows)
		t.add(route.ColShifts, s.shiftCols)
		t.addSweep(route.Computes(), s.compute, spilled)
	}
	t.add(1, pass.after...)
	return slices.DeleteFunc(t, func(step ipu.Tally) bool { return step.Runs == 0 })
}

type stepRuns []ipu.Tally

// add counts runs of some programs' own steps, without their children's.
func (t *stepRuns) add(runs int, programs ...*ipu.Program) {
	for _, p := range programs {
		*t = append(*t, ipu.Tally{Step: p.Step, Runs: runs})
	}
}

func (t *stepRuns) addSweep(runs int, s sweep, work buckets.SweepWork) {
	*t = append(*t, ipu.Tally{Step: s[0].Step, Runs: runs, Work: work.First})
	for _, repeat := range s[1:] {
		t.add(runs*repeat.Count, repeat.Children[0].Children...)
		(*t)[len(*t)-1].Work = work.Rest
	}
}
