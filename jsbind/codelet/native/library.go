package native

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/wasm"
	"frepl/jsbind/tree"
)

//go:embed library.js
var libraryText string

var library = sync.OnceValue(func() map[string]*function {
	program, err := parser.ParseFile(nil, "library.js", libraryText, 0)
	if err != nil {
		panic(err)
	}
	whole, functions := &code{names: tree.Resolve(program.Body)}, map[string]*function{}
	for _, statement := range program.Body {
		declared := statement.(*ast.FunctionDeclaration).Function
		f, _ := tree.AsFunction(declared)
		functions[declared.Name.Name.String()] = &function{Function: f, code: whole}
	}
	return functions
})

// libraryValue is what a free name means in the library.
func libraryValue(name string) value {
	if f := library()[name]; f != nil {
		return f
	}
	if name == "undefined" {
		return nothing{}
	}
	return builtin(name)
}

func (b *builder) arrayMethod(a array, name string, args []value, at ast.Node) value {
	method := library()[name]
	isUndefined := func(v value) bool { return b.typeOf(v) == "undefined" }
	switch {
	case method == nil || strings.HasPrefix(name, "$"):
	case len(args) >= len(method.Parameters.List) || slices.ContainsFunc(args, isUndefined):
	case (a.plain || a.depth > 0) && (name == "set" || name == "subarray"):
	default:
		return b.inline(method, nil, append([]value{a}, args...), at)
	}
	b.unsupported()
	return nil
}

func (b *builder) spread(e *ast.SpreadElement) array { return b.arrayOf(b.expression(e.Expression)) }

// spreadInto is Math.max(...a) or Math.min(...a).
func (b *builder) spreadInto(callee value, e *ast.SpreadElement) value {
	name, _ := callee.(builtin)
	if name != "Math.max" && name != "Math.min" {
		b.unsupported()
	}
	start := constant(math.Inf(1))
	if name == "Math.max" {
		start = constant(math.Inf(-1))
	}
	a := b.spread(e)
	b.charge(cost.OfMath("max"))
	return b.call(libraryValue("$fold"), nil, []value{a, callee, start}, e)
}

// callIntrinsic has the functions that library.js takes for granted.
func (b *builder) callIntrinsic(name string, args []value, at ast.Node) value {
	switch name {
	case "$giveUp":
		b.refuse("a rare case of " + b.quote())
	case "$charge":
		b.chargeElements(args[0].(number))
	case "$chargeSort":
		b.callHost(hostSortCycles, args[0].(number), constant(0))
		b.Op(wasm.I64TruncSatF64S)
		b.count(b.cycles, b.popInteger(0, maxExact))
	case "$uncounted":
		outer := b.uncounted
		b.uncounted = true
		result := b.call(args[0], nil, args[1:], at)
		b.uncounted = outer
		return result
	case "$whole":
		return b.position(args[0], -maxSmall, maxSmall)
	case "$isPlain":
		return truthValue(b.arrayOf(args[0]).plain || b.arrayOf(args[0]).depth > 0)
	case "$like":
		return b.blank(b.arrayOf(args[0]).arrayType, args[1])
	case "$view":
		a := b.arrayOf(args[0])
		a.address = b.addressOf(a, b.position(args[1], 0, maxSmall))
		a.length = b.position(args[2], 0, maxSmall)
		a.field = "" // its indices are not the field's, so the interpreter explains a wrong one
		return a
	case "$startsBefore":
		return b.compare(wasm.I64LtS, wasm.F64Lt, b.arrayOf(args[0]).address, b.arrayOf(args[1]).address)
	}
	return nothing{}
}

func (b *builder) arrayOf(v value) array {
	a, ok := v.(array)
	if !ok {
		b.unsupported()
	}
	return a
}
