// Package text is styled text as plain data. All that frepl shows is built as a Page, which the terminal, HTML and
// Jupyter each draw in their own way.
//
// A Span is text in one Style, a Line is spans side by side, and a Page is rows of lines. A Builder fits a page to a
// screen. Text enters through a Style's methods, which escape control characters, so a user's names stay text and
// widths are always known. Start at Style and Builder.
package text

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Span is some text in one style.
type Span struct {
	Text  string
	Width int // in columns
	Style Style
}

// Line is one row's text, or a part of it.
type Line []Span

// Spaces is n spaces, or nothing if n is not positive.
func Spaces(n int) Line { return Normal.Repeat(" ", n) }

// Join puts lines side by side.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Width is the number of columns that the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += span.Width
	}
	return width
}

// String is the line without its styles.
func (l Line) String() string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.Text)
	}
	return out.String()
}

// PadRight adds spaces after the line, up to width.
func (l Line) PadRight(width int) Line { return Join(l, Spaces(width-l.Width())) }

// PadLeft adds spaces before the line, up to width.
func (l Line) PadLeft(width int) Line { return Join(Spaces(width-l.Width()), l) }

// Cut shortens a line to width, and ends it with an ellipsis if anything is lost.
func (l Line) Cut(width int) Line {
	if l.Width() <= width {
		return l
	}
	var kept Line
	for _, span := range l {
		if span.Width >= width {
			start := span.Style.Line(ansi.Truncate(span.Text, width-1, ""))
			return Join(kept, start, span.Style.Repeat("…", min(width, 1)))
		}
		kept = append(kept, span)
		width -= span.Width
	}
	return kept
}

// CutStart shortens a path from the front, because its end says the most.
func CutStart(path string, width int) string {
	path = OneLine(path)
	if excess := ansi.StringWidth(path) - width; excess > 0 {
		return ansi.TruncateLeft(path, excess+1, "…")
	}
	return path
}

// CutPath shortens a line to width by cutting the start of its widest span.
func (l Line) CutPath(width int) Line {
	excess := l.Width() - width
	if excess <= 0 {
		return l
	}
	widest := slices.MaxFunc(l, func(a, b Span) int { return a.Width - b.Width })
	at := slices.Index(l, widest)
	shorter := widest.Style.Line(CutStart(widest.Text, max(widest.Width-excess, 2)))
	return Join(l[:at], shorter, l[at+1:])
}

// Trimmed drops the padding at the end of a line. Spaces with a background can be seen, so they stay.
func (l Line) Trimmed() Line {
	for len(l) > 0 {
		last := l[len(l)-1]
		if last.Style.Background != 0 || strings.TrimLeft(last.Text, " ") != "" {
			break
		}
		l = l[:len(l)-1]
	}
	return l
}

// Place adds a label at a column, unless it would touch the text before it or pass width.
func (l Line) Place(column int, label Line, width int) Line {
	used := l.Width()
	touches := used > 0 && column <= used
	if column < 0 || touches || column+label.Width() > width {
		return l
	}
	return Join(l, Spaces(column-used), label)
}

// merged joins neighbouring spans of one style. A map of tiles is built a cell at a time, but has few styles.
func (l Line) merged() Line {
	var out Line
	for len(l) > 0 {
		count := 1
		for count < len(l) && l[count].Style == l[0].Style {
			count++
		}
		run := l[:count]
		out = append(out, Span{Text: run.String(), Width: run.Width(), Style: run[0].Style})
		l = l[count:]
	}
	return out
}
