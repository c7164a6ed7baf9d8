package course

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"frepl/jsbind/syntax"
)

var (
	// As in <!-- judge: mirror, bytes fit, cycles +10% -->
	judgeComment = regexp.MustCompile(`(?is)^\s*<!--\s*judge\b:?(.*?)(-->)?$`)
	puzzleName   = regexp.MustCompile(`^[\pL][\pL\d_-]*$`)
	budgetRule   = regexp.MustCompile(`^(\w+)\s+(?:(fit)|\+\s*(\d{1,6})\s*%|(\d{1,15}))$`)
	foldTitle    = regexp.MustCompile(`(?i)<summary>\s*(\w*).*</summary>`)
)

// pageReader adds blocks to a page, or to the hint or the solution that is open.
type pageReader struct {
	Page
	lesson   *Lesson
	into     *[]Block
	fold     *Lines // where the fold that is open is recorded; nil outside one
	foldLine int
}

func (l *Lesson) readPage(elements []element) (Page, error) {
	p := &pageReader{Page: Page{Title: elements[0].title, Line: elements[0].First}, lesson: l}
	p.into = &p.Blocks
	if p.Key() == "" {
		return Page{}, l.ErrorAt(p.Line, "the page has no title")
	}
	if i := slices.IndexFunc(l.Pages, func(other Page) bool { return other.Key() == p.Key() }); i >= 0 {
		return Page{}, l.ErrorAt(p.Line, "the page at line %d has the same title, and progress is kept by title",
			l.Pages[i].Line)
	}
	for _, e := range elements[1:] {
		if err := p.read(e); err != nil {
			return Page{}, err
		}
	}
	if err := p.finish(); err != nil {
		return Page{}, err
	}
	return p.Page, nil
}

func (p *pageReader) read(e element) error {
	switch {
	case e.fenced:
		return p.readFenced(e)
	case judgeComment.MatchString(e.text):
		return p.readJudgeComment(e)
	case foldTag.MatchString(e.text):
		return p.readFoldTag(e)
	case strings.HasPrefix(e.text, BudgetLine) && p.Puzzle != nil:
		p.Puzzle.BudgetLines = e.Lines
	case strings.HasPrefix(e.text, "<!--"): // a comment is not shown
	default:
		// A closing tag that follows text with no blank line is part of its paragraph.
		if prose, closes := strings.CutSuffix(e.text, "</details>"); closes && p.fold != nil {
			*p.into = append(*p.into, Block{Prose: strings.TrimSpace(prose), Line: e.First})
			return p.readFoldTag(element{Lines: e.Lines, text: "</details>"})
		}
		if strings.Contains(strings.ToLower(e.text), "<details") && !strings.Contains(e.text, "`<details") {
			return p.lesson.ErrorAt(e.First, "<details><summary>…</summary> must stand on a line of its own")
		}
		*p.into = append(*p.into, Block{Prose: e.text, Line: e.First})
	}
	return nil
}

func (p *pageReader) readJudgeComment(e element) error {
	const form = "write <!-- judge: NAME, cycles +20%% -->; a budget is bytes, cycles or exchange, with +N%%, " +
		"a number, or fit"
	if p.Puzzle != nil {
		return p.lesson.ErrorAt(e.First, "a page has only one puzzle, and this one's is at line %d", p.Puzzle.Line)
	}
	match := judgeComment.FindStringSubmatch(e.text)
	parts := strings.Split(match[1], ",")
	p.Puzzle = &Puzzle{Name: strings.TrimSpace(parts[0]), Line: e.First}
	if !puzzleName.MatchString(p.Puzzle.Name) || match[2] == "" || e.Last != e.First {
		return p.lesson.ErrorAt(e.First, "this line does not name a puzzle").WithFix(form)
	}
	for _, part := range parts[1:] {
		part = strings.ToLower(strings.TrimSpace(part))
		if part == withheld {
			p.Puzzle.Withheld = true
		} else if budget, ok := parseBudget(part); ok {
			p.Puzzle.Budgets = append(p.Puzzle.Budgets, budget)
		} else {
			return p.lesson.ErrorAt(e.First, "%q is not a budget", part).WithFix(form)
		}
	}
	return nil
}

func parseBudget(text string) (budget Budget, ok bool) {
	match := budgetRule.FindStringSubmatch(text)
	if match == nil || measures[match[1]].unit == "" {
		return budget, false
	}
	budget.Measure = match[1]
	budget.Amount, _ = strconv.Atoi(match[3] + match[4]) // there is none for "fit"
	if match[2] != "" {
		budget.Rule = Fit
	} else if match[4] != "" {
		budget.Rule = AtMost
	}
	return budget, budget.Rule != Fit || budget.Measure == "bytes"
}

// readFoldTag opens or closes a hint, the solution, or the fold that hides the judge from a browser.
func (p *pageReader) readFoldTag(e element) error {
	tag := strings.ToLower(strings.TrimSpace(e.text))
	switch {
	case tag == "</details>" && p.fold == nil:
		return p.lesson.ErrorAt(e.Last, "this </details> closes nothing")
	case tag == "</details>":
		*p.fold = Lines{First: p.foldLine, Last: e.Last}
		p.fold, p.into = nil, &p.Blocks
		return nil
	case p.Puzzle == nil:
		return p.withoutPuzzle(e, "a hint, a solution or a judge")
	case strings.HasPrefix(tag, "<details") && p.fold != nil:
		return p.unclosedFold()
	case strings.HasPrefix(tag, "<details"):
		p.fold, p.foldLine = new(Lines), e.First
	}
	title := foldTitle.FindStringSubmatch(tag)
	switch puzzle := p.Puzzle; {
	case title == nil: // it is on the next line
	case title[1] == "hint":
		puzzle.Hints = append(puzzle.Hints, nil)
		p.into = &puzzle.Hints[len(puzzle.Hints)-1]
	case title[1] == "solution" && puzzle.SolutionLines.First == 0:
		p.fold, p.into = &puzzle.SolutionLines, &puzzle.Solution
	case title[1] == "judge":
		p.fold, p.into = &puzzle.JudgeLines, new([]Block)
	default:
		return p.lesson.ErrorAt(e.First, "a puzzle's folds are titled Hint, Solution or Judge, and it has one solution")
	}
	return nil
}

func (p *pageReader) withoutPuzzle(e element, what string) error {
	return p.lesson.ErrorAt(e.First, "%s needs a puzzle", what).
		WithFix("put <!-- judge: NAME --> below the page's heading")
}

func (p *pageReader) unclosedFold() error {
	return p.lesson.ErrorAt(p.foldLine, "this <details> is not closed").WithFix("end it with </details>")
}

func (p *pageReader) readJudge(e element, code string) error {
	switch {
	case p.Puzzle == nil:
		return p.withoutPuzzle(e, "a judge")
	case p.Puzzle.Judge != "":
		return p.lesson.ErrorAt(e.First, "the puzzle already has a judge, at line %d", p.Puzzle.JudgeLine)
	}
	if _, wrong := syntax.Parse(code, syntax.Cell, false); wrong != nil {
		err := p.lesson.ErrorAt(min(e.First+wrong.Line, e.Last), "the judge has a syntax error: %s", wrong.Message)
		err.At.Column = wrong.Column
		return err
	}
	p.Puzzle.Judge = strings.TrimSpace(code)
	p.Puzzle.JudgeLine = e.First + 1
	p.Puzzle.JudgeLines = e.Lines
	p.Puzzle.JudgeLine += strings.Count(code[:strings.Index(code, p.Puzzle.Judge)], "\n")
	return nil
}

// finish works out the page's cells, and checks that a puzzle has all its parts.
func (p *pageReader) finish() (err error) {
	l, puzzle := p.lesson, p.Puzzle
	if p.fold != nil {
		return p.unclosedFold()
	}
	if len(p.Blocks) == 0 {
		return l.ErrorAt(p.Line, "the page is empty")
	}
	if p.FlagsLine == 0 && len(l.Pages) > 0 {
		before := l.Pages[len(l.Pages)-1]
		p.GoesOn = true
		p.Flags = before.Flags
		p.FlagsLine = before.FlagsLine
		p.Earlier = before.Cells
	}
	p.Cells, err = l.cellsAfter(p.Earlier, p.Blocks)
	if err != nil || puzzle == nil {
		return err
	}
	if puzzle.Judge == "" && !puzzle.Withheld {
		return l.ErrorAt(puzzle.Line, "the puzzle %s has no judge", puzzle.Name).
			WithFix("add a block fenced as: js judge")
	}
	if Inputs(puzzle.Solution) != nil {
		puzzle.Answer, err = l.cellsAfter(p.Cells, puzzle.Solution)
		return err
	}
	if puzzle.SolutionLines.First > 0 {
		return l.ErrorAt(puzzle.SolutionLines.First, "the solution has no code")
	}
	if slices.ContainsFunc(puzzle.Budgets, func(b Budget) bool { return b.Rule == OverSolution }) {
		return l.ErrorAt(puzzle.Line, "the budget follows from the solution, and there is none").
			WithFix("add one, or give the budget as a number; frepl tutorial handout does that as it removes " +
				"the solutions")
	}
	return nil
}
