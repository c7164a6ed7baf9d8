package tutorials

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// BudgetLine starts the paragraph that gives a puzzle's figures to readers of the Markdown. At the prompt they are measured afresh.
const BudgetLine = "**Budget**"

var (
	// As in <!-- judge: mirror, bytes fit, cycles +10% -->
	judgeLine  = regexp.MustCompile(`^<!-- judge: (\w+)`)
	budgetRule = regexp.MustCompile(`, (\w+) (?:(fit)|\+(\d+)%)`)
)

// parse reads a lesson. A second-level heading starts a page, and what follows a rule is links for a browser.
func parse(markdown string) *Lesson {
	source := []byte(strings.ReplaceAll(markdown, "\r\n", "\n"))
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	lesson := new(Lesson)
	var page *pageReader
	for node := document.FirstChild(); node != nil && node.Kind() != ast.KindThematicBreak; node = node.NextSibling() {
		heading, isHeading := node.(*ast.Heading)
		switch {
		case isHeading && heading.Level == 1:
			_, lesson.Title, _ = strings.Cut(string(heading.Lines().Value(source)), ". ")
		case isHeading && heading.Level == 2:
			lesson.Pages = append(lesson.Pages, Page{Title: string(heading.Lines().Value(source))})
			last := &lesson.Pages[len(lesson.Pages)-1]
			page = &pageReader{Page: last, into: &last.Blocks}
		case page != nil:
			page.read(node, source)
		}
	}
	return lesson
}

// pageReader adds blocks to a page, or to the hint or the solution that is open.
type pageReader struct {
	*Page
	into *[]Block
}

func (p *pageReader) read(node ast.Node, source []byte) {
	code, isCode := node.(*ast.FencedCodeBlock)
	switch written := sourceOf(node, source); {
	case isCode && string(code.Language(source)) == "transcript":
		*p.into = append(*p.into, p.parseTranscript(written)...)
	case judgeLine.MatchString(written):
		p.Puzzle = parsePuzzle(written)
	case written == "<details><summary>Hint</summary>":
		p.Puzzle.Hints = append(p.Puzzle.Hints, nil)
		p.into = &p.Puzzle.Hints[len(p.Puzzle.Hints)-1]
	case written == "<details><summary>Solution</summary>":
		p.into = &p.Puzzle.Solution
	case written == "</details>", strings.HasPrefix(written, BudgetLine):
	default:
		*p.into = append(*p.into, Block{Prose: written})
	}
}

// sourceOf is a top-level block as it was written.
func sourceOf(node ast.Node, source []byte) string {
	end := len(source)
	if next := node.NextSibling(); next != nil {
		end = next.Pos()
	}
	return strings.TrimSpace(string(source[node.Pos():end]))
}

func parsePuzzle(comment string) *Puzzle {
	puzzle := &Puzzle{Name: judgeLine.FindStringSubmatch(comment)[1]}
	for _, rule := range budgetRule.FindAllStringSubmatch(comment, -1) {
		slack, _ := strconv.Atoi(rule[3]) // none for "fit"
		puzzle.Budgets = append(puzzle.Budgets, Budget{Measure: rule[1], Fit: rule[2] != "", Slack: slack})
	}
	return puzzle
}

// parseTranscript takes the flags and the inputs. The recorded output is for browsers and tests.
func (p *Page) parseTranscript(transcript string) (inputs []Block) {
	for line := range strings.SplitSeq(transcript, "\n") {
		if flags, ok := strings.CutPrefix(line, "flags: "); ok {
			p.Flags = strings.Fields(flags)
		} else if input, ok := strings.CutPrefix(line, ">>> "); ok {
			inputs = append(inputs, Block{Input: input})
		} else if more, ok := strings.CutPrefix(line, "... "); ok && inputs != nil {
			inputs[len(inputs)-1].Input += "\n" + more
		}
	}
	return inputs
}
