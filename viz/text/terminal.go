package text

import (
	"io"
	"strconv"
	"strings"
)

// PageWriter is a destination that draws pages in its own way, or keeps them, as well as taking plain text.
type PageWriter interface {
	io.Writer
	WritePage(Page)
}

// Print hands the page to w if w is a PageWriter, and otherwise writes it as a terminal takes it.
func (p Page) Print(w io.Writer, color bool) {
	if pages, ok := w.(PageWriter); ok {
		pages.WritePage(p)
	} else {
		_, _ = io.WriteString(w, p.Render(color)) // there is nowhere to report that the screen has gone
	}
}

// Render is the page as a terminal takes it, with a newline after each row.
func (p Page) Render(color bool) string {
	var out strings.Builder
	for _, row := range p {
		out.WriteString(row.Line.Render(color))
		out.WriteByte('\n')
	}
	return out.String()
}

// Render is the line as a terminal takes it.
func (l Line) Render(color bool) string {
	if !color {
		return l.String()
	}
	var out strings.Builder
	for _, span := range l.merged() {
		if codes := span.Style.codes(); codes != "" {
			out.WriteString("\x1b[" + codes + "m" + span.Text + "\x1b[0m")
		} else {
			out.WriteString(span.Text)
		}
	}
	return out.String()
}

// codes is the parameters of the escape sequence that selects the style.
func (s Style) codes() string {
	const foreground, background = 30, 40
	var codes []string
	if s.Bold {
		codes = append(codes, "1")
	}
	if s.Color != 0 {
		codes = append(codes, s.Color.code(foreground))
	}
	if s.Background != 0 {
		codes = append(codes, s.Background.code(background))
	}
	return strings.Join(codes, ";")
}

func (c Color) code(base int) string {
	if c < 8 {
		return strconv.Itoa(base + int(c))
	}
	return strconv.Itoa(base+8) + ";5;" + strconv.Itoa(int(c))
}
