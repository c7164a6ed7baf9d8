package files

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"frepl/internal/fault"
)

// maxLine bounds the memory that goes to keeping track of columns.
const maxLine = 4 << 20

// tableText is a file as UTF-8, in which every line ends in \n or \r\n.
func tableText(file *io.SectionReader, encoding string) ([]byte, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fault.New("there is no encoding %q", encoding).WithFix(`use a name such as "windows-1252" or "shift_jis"`)
		}
		decoder = named.NewDecoder()
	}
	var buffer bytes.Buffer
	buffer.Grow(int(file.Size()) + bytes.MinRead)
	if _, err := buffer.ReadFrom(transform.NewReader(file, unicode.BOMOverride(decoder))); err != nil {
		return nil, err
	}
	text := buffer.Bytes()
	for rest, found := text, true; found; {
		var line []byte
		start := rest
		if line, rest, found = bytes.Cut(start, []byte("\r")); found && !bytes.HasPrefix(rest, []byte("\n")) {
			start[len(line)] = '\n'
		}
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; len(line) > maxLine {
			return nil, atLine(number, "it has %d bytes, and the limit for a row is %d", len(line), maxLine).
				WithFix("save so wide an array as .npy")
		}
		if bytes.Contains(line, []byte("\x00")) {
			return nil, atLine(number, "%s has a NUL byte, which text does not", quote(string(bytes.TrimSpace(line)))).
				WithFix(`if the file is UTF-16 with no byte-order mark, pass {encoding: "utf-16le"}`)
		}
		if !utf8.Valid(line) {
			return nil, atLine(number, "%s is not UTF-8 text", quote(string(bytes.TrimSpace(line)))).
				WithFix(`save the file as UTF-8, or name its encoding, as in {encoding: "windows-1252"}`)
		}
	}
	return text, nil
}

// rows reads a table's rows, and leaves out the empty ones.
type rows struct {
	text    []byte
	csv     *csv.Reader
	skipped int // lines above text
}

func newRows(text []byte, skipped int, separator rune) *rows {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	// Trimming is for quotes after a space, and for runs of spaces. It would swallow an empty cell between tabs.
	r.TrimLeadingSpace = separator == ' ' || separator != '\t' && bytes.Contains(text, []byte(` "`))
	return &rows{text, r, skipped}
}

// row is one record. Its cells are not trimmed.
type row struct {
	line  int
	cells []string
}

// next returns io.EOF after the last row. The cells last until the next call.
func (r *rows) next() (row, error) {
	for {
		cells, err := r.csv.Read()
		if err != nil {
			return row{}, r.explain(err)
		}
		if slices.ContainsFunc(cells, isFilled) || len(cells) == 1 && r.endedInEmptyQuotes() {
			line, _ := r.csv.FieldPos(0)
			return row{r.skipped + line, cells}, nil
		}
	}
}

// endedInEmptyQuotes tells a missing value in a table of one column from a blank line.
func (r *rows) endedInEmptyQuotes() bool {
	return bytes.HasSuffix(bytes.TrimRight(r.text[:r.csv.InputOffset()], "\r\n"), []byte(`""`))
}

func (r *rows) explain(err error) error {
	var syntax *csv.ParseError
	if !errors.As(err, &syntax) {
		return err
	}
	return atLine(r.skipped+syntax.StartLine, "a quote is out of place, or is never closed").
		WithFix(`put the whole cell in quotes, and double each quote inside it: "a 5"" disk"`)
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func atLine(line int, format string, args ...any) *fault.Error {
	return fault.New("line %d: %s", line, fmt.Sprintf(format, args...))
}

// quote shows a piece of a file in a message, escaped and kept short.
func quote(text string) string {
	const limit = 80
	if utf8.RuneCountInString(text) > limit {
		return fmt.Sprintf("%.*q…", limit, text)
	}
	return strconv.Quote(text)
}
