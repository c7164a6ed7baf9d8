package native

import (
	"math"

	"frepl/jsbind/codelet/wasm"
)

// A kind is how a number is held.
type kind uint8

const (
	integer kind = iota // an i64 of at most 53 bits, which is never -0
	float               // an f64
	boolean             // an i32, 0 or 1
)

const (
	maxExact = 1 << 53
	// maxSmall is chosen so that the product of two small integers is exact.
	maxSmall = 1<<26 - 1
	// maxWide holds an int32 or a uint32.
	maxWide = 1<<32 - 1
)

// A number is a number or a boolean. Its local is set once, so it keeps its value.
type number struct {
	kind      kind
	local     wasm.Local
	known     bool        // it is a constant, and low is its value
	low, high float64     // bounds of an integer
	bits      *wasm.Local // if not nil, an i32 that it was made from
	wide      bool        // it comes from 32 arbitrary bits, so it is no use to guess that it is small
}

func (k kind) wasmType() wasm.Type { return [...]wasm.Type{wasm.I64, wasm.F64, wasm.I32}[k] }

func isExact(x float64) bool {
	return x == math.Trunc(x) && math.Abs(x) < maxExact && (x != 0 || !math.Signbit(x))
}

func constant(x float64) number {
	if !isExact(x) {
		return number{kind: float, known: true, low: x, high: x}
	}
	return number{kind: integer, known: true, low: x, high: x}
}

func truthValue(holds bool) number {
	if holds {
		return number{kind: boolean, known: true, low: 1, high: 1}
	}
	return number{kind: boolean, known: true}
}

func (n number) within(low, high float64) bool {
	return n.kind == integer && n.low >= low && n.high <= high
}

// pop takes the top of the stack.
func (b *builder) pop(k kind) number {
	n := number{kind: k, local: b.newLocal(k.wasmType())}
	b.Set(n.local)
	return n
}

func (b *builder) popInteger(low, high float64) number {
	n := b.pop(integer)
	n.low, n.high = low, high
	return n
}

// popBits takes an i32 as an integer within the bounds.
func (b *builder) popBits(low, high float64) number {
	bits := b.newLocal(wasm.I32)
	b.Set(bits)
	b.Get(bits)
	if low < 0 {
		b.Op(wasm.I64ExtendI32S)
	} else {
		b.Op(wasm.I64ExtendI32U)
	}
	n := b.popInteger(low, high)
	n.bits, n.wide = &bits, !n.within(0, maxSmall)
	return n
}

func (b *builder) push(n number) {
	if n.known {
		b.Const(n.kind.wasmType(), n.low)
	} else {
		b.Get(n.local)
	}
}

func (b *builder) pushFloat(n number) {
	if n.known {
		b.Const(wasm.F64, n.low)
		return
	}
	b.Get(n.local)
	switch n.kind {
	case boolean:
		b.Op(wasm.I64ExtendI32U, wasm.F64ConvertI64S)
	case integer:
		b.Op(wasm.F64ConvertI64S)
	}
}

// pushBits is JavaScript's ToInt32.
func (b *builder) pushBits(n number) {
	switch {
	case n.kind == boolean:
		b.push(n)
	case n.bits != nil:
		b.Get(*n.bits)
	case n.kind == integer && n.known:
		b.Const(wasm.I32, n.low)
	case n.kind == integer:
		b.push(n)
		b.Op(wasm.I32WrapI64)
	default:
		b.push(b.withoutHighBits(n))
		b.Op(wasm.I64TruncSatF64S, wasm.I32WrapI64)
	}
}

// withoutHighBits takes multiples of 2³² off a float that does not fit an i64. An infinity becomes NaN, and so 0.
func (b *builder) withoutHighBits(n number) number {
	b.push(n)
	reduced := b.pop(float)
	b.push(n)
	b.Op(wasm.F64Abs)
	b.Const(wasm.F64, 1<<63)
	b.Op(wasm.F64Ge)
	b.If()
	multiples := b.floats(wasm.F64Floor, b.floats(wasm.F64Mul, n, constant(1.0/(1<<32))))
	b.push(b.floats(wasm.F64Sub, n, b.floats(wasm.F64Mul, multiples, constant(1<<32))))
	b.Set(reduced.local)
	b.End()
	return reduced
}

// floats applies an instruction to numbers as f64s.
func (b *builder) floats(op wasm.Op, operands ...number) number {
	for _, n := range operands {
		b.pushFloat(n)
	}
	b.Op(op)
	return b.pop(float)
}

// numberOf is JavaScript's ToNumber, for the values that have one here.
func (b *builder) numberOf(v value) number {
	n, ok := v.(number)
	switch {
	case !ok:
		b.unsupported()
	case n.kind == boolean && n.known:
		return constant(n.low)
	case n.kind == boolean:
		b.push(n)
		return b.popBits(0, 1)
	}
	return n
}

// pushOutside pushes whether an integer is not within the bounds.
func (b *builder) pushOutside(n number, low, high float64) {
	b.push(n)
	if low != 0 {
		b.Const(wasm.I64, low)
		b.Op(wasm.I64Sub)
	}
	b.Const(wasm.I64, high-low)
	b.Op(wasm.I64GtU)
}

// assume guesses that an integer is within the bounds. If it is not, the point gets the given level.
func (b *builder) assume(n number, low, high float64, at point, otherwise level) number {
	if n.within(low, high) {
		return n
	}
	b.pushOutside(n, low, high)
	b.leaveIf(&exit{kind: exitWrongGuess, point: at, level: otherwise})
	if !n.known {
		n.low, n.high = min(max(n.low, low), high), max(min(n.high, high), low)
	}
	return n
}

// truncate gives a float as an integer, and pushes whether that changed it.
func (b *builder) truncate(n number) number {
	b.push(n)
	b.Op(wasm.I64TruncSatF64S)
	whole := b.popInteger(math.MinInt64, math.MaxInt64)
	b.pushFloat(whole)
	b.push(n)
	b.Op(wasm.F64Ne)
	return whole
}

// position is a length or an offset as an integer. Fractions and huge numbers are left to the interpreter.
func (b *builder) position(v value, low, high float64) number {
	n := b.numberOf(v)
	if n.kind == float {
		n = b.truncate(n)
		b.interpretIf("a fraction")
	}
	if n.within(low, high) {
		return n
	}
	b.pushOutside(n, low, high)
	b.interpretIf("a length or an offset out of range")
	b.push(n)
	return b.popInteger(low, high)
}
