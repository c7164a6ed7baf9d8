package ipu

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/origin"
	"frepl/ipu/views"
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
	CountSamples              Type = "CountSamples"
	CycleCount                Type = "CycleCount"
)

// MaxDepth bounds the nesting of programs.
const MaxDepth = 500

// Program is a tree whose leaves are steps. Apart from main it is immutable, so parts are shared freely.
type Program struct {
	Type     Type
	Label    string
	Origin   origin.Origin
	Children []*Program
	// Step is a leaf's work. With children, it is the program's own: telling every tile which way
	// a branch goes, or storing a cycle count.
	Step *Step

	Count    int         // of a Repeat
	Test     *views.View // a predicate, a Switch's control, or where a CycleCount goes
	Cases    []int       // of a Switch, one for each of its first children; a further child is the default
	Strict   bool        // a Switch with no match is an error
	Function *Function   // of a Call
	// Merges lists the copies that the user wrote, if this Copy makes several at once.
	Merges []*Program
	// Inline marks a Sequence that only groups the steps of an op, and is not shown.
	Inline bool
	// ReadsStream says that a step somewhere in it reads a stream, and so may have to wait.
	ReadsStream bool

	// These let the host run a Body or a Group quickly, with the same bits. Each may be nil.
	DeadAfter [][]*views.Variable // for each child: the temporaries that nothing reads after it
	Shortcut  func(Frame)         // does all the work at once
	Pieces    *Piecewise          // does it a piece at a time
	Leader    *Leader             // does it before the piecewise steps that follow
	Tally     func() []Tally

	size   int // steps, with shared parts written out
	depth  int
	shared int // the children that Share has seen, here or in an earlier version

	recordedAt int  // the graph's revision at Record, or 0
	embedded   bool // it has since been put into another program, or replaced by a longer version
	runAlone   bool
	kept       bool // see Keep

	caseIndex map[int]int // of a Switch that has grown, by value
}

// Keep notes that something refers to this version of a program, so that later versions must leave it whole.
func (p *Program) Keep() *Program {
	p.kept = true
	return p
}

// IsRoot reports whether a recorded program still counts as one that runs on its own.
func (p *Program) IsRoot() bool { return p.runAlone || !p.embedded }

// Title is what to call a program that runs on its own.
func (p *Program) Title() string {
	if p.Type == Sequence && p.Label != "" {
		return p.Label
	}
	return "the program from " + p.Origin.Source.String()
}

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
	parent.Children = append(parent.Children, child.Keep())
	parent.size += child.size
	parent.depth = max(parent.depth, child.depth+1)
	parent.ReadsStream = parent.ReadsStream || child.ReadsStream
	g.revision++
	g.supersede(child)
}

// supersede stops counting a program as one that runs on its own.
func (g *Graph) supersede(p *Program) {
	if p.recordedAt == 0 || p.embedded {
		return
	}
	Set(g, &p.embedded, true)
	if !p.runAlone {
		g.outdate(p.recordedAt)
	}
}

// Extend is a Sequence with one more child.
// Only the newest version may be extended, as they share their children's array.
func (g *Graph) Extend(sequence, child *Program) *Program {
	next := g.adopt(g.nextVersion(sequence), child)
	if next.DeadAfter != nil {
		next.DeadAfter = append(next.DeadAfter, nil)
	}
	return next
}

func (g *Graph) nextVersion(p *Program) *Program {
	next := *p
	next.recordedAt = 0
	next.embedded, next.runAlone, next.kept = false, false, false
	g.supersede(p)
	return &next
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
		p.Step.share()
	}
	for _, child := range p.Children[p.shared:] {
		if child.recordedAt == 0 {
			child.Share()
		}
	}
	p.shared = len(p.Children)
}

func (s *Step) share() {
	for _, u := range s.Uses {
		u.Variable.Usage.Recorded = true
	}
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

// StandFor notes that one Copy makes several others, which then no longer count as programs that run on their own.
func (g *Graph) StandFor(merged *Program, parts []*Program) {
	merged.Merges = parts
	for _, part := range parts {
		g.supersede(part)
	}
}

// Unmerged lists programs as the user wrote them, with each merged copy taken apart again.
func Unmerged(programs []*Program) []*Program {
	written := make([]*Program, 0, len(programs))
	for _, p := range programs {
		if p.Merges != nil {
			written = append(written, p.Merges...)
		} else {
			written = append(written, p)
		}
	}
	return written
}

// WithChildren is the next version of a Sequence, in which other programs do the same work.
func (g *Graph) WithChildren(sequence *Program, children []*Program) *Program {
	g.supersede(sequence)
	return g.adopt(&Program{Type: sequence.Type, Label: sequence.Label, Origin: sequence.Origin, size: 1}, children...)
}

// Equal reports whether two programs have the same structure over the same tensors and compute sets.
func (p *Program) Equal(q *Program) bool {
	if p == q {
		return true
	}
	if (p.Step == nil) != (q.Step == nil) || p.Step != nil && p.Step.Identity != q.Step.Identity {
		return false
	}
	return p.Type == q.Type && p.Count == q.Count && p.Strict == q.Strict && p.Function == q.Function &&
		slices.Equal(p.Cases, q.Cases) && slices.EqualFunc(Unmerged(p.Children), Unmerged(q.Children), (*Program).Equal)
}

// Again is another place for the same step.
func (p *Program) Again(at origin.Origin) *Program {
	return &Program{Type: p.Type, Label: p.Label, Origin: at, Step: p.Step, size: 1}
}
