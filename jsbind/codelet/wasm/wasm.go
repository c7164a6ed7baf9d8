// Package wasm writes WebAssembly modules of one shape: a memory, one imported function, and one exported function
// that takes and returns nothing.
package wasm

import (
	"encoding/binary"
	"math"
	"slices"
)

// The names in a module. The imported function takes an i32 and two f64s, and returns an f64.
const (
	HostModule   = "host"
	HostFunction = "call"
	MainFunction = "main"
)

// Type is the type of a value.
type Type byte

// The types.
const (
	I32 Type = 0x7f
	I64 Type = 0x7e
	F64 Type = 0x7c
)

// Local is a variable of the main function.
type Local int

// Label is a block or a loop that is still open.
type Label int

// Outer is the label of a block that an earlier part of the function has opened. The innermost is 0.
func Outer(n int) Label { return Label(-n) }

// Code is a sequence of instructions.
type Code struct {
	bytes []byte
	depth int // of the open blocks
}

// Mark is a place in some Code.
type Mark struct{ length, depth int }

// Mark is the present end.
func (c *Code) Mark() Mark { return Mark{len(c.bytes), c.depth} }

// Cut drops what came after a mark.
func (c *Code) Cut(m Mark) { c.bytes, c.depth = c.bytes[:m.length], m.depth }

// Op adds instructions that have no immediate operands.
func (c *Code) Op(ops ...Op) {
	for _, op := range ops {
		if op > math.MaxUint8 {
			c.bytes = append(c.bytes, byte(op>>8))
		}
		c.bytes = append(c.bytes, byte(op))
	}
}

func (c *Code) with(op Op, operand int) {
	c.Op(op)
	c.bytes = binary.AppendUvarint(c.bytes, uint64(operand))
}

// Get pushes a local.
func (c *Code) Get(l Local) { c.with(localGet, int(l)) }

// Set pops into a local.
func (c *Code) Set(l Local) { c.with(localSet, int(l)) }

// Const pushes a constant, which must be whole unless the type is F64.
func (c *Code) Const(t Type, value float64) {
	switch t {
	case F64:
		c.Op(f64Const)
		c.bytes = binary.LittleEndian.AppendUint64(c.bytes, math.Float64bits(value))
	case I64:
		c.Op(i64Const)
		c.bytes = appendSigned(c.bytes, int64(value))
	default:
		c.Op(i32Const)
		c.bytes = appendSigned(c.bytes, int64(int32(int64(value))))
	}
}

func appendSigned(bytes []byte, n int64) []byte {
	for ; n < -64 || n >= 64; n >>= 7 {
		bytes = append(bytes, byte(n)|0x80)
	}
	return append(bytes, byte(n)&0x7f)
}

// Access adds a load or a store, at an offset from the address on the stack.
func (c *Code) Access(op Op, offset int) {
	c.with(op, 0) // the alignment is only a hint
	c.bytes = binary.AppendUvarint(c.bytes, uint64(offset))
}

func (c *Code) open(op Op) Label {
	const noResult = 0x40
	c.Op(op, noResult)
	c.depth++
	return Label(c.depth)
}

// Block opens a block. A branch to it goes to its end.
func (c *Code) Block() Label { return c.open(block) }

// Loop opens a loop. A branch to it goes to its start.
func (c *Code) Loop() Label { return c.open(loop) }

// If opens a block that runs if the i32 on the stack is not zero.
func (c *Code) If() { c.open(ifThen) }

// End closes the innermost block.
func (c *Code) End() {
	c.Op(end)
	c.depth--
}

// Branch goes to a label.
func (c *Code) Branch(to Label) { c.with(br, c.depth-int(to)) }

// BranchIf goes to a label if the i32 on the stack is not zero.
func (c *Code) BranchIf(to Label) { c.with(brIf, c.depth-int(to)) }

// CallHost calls the imported function.
func (c *Code) CallHost() { c.with(call, 0) }

// Module is the binary of a module whose main function has the given locals, and runs the parts in order.
func Module(locals []Type, parts ...*Code) []byte {
	const (
		typeSection, importSection, functionSection = 1, 2, 3
		memorySection, exportSection, codeSection   = 5, 7, 10
		functionType, function                      = 0x60, 0
	)
	body := binary.AppendUvarint(nil, uint64(len(locals)))
	for _, t := range locals {
		body = append(body, 1, byte(t))
	}
	for _, part := range parts {
		body = append(body, part.bytes...)
	}
	body = append(body, byte(end))

	hostType := []byte{functionType, 3, byte(I32), byte(F64), byte(F64), 1, byte(F64)}
	mainType := []byte{functionType, 0, 0}
	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(typeSection, hostType, mainType),
		section(importSection,
			slices.Concat(sized([]byte(HostModule)), sized([]byte(HostFunction)), []byte{function, 0})),
		section(functionSection, []byte{1}),
		section(memorySection, []byte{0, 1}), // one page at first, and no maximum
		section(exportSection, append(sized([]byte(MainFunction)), function, 1)),
		section(codeSection, sized(body)),
	)
}

func section(id byte, entries ...[]byte) []byte {
	return append([]byte{id}, sized(append([]byte{byte(len(entries))}, slices.Concat(entries...)...))...)
}

func sized(bytes []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(bytes))), bytes...)
}
