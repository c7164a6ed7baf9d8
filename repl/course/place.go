package course

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"frepl/internal/fault"
)

// Place is one page of one lesson.
type Place struct {
	Lesson *Lesson
	Index  int // from 0
}

// Page is the page at the place.
func (p Place) Page() *Page { return &p.Lesson.Pages[p.Index] }

// String is the place as Find reads it: "3.2".
func (p Place) String() string { return fmt.Sprintf("%d.%d", p.Lesson.Number, p.Index+1) }

// Next is the page after this one, in the next lesson if need be. There is none at the end of the course.
func (p Place) Next() (next Place, ok bool) {
	if p.Index+1 < len(p.Lesson.Pages) {
		return Place{p.Lesson, p.Index + 1}, true
	} else if lessons := p.Lesson.Course.Lessons; p.Lesson.Number < len(lessons) {
		return Place{lessons[p.Lesson.Number], 0}, true
	}
	return p, false
}

// Previous is the opposite of Next.
func (p Place) Previous() (previous Place, ok bool) {
	if p.Index > 0 {
		return Place{p.Lesson, p.Index - 1}, true
	} else if p.Lesson.Number > 1 {
		lesson := p.Lesson.Course.Lessons[p.Lesson.Number-2]
		return Place{lesson, len(lesson.Pages) - 1}, true
	}
	return p, false
}

var numbered = regexp.MustCompile(`^(-?\d+)(?:\.(\d+))?$`)

// Find reads "3", "3.2", a lesson's name or the start of it, or words of its title. Without a page, the place is where
// the lesson was left. A misspelling is compared with the lessons' names and with others.
func (p *Progress) Find(text string, others ...string) (Place, error) {
	lessons := p.course.Lessons
	if parts := numbered.FindStringSubmatch(text); parts != nil {
		number, _ := strconv.Atoi(parts[1]) // too large a number is out of range too
		if number < 1 || number > len(lessons) {
			return Place{}, fault.New("there is no lesson %s: they are numbered 1 to %d", parts[1], len(lessons))
		}
		lesson := lessons[number-1]
		if parts[2] == "" {
			return p.Resume(lesson), nil
		}
		page, _ := strconv.Atoi(parts[2])
		if page < 1 || page > len(lesson.Pages) {
			return Place{}, fault.New("lesson %d has no page %s: they are numbered 1 to %d",
				number, parts[2], len(lesson.Pages))
		}
		return Place{lesson, page - 1}, nil
	}

	lower, names := strings.ToLower(text), others
	for _, lesson := range lessons {
		if strings.HasPrefix(lesson.Name, lower) {
			return p.Resume(lesson), nil
		}
		names = append(names, lesson.Name)
	}
	for _, lesson := range lessons {
		if strings.Contains(" "+strings.ToLower(lesson.Title), " "+lower) {
			return p.Resume(lesson), nil
		}
	}
	return Place{}, fault.New("there is no lesson %q", text).
		WithFix("give a number from 1 to %d, or no argument for the list", len(lessons)).WithNearest(text, names)
}
