package main

import (
	"strings"

	"github.com/spf13/cobra"

	"frepl/repl"
	"frepl/repl/course"
)

func (a *app) tutorialCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tutorial [FILE.md or FOLDER] [N or name]",
		Short: "Learn the IPU at the prompt: list the lessons, start one, or write your own",
		Args:  cobra.ArbitraryArgs,
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, lesson := range course.BuiltIn().Lessons {
				names = append(names, cobra.CompletionWithDesc(lesson.Name, lesson.Title))
			}
			return names, cobra.ShellCompDirectiveDefault
		},
		RunE: a.runTutorial,
	}
	cmd.AddCommand(newLessonCommand(), a.checkLessonCommand(), a.handoutCommand())
	return cmd
}

func (a *app) runTutorial(cmd *cobra.Command, args []string) (err error) {
	chosen := course.BuiltIn()
	if len(args) > 0 && repl.IsCoursePath(args[0]) {
		chosen, err = openCourse(args[0])
		if err != nil {
			return err
		}
		args = args[1:]
	}
	lesson := strings.Join(strings.Fields(strings.Join(args, " ")), " ")
	switch {
	case lesson != "":
		if _, err := course.NewStore("", chosen).Find(lesson); err != nil {
			return err
		}
	case chosen.Path != "":
		lesson = repl.ResumeWord
	default:
		terminal := a.console()
		screen := terminal.Screen()
		repl.Lessons(stateDir(), screen, terminal.Output()).Print(cmd.OutOrStdout(), screen.Color)
		return nil
	}
	_, err = a.start(job{opening: ":tutorial " + lesson, stay: true, course: chosen})
	return err
}

// openCourse reads a lesson or a folder of them.
func openCourse(path string) (*course.Course, error) {
	opened, err := course.Open(path)
	if err != nil {
		return nil, exit{statusFailed, err}
	}
	return opened, nil
}
