package native

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"frepl/core/api"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/realm"
	"frepl/jsbind/codelet/wasm"
)

// maxNodes bounds the inlined code, and so the time to compile it.
const maxNodes = 30_000

// A value is what an expression gives: a number, an array, a nothing, a text, a tuple, a record, a *function,
// a builtin or an *outside.
type value interface{ isValue() }

// nothing is undefined or null.
type nothing struct{ null bool }

// A tuple is an array literal that is only taken apart.
type tuple []value

// A record is an object whose properties are known. Each is a value that cannot change, or a *slot.
type record map[string]binding

// A builtin is a function that the builder has code for, by its name in the realm or in the library.
type builtin string

func (number) isValue()    {}
func (array) isValue()     {}
func (nothing) isValue()   {}
func (text) isValue()      {}
func (tuple) isValue()     {}
func (record) isValue()    {}
func (*function) isValue() {}
func (builtin) isValue()   {}
func (*outside) isValue()  {}

// A builder makes one pass over a codelet.
type builder struct {
	*Compiler
	wasm.Code
	program *program
	start   wasm.Code // loads the cells, before the rest
	locals  []wasm.Type
	learned bool // a hint has changed, so this pass is void

	frame     *frame
	loops     []*loop
	node      ast.Node // the innermost of the user's that is being compiled
	nodeIn    *code
	nodes     int
	uncounted bool
	refused   *exit // the last construct that was outside the subset

	cycles, flops, nextPoll, heap wasm.Local
	heapEnd, ownCells, toMarks    number
}

func (b *builder) newLocal(t wasm.Type) wasm.Local {
	b.locals = append(b.locals, t)
	return wasm.Local(len(b.locals) - 1)
}

func (b *builder) build(params goja.Value) {
	b.cycles, b.flops, b.nextPoll = b.newLocal(wasm.I64), b.newLocal(wasm.I64), b.newLocal(wasm.I64)
	b.heap, b.heapEnd = b.cell(cellHeap).local, b.cell(cellHeapEnd)
	b.ownCells, b.toMarks = b.cell(cellOwn), b.cell(cellToMarks)

	fields, shapes := record{}, record{}
	for i, field := range b.definition.Fields {
		t := arrayType{element: elementOf(realm.TypedArrayOf(b.fields[i].DType)), field: field.Key}
		t.access = map[api.Access]access{api.Input: readOnly, api.Output: marked, api.InOut: writable}[field.Value]
		at := fieldCell(i)
		fields[field.Key] = binding{value: array{t, b.cell(at), b.smallCell(at + 1)}}
		shapeType := arrayType{element: smallIntegers, plain: true}
		shapes[field.Key] = binding{value: array{shapeType, b.cell(at + 2), b.smallCell(at + 3)}}
	}
	vertex := record{"shapes": {value: shapes}, "random": {value: builtin("random")}}
	for i, name := range []string{"tile", "replica", "worker", "workers"} {
		vertex[name] = binding{value: b.smallCell(cellTile + i)}
	}
	b.frame = &frame{}
	b.attempt(func() {
		this := b.root(&b.program.shared, "this", b.definition.Literal)
		compute, ok := b.fromOutside(this.(*outside), "compute", false).(*function)
		if !ok {
			panic(&exit{reason: "a compute that is bound, or uses super, private names, eval or with"})
		}
		b.inline(compute, this, []value{fields, b.root(&b.program.own, "params", params), vertex}, nil)
	})
	b.setCell(cellCycles, wasm.I64Store, func() { b.Get(b.cycles) })
	b.setCell(cellFlops, wasm.I64Store, func() { b.Get(b.flops) })
}

func (b *builder) finish() *program {
	opening := b.addExits()
	b.program.load(wasm.Module(b.locals, &b.start, opening, &b.Code))
	return b.program
}

// cell loads an integer that the machine has put in memory.
func (b *builder) cell(index int) number {
	n := number{kind: integer, local: b.newLocal(wasm.I64), high: maxMemory}
	b.start.Const(wasm.I32, 0)
	b.start.Access(wasm.I64Load, index*cellBytes)
	b.start.Set(n.local)
	return n
}

func (b *builder) smallCell(index int) number {
	n := b.cell(index)
	n.high = maxSmall
	return n
}

func (b *builder) setCell(index int, store wasm.Op, push func()) {
	b.Const(wasm.I32, 0)
	push()
	b.Access(store, index*cellBytes)
}

// charge counts work.
func (b *builder) charge(price cost.Price) {
	b.count(b.cycles, constant(float64(price.Cycles)))
	b.count(b.flops, constant(float64(price.Flops)))
}

func (b *builder) count(counter wasm.Local, amount number) {
	if amount.high == 0 {
		return
	}
	op := wasm.I64Add
	if b.uncounted { // it still brings the next poll nearer
		counter, op = b.nextPoll, wasm.I64Sub
	}
	b.Get(counter)
	b.push(amount)
	b.Op(op)
	b.Set(counter)
}

// callHost leaves the host's result on the stack.
func (b *builder) callHost(function hostFunction, x, y number) {
	b.Const(wasm.I32, float64(function))
	b.pushFloat(x)
	b.pushFloat(y)
	b.CallHost()
}
