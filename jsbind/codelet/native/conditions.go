package native

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/codelet/wasm"
)

func (b *builder) compare(onIntegers, onFloats wasm.Op, x, y number) number {
	if bothIntegers(x, y) {
		b.push(x)
		b.push(y)
		b.Op(onIntegers)
	} else {
		b.pushFloat(x)
		b.pushFloat(y)
		b.Op(onFloats)
	}
	return b.pop(boolean)
}

func (b *builder) not(holds number) number {
	if holds.known {
		return truthValue(holds.low == 0)
	}
	b.push(holds)
	b.Op(wasm.I32Eqz)
	return b.pop(boolean)
}

func (b *builder) equal(left, right value, strict bool) number {
	leftNothing, leftIsNothing := left.(nothing)
	rightNothing, rightIsNothing := right.(nothing)
	if leftIsNothing || rightIsNothing {
		b.typeOf(left) // refuses a value of which nothing is known
		b.typeOf(right)
		return truthValue(leftIsNothing && rightIsNothing && (!strict || leftNothing == rightNothing))
	}
	leftType, rightType := b.typeOf(left), b.typeOf(right)
	switch {
	case leftType != rightType && strict:
		return truthValue(false)
	case leftType == "string" && rightType == "string":
		return truthValue(b.literalText(left) == b.literalText(right))
	}
	return b.compare(wasm.I64Eq, wasm.F64Eq, b.numberOf(left), b.numberOf(right))
}

func (b *builder) typeOf(v value) string {
	switch v := v.(type) {
	case number:
		if v.kind == boolean {
			return "boolean"
		}
		return "number"
	case text:
		return "string"
	case *function, builtin:
		return "function"
	case nothing:
		if !v.null {
			return "undefined"
		}
	case *outside:
		if v.sort != anObject {
			b.unsupported()
		}
	}
	return "object"
}

// truth is JavaScript's ToBoolean.
func (b *builder) truth(v value) number {
	switch v := v.(type) {
	case nothing:
		return truthValue(false)
	case text:
		return truthValue(b.literalText(v) != "")
	case number:
		switch {
		case v.kind == boolean:
			return v
		case v.known:
			return truthValue(v.low > 0 || v.low < 0)
		case v.kind == float:
			return b.compare(wasm.I64GtS, wasm.F64Gt, b.floats(wasm.F64Abs, v), constant(0))
		}
		return b.compare(wasm.I64Ne, wasm.F64Ne, v, constant(0))
	}
	b.typeOf(v)
	return truthValue(true)
}

// jumpIf branches if the truth of a condition is as given. It says which of the two ways can be taken.
func (b *builder) jumpIf(condition ast.Expression, when bool, to wasm.Label) (jumps, goesOn bool) {
	defer b.enter(condition)()
	switch e := condition.(type) {
	case *ast.SequenceExpression:
		last := len(e.Sequence) - 1
		for _, before := range e.Sequence[:last] {
			b.expression(before)
		}
		return b.jumpIf(e.Sequence[last], when, to)
	case *ast.UnaryExpression:
		if e.Operator == token.NOT {
			return b.jumpIf(e.Operand, !when, to)
		}
	case *ast.BinaryExpression:
		if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR {
			return b.jumpOnLogic(e, when, to)
		}
	}
	return b.jumpOnValue(b.expression(condition), when, to)
}

func (b *builder) jumpOnValue(v value, when bool, to wasm.Label) (jumps, goesOn bool) {
	holds := b.truth(v)
	if holds.known {
		jumps = when == (holds.low != 0)
		if jumps {
			b.Branch(to)
		}
		return jumps, !jumps
	}
	b.push(holds)
	if when {
		b.BranchIf(to)
		return true, true
	}
	// wazero joins a comparison with its branch only if no negation stands between them.
	b.If()
	b.Op(wasm.Else)
	b.Branch(to)
	b.End()
	return true, true
}

func (b *builder) jumpOnLogic(e *ast.BinaryExpression, when bool, to wasm.Label) (jumps, goesOn bool) {
	decisive := e.Operator == token.LOGICAL_OR // the truth of the left side that settles the whole
	skip := b.Block()
	settledAt := skip
	if decisive == when {
		settledAt = to
	}
	settled, open := b.jumpIf(e.Left, decisive, settledAt)
	if open {
		jumps, goesOn = b.jumpIf(e.Right, when, to)
	}
	b.End()
	return jumps || settled && decisive == when, goesOn || settled && decisive != when
}

// choose gives first if test goes on, and second if it jumps to the label.
func (b *builder) choose(at ast.Node, test func(wasm.Label) (jumps, goesOn bool), first, second func() value) value {
	done, otherwise := b.Block(), b.Block()
	jumps, goesOn := test(otherwise)
	if !jumps || !goesOn {
		b.End()
		b.End()
		if jumps {
			return second()
		}
		return first()
	}
	result := b.newSlot(at, "choice")
	firstCompiled := b.attempt(func() { b.storeResult(result, first()) })
	b.Branch(done)
	b.End()
	secondCompiled := b.attempt(func() { b.storeResult(result, second()) })
	b.End()
	if !firstCompiled && !secondCompiled {
		panic(b.refused)
	}
	return b.load(result)
}

func (b *builder) conditional(e *ast.ConditionalExpression) value {
	return b.choose(e,
		func(otherwise wasm.Label) (bool, bool) { return b.jumpIf(e.Test, false, otherwise) },
		func() value { return b.expression(e.Consequent) },
		func() value { return b.expression(e.Alternate) })
}

func isLogical(operator token.Token) bool {
	return operator == token.LOGICAL_AND || operator == token.LOGICAL_OR || operator == token.COALESCE
}

func (b *builder) logical(e *ast.BinaryExpression) value {
	left := b.expression(e.Left)
	right := func() value { return b.expression(e.Right) }
	if e.Operator == token.COALESCE {
		if _, missing := left.(nothing); missing {
			return right()
		}
		b.typeOf(left)
		return left
	}
	test := func(to wasm.Label) (bool, bool) { return b.jumpOnValue(left, e.Operator == token.LOGICAL_AND, to) }
	return b.choose(e, test, func() value { return left }, right)
}
