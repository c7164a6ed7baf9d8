// Package markdown draws Markdown as a page of text or as HTML.
//
// It reads CommonMark with GitHub's tables. The prose may be anyone's, so HTML inside it stays text, and a link
// cannot run a script.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"frepl/viz/text"
)

// converter has goldmark's usual parsers, except the two for HTML.
var converter = sync.OnceValue(func() goldmark.Markdown {
	withoutHTML := parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
	return goldmark.New(goldmark.WithParser(withoutHTML), goldmark.WithExtensions(extension.Table))
})

func without(parsers []util.PrioritizedValue, unwanted any) (kept []util.PrioritizedValue) {
	for _, p := range parsers {
		if p.Value != unwanted {
			kept = append(kept, p)
		}
	}
	return kept
}

// HTML is the source as a fragment of a web page.
func HTML(source string) string {
	var out strings.Builder
	_ = converter().Convert([]byte(source), &out) // only the writer can fail, and this one cannot
	return text.Escape(strings.ReplaceAll(out.String(), "\r\n", "\n"))
}
