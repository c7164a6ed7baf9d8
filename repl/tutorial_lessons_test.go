package repl_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"frepl/repl/course"
	"frepl/repl/teaching"
)

// The built-in lessons pass the check that any teacher's must. Their Markdown holds what a learner sees at the prompt:
// every output, and each puzzle's budget.
func TestLessonsShowWhatTheyPrint(t *testing.T) {
	for _, lesson := range course.BuiltIn().Lessons {
		t.Run(lesson.Name, func(t *testing.T) {
			checkFile(t, "../tutorials/"+lesson.File, func(string) string {
				checked := teaching.Check(t.Context(), lesson, nil)
				for _, fault := range checked.Faults {
					t.Error(fault)
				}
				if checked.Updated == lesson.Source {
					for i := range lesson.Pages {
						checkLivePage(t, course.Place{Lesson: lesson, Index: i})
					}
				}
				pages, _, _ := strings.Cut(checked.Updated, "\n---\n")
				return pages + "\n---\n\n" + links(lesson)
			})
		})
	}
}

func links(lesson *course.Lesson) string {
	text := fmt.Sprintf("Run this lesson with `frepl tutorial %d`. [All lessons](README.md)", lesson.Number)
	if next, ok := (course.Place{Lesson: lesson, Index: len(lesson.Pages) - 1}).Next(); ok {
		text += fmt.Sprintf(" · Next: [%s](%s)", next.Lesson.Title, next.Lesson.File)
	}
	return text + "\n"
}

func checkLivePage(t *testing.T, at course.Place) {
	live := newLearner(t, "").must(":t " + at.String())
	rest := unwrapped(live)
	for _, block := range at.Page().Blocks {
		if block.Fails {
			t.Errorf("page %s shows an error: %s", at, block.Input)
		}
		for line := range strings.Lines(block.Input + "\n" + at.Lesson.Text(block.Output)) {
			var found bool
			_, rest, found = strings.Cut(rest, unwrapped(strings.TrimPrefix(line, "! ")))
			if !found {
				t.Errorf("page %s lacks %q at the prompt:\n%s", at, line, live)
				return
			}
		}
	}
	for line := range strings.Lines(live) {
		if ansi.StringWidth(line) > 80 {
			t.Errorf("page %s has a line that is wider than the screen: %s", at, line)
		}
	}
}

func TestIndexLinksEveryLesson(t *testing.T) {
	index, err := os.ReadFile("../tutorials/README.md")
	if err != nil {
		t.Fatal(err)
	}
	if n := len(course.BuiltIn().Lessons); n != strings.Count(string(index), ".md) |") {
		t.Errorf("the index does not list just the %d lessons", n)
	}
	for _, lesson := range course.BuiltIn().Lessons {
		if row := fmt.Sprintf("| %d | `%s` | [%s](%s) |",
			lesson.Number, lesson.Name, lesson.Title, lesson.File); !strings.Contains(string(index), row) {
			t.Errorf("the index lacks %s", row)
		}
	}
}

// The prose holds no figures, but it does make claims about them, which -update must not quietly falsify.
func TestFiguresBearOutTheProse(t *testing.T) {
	const peak = `Math.max(...fr.profile().memory.peak)`
	for _, claim := range []struct{ page, prose, shown, holds string }{
		{page: "2.5", prose: "tile 2 is nearly full", shown: `fits.*\nfullest tile 2: .* [89]\d% of`},
		{page: "3.1", prose: "nothing moves", holds: `fr.profile().exchange.bytes === 0`},
		{
			page: "4.2", prose: "how slow it is to talk to the host",
			holds: `fr.profile().cycles.host > 10 * fr.profile().cycles.compute`,
		},
		{
			page: "6.2", prose: "No more than two of the six",
			holds: `fr.profile().memory.categories.temporaries[0] === 2 * 256 * 256`,
		},
		{page: "6.5", prose: "paid for memory with time", shown: `(?s)its peak[^\n]* -\d.*\ncycles[^\n]* \+\d`},
		{page: "7.3", prose: "`reduce` adds them", shown: `└ reduce`},
		{page: "7.4", prose: "far fewer bytes", holds: `fr.profile().exchange.bytes < 2048 * 32`},
		{page: "7.5", prose: "time buys memory", shown: `(?s)its peak[^\n]* -\d.*\ncycles[^\n]* \+\d`},
		{page: "8.1", prose: "multiply it faster", shown: `\ncycles.* -\d`},
		{
			page: "12.2", prose: "has made things worse",
			holds: `oneIn(2).cycles > cost(() => fr.matMul(fr.variable("w", {shape}), x())).cycles`,
		},
		{page: "12.3", prose: "Blocks bring the speed back", holds: `oneIn(8, 16).cycles < oneIn(8).cycles`},
		{page: "13.2", prose: "every tile is over", shown: `4 tiles over`},
		{page: "13.4", prose: "but not enough", holds: peak + ` > fr.target.bytesPerTile`},
		{page: "13.5", prose: "reports what it saved", shown: `Recompute.*\n +fullest tile`},
		{page: "13.6", prose: "It fits", holds: `fr.profile().memory.fits`},
		{page: "15.1", prose: "two of the three chips do nothing", shown: `waiting 6\d%`},
		{page: "15.2", prose: "These gaps are the bubbles", shown: `waiting 3\d%`},
		{page: "15.3", prose: "well over twice", holds: `fr.profile().ipus.every(({busy, idle}) => busy > 8 * idle)`},
		{page: "15.4", prose: "wait for most of each turn", holds: `fr.profile().ipus[0].idle > fr.profile().ipus[0].busy`},
		{page: "15.5", prose: "has stashed them all", shown: `(?s)OVER.*input/stash ×5`},
		{page: "15.6", prose: "Now it fits", holds: `fr.profile().memory.fits`},
	} {
		l := newLearner(t, "")
		if page := l.shows(":t "+claim.page, claim.prose); !regexp.MustCompile(claim.shown).MatchString(page) {
			t.Errorf("page %s does not show /%s/:\n%s", claim.page, claim.shown, page)
		}
		if claim.holds != "" {
			l.shows(claim.holds, "true")
		}
	}
}
