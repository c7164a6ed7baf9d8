package syntax

import (
	"strings"

	"frepl/viz/text"
)

// Paint colours code. A tab becomes spaces.
func Paint(code string) text.Page {
	styles := [Punctuation + 1]text.Style{
		Comment: text.Dim, Keyword: {Color: 134}, Number: text.Accent, Text: text.Good,
	}
	var l Lexer
	tokens := []text.Page{text.Normal.Page("")}
	l.Scan(tidy(code), func(kind Kind, token string) { tokens = append(tokens, styles[kind].Page(token)) })
	return text.Concat(tokens...)
}

// PaintInput is Paint for what is typed at the prompt. A command's name is bold, and its argument is left alone
// unless it is code.
func PaintInput(input string) text.Page {
	if !strings.HasPrefix(input, ":") {
		return Paint(input)
	}
	name := strings.Fields(input)[0]
	if name == ":time" || name == ":edit" && !strings.HasPrefix(input, ":edit n") {
		return text.Concat(text.Strong.Page(name), Paint(input[len(name):]))
	}
	return text.Concat(text.Strong.Page(name), text.Normal.Page(tidy(input[len(name):])))
}

// Continuation is what stands before the later lines of an input, whose first has label.
func Continuation(label string) text.Line { return text.Dim.Linef("%*s", len(label), "... ") }

// Entered is an input as the prompt shows it, behind its label.
func Entered(label, input string) text.Page {
	return PaintInput(input).Prefixed(text.Strong.Line(label), Continuation(label))
}

func tidy(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "\r\n", "\n"), "\t", "    ")
}
