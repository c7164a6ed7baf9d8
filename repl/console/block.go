package console

import (
	"fmt"
	"strings"

	"frepl/repl/editor"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

const (
	eraseBelow  = "\r\x1b[J"
	eraseScreen = "\x1b[H\x1b[2J"
)

var (
	moves = map[string]editor.Motion{
		"left": editor.Left, "right": editor.Right, "word left": editor.WordLeft, "word right": editor.WordRight,
		"home": editor.LineStart, "end": editor.LineEnd, "start of cell": editor.Start, "end of cell": editor.End,
	}
	kills = map[string]editor.Motion{
		"kill word left": editor.WordLeft, "kill word right": editor.WordRight, "ctrl-u": editor.LineStart,
	}
)

// edit applies a key that changes only the draft.
func (p *prompt) edit(pressed key) {
	switch name := pressed.name; {
	case moves[name] != nil:
		p.draft.Move(moves[name])
	case kills[name] != nil:
		p.draft.Kill(kills[name])
	case name == "":
		p.draft.Type(pressed.text)
	case name == "paste":
		p.draft.Insert(pressed.text)
	case name == "backspace":
		p.draft.Backspace()
	case name == "delete", name == "ctrl-d":
		p.draft.Delete(editor.Right)
	case name == "ctrl-k":
		p.draft.KillLine()
	case name == "ctrl-y":
		p.draft.Yank()
	case name == "ctrl-o":
		p.draft.NewLine()
	case name == "enter" && p.startsIndented():
		p.draft.Insert("\n")
	case name == "enter":
		p.draft.NewLine()
	}
}

// startsIndented reports whether the next line has already come, with spaces of its own. It has if text was pasted into
// a terminal that does not mark pastes.
func (p *prompt) startsIndented() bool {
	next, _ := p.keys.Peek(min(p.keys.Buffered(), 1))
	return string(next) == " " || string(next) == "\t"
}

// drawBlock shows the draft, and any rows below it, in place of what it showed before.
func (p *prompt) drawBlock(below ...text.Line) {
	width, height := size(p.screen)
	view := p.draft.View(p.label, width, height-1-len(below))
	// Each row is drawn over the old one. Erasing them all first would flicker.
	var rows []string
	for _, row := range append(view.Rows, below...) {
		rows = append(rows, "\r"+row.Cut(width-1).Render(p.color)+"\x1b[K")
	}
	toCursor := up(len(rows)-1-view.Row) + fmt.Sprintf("\x1b[%dG", view.Column+1)
	fmt.Fprint(p.screen, up(p.blockCursorRow)+strings.Join(rows, "\n")+"\x1b[J"+toCursor)
	p.blockCursorRow = view.Row
}

// eraseBlock leaves the cursor where the prompt starts.
func (p *prompt) eraseBlock() {
	fmt.Fprint(p.screen, up(p.blockCursorRow)+eraseBelow)
	p.blockCursorRow = 0
}

func up(rows int) string {
	if rows <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dA", rows)
}

// leave prints the draft for good, with an ending such as "^C". Of a very long one it prints only the start.
func (p *prompt) leave(ending string) {
	p.eraseBlock()
	page := syntax.Entered(p.label, strings.TrimRight(p.draft.Text(), " \n")+ending)
	if _, height := size(p.screen); len(page) > 2*height {
		const shown = 3
		rest := text.Join(syntax.Continuation(p.label), text.Dim.Linef("… %d more lines%s", len(page)-shown, ending))
		page = append(page[:shown], text.Row{Line: rest})
	}
	fmt.Fprint(p.screen, page.Render(p.color))
}
