// Package repl is the notebook: numbered cells, the :commands, and the replays that edit history.
//
// A Session knows no terminal. A front end (package console, a pipe, Jupyter) hands Execute some input
// and an Output, and cancels the context to interrupt it. The session's state is a workspace: one
// engine, one JavaScript runtime, and the cells that made them. Only the last cell can be undone in
// place; every other change of history builds a second workspace by replay, and swaps it in only if
// the replay succeeds.
//
// Start at Session.Execute. The commands are listed in command.go.
package repl

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"frepl/core"
	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl/course"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz"
	"frepl/viz/text"
)

// ErrQuit is what Execute returns for :quit.
var ErrQuit = errors.New("quit")

// Options configure a Session. The zero value is a plain session on the default target.
type Options struct {
	Flags  []string          // of SettingFlags; they win over those of a notebook or journal
	Args   []string          // fr.args
	Screen func() viz.Screen // asked at each use, since a terminal can be resized
	// Batch says that nothing will be undone, so cells need keep no copy of the data they overwrite.
	Batch   bool
	Traced  bool              // for Engine().Trace
	Journal *notebook.Journal // may be nil
	// StateDir is where progress in the tutorial is kept. If it is empty, progress ends with the session.
	StateDir string
	// Editor lets the user change text, for :edit. It may be nil.
	Editor func(text string) (string, error)
	// Stuck is called, on another goroutine, when a cell has ignored --timeout or the memory limit. It may be nil.
	Stuck func(reason error)
}

// Session is one notebook. Only Progress may be called while another method is running.
type Session struct {
	options  Options
	commands []command
	live     *workspace
	busy     atomic.Pointer[activity]
	tutor    tutor
	task     atomic.Pointer[Progress] // stands for busy while it is set

	write       writeFile                  // makes the files of cells and commands
	loading     []string                   // the notebooks being run, outermost first
	beforeReset *workspace                 // holds only settings and cells, for :undo
	shortened   text.Page                  // the whole of the last view that was cut, for :more
	unjournaled bool                       // the user knows that the journal cannot be written
	marks       map[string]json.RawMessage // profiles, as the journal keeps them
}

// New starts a session. An error means that the flags are wrong.
func New(options Options) (*Session, error) {
	if options.Screen == nil {
		options.Screen = func() viz.Screen { return viz.Screen{Width: 80, Height: 24} }
	}
	s := &Session{options: options, commands: allCommands(), write: files.WriteWhole}
	s.tutor.progress = course.NewStore(options.StateDir)
	chosen, err := defaultSettings().with(options.Flags)
	if err != nil {
		return nil, err
	}
	if s.live, err = s.newWorkspace(chosen); err != nil {
		return nil, err
	}
	return s, nil
}

// Engine is the present graph and device. A change of history replaces it.
func (s *Session) Engine() *core.Engine { return s.live.engine }

// NextCell is the number that the next cell will take.
func (s *Session) NextCell() int { return len(s.live.cells) + 1 }

// Paused reports whether the debugger holds a pass, so that cells only look and take no number.
func (s *Session) Paused() bool { return s.live.paused != nil }

// Types is the TypeScript declarations of all that cells can call.
func (s *Session) Types() string { return s.live.js.Types() }

// Execute runs what the user entered: a cell, a command, or commands with cells between them. It stops
// at the first failure and returns it, for Report. Cancelling ctx interrupts it.
func (s *Session) Execute(ctx context.Context, input string, out Output) error {
	s.tutor.footerShown, input = 0, s.meant(input)
	return s.meantForLesson(input, s.execute(ctx, notebook.Cell{Text: input}, out))
}

// Eval runs code that was given on the command line, and shows its value.
func (s *Session) Eval(ctx context.Context, code string, out Output) error {
	return s.execute(ctx, notebook.Cell{Text: code, File: "-e", Line: 1}, out)
}

func (s *Session) execute(ctx context.Context, input notebook.Cell, out Output) error {
	for _, part := range s.split(input) {
		var err error
		if isCommand(part.Text) && !part.Script {
			err = s.dispatch(&call{workspace: s.live, ctx: ctx, out: out}, part.Text)
		} else if !syntax.Blank(part.Text) {
			err = s.runCell(ctx, part, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runCell adds a cell to the notebook, unless it fails.
func (s *Session) runCell(ctx context.Context, cell notebook.Cell, out Output) error {
	w, number := s.live, s.NextCell()
	if w.paused != nil {
		return (&call{workspace: w, ctx: ctx, out: out}).look(cell)
	}
	err := w.run(ctx, cell, s.aloud(ctx, w, out))
	if len(w.cells) < number {
		return err
	}
	s.beforeReset = nil
	s.record(out, (*notebook.Journal).Append)
	if out.Cost != nil {
		w.screen().CellCost(w.latest.before, w.latest.after).Print(out.Cost, w.screen().Color)
	}
	return err
}

// adopt makes w the session's state.
func (s *Session) adopt(w *workspace, out Output) {
	s.live = w
	s.record(out, (*notebook.Journal).Save)
}

// record brings the journal up to date. A session goes on without one, and says so once.
func (s *Session) record(out Output, how func(*notebook.Journal, notebook.Session) error) {
	if s.tutor.visit != nil {
		s.keepAnswer(out)
		return
	}
	if s.options.Journal == nil {
		return
	}
	book := notebook.Book{Flags: s.live.settings.flags(), Cells: s.live.cells}
	err := how(s.options.Journal, notebook.Session{Book: book, Args: s.options.Args, Marks: s.marks})
	if err != nil && !s.unjournaled {
		out.warn("--resume will not have these cells, so keep them with :save (%v)", err)
	}
	s.unjournaled = err != nil
}

// ourBug turns a panic into an error, so that the user keeps the session and sees no Go trace.
func ourBug(err *error) {
	switch r := recover().(type) {
	case nil:
	case *fault.Error:
		*err = r
	default:
		*err = fault.New("this is a bug in frepl, not in your code: %v", r)
	}
}
