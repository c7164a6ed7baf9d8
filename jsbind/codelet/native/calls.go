package native

import (
	"strings"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/wasm"
	"frepl/jsbind/tree"
)

// maxNesting is how many calls of one function may be in progress. A helper that takes a callback may well be
// used within itself. Anything deeper is taken for recursion, which cannot be inlined.
const maxNesting = 3

// A function is a closure.
type function struct {
	tree.Function
	code     *code
	frame    *frame   // in which it was made, or nil
	captured *outside // the value from outside whose code it is part of
}

// A frame is a call that is being inlined.
type frame struct {
	*function
	caller    *frame
	path      int
	this      value
	variables map[*ast.Identifier]binding
	targets   []*target

	end    wasm.Label
	result *slot
}

func (f *frame) inLibrary() bool { return f.function == nil || f.code.source == nil }

func (f *frame) isCompute() bool { return f.caller.function == nil }

func (b *builder) closure(e ast.Expression) value {
	f, _ := tree.AsFunction(e)
	return &function{Function: f, code: b.frame.code, frame: b.frame, captured: b.frame.captured}
}

func (b *builder) lookUp(id *ast.Identifier) binding {
	name, variable := id.Name.String(), b.frame.code.names.Variable[id]
	switch {
	case strings.HasPrefix(name, "%"):
		return binding{value: builtin(name)}
	case variable == nil && b.frame.inLibrary():
		return binding{value: libraryValue(name)}
	case variable == nil && name != "arguments":
		return binding{value: b.fromOutside(b.frame.captured, name, true)}
	}
	for f := b.frame; f != nil; f = f.frame {
		if bound, ok := f.variables[variable]; ok {
			return bound
		}
	}
	b.unsupported()
	return binding{}
}

func (b *builder) this() value {
	f := b.frame
	for f.Arrow && f.frame != nil {
		f = f.frame
	}
	if f.Arrow {
		return b.fromOutside(f.captured, tree.This, true)
	}
	if f.this == nil {
		b.unsupported()
	}
	return f.this
}

func (b *builder) callExpression(e *ast.CallExpression) value {
	var this, callee value
	if dot, ok := e.Callee.(*ast.DotExpression); ok {
		name := dot.Identifier.Name.String()
		switch receiver := b.expression(dot.Left).(type) {
		case array:
			return b.arrayMethod(receiver, name, b.expressions(e.ArgumentList), e)
		case number:
			return b.numberMethod(receiver, name, b.expressions(e.ArgumentList))
		case builtin:
			if name == "from" {
				return b.arrayFrom(receiver, b.expressions(e.ArgumentList), e)
			}
			callee = b.property(receiver, name)
		default:
			this, callee = receiver, b.property(receiver, name)
		}
	} else {
		callee = b.expression(e.Callee)
	}
	if len(e.ArgumentList) == 1 && tree.IsSpread(e.ArgumentList[0]) {
		return b.spreadInto(callee, e.ArgumentList[0].(*ast.SpreadElement))
	}
	return b.call(callee, this, b.expressions(e.ArgumentList), e)
}

func (b *builder) call(callee, this value, args []value, at ast.Node) value {
	switch f := callee.(type) {
	case *function:
		return b.inline(f, this, args, at)
	case builtin:
		return b.callBuiltin(string(f), args, at)
	}
	b.unsupported()
	return nil
}

func (b *builder) inline(f *function, this value, args []value, at ast.Node) value {
	if f.Suspends || f.Parameters.Rest != nil {
		b.unsupported()
	}
	nesting := 0
	for caller := b.frame; caller.function != nil; caller = caller.caller {
		if caller.Node == f.Node && !caller.inLibrary() {
			nesting++
		}
	}
	if nesting == maxNesting {
		b.refuse("recursion in " + b.quote())
	}
	site := b.point(at, "")
	if b.paths[site] == 0 {
		b.paths[site] = len(b.paths) + 1
	}
	called := &frame{function: f, caller: b.frame, path: b.paths[site], this: this}
	called.variables = map[*ast.Identifier]binding{}
	b.frame = called
	called.result, called.end = b.newSlot(f.Node, "result"), b.Block()
	b.receive(args)
	result := b.body()
	b.frame = called.caller
	return result
}

func (b *builder) receive(args []value) {
	f := b.frame
	for i, parameter := range f.Parameters.List {
		var given value = nothing{}
		if i < len(args) {
			given = args[i]
		}
		// A field that is bound anew is a mistake, which the interpreter reports.
		isFields := i == 0 && f.isCompute()
		b.takeApart(parameter.Target, b.orDefault(given, parameter.Initializer), b.declarer(isFields))
	}
	for _, id := range tree.VarNames(f.Vars) {
		if _, declared := f.variables[f.code.names.Variable[id]]; !declared {
			b.declarer(false)(id, nothing{})
		}
	}
}

// body compiles the function's statements, and gives its result.
func (b *builder) body() value {
	f, list := b.frame, b.frame.Body().List
	b.hoistFunctions(list)
	var last *ast.ReturnStatement
	if len(list) > 0 {
		last, _ = list[len(list)-1].(*ast.ReturnStatement)
		if last != nil {
			list = list[:len(list)-1]
		}
	}
	if b.statements(list) {
		if last != nil && f.result.holds == nil && !f.isCompute() { // the only return needs no slot
			result := b.returned(last)
			b.End()
			return result
		}
		b.attempt(func() { b.giveResult(b.returned(last)) })
	}
	b.End()
	if f.isCompute() {
		return nothing{}
	}
	if f.result.holds == nil {
		panic(b.refused)
	}
	return b.load(f.result)
}

func (b *builder) returned(s *ast.ReturnStatement) value {
	if s == nil || s.Argument == nil {
		return nothing{}
	}
	return b.expression(s.Argument)
}

func (b *builder) returnStatement(s *ast.ReturnStatement) {
	b.giveResult(b.returned(s))
	b.Branch(b.frame.end)
}

func (b *builder) giveResult(v value) {
	if !b.frame.isCompute() {
		b.storeResult(b.frame.result, v)
	} else if b.typeOf(v) == "boolean" {
		failed := b.not(v.(number))
		b.setCell(cellReturnedFalse, wasm.I32Store, func() { b.push(failed) })
	}
}
