package notebook

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"frepl/jsbind/syntax"
)

const (
	marker = "// %%"
	header = "frepl notebook %d"
)

var (
	onlyComments = regexp.MustCompile(`^(?:#!.*)?(?:\s|//.*|/\*(?:[^*]|\*+[^*/])*\*+/)*$`)
	// Prose that starts with "%%" would be a marker, so it gets a backslash. So does prose that looks like that.
	proseLikeMarker = regexp.MustCompile(`(?m)^(\\*%%)`)
	escapedMarker   = regexp.MustCompile(`(?m)^\\(\\*%%)`)
)

func parseScript(path, text string) (Book, error) {
	text = withUnixLineEnds(text)
	pieces := splitAtMarkers(text)
	above, headerLine, below := cutHeader(pieces[0])
	book, err := parseHeader(path, strings.TrimPrefix(headerLine, "// "))
	if err != nil {
		return Book{}, err
	}
	if len(pieces) == 1 && (!book.Stamped || strings.TrimSpace(above+below) != "") {
		book.Cells = []Cell{{Text: text, File: path, Line: 1, Script: true}}
		return book, nil
	}

	line := 1
	for _, piece := range []string{above, headerLine, below} {
		code := strings.TrimLeft(piece, "\n")
		if piece != headerLine && strings.TrimSpace(piece) != "" {
			cell := Cell{Text: strings.TrimRight(code, "\n"), File: path, Line: line + len(piece) - len(code)}
			cell.Preamble = true
			book.Cells = append(book.Cells, cell)
		}
		line += strings.Count(piece, "\n")
	}
	for _, piece := range pieces[1:] {
		book.Cells = append(book.Cells, parsePiece(piece, path, line)...)
		line += strings.Count(piece, "\n")
	}
	return book, nil
}

// parsePiece reads a marker, which is at a line of a file, and the text below it.
func parsePiece(piece, path string, line int) []Cell {
	opening, text, _ := strings.Cut(piece, "\n")
	_, heading, _ := strings.Cut(opening, "%%")
	cell := parseHeading(heading)
	cell.Text, cell.File, cell.Line = strings.TrimRight(text, "\n"), path, line+1
	if cell.Kind == Code {
		return []Cell{cell}
	}
	// Whatever is not a comment runs when the file is run as plain JavaScript, so it is code here too.
	prose, code := cutProse(cell.Text)
	after := Cell{Text: code, File: path, Line: cell.Line + strings.Count(strings.TrimSuffix(cell.Text, code), "\n")}
	cell.Text = prose
	if code == "" {
		return []Cell{cell}
	}
	return []Cell{cell, after}
}

// cutProse takes the comment that text starts with, without its comment marks.
func cutProse(text string) (prose, code string) {
	if block, isBlock := strings.CutPrefix(strings.TrimSpace(text), "/*"); isBlock {
		if prose, code, closed := strings.Cut(block, "*/"); closed {
			return strings.TrimSpace(prose), strings.TrimSpace(code)
		}
	}
	code = text
	for line := range strings.Lines(text) {
		words, isComment := strings.CutPrefix(strings.TrimLeft(line, " \t"), "//")
		if !isComment && strings.TrimSpace(line) != "" {
			break
		}
		prose += strings.TrimPrefix(words, " ")
		code = code[len(line):]
	}
	return escapedMarker.ReplaceAllString(strings.TrimRight(prose, "\n"), "$1"), code
}

// cutHeader finds the header's line. It may lie below a licence or a #! line, but comes before any code.
func cutHeader(text string) (above, headerLine, below string) {
	at := 0
	for line := range strings.Lines(text) {
		if _, err := fmt.Sscanf(line, "// "+header, new(int)); err == nil {
			if onlyComments.MatchString(text[:at]) {
				return text[:at], line, text[at+len(line):]
			}
			break
		}
		at += len(line)
	}
	return "", "", text
}

// parseHeader gives a book with no cells. A line that is no header gives one that is not stamped.
func parseHeader(path, line string) (Book, error) {
	var format int
	if _, err := fmt.Sscanf(line, header, &format); err != nil {
		return Book{}, nil //nolint:nilerr // a notebook needs no header
	}
	flags := strings.Fields(line)[len(strings.Fields(header)):]
	return Book{Flags: flags, Stamped: true}, checkFormat(path, format)
}

func (b Book) header() string {
	return strings.Join(append([]string{fmt.Sprintf(header, Format)}, b.Flags...), " ")
}

// isMarker accepts "//%%" too, as editors do, but not a rule of percent signs.
func isMarker(line string) bool {
	return strings.HasPrefix(line, marker) || strings.HasPrefix(line, "//%%") && !strings.HasPrefix(line, "//%%%")
}

// splitAtMarkers cuts text before each marker line, except those inside a template, a comment or brackets.
func splitAtMarkers(text string) []string {
	var pieces []string
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if isMarker(line) && !syntax.Incomplete(text[start:at]) {
			pieces = append(pieces, text[start:at])
			start = at
		}
		at += len(line)
	}
	return append(pieces, text[start:])
}

func (b Book) writeScript(w io.Writer) error {
	var script strings.Builder
	cells := b.Cells
	// A #! line works only as the first, so the header goes below it.
	if len(cells) > 0 && strings.HasPrefix(cells[0].Text, "#!") && cells[0].Kind == Code {
		first := cells[0]
		var shebang string
		shebang, first.Text, _ = strings.Cut(first.Text, "\n")
		script.WriteString(shebang + "\n")
		cells = cells[1:]
		if strings.TrimSpace(first.Text) != "" {
			cells = append([]Cell{first}, cells...)
		}
	}
	script.WriteString("// " + b.header() + "\n")

	for i, cell := range cells {
		// The space keeps a marker that the cell itself holds from splitting it.
		text := strings.Join(splitAtMarkers(cell.Text), " ")
		if cell.Kind != Code {
			text = commented(proseLikeMarker.ReplaceAllString(javaScriptLineEnds.Replace(cell.Text), `\$1`))
		}
		isPreamble := i == 0 && cell.Preamble && cell.Dir == "" && len(cells) > 1
		if !isPreamble {
			script.WriteString("\n" + marker + cell.heading() + "\n")
		}
		script.WriteString(text + "\n")
	}
	_, err := io.WriteString(w, script.String())
	return err
}
