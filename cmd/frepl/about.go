package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"frepl/repl"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and the commit", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "frepl", repl.Version()) },
	}
}

func typesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "types", Short: "Print TypeScript declarations of fr and ipu, for editors", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			session, err := repl.New(repl.Options{})
			if err == nil {
				fmt.Fprint(cmd.OutOrStdout(), session.Types())
			}
			return err
		},
	}
}
