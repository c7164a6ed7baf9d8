package repl

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/course"
	"frepl/repl/journal"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

// A lesson's words follow :tutorial or :t, and are not commands of their own, because :next is the debugger's.
func tutorialCommands() []command {
	return []command{
		{
			name: ":tutorial", params: "[N]", doc: "list the lessons, or open one by number, name or path",
			promptOnly: true, whole: true, choices: tutorialTopics, view: runTutorial,
		},
		{
			name: ":t", params: "[WORD]",
			doc:        "in a lesson: " + strings.Join(lessonWordNames(), ", ") + ", submit FILE",
			promptOnly: true, whole: true, choices: tutorialTopics, view: runTutorial,
		},
	}
}

// tutor is a session's part in the course.
type tutor struct {
	progress    *course.Store // see Session.store
	*visit                    // nil outside a lesson
	own         ownWork
	footerShown int // its rows, if a footer ended the last output
}

// ownWork is the user's part of the session, which waits while a lesson has the prompt.
type ownWork struct {
	live    *workspace
	changes journal.Changes
	marks   map[string]json.RawMessage
}

// visit is the page that is open.
type visit struct {
	at       course.Place
	unread   []text.Page     // the parts of the page that the screen had no room for yet
	hints    int             // given so far
	ready    bool            // the page's own cells have all run, so any change is the learner's
	passed   bool            // the cells have not changed since they solved the puzzle
	standard course.Standard // nil until the solution has been run
}

type lessonWord struct {
	name, doc string
	run       func(*call) (text.Page, error)
}

func lessonWords() []lessonWord {
	return []lessonWord{
		{"next", "turns the page, and skips a puzzle", nextPage},
		{"back", "turns it back", previousPage},
		{"check", "judges your answer to a puzzle", checkAnswer},
		{"hint", "gives a hint, and then another if there is one", giveHint},
		{"solution", "shows the best known answer", showSolution},
		{
			"again", "starts the page afresh",
			func(c *call) (text.Page, error) { return c.openPage(c.session.tutor.at, true) },
		},
		{"stop", "leaves the lesson, and brings back your own cells", stopLesson},
	}
}

// goOnWord is what Enter stands for in a lesson.
const goOnWord = "on"

func lessonWordNames() (names []string) {
	for _, word := range lessonWords() {
		names = append(names, word.name)
	}
	return names
}

func tutorialTopics(s *Session) []string {
	topics := append(lessonWordNames(), "submit")
	for _, lesson := range s.store().Course().Lessons {
		topics = append(topics, lesson.Name)
	}
	return topics
}

// ForEnter is the input that an empty line stands for, if any, and how many rows just above the prompt only asked for
// it.
func (s *Session) ForEnter() (input string, spentRows int) {
	if s.tutor.visit == nil {
		return "", 0
	}
	return ":t " + goOnWord, s.tutor.footerShown
}

func runTutorial(c *call) (text.Page, error) {
	s, words := c.session, append(lessonWords(), lessonWord{name: goOnWord, run: goOn})
	first, rest := syntax.CutWord(c.arg)
	switch {
	case c.arg == "":
		return append(s.learner(c.out).Contents(c.screen(), ":tutorial"), c.lessonHelp()...), nil
	case first == "submit" || first == "submit!":
		return c.submitAnswers(rest, first == "submit!")
	case c.arg == ResumeWord:
		return resumeCourse(c)
	}
	if i := slices.IndexFunc(words, func(word lessonWord) bool { return word.name == c.arg }); i >= 0 {
		if s.tutor.visit == nil {
			progress := s.learner(c.out)
			suggested := cmp.Or(progress.Suggested(), progress.Course().Lessons[0])
			return nil, fault.New("no lesson is open").WithFix("open one with :tutorial %d", suggested.Number)
		}
		return words[i].run(c)
	}

	at, err := s.learner(c.out).Find(c.arg, append(lessonWordNames(), "submit")...)
	switch {
	case err == nil:
		return c.openPage(at, false)
	case c.arg == BuiltInWord || IsCoursePath(c.path()):
		return c.switchCourse(c.path())
	case s.tutor.visit != nil:
		return nil, withNote(err, ":t also takes %s", strings.Join(lessonWordNames(), ", "))
	}
	return nil, err
}

func (c *call) lessonHelp() text.Page {
	if c.session.tutor.visit == nil {
		return nil
	}
	list := fmt.Sprintf("- `:t %s` opens that page, which is this one\n", c.session.tutor.at)
	for _, word := range lessonWords() {
		list += fmt.Sprintf("- `:t %s` %s\n", word.name, word.doc)
	}
	return course.Prose(c.screen(), list+"- `:t submit FILE` writes your answers, to hand in\n")
}

// meantForLesson points to :t when a command that failed has the name of one of its words.
func (s *Session) meantForLesson(input string, err error) error {
	word := strings.TrimPrefix(strings.TrimSpace(input), ":")
	if err == nil || s.tutor.visit == nil || !slices.Contains(lessonWordNames(), word) {
		return err
	}
	if s.find(":"+word) != nil {
		return withNote(err, "for the lesson, write :t %s", word) // its own fix still holds
	}
	failure := asCellError(err)
	failure.Fault = failure.Fault.WithFix("for the lesson, write :t %s", word)
	return failure
}

// goOn does the next thing: it shows the rest of the page, or judges an unsolved puzzle, or turns the page.
func goOn(c *call) (text.Page, error) {
	switch open := c.session.tutor.visit; {
	case len(open.unread) > 0:
		return c.screenful(), nil
	case open.at.Page().Puzzle != nil && !open.passed && !open.at.Page().Puzzle.Withheld:
		return checkAnswer(c)
	}
	return nextPage(c)
}

func nextPage(c *call) (text.Page, error) {
	if next, ok := c.session.tutor.at.Next(); ok {
		return c.openPage(next, false)
	}
	c.session.leaveLesson()
	closing := "That was the last page, and this is your own session again. "
	if c.session.store().Course().Path != "" {
		closing += "`:t submit FILE` writes your answers, to hand in."
	} else {
		closing += "Build a model here, or bring one with `:load FILE`. `:help` lists the commands."
	}
	return text.Stack(c.session.learner(c.out).Contents(c.screen(), ":tutorial"),
		course.Prose(c.screen(), closing)), nil
}

func previousPage(c *call) (text.Page, error) {
	previous, ok := c.session.tutor.at.Previous()
	if !ok {
		return nil, fault.New("this is the first page of the course")
	}
	return c.openPage(previous, false)
}

func (s *Session) leaveLesson() {
	s.live, s.changes, s.marks = s.tutor.own.live, s.tutor.own.changes, s.tutor.own.marks
	s.tutor = tutor{progress: s.tutor.progress}
}

func stopLesson(c *call) (text.Page, error) {
	s, at := c.session, c.session.tutor.at
	s.leaveLesson()
	return course.Prose(c.screen(),
		fmt.Sprintf("This is your own session again, with %s. `:tutorial %s` goes back to the page.",
			cellCount(len(s.live.cells)), at)), nil
}

// keepAnswer takes the journal's place in a lesson, so that --resume still has the user's own cells.
func (s *Session) keepAnswer(out Output) {
	open := s.tutor.visit
	puzzle := open.at.Page().Puzzle
	open.passed = false
	if puzzle == nil || !open.ready {
		return
	}
	var cells []string
	for _, cell := range s.live.cells {
		if !cell.Interrupted {
			cells = append(cells, cell.Text)
		}
	}
	s.remember(out, func(p *course.Progress) { p.Answers[puzzle.Name] = cells })
}
