// Command frepl is a JavaScript notebook for a simulated Graphcore IPU.
//
// This package holds the flags, the sub-commands and the exit statuses; package repl does the work.
// Start at app.subcommands, and at app.start, which every run goes through.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"frepl/core"
	"frepl/internal/ending"
	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/console"
	"frepl/repl/modelfile"
)

// The exit statuses, beside console.StatusInterrupted.
const (
	statusFailed     = 1
	statusUsage      = 2
	statusOverBudget = 3
)

// exit is an error with its exit status. Its err is nil if the user has already been told.
// Any other error that reaches main is cobra's, and so is wrong usage.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprintf("exit status %d: %v", e.status, e.err) }

// app is the flags that all sub-commands share.
type app struct {
	settings *pflag.FlagSet
	model    modelfile.Options
	color    colorMode
	width    repl.Count
	profile  string
	trace    string
}

func main() {
	paceCollector()
	ending.OnSignals()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) (status int) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Fprintf(os.Stderr, "frepl: this is a bug in frepl, not in your code: %v\n", r)
			status = statusFailed
		}
	}()
	a := &app{settings: repl.SettingFlags(), color: "auto"}
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.Execute()
	if lost := console.Stdout.Failure(); lost != nil {
		a.console().Output().Report(fault.New("some of the output was lost: %v", lost))
		if err == nil || errors.Is(err, lost) {
			err = exit{status: statusFailed}
		}
	}
	if err == nil {
		return 0
	}
	failure := exit{statusUsage, err}
	errors.As(err, &failure)
	if failure.err != nil {
		a.console().Output().Report(failure.err)
	}
	return failure.status
}

// subcommands lists them in the order of --help. Each is declared in its subject's file.
func (a *app) subcommands() []*cobra.Command {
	return []*cobra.Command{
		a.runCommand(),
		a.checkCommand(),
		a.fitCommand(),
		a.exploreCommand(),
		a.reportCommand(),
		a.diffCommand(),
		a.tutorialCommand(),
		a.gradeCommand(),
		a.gradeWorkerCommand(),
		a.kernelCommand(),
		typesCommand(),
		versionCommand(),
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := a.startCommand()
	root.Use = "frepl [flags] [FILE [args…]]"
	root.Long = `frepl is a JavaScript notebook for a simulated Graphcore IPU.

With no FILE it starts the prompt, or reads cells from a pipe. FILE is a script
or a notebook (.js, .ts, .md, .ipynb); what follows it goes to fr.args. Or it is a
model (.onnx), which flags may follow.`
	root.SetOut(&console.Stdout)
	root.Version = repl.Version()
	root.SetVersionTemplate("frepl {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return repl.ExplainFlagError(cmd.Flags(), err) })

	flags := root.PersistentFlags()
	flags.AddFlagSet(a.settings)
	flags.AddFlagSet(a.model.Flags())
	flags.StringVar(&a.profile, "profile", "", "save the memory and cycle figures to `OUT.json` at the end")
	flags.StringVar(&a.trace, "trace", "", "save a timeline that Perfetto opens to `OUT.json` at the end")
	flags.Var(&a.color, "color", "auto, always or never")
	flags.Var(&a.width, "width", "columns for the pictures (default the terminal's, or 80)")
	for name, choices := range map[string][]string{"target": core.TargetNames(), "color": colorModes()} {
		cobra.CheckErr(root.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	root.AddCommand(a.subcommands()...)

	// Left alone, cobra answers a shell that it does not know with help and status 0.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("completion needs a shell: bash, zsh, fish or powershell")
		}
	}
	return root
}

// needs accepts from least to most arguments, or any more if most is negative.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fault.New("%s needs %s", cmd.Name(), what).WithFix("write frepl %s", cmd.Use)
		}
		return nil
	}
}

func (a *app) console() *console.Console { return console.New(string(a.color), int(a.width)) }

type colorMode string

func colorModes() []string { return []string{"auto", "always", "never"} }

func (m *colorMode) Type() string   { return "WHEN" }
func (m *colorMode) String() string { return string(*m) }
func (m *colorMode) Set(text string) error {
	if !slices.Contains(colorModes(), text) {
		return errors.New("it must be auto, always or never")
	}
	*m = colorMode(text)
	return nil
}
