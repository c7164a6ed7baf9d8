package text

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/muesli/termenv"
)

const preStyle = "font-family:'DejaVu Sans Mono',Menlo,Consolas,monospace;font-size:13px;line-height:1.14;" +
	"margin:0;white-space:pre;overflow-x:auto"

var (
	// A user's program may print colour codes, which mean nothing in a browser.
	colorCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// Monospaced fonts often lack Braille, and the substitute is wider.
	braille = regexp.MustCompile(`\p{Braille}`)
)

// HTML is the page as a <pre> that needs no style sheet. It takes the surrounding text and background colours.
func (p Page) HTML() string {
	var out strings.Builder
	out.WriteString(`<pre style="` + preStyle + `">`)
	for _, row := range p {
		for _, span := range row.Line.merged() {
			out.WriteString(span.html())
		}
		out.WriteByte('\n')
	}
	out.WriteString("</pre>\n")
	return out.String()
}

func (s Span) html() string {
	content := html.EscapeString(Escape(colorCode.ReplaceAllString(s.Text, "")))
	content = braille.ReplaceAllString(content, `<span style="display:inline-block;width:1ch">$0</span>`)
	if css := s.Style.css(); css != "" {
		return `<span style="` + css + `">` + content + "</span>"
	}
	return content
}

func (s Style) css() string {
	var css string
	// A theme's colours are not known outside its terminal.
	if s.Color >= Black {
		css += fmt.Sprintf("color:%s;", termenv.ANSI256Color(s.Color))
	}
	if s.Background != 0 {
		css += fmt.Sprintf("background:%s;", termenv.ANSI256Color(s.Background))
	}
	if s.Bold {
		css += "font-weight:bold;"
	}
	return css
}
