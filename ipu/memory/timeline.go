package memory

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/views"
)

// Timeline is a program's steps in a row, each loop and branch written out once, with the stretches
// over which each temporary is live.
type Timeline struct {
	Program *ipu.Program
	Steps   []*ipu.Step
	Turns   []float64 // by position: the product of the counts of the Repeats round it

	analysis *analysis
	latest   map[*views.Variable]*interval
	peaks
	lastIPU *onIPU // that was asked about

	loops  []*loop // that are open, outermost first
	branch *branch // the innermost that is open
}

// interval is a life of a variable, from one position to another, both included.
type interval struct {
	variable   *views.Variable
	start, end int
	earlier    *interval
	branch     *branch // in which it began
	partial    bool    // it began with a write of only some elements
	heldByLoop bool    // it lasts to the end of a loop that is still open
	inherited  bool    // it began before the program did
	removed    bool    // an earlier interval has taken it over, or the variable is now always live
}

type loop struct {
	start int
	turns float64 // with those of the loops round it
	held  []*interval
}

// branch is a part of a program that may not run, so that what it writes cannot be relied on after it.
type branch struct {
	closed bool
	began  []*interval
}

// add appends a program. Its code is counted unless it is a function's, which is counted elsewhere.
func (t *Timeline) add(p *ipu.Program, countCode bool) {
	addAll := func(children []*ipu.Program) {
		for _, child := range children {
			t.add(child, countCode)
		}
	}
	switch {
	case p.Type == ipu.Repeat && p.Count == 0:
		t.addBranches(p.Children, false, countCode)
	case p.Type == ipu.Repeat || p.Type == ipu.Loop:
		t.inLoop(max(p.Count, 1), func() { addAll(p.Children) })
	case p.Type == ipu.RepeatWhileTrue || p.Type == ipu.RepeatWhileFalse:
		t.inLoop(1, func() {
			addAll(p.Children[:1])
			t.addStep(p.Step, countCode)
			t.addBranches(p.Children[1:], false, countCode)
		})
	case p.Type == ipu.If || p.Type == ipu.Switch:
		t.addStep(p.Step, countCode)
		t.addBranches(p.Children, alwaysTakesOne(p), countCode)
	case p.Function != nil:
		t.addCall(p.Function, countCode)
	default:
		addAll(p.Children)
		if p.Step != nil {
			t.addStep(p.Step, countCode)
		}
	}
}

// alwaysTakesOne reports whether an If or a Switch has a child for every value.
func alwaysTakesOne(p *ipu.Program) bool {
	if p.Type == ipu.If {
		return len(p.Children) == 2
	}
	return p.Strict || len(p.Children) > len(p.Cases)
}

func (t *Timeline) addCall(f *ipu.Function, countCode bool) {
	first := !t.analysis.functions[f]
	t.analysis.functions[f] = true
	before := len(t.Steps)
	t.add(f.Body, first && f.Code == nil)
	if countCode {
		t.analysis.overhead.addCall(t.Steps[before:])
	}
	if f.Code != nil && len(t.Steps) > before {
		t.touch(ipu.Use{Variable: f.Code, Read: true})
	}
}

// turns is how often the open loops run their body. One whose count is not known counts as one turn.
func (t *Timeline) turns() float64 {
	if len(t.loops) == 0 {
		return 1
	}
	return t.loops[len(t.loops)-1].turns
}

func (t *Timeline) inLoop(count int, addBody func()) {
	l := &loop{start: len(t.Steps), turns: t.turns() * float64(count)}
	t.loops = append(t.loops, l)
	addBody()
	t.loops = t.loops[:len(t.loops)-1]
	for _, life := range l.held {
		life.heldByLoop = false
		t.extend(life)
	}
}

// addBranches adds alternatives. If one of them is sure to run, what all of them write is written.
func (t *Timeline) addBranches(children []*ipu.Program, oneRuns, countCode bool) {
	outer := t.branch
	written := map[*views.Variable][]*interval{}
	for i, child := range children {
		t.branch = &branch{}
		t.add(child, countCode)
		for _, life := range t.branch.began {
			if v := life.variable; !life.partial && !life.removed && len(written[v]) == i {
				written[v] = append(written[v], life)
			}
		}
		t.branch.closed = true
		t.branch = outer
	}
	for _, lives := range written {
		if first := lives[0]; oneRuns && len(lives) == len(children) && !first.removed {
			t.enter(first)
		}
	}
}

// enter notes that an interval began in the branch that is open now.
func (t *Timeline) enter(life *interval) {
	life.branch = t.branch
	if t.branch != nil {
		t.branch.began = append(t.branch.began, life)
	}
}

func (t *Timeline) addStep(s *ipu.Step, countCode bool) {
	t.Steps = append(t.Steps, s)
	t.Turns = append(t.Turns, t.turns())
	t.invalidate(len(t.Steps) - 1)
	t.analysis.overhead.addStep(s, countCode)
	for _, u := range s.Uses {
		t.touch(u)
	}
}

// touch notes a use at the last position.
func (t *Timeline) touch(u ipu.Use) {
	v, now := u.Variable, len(t.Steps)-1
	if v.AlwaysLive() || t.analysis.resident[v] {
		return
	}
	life := t.latest[v]
	if !u.Defines() || life != nil && life.heldByLoop {
		life = t.lifeToContinue(v)
		if u.Read && (life == nil || life.partial) {
			// It reads what an earlier run left, so the memory can never be reused.
			t.analysis.addResident(v)
			return
		}
		if life != nil {
			t.extend(life)
			t.holdThroughLoop(life)
			return
		}
	}
	life = &interval{variable: v, start: now, end: now, earlier: life, partial: !u.Whole}
	t.latest[v] = life
	t.enter(life)
	t.register(life, now)
}

// lifeToContinue is the latest life of a variable that is sure to have begun, or nil.
func (t *Timeline) lifeToContinue(v *views.Variable) *interval {
	life := t.latest[v]
	// What a branch wrote may not have been written, so the life before it goes on.
	for life != nil && life.branch != nil && life.branch.closed {
		t.remove(life)
		life = life.earlier
	}
	if life == nil && v.Class == views.Code {
		// Another program loads it, so this one holds it from its start.
		life = &interval{variable: v, inherited: true}
		t.register(life, 0)
	}
	t.latest[v] = life
	return life
}

// holdThroughLoop keeps a value from before a loop until that loop ends, since the next turn reads it again.
func (t *Timeline) holdThroughLoop(life *interval) {
	outermost := slices.IndexFunc(t.loops, func(l *loop) bool { return life.inherited || life.start < l.start })
	if outermost >= 0 && !life.heldByLoop {
		life.heldByLoop = true
		t.loops[outermost].held = append(t.loops[outermost].held, life)
	}
}

func (t *Timeline) remove(life *interval) {
	life.removed = true
	t.invalidate(life.start)
	t.invalidate(life.end)
}

// extend makes an interval last to the last position.
func (t *Timeline) extend(life *interval) {
	now := len(t.Steps) - 1
	t.invalidate(life.end)
	if life.end/blockSteps != now/blockSteps {
		t.register(life, now)
	}
	life.end = now
	t.invalidate(now)
}

// forget takes out a variable that has become always live.
func (t *Timeline) forget(v *views.Variable) {
	for life := t.latest[v]; life != nil; life = life.earlier {
		t.remove(life)
	}
	delete(t.latest, v)
}
