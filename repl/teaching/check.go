// Package teaching is a teacher's tools: it checks lessons, makes handouts of them, and grades learners' answers.
//
// Package course reads the lessons, and a repl.Session runs and judges them. Start at Check, Handout and Grader.
package teaching

import (
	"context"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/course"
	"frepl/repl/transcript"
)

// extraTrials is how many more sets of unseen inputs a solution must pass, beyond those that set its budgets.
const extraTrials = 2

// Checked is what Check found in one lesson.
type Checked struct {
	Faults []error // each has its file and line
	// Updated is the lesson's source, with what its transcripts show today, and today's budgets.
	Updated string
	// Outdated is the first line of a recorded output or budget that differs from today's, or 0.
	Outdated int
}

// Check runs every page of a lesson, and proves each puzzle: its solution passes, and its starting code does not.
// limits are flags for the host, such as --timeout.
func Check(ctx context.Context, lesson *course.Lesson, limits []string) Checked {
	c := checker{lesson: lesson, limits: limits}
	for i, page := range lesson.Pages {
		faults := len(c.Faults)
		c.runPage(ctx, page)
		if page.Puzzle != nil && len(c.Faults) == faults {
			c.fail(c.prove(ctx, course.Place{Lesson: lesson, Index: i}))
		}
		if ctx.Err() != nil {
			return Checked{Faults: []error{context.Cause(ctx)}, Updated: lesson.Source}
		}
	}
	c.Updated = lesson.Edited(c.edits)
	return c.Checked
}

type checker struct {
	Checked
	lesson *course.Lesson
	limits []string
	edits  []course.Edit
}

func (c *checker) fail(err error) {
	if err != nil {
		c.Faults = append(c.Faults, err)
	}
}

// update notes today's text for some lines.
func (c *checker) update(lines course.Lines, today string) {
	c.edits = append(c.edits, course.Edit{Lines: lines, Text: today})
	if recorded := c.lesson.Text(lines); recorded != "" && recorded != today && c.Outdated == 0 {
		c.Outdated = lines.First
	}
}

// runPage enters a page's inputs, and then its solution's, in a plain session that knows nothing of lessons.
func (c *checker) runPage(ctx context.Context, page course.Page) {
	session, err := repl.New(repl.Options{Flags: slices.Concat(page.Flags, c.limits)})
	if err != nil {
		if !page.GoesOn {
			c.fail(c.lesson.ErrorAt(page.FlagsLine, "%v", err))
		}
		return
	}
	defer session.Close()
	for _, cell := range page.Earlier {
		if _, err := transcript.Enter(ctx, session, cell); err != nil {
			return // its own page has reported it
		}
	}
	blocks := page.Blocks
	if page.Puzzle != nil {
		blocks = slices.Concat(blocks, page.Puzzle.Solution)
	}
	for _, block := range blocks {
		if block.Input == "" {
			continue
		}
		shown, err := transcript.Enter(ctx, session, block.Input)
		switch {
		case err != nil && !block.Fails:
			c.fail(c.lesson.ErrorAt(block.Line, "this input fails: %s", repl.Headline(err)).
				WithNote("to show an error on purpose, write it below the input, after \"! \""))
			return
		case err == nil && block.Fails && !strings.Contains("\n"+shown, "\n! "):
			c.fail(c.lesson.ErrorAt(block.Line, "this input is shown to fail, but it works"))
			return
		}
		c.update(block.Output, shown)
	}
}

func (c *checker) prove(ctx context.Context, at course.Place) error {
	page := at.Page()
	puzzle := page.Puzzle
	session, err := repl.New(repl.Options{Flags: c.limits})
	if err != nil {
		return err
	}
	defer session.Close()
	standard, err := session.Standard(ctx, at)
	if err != nil || puzzle.Withheld {
		return err
	}
	if puzzle.Answer != nil {
		c.update(puzzle.BudgetLines, standard.String()+"\n")
		trial := repl.NewTrial(at, repl.CellsOf(puzzle.Answer))
		for range extraTrials {
			trial.Seed++
			verdict, err := session.Judge(ctx, trial)
			if err != nil {
				return err
			}
			if objection := standard.Objection(verdict); objection != "" {
				return c.lesson.ErrorAt(puzzle.SolutionLines.First, "the solution does not pass: %s", objection)
			}
		}
	}
	start, err := session.Judge(ctx, repl.NewTrial(at, repl.CellsOf(page.Cells)))
	if err == nil && standard.Objection(start) == "" {
		return alreadySolved(at)
	}
	return err
}

func alreadySolved(at course.Place) *fault.Error {
	return at.Lesson.ErrorAt(at.Page().Puzzle.Line, "the page's own cells already pass the puzzle").
		WithFix("make the judge compare the result with same(), or tighten the budget")
}
