package ipu

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/profile"
)

// nextTurn starts a Repeat's next turn, or several at once.
func (d *Device) nextTurn(r *run, at *place) (*Program, Mask, int) {
	p := at.program
	if at.at == 0 {
		at.values = at.values[:0]
		if d.Signals.Turns.CompareAndSwap(0, int64(p.Count)) {
			at.values = append(at.values, 0) // marks the outermost loop
		}
	}
	if len(at.values) > 0 {
		d.Signals.Turn.Store(int64(at.at))
	}
	if at.at == p.Count {
		if len(at.values) > 0 {
			d.Signals.Turns.Store(0)
		}
		return nil, 0, 0
	}
	turns := 1
	// Without data all turns are alike, so one stands for the rest, unless a stream may run dry among them.
	if d.NoRun && (!p.waits || at.at > 0 && at.reads == r.finiteReads) {
		turns = p.Count - at.at
		requireCountable(p, turns, at.weight)
	}
	// A trace shows each turn apart.
	if d.takesShortcuts() && (!d.Traced || len(d.log.entries) >= profile.MaxTraced) {
		if f, most := loopFusion(p.Children[0]); most > 1 {
			// The last of these turns goes the usual way, so that the run can stop at the usual moments.
			if turns = d.Signals.passTurns(min(most, p.Count-at.at), 1); turns > 1 {
				d.fuseSteps(f, at.active, turns-1)
			}
			at.at += turns
			return p.Children[0], at.active, 1
		}
	}
	turns = d.Signals.passTurns(turns, at.weight)
	at.at, at.reads = at.at+turns, r.finiteReads
	return p.Children[0], at.active, at.weight * turns
}

// maxCounted bounds a step's runs, cycles, FLOPs and bytes, with room for sums over steps. Only counting without data gets near it.
const maxCounted = 1 << 60

// requireCountable refuses turns of a loop, each standing for weight runs, whose figures would overflow.
func requireCountable(loop *Program, turns, weight int) {
	most := 1
	loop.EachStep(func(s *Step) {
		for _, p := range s.Cost.Phases {
			most = max(most, p.Cycles, p.Flops, p.Bytes)
		}
	})
	if runs := float64(turns) * float64(weight); runs*float64(most) > maxCounted {
		tooMany := fault.New("the body would run %.3g times, which takes a step's figures past the limit of 2⁶⁰", runs).WithFix("count fewer turns, and scale the figures")
		tooMany.At, tooMany.Op = loop.Origin.Source, loop.Origin.Op
		tooMany.Throw()
	}
}

// nextWhile alternates the condition and the body. Without data the body runs once.
func (d *Device) nextWhile(at *place) (*Program, Mask, int) {
	p := at.program
	if at.at++; at.at%2 == 1 {
		d.Signals.passTurns(1, at.weight)
		return p.Children[0], at.active, at.weight
	}
	d.step(p.Step, at.active, at.weight)
	for replica := range at.active.All() {
		if d.NoRun && at.at > 2 || !d.NoRun && (d.Peek(*p.Test, replica, 0) != 0) != (p.Type == RepeatWhileTrue) {
			at.active &^= 1 << replica
		}
	}
	if at.active == 0 {
		return nil, 0, 0
	}
	return p.Children[1], at.active, at.weight
}

// nextBranch runs each child that some replica chose. Without data all choose the first.
func (d *Device) nextBranch(at *place) (*Program, Mask, int) {
	p := at.program
	if at.at == 0 {
		d.step(p.Step, at.active, at.weight)
		at.values = append(at.values[:0], d.clocks...)
		for replica := range at.active.All() {
			at.values[replica] = d.choose(p, replica)
		}
	}
	for at.at < len(p.Children) {
		var chosen Mask
		for replica := range at.active.All() {
			if at.values[replica] == at.at {
				chosen |= 1 << replica
			}
		}
		if at.at++; chosen != 0 {
			return p.Children[at.at-1], chosen, at.weight
		}
	}
	return nil, 0, 0
}

func (d *Device) choose(p *Program, replica int) int {
	if d.NoRun {
		return 0
	}
	value := int(p.Test.DType.Number(d.Peek(*p.Test, replica, 0)))
	if p.Type == If {
		if value != 0 {
			return 0
		}
		return 1
	}
	if i := slices.Index(p.Cases, value); i >= 0 {
		return i
	}
	if p.Strict {
		fault.New("the control is %d, and there is no case for it", value).Throw()
	}
	return len(p.Cases)
}

// timeChild reads the clocks before a CycleCount's child, and stores the difference after it.
func (d *Device) timeChild(at *place) {
	if at.at == 0 {
		at.values = append(at.values[:0], d.clocks...)
		return
	}
	d.step(at.program.Step, at.active, at.weight)
	for replica := range at.active.All() {
		if cycles := d.clocks[replica] - at.values[replica]; !d.NoRun {
			d.Store(*at.program.Test, replica, []uint32{uint32(cycles), uint32(cycles >> 32)})
		}
	}
}
