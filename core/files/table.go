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

	// A cell such as 1.234 has one value with a decimal point, and another with a decimal comma.
	mark         byte   // the decimal mark; 0 until a cell or an option settles it
	assumedPoint bool   // such a cell was read, with a point, before the mark was settled
	firstUnsafe  cellAt // the first of those for which a point is not a safe guess
}

// errLateComma says that earlier cells were read with the wrong mark, so the table must be read again.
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
	err = t.read(memory)
	if errors.Is(err, errLateComma) {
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
		// A row takes at least one line, and at least one byte for each cell.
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
			return t.wrongWidth(r)
		}
		for i := range t.columns {
			text := strings.TrimSpace(r.cells[t.columns[i].position])
			x, err := t.value(i, cellAt{r.line, text})
			if err != nil {
				return err
			}
			t.values = append(t.values, x)
		}
	}
	return nil
}

func (t *table) wrongWidth(r row) error {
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

// array makes the checks that need the whole table, and gives words their final codes.
func (t *table) array() (*host.Array, error) {
	if len(t.values) == 0 {
		return nil, atLine(t.first.line, "there is a header, but no row of data below it")
	}
	if t.mark == 0 && t.firstUnsafe.line != 0 {
		number := readNumber(t.firstUnsafe.text)
		return nil, atLine(t.firstUnsafe.line, "%s may be %v or %v, and no other cell settles it",
			quote(t.firstUnsafe.text), number.point, number.comma).WithFix(`pass {decimal: "."} or {decimal: ","}`)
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
