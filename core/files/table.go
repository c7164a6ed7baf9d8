package files

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"frepl/core/host"
	"frepl/ipu/dtype"
)

// table turns a layout's rows into numbers.
type table struct {
	layout
	Options
	columns []column
	values  []float32

	mark      byte  // the decimal mark; 0 until a cell or an option settles it
	ambiguous bool  // a cell such as 1.234 was read with a point while the mark was open
	doubted   found // the first such cell for which a point is not the safe default
}

// errLateComma asks for a second reading, now that the decimal mark is known.
var errLateComma = errors.New("the decimal mark is a comma")

func readTable(file *io.SectionReader, usual rune, o Options, memory *budget) (*host.Array, error) {
	if err := errors.Join(o.check(), memory.take(int(file.Size()))); err != nil {
		return nil, err
	}
	t := &table{Options: o}
	if o.Decimal != "" {
		t.mark = o.Decimal[0]
	}
	text, err := tableText(file, o.Encoding)
	if err != nil {
		return nil, err
	}
	if t.layout, err = findLayout(text, usual, o); err != nil {
		return nil, err
	}
	if err = t.read(memory); errors.Is(err, errLateComma) {
		err = t.read(memory)
	}
	if err != nil {
		return nil, err
	}
	return t.array()
}

func (t *table) read(memory *budget) error {
	if err := t.chooseColumns(); err != nil {
		return err
	}
	if t.values == nil {
		// A row takes a line, and a byte for each cell.
		maxRows := min(bytes.Count(t.text, []byte("\n"))+1, (len(t.text)+1)/t.end)
		if err := memory.take(4 * maxRows * len(t.columns)); err != nil {
			return err
		}
		t.values = make([]float32, 0, maxRows*len(t.columns))
	}
	t.values = t.values[:0]
	for r, err := range rows(t.text, t.skipped, t.separator) {
		switch {
		case err != nil:
			return err
		case r.line < t.first.line || r.line == t.first.line && t.hasHeader:
			continue
		case len(r.cells) < t.end || extent(r) > t.end:
			return t.ragged(r)
		}
		for i := range t.columns {
			x, err := t.value(i, found{r.line, strings.TrimSpace(r.cells[t.columns[i].position])})
			if err != nil {
				return err
			}
			t.values = append(t.values, x)
		}
	}
	return nil
}

func (t *table) ragged(r row) error {
	err := atLine(r.line, "%s has %s, but line %d has %d", quote(strings.Join(r.cells, string(t.separator))),
		english.Plural(len(r.cells), "cell", ""), t.first.line, t.end)
	switch {
	case t.end == 1 && t.separator == ',':
		return err.WithFix(`if this is one column with decimal commas, pass {separator: ";"}`)
	case len(t.values) == 0:
		return err.WithFix("correct the row or, if line %d is a title, pass {skipRows: %[1]d}", t.first.line)
	}
	return err
}

func (t *table) array() (*host.Array, error) {
	if len(t.values) == 0 {
		return nil, atLine(t.first.line, "there is a header, but no row of data below it")
	}
	if t.mark == 0 && t.doubted.line != 0 {
		number := readNumber(t.doubted.text)
		return nil, atLine(t.doubted.line, "%s may be %v or %v, and no other cell settles it",
			quote(t.doubted.text), number.point, number.comma).WithFix(`pass {decimal: "."} or {decimal: ","}`)
	}
	if err := t.confirmHeader(); err != nil {
		return nil, err
	}
	width := len(t.columns)
	a := &host.Array{Shape: []int{len(t.values) / width, width}, DType: dtype.Float32, Bytes: host.As[byte](t.values)}
	a.Categories = map[string][]string{}
	for i, c := range t.columns {
		if t.hasHeader {
			a.Columns = append(a.Columns, c.name)
		}
		if len(c.words) == 0 {
			continue
		}
		words, codes, err := c.finalCodes()
		if err != nil {
			return nil, err
		}
		a.Categories[a.ColumnName(i)] = words
		for at := i; at < len(t.values); at += width {
			if code := t.values[at]; code >= 0 { // and so not NaN
				t.values[at] = codes[int(code)]
			}
		}
	}
	return a, t.checkGivenWords(a.Categories)
}
