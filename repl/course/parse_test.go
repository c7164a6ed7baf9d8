package course

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"frepl/internal/fault"
)

func parsed(source string) (*Course, error) {
	return read("a.md", []string{"a.md"}, func(string) (string, error) { return source, nil })
}

// meaning is all of a lesson that a learner meets.
func meaning(c *Course) string {
	text := c.Title
	for _, page := range c.Lessons[0].Pages {
		text += fmt.Sprintf("\n%s %q %q", page.Title, page.Flags, page.Cells)
		if p := page.Puzzle; p != nil {
			text += fmt.Sprintf(" %s %v %d %q %q %q",
				p.Name, p.Budgets, len(p.Hints), p.Hints[0][0].Prose, p.Answer, p.Judge)
		}
	}
	return text
}

func TestLessonsAsPeopleSaveThem(t *testing.T) {
	clean, err := parsed(Template)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range [][]string{
		{"\n", "\r\n"},
		{"</summary>\n\n", "</summary>\n", "\n\n</details>", "\n</details>"},
		{"<details><summary>", "<details>\n<summary>"},
		{"<summary>Hint", "<SUMMARY>hint 1", "cycles +30%", "Cycles + 30 %", "js judge", "JavaScript Judge"},
		{"## Puzzle", "---\n\n## Puzzle", "# My first", "<!-- a remark -->\n\n# 3. My first"},
		{"```", "~~~"},
		{"<details><summary>Judge</summary>\n", "", "x, x))\n```\n\n</details>", "x, x))\n```"},
		{"```transcript\n>>> :edit 2", "```js\n:edit 2"},
	} {
		got, err := parsed(strings.NewReplacer(change...).Replace(Template))
		if err != nil {
			t.Errorf("after %q: %v", change, err)
		} else if meaning(got) != meaning(clean) {
			t.Errorf("after %q it reads as:\n%s", change, meaning(got))
		}
	}
}

func TestABrokenLessonGetsItsLine(t *testing.T) {
	// Each changes the template. at is text on the line that must be named.
	for _, c := range []struct{ from, to, at, want string }{
		{"# My first lesson", "My first lesson", "## A page", "starts with its title"},
		{"## Puzzle", "# Puzzle", "# Puzzle", "only one title"},
		{"## Puzzle", "##Puzzle", "##Puzzle", "no heading"},
		{"## Puzzle: square the rows", "## A PAGE", "## A PAGE", "same title"},
		{"cycles +30%", "cycle +30%", "<!-- judge", "not a budget"},
		{"cycles +30%", "cycles fit", "<!-- judge", "not a budget"},
		{"judge: squares", "judge: two words", "<!-- judge", "does not name a puzzle"},
		{"<!-- judge: squares, cycles +30% -->", "", "<summary>Hint", "needs a puzzle"},
		{"js judge", "js", "<!-- judge", "has no judge"},
		{"js judge", "js jugde", "js jugde", "no kind of block"},
		{"\npass()", "\npass(]", "pass(]", "syntax error"},
		{"first?\n\n</details>", "first?", "<summary>Hint", "not closed"},
		{"<summary>Hint", "<summary>Clue", "<summary>Clue", "titled Hint"},
		{"x * x\n```", "x * x", "```transcript", "not closed"},
		{"```transcript\n>>> :edit", "```trancript\n>>> :edit", "trancript", "would not be run"},
		{">>> const x = fr.arange", "const x = fr.arange", "const x = fr.arange", "not an input"},
		{":edit 2 const", ":edit 9 const", ":edit 9", "no cell 9"},
		{">>> x * x", ">>> :undo", ":undo", "cannot use :undo"},
		{">>> :edit 2", "flags: --tiles 2\n>>> :edit 2", "--tiles 2", "before the page's first input"},
		{"<summary>Solution", "<summary>Hint", "<!-- judge", "there is none"},
	} {
		source := strings.Replace(Template, c.from, c.to, 1)
		line := 1 + strings.Count(source[:strings.Index(source, c.at)], "\n")
		_, err := parsed(source)
		if got, ok := errors.AsType[*fault.Error](err); !ok || got.At.String() != fmt.Sprint("a.md:", line) ||
			!strings.Contains(got.Message, c.want) {
			t.Errorf("with %q: got %v, want %q at line %d", c.to, err, c.want, line)
		}
	}
}

func FuzzLesson(f *testing.F) {
	f.Add(Template)
	f.Fuzz(func(_ *testing.T, source string) {
		if c, err := parsed(source); err == nil {
			for _, at := range c.Puzzles() {
				at.Lesson.Edited(at.Page().Puzzle.ForHandout(nil, false))
			}
		}
	})
}
