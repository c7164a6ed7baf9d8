package teaching

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/course"
)

func lessonFrom(t *testing.T, source string) *course.Lesson {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.md", []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	opened, err := course.Open("a.md")
	if err != nil {
		t.Fatal(err)
	}
	return opened.Lessons[0]
}

// The sample is frozen: it has all that a teacher's lesson may hold, and every call of a judge.
func TestTheFrozenLessonStillPasses(t *testing.T) {
	opened, err := course.Open("testdata/lesson-1.md")
	if err != nil {
		t.Fatal(err)
	}
	lesson := opened.Lessons[0]
	if len(lesson.Pages) != 3 || len(lesson.Pages[2].Puzzle.Hints) != 1 || len(lesson.Pages[2].Puzzle.Budgets) != 3 {
		t.Errorf("it reads as %+v", lesson)
	}
	if faults := Check(t.Context(), lesson, nil).Faults; faults != nil {
		t.Error(faults)
	}
}

func TestCheckNamesTheLineOfEachFault(t *testing.T) {
	// Each changes the template. at is text on the line that must be named.
	for _, c := range []struct{ from, to, at, want string }{
		{">>> x * x", ">>> x * nope", "nope", "nope is not defined"},
		{">>> x * x", ">>> x * x\n! an error", "x * x", "but it works"},
		{"--tiles 4", "--tiels 4", "--tiels", "unknown flag"},
		{"x.square().sum(1)", "x.abs().sum(1)", "<summary>Solution", "own solution is wrong"},
		{"x.sum(1).square()", "x.square().sum(1)", "<!-- judge", "already pass"},
		{"cycles +30%", "cycles 10", "<summary>Solution", "over the budget"},
		{"\npass()", "\npas()", "pas()", "pas is not defined"},
		{"\npass()", "\npass(); for (;;);", "for (;;)", "timed out"},
		{`same("y", y,`, `void ("y", y,`, "<!-- judge", "already pass"},
	} {
		source := strings.Replace(course.Template, c.from, c.to, 1)
		line := 1 + strings.Count(source[:strings.Index(source, c.at)], "\n")
		limits := []string{"--timeout=1m"}
		if c.want == "timed out" {
			limits = []string{"--timeout=500ms"}
		}
		err := errors.Join(Check(t.Context(), lessonFrom(t, source), limits).Faults...)
		got, ok := errors.AsType[*fault.Error](err)
		if !ok || got.At.String() != fmt.Sprint("a.md:", line) || !strings.Contains(got.Message, c.want) {
			t.Errorf("with %q: got %v, want %q at line %d", c.to, err, c.want, line)
		}
	}
}

func TestUpdateRecordsWhatIsShown(t *testing.T) {
	source := strings.Replace(course.Template, ">>> x * x", ">>> 6 * 7\n41\n>>> nope\n! wrong on purpose", 1)
	checked := Check(t.Context(), lessonFrom(t, source), nil)
	if checked.Faults != nil || checked.Outdated == 0 ||
		!strings.Contains(checked.Updated, ">>> 6 * 7\n42\n>>> nope\n! [3]") {
		t.Fatalf("got %+v", checked)
	}
	if again := Check(t.Context(), lessonFrom(t, checked.Updated), nil); again.Updated != checked.Updated ||
		again.Outdated != 0 {
		t.Errorf("a second update gives %+v", again)
	}
}

func TestHandoutHasTheSameBudgetAndNoSolution(t *testing.T) {
	session, err := repl.New(repl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	budget := func(lesson *course.Lesson) int {
		standard, err := session.Standard(t.Context(), lesson.Course.Puzzles()[0])
		if err != nil {
			t.Fatal(err)
		}
		return standard[0].Most
	}
	lesson := lessonFrom(t, course.Template)
	for _, keepJudges := range []bool{true, false} {
		source, err := Handout(t.Context(), session, lesson, keepJudges)
		if err != nil || strings.Contains(source, "square().sum") || strings.Contains(source, "einsum") != keepJudges {
			t.Errorf("%v:\n%s", err, source)
		}
		handout := lessonFrom(t, source)
		if faults := Check(t.Context(), handout, nil).Faults; faults != nil || budget(handout) != budget(lesson) {
			t.Errorf("its budget is %d, want %d; %v", budget(handout), budget(lesson), faults)
		}
	}
}
