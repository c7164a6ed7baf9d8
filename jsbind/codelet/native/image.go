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
func (c *Compiler) readTable(object *goja.Object) (t *table) {
	room := realm.MaxArrayLength
	_ = c.realm.VM.Try(func() { t = readRows(object, maxTableDepth, &room) })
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

// An image is a group of values from outside as they lie in memory: a cell for each, and then the arrays.
type image struct {
	start int
	bytes []byte
}

func (m *image) end() int { return m.start + len(m.bytes) }

func (m *image) put(at int, f found) {
	switch {
	case f.sort == anArray:
		m.putTable(at, f.table, f.array.element)
	case f.sort == aNumber && f.level == anyNumber:
		binary.LittleEndian.PutUint64(m.bytes[at:], math.Float64bits(f.js.ToFloat()))
	case f.sort == aNumber || f.sort == aBoolean:
		binary.LittleEndian.PutUint64(m.bytes[at:], uint64(f.js.ToInteger()))
	}
}

// putTable appends a table's items, and writes their address and number at the given offset.
func (m *image) putTable(at int, t *table, stored element) {
	first := len(m.bytes)
	binary.LittleEndian.PutUint32(m.bytes[at:], uint32(m.end()))
	binary.LittleEndian.PutUint32(m.bytes[at+rowBytes/2:], uint32(t.length))
	m.bytes = append(m.bytes, t.bytes...)
	for _, x := range t.numbers {
		if stored == float64s {
			m.bytes = binary.LittleEndian.AppendUint64(m.bytes, math.Float64bits(x))
		} else {
			m.bytes = binary.LittleEndian.AppendUint32(m.bytes, uint32(int32(x)))
		}
	}
	padding := aligned(len(m.bytes)) - len(m.bytes)
	m.bytes = append(m.bytes, make([]byte, padding+rowBytes*len(t.rows))...)
	for i, row := range t.rows {
		m.putTable(first+i*rowBytes, row, stored)
	}
}
