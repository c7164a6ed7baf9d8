package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/modelfile"
)

func (a *app) fitCommand() *cobra.Command {
	var options repl.FitOptions
	cmd := &cobra.Command{
		Use:   "fit [flags] FILE [args…]",
		Short: "Find the quickest set-up of a model or a pipeline that fits --ipus; status 3 if none does",
		Args:  needs(1, -1, "an ONNX model, or a script with an fr.pipeline"),
		RunE: func(_ *cobra.Command, args []string) error {
			options.Options = a.model
			if a.profile != "" || a.trace != "" {
				return fault.New("fit builds many programs, so --profile and --trace cannot apply").
					WithFix("add -o PLAN.js, and give them to frepl --no-run PLAN.js")
			}
			j := job{file: args[0], args: args[1:]}
			err := cmp.Or(options.Check(modelfile.Is(j.file)), a.checkModelFlags(j), spare(j.file, options.Output))
			if err != nil {
				return err
			}
			return a.fit(j, options)
		},
	}
	cmd.Flags().AddFlagSet(options.Flags())
	return cmd
}

func (a *app) fit(j job, options repl.FitOptions) error {
	terminal := a.console()
	session, err := repl.New(repl.Options{
		Flags: repl.GivenFlags(a.settings), Args: j.args, Screen: terminal.Screen, Batch: true, StateDir: stateDir(),
		Stuck: func(reason error) { terminal.Abandon(reason, statusFailed) },
	})
	if err != nil {
		return err
	}
	defer session.Close()
	return runStep(terminal, session, func(ctx context.Context) error {
		fits, err := session.Fit(ctx, j.file, options, terminal.Output())
		if err == nil && !fits {
			return exit{status: statusOverBudget}
		}
		return err
	})
}
