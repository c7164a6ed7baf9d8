// Package repl is the notebook: numbered cells, the :commands, and the replays that edit history.
//
// A Session knows no terminal. A front end (package console, a pipe, Jupyter) hands Execute some input
// and an Output, and cancels the context to interrupt it. The session's state is a workspace: one
// engine, one JavaScript runtime, and the cells that made them. Only the last cell can be undone in
// place; every other change of history builds a second workspace by replay, and swaps it in only if
// the replay succeeds.
//
// Start at Session.Execute, in execute.go. The commands are listed in command.go.
package repl

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/repl/course"
	"frepl/repl/journal"
	"frepl/repl/versions"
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
	Traced  bool             // for Engine().Trace
	Journal *journal.Journal // may be nil
	// StateDir is where progress in the tutorial is kept, and the files that :save replaced. It may be empty.
	StateDir string
	// Course is the one that :tutorial opens. If it is nil, that is the built-in course.
	Course *course.Course
	// Editor lets the user change text, for :edit. It may be nil.
	Editor func(text string) (string, error)
	// Explore shows the full-screen explorer, until the user leaves it. It is nil without a terminal.
	Explore func(context.Context, *profile.Exploration) error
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

	write    writeFile            // makes the files of cells and commands; nil drops them
	versions *versions.Store      // of the files that cells have read
	owned    map[string]ownedFile // by target
	loading  []string             // the notebooks being run, outermost first

	changes  journal.Changes // for :undo and :redo
	rewrites int             // counts the changes to the past
	replays  int             // counts the replays

	shortened   text.Page                  // the whole of the last view that was cut, for :more
	unjournaled bool                       // the user knows that the journal cannot be written
	marks       map[string]json.RawMessage // profiles, as the journal keeps them
}

// New starts a session. An error means that the flags are wrong.
func New(options Options) (*Session, error) {
	if options.Screen == nil {
		options.Screen = func() viz.Screen { return viz.Screen{Width: 80, Height: 24} }
	}
	s := &Session{options: options, commands: allCommands()}
	s.write, s.versions, s.owned = s.writeAndNote, versions.NewStore(), map[string]ownedFile{}
	if options.Journal != nil {
		s.versions.Folders = options.Journal.KeptFiles()
	}
	chosen, err := defaultSettings().with(options.Flags)
	if err != nil {
		return nil, err
	}
	s.live, err = s.newWorkspace(chosen)
	if err != nil {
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

// Close removes the session's temporary files.
func (s *Session) Close() { s.versions.Close() }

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
