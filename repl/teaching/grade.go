package teaching

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/course"
	"frepl/viz/text"
)

// maxSubmission is in bytes. Answers to the whole built-in course take a few thousand.
const maxSubmission = 16 << 20

// Grader judges learners' answers to a course's puzzles.
type Grader struct {
	Worker Worker
	// Seed chooses the unseen inputs, which are the same for every learner.
	Seed uint64
	// AtOnce is how many answers are judged at the same time.
	AtOnce int

	puzzles   []course.Place
	standards []course.Standard
}

// Result is one learner's row.
type Result struct {
	File     string
	Unusable error // the file holds no answers to this course
	verdicts []*course.Verdict
}

// Prepare works out the course's budgets. An error is a fault of the lessons.
func (g *Grader) Prepare(ctx context.Context, session *repl.Session, graded *course.Course) error {
	g.puzzles = graded.Puzzles()
	if g.puzzles == nil {
		return fault.New("%s has no puzzle", graded.Path)
	}
	for _, at := range g.puzzles {
		if puzzle := at.Page().Puzzle; puzzle.Withheld {
			return at.Lesson.ErrorAt(puzzle.Line, "this is a handout, without its judges").
				WithFix("grade with your own copy")
		}
		standard, err := session.Standard(ctx, at)
		if err != nil {
			return err
		}
		g.standards = append(g.standards, standard)
	}
	return nil
}

// Grade judges the answers in each file. Answers that are the same are judged once.
func (g *Grader) Grade(ctx context.Context, paths []string) []Result {
	results, known := make([]Result, len(paths)), map[string]*course.Verdict{}
	turns := make(chan struct{}, max(g.AtOnce, 1))
	var judging sync.WaitGroup
	for i, path := range paths {
		answers, err := g.answersIn(path)
		results[i] = Result{File: path, Unusable: err}
		for _, at := range g.puzzles {
			name := at.Page().Puzzle.Name
			identity := fmt.Sprintf("%s %q", name, answers[name])
			if known[identity] == nil {
				verdict := &course.Verdict{Wrong: "no answer"}
				known[identity] = verdict
				if len(answers[name]) > 0 {
					trial := repl.NewTrial(at, repl.CellsOf(answers[name]))
					trial.Seed = g.Seed
					turns <- struct{}{}
					judging.Go(func() {
						*verdict = g.Worker.Judge(ctx, trial)
						<-turns
					})
				}
			}
			results[i].verdicts = append(results[i].verdicts, known[identity])
		}
	}
	judging.Wait()
	return results
}

func (g *Grader) answersIn(path string) (map[string][]string, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSubmission) {
		return nil, fault.New("it is not a file from :t submit, which is a regular file of at most %d MiB",
			maxSubmission>>20)
	}
	content, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	submission, err := course.ParseSubmission(content)
	if err != nil {
		return nil, err
	}
	for _, at := range g.puzzles {
		if submission.Answers[at.Page().Puzzle.Name] != nil {
			return submission.Answers, nil
		}
	}
	if len(submission.Answers) > 0 && submission.Course != g.puzzles[0].Lesson.Course.Title {
		return nil, fault.New("its answers are to another course, %.60q", submission.Course)
	}
	return nil, nil
}

// WriteCSV writes a row for each learner, with some columns for each puzzle.
func (g *Grader) WriteCSV(w io.Writer, results []Result) error {
	header := []string{"learner", "solved"}
	for _, at := range g.puzzles {
		for _, column := range []string{"right", "solved", "cycles", "bytes", "exchange", "note"} {
			header = append(header, at.Page().Puzzle.Name+" "+column)
		}
	}
	rows := [][]string{header}
	for _, result := range results {
		rows = append(rows, g.row(result))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (g *Grader) row(result Result) []string {
	var columns []string
	solved := 0
	for i, verdict := range result.verdicts {
		note := g.standards[i].Objection(*verdict)
		if note == "" {
			solved++
		}
		columns = append(columns, oneIf(verdict.Wrong == ""), oneIf(note == ""))
		for _, measure := range []string{"cycles", "bytes", "exchange"} {
			score := "" // a wrong answer's would look like a good one
			if verdict.Wrong == "" && verdict.Score != nil {
				score = strconv.Itoa(verdict.Score[measure])
			}
			columns = append(columns, score)
		}
		if result.Unusable != nil {
			note = repl.Headline(result.Unusable)
		}
		columns = append(columns, asText(note))
	}
	return append([]string{asText(result.File), strconv.Itoa(solved)}, columns...)
}

func oneIf(holds bool) string {
	if holds {
		return "1"
	}
	return "0"
}

// asText makes words that came from a learner safe for a terminal and a spreadsheet.
func asText(words string) string {
	const longest = 300
	return files.EscapeFormulas([]string{text.OneLine(fmt.Sprintf("%.*s", longest, words))})[0]
}
