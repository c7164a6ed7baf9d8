package device

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/fusion"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// run is a place in a program. It is an explicit stack, so a run can stop between any two steps and go on.
type run struct {
	stack []place
	// finiteReads counts reads of streams that may run dry.
	finiteReads int
	halted      bool // by the debugger
}

// task is a program, the replicas that run it, and how many runs one stands for when only counting.
type task struct {
	program *ipu.Program
	active  ipu.Mask
	weight  int
}

// place is how far one program of the stack has come.
type place struct {
	task
	at        int            // the next child, or the turns done
	values    []int          // by replica: the child chosen, or the clock at the start
	reads     int            // finiteReads when this turn began
	depth     int            // of the loops that the clocks were summing up when this one began
	outermost bool           // it is the loop whose progress is shown
	plans     []*fusion.Plan // of a Body, once looked up
	span      *profile.Span  // made once a trace needs it
}

// child is the task of running one child, on the same replicas.
func (p *place) child(i int) task { return task{p.program.Children[i], p.active, p.weight} }

func (r *run) push(t task) {
	n := len(r.stack)
	r.stack = slices.Grow(r.stack, 1)[:n+1]
	r.stack[n] = place{task: t, values: r.stack[n].values[:0]}
}

func (r *run) clone() run {
	stack := slices.Clone(r.stack)
	for i := range stack {
		stack[i].values = slices.Clone(stack[i].values)
	}
	return run{stack: stack}
}

func (d *Device) onAllReplicas(p *ipu.Program) task { return task{p, d.allReplicas(), 1} }

// Run runs a program to its end, unless it reaches the read of a stream that has no data, which it returns.
func (d *Device) Run(p *ipu.Program) (waiting *ipu.Program) {
	d.Counts.clocks.Level()
	defer d.Counts.beginRun(false)()
	defer d.Counts.clocks.Level()
	var r run
	r.push(d.onAllReplicas(p))
	d.guard(func() { waiting = d.advance(&r) })
	return waiting
}

// RunMain goes on with main, to its end or to a read that must wait. After a fault the pass is over.
func (d *Device) RunMain() {
	main := d.graph.Main
	if d.main.finished == len(main.Children) {
		return
	}
	defer d.Counts.beginRun(true)()
	var waiting *ipu.Program
	defer func() {
		if waiting == nil {
			d.main.finished = len(main.Children)
			d.main.run.stack = d.main.run.stack[:0]
		}
	}()
	d.guard(func() {
		for ; d.main.finished < len(main.Children); d.main.finished++ {
			if len(d.main.run.stack) == 0 {
				d.startNextInMain()
			}
			waiting = d.advance(&d.main.run)
			if waiting != nil {
				return
			}
		}
	})
}

func (d *Device) startNextInMain() {
	d.SweepIfDue()
	d.Counts.clocks.Settle()
	d.main.run.push(d.onAllReplicas(d.graph.Main.Children[d.main.finished]))
}

// Rewind starts another pass of main, if the last one has ended.
func (d *Device) Rewind() {
	if d.main.finished == len(d.graph.Main.Children) {
		d.main.finished = 0
		d.Counts.samples.pass = sampled{}
		d.Counts.clocks.Level()
	}
}

// Waiting is the read at which main waits, or nil.
func (d *Device) Waiting() *ipu.Program {
	if stack := d.main.run.stack; len(stack) > 0 && !d.running {
		return stack[len(stack)-1].program
	}
	return nil
}

// Pending reports whether main has yet to reach the step that makes a result.
func (d *Device) Pending(v *views.Variable) bool {
	return v.Class == views.Temporary && v.Usage.LastWrite > d.main.finished
}

// guard gives a fault the line of the step that was running.
func (d *Device) guard(f func()) {
	d.running = true
	defer func() {
		d.Counts.abandon(d.current, d.active)
		d.Counts.clocks.EndTurns(0, d.allReplicas())
		d.running, d.current = false, nil
		d.frame.Close()
		d.Signals.Turns.Store(0)
	}()
	thrown := fault.Catch(f)
	if thrown == nil {
		return
	}
	if s := d.current; s != nil && thrown.At.File == "" {
		throwAt(s.Origin, thrown)
	}
	thrown.Throw()
}

func throwAt(at origin.Origin, err *fault.Error) {
	err.At, err.Op = at.Source, at.Op
	err.Throw()
}

// advance runs until the stack is empty, or returns the read at its top that must wait.
func (d *Device) advance(r *run) *ipu.Program {
	if log := d.Counts.log; log != nil {
		log.run = r
	}
	for len(r.stack) > 0 && !r.halted {
		if stop := d.Signals.passStep(); stop != nil {
			d.current = nil
			stop.Throw()
		}
		top := &r.stack[len(r.stack)-1]
		if s := top.program.Step; s != nil && s.Port() != nil {
			d.current = s
			ready, endless := s.Port().Ready(top.active)
			if !ready {
				return top.program
			}
			if !endless {
				r.finiteReads++
			}
		}
		switch next := d.next(r, top); {
		case next.program == nil:
			r.stack = r.stack[:len(r.stack)-1]
		case next.program == alreadyRun:
		case next.program.Step != nil && next.program.Step.Set != nil:
			d.step(next.program.Step, next.active, next.weight)
		default:
			r.push(next)
		}
	}
	return nil
}

// alreadyRun stands for children that next has run itself.
var alreadyRun = &ipu.Program{}

// next does a program's own work, and returns the child to run now, or the zero task at its end.
func (d *Device) next(r *run, at *place) task {
	p := at.program
	switch p.Type {
	case ipu.Repeat:
		return d.nextTurn(r, at)
	case ipu.Loop:
		return d.nextEndlessTurn(at)
	case ipu.RepeatWhileTrue, ipu.RepeatWhileFalse:
		return d.nextWhile(at)
	case ipu.If, ipu.Switch:
		return d.nextBranch(at)
	case ipu.CycleCount:
		d.timeChild(at)
	case ipu.Call:
		d.requireLoaded(at)
	}
	switch {
	case p.Tally != nil && d.NoRun:
		d.Counts.addGroup(p, at.active, at.weight)
		return task{}
	case p.Shortcut != nil && at.at == 0 && d.takesShortcuts():
		d.takeShortcut(at.task)
		return task{}
	case len(p.Children) == 0 && p.Step != nil:
		d.step(p.Step, at.active, at.weight)
	}
	return d.nextInSequence(at)
}

func (d *Device) nextInSequence(at *place) task {
	p := at.program
	isBody := p.DeadAfter != nil
	if isBody && at.at > 0 {
		d.releaseAll(p.DeadAfter[at.at-1])
	}
	if at.at == len(p.Children) {
		return task{}
	}
	if isBody && d.takesShortcuts() {
		if children := d.runQuickly(at); children > 0 {
			at.at += children
			return task{program: alreadyRun}
		}
	}
	at.at++
	return at.child(at.at - 1)
}

func (d *Device) releaseAll(dead []*views.Variable) {
	for _, v := range dead {
		d.Release(v)
	}
}
