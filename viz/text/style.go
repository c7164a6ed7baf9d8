package text

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Color is an index into the terminal's 256 colours. Zero leaves the colour as it is.
type Color uint8

// The terminal is never asked for its background, so these are mid-tones, which read on light and on dark.
const (
	Black   Color = 16
	White   Color = 231
	Grey    Color = 244
	Blue    Color = 32
	Teal    Color = 36
	Green   Color = 35
	Amber   Color = 172
	Red     Color = 160
	Magenta Color = 163
	Violet  Color = 98
)

// These colours follow the user's terminal theme, as Node's values and a compiler's errors do.
const (
	ThemeRed    Color = 1
	ThemeGreen  Color = 2
	ThemeYellow Color = 3
	ThemeCyan   Color = 6
)

// Style is how text is drawn.
type Style struct {
	Color, Background Color
	Bold              bool
	NoBreak           bool // Wrap keeps the text on one row if it can, so that code can be copied
}

// The styles that have a meaning everywhere.
var (
	Normal  = Style{}
	Strong  = Style{Bold: true}
	Dim     = Style{Color: Grey}
	Accent  = Style{Color: Blue}
	Good    = Style{Color: Green}
	Caution = Style{Color: Amber}
	Warning = Style{Color: 166}
	Bad     = Style{Color: 197, Bold: true}
	Alarm   = Style{Color: White, Background: Red, Bold: true}
)

// Line is text in this style, escaped so that it stays on one row.
func (s Style) Line(text string) Line { return s.verbatim(OneLine(text)) }

// Linef is Line for formatted text.
func (s Style) Linef(format string, args ...any) Line { return s.Line(fmt.Sprintf(format, args...)) }

// Repeat draws a glyph n times. It is for our own glyphs, which are all one column wide.
func (s Style) Repeat(glyph string, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{Text: strings.Repeat(glyph, n), Width: n, Style: s}}
}

// Glyph is one of our own glyphs, once.
func (s Style) Glyph(glyph string) Span { return Span{Text: glyph, Width: 1, Style: s} }

// Wrap is text in this style, broken between words into rows of at most width.
func (s Style) Wrap(text string, width int) []Line { return Wrap(s.Line(text), width) }

// Page is text in this style, escaped, with a row for each of its lines.
func (s Style) Page(text string) Page { return s.rows(Escape(text)) }

// Paint is text in this style as a terminal takes it, for the prompt and other text that is part of no page.
func (s Style) Paint(text string, color bool) string { return s.Line(text).Render(color) }

// Verbatim is what a user's program prints, which may hold escape codes of its own. A terminal gets it unchanged.
func Verbatim(text string) Page { return Normal.rows(text) }

func (s Style) rows(text string) (page Page) {
	for row := range strings.SplitSeq(text, "\n") {
		page = append(page, Row{Line: s.verbatim(row)})
	}
	return page
}

func (s Style) verbatim(text string) Line {
	if text == "" {
		return nil
	}
	return Line{{Text: text, Width: ansi.StringWidth(text), Style: s}}
}
