package text

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/lucasb-eyer/go-colorful"
	"github.com/muesli/termenv"
)

const preStyle = "font-family:'DejaVu Sans Mono',Menlo,Consolas,monospace;font-size:13px;line-height:1.14;" +
	"margin:0;white-space:pre;overflow-x:auto"

var (
	// A user's program may print colour codes, which mean nothing in a browser.
	colorCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// Monospaced fonts often lack Braille, and the substitute is wider.
	braille = regexp.MustCompile(`\p{Braille}`)
	// Bars and maps keep their colours, so that they match their legends.
	wordy = regexp.MustCompile(`[\pL\pN\pP]`)
)

// HTML is the page as a <pre> that needs no style sheet. It takes the surrounding text and background colours.
func (p Page) HTML() string { return p.html(false) }

// ThemedHTML is HTML for a document that declares "color-scheme: light dark". Coloured words are darkened for the light
// theme, and lightened for the dark one, until they can be read.
func (p Page) ThemedHTML() string { return p.html(true) }

func (p Page) html(themed bool) string {
	var out strings.Builder
	out.WriteString(`<pre style="` + preStyle + `">`)
	for _, row := range p {
		for _, span := range row.Line.merged() {
			out.WriteString(span.html(themed))
		}
		out.WriteByte('\n')
	}
	out.WriteString("</pre>\n")
	return out.String()
}

func (s Span) html(themed bool) string {
	content := html.EscapeString(Escape(colorCode.ReplaceAllString(s.Text, "")))
	content = braille.ReplaceAllString(content, `<span style="display:inline-block;width:1ch">$0</span>`)
	isWords := s.Style.Background == 0 && wordy.MatchString(s.Text)
	if css := s.Style.css(themed && isWords); css != "" {
		return `<span style="` + css + `">` + content + "</span>"
	}
	return content
}

func (s Style) css(themed bool) string {
	var css string
	// A theme's colours are not known outside its terminal.
	if s.Color >= Black {
		css += fmt.Sprintf("color:%s;", termenv.ANSI256Color(s.Color))
		if themed {
			css += fmt.Sprintf("color:light-dark(%s,%s);", s.Color.readableOn(White, Black),
				s.Color.readableOn(darkPage, White))
		}
	}
	if s.Background != 0 {
		css += fmt.Sprintf("background:%s;", termenv.ANSI256Color(s.Background))
	}
	if s.Bold {
		css += "font-weight:bold;"
	}
	return css
}

// darkPage is no darker than any dark theme's background.
const darkPage Color = 234

// readableOn is the colour in CSS, mixed with just enough ink for WCAG's contrast of 4.5 to 1.
func (c Color) readableOn(background, ink Color) string {
	rgb := func(c Color) colorful.Color { return termenv.ConvertToRGB(termenv.ANSI256Color(c)) }
	luminance := func(c colorful.Color) float64 {
		_, y, _ := c.Xyz()
		return y + 0.05
	}
	mixed, behind := rgb(c), luminance(rgb(background))
	for max(luminance(mixed)/behind, behind/luminance(mixed)) < 4.6 { // with a little to spare for rounding
		mixed = mixed.BlendRgb(rgb(ink), 0.05)
	}
	return mixed.Hex()
}
