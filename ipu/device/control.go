package device

import (
	"frepl/internal/fault"
	"frepl/ipu"
)

// nextTurn starts a Repeat's next turn, or several at once.
func (d *Device) nextTurn(r *run, at *place) task {
	p := at.program
	clocks := d.Counts.clocks
	if at.at == 0 {
		at.depth = clocks.Depth()
	}
	clocks.EndTurns(at.depth, at.active)
	d.showProgress(at)
	if at.at == p.Count {
		return task{}
	}
	if d.fuseTurns(at) {
		return at.child(0)
	}
	turns := 1
	// Without data all turns are alike, so one stands for the rest, unless a stream may run dry among them.
	if d.NoRun && (!p.ReadsStream || at.at > 0 && at.reads == r.finiteReads) {
		turns = p.Count - at.at
		requireCountable(p, turns, at.weight)
	}
	turns = d.Signals.passTurns(turns, at.weight)
	at.at += turns
	at.reads = r.finiteReads
	if turns > 1 {
		clocks.BeginTurns(turns)
	}
	return task{p.Children[0], at.active, at.weight * turns}
}

// showProgress tells the prompt how far a Repeat has come, if it is the outermost.
func (d *Device) showProgress(at *place) {
	if at.at == 0 {
		at.outermost = d.Signals.Turns.CompareAndSwap(0, int64(at.program.Count))
	}
	if !at.outermost {
		return
	}
	d.Signals.Turn.Store(int64(at.at))
	if at.at == at.program.Count {
		d.Signals.Turns.Store(0)
	}
}

// maxCounted bounds a step's runs, cycles, FLOPs and bytes, with room for sums over steps.
// Only counting without data gets near it.
const maxCounted = 1 << 60

// requireCountable refuses turns of a loop, each standing for weight runs, whose figures would overflow.
func requireCountable(loop *ipu.Program, turns, weight int) {
	most := 1
	loop.EachStep(func(s *ipu.Step) {
		for _, p := range s.Cost.Phases {
			most = max(most, p.Cycles, p.Flops, p.Bytes)
		}
	})
	if runs := float64(turns) * float64(weight); runs*float64(most) > maxCounted {
		tooMany := fault.New("the body would run %.3g times, which takes a step's figures past the limit of 2⁶⁰", runs)
		throwAt(loop.Origin, tooMany.WithFix("count fewer turns, and scale the figures"))
	}
}

// nextEndlessTurn starts a Loop's next turn. Without data the body runs once.
func (d *Device) nextEndlessTurn(at *place) task {
	at.at++
	if d.NoRun && at.at > 1 {
		return task{}
	}
	d.Signals.passTurns(1, at.weight)
	return at.child(0)
}

// nextWhile alternates the condition and the body. Without data the body runs once.
func (d *Device) nextWhile(at *place) task {
	p := at.program
	at.at++
	if at.at%2 == 1 {
		d.Signals.passTurns(1, at.weight)
		return at.child(0)
	}
	d.step(p.Step, at.active, at.weight)
	for replica := range at.active.All() {
		goesOn := at.at == 2
		if !d.NoRun {
			goesOn = (d.Peek(*p.Test, replica, 0) != 0) == (p.Type == ipu.RepeatWhileTrue)
		}
		if !goesOn {
			at.active &^= 1 << replica
		}
	}
	if at.active == 0 {
		return task{}
	}
	return at.child(1)
}

// nextBranch runs each child that some replica chose. Without data all choose the first.
func (d *Device) nextBranch(at *place) task {
	p := at.program
	if at.at == 0 {
		d.step(p.Step, at.active, at.weight)
		at.values = grownTo(at.values, d.graph.Target.Replicas-1)
		for replica := range at.active.All() {
			at.values[replica] = d.choose(p, replica)
		}
	}
	for at.at < len(p.Children) {
		next := task{program: p.Children[at.at], weight: at.weight}
		for replica := range at.active.All() {
			if at.values[replica] == at.at {
				next.active |= 1 << replica
			}
		}
		at.at++
		if next.active != 0 {
			return next
		}
	}
	return task{}
}

// choose is the index of the child that a replica takes, which may be past the last.
func (d *Device) choose(p *ipu.Program, replica int) int {
	if d.NoRun {
		return 0
	}
	value := int(p.Test.DType.Number(d.Peek(*p.Test, replica, 0)))
	if p.Type == ipu.If {
		if value != 0 {
			return 0
		}
		return 1
	}
	i := p.CaseFor(value)
	if p.Strict && i == len(p.Cases) {
		fault.New("the control is %d, and there is no case for it", value).Throw()
	}
	return i
}

// timeChild reads the clocks before a CycleCount's child, and stores the difference after it.
// As in Poplar, all the IPUs meet at both ends.
func (d *Device) timeChild(at *place) {
	clocks := d.Counts.clocks
	clocks.Barrier(at.active)
	if at.at == 0 {
		for replica := range d.graph.Target.Replicas {
			at.values = append(at.values, clocks.Elapsed(replica).Total)
		}
		return
	}
	d.step(at.program.Step, at.active, at.weight)
	if d.NoRun {
		return
	}
	for replica := range at.active.All() {
		cycles := clocks.Elapsed(replica).Total - at.values[replica]
		d.Store(*at.program.Test, replica, []uint32{uint32(cycles), uint32(cycles >> 32)})
	}
}

// requireLoaded refuses a call of a function whose code is off the chip.
func (d *Device) requireLoaded(call *place) {
	if f := call.program.Function; f != nil && f.Code != nil && call.active&^d.loaded[f] != 0 {
		unloaded := fault.New("the function's code is in its buffer, and has not been loaded")
		throwAt(call.program.Origin, unloaded.WithFix("run ipu.Copy(functionBuffer, f) before the call"))
	}
}
