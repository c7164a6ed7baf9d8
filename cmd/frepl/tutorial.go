package main

import (
	"strings"

	"github.com/spf13/cobra"

	"frepl/repl"
	"frepl/tutorials"
)

func (a *app) tutorialCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tutorial [N or name]",
		Short: "Learn the IPU at the prompt: list the lessons, or start one",
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, lesson := range tutorials.Lessons() {
				names = append(names, cobra.CompletionWithDesc(lesson.Name, lesson.Title))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			lesson := strings.Join(strings.Fields(strings.Join(args, " ")), " ")
			if lesson == "" {
				terminal := a.console()
				screen := terminal.Screen()
				repl.Lessons(stateDir(), screen, terminal.Output()).Print(cmd.OutOrStdout(), screen.Color)
				return nil
			}
			if err := repl.FindLesson(lesson); err != nil {
				return err
			}
			_, err := a.start(job{opening: ":tutorial " + lesson, stay: true})
			return err
		},
	}
}
