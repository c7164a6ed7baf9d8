package repl

import (
	"fmt"
	"html"
	"strings"

	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz/markdown"
	"frepl/viz/text"
)

const (
	pageStart = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	pageFlags = "</h1>\n<p><code>frepl "
	// The policy keeps an image in a note from making the reader's browser call its host.
	pageHead = pageStart + `<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data: file: 'self'">
<title>%[1]s</title>
<style>
:root { color-scheme: light dark; background: light-dark(#fff, #14171c) }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
section { display: grid; grid-template-columns: 3.5rem minmax(0, 1fr); gap: .3rem; margin: 1rem 0 }
section > div { grid-column: 2; overflow-x: auto }
section > div > pre { overflow: visible !important }
section > span, .remark { font-family: monospace; font-size: 13px; color: light-dark(#606a79, #98a2b1) }
.code { border-left: 3px solid #58a; padding-left: .6rem }
.prose > :first-child { margin-top: 0 }
.prose > :last-child { margin-bottom: 0 }
table { border-collapse: collapse }
td, th { border: 1px solid #8886; padding: .2rem .6rem }
</style>
<h1>%[1]s` + pageFlags + `%[2]s</code></p>
`
)

// isExportedPage recognises a page that :export wrote, in this release or an earlier one.
func isExportedPage(page string) bool {
	return strings.HasPrefix(page, pageStart) && strings.Contains(page, pageFlags)
}

// webPage is the entries, what they showed, and the closing views, as one self-contained page.
func webPage(title string, flags []string, entries, closing []notebook.Cell) string {
	var page strings.Builder
	fmt.Fprintf(&page, pageHead, html.EscapeString(title), html.EscapeString(strings.Join(flags, " ")))
	for i, label := range labels(entries) {
		page.WriteString(section(label, entries[i]))
	}
	page.WriteString("<h2>The graph at the end</h2>\n")
	for _, view := range closing {
		page.WriteString(section("", view))
	}
	return page.String()
}

func section(label string, entry notebook.Cell) string {
	if strings.TrimSpace(entry.Text) == "" {
		return ""
	}
	content := "<span></span>"
	add := func(class, part string) {
		content += `<div class="` + class + `"`
		if strings.Contains(part, "<pre") || strings.Contains(part, "<table") {
			content += ` tabindex="0"` // it may be wider than the window, and keys scroll only what has the focus
		}
		content += ">" + part + "</div>"
	}
	if isCode(entry) {
		content = "<span>[" + label + "]</span>"
	}
	if entry.Title != "" {
		add("remark", html.EscapeString(entry.Title))
	}
	switch entry.Kind {
	case notebook.Markdown:
		add("prose", markdown.HTML(entry.Text))
	case notebook.Raw:
		add("prose", text.Normal.Page(entry.Text).HTML())
	default:
		add("code", syntax.Paint(entry.Text).ThemedHTML())
	}
	if isOutdated(entry) {
		add("remark", "This output is from before a change to the cells above, their files or the machine.")
	}
	if entry.Output != nil {
		add("output", pageOf(entry.Output).ThemedHTML())
	}
	return "<section>" + content + "</section>\n"
}
