package repl

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

// command declares one :command. Dispatch, fr.command, :help and completion all follow from it.
type command struct {
	name string // with its colon
	// params is shown in help, and also says how the argument is read and completed: empty takes none,
	// brackets make it optional, EXPR and CODE are JavaScript (CODE may span lines), FILE is a path.
	params string
	doc    string // one short line
	// promptOnly marks a command that acts on the session, so a running cell cannot give it.
	promptOnly bool
	// addsCells marks a command that runs cells, which a paused pass would not keep.
	addsCells bool
	// whole marks a picture that is never shortened to the screen.
	whole bool
	// once marks a command that is not drawn again after :edit, because it has an effect or looks at the session.
	once bool
	// choices lists the words that Tab offers for an argument of any other kind. It may be nil.
	choices func(*Session) []string
	// flags declares those of a command that takes more than the settings. It may be nil.
	flags func() *pflag.FlagSet
	// A command has one of these. view draws a page; run does something, and returns a plain message about it.
	view func(*call) (text.Page, error)
	run  func(*call) (string, error)
}

// commandGroup is the commands on one subject, which are declared in that subject's file.
type commandGroup struct {
	title    string
	commands []command
}

// commandGroups lists the commands in the order of :help.
func commandGroups() []commandGroup {
	return []commandGroup{
		{"Look", viewCommands()},
		{"Explain", explainCommands()},
		{"Debug", debuggerCommands()},
		{"Improve", slices.Concat(markCommands(), adviceCommands(), fitCommands())},
		{"Cells", historyCommands()},
		{"Files", fileCommands()},
		{"Learn", slices.Concat(tutorialCommands(), helpCommands())},
	}
}

func allCommands() (all []command) {
	for _, group := range commandGroups() {
		all = append(all, group.commands...)
	}
	return all
}

// call is one use of a command, on the workspace that it looks at.
type call struct {
	*workspace
	ctx     context.Context
	out     Output
	arg     string           // what follows the name
	subject any              // the second argument of fr.command, if any
	scratch *jsbind.Snapshot // set once an expression has been evaluated

	name         string        // of the command, with its colon
	from         notebook.Cell // the place of a command that stands in a file
	becameCell   bool          // the command made a cell of its argument
	forced       bool          // it ends in "!", and may replace any file
	replacedCopy string        // where the file that it replaced is kept
}

func (s *Session) find(name string) *command {
	if i := slices.IndexFunc(s.commands, func(c command) bool { return c.name == name }); i >= 0 {
		return &s.commands[i]
	}
	return nil
}

func (s *Session) commandNames() []string {
	names := make([]string, len(s.commands))
	for i, c := range s.commands {
		names[i] = c.name
	}
	return names
}

func (c command) usage() string { return strings.TrimSpace(c.name + " " + c.params) }

// dispatch runs one command line and shows its result. If the command only looks, it returns what it showed.
func (s *Session) dispatch(c *call, line string) (view notebook.Cell, err error) {
	c.name, c.arg = syntax.CutWord(line)
	found := s.find(c.name)
	if found == nil {
		return view, fault.New("there is no command %s", c.name).
			WithFix(":help lists the commands").WithNearest(c.name, s.commandNames())
	}
	shown, replays := newRecording(), s.replays
	if !found.promptOnly {
		c.out = c.out.recordingWarnings(shown)
	}
	page, err := found.invoke(c)
	known, isOurs := err.(*fault.Error) //nolint:errorlint // a cell's error is not the command's
	if isOurs && known.Op == "" && known.At.File == "" {
		known.Op = c.name
	}
	if err != nil || len(page) == 0 {
		return view, err
	}
	if found.whole || c.running != nil {
		s.showWhole(c.out, page)
	} else {
		s.show(c.out, page)
	}
	if found.promptOnly {
		return view, nil
	}
	output := stored(slices.Concat(shown.Page, page))
	return notebook.Cell{Kind: notebook.View, Text: strings.TrimSpace(line), Output: output, Costly: s.replays != replays}, nil
}

func (cmd *command) invoke(c *call) (page text.Page, err error) {
	given := c.arg != "" || c.subject != nil
	switch {
	case cmd.promptOnly && c.running != nil:
		return nil, fault.New("it acts on the session, so a cell cannot give it").WithFix("type it on a line of its own at the prompt, where frepl -i FILE.js stays after a script, or pipe it to frepl")
	case c.paused != nil && cmd.addsCells:
		return nil, whilePaused()
	case cmd.params == "" && given:
		return nil, fault.New("it takes no argument")
	case cmd.params != "" && cmd.params[0] != '[' && !given:
		return nil, fault.New("it needs an argument").WithFix("write %s", cmd.usage())
	case c.subject != nil && !strings.Contains(cmd.params, "EXPR"):
		return nil, fault.New("it takes no tensor or program").WithFix("write %s", cmd.usage())
	}
	defer func() { c.rollBack(c.scratch) }()
	defer ourBug(&err)
	if cmd.view != nil {
		return cmd.view(c)
	}
	said, err := cmd.run(c)
	return message(said), err
}
