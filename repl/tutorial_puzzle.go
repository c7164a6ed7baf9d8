package repl

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/course"
	"frepl/repl/notebook"
	"frepl/tutorials"
	"frepl/viz/text"
)

func (c *call) puzzle() (*tutorials.Puzzle, error) {
	at := c.session.tutor.at
	if puzzle := at.Page().Puzzle; puzzle != nil {
		c.session.tutor.unread = nil
		return puzzle, nil
	}
	first := slices.IndexFunc(at.Lesson.Pages, func(page tutorials.Page) bool { return page.Puzzle != nil })
	return nil, fault.New("this page has no puzzle").WithFix(":t %s opens this lesson's", course.Place{Lesson: at.Lesson, Index: first})
}

// judge runs a puzzle's judge, which spoils the workspace. The inputs follow from the cells' text, so they are new
// for every answer, and a verdict can be repeated.
func (w *workspace) judge(ctx context.Context, puzzle *tutorials.Puzzle) (verdict tutorials.Verdict, err error) {
	var seed uint32
	for _, cell := range w.cells {
		seed = crc32.Update(seed, crc32.IEEETable, []byte(cell.Text))
	}
	w.begin(false)
	err = w.interruptibly(ctx, func() error {
		value, err := w.js.Evaluate(puzzle.Judge(seed))
		if err != nil {
			return fault.New("%s", asCellError(err).Fault.Headline())
		}
		return json.Unmarshal([]byte(w.js.Inspect(value)), &verdict)
	})
	return verdict, err
}

// cells is the page's own cells, after some more inputs.
func (v *visit) cells(more ...string) []notebook.Cell {
	_, earlier := v.at.Start()
	return cellsAfter(slices.Concat(earlier, tutorials.Inputs(v.at.Page().Blocks), more))
}

// apart is another session, which has run cells on the open page's machine.
func (c *call) apart(cells []notebook.Cell) (*Session, error) {
	flags, _ := c.session.tutor.at.Start()
	apart, err := New(Options{Flags: flags, Screen: c.session.options.Screen})
	if err == nil {
		apart.live, err = apart.replay(c.ctx, apart.live.settings, cells)
	}
	return apart, err
}

// standard runs the open puzzle's solution, once, and gives the budgets that follow from its score.
func (c *call) standard() (course.Standard, error) {
	open := c.session.tutor.visit
	if open.standard != nil {
		return open.standard, nil
	}
	puzzle := open.at.Page().Puzzle
	apart, err := c.apart(open.cells(tutorials.Inputs(puzzle.Solution)...))
	if err != nil {
		return nil, err
	}
	best, err := apart.live.judge(c.ctx, puzzle)
	if err != nil {
		return nil, err
	} else if best.Wrong != "" {
		return nil, fault.New("this is a bug in frepl: the puzzle's own solution is wrong: %s", best.Wrong)
	}
	open.standard = course.NewStandard(puzzle.Budgets, best, apart.Engine().Target().BytesPerTile)
	return open.standard, nil
}

// checkAnswer judges a replay of the cells, so the session and its figures stay as they are.
func checkAnswer(c *call) (text.Page, error) {
	s := c.session
	puzzle, err := c.puzzle()
	if err != nil {
		return nil, err
	}
	standard, err := c.standard()
	if err != nil {
		return nil, err
	}
	if err := c.onPuzzleMachine(); err != nil {
		return nil, err
	}
	c.out.warnOfRoughStops(c.cells)
	twin, err := s.replay(c.ctx, c.settings, c.cells)
	if err != nil {
		return nil, err
	}
	verdict, err := twin.judge(c.ctx, puzzle)
	if err != nil {
		return nil, err
	} else if verdict.Wrong != "" {
		return nil, c.notYet(verdict.Wrong, ":edit N changes a cell; "+waysOn)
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

// notYet is a verdict against an answer, wrapped to the screen.
func (c *call) notYet(reason, fix string) error {
	width := max(c.screen().Width-len("Not yet: "), 10)
	fit := func(said string) string { return strings.TrimSuffix(message(said).Wrapped(width).String(), "\n") }
	return &fault.Error{Op: "Not yet", Message: fit(reason), Fix: fit(fix)}
}

func (c *call) onPuzzleMachine() error {
	flags, _ := c.session.tutor.at.Start()
	apart, err := c.apart(nil)
	if err == nil && apart.Engine().Target() != c.engine.Target() {
		return c.notYet("the puzzle is for "+strings.Join(flags, " ")+", and a cell has changed the machine", ":drop the cell that calls fr.reset")
	}
	return err
}

var firstDeclared = regexp.MustCompile(`^\s*(?:const|let|var) +([\w$]+)`)

// overBudget also explains the commonest surprise: a line that is typed again adds to the graph, and replaces nothing.
func (c *call) overBudget(excess, look string) error {
	declaredIn := map[string]int{}
	for i, cell := range c.cells {
		name := firstDeclared.FindStringSubmatch(cell.Text)
		if name == nil {
			continue
		} else if first := declaredIn[name[1]]; first > 0 {
			return c.notYet(fmt.Sprintf("%s. Cell %d makes %s again, but what cell %d added to the graph still counts", excess, i+1, name[1], first),
				fmt.Sprintf(":drop %d removes the old cell, and :edit N changes one in place", first))
		}
		declaredIn[name[1]] = i + 1
	}
	if given := len(c.session.tutor.cells()); len(c.cells) > given {
		excess += fmt.Sprintf(". The puzzle began with %s, and those that you added count too; :drop N removes one", cellCount(given))
	}
	return c.notYet(excess, look+"; "+waysOn)
}

func giveHint(c *call) (text.Page, error) {
	puzzle, err := c.puzzle()
	if err != nil {
		return nil, err
	}
	open := c.session.tutor.visit
	index := open.hints % len(puzzle.Hints)
	open.hints++
	var hint text.Page
	for i, block := range puzzle.Hints[index] {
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
	apart, err := c.apart(c.session.tutor.cells())
	if err != nil {
		return nil, err
	}
	solution := slices.Concat(apart.perform(c.ctx, puzzle.Solution, func() string { return ">>> " })...)
	closing := "That ran on a copy of the starting cells. To try it yourself, type it in after `:t again`."
	if c.out.Suggest != nil && len(c.cells) == len(c.session.tutor.cells()) {
		c.out.Suggest(strings.Join(tutorials.Inputs(puzzle.Solution), "\n"))
		closing = "That ran on a copy of the starting cells. It is also on the line below: Enter runs it on yours, and Ctrl-C clears it."
		if c.out.InNotebook {
			closing = "That ran on a copy of the starting cells. It is also in the cell below, to run on yours."
		}
	}
	return text.Stack(withoutGap(solution), course.Prose(c.screen(), closing)), nil
}
