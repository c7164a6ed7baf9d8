package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"frepl/ipu/profile"
	"frepl/repl"
)

func (a *app) exploreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explore FILE [args…]",
		Short: "Explore a script's or a saved profile's tiles, tensors and program on the full screen",
		Args:  needs(1, -1, "a script or a saved profile"),
		RunE: func(cmd *cobra.Command, args []string) error {
			terminal := a.console()
			if !terminal.CanExplore() {
				return exit{statusUsage, repl.NoTerminal()}
			}
			figures, session, err := a.figuresOf(args)
			if err != nil {
				return err
			}
			var data *profile.Exploration
			if session == nil {
				data = profile.Saved(figures)
			} else if data, err = session.Exploration(); err != nil {
				return exit{statusFailed, err}
			}
			data.Title = filepath.Base(args[0])
			if err := terminal.Explore(cmd.Context(), data); err != nil {
				return exit{statusFailed, err}
			}
			return nil
		},
	}
}
