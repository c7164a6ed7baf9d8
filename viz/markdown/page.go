package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	reader "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"frepl/viz/text"
)

// Widest keeps lines of prose short enough to read on a wide terminal.
const Widest = 96

// Page is the source wrapped to a width. Without colour, code keeps its backticks.
func Page(source string, width int, color bool) text.Page {
	d := drawing{source: []byte(source), color: color}
	document := converter().Parser().Parse(reader.NewReader(d.source))
	return text.Stack(d.blocks(document, min(width, Widest))...)
}

type drawing struct {
	source []byte
	color  bool
}

func (d drawing) blocks(parent ast.Node, width int) (pages []text.Page) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		pages = append(pages, d.block(child, max(width, 10)))
	}
	return pages
}

func (d drawing) block(node ast.Node, width int) text.Page {
	switch node := node.(type) {
	case *ast.Heading:
		return d.inlines(node, text.Strong).Wrapped(width)
	case *ast.List:
		return d.list(node, width)
	case *ast.Blockquote:
		bar := text.Dim.Line("│ ")
		return text.Stack(d.blocks(node, width-bar.Width())...).Prefixed(bar, bar)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		code := strings.ReplaceAll(string(node.Lines().Value(d.source)), "\r\n", "\n")
		return text.Accent.Page(strings.TrimSuffix(code, "\n")).Hanging(text.Spaces(2))
	case *ast.ThematicBreak:
		return text.Lines(text.Dim.Repeat("─", width))
	case *tables.Table:
		return d.table(node, width)
	}
	return d.inlines(node, text.Normal).Wrapped(width)
}

func (d drawing) list(list *ast.List, width int) (page text.Page) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		mark := text.Normal.Line("• ")
		if list.IsOrdered() {
			mark = text.Normal.Linef("%d. ", number)
			number++
		}
		content := slices.Concat(d.blocks(item, width-mark.Width())...)
		page = append(page, content.Hanging(mark)...)
	}
	return page
}

func (d drawing) table(source *tables.Table, width int) text.Page {
	var table text.Table
	for _, alignment := range source.Alignments {
		table.Columns = append(table.Columns, text.Column{Right: alignment == tables.AlignRight, ShrinkTo: 8})
	}
	style := text.Strong // of the header
	for row := source.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []text.Line
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, d.inlines(cell, style)[0].Line)
		}
		table.Add(cells...)
		style = text.Normal
	}
	return table.Layout(width)
}

// inlines is the text inside a node. It has at least one row, and another after each hard line break.
func (d drawing) inlines(parent ast.Node, style text.Style) text.Page {
	parts := []text.Page{style.Page("")}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, d.inline(child, style))
	}
	return text.Concat(parts...)
}

func (d drawing) inline(node ast.Node, style text.Style) text.Page {
	switch node := node.(type) {
	case *ast.Text:
		return style.Page(d.words(node))
	case *ast.CodeSpan:
		return d.code(node)
	case *ast.Emphasis:
		return d.inlines(node, text.Strong)
	case *ast.AutoLink:
		return style.Page(string(node.Label(d.source)))
	case *ast.Link:
		// A link to another file means nothing at the prompt, but a web address can be opened.
		if address := string(node.Destination); strings.Contains(address, "://") {
			return text.Concat(d.inlines(node, style), text.Dim.Page(fmt.Sprintf(" (%s)", address)))
		}
	}
	return d.inlines(node, style)
}

func (d drawing) words(node *ast.Text) string {
	words := util.UnescapePunctuations(node.Value(d.source))
	words = util.ResolveEntityNames(util.ResolveNumericReferences(words))
	switch {
	case node.HardLineBreak():
		return string(words) + "\n"
	case node.SoftLineBreak():
		return string(words) + " "
	}
	return string(words)
}

func (d drawing) code(span *ast.CodeSpan) text.Page {
	var words []string
	for line := span.FirstChild(); line != nil; line = line.NextSibling() {
		words = append(words, strings.Fields(string(line.(*ast.Text).Value(d.source)))...)
	}
	code := strings.Join(words, " ")
	if !d.color {
		code = "`" + code + "`"
	}
	return text.Style{Color: text.Blue, NoBreak: true}.Page(code)
}
