package main

import (
	"context"

	"github.com/spf13/pflag"

	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/modelfile"
)

// parseAfterModel reads the flags that follow a model. What follows a script is its own arguments.
func parseAfterModel(flags *pflag.FlagSet, j *job) error {
	if !modelfile.Is(j.file) {
		return nil
	}
	flags.SetInterspersed(true)
	if err := flags.Parse(j.args); err != nil {
		return repl.ExplainFlagError(flags, err)
	}
	j.args = flags.Args()
	if flags.Changed("eval") || j.resume.given {
		return fault.New("a model goes with neither -e nor --resume")
	}
	return nil
}

// checkModelFlags refuses what only a model takes, and what no model takes.
func (a *app) checkModelFlags(j job) error {
	switch isModel := modelfile.Is(j.file); {
	case isModel && len(j.args) > 0:
		return fault.New("a model takes no arguments, but %s follows it", j.args[0]).
			WithFix("give sizes with --dim NAME=N, and data with --input FILE.npz")
	case !isModel && a.model.Given():
		return fault.New("--dim, --dtype, --train and --input apply only to an ONNX model").
			WithFix("write frepl MODEL.onnx")
	}
	return spare(a.model.Input, a.profile, a.trace)
}

// runModel runs the cells of a model. They show nothing, so if the model is all that was asked for, views follow them.
func (j job) runModel(ctx context.Context, session *repl.Session, out repl.Output) error {
	err := session.RunModel(ctx, j.file, j.model, out)
	if err != nil || !j.overview {
		return err
	}
	views := ":mem"
	if !j.stay {
		views += "\n:ops"
	}
	return session.Execute(ctx, views, out)
}
