package nn

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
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

// forwardLoop is a recorded loop. It keeps nothing for backward until keep is called.
type forwardLoop struct {
	*scan
	output *graph.Tensor
	states []*graph.Tensor
	kept   views.View // what backward needs of a turn
	keptAt int        // the step of the turn before which that is all there
}

func (l *forwardLoop) keep() *graph.Tensor {
	defer l.g.Stage("keep")()
	return l.insertStore(l.keptAt, l.kept)
}

// run emits the layer, and returns its output and its last states.
func (r *recurrence) run() []*graph.Tensor {
	g := r.g
	inputs := present(r.operands()...)
	taped := !g.OffTape && slices.ContainsFunc(inputs, (*graph.Tensor).OnTape)
	restore := graph.Swap(&g.OffTape, true)
	loop := r.recordForward()
	var kept func() *graph.Tensor
	needs := present(r.x, r.WeightIh, r.WeightHh, r.firsts[0], loop.output)
	if taped {
		var more []*graph.Tensor
		kept, more = r.planKeeping(loop)
		needs = append(needs, more...)
	}
	loop.emit()
	restore()
	back := func(ups []*graph.Tensor) []*graph.Tensor { return r.back(kept(), loop.output, ups) }
	return g.DeriveJointly(append([]*graph.Tensor{loop.output}, loop.states...), inputs, back, needs...)
}

// operands has nil for each that was left out.
func (r *recurrence) operands() []*graph.Tensor {
	return append([]*graph.Tensor{r.x, r.WeightIh, r.WeightHh, r.BiasIh, r.BiasHh}, r.firsts...)
}

// planKeeping decides when the turns' values are stored, so that a program without a backward need not pay for them.
// It returns what gives backward their table, and the tensors which that needs.
func (r *recurrence) planKeeping(loop *forwardLoop) (kept func() *graph.Tensor, needs []*graph.Tensor) {
	g, forward := r.g, r.g.Origin
	var table *graph.Tensor
	switch {
	case g.CanReplace():
		return func() *graph.Tensor {
			if table == nil {
				defer graph.Swap(&g.Origin, forward)()
				steps, tables := loop.steps, loop.tables
				g.OnUndo(func() { table, loop.steps, loop.tables = nil, steps, tables })
				table = loop.keep()
				g.Replace(loop.loop, loop.program())
			}
			return table
		}, nil
	case g.Recomputing() && !g.Mode.Stochastic:
		return func() *graph.Tensor {
			defer g.Stage("recompute")()
			again := r.recordForward()
			defer again.emit()
			return again.keep()
		}, present(r.operands()...)
	}
	table = loop.keep()
	return func() *graph.Tensor { return table }, []*graph.Tensor{table}
}

func (r *recurrence) recordForward() *forwardLoop {
	g := r.g
	l := &forwardLoop{scan: newScan(g, r.x.Shape()[0], r.Reverse), states: r.startStates(r.firsts)}
	inputs := l.arranged(r.x)
	l.output = l.newTable(r.stateShape, r.x.DType())
	l.record(func() {
		x := l.row(inputs)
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
	one := g.LinearLayout(t, n)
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
		state := r.g.NewLinearResult(r.x.DType(), r.stateShape)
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
	sum := r.newStates(r.gates)
	for i, term := range present(terms...) {
		term.Use()
		byGate := ops.Permute(ops.Reshape(term, []int{-1, r.gates, r.stateShape[1]}), []int{1, 0, 2})
		if i == 0 {
			lower.EmitCopy(r.g, byGate.View, sum.View)
		} else {
			ops.UpdateWith(sum, ops.Adding, byGate)
		}
	}
	return unstack(sum)
}

func unstack(t *graph.Tensor) []*graph.Tensor {
	parts := make([]*graph.Tensor, t.Shape()[0])
	for i := range parts {
		parts[i] = ops.Index(t, ops.RowIndex{Number: &i})
	}
	return parts
}
