package device

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Pass is a run of a program that the debugger moves on a few supersteps at a time. While it is paused
// the device's main looks finished, so that what is added to main to look at the data runs at once.
type Pass struct {
	device  *Device
	program *ipu.Program
	own     run // unless the program is main

	main    mainPlace // main's real place
	mainLen int       // without what has been added to look
	inChild bool      // main has started its next child

	startSupersteps, startClock int

	step        *ipu.Step
	failed      bool
	overwritten map[*views.Variable][]uint32
}

// BeginPass starts a run, paused before its first step. For main it goes on from main's place.
func (d *Device) BeginPass(program *ipu.Program) *Pass {
	p := &Pass{
		device:          d,
		program:         program,
		inChild:         len(d.main.run.stack) > 0,
		startSupersteps: d.Counts.supersteps(),
		startClock:      d.Counts.Cycles(),
	}
	if !p.isMain() {
		d.Counts.clocks.Level()
		p.own.push(d.onAllReplicas(program))
	}
	p.park()
	d.OnUndo(func() { d.pass = nil })
	return p
}

func (p *Pass) isMain() bool { return p.program == p.device.graph.Main }

// park sets main's real place aside.
func (p *Pass) park() {
	d := p.device
	p.main, p.mainLen = d.main, len(d.graph.Main.Children)
	d.main, d.pass = mainPlace{finished: p.mainLen}, p
}

// Advance runs up to and including the next superstep for which stop is true, or with a nil stop to the end.
// Like Run, it returns the read that must wait. After a fault or an interruption the pass stays where it was stopped.
func (p *Pass) Advance(stop func(*ipu.Step) bool) (finished bool, waiting *ipu.Program) {
	d, r := p.device, &p.own
	d.main, d.pass = p.main, nil
	if p.isMain() {
		r = &d.main.run
	}
	r.halted = false
	if stop != nil {
		d.beforeStep = func(s *ipu.Step) { r.halted = p.before(s, stop) }
	}
	defer func() {
		d.beforeStep = nil
		if !finished {
			p.park()
		}
	}()
	d.guard(func() {
		returned := false
		defer func() {
			if !returned || waiting != nil {
				// An interruption leaves no current step, and is no failure.
				p.step, p.failed, p.overwritten = d.current, d.current != nil, nil
			}
		}()
		waiting = d.advance(r)
		for p.isMain() && waiting == nil && !r.halted && p.nextInMain() {
			waiting = d.advance(r)
		}
		returned = true
	})
	return waiting == nil && !r.halted, waiting
}

// nextInMain starts main's next child, if it has one.
func (p *Pass) nextInMain() bool {
	d := p.device
	if p.inChild {
		d.main.finished++
	}
	p.inChild = d.main.finished < len(p.program.Children)
	if p.inChild {
		d.startNextInMain()
	}
	return p.inChild
}

// before is told of each step that is about to run, and reports whether to pause after it.
func (p *Pass) before(s *ipu.Step, stop func(*ipu.Step) bool) bool {
	d := p.device
	if len(s.Cost.Phases) == 0 || !d.active.Has(0) || !stop(s) {
		return false
	}
	p.step, p.overwritten = s, map[*views.Variable][]uint32{}
	for _, u := range s.Uses {
		if u.Read && u.Write && u.Variable.Class != views.Remote && !d.NoRun {
			p.overwritten[u.Variable] = slices.Clone(d.Words(u.Variable, 0))
		}
	}
	return true
}

// Awaits reports whether v is a result of main that main had yet to make when the pass was paused.
func (p *Pass) Awaits(v *views.Variable) bool {
	madeAt := v.Usage.LastWrite
	if v.Class != views.Temporary || madeAt <= p.main.finished || madeAt > p.mainLen {
		return false
	}
	inProgress := p.isMain() && madeAt == p.main.finished+1
	return !inProgress || !p.device.HasData(v, 0) && !p.device.NoRun
}

// Program is what the pass runs.
func (p *Pass) Program() *ipu.Program { return p.program }

// Step is the step after which the pass is paused, or that failed. It is nil before the first.
func (p *Pass) Step() *ipu.Step { return p.step }

// Failed reports whether a step has failed, so that the pass cannot go on.
func (p *Pass) Failed() bool { return p.failed }

// Overwritten is what the variables that Step changed in place held before it.
func (p *Pass) Overwritten() map[*views.Variable][]uint32 { return p.overwritten }

// Progress is the supersteps and the cycles since the pass began.
func (p *Pass) Progress() (supersteps, cycles int) {
	counts := p.device.Counts
	return counts.supersteps() - p.startSupersteps, counts.Cycles() - p.startClock
}

// Loops gives the turn of each loop that the pass is in, the outermost first.
func (p *Pass) Loops() (loops []profile.Turn) {
	stack := p.own.stack
	if p.isMain() {
		stack = p.main.run.stack
	}
	for _, at := range stack {
		turn := profile.Turn{Source: at.program.Origin.Source.String(), Turn: at.at}
		switch at.program.Type {
		case ipu.Repeat:
			turn.Of = at.program.Count
		case ipu.RepeatWhileTrue, ipu.RepeatWhileFalse:
			turn.Turn = (at.at + 1) / 2
		case ipu.Loop:
		default:
			continue
		}
		loops = append(loops, turn)
	}
	return loops
}
