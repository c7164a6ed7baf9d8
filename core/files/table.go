package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// table turns a layout's rows into numbers.
type table struct {
	layout
	missing  []string
	columns  []column
	values   []float32
	dataLine int // of the first row of data

	mark      byte  // the decimal mark; 0 until a cell or an option settles it
	markedBy  found // the cell that settled it
	ambiguous found // the first cell, such as 1.234, that was read with a point while the mark was open
	doubted   found // the first such cell for which a point is not the safe default
}

// errLateComma asks for a second reading, now that the decimal mark is known.
var errLateComma = errors.New("the decimal mark is a comma")

func readTable(file *io.SectionReader, usual rune, o Options, memory *budget) (*host.Array, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if err := memory.take(int(file.Size())); err != nil {
		return nil, err
	}
	text, err := tableText(file, o.Encoding)
	if err != nil {
		return nil, err
	}
	l, err := findLayout(text, usual, o)
	if err != nil {
		return nil, err
	}
	// A row takes a line, and a byte for each cell that it needs.
	maxRows := min(bytes.Count(l.text, []byte("\n"))+1, (len(l.text)+1)/max(l.needed, 1))
	room := min(maxRows*l.width, len(l.text)+1)
	if err := memory.take(4 * room); err != nil {
		return nil, err
	}
	t := &table{layout: l, missing: o.Missing, values: make([]float32, 0, room)}
	if o.Decimal != "" {
		t.mark = o.Decimal[0]
	}
	if err = t.read(o.Categories, memory); errors.Is(err, errLateComma) {
		err = t.read(o.Categories, memory)
	}
	if err != nil {
		return nil, err
	}
	return t.array()
}

func (t *table) read(categories []string, memory *budget) error {
	if err := t.nameColumns(categories); err != nil {
		return err
	}
	t.values = t.values[:0]
	for source := newRows(t.text, t.skipped, t.separator); ; {
		r, err := source.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case r.line < t.first.line || r.line == t.first.line && t.hasHeader:
			continue
		case len(r.cells) < t.needed || extent(r) > t.width:
			return t.ragged(r)
		case len(t.values) == 0:
			t.dataLine = r.line
		}
		if len(t.values)+t.width > cap(t.values) {
			if err := memory.take(4 * t.width); err != nil {
				return err
			}
		}
		if err := t.addRow(r); err != nil {
			return err
		}
	}
}

// nameColumns tells equal names apart as pandas does: x, x.1, x.2.
func (t *table) nameColumns(categories []string) error {
	t.columns = make([]column, t.width)
	names, uses := make([]string, t.width), map[string]int{}
	for i := range t.columns {
		names[i] = strconv.Itoa(i)
		if t.hasHeader {
			given := t.first.cells[i]
			for names[i] = given; uses[names[i]] > 0; uses[given]++ {
				names[i] = fmt.Sprintf("%s.%d", given, uses[given])
			}
			uses[names[i]]++
		}
		t.columns[i] = column{name: names[i], asWords: slices.Contains(categories, names[i])}
	}
	for _, name := range categories {
		if !slices.Contains(names, name) {
			err := fault.New("categories names %s, but there is no such column", quote(name))
			if nearest := fault.Nearest(name, names); nearest != "" {
				return err.WithFix("did you mean %s?", quote(nearest))
			}
			return err
		}
	}
	return nil
}

func (t *table) ragged(r row) error {
	cells := "cells"
	if len(r.cells) == 1 {
		cells = "cell"
	}
	err := atLine(r.line, "%s has %d %s, but line %d has %d",
		quote(strings.Join(r.cells, string(t.separator))), len(r.cells), cells, t.first.line, t.width)
	switch {
	case t.width == 1 && t.separator == ',':
		return err.WithFix(`if this is one column with decimal commas, pass {separator: ";"}`)
	case len(t.values) == 0:
		return err.WithFix("if line %d is not part of the table, pass {skipRows: %[1]d}", t.first.line)
	}
	return err
}

func (t *table) array() (*host.Array, error) {
	if len(t.values) == 0 {
		return nil, atLine(t.first.line, "there is a header, but no row of data below it")
	}
	if t.mark == 0 && t.doubted.line != 0 {
		number := readNumber(t.doubted.text)
		return nil, atLine(t.doubted.line, "%s may be %v or %v, and no other cell settles it", quote(t.doubted.text), number.point, number.comma).
			WithFix(`pass {decimal: "."} or {decimal: ","}`)
	}
	if err := t.confirmHeader(); err != nil {
		return nil, err
	}
	rowCount := len(t.values) / t.width
	begin, end := t.usedColumns()
	if width := end - begin; width < t.width {
		for i := range rowCount {
			copy(t.values[i*width:], t.values[i*t.width+begin:i*t.width+end])
		}
		t.values = t.values[:rowCount*width]
	}
	a := &host.Array{Shape: []int{rowCount, end - begin}, DType: dtype.Float32, Bytes: host.As[byte](t.values)}
	for i, c := range t.columns[begin:end] {
		if err := c.checkWords(); err != nil {
			return nil, err
		}
		if t.hasHeader {
			a.Columns = append(a.Columns, c.name)
		}
		for _, word := range c.words {
			if a.Categories == nil {
				a.Categories = map[string][]string{}
			}
			a.Categories[a.ColumnName(i)] = append(a.Categories[a.ColumnName(i)], word.text)
		}
	}
	return a, nil
}

// usedColumns leaves out the margins: columns at either side with no name and no value.
func (t *table) usedColumns() (begin, end int) {
	isMargin := func(i int) bool { return t.columns[i].isEmpty() && t.first.cells[i] == "" }
	for end = t.width; end > 1 && isMargin(end-1); {
		end--
	}
	for begin < end-1 && isMargin(begin) {
		begin++
	}
	return begin, end
}
