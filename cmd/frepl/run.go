package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/console"
	"frepl/repl/course"
	"frepl/repl/journal"
	"frepl/repl/modelfile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// job is what to run first, and whether to read more cells after it.
type job struct {
	file, code string
	opening    string // a command that starts the prompt or the pipe
	eval       bool   // code was given, even if empty
	args       []string
	resume     resumeFlag
	stay       bool
	course     *course.Course // for opening; nil is the built-in one
	model      modelfile.Options
	overview   bool // show a model's memory and cycles after its cells
}

// startCommand runs the prompt, a pipe, a file or -e. The root and `run` are both made from it.
func (a *app) startCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{Args: cobra.ArbitraryArgs}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&j.code, "eval", "e", "", "run `CODE` and print its value")
	flags.BoolVarP(&j.stay, "interactive", "i", false, "stay at the prompt after FILE or -e")
	flags.VarPF(&j.resume, "resume", "", "bring back this folder's last session, or the one that :sessions numbers N").
		NoOptDefVal = latestSession
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j.eval, j.args = flags.Changed("eval"), args
		switch {
		case j.resume.given && (j.eval || len(args) > 0):
			return fault.New("--resume takes no FILE or -e").WithFix("write --resume=N for a session's number; for a file, resume and then use :load")
		case j.eval:
		case len(args) > 0:
			j.file, j.args = args[0], args[1:]
			j.overview = true
			if err := cmp.Or(mistypedCommand(cmd, j.file), parseAfterModel(cmd.Flags(), &j)); err != nil {
				return err
			}
		case cmd.HasParent():
			return fault.New("run needs a FILE")
		default:
			j.stay = true
		}
		_, err := a.start(j)
		return err
	}
	return cmd
}

func (a *app) runCommand() *cobra.Command {
	cmd := a.startCommand()
	cmd.Use, cmd.Short = "run [flags] FILE [args…]", "Run a script or a notebook"
	return cmd
}

// mistypedCommand objects to a word that is no file, and is close to a sub-command's name.
func mistypedCommand(cmd *cobra.Command, word string) error {
	if _, err := os.Stat(word); !errors.Is(err, fs.ErrNotExist) || filepath.Ext(word) != "" {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if nearest := fault.Nearest(word, names); nearest != "" {
		return fault.New("there is no file or command %s", word).WithFix("did you mean frepl %s?", nearest)
	}
	return nil
}

func stateDir() string { return filepath.Join(xdg.StateHome, "frepl") }

// start does the job in a new session, and returns that session. Its errors are of type exit.
func (a *app) start(j job) (*repl.Session, error) {
	if err := cmp.Or(a.checkOutputs(j.file), a.checkModelFlags(j)); err != nil {
		return nil, exit{statusUsage, err}
	}
	j.model = a.model
	terminal := a.console()
	options := repl.Options{
		Flags: repl.GivenFlags(a.settings), Args: j.args, Screen: terminal.Screen, Batch: !j.stay, Editor: terminal.Editor(),
		StateDir: stateDir(), Course: j.course, Traced: a.trace != "", Stuck: func(reason error) { terminal.Abandon(reason, statusFailed) },
	}
	if terminal.CanExplore() {
		options.Explore = terminal.Explore
	}
	if j.stay {
		workDir, err := os.Getwd()
		if err != nil {
			return nil, exit{statusFailed, err}
		}
		options.Journal = journal.New(stateDir(), workDir, terminal.Interactive())
	}
	session, err := repl.New(options)
	if err != nil {
		return nil, exit{statusUsage, err}
	}
	defer session.Close()

	err = runStep(terminal, session, func(ctx context.Context) error { return j.begin(ctx, session, terminal.Output()) })
	switch {
	case errors.Is(err, repl.ErrQuit):
		err = nil
	case err != nil && (!j.stay || j.resume.given):
		return nil, err
	case j.stay && terminal.Interactive():
		if j.opening == "" {
			fmt.Fprintln(os.Stderr, banner(session, j.resume.given, terminal.Output().ColorErrors))
		}
		if err = terminal.Prompt(session, stateDir(), j.opening); err != nil {
			err = exit{statusFailed, err}
		}
	case j.stay:
		err = cmp.Or(runStep(terminal, session, func(ctx context.Context) error { return pipe(ctx, session, j.opening, terminal.Output()) }), err)
	}
	if unsaved := a.saveFigures(session); unsaved != nil {
		return nil, exit{statusFailed, unsaved}
	}
	return session, err
}

func (j job) begin(ctx context.Context, session *repl.Session, out repl.Output) (err error) {
	switch {
	case j.resume.given:
		return session.Resume(ctx, j.resume.number, out)
	case j.eval:
		err = session.Eval(ctx, j.code, out)
	case modelfile.Is(j.file):
		err = j.runModel(ctx, session, out)
	case j.file != "" || !j.stay:
		err = session.RunFile(ctx, j.file, out)
	}
	if err == nil && !j.stay {
		return session.EndScript(out)
	}
	return err
}

func pipe(ctx context.Context, session *repl.Session, opening string, out repl.Output) error {
	if err := session.Execute(ctx, opening, out); err != nil {
		return err
	}
	failures, err := session.Pipe(ctx, os.Stdin, out)
	if err == nil && failures > 0 {
		return exit{status: statusFailed}
	}
	return err
}

// runStep calls f under Ctrl-C, reports its error, and returns the exit status that this calls for.
func runStep(terminal *console.Console, session *repl.Session, f func(context.Context) error) error {
	return terminal.Run(session, func(ctx context.Context) error {
		err := f(ctx)
		if err == nil || errors.Is(err, repl.ErrQuit) || errors.As(err, new(exit)) {
			return err
		}
		terminal.Output().Report(err)
		if ctx.Err() != nil {
			return exit{status: console.StatusInterrupted}
		} else if errors.Is(err, repl.ErrNoTerminal) {
			return exit{status: statusUsage}
		}
		return exit{status: statusFailed}
	})
}

func banner(session *repl.Session, resumed, color bool) string {
	target := session.Engine().Target()
	machine := fmt.Sprintf("a simulated %s with %s tiles of %s", target.Name, units.Exact(target.TilesPerIPU), units.Bytes(target.BytesPerTile))
	if target.IPUs > 1 {
		machine += fmt.Sprintf(", ×%d", target.IPUs)
	}
	hint := ":help lists the commands, Tab completes, and Ctrl-D leaves."
	if resumed {
		hint = "The session is back; :cells lists it, and :sessions the others."
		if session.NextCell() == 1 {
			hint = "The session is back, and has no cells; :undo takes back its last change."
		}
	}
	return text.Strong.Paint("frepl", color) + ": " + machine + "\n" + text.Dim.Paint(hint, color)
}
