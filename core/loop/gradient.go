package loop

import (
	"maps"
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/random"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// gradient is what a loop keeps for its backward loop.
type gradient struct {
	*loop
	origin  origin.Origin
	stashed []*views.Variable // the values of a turn that the backward loop reads
	outer   []*views.Variable // what it reads from outside the loop
	refusal *fault.Error
	reaches [][]int // for each carry, the inputs that its gradient reaches in one turn

	// A loop that has not yet run is replaced by one that fills the stashes. Any other is replayed.
	replaceable bool
	stashes     []*graph.Tensor // once it has been replaced
	replayed    map[*ipu.Program]bool
	seeds       []*graph.Tensor // the random states before the loop, if the replay draws
}

// prepareGradient is called just before the loop is emitted.
func prepareGradient(l *loop) *gradient {
	d := &gradient{loop: l, origin: l.g.Origin, replaceable: l.g.CanReplace()}
	for _, next := range l.nexts {
		d.reaches = append(d.reaches, l.route.Reaches(next, d.ends()))
	}
	written := writtenBy(slices.Concat(l.turn, l.end))
	for _, v := range l.route.Reads {
		switch {
		case l.owns(v) && written[v] && v.Len > 0:
			d.stashed = append(d.stashed, v)
		case written[v]:
			d.refuseWrite(v, "it changes %s, whose value the gradient needs, at %s", "put the value in the carry")
		case !l.owns(v):
			d.outer = append(d.outer, v)
		}
	}
	inTurn := writtenBy(l.turn)
	for _, carry := range l.carried {
		carry.View.EachVariable(func(v *views.Variable) {
			if inTurn[v] && isFloat(carry) {
				d.refuseWrite(v, "it writes %s in place at %s", "return a new tensor as the next carry")
			}
		})
	}
	if !d.replaceable && len(d.stashed) > 0 {
		d.prepareReplay()
	}
	return d
}

func (d *gradient) refuse(why *fault.Error) {
	why.Message = "gradients cannot pass through the forN at " + d.origin.Source.String() + ", because " + why.Message
	if d.refusal == nil {
		d.refusal = why
	}
}

func (d *gradient) refuseWrite(v *views.Variable, format, fix string) {
	writes := func(s *ipu.Step) bool {
		return slices.ContainsFunc(s.Uses, func(u ipu.Use) bool { return u.Write && u.Variable == v })
	}
	if s := firstStep(d.repeat, writes); s != nil {
		d.refuse(fault.New(format, v.Name, s.Origin.Source).WithFix("%s", fix))
	}
}

func (d *gradient) prepareReplay() {
	wanted := variableSet{}
	for _, v := range d.stashed {
		wanted[v] = true
	}
	steps := slices.Concat(d.turn, d.end)
	d.replayed = d.stepsFor(wanted, false)
	draws := slices.ContainsFunc(only(d.replayed, steps), func(p *ipu.Program) bool {
		return firstStep(p, movesRandomState) != nil
	})
	if draws {
		d.replayed = d.stepsFor(wanted, true)
	}
	for _, p := range only(d.replayed, steps) {
		if s := d.obstacle(p); s != nil {
			d.refuse(fault.New("backward must run it again, and cannot repeat %s at %s", s.Origin.Op, s.Origin.Source).
				WithFix("put the loop and its backward directly in one fr.program, or do that before the loop"))
			return
		}
	}
	if draws {
		defer d.g.Stage("save seeds")()
		d.seeds = random.SaveStates(d.g)
	}
}

// ends has the body's tensor for each of the loop's inputs.
func (d *gradient) ends() []*graph.Tensor { return slices.Concat(d.carries, d.route.OuterEnds()) }

// markReached marks the inputs that a carry's gradient reaches in any number of turns.
func (d *gradient) markReached(carry int, reached []bool) {
	for _, input := range d.reaches[carry] {
		isNew := !reached[input]
		reached[input] = true
		if isNew && input < len(d.carries) {
			d.markReached(input, reached)
		}
	}
}

// sources lists, for each result, the inputs from which it has a gradient.
func (d *gradient) sources() [][]*graph.Tensor {
	inputs, sources := d.inputs(), make([][]*graph.Tensor, len(d.carries))
	for carry := range sources {
		reached := make([]bool, len(inputs))
		if d.turns == 0 {
			reached[carry] = true
		} else {
			d.markReached(carry, reached)
		}
		for i, input := range inputs {
			if reached[i] {
				sources[carry] = append(sources[carry], input)
			}
		}
	}
	return sources
}

// needs lists the tensors whose values must last until the backward loop.
func (d *gradient) needs() []*graph.Tensor {
	var needs []*graph.Tensor
	outer := d.outer
	if !d.replaceable {
		needs = slices.Concat(d.firsts, d.seeds)
		outer = slices.Concat(outer, d.outerReads(d.replayed))
	}
	for _, v := range outer {
		if !d.isRandomState(v) {
			needs = append(needs, d.g.TensorOf(v))
		}
	}
	return needs
}

// back adds the backward loop. It returns the gradients of the loop's inputs.
func (d *gradient) back(ups []*graph.Tensor) []*graph.Tensor {
	if d.refusal != nil {
		new(*d.refusal).Throw()
	}
	if d.turns == 0 {
		return ups
	}
	g, stashes := d.g, d.fillStashes()
	sums := d.startSums(ups)
	index := newCounter(g)
	if len(stashes) > 0 {
		lower.Fill(g, index.View, index.Number(float64(d.turns)))
	}
	since := g.LastVariable()
	steps := g.RecordSteps(func() {
		d.unstash(stashes, index)
		d.backOneTurn(sums)
	})
	inTurn := writtenBy(d.turn)
	d.route.RequireOnlyReads(steps, func(v *views.Variable) bool { return d.owns(v) && inTurn[v] })
	g.Emit(g.Repeat(d.turns, g.Body("", steps, since)))
	return sums
}

// startSums makes the storage for the gradient of each input, or nil for one that needs none.
func (d *gradient) startSums(ups []*graph.Tensor) []*graph.Tensor {
	inputs := d.inputs()
	sums, reached := make([]*graph.Tensor, len(inputs)), make([]bool, len(inputs))
	for carry, up := range ups {
		if up != nil {
			reached[carry] = true
			d.markReached(carry, reached)
		}
	}
	for i, input := range inputs {
		isCarry := i < len(d.carries)
		if !reached[i] || isCarry && !input.OnTape() && d.nexts[i] == d.carries[i] {
			continue
		}
		input.Use()
		sums[i] = lower.ResultBeside(d.g, input.DType().Widened(), input.Shape(), input)
		if isCarry && ups[i] != nil {
			lower.EmitCopy(d.g, ups[i].View, sums[i].View)
		} else {
			lower.Fill(d.g, sums[i].View, sums[i].Number(0))
		}
	}
	return sums
}

func (d *gradient) backOneTurn(sums []*graph.Tensor) {
	g, ends, carries := d.g, d.ends(), len(d.carries)
	var wanted, roots, seeds []*graph.Tensor
	for i, sum := range sums {
		if sum != nil {
			wanted = append(wanted, ends[i])
		}
		if sum != nil && i < carries {
			roots, seeds = append(roots, d.nexts[i]), append(seeds, sum)
		}
	}
	grads := d.route.From(roots).Toward(wanted).Follow(g, func() []*graph.Tensor { return seeds })

	var nexts, carried []*graph.Tensor
	for i, sum := range sums {
		grad := grads[ends[i]]
		switch {
		case sum == nil:
		case i >= carries:
			ops.UpdateWith(sum, ops.Adding, grad)
		case grad == nil:
			nexts = append(nexts, ops.Zeros(g, sum.Shape(), sum.DType()))
			carried = append(carried, sum)
		default:
			nexts, carried = append(nexts, grad), append(carried, sum)
		}
	}
	carryOver(g, nexts, carried)
}

// fillStashes returns a table for each stashed value, with a row for each turn.
func (d *gradient) fillStashes() []*graph.Tensor {
	g := d.g
	switch {
	case d.replaceable && (d.stashes != nil || len(d.stashed) == 0):
		return d.stashes
	case d.replaceable:
		stashes, stashing := d.stashingLoop(d.turn, d.end)
		g.Replace(d.repeat, stashing)
		ipu.Set(g.Graph, &d.stashes, stashes)
		return stashes
	}
	var seedsNow []*graph.Tensor
	if d.seeds != nil {
		seedsNow = random.SaveStates(g)
		random.RestoreStates(g, d.seeds)
	}
	steps := d.start
	var stashes []*graph.Tensor
	if len(d.stashed) > 0 {
		var stashing *ipu.Program
		stashes, stashing = d.stashingLoop(only(d.replayed, d.turn), only(d.replayed, d.end))
		steps = append(slices.Clone(steps), stashing)
	}
	g.EmitUnnoticed(g.Parent(ipu.Block, "recompute", steps...))
	random.RestoreStates(g, seedsNow)
	return stashes
}

// stashingLoop is the loop of some of the body's steps, which also fills the stashes.
func (d *gradient) stashingLoop(turn, end []*ipu.Program) ([]*graph.Tensor, *ipu.Program) {
	g := d.g
	defer graph.Swap(&g.Origin, d.origin)()
	defer g.Stage("stash")()
	index := newCounter(g)
	stashes := make([]*graph.Tensor, len(d.stashed))
	for i, v := range d.stashed {
		stashes[i] = g.NewLazyResult(graph.Spec{Shape: []int{d.turns, v.Len}, DType: v.DType})
	}
	store := g.RecordSteps(func() {
		for i, v := range d.stashed {
			ops.DynamicUpdate(stashes[i], ops.RowIndex{Tensor: index}, g.NewTensor(lower.Whole(v)))
		}
		ops.UpdateWith(index, ops.Adding, index.Number(1))
	})
	steps := g.RecordSteps(func() { lower.Fill(g, index.View, index.Number(0)) })
	for _, stash := range stashes {
		// Without this, a table that is written a row at a time would always be live.
		steps = append(steps, g.WriteUndef(stash.View))
	}
	outlasting := slices.Collect(maps.Keys(storageOf(append(slices.Clone(stashes), index))))
	body := g.Body("", slices.Concat(turn, store, end), d.since, outlasting...)
	return stashes, g.Parent(ipu.Sequence, "", append(steps, g.Repeat(d.turns, body))...)
}

// unstash gives the body's variables the values of the turn before index, and counts index down.
func (d *gradient) unstash(stashes []*graph.Tensor, index *graph.Tensor) {
	if len(stashes) == 0 {
		return
	}
	defer d.g.Stage("unstash")()
	ops.UpdateWith(index, ops.Subtracting, index.Number(1))
	for i, v := range d.stashed {
		lower.EmitCopy(d.g, ops.Index(stashes[i], ops.RowIndex{Tensor: index}).View, lower.Whole(v))
	}
}
