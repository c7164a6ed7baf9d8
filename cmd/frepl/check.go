package main

import (
	"errors"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"frepl/repl"
	"frepl/viz"
)

func (a *app) checkCommand() *cobra.Command {
	var tileBytes byteBudget
	var cycles repl.Count
	var rate rateBudget
	cmd := &cobra.Command{
		Use: "check [flags] FILE [args…]", Short: "Fail, with status 3, if a script does not fit or is over a budget",
		Args: needs(1, -1, "a script or a saved profile"),
		RunE: func(cmd *cobra.Command, args []string) error {
			figures, _, err := a.figuresOf(args)
			if err != nil {
				return err
			}
			screen := a.console().Screen()
			budgets := viz.Budgets{TileBytes: int(tileBytes), Cycles: int(cycles), Rate: float64(rate)}
			verdict, passed := screen.Check(figures, budgets)
			verdict.Print(cmd.OutOrStdout(), screen.Color)
			if !passed {
				return exit{status: statusOverBudget}
			}
			return nil
		},
	}
	cmd.Flags().Var(&tileBytes, "max-tile-bytes", "the most that any tile may hold: 500000, 512KiB")
	cmd.Flags().Var(&cycles, "max-cycles", "the most cycles that the whole script may take")
	cmd.Flags().Var(&rate, "min-rate", "the fewest samples a second, as fr.countSamples counts them")
	return cmd
}

type byteBudget int

func (b *byteBudget) Type() string   { return "N" }
func (b *byteBudget) String() string { return strconv.Itoa(int(*b)) }
func (b *byteBudget) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1 || n > math.MaxInt {
		return errors.New("it must be a number of bytes from 1 up, such as 500000 or 512KiB")
	}
	*b = byteBudget(n)
	return nil
}

type rateBudget float64

func (r *rateBudget) Type() string   { return "N" }
func (r *rateBudget) String() string { return humanize.Ftoa(float64(*r)) }
func (r *rateBudget) Set(text string) error {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate > 0) || math.IsInf(rate, 0) {
		return errors.New("it must be a number of samples a second above 0, such as 5000 or 0.5")
	}
	*r = rateBudget(rate)
	return nil
}
