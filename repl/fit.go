package repl

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"frepl/core"
	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/repl/fit"
	"frepl/repl/modelfile"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

// FitOptions are the flags of frepl fit and :fit, beside those of the machine.
type FitOptions struct {
	fit.ModelOptions
	JSON   bool
	Output string
}

// Flags declares the flags that only a search has.
func (o *FitOptions) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.BoolVar(&o.JSON, "json", false, "print the plans as JSON, the best first")
	flags.StringVarP(&o.Output, "output", "o", "", "write the best plan as a script, `PLAN.js`")
	flags.Var((*Count)(&o.GlobalBatch), "global-batch",
		"for an ONNX model, the samples in an update or a run (default from its size)")
	flags.Var(&o.Partials, "partials", "for a float16 ONNX model, what products add up in (default float16)")
	return flags
}

// Check refuses what cannot apply to a model, or to a script.
func (o *FitOptions) Check(isModel bool) error {
	partials := dtype.Type(o.Partials).Or(dtype.Float16)
	switch {
	case o.Output != "" && !strings.EqualFold(filepath.Ext(o.Output), ".js"):
		return fault.New("a plan is a script, so %s must end in .js", o.Output)
	case partials != dtype.Float16 && partials != dtype.Float32:
		return fault.New("--partials is float16 or float32, not %s", partials)
	case !isModel && (o.GlobalBatch > 0 || o.Partials.String() != "" || o.Given()):
		return fault.New("--train, --dim, --dtype, --input, --global-batch and --partials apply only to an ONNX model").
			WithFix("a script says those itself")
	}
	return nil
}

// Fit searches for the best setup of a model or a script, shows it, and reports whether it fits.
func (s *Session) Fit(ctx context.Context, path string, o FitOptions, out Output) (fits bool, err error) {
	defer ourBug(&err)
	if !modelfile.Is(path) {
		if err := s.FollowFlagsOf(path, out); err != nil {
			return false, err
		}
	}
	c := &call{workspace: s.live, ctx: ctx, out: out}
	result, err := c.fitFile(path, c.settings, o)
	if err != nil {
		return false, err
	}
	page, err := c.showFit(result, o)
	s.showWhole(out, page)
	return result.Fits(), err
}

func (c *call) fitFile(path string, chosen settings, o FitOptions) (*fit.Result, error) {
	if modelfile.Is(path) {
		return c.fitModel(path, chosen, o)
	}
	content, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	book, err := notebook.Parse(path, content)
	if err != nil {
		return nil, err
	}
	var cells []notebook.Cell
	for _, cell := range book.Cells {
		if isCode(cell) {
			cells = append(cells, c.session.split(cell)...)
		}
	}
	cells = slices.DeleteFunc(cells, func(cell notebook.Cell) bool {
		return !cell.Script && isCommand(cell.Text) || syntax.Blank(cell.Text)
	})
	return c.fitCells(filepath.Base(path), cells, chosen)
}

func (c *call) fitModel(path string, chosen settings, o FitOptions) (*fit.Result, error) {
	return c.searching(chosen, func(ctx context.Context, s fit.Session, m fit.Machine) (*fit.Result, error) {
		return fit.Model(ctx, s, m, path, o.ModelOptions)
	})
}

func (c *call) fitCells(title string, cells []notebook.Cell, chosen settings) (*fit.Result, error) {
	code := fit.Code{Title: title, Cells: cells, Args: c.session.options.Args}
	return c.searching(chosen, func(ctx context.Context, s fit.Session, m fit.Machine) (*fit.Result, error) {
		return fit.Script(ctx, s, m, code)
	})
}

// searching runs a search with progress, under one --timeout.
func (c *call) searching(
	chosen settings, search func(context.Context, fit.Session, fit.Machine) (*fit.Result, error),
) (*fit.Result, error) {
	s, started := c.session, time.Now()
	defer s.task.Store(nil)
	ctx, cancel := chosen.limit(c.ctx)
	defer cancel()
	chosen.NoRun, chosen.Checked = true, false
	empty, err := core.New(chosen.Config)
	if err != nil {
		return nil, err
	}
	result, err := search(ctx, fit.Session{
		Announce: func(task string) { s.task.Store(&Progress{Started: started, Task: text.Escape(task)}) },
		Build: func(ctx context.Context, cells []notebook.Cell, memos ipu.Memos) (*core.Engine, error) {
			chosen.Rehearsal = core.Rehearsal{Memos: memos, StandIns: true}
			return s.buildQuietly(ctx, chosen, cells)
		},
	}, fit.Machine{Chip: empty.Target(), IPUs: chosen.IPUs, Replicas: chosen.Replicas})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, err
}

// buildQuietly is a replay of cells that are not the session's.
func (s *Session) buildQuietly(ctx context.Context, chosen settings, cells []notebook.Cell) (*core.Engine, error) {
	w, err := s.newWorkspace(chosen)
	if err != nil {
		return nil, err
	}
	for _, cell := range cells {
		if err := w.rerun(ctx, cell, quietly()); err != nil {
			return nil, err
		}
	}
	return w.engine, nil
}

// showFit writes the plan's file, and returns the page. That is returned even if the file cannot be written.
func (c *call) showFit(result *fit.Result, o FitOptions) (text.Page, error) {
	var said string
	var unwritten error
	if o.Output != "" && result.Fits() {
		said, unwritten = c.writePlan(result, o.Output)
	} else if o.Output != "" {
		said = o.Output + " was not written, because no plan fits.\n"
	}
	if !o.JSON {
		return text.Stack(result.Page(c.screen(), o.Output == "" || unwritten != nil), message(said)), unwritten
	}
	fmt.Fprint(c.out.Stderr, text.Escape(said))
	encoded, err := json.MarshalIndent(result, "", "  ")
	return text.Verbatim(string(encoded)), cmp.Or(unwritten, err)
}

// planEnding makes a plan say what it came to.
const planEnding = "console.log(fr.profile().throughput)\n"

// writePlan replaces no file but an earlier plan, and keeps a copy of that, as the user may have built on it.
func (c *call) writePlan(result *fit.Result, path string) (said string, err error) {
	best := result.Plans[0]
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, best.Script+planEnding)
		return err
	}
	if result.IsScript() {
		if write, err = (notebook.Book{Cells: best.Cells}).Writer(path); err != nil {
			return "", err
		}
	}
	var content strings.Builder
	if err := write(&content); err != nil {
		return "", err
	}
	if old, _ := files.ReadText(path); HasContent(path) && old != content.String() {
		if !fit.IsPlan(old) || c.keepReplaced(path) == "" {
			return "", fault.New("%s already exists, and is left alone", path).WithFix("use another name, or remove it")
		}
	}
	if err := c.session.write(path, write); err != nil {
		return "", err
	}
	said = fmt.Sprintf("Wrote %s; frepl --no-run %s counts it again.\n", path, path)
	return said + c.whereKept(), nil
}
