package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"frepl/ipu/profile"
	"frepl/repl"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use: "diff A.json B.json", Short: "Compare two profiles that --profile saved", Args: needs(2, 2, "two saved profiles"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var sides [2]*profile.Profile
			for i, path := range paths {
				var err error
				if sides[i], err = repl.ReadProfile(path); err != nil {
					return exit{statusFailed, err}
				}
			}
			left, right := filepath.Base(paths[0]), filepath.Base(paths[1])
			if left == right {
				left, right = paths[0], paths[1]
			}
			screen := a.console().Screen()
			screen.Compare(left, right, sides[0], sides[1]).Print(cmd.OutOrStdout(), screen.Color)
			return nil
		},
	}
}
