package editor

import (
	"strings"

	"frepl/repl/syntax"
)

// Step is one level of indentation.
const Step = "  "

func indentationOf(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

// InIndentation reports whether only spaces stand before the cursor on its line.
func (e *Editor) InIndentation() bool { return strings.TrimSpace(e.startOfLine()) == "" }

// NewLine breaks the line, and indents the new one: a step further than the line of a bracket that is open.
func (e *Editor) NewLine() {
	opened, inText := syntax.OpenLine(e.before)
	if inText {
		e.Insert("\n")
		return
	}
	line := e.startOfLine()
	indentation := indentationOf(line)
	// Between the same brackets, the user's own indentation goes on.
	if openedEarlier, _ := syntax.OpenLine(strings.TrimSuffix(e.before, line)); opened != openedEarlier {
		indentation = ""
		if opened >= 0 {
			indentation = indentationOf(e.before[opened:]) + Step
		}
	}
	e.Set(strings.TrimRight(e.before, " \t")+"\n"+indentation, strings.TrimLeft(e.after, " \t"))
	if e.after != "" && isCloser(e.after[:1]) {
		e.alignWithOpener()
	}
}

// Type inserts a character. A closing bracket that starts a line goes under the line that opened it.
func (e *Editor) Type(character string) {
	if isCloser(character) && e.InIndentation() {
		e.alignWithOpener()
	}
	e.Insert(character)
}

func isCloser(character string) bool { return character == "}" || character == "]" || character == ")" }

func (e *Editor) alignWithOpener() {
	if opened, inText := syntax.OpenLine(e.before); opened >= 0 && !inText {
		e.Set(strings.TrimSuffix(e.before, e.startOfLine())+indentationOf(e.before[opened:]), e.after)
	}
}

// Backspace deletes the character before the cursor, or a step of indentation.
func (e *Editor) Backspace() {
	if e.InIndentation() && strings.HasSuffix(e.before, Step) && len(e.startOfLine())%len(Step) == 0 {
		e.Set(strings.TrimSuffix(e.before, Step), e.after)
	} else {
		e.Delete(Left)
	}
}

// Unindent takes a step of indentation from the cursor's line.
func (e *Editor) Unindent() {
	text, start := e.Text(), len(e.before)-len(e.startOfLine())
	removed := min(len(indentationOf(text[start:])), len(Step))
	text, cursor := text[:start]+text[start+removed:], max(len(e.before)-removed, start)
	e.Set(text[:cursor], text[cursor:])
}
