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
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/kernel"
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
	SourceLine            func(source string) string // the code at "file:line"; may be nil
	// WriteFile makes every file that a cell writes, so that a replay can drop the file or take it back.
	// If nil, the file is written at once, whole or not at all.
	WriteFile func(path string, content func(io.Writer) error) error
	Rehearsal
}

// Engine is one session's graph and device.
type Engine struct {
	graph   *Graph
	pool    *kernel.Pool
	signals ipu.Signals
	depth   int // of calls in progress
	paused  *PausedRun
	calls   int

	cell     int
	undoable bool
	atCell   *Graph // as the cell began, and its mark
	cellMark ipu.Mark
}

// TargetNames lists the targets, the default first.
func TargetNames() []string { return ipu.ChipNames() }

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
	e := &Engine{pool: kernel.NewPool(c.Threads)}
	if err := e.start(c); err != nil {
		return nil, err
	}
	e.BeginCell(false)
	return e, nil
}

// start replaces the graph with an empty one.
func (e *Engine) start(c Config) error {
	target, err := ipu.NewTarget(c.Target, c.Tiles, c.IPUs, c.Replicas)
	if err == nil {
		e.graph = newGraph(e, c, target)
	}
	return err
}

// Decls lists everything that users can call.
func (e *Engine) Decls() []api.Decl { return declarations }

// Classes lists the kinds of object that users can hold.
func (e *Engine) Classes() []api.Class { return classes }

// Context is the live graph.
func (e *Engine) Context() any { return e.graph }

// call is Call, between the moments at which it can stop.
func (e *Engine) call(decl *api.Decl, at fault.Source, f func()) error {
	g := e.graph
	origin, made, mark, body, bodySteps := g.Origin, g.made, g.Mark(), g.body, len(g.body.steps)
	mainSteps, keep := len(g.Main.Children), false
	g.calls++
	e.calls++
	g.Origin, g.made = ipu.Origin{Source: at, Scope: origin.Scope, Op: opName(decl), Call: g.calls}, nil
	e.depth++
	defer func() {
		g.Origin, g.made = origin, made
		if !keep {
			g.Truncate(mark)
			g.device.Truncated()
			body.steps = body.steps[:bodySteps]
		}
		if e.depth--; e.depth == 0 && (!e.undoable || g != e.atCell) {
			g.Commit()
		}
	}()
	thrown := fault.Catch(func() {
		if f(); !decl.Property {
			e.graph.flush()
		}
	})
	if keep = thrown == nil; keep {
		return nil
	}
	keep = errors.Is(thrown, fault.ErrInterrupted) && (decl.Wrapper || len(g.Main.Children) > mainSteps)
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
	e.cell++
	e.graph.Commit()
	e.graph.device.BeginCell(undoable)
	e.undoable, e.atCell, e.cellMark = undoable, nil, e.graph.Mark()
	if undoable {
		e.atCell = e.graph
	}
}

// EndCell finishes a cell that is kept, and warns once if the graph no longer fits.
func (e *Engine) EndCell() {
	g, s := e.graph, e.Summary()
	overflows := s.FullestBytes > s.Capacity
	if overflows && !g.warned {
		g.config.Warn(fmt.Sprintf("the graph does not fit: tile %d needs %d bytes, and has %d. It still runs here; :why names the lines to blame",
			s.FullestTile, s.FullestBytes, s.Capacity))
	}
	if overflows != g.warned {
		ipu.Set(g.Graph, &g.warned, overflows)
	}
}

// UndoCell puts the graph, the device and the streams back as they were at the last BeginCell.
func (e *Engine) UndoCell() {
	if e.undoable {
		e.graph = e.atCell
		e.graph.device.UndoCell()
		e.graph.Truncate(e.cellMark)
		e.graph.device.ReleaseDropped()
	}
}

// Progress is the turns done and due of the outermost device loop that is running, or 0, 0. Any goroutine may call it.
func (e *Engine) Progress() (done, total int) {
	total = int(e.signals.Turns.Load())
	return min(total, int(e.signals.Turn.Load())), total
}

// Reset starts a new graph with the same settings.
func (e *Engine) Reset() { e.graph = newGraph(e, e.graph.config, e.graph.Target) }

type resetOptions struct {
	Target   *string `json:"target"`
	Tiles    *int    `json:"tiles"`
	IPUs     *int    `json:"ipus"`
	Replicas *int    `json:"replicas"`
	Seed     *int    `json:"seed"`
}

var _ = declare(api.Decl{
	Name: "fr.reset", Params: "options?", Func: (*Graph).reset,
	Doc:     "Starts a new graph and device. What is left out keeps its setting, but a new `ipus` without `replicas` means one replica per IPU.",
	Example: "fr.reset({tiles: 16})",
})

func (g *Graph) reset(o resetOptions) {
	if g.engine.depth > 1 {
		fault.New("the graph cannot be reset from inside a body, a wrapper or a callback").Throw()
	}
	c := g.config
	count := func(name string, given, setting *int) {
		if given != nil {
			*setting = atLeast(name, *given, 1)
		}
	}
	if o.Target != nil {
		c.Target = *o.Target
	}
	if o.IPUs != nil {
		c.Replicas = 0
	}
	if o.Seed != nil {
		c.Seed = uint64(atLeast("seed", *o.Seed, 0))
	}
	count("tiles", o.Tiles, &c.Tiles)
	count("ipus", o.IPUs, &c.IPUs)
	count("replicas", o.Replicas, &c.Replicas)
	_, err := ipu.NewTarget(c.Target, c.Tiles, c.IPUs, c.Replicas)
	fault.Check(err)
	g.engine.EndCell()
	fault.Check(g.engine.start(c))
}
