package core

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/pbnjay/memory"

	"frepl/core/api"
	"frepl/core/files"
	"frepl/core/graph"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/kernel"
	"frepl/ipu/target"
)

// Config is what the command line chooses. Zero values are the defaults.
type Config struct {
	Target                string
	Tiles, IPUs, Replicas int
	Seed                  uint64
	Threads               int
	Checked, NoRun        bool
	Traced                bool      // keep the order of the steps, for Trace
	MaxMemory             int       // bytes of the host's memory that tensors may take
	Out                   io.Writer // where fr.print writes
	Warn                  func(message string)
	SourceLine            func(fault.Source) string // the code on a line; may be nil
	// WriteFile makes every file that a cell writes, so that a replay can drop the file or take it back.
	// If nil, the file is written at once, whole or not at all.
	WriteFile func(path string, content func(io.Writer) error) error
	// Locate gives the path to read in place of each that a cell reads, so that a replay can be given an old version.
	// It may be nil.
	Locate func(path string) string
	Rehearsal
}

// Engine is one session's graph and device.
type Engine struct {
	lines   lines
	session graph.Session
	pool    *kernel.Pool
	signals device.Signals
	depth   int // of calls in progress
	calls   int

	atCell   *graph.Graph // as the cell began, and its mark
	cellMark device.Mark
}

// overflowWarning records that the user has been told that a graph does not fit.
type overflowWarning struct{ given bool }

// TargetNames lists the targets, the default first.
func TargetNames() []string { return target.ChipNames() }

// New makes an engine. An error means that the configuration is wrong.
func New(c Config) (*Engine, error) {
	// Half of the machine leaves room for the garbage collector, and for the copies that users ask for.
	c.MaxMemory = cmp.Or(c.MaxMemory, int(min(memory.TotalMemory()/2, math.MaxInt)), 4<<30)
	if c.Out == nil {
		c.Out = io.Discard
	}
	if c.Warn == nil {
		c.Warn = func(string) {}
	}
	if c.WriteFile == nil {
		c.WriteFile = files.WriteWhole
	}
	if c.Locate == nil {
		c.Locate = func(path string) string { return path }
	}
	e := &Engine{pool: kernel.NewPool(c.Threads)}
	e.session = graph.Session{
		NoRun: c.NoRun, StandIns: c.StandIns, MaxMemory: c.MaxMemory, Out: c.Out, Warn: c.Warn,
		WriteFile: c.WriteFile, Locate: c.Locate,
	}
	if err := e.start(c); err != nil {
		return nil, err
	}
	e.BeginCell(false)
	return e, nil
}

// Context is the live graph.
func (e *Engine) Context() any { return e.session.Live }

// call is Call, between the points at which it can stop.
func (e *Engine) call(decl *api.Decl, at fault.Source, callers *fault.Caller, f func()) error {
	g, keep := e.session.Live, false
	call := g.BeginCall(at, opName(decl))
	g.Origin.Role, g.Origin.Callers = decl.Role, callers
	e.calls++
	e.noteLine(at, callers)
	e.depth++
	defer func() {
		call.End(keep)
		e.depth--
		if e.depth == 0 && (!e.session.Undoable || g != e.atCell) {
			g.Commit()
		}
	}()
	thrown := fault.Catch(func() {
		f()
		if !decl.Property {
			e.session.Live.RunPending()
			program.RequireNoDrySource(e.session.Live)
		}
	})
	keep = thrown == nil
	if keep {
		return nil
	}
	keep = errors.Is(thrown, fault.ErrInterrupted) && (decl.Wrapper || call.AddedToMain())
	if thrown.Cause == nil && thrown.Op == "" {
		thrown.Op = g.Origin.Op
	}
	return thrown
}

// operatorOps names the operators that have no function of their own.
var operatorOps = map[string]string{"+=": "add", "-=": "sub", "*=": "mul", "/=": "div", "[]": "index"}

func opName(decl *api.Decl) string {
	if decl.Name == "" {
		return operatorOps[decl.Operator]
	}
	return decl.Name[strings.LastIndexByte(decl.Name, '.')+1:]
}

// BeginCell starts a cell. If undoable, UndoCell can take it back until the next one begins.
func (e *Engine) BeginCell(undoable bool) {
	e.signals.Restart()
	e.session.Cell++
	e.session.Live.Commit()
	e.session.Live.Device.BeginCell(undoable)
	e.session.Undoable, e.atCell, e.cellMark = undoable, nil, e.session.Live.Device.Mark()
	if undoable {
		e.atCell = e.session.Live
	}
}

// EndCell finishes a cell that is kept, and warns once if the graph no longer fits.
func (e *Engine) EndCell() {
	g, s := e.session.Live, e.Summary()
	warning := graph.State[overflowWarning](g)
	overflows := s.Overflow.Needs > 0
	if overflows && !warning.given {
		g.Session.Warn(fmt.Sprintf("the graph does not fit: tile %d needs %d bytes, and has %d. "+
			"It still runs here; :why names the lines to blame",
			s.Overflow.Tile, s.Overflow.Needs, s.Capacity))
	}
	if overflows != warning.given {
		ipu.Set(g.Graph, &warning.given, overflows)
	}
}

// EndScript fails if a script has ended with its work undone, for want of data that it sent elsewhere.
func (e *Engine) EndScript() error { return program.Starved(e.session.Live) }

// Underfed says where main has stopped for want of more items of a stream that it has been reading, or is empty.
func (e *Engine) Underfed() string { return program.Underfed(e.session.Live) }

// UndoCell puts the graph, the device and the streams back as they were at the last BeginCell.
func (e *Engine) UndoCell() {
	if e.session.Undoable {
		e.session.Live = e.atCell
		e.session.Live.Device.UndoCell()
		e.session.Live.Device.Truncate(e.cellMark)
	}
}

// Progress is the turns done and due of the outermost device loop that is running, or 0, 0. Any goroutine may call it.
func (e *Engine) Progress() (done, total int) {
	total = int(e.signals.Turns.Load())
	return min(total, int(e.signals.Turn.Load())), total
}
