package jsbind

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"frepl/internal/fault"
	"frepl/jsbind/inspect"
)

// Error is why a cell failed.
type Error struct {
	Fault       *fault.Error
	Line        string // the text of the line at Fault.At
	Interrupted bool
}

func (e *Error) Error() string { return e.Fault.Error() }
func (e *Error) Unwrap() error { return e.Fault }

// Bounds on a report, in bytes, but for the notes' count.
const (
	maxMessage = 1500
	maxNote    = 300
	maxNotes   = 8
	maxExcerpt = 120
)

// Report is the error as users see it, with no newline at the end:
//
//	train.js:12:11: matMul: x is [8, 64] and w is [32, 10], but the inner sizes must be equal
//	  const y = fr.matMul(x, w)
//	            ^~~~~~~~~~~~~~~
//	  note: w was declared at train.js:3
func (e *Error) Report(color bool) string {
	paint := func(code, text string) string {
		if !color {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	tidy := func(text string, limit int) string {
		return strings.ReplaceAll(inspect.Shorten(inspect.Harmless(text), limit), "\n", "\n  ")
	}
	const bold, red, green, cyan = "1", "31", "32", "36"

	f := e.Fault
	offset := min(max(f.At.Column-1, 0), len(e.Line))
	for offset > 0 && offset < len(e.Line) && !utf8.RuneStart(e.Line[offset]) {
		offset--
	}
	var out strings.Builder
	if f.At.File != "" {
		column := max(f.At.Column, 1) - offset + utf8.RuneCountInString(e.Line[:offset])
		out.WriteString(paint(bold, fmt.Sprintf("%s:%d:%d:", tidy(f.At.File, maxNote), f.At.Line, column)) + " ")
	}
	out.WriteString(paint(red, tidy(f.Headline(), maxMessage)))
	if strings.TrimSpace(e.Line) != "" {
		text, indent, width := excerpt(e.Line, offset)
		fmt.Fprintf(&out, "\n  %s\n  %s%s", text, strings.Repeat(" ", indent), paint(red, "^"+strings.Repeat("~", max(width-1, 0))))
	}
	for _, note := range f.Notes[:min(len(f.Notes), maxNotes)] {
		fmt.Fprintf(&out, "\n  %s %s", paint(cyan, "note:"), tidy(note, maxNote))
	}
	if f.Fix != "" {
		fmt.Fprintf(&out, "\n  %s %s", paint(green, "fix:"), tidy(f.Fix, 2*maxNote))
	}
	return out.String()
}

// excerpt is the part of a line around offset, with the column and width on screen of what starts there.
func excerpt(line string, offset int) (text string, indent, width int) {
	show := func(s string) string {
		return inspect.Harmless(strings.ReplaceAll(strings.ToValidUTF8(s, ""), "\t", " "))
	}
	before, after := strings.TrimLeft(line[:offset], " \t"), line[offset:]
	if len(before)+len(after) > maxExcerpt && len(before) > maxExcerpt/2 {
		before = "..." + before[len(before)-maxExcerpt/2:]
	}
	ending := ""
	if room := maxExcerpt - len(before); len(after) > room {
		after, ending = after[:room], "..."
	}
	return show(before) + show(after) + ending, ansi.StringWidth(show(before)), ansi.StringWidth(show(after[:extent(after)]))
}

var firstToken = regexp.MustCompile(`^(?:(?:new )?[\pL\d_$.]+|[-+*/%<>=!&|^]+)`)

// extent is the length of the operator, name or call at the start of text.
func extent(text string) int {
	end := len(firstToken.FindString(text))
	if !strings.HasPrefix(text[end:], "(") {
		return end
	}
	for i, depth := end, 0; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return end
}
