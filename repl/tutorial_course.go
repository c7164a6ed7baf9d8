package repl

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"

	"frepl/internal/fault"
	"frepl/repl/course"
	"frepl/viz"
	"frepl/viz/text"
)

// Words that :tutorial takes in place of a lesson.
const (
	BuiltInWord = "builtin" // goes back to the built-in course from another
	ResumeWord  = "resume"  // opens the course where it was left
)

// store is the progress in the session's course. It is made on first use, since that reads the lessons.
func (s *Session) store() *course.Store {
	if s.tutor.progress == nil {
		chosen := s.options.Course
		if chosen == nil {
			chosen = course.BuiltIn()
		}
		s.tutor.progress = course.NewStore(s.options.StateDir, chosen)
	}
	return s.tutor.progress
}

func (s *Session) learner(out Output) *course.Progress {
	warnUnremembered(out, s.store().Load())
	return &s.store().Progress
}

func (s *Session) remember(out Output, change func(*course.Progress)) {
	warnUnremembered(out, s.store().Update(change))
}

func warnUnremembered(out Output, err error) {
	if err != nil {
		out.warn("your place in the course will not be remembered: %v", err)
	}
}

// Lessons is the list that `frepl tutorial` prints, with the progress that stateDir holds.
func Lessons(stateDir string, screen viz.Screen, out Output) text.Page {
	store := course.NewStore(stateDir, course.BuiltIn())
	warnUnremembered(out, store.Load())
	return store.Contents(screen, "frepl tutorial")
}

// IsCoursePath reports whether a word stands for a lesson's file or a folder of them. A built-in lesson's name or
// number wins over a folder's.
func IsCoursePath(word string) bool {
	if course.IsLessonFile(word) || strings.ContainsAny(word, `/\`) {
		return true
	}
	if info, err := os.Stat(word); err != nil || !info.IsDir() {
		return false
	}
	_, err := course.NewStore("", course.BuiltIn()).Find(word)
	return err != nil
}

// switchCourse opens another course, where its learner left it.
func (c *call) switchCourse(path string) (text.Page, error) {
	s, chosen := c.session, course.BuiltIn()
	if path != BuiltInWord {
		var err error
		chosen, err = course.Open(path)
		if err != nil {
			return nil, err
		}
	}
	if s.tutor.visit != nil {
		s.leaveLesson()
	}
	s.tutor.progress = course.NewStore(s.options.StateDir, chosen)
	return resumeCourse(c)
}

func resumeCourse(c *call) (text.Page, error) {
	progress := c.session.learner(c.out)
	return c.openPage(progress.Resume(cmp.Or(progress.Suggested(), progress.Course().Lessons[0])), false)
}

// submitAnswers is ":t submit FILE", or with force ":t submit! FILE".
func (c *call) submitAnswers(file string, force bool) (text.Page, error) {
	if file == "" {
		return nil, fault.New("submit needs a file to write").WithFix("write :t submit YOURNAME.json")
	}
	c.name, c.arg, c.forced = ":t submit", file, force
	progress := c.session.learner(c.out)
	submission := progress.Submission()
	kept, err := c.replaceFile(submission.String(), func(old string) bool {
		_, err := course.ParseSubmission(old)
		return err == nil && c.keepReplaced(c.path()) != ""
	})
	if err != nil {
		return nil, err
	}
	c.session.own(c.path(), submission.String(), true)
	puzzles := english.Plural(len(progress.Course().Puzzles()), "puzzle", "")
	return message(fmt.Sprintf("Wrote your answers to %d of %s to %s.\n%s",
		len(submission.Answers), puzzles, c.path(), kept)), nil
}
