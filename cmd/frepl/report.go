package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"frepl/internal/fault"
	"frepl/repl"
	"frepl/viz"
	"frepl/viz/report"
	"frepl/viz/text"
)

func (a *app) reportCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use: "report -o OUT.html FILE [args…]", Short: "Write a script's or a saved profile's memory and cycles as one web page",
		Args: needs(1, -1, "a script or a saved profile"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if path == "" {
				return fault.New("report needs a file to write").WithFix("add -o OUT.html")
			}
			if err := cmp.Or(spare(args[0], path), reportOutput.check(path)); err != nil {
				return err
			}
			page, err := a.reportOf(args)
			if err != nil {
				return err
			}
			if err := a.save(reportOutput, path, page.Write); err != nil {
				return exit{statusFailed, err}
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s.\n", text.Escape(path))
			return nil
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "the page to write, `OUT.html`")
	return cmd
}

func (a *app) reportOf(args []string) (report.Report, error) {
	title := filepath.Base(args[0])
	figures, session, err := a.figuresOf(args)
	if err != nil {
		return report.Report{}, err
	}
	if session == nil {
		return report.Report{Title: title, Version: repl.Version(), Profile: figures, Causes: viz.SavedCauses(figures)}, nil
	}
	page, err := session.Report(title)
	if err != nil {
		return page, exit{statusFailed, err}
	}
	return page, nil
}
