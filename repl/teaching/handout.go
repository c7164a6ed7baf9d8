package teaching

import (
	"context"

	"frepl/repl"
	"frepl/repl/course"
)

// Handout is a lesson's source without its solutions, and without its judges too unless keepJudges.
func Handout(ctx context.Context, session *repl.Session, lesson *course.Lesson, keepJudges bool) (string, error) {
	var edits []course.Edit
	for i, page := range lesson.Pages {
		if page.Puzzle == nil {
			continue
		}
		standard, err := session.Standard(ctx, course.Place{Lesson: lesson, Index: i})
		if err != nil {
			return "", err
		}
		edits = append(edits, page.Puzzle.ForHandout(standard, keepJudges)...)
	}
	return lesson.Edited(edits), nil
}
