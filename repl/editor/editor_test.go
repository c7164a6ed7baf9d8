package editor

import (
	"fmt"
	"strings"
	"testing"

	"frepl/viz/text"
)

// at is an editor with its cursor at the "|" in marked.
func at(marked string) *Editor {
	var e Editor
	before, after, _ := strings.Cut(marked, "|")
	e.Set(before, after)
	return &e
}

func TestTypedCodeIsIndented(t *testing.T) {
	const want = "function f(a) {\n  g([1,\n    2], () => {\n      a++\n    })\n  return `x\n}${a}`\n}"
	var e Editor
	for line := range strings.Lines(want) {
		for _, character := range strings.TrimSpace(line) {
			e.Type(string(character))
		}
		if strings.HasSuffix(line, "\n") {
			e.NewLine()
		}
	}
	if e.Text() != want {
		t.Errorf("got:\n%s", e.Text())
	}
}

func TestEdits(t *testing.T) {
	upTwice := func(e *Editor) { e.Up(); e.Up() }
	for _, c := range []struct {
		from string
		edit func(*Editor)
		want string
	}{
		{"é重cd\nx\nabc|d", upTwice, "é重c|d\nx\nabcd"},
		{"abc|d\nx", func(e *Editor) { e.Down(); e.Down() }, "abcd\nx|"},
		{"f({|})", (*Editor).NewLine, "f({\n|})"},
		{"{\n    a|", (*Editor).NewLine, "{\n    a\n    |"},
		{"{\n    |a", (*Editor).Backspace, "{\n  |a"},
		{"a\n|b", (*Editor).Backspace, "a|b"},
		{"{\n    a|b", (*Editor).Unindent, "{\n  a|b"},
		{"a|b\nc", func(e *Editor) { e.KillLine(); e.KillLine(); e.Move(End); e.Yank() }, "acb|"},
		{"fr.ones(|", func(e *Editor) { e.Kill(WordLeft) }, "fr.|"},
		{"|", func(e *Editor) { e.Move(Left); e.Delete(Right); e.Backspace() }, "|"},
	} {
		e := at(c.from)
		c.edit(e)
		if got := e.Before() + "|" + e.After(); got != c.want {
			t.Errorf("%q became %q, want %q", c.from, got, c.want)
		}
	}
}

func TestViewFitsTheScreenAndFollowsTheCursor(t *testing.T) {
	show := func(e *Editor, height int) string {
		view := e.View("[1] ", 10, height)
		return fmt.Sprint(text.Lines(view.Rows...).String(), view.Row, view.Column)
	}
	if got := show(at("ab重c重|d\n\tx"), 9); got != "[1] ab重c\n    重d\n...     x\n1 6" {
		t.Errorf("got:\n%s", got)
	}
	e := at("1\n2\n3\n4\n5|")
	for _, want := range []string{
		"  ↑ 3\n... 4\n... 5\n2 5", "  ↑ 3\n... 4\n... 5\n1 5", "  ↑ 3\n... 4\n... 5\n0 5", "  ↑ 2\n... 3\n  ↓ 4\n0 5",
	} {
		if got := show(e, 3); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
		e.Up()
	}
}
