package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/course"
	"frepl/repl/teaching"
	"frepl/viz/text"
)

// checkTimeout keeps an endless input or judge from hanging a check. --timeout overrides it.
const checkTimeout = "--timeout=1m"

func newLessonCommand() *cobra.Command {
	return &cobra.Command{
		Use: "new FILE.md", Short: "Write a working lesson to start from", Args: needs(1, 1, "a file to write"),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := args[0]
			if !course.IsLessonFile(path) {
				return fault.New("a lesson is Markdown, but the name is %s", path).WithFix("end it in .md")
			}
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
				return exit{statusFailed, fault.New("%s already exists", path).WithFix("use another name")}
			}
			if err := writeText(path, course.Template); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(),
				"Wrote %s. Try it with frepl tutorial %[1]s, and after a change run frepl tutorial check %[1]s.\n",
				text.OneLine(path))
			return nil
		},
	}
}

func writeText(path, content string) error {
	if err := files.WriteWhole(path, writerOf(content)); err != nil {
		return exit{statusFailed, err}
	}
	return nil
}

func writerOf(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// hostLimits is the flags that were given about the host. A lesson chooses its own machine.
func (a *app) hostLimits(defaults ...string) []string {
	for _, name := range []string{"threads", "timeout", "max-memory"} {
		if flag := a.settings.Lookup(name); flag.Changed {
			defaults = append(defaults, "--"+name+"="+flag.Value.String())
		}
	}
	return defaults
}

func (a *app) checkLessonCommand() *cobra.Command {
	var update bool
	cmd := &cobra.Command{
		Use: "check FILE.md or FOLDER", Short: "Run a lesson's pages, and prove each puzzle's solution",
		Args: needs(1, -1, "a lesson"),
		RunE: func(cmd *cobra.Command, paths []string) (failure error) {
			for _, path := range expandWildcards(paths) {
				opened, err := openCourse(path)
				if err != nil {
					return err
				}
				for _, lesson := range opened.Lessons {
					if err := a.checkLesson(cmd, lesson, update); err != nil {
						failure = err
					}
				}
			}
			return failure
		},
	}
	cmd.Flags().BoolVar(&update, "update", false, "write what each input shows, and the budgets, into the lesson")
	return cmd
}

func (a *app) checkLesson(cmd *cobra.Command, lesson *course.Lesson, update bool) error {
	checked := teaching.Check(cmd.Context(), lesson, a.hostLimits(checkTimeout))
	out := a.console().Output()
	for _, fault := range checked.Faults {
		out.Report(fault)
	}
	switch {
	case checked.Faults != nil:
		return exit{status: statusFailed}
	case update && checked.Updated != lesson.Source:
		if err := writeText(lesson.File, checked.Updated); err != nil {
			return err
		}
	case checked.Outdated > 0:
		fmt.Fprintf(out.Stderr, "warning: %s:%d: this is not what is shown today; --update rewrites it\n",
			text.OneLine(lesson.File), checked.Outdated)
	}
	proved, unproved := 0, 0
	for _, page := range lesson.Pages {
		if page.Puzzle != nil && page.Puzzle.Answer != nil && !page.Puzzle.Withheld {
			proved++
		} else if page.Puzzle != nil {
			unproved++
		}
	}
	summary := english.Plural(len(lesson.Pages), "page", "") + " run, " + english.Plural(proved, "solution", "") +
		" proved"
	if unproved > 0 {
		summary += ", " + english.Plural(unproved, "puzzle", "") + " without one"
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %s.\n", text.OneLine(lesson.File), summary)
	return nil
}

func (a *app) handoutCommand() *cobra.Command {
	var noJudges bool
	cmd := &cobra.Command{
		Use: "handout LESSON FOLDER", Short: "Copy a lesson, or a folder of them, into FOLDER without the solutions",
		Args: needs(2, 2, "a lesson, and a folder to write in"),
		RunE: func(cmd *cobra.Command, args []string) error {
			opened, err := openCourse(args[0])
			if err != nil {
				return err
			}
			copies, err := a.handouts(cmd, opened, args[1], !noJudges)
			if err == nil {
				err = os.MkdirAll(args[1], 0o777)
			}
			if err != nil {
				return exit{statusFailed, err}
			}
			for path, content := range copies {
				if err := a.writeHandout(path, content); err != nil {
					return exit{statusFailed, err}
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s.\n", english.Plural(len(opened.Lessons), "lesson", ""),
				text.OneLine(args[1]))
			return nil
		},
	}
	cmd.Flags().BoolVar(&noJudges, "no-judges", false,
		"leave out the judges too, so that learners cannot check their answers")
	return cmd
}

// writeHandout keeps a copy of an earlier handout that differs, since someone may have written in it.
func (a *app) writeHandout(path, content string) error {
	if old, _ := os.ReadFile(path); string(old) != content && repl.HasContent(path) {
		return a.replaceAndKeep(path, writerOf(content))
	}
	return files.WriteWhole(path, writerOf(content))
}

// handouts is the text of each file to write, by path. It replaces no file but an earlier handout.
func (a *app) handouts(
	cmd *cobra.Command, opened *course.Course, folder string, keepJudges bool,
) (map[string]string, error) {
	const stamp = "<!-- frepl handout -->\n"
	session, err := repl.New(repl.Options{Flags: a.hostLimits(checkTimeout)})
	if err != nil {
		return nil, err
	}
	copies := map[string]string{}
	if index, err := files.ReadText(filepath.Join(opened.Path, "README.md")); err == nil {
		copies[filepath.Join(folder, "README.md")] = index + "\n" + stamp
	}
	for _, lesson := range opened.Lessons {
		content, err := teaching.Handout(cmd.Context(), session, lesson, keepJudges)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(folder, filepath.Base(lesson.File))
		if err := spare(lesson.File, path); err != nil {
			return nil, err
		}
		copies[path] = stamp + content
	}
	for path := range copies {
		if old, err := os.ReadFile(path); err == nil && !bytes.Contains(old, []byte(stamp)) {
			return nil, fault.New("%s already exists, and is no handout", path).WithFix("use another folder")
		}
	}
	return copies, nil
}
