package notebook

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	goldtext "github.com/yuin/goldmark/text"
)

// In a Markdown notebook the blocks fenced as JavaScript or TypeScript are code, and the text between them is prose.
// Prose that would not come back as the same cell stands between two comments, which make it a region.

const regionEnd = "<!-- %% end -->"

// frontMatter counts only at the very start of a file, so the header goes below it.
const frontMatter = `---\n(?:.+\n)+?---\n`

var (
	startsWithFrontMatter = regexp.MustCompile(`^` + frontMatter)
	markdownHeader        = regexp.MustCompile(`^(` + frontMatter + `)?\s*<!-- (frepl notebook .*?) -->\n?`)
	region                = regexp.MustCompile(`(?m)^<!-- %%( .*) -->\n((?s:.*?))\n?^` + regionEnd + `$`)
	closingFence          = regexp.MustCompile("^[ \t]*(```|~~~).*\n?")
	// A cell's own line that looks like a region's comment gets a backslash. So does a line that looks like that.
	likeRegion    = regexp.MustCompile(`(?m)^(\\*<!-- %%)`)
	escapedRegion = regexp.MustCompile(`(?m)^\\(\\*<!-- %%)`)
	backquotes    = regexp.MustCompile("`{3,}")
)

func parseMarkdown(path, text string) (book Book, err error) {
	text = withUnixLineEnds(text)
	line := 1
	skip := func(length int) (skipped string) {
		skipped, text = text[:length], text[length:]
		line += strings.Count(skipped, "\n")
		return skipped
	}
	if match := markdownHeader.FindStringSubmatch(text); match != nil {
		book, err = parseHeader(path, match[2])
		if err != nil {
			return Book{}, err
		}
		skip(len(match[0]))
		text = match[1] + text
		line -= strings.Count(match[1], "\n")
	}
	for text != "" {
		match, before := region.FindStringSubmatch(text), len(text)
		if match != nil {
			before = strings.Index(text, match[0])
		}
		firstLine := line
		book.Cells = append(book.Cells, splitAtFences(skip(before), path, firstLine)...)
		if match != nil {
			cell := parseHeading(match[1])
			cell.Text, cell.File, cell.Line = match[2], path, line+1
			book.Cells = append(book.Cells, cell)
			skip(len(match[0]))
		}
	}
	for i, cell := range book.Cells {
		book.Cells[i].Text = escapedRegion.ReplaceAllString(cell.Text, "$1")
	}
	return book, nil
}

// splitAtFences cuts text, which starts at a line of a file, into prose and code.
func splitAtFences(text, path string, line int) (cells []Cell) {
	done := 0
	addProse := func(end int) {
		if prose := text[done:end]; strings.TrimSpace(prose) != "" {
			cells = append(cells, Cell{Kind: Markdown, Text: strings.Trim(prose, "\n")})
		}
		line += strings.Count(text[done:end], "\n")
	}
	source := []byte(text)
	for _, block := range codeBlocks(source) {
		info := block.Info.Segment
		start := strings.LastIndex(text[:info.Start], "\n") + 1
		addProse(start)

		language, heading, _ := strings.Cut(string(info.Value(source)), " ")
		cell := parseHeading(heading)
		cell.Kind, cell.File, cell.Line = Code, path, line+1
		cell.Text = strings.TrimRight(string(block.Lines().Value(source)), "\n")
		cell.TypeScript = strings.HasPrefix(strings.ToLower(language), "t")
		cells = append(cells, cell)

		done = start
		for range 1 + block.Lines().Len() {
			next, _, _ := strings.Cut(text[done:], "\n")
			done = min(done+len(next)+1, len(text))
		}
		done += len(closingFence.FindString(text[done:]))
		line += strings.Count(text[start:done], "\n")
	}
	addProse(len(text))
	return cells
}

// codeBlocks finds the fenced blocks that run. One inside a quotation is only quoted.
func codeBlocks(source []byte) (blocks []*ast.FencedCodeBlock) {
	document := goldmark.DefaultParser().Parse(goldtext.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it never fails
		if block, fenced := node.(*ast.FencedCodeBlock); fenced && entering {
			language := strings.ToLower(string(block.Language(source)))
			if slices.Contains([]string{"js", "javascript", "ts", "typescript"}, language) {
				blocks = append(blocks, block)
			}
		}
		if node.Kind() == ast.KindBlockquote {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

func (b Book) writeMarkdown(w io.Writer) error {
	var parts []string
	afterProse := false
	for _, cell := range b.Cells {
		cell.Text = likeRegion.ReplaceAllString(cell.Text, `\$1`)
		bare := !afterProse && standsAlone(cell)
		switch {
		case cell.Kind == Code:
			parts = append(parts, fenced(cell))
		case bare:
			parts = append(parts, cell.Text)
		default:
			parts = append(parts, "<!-- %%"+cell.heading()+" -->\n"+cell.Text+"\n"+regionEnd)
		}
		afterProse = bare
	}
	header := "<!-- " + b.header() + " -->"
	text := strings.Join(slices.Concat([]string{header}, parts), "\n\n") + "\n"
	body := strings.Join(parts, "\n\n") + "\n"
	if front := startsWithFrontMatter.FindString(body); front != "" && len(front) <= len(parts[0])+1 {
		text = front + header + "\n" + body[len(front):]
	}
	_, err := io.WriteString(w, text)
	return err
}

// standsAlone reports whether a cell is prose that needs no region: it has no heading, no code, and leaves no block
// open.
func standsAlone(cell Cell) bool {
	if cell.Kind != Markdown || cell.Title != "" || cell.Metadata != nil {
		return false
	}
	again := splitAtFences(cell.Text+"\n\n"+fenced(Cell{Text: "0"}), "", 1)
	return len(again) == 2 && again[0].Kind == Markdown && again[1].Text == "0"
}

func fenced(cell Cell) string {
	fence, language := "```", "js"
	heading := strings.ReplaceAll(cell.heading(), "`", `\u0060`) // a backquote may not follow the fence
	for _, inside := range backquotes.FindAllString(cell.Text, -1) {
		fence = max(fence, inside+"`")
	}
	if cell.IsTypeScript() {
		language = "ts"
	}
	return fence + language + heading + "\n" + cell.Text + "\n" + fence
}
