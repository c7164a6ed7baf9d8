package native

import (
	"math"

	"github.com/dop251/goja/token"

	"frepl/jsbind/codelet/wasm"
)

// operate is a binary operator other than && and its kin. at keeps the hint for its guesses.
func (b *builder) operate(operator token.Token, left, right value, at point) value {
	switch operator {
	case token.EQUAL, token.STRICT_EQUAL:
		return b.equal(left, right, operator == token.STRICT_EQUAL)
	case token.NOT_EQUAL, token.STRICT_NOT_EQUAL:
		return b.not(b.equal(left, right, operator == token.STRICT_NOT_EQUAL))
	}
	_, leftIsText := left.(text)
	_, rightIsText := right.(text)
	if operator == token.PLUS && (leftIsText || rightIsText) {
		return b.join(left, right)
	}
	x, y := b.numberOf(left), b.numberOf(right)
	switch operator {
	case token.PLUS:
		return b.add(x, y)
	case token.MINUS:
		return b.subtract(x, y)
	case token.MULTIPLY:
		return b.multiply(x, y, at)
	case token.SLASH:
		if x.known && y.known {
			return constant(x.low / y.low)
		}
		return b.floats(wasm.F64Div, x, y)
	case token.REMAINDER:
		return b.remainder(x, y, at)
	case token.EXPONENT:
		return b.power(x, y)
	case token.LESS:
		return b.compare(wasm.I64LtS, wasm.F64Lt, x, y)
	case token.LESS_OR_EQUAL:
		return b.compare(wasm.I64LeS, wasm.F64Le, x, y)
	case token.GREATER:
		return b.compare(wasm.I64GtS, wasm.F64Gt, x, y)
	case token.GREATER_OR_EQUAL:
		return b.compare(wasm.I64GeS, wasm.F64Ge, x, y)
	}
	return b.bitwise(operator, x, y)
}

func bothIntegers(x, y number) bool { return x.kind == integer && y.kind == integer }

// exactly uses the integer instruction if the result is sure to be exact, and else the float one.
func (b *builder) exactly(onIntegers, onFloats wasm.Op, x, y number, low, high float64) number {
	switch {
	case x.known && y.known:
		return constant(low)
	case !bothIntegers(x, y) || low <= -maxExact || high >= maxExact:
		return b.floats(onFloats, x, y)
	}
	b.push(x)
	b.push(y)
	b.Op(onIntegers)
	n := b.popInteger(low, high)
	n.wide = (x.wide || y.wide) && !n.within(0, maxSmall)
	return n
}

func (b *builder) add(x, y number) number {
	return b.exactly(wasm.I64Add, wasm.F64Add, x, y, x.low+y.low, x.high+y.high)
}

func (b *builder) subtract(x, y number) number {
	return b.exactly(wasm.I64Sub, wasm.F64Sub, x, y, x.low-y.high, x.high-y.low)
}

func (n number) size() float64 { return max(-n.low, n.high) }

func (n number) mayBeZero() bool { return n.low <= 0 && n.high >= 0 }

func (b *builder) multiply(x, y number, at point) number {
	if x.known && y.known {
		return constant(x.low * y.low)
	}
	if !bothIntegers(x, y) || b.hint(at).level == anyNumber {
		return b.floats(wasm.F64Mul, x, y)
	}
	for _, factor := range []*number{&x, &y} {
		if x.size()*y.size() >= maxExact && !factor.known {
			*factor = b.assume(*factor, -maxSmall, maxSmall, at, anyNumber)
		}
	}
	low := min(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high)
	high := max(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high)
	product := b.exactly(wasm.I64Mul, wasm.F64Mul, x, y, low, high)
	if product.kind == integer && (x.low < 0 && y.mayBeZero() || y.low < 0 && x.mayBeZero()) {
		// Zero times a negative number is -0, which no integer holds.
		b.push(product)
		b.Op(wasm.I64Eqz)
		b.If()
		b.push(x)
		b.push(y)
		b.Op(wasm.I64Or)
		b.Const(wasm.I64, 0)
		b.Op(wasm.I64LtS)
		b.leaveIf(&exit{kind: exitWrongGuess, point: at, level: anyNumber})
		b.End()
	}
	return product
}

func (b *builder) negate(x number) number {
	if x.known {
		return constant(-x.low)
	}
	if x.kind == integer && !x.mayBeZero() {
		return b.subtract(constant(0), x)
	}
	return b.floats(wasm.F64Neg, x)
}

func (b *builder) remainder(x, y number, at point) number {
	if !bothIntegers(x, y) || b.hint(at).level == anyNumber {
		return b.floatRemainder(x, y)
	}
	x, y = b.assume(x, 0, maxExact, at, anyNumber), b.assume(y, 1, maxExact, at, anyNumber)
	high := max(min(x.high, y.high-1), 0)
	fraction, _ := math.Frexp(y.low)
	switch {
	case y.known && fraction == 0.5:
		b.push(x)
		b.Const(wasm.I64, y.low-1)
		b.Op(wasm.I64And)
	case x.high <= maxWide && y.high <= maxWide:
		b.pushBits(x)
		b.pushBits(y)
		b.Op(wasm.I32RemU, wasm.I64ExtendI32U)
	default:
		b.push(x)
		b.push(y)
		b.Op(wasm.I64RemU)
	}
	n := b.popInteger(0, high)
	n.wide = y.known && high > maxSmall
	return n
}

// floatRemainder divides as integers where it can, since the host's remainder is slow.
func (b *builder) floatRemainder(x, y number) number {
	result := number{kind: float, local: b.newLocal(wasm.F64)}
	done, slow := b.Block(), b.Block()
	var whole [2]number
	for i, n := range []number{x, y} {
		whole[i] = n
		if n.kind == float {
			whole[i] = b.truncate(n)
			b.BranchIf(slow)
		}
		b.pushOutside(whole[i], 1, 1<<62)
		b.BranchIf(slow)
	}
	b.push(whole[0])
	b.push(whole[1])
	b.Op(wasm.I64RemU, wasm.F64ConvertI64S)
	b.Set(result.local)
	b.Branch(done)
	b.End()
	b.callHost(hostRemainder, x, y)
	b.Set(result.local)
	b.End()
	return result
}

func (b *builder) power(x, y number) number {
	if !y.known || y.low != 2 {
		b.callHost(hostPower, x, y)
		return b.pop(float)
	}
	// The interpreter's square is x * x, but for a result so small that it is rounded twice.
	square := b.floats(wasm.F64Mul, x, x)
	b.push(square)
	b.Const(wasm.F64, 0x1p-1000)
	b.Op(wasm.F64Lt)
	b.If()
	b.push(b.truth(x))
	b.If()
	b.callHost(hostPower, x, y)
	b.Set(square.local)
	b.End()
	b.End()
	return square
}

func (b *builder) bitwise(operator token.Token, x, y number) number {
	op, ok := map[token.Token]wasm.Op{
		token.AND: wasm.I32And, token.OR: wasm.I32Or, token.EXCLUSIVE_OR: wasm.I32Xor,
		token.SHIFT_LEFT: wasm.I32Shl, token.SHIFT_RIGHT: wasm.I32ShrS, token.UNSIGNED_SHIFT_RIGHT: wasm.I32ShrU,
	}[operator]
	if !ok {
		b.unsupported()
	}
	b.pushBits(x)
	b.pushBits(y)
	b.Op(op)
	switch {
	case operator == token.UNSIGNED_SHIFT_RIGHT && y.known && y.within(0, 31):
		return b.popBits(0, float64(uint32(maxWide)>>int(y.low)))
	case operator == token.UNSIGNED_SHIFT_RIGHT:
		return b.popBits(0, maxWide)
	case operator == token.AND && y.within(0, math.MaxInt32):
		return b.popBits(0, y.high)
	case (operator == token.AND || operator == token.SHIFT_RIGHT) && x.within(0, math.MaxInt32):
		return b.popBits(0, x.high)
	}
	return b.popBits(math.MinInt32, math.MaxInt32)
}
