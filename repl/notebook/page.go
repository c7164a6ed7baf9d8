package notebook

import (
	"fmt"
	"html"
	"io"
	"strings"

	"frepl/repl/syntax"
	"frepl/viz/text"
)

const pageHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[1]s</title>
<style>
:root { color-scheme: light dark }
body { font: 15px system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
section { display: grid; grid-template-columns: 3.5rem minmax(0, 1fr); gap: .3rem; margin: 1rem 0 }
section > div { grid-column: 2; overflow-x: auto }
section > span { font-family: monospace; font-size: 13px; color: #888 }
.code { border-left: 3px solid #58a; padding-left: .6rem }
</style>
<h1>%[1]s</h1>
<p><code>frepl %[2]s</code></p>
`

// WritePage writes the cells, what they showed and the closing views as one self-contained page.
func (b Book) WritePage(w io.Writer, title string, closing []View) error {
	var page strings.Builder
	fmt.Fprintf(&page, pageHead, html.EscapeString(title), html.EscapeString(strings.Join(b.Flags, " ")))
	section := func(label, code string, output text.Page) {
		fmt.Fprintf(&page, `<section><span>%s</span><div class="code">%s</div>`, label, syntax.Paint("", code).HTML())
		if len(output) > 0 {
			fmt.Fprintf(&page, "<div>%s</div>", output.HTML())
		}
		page.WriteString("</section>\n")
	}
	for i, cell := range b.Cells {
		section(fmt.Sprintf("[%d]", i+1), cell.Text, cell.Output)
		for _, view := range cell.Views {
			section("", view.Command, view.Output)
		}
	}
	page.WriteString("<h2>The graph at the end</h2>\n")
	for _, view := range closing {
		section("", view.Command, view.Output)
	}
	_, err := io.WriteString(w, page.String())
	return err
}
