package files

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

// maxLine bounds the memory that goes to keeping track of columns.
const maxLine = 4 << 20

// tableText is a file as UTF-8, in which every line ends in \n or \r\n.
func tableText(file *io.SectionReader, encoding string) ([]byte, error) {
	text, err := decodeText(file, int(file.Size()), encoding)
	if err != nil {
		return nil, err
	}
	for i, c := range text {
		if c == '\r' && !bytes.HasPrefix(text[i+1:], []byte("\n")) {
			text[i] = '\n'
		}
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if len(line) > maxLine {
			return nil, atLine(number, "it has %d bytes, and the limit for a row is %d", len(line), maxLine).
				WithFix("save so wide an array as .npy")
		}
		if bytes.Contains(line, []byte("\x00")) {
			return nil, atLine(number, "%s has a NUL byte, which text does not", quote(string(bytes.TrimSpace(line)))).
				WithFix(`if the file is UTF-16 with no byte-order mark, pass {encoding: "utf-16le"}`)
		}
	}
	return text, nil
}

// row is one record. Its cells are not trimmed.
type row struct {
	line  int
	cells []string
}

// rows yields the rows that are not empty, until the first error. A row's cells last until the next is read.
func rows(text []byte, skipped int, separator rune) iter.Seq2[row, error] {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1 // rows may differ in width
	r.ReuseRecord = true
	// Trimming is for quotes after a space, and for runs of spaces. It would swallow an empty cell between tabs.
	r.TrimLeadingSpace = separator == ' ' || separator != '\t' && bytes.Contains(text, []byte(` "`))
	return func(yield func(row, error) bool) {
		for {
			cells, err := r.Read()
			if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(row{}, atLine(skipped+syntax.StartLine, "a quote is out of place, or is never closed").
					WithFix(`put the whole cell in quotes, and double each quote inside it: "a 5"" disk"`))
			}
			if err != nil {
				return
			}
			// In a table of one column, empty quotes tell a missing value from a blank line.
			isGap := len(cells) == 1 && bytes.HasSuffix(bytes.TrimRight(text[:r.InputOffset()], "\r\n"), []byte(`""`))
			line, _ := r.FieldPos(0)
			isRow := isGap || slices.ContainsFunc(cells, isFilled)
			if isRow && !yield(row{skipped + line, cells}, nil) {
				return
			}
		}
	}
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }
