package repl

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"frepl/core"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/repl/notebook"
	"frepl/viz/text"
)

// pausedPass is a cell in slow motion. History must be replayable, so nothing else may change the
// session until it ends: other cells only look. Then it becomes the cell that runs it plainly.
type pausedPass struct {
	*core.Debugger
	cell notebook.Cell
}

func debuggerCommands() []command {
	return []command{
		{name: ":step", params: "[EXPR]", doc: "start a paused pass of main, a program, or a call of run({…})", promptOnly: true, whole: true, view: startPass},
		{name: ":next", params: "[N]", doc: "run the paused pass's next superstep, or N of them", promptOnly: true, whole: true, view: nextSuperstep},
		{name: ":continue", params: "[WORD…]", doc: "run the paused pass to its end, or to a scope, op or line", promptOnly: true, whole: true, view: continuePass},
		{name: ":tile", params: "N", doc: "what a tile ran, received and holds in the paused pass", whole: true, view: showTileStep},
	}
}

var (
	callOfRun = regexp.MustCompile(`(?s)\.run\(.*\);?$`)
	plainPath = regexp.MustCompile(`^[\pL\d_$.]+$`)
)

// passCode is the cell that runs what :step was given.
func (c *call) passCode() (string, error) {
	if c.arg == "" {
		return "fr.run()", nil
	} else if callOfRun.MatchString(c.arg) {
		return c.arg, nil
	}
	operand, err := c.operand()
	c.rollBack(c.scratch)
	if c.scratch = nil; err != nil {
		return "", err
	}
	if _, ok := operand.(*program.Program); !ok {
		return "", fault.New("%s is not a program", c.label()).WithFix(":step alone steps through main, and fr.program(() => …) makes a program")
	} else if plainPath.MatchString(c.arg) {
		return c.arg + ".run()", nil
	}
	return "(" + c.arg + ").run()", nil
}

func startPass(c *call) (text.Page, error) {
	if c.paused != nil && c.arg == "" {
		return nextSuperstep(c)
	} else if c.paused != nil {
		return nil, whilePaused()
	}
	code, err := c.passCode()
	if err != nil {
		return nil, err
	}
	pass := &pausedPass{c.engine.PauseNextRun(), notebook.Cell{Text: code}}
	before, finished := c.begin(true), false
	err = c.asCell(pass.cell, func() error {
		if _, err := c.js.Run(c.source(pass.cell)); err != nil {
			return err
		} else if !pass.Begun() {
			return fault.New("%s runs no program", code)
		}
		finished, err = pass.Advance(func(profile.Place) bool { return true })
		return err
	})
	if err != nil || finished {
		pass.Forget()
		c.rollBack(before)
	}
	if finished {
		return c.say("There is no superstep to run. Each op adds its steps to main, and :step p steps through a program."), nil
	} else if err != nil {
		if known := asCellError(err).Fault; strings.HasSuffix(known.Message, "ran dry") {
			known.Fix = "give the pass its inputs, as in :step " + strings.TrimSuffix(code, ")") + "{…})"
		}
		return nil, err
	}
	c.paused, pass.cell.Reads = pass, c.reading.now
	return c.afterAdvance(false)
}

// asCell calls f where it can print, write files and be interrupted, as a cell's code can.
func (c *call) asCell(cell notebook.Cell, f func() error) error {
	c.surroundings, c.running, c.record = c.session.aloud(c.ctx, c.workspace, c.out), &cell, newRecording()
	c.reading = reading{}
	defer func() { c.surroundings, c.running = quietly(), nil }()
	return c.interruptibly(c.ctx, f)
}

func whilePaused() *fault.Error {
	return fault.New("a pass is paused").WithFix(":continue finishes it, and :undo abandons it")
}

func (c *call) requirePass() error {
	if c.paused == nil {
		return fault.New("no pass is paused").WithFix(":step starts one")
	}
	return nil
}

func nextSuperstep(c *call) (text.Page, error) {
	left, err := strconv.Atoi(cmp.Or(c.arg, "1"))
	if err != nil || left < 1 {
		return nil, fault.New("%q is not a number of supersteps", c.arg).WithFix(":continue WORD runs to a scope, an op or a line")
	}
	return c.advance(func(profile.Place) bool { left--; return left == 0 })
}

func continuePass(c *call) (text.Page, error) {
	if c.arg == "" {
		return c.advance(nil)
	}
	if c.paused != nil && !c.paused.Has(c.picks) {
		return nil, fault.New("no superstep of this pass matches %s", c.arg).WithFix(":prog lists their names and lines")
	}
	return c.advance(c.picks)
}

func (c *call) advance(stop func(profile.Place) bool) (text.Page, error) {
	if err := c.requirePass(); err != nil {
		return nil, err
	} else if c.paused.Failed() {
		return nil, fault.New("the pass has failed, and cannot go on").WithFix(":undo takes it back")
	}
	c.begin(false)
	finished := false
	err := c.asCell(c.paused.cell, func() (err error) {
		finished, err = c.paused.Advance(stop)
		return err
	})
	switch {
	case err == nil:
		return c.afterAdvance(finished)
	case errors.Is(err, fault.ErrInterrupted) && !c.paused.Failed():
		return nil, withNote(err, "the pass is paused where it had got to")
	}
	return nil, withNote(err, "the pass stays at this step, for :tile N to show; :undo takes it back")
}

func (c *call) afterAdvance(finished bool) (text.Page, error) {
	pause := c.paused.Pause(c.namedTensors())
	if !finished {
		return c.screen().Pause(c.engine.Target(), pause, c.engine.Code), nil
	}
	// This call of run only hands over the outputs, which become the cell's value.
	cell := c.paused.cell
	c.paused = nil
	if err := c.run(context.WithoutCancel(c.ctx), notebook.Cell{Text: "fr.run()", File: "[finished]", Line: 1}, c.session.aloud(c.ctx, c.workspace, c.out)); err != nil {
		return nil, err
	}
	cell.Output = c.cells[len(c.cells)-1].Output
	c.replaceFrom(len(c.entries)-1, cell)
	c.beforeLast, c.latest = nil, cost{}
	c.session.added(c.out)
	return c.screen().PassEnd(pause, len(c.cells), cell.Text), nil
}

func showTileStep(c *call) (text.Page, error) {
	tile, err := c.tile()
	if err != nil {
		return nil, err
	}
	if c.paused == nil {
		return nil, fault.New("no pass is paused").WithFix(":step starts one; :mem %d shows what the tile holds at its peak", tile)
	}
	names := c.namedTensors()
	return c.screen().TileStep(c.engine.Target(), c.paused.Pause(names), c.paused.Tile(tile, names)), nil
}

// look runs a cell during a pause, shows its value, and takes back whatever it did.
func (c *call) look(cell notebook.Cell) error {
	if cell.File == "" {
		cell.File, cell.Line = "[paused]", 1
	}
	defer c.rollBack(c.begin(true))
	err := c.asCell(cell, func() error {
		value, err := c.js.Run(c.source(cell))
		if err == nil && value.Shown() && !cell.Script {
			c.show(c.js.Display(value))
		}
		return err
	})
	if err == nil {
		note := text.Dim.Page("(only a look, and not kept: a pass is paused until :continue or :undo)")
		note.Print(c.out.Stderr, c.out.ColorErrors)
	}
	return err
}

// abandonPass replays the cells, since a pass keeps no copy of what it overwrote.
func (c *call) abandonPass() (string, error) {
	w, err := c.withEntries(c.entries, len(c.entries))
	if err != nil {
		return "", err
	}
	c.session.adopt(w, c.out)
	return "Abandoned the paused pass.\n", nil
}
