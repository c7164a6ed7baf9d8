// Package editor edits a cell of several lines in place.
//
// It knows no terminal. An Editor is text and a cursor; package console turns keys into its methods, and draws its
// View. Start at Editor. indent.go follows the brackets, and view.go fits the text to a screen.
package editor

import (
	"strings"
	"unicode/utf8"

	"frepl/repl/syntax"
)

// Editor is the text on the two sides of a cursor. The zero value is empty.
type Editor struct {
	before, after string
	killed        string // for Yank
	// Moving up or down through a short line keeps the column, for as long as the cursor is where that left it.
	wantedColumn, wantedAt int
	top                    int // the first row that View showed
}

// Set replaces the text, and puts the cursor between its two parts.
func (e *Editor) Set(before, after string) { e.before, e.after, e.wantedAt = before, after, -1 }

// Text is all of the text.
func (e *Editor) Text() string { return e.before + e.after }

// Before is the text up to the cursor.
func (e *Editor) Before() string { return e.before }

// After is the text from the cursor on.
func (e *Editor) After() string { return e.after }

// OnLastLine reports whether only blank lines follow the cursor's.
func (e *Editor) OnLastLine() bool { return strings.TrimSpace(e.after[len(e.restOfLine()):]) == "" }

func (e *Editor) startOfLine() string { return e.before[strings.LastIndex(e.before, "\n")+1:] }

func (e *Editor) restOfLine() string {
	rest, _, _ := strings.Cut(e.after, "\n")
	return rest
}

// Insert adds text as it is.
func (e *Editor) Insert(text string) { e.Set(e.before+text, e.after) }

// A Motion gives how many bytes from the cursor some place is. It is negative for a place before the cursor.
type Motion func(*Editor) int

// Left is the character before the cursor.
func Left(e *Editor) int {
	_, size := utf8.DecodeLastRuneInString(e.before)
	return -size
}

// Right is the character after the cursor.
func Right(e *Editor) int {
	_, size := utf8.DecodeRuneInString(e.after)
	return size
}

func notInName(r rune) bool { return !syntax.InName(r) }

// WordLeft is the start of the word before the cursor.
func WordLeft(e *Editor) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.before, notInName), syntax.InName)) - len(e.before)
}

// WordRight is the end of the word after the cursor.
func WordRight(e *Editor) int {
	return len(e.after) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.after, notInName), syntax.InName))
}

// LineStart is the start of the cursor's line.
func LineStart(e *Editor) int { return -len(e.startOfLine()) }

// LineEnd is the end of the cursor's line.
func LineEnd(e *Editor) int { return len(e.restOfLine()) }

// Start is the start of the text.
func Start(e *Editor) int { return -len(e.before) }

// End is the end of the text.
func End(e *Editor) int { return len(e.after) }

// Move moves the cursor.
func (e *Editor) Move(to Motion) {
	text, at := e.Text(), len(e.before)+to(e)
	e.Set(text[:at], text[at:])
}

// Delete removes the text between the cursor and a place, and returns it.
func (e *Editor) Delete(to Motion) (deleted string) {
	text, at := e.Text(), len(e.before)+to(e)
	from, end := min(at, len(e.before)), max(at, len(e.before))
	e.Set(text[:from], text[end:])
	return text[from:end]
}

// Kill is Delete, and keeps the text for Yank.
func (e *Editor) Kill(to Motion) {
	if deleted := e.Delete(to); deleted != "" {
		e.killed = deleted
	}
}

// KillLine kills the rest of the line, or at its end joins the next.
func (e *Editor) KillLine() {
	if e.restOfLine() == "" {
		e.Delete(Right)
	} else {
		e.Kill(LineEnd)
	}
}

// Yank inserts what was killed last.
func (e *Editor) Yank() { e.Insert(e.killed) }

// Up moves to the line above, and reports whether there is one.
func (e *Editor) Up() bool {
	if !strings.Contains(e.before, "\n") {
		return false
	}
	e.changeLine(LineStart, Left, LineStart)
	return true
}

// Down moves to the line below, and reports whether there is one.
func (e *Editor) Down() bool {
	if !strings.Contains(e.after, "\n") {
		return false
	}
	e.changeLine(LineEnd, Right)
	return true
}

// changeLine takes the motions that lead to the start of another line.
func (e *Editor) changeLine(motions ...Motion) {
	column := e.wantedColumn
	if e.wantedAt != len(e.before) {
		column = utf8.RuneCountInString(e.startOfLine())
	}
	for _, motion := range motions {
		e.Move(motion)
	}
	line := []rune(e.restOfLine())
	e.Move(func(*Editor) int { return min(len(string(line[:min(column, len(line))])), len(e.restOfLine())) })
	e.wantedColumn, e.wantedAt = column, len(e.before)
}
