package repl_test

import (
	"fmt"
	"strings"
	"testing"

	"frepl/repl"
	"frepl/repl/course"
	"frepl/repl/journal"
)

// learner is a session whose two streams go to one screen.
type learner struct {
	*repl.Session
	t   *testing.T
	out repl.Output
}

func newLearner(t *testing.T, stateDir string) *learner {
	session, err := repl.New(repl.Options{StateDir: stateDir})
	if err != nil {
		t.Fatal(err)
	}
	return &learner{Session: session, t: t}
}

func (l *learner) enter(input string) (shown string, ok bool) {
	var screen strings.Builder
	l.out.Stdout, l.out.Stderr = &screen, &screen
	err := l.Execute(l.t.Context(), input, l.out)
	if err != nil {
		l.out.Report(err)
	}
	return screen.String(), err == nil
}

func (l *learner) must(input string) string {
	l.t.Helper()
	shown, ok := l.enter(input)
	if !ok {
		l.t.Errorf("%s failed:\n%s", input, shown)
	}
	return shown
}

func (l *learner) enterKey() string {
	input, _ := l.ForEnter()
	return input
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

// shows enters input, which may fail, and requires each of wanted on the screen.
func (l *learner) shows(input string, wanted ...string) string {
	l.t.Helper()
	shown, _ := l.enter(input)
	for _, want := range wanted {
		if !strings.Contains(unwrapped(shown), want) {
			l.t.Errorf("%s does not show %q:\n%s", input, want, shown)
		}
	}
	return shown
}

const (
	firstPuzzle = ":t 1.8"
	firstAnswer = ":edit 2 const y = x - x.mean(1, {keepDims: true})"
)

func TestTurningPages(t *testing.T) {
	l := newLearner(t, "")
	l.shows(":t next", "no lesson is open", ":tutorial 1")
	l.shows(":tutorial", "1 tensors Tensors and tiles", "Start with `:tutorial 1`")
	l.shows(":tutorial 1", "Lesson 1", "page 1 of")
	l.shows(":t back", "first page of the course")
	l.shows(":t hint", "no puzzle", firstPuzzle)
	l.shows(":t next", "page 2 of")
	l.must(`const a = "spoilt"`)
	l.shows(":t next", "page 3 of", "[ 5, 7, 9 ]")
	for _, mistaken := range []string{":next", ":back", ":hint"} {
		l.shows(mistaken, "for the lesson, write :t "+strings.TrimPrefix(mistaken, ":"))
	}
	l.shows(":t layouts", "Lesson 2", "page 1 of")
	l.shows(":t back", "Lesson 1", "Puzzle")
	l.shows(":t hint", "Hint 1 of 2")
	l.shows(":t hint", "Hint 2 of 2")
	l.shows(":t nxet", "did you mean next?")
	l.shows(":t 1.4", "goes on from the one before")
	l.shows(":t 99", "no lesson 99")
	l.shows(":t 1.99", "no page 99")
	l.shows(":t Stochastic Rounding", "Lesson 11")
	lessons := course.BuiltIn().Lessons
	l.must(fmt.Sprintf(":t %d.%d", len(lessons), len(lessons[len(lessons)-1].Pages)))
	l.shows(":t next", "the last page")
	l.shows("fr.target.tiles", "1472")
}

func TestALessonLeavesTheUsersSessionAlone(t *testing.T) {
	dir := t.TempDir()
	start := func() *learner {
		session, err := repl.New(repl.Options{Flags: []string{"--tiles=3"}, Journal: journal.New(dir, dir, true)})
		if err != nil {
			t.Fatal(err)
		}
		return &learner{Session: session, t: t}
	}
	l := start()
	l.must("const x = fr.constant(41)\n:mark mine")
	l.must(firstPuzzle + "\n" + firstAnswer)

	resumed := start()
	if err := resumed.Resume(t.Context(), 0, l.out); err != nil {
		t.Fatal(err)
	}
	l.shows(":t stop", "with 1 cell")
	l.must(":diff mine")
	for _, back := range []*learner{l, resumed} {
		back.shows("[x.item(), fr.target.tiles]", "[ 41, 3 ]")
	}
}

func TestJudgingAndTheSolutionChangeNothing(t *testing.T) {
	l := newLearner(t, "")
	l.must(firstPuzzle)
	l.must("let runs = 0; fr.connect('seen', () => { runs++ }); fr.output('seen', x.slice(0, 0, 1))")
	cells := l.must(":cells")
	l.shows(":t check", "Not yet")
	l.shows(":t solution", firstAnswer)
	l.shows(":cells", unwrapped(cells))
	l.shows("[runs, x.sum().item()]", "[ 1, 1024 ]")
}

func TestProgressIsRemembered(t *testing.T) {
	dir := t.TempDir()
	first, beside := newLearner(t, dir), newLearner(t, dir)
	beside.must(":t 4.2")
	first.must(firstPuzzle + "\n" + firstAnswer + "\n:t check")
	beside.must(":t next")

	later := newLearner(t, dir)
	later.shows(":t", "✓ 1 tensors", "Streams and forN page 3 of", "Go on with `:tutorial 4`")
	later.shows(":t streams", "page 3 of")
	later.shows(":t 1", "page 1 of")
	later.shows(firstPuzzle, "as you left them")
	later.shows(":t check", "Solved")
	later.must(":t again")
	later.shows(":t check", "Not yet")
}

func TestEnterReadsOnAScreenfulAtATime(t *testing.T) {
	l := newLearner(t, "")
	if l.enterKey() != "" {
		t.Error("Enter does something outside a lesson")
	}
	var suggested string
	l.out.Shorten, l.out.Suggest = true, func(input string) { suggested = input }
	shown := l.must(":t 2.1")
	for !strings.Contains(shown, "Puzzle") {
		if lines := strings.Count(shown, "\n"); lines > 24 {
			t.Errorf("%d lines at once:\n%s", lines, shown)
		}
		shown = l.must(l.enterKey())
	}
	for strings.Contains(shown, "the rest of this page") {
		shown = l.must(l.enterKey())
	}
	l.shows(l.enterKey(), "Not yet")
	l.must(":t solution")
	l.must(suggested)
	l.shows(l.enterKey(), "Solved", "Enter: next lesson")
	l.shows(l.enterKey(), "Lesson 3")
}
