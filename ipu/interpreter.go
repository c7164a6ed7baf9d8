package ipu

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/profile"
)

// run is a place in a program. It is an explicit stack, so a run can stop between any two steps and go on.
type run struct {
	stack []place
	// finiteReads counts reads of streams that may run dry.
	finiteReads int
	halted      bool // by the debugger
}

// place is how far one program of the stack has come.
type place struct {
	program *Program
	active  Mask
	weight  int           // the runs that one run stands for, when only counting
	at      int           // the next child, or the turns done
	values  []int         // by replica: the child chosen, or the clock at the start
	reads   int           // finiteReads when this turn began
	span    *profile.Span // made once a trace needs it
}

func (r *run) push(p *Program, active Mask, weight int) {
	n := len(r.stack)
	r.stack = slices.Grow(r.stack, 1)[:n+1]
	top := &r.stack[n]
	top.program, top.active, top.weight, top.at, top.span = p, active, weight, 0, nil
}

// Run runs a program to its end, unless it reaches the read of a stream that has no data, which it returns.
func (d *Device) Run(p *Program) (waiting *Program) {
	d.levelClocks()
	defer d.levelClocks()
	var r run
	r.push(p, d.allReplicas(), 1)
	d.guard(func() { waiting = d.advance(&r) })
	return waiting
}

// RunMain goes on with main, to its end or to a read that must wait. After a fault the pass is over.
func (d *Device) RunMain() {
	main := d.graph.Main
	if d.mainAt == len(main.Children) {
		return
	}
	waits := false
	defer func() {
		if !waits {
			d.mainAt, d.main.stack = len(main.Children), d.main.stack[:0]
		}
	}()
	d.guard(func() {
		for ; d.mainAt < len(main.Children); d.mainAt++ {
			if len(d.main.stack) == 0 {
				d.sweepIfDue()
				d.main.push(main.Children[d.mainAt], d.allReplicas(), 1)
			}
			if waits = d.advance(&d.main) != nil; waits {
				return
			}
		}
	})
}

// Rewind starts another pass of main, if the last one has ended.
func (d *Device) Rewind() {
	if d.mainAt == len(d.graph.Main.Children) {
		d.mainAt = 0
		d.levelClocks()
	}
}

// Truncated keeps main's place within a graph that was cut back.
func (d *Device) Truncated() {
	if n := len(d.graph.Main.Children); d.mainAt >= n {
		d.mainAt, d.main.stack = n, d.main.stack[:0]
	}
}

// Waiting is the read at which main waits, or nil.
func (d *Device) Waiting() *Program {
	if n := len(d.main.stack); n > 0 && !d.running {
		return d.main.stack[n-1].program
	}
	return nil
}

// Pending reports whether main has yet to reach the step that makes a result.
func (d *Device) Pending(v *Variable) bool {
	return v.Class == Temporary && v.madeAt > d.mainAt
}

// guard gives a fault the line of the step that was running.
func (d *Device) guard(f func()) {
	d.running = true
	defer func() {
		d.running, d.current = false, nil
		d.frame.close()
		d.Signals.Turns.Store(0)
	}()
	thrown := fault.Catch(f)
	if thrown == nil {
		return
	}
	if s := d.current; s != nil && thrown.At.File == "" {
		thrown.At, thrown.Op = s.Origin.Source, s.Origin.Op
	}
	thrown.Throw()
}

// advance runs until the stack is empty, or returns the read at its top that must wait.
func (d *Device) advance(r *run) *Program {
	d.log.run = r
	for len(r.stack) > 0 && !r.halted {
		if stop := d.Signals.passStep(); stop != nil {
			d.current = nil
			stop.Throw()
		}
		top := &r.stack[len(r.stack)-1]
		if s := top.program.Step; s != nil && s.port != nil {
			d.current = s
			ready, endless := s.port.Ready(top.active)
			if !ready {
				return top.program
			}
			if !endless {
				r.finiteReads++
			}
		}
		child, active, weight := d.next(r, top)
		switch {
		case child == nil:
			r.stack = r.stack[:len(r.stack)-1]
		case child == done:
		case child.Step != nil && child.Step.Set != nil:
			d.step(child.Step, active, weight)
		default:
			r.push(child, active, weight)
		}
	}
	return nil
}

// next does a program's own work, and returns the child to run now, or nil at its end.
func (d *Device) next(r *run, at *place) (child *Program, active Mask, weight int) {
	p := at.program
	switch p.Type {
	case Repeat:
		return d.nextTurn(r, at)
	case Loop:
		if at.at++; d.NoRun && at.at > 1 {
			return nil, 0, 0
		}
		d.Signals.passTurns(1, at.weight)
		return p.Children[0], at.active, at.weight
	case RepeatWhileTrue, RepeatWhileFalse:
		return d.nextWhile(at)
	case If, Switch:
		return d.nextBranch(at)
	case CycleCount:
		d.timeChild(at)
	case Call:
		if f := p.Function; f != nil && f.code != nil && at.active&^f.loaded != 0 {
			unloaded := fault.New("the function's code is in its buffer, and has not been loaded").
				WithFix("run ipu.Copy(functionBuffer, f) before the call")
			unloaded.At, unloaded.Op = p.Origin.Source, p.Origin.Op
			unloaded.Throw()
		}
	}
	if p.tally != nil && d.NoRun {
		d.countGroup(p, at.active, at.weight)
		return nil, 0, 0
	}
	if p.shortcut != nil && at.at == 0 && d.takesShortcuts() {
		d.takeShortcut(p, at)
		return nil, 0, 0
	}
	if len(p.Children) == 0 && p.Step != nil {
		d.step(p.Step, at.active, at.weight)
	}
	if at.at > 0 && p.release != nil {
		for _, v := range p.release[at.at-1] {
			d.release(v)
		}
	}
	if at.at == len(p.Children) {
		return nil, 0, 0
	}
	if p.release != nil && d.takesShortcuts() {
		if children := d.runQuickly(p, at.at, at.active); children > 0 {
			at.at += children
			return done, 0, 0
		}
	}
	at.at++
	return p.Children[at.at-1], at.active, at.weight
}

// takesShortcuts reports whether several steps may run as one. The debugger must see each.
func (d *Device) takesShortcuts() bool { return !d.Checked && !d.NoRun && d.beforeStep == nil }

// done stands for children that next has run itself.
var done = &Program{}

func (d *Device) takeShortcut(p *Program, at *place) {
	d.current = p.lastStep()
	last := d.current.Set
	for replica := range at.active.All() {
		d.merged(p.shortcut, replica, !last.Exact, last.Mode.NaNOnOverflow)
	}
	d.countGroup(p, at.active, at.weight)
}

// step runs one superstep.
func (d *Device) step(s *Step, active Mask, weight int) {
	d.current, d.active = s, active
	if d.beforeStep != nil {
		d.beforeStep(s)
	}
	checks := d.Checked && !d.NoRun
	if checks && s.Set == nil {
		for _, view := range s.reads {
			for replica := range (active &^ s.unread).All() {
				d.requireDefined(view, replica, -1)
			}
		}
	}
	if s.always != nil {
		s.always(d)
	}
	if s.action != nil && !d.NoRun {
		s.action(d)
	}
	if checks {
		d.forgetDefined(s)
	}
	d.count(s, active, weight)
}

func (d *Device) count(s *Step, active Mask, weight int) {
	if active.Has(0) {
		d.saveCounts(s)
		s.Runs += weight
		if d.Traced {
			d.logStep(s, weight)
		}
	} else if !s.ranElsewhere {
		s.ranElsewhere = true
		d.OnUndo(func() { s.ranElsewhere = false })
	}
	for replica := range active.All() {
		d.clocks[replica] += weight * s.Cost.Cycles
	}
}
