package graph

import (
	"io"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

// Session is what the graphs of one session share: fr.reset replaces the graph, and keeps this.
type Session struct {
	Live     *Graph
	Cell     int   // numbers the cells
	Undoable bool  // whether the present cell can be undone
	Pause    Pause // nil unless the debugger is in use

	NoRun     bool // count everything, and compute nothing
	StandIns  bool // with NoRun, give zeros in place of data
	MaxMemory int  // bytes of the host's memory that tensors may take
	Out       io.Writer
	Warn      func(message string)
	// WriteFile makes every file that a cell writes.
	WriteFile func(path string, content func(io.Writer) error) error
	// Locate comes before each read of a user's file, and gives the path to read.
	Locate func(path string) string
}

// Pause is a pass that the debugger has stopped.
type Pause interface {
	// Awaits reports whether the pass has yet to make a variable of g.
	Awaits(g *Graph, v *views.Variable) bool
}

// notYetMade is the error for a result that main has yet to make during a pause, or else nil.
func (g *Graph) notYetMade(v *views.Variable) *fault.Error {
	if pause := g.Session.Pause; pause == nil || !pause.Awaits(g, v) {
		return nil
	}
	return fault.New("the result of %s at %s is not made yet: a pass is paused before it",
		v.Origin.Op, v.Origin.Source).
		WithFix("go on with :next or :continue")
}

// requireMade stops an op that is run during a pause from reading a stale or missing result.
func (g *Graph) requireMade(p *ipu.Program) {
	if g.Session.Pause == nil {
		return
	}
	p.EachUse(func(u ipu.Use) {
		if why := g.notYetMade(u.Variable); why != nil {
			why.Throw()
		}
	})
}
