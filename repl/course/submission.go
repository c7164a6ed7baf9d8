package course

import (
	"encoding/json"
	"strings"

	"frepl/internal/fault"
)

// submissionFormat is the version of a learner's answers.
const submissionFormat = 1

// Submission is a learner's answers, as :t submit writes them. It holds no verdict, which anyone could write.
type Submission struct {
	Format  int                 `json:"freplAnswers"`
	Course  string              `json:"course"`  // its title
	Answers map[string][]string `json:"answers"` // by puzzle, the cells
}

// Submission is the answers to the course's puzzles.
func (p *Progress) Submission() Submission {
	s := Submission{Format: submissionFormat, Course: p.course.Title, Answers: map[string][]string{}}
	for _, at := range p.course.Puzzles() {
		if name := at.Page().Puzzle.Name; p.Answers[name] != nil {
			s.Answers[name] = p.Answers[name]
		}
	}
	return s
}

// String is the file's text.
func (s Submission) String() string {
	var text strings.Builder
	_ = writeJSON(&text, s) // it holds only strings
	return text.String()
}

// ParseSubmission reads the file's text.
func ParseSubmission(text string) (s Submission, err error) {
	err = json.Unmarshal([]byte(text), &s)
	switch {
	case s.Format > submissionFormat:
		return s, fault.New("it has format %d, but this frepl reads format %d", s.Format, submissionFormat)
	case err != nil:
		return s, fault.New("it is not a file from :t submit: %v", err)
	case s.Format != submissionFormat:
		return s, fault.New("it is not a file from :t submit")
	}
	return s, nil
}
