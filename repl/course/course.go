// Package course is the part of the tutorial that needs no session: lessons and their puzzles, the learner's stored
// progress, and answers to hand in.
//
// A Course is a folder of Markdown files, or one file, and docs/teaching.md gives their format. A Place is a page of
// it, a Store keeps Progress, and a Standard is a puzzle's budgets. Start at Open.
package course

import (
	_ "embed"
	"strings"
	"unicode"

	"frepl/internal/fault"
)

// Kit is the JavaScript that every judge can call.
//
//go:embed kit.js
var Kit string

// Template is a working lesson to start from.
//
//go:embed template.md
var Template string

// Course is lessons in order.
type Course struct {
	Title        string
	Introduction string // Markdown
	Path         string // as the user gave it; empty for the built-in course
	Lessons      []*Lesson
}

// Lesson is one file.
type Lesson struct {
	Course *Course
	Number int    // from 1
	Name   string // "layouts", from the file's name
	File   string // its path, for messages
	Source string // with Unix line ends
	Title  string
	Pages  []Page
}

// Lines is a run of a file's lines, counted from 1. It is empty if Last is before First.
type Lines struct{ First, Last int }

// Page is one idea, or one puzzle.
type Page struct {
	Title string
	Line  int
	// Flags choose the machine. Earlier is the cells that the page starts with, if it GoesOn from the one before.
	Flags     []string
	FlagsLine int
	GoesOn    bool
	Earlier   []string
	Blocks    []Block
	Cells     []string // Earlier, and what the page's own inputs make of them
	Puzzle    *Puzzle  // or nil
}

// Block is a paragraph of Markdown, or else one input for the prompt.
type Block struct {
	Prose, Input string
	Line         int
	// Output is where a transcript records what the input shows. Fails says that this is an error, shown on purpose.
	Output Lines
	Fails  bool
}

// Puzzle asks for a change to its page's cells.
type Puzzle struct {
	Name    string
	Line    int // of the comment that names it
	Budgets []Budget
	Hints   [][]Block
	// Judge is JavaScript that starts at JudgeLine. It is empty if it was Withheld from a handout.
	Judge     string
	JudgeLine int
	Withheld  bool
	// Solution's inputs turn the page's cells into those of Answer, the best known. A handout has neither.
	Solution []Block
	Answer   []string
	// Where the parts are that a handout leaves out, and that an update rewrites.
	JudgeLines, SolutionLines, BudgetLines Lines
}

// Budget bounds one measure: "bytes", "exchange" or "cycles".
type Budget struct {
	Measure string
	Rule    Rule
	Amount  int
}

// Rule says what a budget's Amount means.
type Rule int

// The rules.
const (
	OverSolution Rule = iota // an answer may be worse than the solution by this percentage
	AtMost                   // an answer may take this much
	Fit                      // an answer must fit a tile
)

// Puzzles is the pages that have one.
func (c *Course) Puzzles() (places []Place) {
	for _, lesson := range c.Lessons {
		for i, page := range lesson.Pages {
			if page.Puzzle != nil {
				places = append(places, Place{lesson, i})
			}
		}
	}
	return places
}

// ErrorAt is an error at a line of the lesson's file.
func (l *Lesson) ErrorAt(line int, format string, args ...any) *fault.Error {
	err := fault.New(format, args...)
	err.At = fault.Source{File: l.File, Line: line, Column: 1}
	return err
}

// Text is some lines of the lesson's file, each with its line end.
func (l *Lesson) Text(lines Lines) string {
	all := strings.SplitAfter(l.Source, "\n")
	if lines.First < 1 || lines.Last < lines.First {
		return ""
	}
	return strings.Join(all[lines.First-1:lines.Last], "")
}

// Key names a page in a way that outlasts a change in the pages' order.
func (p Page) Key() string {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(p.Title), isGap), "-")
}

// Inputs is the code among blocks.
func Inputs(blocks []Block) (inputs []string) {
	for _, block := range blocks {
		if block.Input != "" {
			inputs = append(inputs, block.Input)
		}
	}
	return inputs
}
