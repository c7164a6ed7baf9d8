package repl

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/repl/course"
	"frepl/repl/notebook"
)

// Trial is one answer to one puzzle, with all that judging it takes. It can be sent to another process as JSON.
type Trial struct {
	Flags []string // the puzzle's machine
	Judge string
	File  string // and Line place the judge
	Line  int
	Cells []notebook.Cell
	Seed  uint64 // of the unseen inputs
}

// NewTrial takes its seed from the cells' text. So the inputs are new for every answer, no answer can be written to
// suit its own, and a verdict can be repeated.
func NewTrial(at course.Place, cells []notebook.Cell) Trial {
	page := at.Page()
	hash := sha256.New()
	for _, cell := range cells {
		fmt.Fprintf(hash, "%q", cell.Text)
	}
	return Trial{
		Flags: page.Flags, Judge: page.Puzzle.Judge, File: at.Lesson.File, Line: page.Puzzle.JudgeLine,
		Cells: cells, Seed: binary.LittleEndian.Uint64(hash.Sum(nil)),
	}
}

// CellsOf makes a cell of each text.
func CellsOf(texts []string) (cells []notebook.Cell) {
	for _, text := range texts {
		cells = append(cells, notebook.Cell{Text: text})
	}
	return cells
}

// Judge runs an answer afresh, and then its judge. The session lends only its limits on the host, and does not change.
// An error is an interruption, or a fault of the judge's.
func (s *Session) Judge(ctx context.Context, trial Trial) (course.Verdict, error) {
	chosen, err := s.lessonSettings(trial.Flags)
	if err != nil {
		return course.Verdict{}, err
	}
	chosen.judged = true
	return s.judgeOn(ctx, chosen, trial)
}

func (s *Session) judgeOn(ctx context.Context, chosen settings, trial Trial) (course.Verdict, error) {
	claimsMemory := false
	chosen.hooks.Watch = func(call jsbind.Call) func() {
		claimsMemory = claimsMemory || call.Decl.Name == "ipu.WriteUndef"
		return func() {}
	}
	w, err := s.newWorkspace(chosen)
	if err != nil {
		return course.Verdict{}, err
	}
	machine := w.engine.Target()
	for i, cell := range trial.Cells {
		if err := w.rerun(ctx, cell, quietly()); ctx.Err() != nil {
			return course.Verdict{}, context.Cause(ctx)
		} else if err != nil {
			return course.Verdict{Wrong: fmt.Sprintf("cell %d fails: %s", i+1, Headline(err))}, nil
		}
	}
	if w.engine.Target() != machine {
		flags := strings.Join(trial.Flags, " ")
		return course.Verdict{Wrong: "the puzzle is for " + flags +
			", and a cell has changed the machine with fr.reset"}, nil
	}
	// WriteUndef frees memory on the answer's word that the data is not read again. Only a checked run tests that.
	if claimsMemory && !chosen.Checked {
		chosen.Checked = true
		return s.judgeOn(ctx, chosen, trial)
	}
	return w.runJudge(ctx, trial)
}

// runJudge spoils the workspace. The judge gets a runtime of its own, which the answer has had no chance to tamper
// with.
func (w *workspace) runJudge(ctx context.Context, trial Trial) (course.Verdict, error) {
	w.js.Seal()
	w.judge = w.newRuntime(trial.Seed)
	w.judge.Borrow("learnersValue", w.js)
	w.begin(false)
	failure := w.interruptibly(ctx, func() error {
		_, err := w.judge.Run(jsbind.Cell{Name: "[kit]", Text: "(() => {" + course.Kit + "})()"})
		if err == nil {
			_, err = w.judge.Run(jsbind.Cell{Name: trial.File, FirstLine: trial.Line, Text: trial.Judge})
		}
		return err
	})
	if ctx.Err() != nil {
		return course.Verdict{}, context.Cause(ctx)
	}

	var judged struct {
		course.Verdict
		Passes  int
		Running bool
	}
	w.judge.ClearInterrupt()
	w.engine.BeginCell(false)
	state, err := w.judge.Evaluate("JSON.stringify(judged)")
	if err == nil {
		err = json.Unmarshal([]byte(w.judge.Inspect(state)), &judged)
	}
	switch {
	case err != nil:
		return course.Verdict{}, err
	case failure == nil:
		judged.Wrong = "" // the judge may have caught one
	case judged.Running:
		judged.Wrong = "your program stopped when it was run on new inputs: " + Headline(failure)
	case judged.Wrong == "":
		return course.Verdict{}, inJudge(failure, trial)
	}
	if judged.Passes == 0 {
		judged.Score = nil
	}
	return judged.Verdict, nil
}

// inJudge places an error in the lesson's file, if it arose in the kit.
func inJudge(failure error, trial Trial) error {
	placed := asCellError(failure)
	if placed.Fault.At.File != trial.File {
		placed.Fault.At = fault.Source{File: trial.File, Line: trial.Line, Column: 1}
		placed.Line = ""
	}
	return withNote(placed, "the puzzle's judge failed here")
}

// Standard runs a puzzle's solution, if it has one, and gives the budgets that follow from its score.
func (s *Session) Standard(ctx context.Context, at course.Place) (course.Standard, error) {
	page := at.Page()
	w, err := s.pageWorkspace(ctx, at, nil)
	if err != nil {
		return nil, err
	}
	var best course.Verdict
	if puzzle := page.Puzzle; puzzle.Answer != nil && !puzzle.Withheld {
		best, err = s.Judge(ctx, NewTrial(at, CellsOf(puzzle.Answer)))
		if err != nil {
			return nil, err
		}
		if best.Wrong != "" {
			return nil, at.Lesson.ErrorAt(puzzle.SolutionLines.First, "the puzzle's own solution is wrong: %s",
				best.Wrong)
		}
		if best.Score == nil && puzzle.Budgets != nil {
			return nil, at.Lesson.ErrorAt(puzzle.JudgeLine, "the puzzle has a budget, but its judge never calls pass()")
		}
	}
	return course.NewStandard(page.Puzzle.Budgets, best.Score, w.engine.Target().BytesPerTile), nil
}
