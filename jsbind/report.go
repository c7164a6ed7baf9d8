package jsbind

import (
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"frepl/internal/fault"
	"frepl/jsbind/inspect"
	"frepl/viz/text"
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

var (
	errorStyle = text.Style{Color: text.ThemeRed}
	noteStyle  = text.Style{Color: text.ThemeCyan}
	fixStyle   = text.Style{Color: text.ThemeGreen}
)

// Report is Page as a terminal of any width takes it, with no newline at the end.
func (e *Error) Report(color bool) string {
	return strings.TrimSuffix(e.Page(math.MaxInt).Render(color), "\n")
}

// Page is the error as users see it, wrapped to width:
//
//	train.js:12:11: matMul: x is [8, 64] and w is [32, 10], but the inner sizes must be equal
//	  const y = fr.matMul(x, w)
//	            ^~~~~~~~~~~~~~~
//	  note: w was declared at train.js:3
func (e *Error) Page(width int) text.Page {
	f, indent := e.Fault, text.Spaces(2)
	room := max(width-indent.Width(), 20)
	paragraph := func(label text.Line, style text.Style, content string, limit int) text.Page {
		return style.Page(inspect.Shorten(content, limit)).Prefixed(label, nil).Wrapped(room)
	}

	offset := min(max(f.At.Column-1, 0), len(e.Line))
	for offset > 0 && offset < len(e.Line) && !utf8.RuneStart(e.Line[offset]) {
		offset--
	}
	var place text.Line
	if f.At.File != "" && f.At.Column == 0 && e.Line == "" { // a place in an imported model
		place = text.Join(text.Strong.Linef("%s:", inspect.Shorten(f.At.String(), maxNote)), text.Spaces(1))
	} else if f.At.File != "" {
		column := max(f.At.Column, 1) - offset + utf8.RuneCountInString(e.Line[:offset])
		place = text.Join(text.Strong.Linef("%s:%d:%d:", inspect.Shorten(f.At.File, maxNote), f.At.Line, column),
			text.Spaces(1))
	}
	page := paragraph(place, errorStyle, f.Headline(), maxMessage)
	if strings.TrimSpace(e.Line) != "" {
		page = append(page, excerpt(e.Line, offset, min(room, maxExcerpt))...)
	}
	for _, note := range f.Notes[:min(len(f.Notes), maxNotes)] {
		page = append(page, paragraph(text.Join(noteStyle.Line("note:"), text.Spaces(1)), text.Normal, note,
			maxNote)...)
	}
	if f.Fix != "" {
		page = append(page, paragraph(text.Join(fixStyle.Line("fix:"), text.Spaces(1)), text.Normal, f.Fix,
			2*maxNote)...)
	}
	return page.Prefixed(nil, indent)
}

// excerpt is the part of a line around offset that fits in width, and under it a mark for the code that starts there.
func excerpt(line string, offset, width int) text.Page {
	const ellipsis = "..."
	show := func(code string) string { return text.OneLine(strings.ReplaceAll(code, "\t", " ")) }
	before, after := show(strings.TrimLeft(line[:offset], " \t")), show(line[offset:])
	if start := ansi.StringWidth(before); start+ansi.StringWidth(after) > width && start > width/2 {
		before = ansi.TruncateLeft(before, start-width/2, ellipsis)
	}
	column := ansi.StringWidth(before)
	marked := min(ansi.StringWidth(after[:extent(after)]), width-column)
	code := ansi.Truncate(before+after, width, ellipsis)
	mark := errorStyle.Line("^" + strings.Repeat("~", max(marked-1, 0)))
	return text.Lines(text.Normal.Line(code), text.Join(text.Spaces(column), mark))
}

var firstToken = regexp.MustCompile(`^(?:(?:new )?[\pL\d_$.]+|[-+*/%<>=!&|^]+)`)

// extent is the length of the operator, name or call at the start of code.
func extent(code string) int {
	end := len(firstToken.FindString(code))
	if !strings.HasPrefix(code[end:], "(") {
		return end
	}
	for i, depth := end, 0; i < len(code); i++ {
		switch code[i] {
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
