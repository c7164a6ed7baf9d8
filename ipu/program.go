package ipu

import (
	"slices"

	"frepl/internal/fault"
)

// Type is a class of program, named as in Poplar.
type Type string

// The classes of program.
const (
	Null                      Type = "Program"
	Execute                   Type = "Execute"
	Sequence                  Type = "Sequence"
	Repeat                    Type = "Repeat"
	RepeatWhileTrue           Type = "RepeatWhileTrue"
	RepeatWhileFalse          Type = "RepeatWhileFalse"
	Loop                      Type = "Loop"
	If                        Type = "If"
	Switch                    Type = "Switch"
	Copy                      Type = "Copy"
	CrossReplicaCopy          Type = "CrossReplicaCopy"
	Collective                Type = "Collective"
	WriteUndef                Type = "WriteUndef"
	AssumeEqualAcrossReplicas Type = "AssumeEqualAcrossReplicas"
	Block                     Type = "Block"
	Sync                      Type = "Sync"
	Call                      Type = "Call"
	PrintTensor               Type = "PrintTensor"
	ErrorProgram              Type = "ErrorProgram"
	Abort                     Type = "Abort"
	AbortOnCondition          Type = "AbortOnCondition"
	CycleCount                Type = "CycleCount"
)

// MaxDepth bounds the nesting of programs.
const MaxDepth = 500

// Program is a tree whose leaves are steps. Apart from main it is immutable, so parts are shared freely.
type Program struct {
	Type     Type
	Label    string
	Origin   Origin
	Children []*Program
	// Step is a leaf's work. With children, it is the program's own: telling every tile which way
	// a branch goes, or storing a cycle count.
	Step *Step

	Count    int       // of a Repeat
	Test     *View     // a predicate, a Switch's control, or where a CycleCount goes
	Cases    []int     // of a Switch, one for each of its first children; a further child is the default
	Strict   bool      // a Switch with no match is an error
	Function *Function // of a Call
	// Inline marks a Sequence that only groups the steps of an op, and is not shown.
	Inline bool

	shortcut func(*Frame)   // does all of an Inline's work at once, with the same bits
	tally    func() []Tally // counts an Inline's steps, where data decides
	pieces   *Piecewise     // the same a piece at a time, or nil
	fusions  []*fusion      // by first child, once the body has run
	release  [][]*Variable  // after each child: host data that nothing reads again
	size     int            // steps, with shared parts written out
	depth    int
	shared   int  // the children that Share has seen, here or in an earlier version
	waits    bool // it reads a stream

	listed, embedded, runAlone bool
}

func (p *Program) isRoot() bool { return p.runAlone || !p.embedded }

// Parent makes a program of others.
func (g *Graph) Parent(t Type, label string, children ...*Program) *Program {
	return g.adopt(&Program{Type: t, Label: label, Origin: g.Origin, size: 1}, children...)
}

func (g *Graph) adopt(p *Program, children ...*Program) *Program {
	for _, child := range children {
		g.embed(p, child)
	}
	return p
}

func (g *Graph) embed(parent, child *Program) {
	if parent.size+child.size > MaxSteps {
		fault.New("the program would be longer than the limit of %d steps", MaxSteps).
			WithFix("repeat with fr.forN or ipu.Repeat, which store their body once").Throw()
	}
	if child.depth >= MaxDepth {
		fault.New("programs can be nested at most %d deep", MaxDepth).Throw()
	}
	parent.Children = append(parent.Children, child)
	parent.size, parent.depth = parent.size+child.size, max(parent.depth, child.depth+1)
	parent.waits = parent.waits || child.waits
	g.revision++
	g.supersede(child)
}

// supersede stops counting a program as one that runs on its own.
func (g *Graph) supersede(p *Program) {
	if !p.listed || p.embedded {
		return
	}
	Set(g, &p.embedded, true)
	if g.memory != nil && !p.runAlone && g.memory.timelineOf[p] != nil {
		g.memory = nil
	}
}

// Extend is a Sequence with one more child. Only the newest version may be extended, as they share their children's array.
func (g *Graph) Extend(sequence, child *Program) *Program {
	next := g.adopt(g.nextVersion(sequence), child)
	if next.release != nil {
		next.release = append(next.release, nil)
	}
	return next
}

func (g *Graph) nextVersion(p *Program) *Program {
	next := *p
	next.listed, next.embedded, next.runAlone = false, false, false
	next.fusions = nil
	g.supersede(p)
	return &next
}

// LastVariable is a moment for Body: temporaries made after it are the body's own.
func (g *Graph) LastVariable() int { return g.lastVariableID }

// Body is a Sequence whose own temporaries are never seen outside it, so that their host data can be reused.
func (g *Graph) Body(label string, children []*Program, since int) *Program {
	p := g.Parent(Sequence, label, children...)
	p.release = make([][]*Variable, len(children))
	needed := map[*Variable]bool{} // by a later child
	for i, child := range slices.Backward(children) {
		var touched []Use
		child.EachUse(func(u Use) {
			if v := u.Variable; v.Class == Temporary && v.ID > since && v.Len > smallLen {
				touched = append(touched, u)
			}
		})
		for _, u := range touched {
			if !needed[u.Variable] {
				needed[u.Variable] = true
				p.release[i] = append(p.release[i], u.Variable)
			}
		}
		// What the child writes afresh, as fr.recompute's block does, need not be kept until then.
		if child.runsStraight() {
			for _, u := range slices.Backward(touched) {
				needed[u.Variable] = !u.Defines()
			}
		}
	}
	return p
}

// runsStraight reports whether each of the program's steps runs once, in order.
func (p *Program) runsStraight() bool {
	return len(p.Children) == 0 || (p.Type == Sequence || p.Type == Block) && p.Step == nil &&
		!slices.ContainsFunc(p.Children, func(child *Program) bool { return !child.runsStraight() })
}

// Group bundles the steps of one op with a shortcut that gives the same bits in the variables older than since.
// Stochastic rounding draws on each tile in turn, so it goes the long way.
func (g *Graph) Group(steps []*Program, since int, shortcut func(*Frame)) *Program {
	p := g.Body("", steps, since)
	p.Inline, p.shortcut = true, shortcut
	p.EachStep(func(s *Step) {
		if s.Set != nil && s.Set.stochastic() {
			p.shortcut = nil
		}
	})
	return p
}

// EachStep visits the steps in the order of the program's text.
func (p *Program) EachStep(visit func(*Step)) {
	if p.Step != nil {
		visit(p.Step)
	}
	for _, child := range p.Children {
		child.EachStep(visit)
	}
}

// lastStep is the step of a group that finishes its results.
func (p *Program) lastStep() (last *Step) {
	p.EachStep(func(s *Step) {
		if s.Set != nil {
			last = s
		}
	})
	return last
}

// EachUse visits what every step does to every variable.
func (p *Program) EachUse(visit func(Use)) {
	p.EachStep(func(s *Step) {
		for _, u := range s.Uses {
			visit(u)
		}
	})
}

// Share notes that a program which may run at any time needs its variables' data.
func (p *Program) Share() {
	if p.Step != nil {
		for _, u := range p.Step.Uses {
			u.Variable.shared = true
		}
	}
	for _, child := range p.Children[p.shared:] {
		if !child.listed {
			child.Share()
		}
	}
	p.shared = len(p.Children)
}

// Shown lists the children as users see them, with each op's steps spliced in.
func (p *Program) Shown() []*Program {
	var shown []*Program
	for _, child := range p.Children {
		if child.Inline {
			shown = append(shown, child.Shown()...)
		} else {
			shown = append(shown, child)
		}
	}
	return shown
}

// Equal reports whether two programs have the same structure over the same tensors and compute sets.
func (p *Program) Equal(q *Program) bool {
	if p == q {
		return true
	}
	if (p.Step == nil) != (q.Step == nil) || p.Step != nil && p.Step.identity != q.Step.identity {
		return false
	}
	return p.Type == q.Type && p.Count == q.Count && p.Strict == q.Strict && p.Function == q.Function &&
		slices.Equal(p.Cases, q.Cases) && slices.EqualFunc(p.Children, q.Children, (*Program).Equal)
}

// Again is another place for the same step.
func (p *Program) Again(origin Origin) *Program {
	return &Program{Type: p.Type, Label: p.Label, Origin: origin, Step: p.Step, size: 1}
}
