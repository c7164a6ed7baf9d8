package nn

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu/cycles"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// recurrence builds the loops of one recurrent layer. As in poplibs, each turn slices its input from a table,
// multiplies, moves each gate to the tiles of the state, and writes its output to a table.
type recurrence struct {
	RecurrentOptions
	cell
	g          *graph.Graph
	x          *graph.Tensor
	firsts     []*graph.Tensor // the states before the first step, or nil for zeros
	stateShape []int
}

// forwardLoop is a recorded loop. It saves nothing for backward until save is called.
type forwardLoop struct {
	*scan
	inputs, output *graph.Tensor // tables
	states         []*graph.Tensor
	kept           views.View // what the cell's backward needs of a turn
	keptAt         int        // the step of the turn before which that is all there
}

// savedTurns is the tables that backward reads.
type savedTurns struct{ inputs, kept *graph.Tensor }

func (l *forwardLoop) save() savedTurns {
	defer l.g.Stage("save")()
	return savedTurns{inputs: l.inputs, kept: l.insertStore(l.keptAt, l.kept)}
}

// run emits the layer, and returns its output and its last states.
func (r *recurrence) run() []*graph.Tensor {
	g, operands := r.g, present(r.operands()...)
	taped := !g.OffTape && slices.ContainsFunc(operands, needsGradient)
	restore := graph.Swap(&g.OffTape, true)
	loop := r.recordForward()
	var saved func() savedTurns
	var needs []*graph.Tensor
	if taped {
		saved, needs = r.planSaving(loop)
	}
	loop.emit()
	restore()
	back := func(ups []*graph.Tensor) []*graph.Tensor { return r.back(saved(), ups) }
	return g.DeriveJointly(append([]*graph.Tensor{loop.output}, loop.states...), operands, back, needs...)
}

// operands has nil for each that was left out.
func (r *recurrence) operands() []*graph.Tensor {
	return append([]*graph.Tensor{r.x, r.WeightIh, r.WeightHh, r.BiasIh, r.BiasHh}, r.firsts...)
}

// planSaving decides when the turns' values are stored, so that a program without a backward need not pay for them.
// It returns what gives them to backward, and all the tensors that backward then needs.
func (r *recurrence) planSaving(loop *forwardLoop) (saved func() savedTurns, needs []*graph.Tensor) {
	g, forward := r.g, r.g.Origin
	needs = []*graph.Tensor{r.WeightIh, r.WeightHh, loop.inputs}
	var tables savedTurns
	switch {
	case g.CanReplace():
		return func() savedTurns {
			if tables.kept == nil {
				defer graph.Swap(&g.Origin, forward)()
				before := *loop.scan
				g.OnUndo(func() { tables, *loop.scan = savedTurns{}, before })
				tables = loop.save()
				g.Replace(loop.loop, loop.program())
			}
			return tables
		}, needs
	case g.Recomputing() && !g.Mode.Stochastic:
		mode := g.Mode
		return func() savedTurns {
			defer graph.Swap(&g.Mode, mode)()
			defer g.Stage("recompute")()
			again := r.recordForward()
			tables := again.save()
			again.emit()
			return tables
		}, present(r.operands()...)
	}
	tables = loop.save()
	return func() savedTurns { return tables }, append(needs, tables.kept)
}

func (r *recurrence) recordForward() *forwardLoop {
	g := r.g
	l := &forwardLoop{scan: newScan(g, r.x.Shape()[0], r.Reverse), states: r.startStates(r.firsts)}
	l.inputs = l.arranged(r.x)
	l.output = l.newTable(r.stateShape, r.x.DType())
	l.record(func() {
		x := l.row(l.inputs)
		ofInput := g.Staged("input", func() *graph.Tensor { return ops.MatMulTransposed(x, r.WeightIh) })
		ofHidden := g.Staged("hidden", func() *graph.Tensor { return ops.MatMulTransposed(l.states[0], r.WeightHh) })
		restore := g.Stage("gates")
		var fromInput, fromHidden []*graph.Tensor
		if r.sumsProducts {
			fromInput = r.sumByGate(ofInput, ofHidden, r.BiasIh, r.BiasHh)
		} else {
			fromInput, fromHidden = r.sumByGate(ofInput, r.BiasIh), r.sumByGate(ofHidden, r.BiasHh)
		}
		next, kept := r.forward(fromInput, fromHidden, l.states)
		restore()
		l.kept, l.keptAt = ops.Stack(g, kept, 0).View, len(g.OpenBody.Steps)
		l.setRow(l.output, next[0])
		r.carry(next, l.states)
	})
	return l
}

// newStates makes [count, N, H], in which each state lies as every other does.
func (r *recurrence) newStates(count int) *graph.Tensor {
	g, t, n := r.g, r.x.DType(), host.Count(r.stateShape)
	one := g.Linear(t, n, 0, -1, g.Tiles) // a turn is short, so every tile takes a share
	all := layout.Build(n, func(emit func(tile, count int)) {
		for range count {
			one.Stretches(emit)
		}
	})
	return g.NewResult(t, append([]int{count}, r.stateShape...), all, reason.As("the state"))
}

// startStates makes the storage that the loop carries, from tensors that are nil for zeros.
func (r *recurrence) startStates(firsts []*graph.Tensor) (states []*graph.Tensor) {
	defer r.g.Stage("state")()
	for _, first := range firsts {
		state := ops.Squeeze(r.newStates(1), 0)
		if first == nil {
			lower.Fill(r.g, state.View, state.Number(0))
		} else {
			first.Use()
			lower.EmitCopy(r.g, first.View, state.View)
		}
		states = append(states, state)
	}
	return states
}

func (r *recurrence) carry(next, states []*graph.Tensor) {
	defer r.g.Stage("state")()
	var copies lower.Copies
	for i, state := range states {
		copies.Add(next[i].View, state.View)
	}
	for _, p := range copies.Programs(r.g) {
		r.g.Emit(p)
	}
}

// sumByGate adds up products, which are [N, gates · H], and biases, which may be nil. It returns each gate's part.
func (r *recurrence) sumByGate(terms ...*graph.Tensor) []*graph.Tensor {
	terms = present(terms...)
	for i, term := range terms {
		term.Use()
		terms[i] = ops.Permute(ops.Reshape(term, []int{-1, r.gates, r.stateShape[1]}), []int{1, 0, 2})
	}
	sum, t := r.newStates(r.gates), r.x.DType()
	rate := cycles.Add.For(t)
	rate.Cycles += len(terms) - 2 // a load and an addition for each further term
	lower.MapTo(r.g, lower.Elementwise{
		Name: "AddTerms", Loop: cycles.Binary(rate, t, false, false), Flops: len(terms) - 1,
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			copy(out[0], in[0])
			for _, term := range in[1:] {
				kernel.Add(kernel.Floats(out[0]), kernel.Floats(out[0]), kernel.Floats(term))
			}
		},
	}, []views.View{sum.View}, terms)
	return unstack(sum)
}

func unstack(t *graph.Tensor) []*graph.Tensor {
	parts := make([]*graph.Tensor, t.Shape()[0])
	for i := range parts {
		parts[i] = ops.Index(t, ops.RowIndex{Number: &i})
	}
	return parts
}
