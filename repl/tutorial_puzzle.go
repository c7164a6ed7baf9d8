package repl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/course"
	"frepl/viz/text"
)

func (c *call) puzzle() (*course.Puzzle, error) {
	at := c.session.tutor.at
	if puzzle := at.Page().Puzzle; puzzle != nil {
		c.session.tutor.unread = nil
		return puzzle, nil
	}
	first := slices.IndexFunc(at.Lesson.Pages, func(page course.Page) bool { return page.Puzzle != nil })
	if first < 0 {
		return nil, fault.New("this lesson has no puzzle")
	}
	return nil, fault.New("this page has no puzzle").
		WithFix(":t %s opens this lesson's", course.Place{Lesson: at.Lesson, Index: first})
}

// standard is the open puzzle's budgets. Its solution is run only once.
func (c *call) standard() (_ course.Standard, err error) {
	open := c.session.tutor.visit
	if open.standard == nil {
		open.standard, err = c.session.Standard(c.ctx, open.at)
	}
	return open.standard, err
}

// checkAnswer judges a replay of the cells, so the session and its figures stay as they are.
func checkAnswer(c *call) (text.Page, error) {
	s := c.session
	puzzle, err := c.puzzle()
	if err != nil {
		return nil, err
	}
	if puzzle.Withheld {
		return nil, fault.New("this puzzle is judged when you hand it in").WithFix(":t submit FILE writes your answers")
	}
	standard, err := c.standard()
	if err != nil {
		return nil, err
	}
	c.out.warnOfRoughStops(c.cells)
	verdict, err := s.Judge(c.ctx, NewTrial(s.tutor.at, c.cells))
	if err != nil {
		return nil, err
	} else if verdict.Wrong != "" {
		return nil, notYet(verdict.Wrong, ":edit N changes a cell; "+waysOn)
	}

	table := standard.Table(c.screen(), verdict)
	if excess, look := standard.Excess(verdict); excess != "" {
		s.showWhole(c.out, table)
		return nil, c.overBudget(excess, look)
	}
	s.tutor.passed = true
	s.remember(c.out, func(p *course.Progress) { p.Solved[puzzle.Name] = true })
	return text.Stack(append(table, course.Prose(c.screen(), standard.Praise(verdict))...), c.footer()), nil
}

const waysOn = ":t hint helps, and :t next skips the puzzle"

// notYet is a verdict against an answer.
func notYet(reason, fix string) error { return &fault.Error{Op: "Not yet", Message: reason, Fix: fix} }

var firstDeclared = regexp.MustCompile(`^\s*(?:const|let|var) +([\w$]+)`)

// overBudget also explains the commonest surprise: a line that is typed again adds to the graph, and replaces nothing.
func (c *call) overBudget(excess, look string) error {
	declaredIn := map[string]int{}
	for i, cell := range c.cells {
		name := firstDeclared.FindStringSubmatch(cell.Text)
		if name == nil {
			continue
		} else if first := declaredIn[name[1]]; first > 0 {
			return notYet(fmt.Sprintf("%s. Cell %d makes %s again, but what cell %d added to the graph still counts",
				excess, i+1, name[1], first),
				fmt.Sprintf(":drop %d removes the old cell, and :edit N changes one in place", first))
		}
		declaredIn[name[1]] = i + 1
	}
	if given := len(c.session.tutor.at.Page().Cells); len(c.cells) > given {
		excess += fmt.Sprintf(". The puzzle began with %s, and those that you added count too; :drop N removes one",
			cellCount(given))
	}
	return notYet(excess, look+"; "+waysOn)
}

func giveHint(c *call) (text.Page, error) {
	puzzle, err := c.puzzle()
	if err != nil {
		return nil, err
	}
	if puzzle.Hints == nil {
		return nil, fault.New("this puzzle has no hint")
	}
	open := c.session.tutor.visit
	index := open.hints % len(puzzle.Hints)
	open.hints++
	var hint text.Page
	for i, block := range puzzle.Hints[index] {
		if block.Input != "" {
			block.Prose = "\n\n    " + strings.ReplaceAll(block.Input, "\n", "\n    ") // shown as code, and not run
		}
		if i == 0 {
			block.Prose = fmt.Sprintf("**Hint %d of %d.** %s", index+1, len(puzzle.Hints), block.Prose)
		}
		hint = append(hint, course.Prose(c.screen(), block.Prose)...)
	}
	return hint, nil
}

// showSolution runs the solution apart, so that the learner's own attempt stays.
func showSolution(c *call) (text.Page, error) {
	puzzle, err := c.puzzle()
	if err != nil {
		return nil, err
	}
	if puzzle.Answer == nil {
		return nil, fault.New("this copy of the lesson has no solution")
	}
	at := c.session.tutor.at
	apart, err := New(Options{Screen: c.session.options.Screen})
	if err != nil {
		return nil, err
	}
	defer apart.Close()
	apart.live, err = apart.pageWorkspace(c.ctx, at, at.Page().Cells)
	if err != nil {
		return nil, err
	}
	solution := slices.Concat(apart.perform(c.ctx, puzzle.Solution, func() string { return ">>> " })...)
	closing := "That ran on a copy of the starting cells. To try it yourself, type it in after `:t again`."
	if c.out.Suggest != nil && len(c.cells) == len(at.Page().Cells) {
		c.out.Suggest(strings.Join(course.Inputs(puzzle.Solution), "\n"))
		closing = "That ran on a copy of the starting cells. It is also on the line below: Enter runs it on yours, " +
			"and Ctrl-C clears it."
		if c.out.InNotebook {
			closing = "That ran on a copy of the starting cells. It is also in the cell below, to run on yours."
		}
	}
	return text.Stack(withoutGap(solution), course.Prose(c.screen(), closing)), nil
}
