package native

import (
	"math"
	"slices"

	"frepl/jsbind/codelet/realm"
	"frepl/jsbind/codelet/wasm"
)

// An element is how the numbers of an array are stored.
type element uint8

// The first ones are in the order of realm.TypedArrays.
const (
	float32s element = iota
	float64s
	int32s
	uint32s
	int16s
	uint16s
	int8s
	uint8s
	smallIntegers // as uint32s
	numbersOrHoles
)

// hole is the bits of a missing element of a plain array. They are a NaN that no arithmetic makes.
const hole = -1

var storage = [...]struct {
	bytes       int
	load, store wasm.Op
	low, high   float64
}{
	float32s:       {bytes: 4, load: wasm.F32Load, store: wasm.F32Store},
	float64s:       {bytes: 8, load: wasm.F64Load, store: wasm.F64Store},
	int32s:         {bytes: 4, load: wasm.I64Load32S, store: wasm.I32Store, low: math.MinInt32, high: math.MaxInt32},
	uint32s:        {bytes: 4, load: wasm.I64Load32U, store: wasm.I32Store, high: math.MaxUint32},
	int16s:         {bytes: 2, load: wasm.I64Load16S, store: wasm.I32Store16, low: math.MinInt16, high: math.MaxInt16},
	uint16s:        {bytes: 2, load: wasm.I64Load16U, store: wasm.I32Store16, high: math.MaxUint16},
	int8s:          {bytes: 1, load: wasm.I64Load8S, store: wasm.I32Store8, low: math.MinInt8, high: math.MaxInt8},
	uint8s:         {bytes: 1, load: wasm.I64Load8U, store: wasm.I32Store8, high: math.MaxUint8},
	smallIntegers:  {bytes: 4, load: wasm.I64Load32U, high: maxSmall},
	numbersOrHoles: {bytes: 8, load: wasm.I64Load, store: wasm.F64Store},
}

func elementOf(typedArray string) element {
	return element(slices.Index(realm.TypedArrays, typedArray))
}

type access uint8

const (
	readOnly access = iota // a write is left to the interpreter
	writable
	marked // it is an output, so each write also leaves a mark
)

// An arrayType describes a row of numbers, and how deep such rows lie within arrays of arrays.
// Those cannot change, and hold a 32-bit address and length for each item.
type arrayType struct {
	element element
	plain   bool // it is an Array, and not a typed one
	access  access
	field   string // if it is sure to be that field
	depth   int
}

const rowBytes = 8

func (t arrayType) itemBytes() int {
	if t.depth > 0 {
		return rowBytes
	}
	return storage[t.element].bytes
}

// and is the type that describes the arrays of both.
func (t arrayType) and(other arrayType) (arrayType, bool) {
	if t.access != other.access {
		t.access = readOnly
	}
	if t.field != other.field {
		t.field = ""
	}
	return t, t.element == other.element && t.plain == other.plain && t.depth == other.depth
}

// An array is a stretch of memory.
type array struct {
	arrayType
	address, length number
}

// index checks an index, and gives it as an integer.
func (b *builder) index(a array, index number, writes bool) number {
	if index.kind == integer && a.length.known && index.within(0, a.length.low-1) {
		return index
	}
	whole := index
	if index.kind == float {
		whole = b.truncate(index)
	}
	b.push(whole)
	b.push(a.length)
	b.Op(wasm.I64GeU)
	if index.kind == float {
		b.Op(wasm.I32Or)
	}
	if a.field == "" || a.depth > 0 || b.frame.inLibrary() {
		b.interpretIf("an index out of range")
		return whole
	}
	e := b.newExit(exitOutsideField, "")
	e.field, e.index, e.writes = a.field, index, writes
	b.leaveIf(e)
	return whole
}

// addressOf needs an index that has been checked.
func (b *builder) addressOf(a array, index number) number {
	b.push(a.address)
	b.push(index)
	b.Const(wasm.I64, math.Log2(float64(a.itemBytes())))
	b.Op(wasm.I64Shl, wasm.I64Add)
	return b.popInteger(0, maxMemory)
}

func (b *builder) element(a array, index number) value {
	address := b.addressOf(a, index)
	if a.depth > 0 {
		a.depth--
		b.pushBits(address)
		b.Access(wasm.I64Load32U, 0)
		a.address = b.popInteger(0, maxMemory)
		b.pushBits(address)
		b.Access(wasm.I64Load32U, rowBytes/2)
		a.length = b.popInteger(0, maxSmall)
		return a
	}
	stored := storage[a.element]
	b.pushBits(address)
	b.Access(stored.load, 0)
	switch a.element {
	case float32s:
		b.Op(wasm.F64PromoteF32)
	case float64s:
	case numbersOrHoles:
		bits := b.pop(integer)
		b.push(b.compare(wasm.I64Eq, wasm.F64Eq, bits, constant(hole)))
		b.interpretIf("an empty element")
		b.push(bits)
		b.Op(wasm.F64ReinterpretI64)
	default:
		n := b.popInteger(stored.low, stored.high)
		n.wide = !n.within(0, maxSmall)
		return n
	}
	return b.pop(float)
}

func (b *builder) setElement(a array, index number, v value) {
	if a.plain && b.typeOf(v) != "number" {
		b.refuse("an array of other things than numbers in " + b.quote())
	}
	n, address := b.numberOf(v), b.addressOf(a, index)
	b.pushBits(address)
	switch a.element {
	case float32s:
		b.pushFloat(n)
		b.Op(wasm.F32DemoteF64)
	case float64s, numbersOrHoles:
		b.pushFloat(n)
	default:
		b.pushBits(n)
	}
	b.Access(storage[a.element].store, 0)
	if a.access == marked {
		b.pushBits(b.add(address, b.toMarks))
		b.Const(wasm.I32, -1)
		b.Access(map[int]wasm.Op{1: wasm.I32Store8, 2: wasm.I32Store16, 4: wasm.I32Store}[a.itemBytes()], 0)
	}
}
