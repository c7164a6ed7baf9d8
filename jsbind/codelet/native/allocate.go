package native

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/realm"
	"frepl/jsbind/codelet/wasm"
	"frepl/jsbind/tree"
)

// allocate takes room from the heap, which only the end of a loop's turn gives back.
func (b *builder) allocate(t arrayType, length number) array {
	for _, l := range b.loops {
		l.makesArrays = true
	}
	b.Get(b.heap)
	a := array{t, b.popInteger(0, maxMemory), length}
	b.push(b.addressOf(a, length))
	b.Const(wasm.I64, cellBytes-1)
	b.Op(wasm.I64Add)
	b.Const(wasm.I64, -cellBytes)
	b.Op(wasm.I64And)
	b.Set(b.heap)
	b.Get(b.heap)
	b.push(b.heapEnd)
	b.Op(wasm.I64GtS)
	b.leaveIf(b.newExit(exitHeapFull, "arrays that outlive their loop, from "+b.quote()))
	return a
}

// blank allocates an array of zeros, or of holes.
func (b *builder) blank(t arrayType, length value) array {
	t, filling := arrayType{element: t.element, plain: t.plain || t.depth > 0, access: writable}, 0.0
	if t.plain {
		t.element, filling = numbersOrHoles, hole
	}
	a := b.allocate(t, b.position(length, 0, realm.MaxArrayLength))
	b.push(a.address)
	next := b.popInteger(0, maxMemory)
	done, again := b.Block(), b.Loop()
	b.push(next)
	b.Get(b.heap)
	b.Op(wasm.I64GeS)
	b.BranchIf(done)
	b.pushBits(next)
	b.Const(wasm.I64, filling)
	b.Access(wasm.I64Store, 0)
	b.push(b.add(next, constant(cellBytes)))
	b.Set(next.local)
	b.Branch(again)
	b.End()
	b.End()
	return a
}

func (b *builder) chargeElements(n number) {
	elements, each := b.position(n, 0, maxSmall), constant(cost.PerElement)
	b.count(b.cycles,
		b.exactly(wasm.I64Mul, wasm.F64Mul, elements, each, elements.low*each.low, elements.high*each.low))
}

func (b *builder) arrayLiteral(e *ast.ArrayLiteral) value {
	if len(e.Value) == 1 && tree.IsSpread(e.Value[0]) {
		return b.arrayFrom("Array", []value{b.spread(e.Value[0].(*ast.SpreadElement))}, e)
	}
	items := b.expressions(e.Value)
	length := constant(float64(len(items)))
	if !slices.ContainsFunc(items, func(v value) bool { return b.typeOf(v) != "number" }) {
		a := b.allocate(arrayType{element: numbersOrHoles, plain: true, access: writable}, length)
		for i, item := range items {
			b.setElement(a, constant(float64(i)), item)
		}
		return a
	}
	var rows form
	for _, item := range items {
		row, _ := formOf(item)
		var alike bool
		rows, alike = rows.and(row)
		if !alike || row.sort != anArray {
			return tuple(items)
		}
	}
	rows.array.depth++
	a := b.allocate(rows.array, length)
	for i, item := range items {
		for half, n := range []number{item.(array).address, item.(array).length} {
			b.pushBits(a.address)
			b.pushBits(n)
			b.Access(wasm.I32Store, i*rowBytes+half*rowBytes/2)
		}
	}
	return a
}

func (b *builder) construct(e *ast.NewExpression) value {
	name, _ := b.expression(e.Callee).(builtin)
	b.typeMadeBy(name)
	return b.newArray(string(name), b.expressions(e.ArgumentList), e)
}

func (b *builder) typeMadeBy(constructor builtin) arrayType {
	if constructor == "Array" {
		return arrayType{plain: true}
	}
	if !slices.Contains(realm.TypedArrays, string(constructor)) {
		b.unsupported()
	}
	return arrayType{element: elementOf(string(constructor))}
}

func (b *builder) newArray(constructor string, args []value, at ast.Node) value {
	if len(args) != 1 {
		b.unsupported()
	}
	if b.typeOf(args[0]) == "number" {
		a := b.blank(b.typeMadeBy(builtin(constructor)), args[0])
		b.chargeElements(a.length)
		return a
	}
	if constructor == "Array" {
		b.unsupported()
	}
	return b.arrayFrom(builtin(constructor), args, at)
}

// arrayFrom is Array.from, or that of a typed array.
func (b *builder) arrayFrom(constructor builtin, args []value, at ast.Node) value {
	if len(args) == 0 || len(args) > 2 {
		b.unsupported()
	}
	helper := "$copyFrom"
	if _, onlyLength := args[0].(record); onlyLength && len(args[0].(record)) == 1 {
		helper = "$generate"
	} else if _, ok := args[0].(array); !ok {
		b.unsupported()
	}
	a := b.blank(b.typeMadeBy(constructor), b.property(args[0], "length"))
	b.chargeElements(a.length)
	return b.call(libraryValue(helper), nil, append([]value{a}, args...), at)
}
