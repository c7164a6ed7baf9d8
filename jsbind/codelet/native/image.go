package native

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/dop251/goja"

	"frepl/jsbind/codelet/realm"
)

// maxTableDepth is how deep arrays from outside may lie within each other.
const maxTableDepth = 4

// A table is an array from outside, whose items are all numbers or all tables of one type.
type table struct {
	arrayType
	level   level // of the numbers of plain arrays
	length  int
	bytes   []byte // of a typed array
	numbers []float64
	rows    []*table
}

// readTable gives nil for any other object.
func (c *Compiler) readTable(object *goja.Object) *table {
	t, known := c.tables[object]
	if !known {
		room := realm.MaxArrayLength
		_ = c.realm.VM.Try(func() { t = readRows(object, maxTableDepth, &room) })
		c.tables[object] = t
	}
	return t
}

func readRows(object *goja.Object, depth int, room *int) *table {
	if bytes, size := realm.BytesOf(object); size > 0 {
		name := object.GetSymbol(goja.SymToStringTag)
		*room -= len(bytes) / size
		if *room < 0 || name == nil || !slices.Contains(realm.TypedArrays, name.String()) {
			return nil
		}
		return &table{arrayType: arrayType{element: elementOf(name.String())}, length: len(bytes) / size, bytes: bytes}
	}
	if object.ClassName() != "Array" || depth == 0 {
		return nil
	}
	t := &table{arrayType: arrayType{plain: true}, length: int(object.Get("length").ToInteger())}
	*room -= t.length
	if *room < 0 {
		return nil
	}
	for i := range t.length {
		item := object.GetIdx(int64(i))
		if inner, ok := item.(*goja.Object); ok {
			row := readRows(inner, depth-1, room)
			if row == nil || len(t.rows) != i || i > 0 && row.arrayType != t.rows[0].arrayType {
				return nil
			}
			t.rows = append(t.rows, row)
			t.level = max(t.level, row.level)
			t.arrayType = row.arrayType
			t.depth++
			continue
		}
		if item == nil || !goja.IsNumber(item) || t.rows != nil {
			return nil
		}
		n := constant(item.ToFloat())
		t.level = max(t.level, likelyLevel(n))
		if !n.within(math.MinInt32, math.MaxInt32) {
			t.level = anyNumber
		}
		t.numbers = append(t.numbers, n.low)
	}
	return t
}

// typeAt is the table's type if the numbers of plain arrays are stored as the level needs.
func (t *table) typeAt(l level) arrayType {
	result := t.arrayType
	if result.plain {
		result.element = [...]element{smallInteger: smallIntegers, wideInteger: int32s, anyNumber: float64s}[l]
	}
	return result
}

// size is the bytes of a table's items, and of its rows' in turn.
func (t *table) size(stored element) int {
	size := aligned(len(t.bytes)+len(t.numbers)*storage[stored].bytes) + rowBytes*len(t.rows)
	for _, row := range t.rows {
		size += row.size(stored)
	}
	return size
}

// An image is a group of values from outside. In memory it is a cell for each, and then the arrays.
// Many vertices' images may have the same table, so it is only written out for the vertex that runs.
type image struct {
	start, end int
	cells      []imageCell
}

type imageCell struct {
	bits   uint64 // of a number
	table  *table
	stored element
}

func (m *image) add(f found) {
	var cell imageCell
	switch {
	case f.sort == anArray:
		cell.table, cell.stored = f.table, f.array.element
		m.end += cell.table.size(cell.stored)
	case f.sort == aNumber && f.level == anyNumber:
		cell.bits = math.Float64bits(f.js.ToFloat())
	case f.sort == aNumber || f.sort == aBoolean:
		cell.bits = uint64(f.js.ToInteger())
	}
	m.cells, m.end = append(m.cells, cell), m.end+cellBytes
}

func (m *image) write(memory []byte) {
	free := m.start + len(m.cells)*cellBytes
	for i, cell := range m.cells {
		if at := m.start + i*cellBytes; cell.table == nil {
			binary.LittleEndian.PutUint64(memory[at:], cell.bits)
		} else {
			free = cell.table.write(memory, at, free, cell.stored)
		}
	}
}

// write puts a table's items at first, and their address and number at header. It gives the end of what it has used.
func (t *table) write(memory []byte, header, first int, stored element) (free int) {
	binary.LittleEndian.PutUint32(memory[header:], uint32(first))
	binary.LittleEndian.PutUint32(memory[header+rowBytes/2:], uint32(t.length))
	free = first + copy(memory[first:], t.bytes)
	for _, x := range t.numbers {
		if stored == float64s {
			binary.LittleEndian.PutUint64(memory[free:], math.Float64bits(x))
		} else {
			binary.LittleEndian.PutUint32(memory[free:], uint32(int32(x)))
		}
		free += storage[stored].bytes
	}
	free = aligned(free) + rowBytes*len(t.rows)
	for i, row := range t.rows {
		free = row.write(memory, first+i*rowBytes, free, stored)
	}
	return free
}
