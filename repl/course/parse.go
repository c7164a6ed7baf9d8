package course

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// BudgetLine starts the paragraph that gives a puzzle's figures to readers of the Markdown. At the prompt they are
// measured afresh.
const BudgetLine = "**Budget**"

// element is a top-level block of Markdown.
type element struct {
	Lines
	text    string // as it was written
	heading int    // its level, or 0
	title   string
	isRule  bool
	fenced  bool
	info    []string // the words after the opening fence, in lower case
}

var (
	// A fold's tags and the text inside it are blocks of their own, even with no blank line between them.
	foldTag      = regexp.MustCompile(`(?i)^\s*(</details>|<details[^>]*>(\s*<summary>.*</summary>)?|<summary>.*</summary>)\s*$`)
	lessonNumber = regexp.MustCompile(`^\d+\. `)
)

// elementsOf cuts Markdown into its top-level blocks. The first of its lines has the number firstLine.
func elementsOf(markdown string, firstLine int) (elements []element) {
	source := []byte(markdown)
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	startOf := func(node ast.Node) int {
		if node == nil {
			return len(markdown)
		}
		return strings.LastIndex(markdown[:max(node.Pos(), 0)], "\n") + 1
	}
	line := firstLine + strings.Count(markdown[:startOf(document.FirstChild())], "\n")
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		whole := markdown[startOf(node):max(startOf(node.NextSibling()), startOf(node))]
		e := element{text: strings.TrimRight(whole, " \t\n"), isRule: node.Kind() == ast.KindThematicBreak}
		e.Lines = Lines{First: line, Last: line + strings.Count(e.text, "\n")}
		line += strings.Count(whole, "\n")
		switch node := node.(type) {
		case *ast.Heading:
			e.heading, e.title = node.Level, strings.TrimSpace(string(node.Lines().Value(source)))
		case *ast.FencedCodeBlock:
			opening, _, _ := strings.Cut(e.text, "\n")
			e.fenced = true
			e.info = strings.Fields(strings.ToLower(strings.TrimLeft(opening, " `~")))
		case *ast.HTMLBlock:
			if tag, rest, more := strings.Cut(e.text, "\n"); more && foldTag.MatchString(tag) {
				elements = append(elements, element{Lines: Lines{e.First, e.First}, text: tag})
				return append(elements, elementsOf(rest+markdown[startOf(node)+len(e.text):], e.First+1)...)
			}
		}
		elements = append(elements, e)
	}
	return elements
}

// parseIndex takes a README's title and its first paragraph.
func parseIndex(source string) (title, introduction string) {
	elements := elementsOf(source, 1)
	if len(elements) == 0 || elements[0].heading != 1 {
		return "", ""
	}
	if len(elements) > 1 && elements[1].heading == 0 && !elements[1].fenced {
		introduction = elements[1].text
	}
	return elements[0].title, introduction
}

// parse reads the lesson's Source. A second-level heading starts a page.
func (l *Lesson) parse() error {
	elements := elementsOf(l.Source, 1)
	title := slices.IndexFunc(elements, func(e element) bool { return e.heading > 0 })
	if title < 0 || elements[title].heading != 1 || elements[title].title == "" {
		line := 1
		if title >= 0 {
			line = elements[title].First
		}
		return l.ErrorAt(line, "a lesson starts with its title").WithFix("write it as the first heading: # Title")
	}
	l.Title = lessonNumber.ReplaceAllString(elements[title].title, "")

	pages, err := l.splitIntoPages(elements[title+1:])
	if err != nil {
		return err
	}
	if pages == nil {
		return l.ErrorAt(elements[title].First, "the lesson has no page").WithFix("start each with a heading: ## Title")
	}
	for _, elements := range pages {
		page, err := l.readPage(elements)
		if err != nil {
			return err
		}
		l.Pages = append(l.Pages, page)
	}
	return nil
}

// splitIntoPages gives each page's heading and then its elements. What stands above the first page opens it.
func (l *Lesson) splitIntoPages(elements []element) (pages [][]element, err error) {
	var opening []element
	for i, e := range elements {
		switch {
		case e.heading == 1:
			return nil, l.ErrorAt(e.First, "a lesson has only one title").WithFix("a page's heading starts with ##")
		case e.heading == 0 && !e.fenced && strings.HasPrefix(e.text, "##"):
			return nil, l.ErrorAt(e.First, "this is no heading").WithFix("put a space after the ##")
		case e.heading == 2:
			pages, opening = append(pages, append([]element{e}, opening...)), nil
		case e.isRule && pages != nil && isFooter(elements[i+1:]):
			return pages, nil
		case e.isRule:
		case pages == nil:
			opening = append(opening, e)
		default:
			pages[len(pages)-1] = append(pages[len(pages)-1], e)
		}
	}
	return pages, nil
}

// isFooter reports whether what follows a rule is the lesson's last paragraph, which holds links for a browser.
func isFooter(rest []element) bool {
	return len(rest) == 1 && !rest[0].fenced && strings.Contains(rest[0].text, "](")
}
