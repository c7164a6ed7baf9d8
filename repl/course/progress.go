package course

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"frepl/core/files"
	"frepl/internal/fault"
)

// Format is the version of the stored progress.
const Format = 1

// Progress is what is remembered of a learner. Its keys are names, so it outlasts a change in the course's order.
type Progress struct {
	Format  int                 `json:"format"`
	Latest  string              `json:"latest"`  // the lesson that was open last
	Pages   map[string]string   `json:"pages"`   // by lesson, the Key of the page that was open last
	Solved  map[string]bool     `json:"solved"`  // by puzzle
	Answers map[string][]string `json:"answers"` // by puzzle, the cells as the learner left them

	course *Course
}

// Store keeps Progress in a file. Without a usable file it keeps it in memory.
type Store struct {
	Progress
	path string
}

// NewStore names the course's file under stateDir, or none if that is empty. A course other than the built-in one is
// known by its place on the disk and its title, since next week's lesson may be saved under this week's name.
func NewStore(stateDir string, course *Course) *Store {
	s := &Store{Progress: noProgress(course)}
	switch {
	case stateDir == "":
	case course.Path == "":
		s.path = filepath.Join(stateDir, "tutorial.json")
	default:
		place, _ := files.Target(filepath.Clean(course.Path))
		identity := sha256.Sum256([]byte(place + "\x00" + course.Title))
		s.path = filepath.Join(stateDir, "courses", fmt.Sprintf("%x.json", identity[:8]))
	}
	return s
}

// Course is the one that the progress is in.
func (p *Progress) Course() *Course { return p.course }

func noProgress(course *Course) Progress {
	return Progress{
		Format: Format, course: course,
		Pages: map[string]string{}, Solved: map[string]bool{}, Answers: map[string][]string{},
	}
}

// Load reads the file again, since another prompt may have written it. After one error the file is left alone.
func (s *Store) Load() error {
	if s.path == "" {
		return nil
	}
	text, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return s.giveUp(err)
	}
	stored := noProgress(s.course)
	stored.Format = 0
	err = json.Unmarshal(text, &stored)
	switch {
	case stored.Format > Format:
		return s.giveUp(fault.New("%s has format %d, but this frepl reads format %d; use a newer frepl",
			s.path, stored.Format, Format))
	case err != nil || stored.Format != Format || stored.Pages == nil || stored.Solved == nil || stored.Answers == nil:
		return s.giveUp(fault.New("%s is damaged; remove it to start afresh", s.path))
	}
	s.Progress = stored
	return nil
}

// Update changes the progress, and writes it whole or not at all. The change is made in memory even after an error.
func (s *Store) Update(change func(*Progress)) error {
	err := s.Load()
	change(&s.Progress)
	if s.path == "" {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return s.giveUp(err)
	}
	return s.giveUp(files.WriteWhole(s.path, func(w io.Writer) error { return writeJSON(w, s.Progress) }))
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (s *Store) giveUp(err error) error {
	if err != nil {
		s.path = ""
	}
	return err
}

// Puzzles counts those of a lesson that are solved, and all of them.
func (p *Progress) Puzzles(lesson *Lesson) (solved, all int) {
	for _, page := range lesson.Pages {
		if page.Puzzle == nil {
			continue
		}
		all++
		if p.Solved[page.Puzzle.Name] {
			solved++
		}
	}
	return solved, all
}

// Done reports whether all of a lesson's puzzles are solved. One without any is done at its last page.
func (p *Progress) Done(lesson *Lesson) bool {
	solved, all := p.Puzzles(lesson)
	if all == 0 {
		return p.Pages[lesson.Name] == lesson.Pages[len(lesson.Pages)-1].Key()
	}
	return solved == all
}

// Resume is where to open a lesson: where it was left, or at its start once it is done.
func (p *Progress) Resume(lesson *Lesson) Place {
	for i, page := range lesson.Pages {
		if page.Key() == p.Pages[lesson.Name] && !p.Done(lesson) {
			return Place{lesson, i}
		}
	}
	return Place{lesson, 0}
}

// Suggested is the lesson to take now: the first that is not done, from the latest on. It is nil when all are done.
func (p *Progress) Suggested() *Lesson {
	lessons, from := p.course.Lessons, 0
	for i, lesson := range lessons {
		if lesson.Name == p.Latest {
			from = i
		}
	}
	for i := range lessons {
		if lesson := lessons[(from+i)%len(lessons)]; !p.Done(lesson) {
			return lesson
		}
	}
	return nil
}
