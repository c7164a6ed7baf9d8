package syntax

import (
	"strings"

	"frepl/viz/text"
)

// Paint colours code, which comes after the earlier lines of its cell. A tab becomes spaces.
func Paint(earlier, code string) text.Page {
	styles := [Punctuation + 1]text.Style{Comment: text.Dim, Keyword: {Color: 134}, Number: text.Accent, Text: text.Good}
	var l Lexer
	l.Scan(earlier, func(Kind, string) {})
	tokens := []text.Page{text.Normal.Page("")}
	l.Scan(tidy(code), func(kind Kind, token string) { tokens = append(tokens, styles[kind].Page(token)) })
	return text.Concat(tokens...)
}

// PaintInput is Paint for what is typed at the prompt. A command's name is bold, and its argument is left alone.
func PaintInput(earlier, input string) text.Page {
	if earlier != "" || !strings.HasPrefix(input, ":") {
		return Paint(earlier, input)
	}
	name := strings.Fields(input)[0]
	return text.Concat(text.Strong.Page(name), text.Normal.Page(tidy(input[len(name):])))
}

// Continuation is what stands before the later lines of an input, whose first has label.
func Continuation(label string) text.Line { return text.Dim.Linef("%*s", len(label), "... ") }

// Entered is an input as the prompt shows it, behind its label.
func Entered(label, earlier, input string) text.Page {
	first := text.Strong.Line(label)
	if earlier != "" {
		first = Continuation(label)
	}
	return PaintInput(earlier, input).Prefixed(first, Continuation(label))
}

func tidy(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "\r\n", "\n"), "\t", "    ")
}
