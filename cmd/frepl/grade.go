package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"frepl/repl"
	"frepl/repl/course"
	"frepl/repl/teaching"
	"frepl/viz/text"
)

// The limits on one answer, unless flags give others.
const (
	answerTimeout = 10 * time.Second
	answerMemory  = "--max-memory=1GiB"
)

const workerName = "grade-worker"

func (a *app) gradeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "grade [flags] LESSON FILE…", Short: "Judge learners' answers afresh, and print a CSV of their scores",
		Long: `Judge the answers that learners wrote with :t submit, and print a CSV of their scores.

LESSON is a file, a folder, a built-in lesson's number or name, or "builtin" for them all.
Each answer may take 10s and 1GiB, unless --timeout and --max-memory say otherwise.`,
		Args: needs(2, -1, "a lesson, and the files that were handed in"),
		RunE: func(cmd *cobra.Command, args []string) error {
			graded, err := courseToGrade(args[0])
			if err != nil {
				return err
			}
			grader, err := a.newGrader(cmd, graded)
			if err != nil {
				return exit{statusFailed, err}
			}
			results := grader.Grade(cmd.Context(), expandWildcards(args[1:]))
			if err := grader.WriteCSV(cmd.OutOrStdout(), results); err != nil {
				return exit{statusFailed, err}
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Judged with --seed %d.\n", grader.Seed)
			for _, result := range results {
				if result.Unusable != nil {
					fmt.Fprintln(cmd.ErrOrStderr(), text.OneLine(result.File+": "+repl.Headline(result.Unusable)))
					err = exit{status: statusOverBudget}
				}
			}
			return err
		},
	}
}

func courseToGrade(word string) (*course.Course, error) {
	if word == repl.BuiltInWord {
		return course.BuiltIn(), nil
	}
	if repl.IsCoursePath(word) {
		return openCourse(word)
	}
	at, err := course.NewStore("", course.BuiltIn()).Find(word)
	return &course.Course{Lessons: []*course.Lesson{at.Lesson}}, err
}

func (a *app) newGrader(cmd *cobra.Command, graded *course.Course) (*teaching.Grader, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	timeout, _ := time.ParseDuration(a.settings.Lookup("timeout").Value.String()) // the flag has checked it
	limits := a.hostLimits("--threads=1", answerMemory)
	grader := &teaching.Grader{
		Worker: teaching.Worker{
			Command: slices.Concat([]string{program, workerName}, limits, []string{"--timeout=0"}),
			Timeout: cmp.Or(timeout, answerTimeout),
		},
		Seed: rand.Uint64(), AtOnce: runtime.GOMAXPROCS(0),
	}
	if seed := a.settings.Lookup("seed"); seed.Changed {
		grader.Seed, _ = strconv.ParseUint(seed.Value.String(), 10, 64)
	}
	session, err := repl.New(repl.Options{Flags: []string{checkTimeout}})
	if err != nil {
		return nil, err
	}
	return grader, grader.Prepare(cmd.Context(), session, graded)
}

func (a *app) gradeWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use: workerName, Short: "Judge one answer; grade calls this", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return teaching.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), a.hostLimits())
		},
	}
}
