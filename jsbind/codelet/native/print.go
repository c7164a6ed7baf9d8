package native

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/realm"
)

// maxLines is how much printing a vertex may hold back. After that it runs in the interpreter, which prints at once.
const maxLines = 1000

// A text is a string, as a list of pieces. It can be compared or be a key only if they are all literal.
type text []piece

// A piece is a literal or a number.
type piece struct {
	literal string
	number  *number
	method  string // that formats the number, with digits
	digits  int
}

func literal(s string) text { return text{{literal: s}} }

func (b *builder) literalText(v value) string {
	pieces, ok := v.(text)
	var whole strings.Builder
	for _, p := range pieces {
		ok = ok && p.number == nil
		whole.WriteString(p.literal)
	}
	if !ok {
		b.unsupported()
	}
	return whole.String()
}

func (b *builder) join(parts ...value) (joined text) {
	for _, part := range parts {
		switch part := part.(type) {
		case text:
			joined = append(joined, part...)
		case number:
			joined = append(joined, piece{number: &part})
		default:
			b.unsupported()
		}
	}
	if len(joined) > maxNodes {
		b.unsupported()
	}
	return joined
}

func (b *builder) template(e *ast.TemplateLiteral) value {
	if e.Tag != nil {
		b.unsupported()
	}
	var parts []value
	for i, element := range e.Elements {
		parts = append(parts, literal(element.Parsed.String()))
		if i < len(e.Expressions) {
			parts = append(parts, b.expression(e.Expressions[i]))
		}
	}
	return b.join(parts...)
}

func (b *builder) numberMethod(n number, name string, args []value) value {
	if len(args) == 1 && n.kind != boolean && slices.Contains([]string{"toFixed", "toExponential"}, name) {
		if digits := b.numberOf(args[0]); digits.known && digits.within(0, 100) {
			return text{{number: &n, method: name, digits: int(digits.low)}}
		}
	}
	b.unsupported()
	return nil
}

// A printCall is a call of the console, whose numbers the code passes in order.
type printCall struct {
	function  string
	arguments []text
	isText    []bool
}

func (b *builder) print(function string, args []value) value {
	call := &printCall{function: function}
	for _, arg := range args {
		pieces := b.join(arg)
		call.arguments = append(call.arguments, pieces)
		call.isText = append(call.isText, b.typeOf(arg) == "string")
		for _, p := range pieces {
			if p.number != nil {
				b.passNumber(*p.number)
			}
		}
	}
	b.program.prints = append(b.program.prints, call)
	b.callHost(hostPrint, constant(float64(len(b.program.prints)-1)), constant(0))
	b.push(b.truth(b.pop(float)))
	b.interpretIf("much printing")
	return nothing{}
}

// Line is a call of the console that a vertex has held back.
type Line struct {
	call    *printCall
	numbers []float64
}

// Print makes the call.
func (l Line) Print(r *realm.Realm) {
	var args []goja.Value
	numbers := l.numbers
	for i, pieces := range l.call.arguments {
		var whole strings.Builder
		var last goja.Value
		for _, p := range pieces {
			last = r.VM.ToValue(p.literal)
			if p.number != nil {
				last, numbers = p.valueOf(r.VM, numbers[0]), numbers[1:]
			}
			whole.WriteString(last.String())
		}
		if l.call.isText[i] {
			last = r.VM.ToValue(whole.String())
		}
		args = append(args, last)
	}
	invoke(r.Builtin(l.call.function), goja.Undefined(), args...)
}

func (p piece) valueOf(vm *goja.Runtime, x float64) goja.Value {
	if p.number.kind == boolean {
		return vm.ToValue(x != 0)
	}
	if p.method == "" {
		return vm.ToValue(x)
	}
	return invoke(vm.ToValue(x).ToObject(vm).Get(p.method), vm.ToValue(x), vm.ToValue(p.digits))
}

func invoke(function, this goja.Value, args ...goja.Value) goja.Value {
	call, _ := goja.AssertFunction(function)
	result, err := call(this, args...)
	if err != nil {
		panic(err)
	}
	return result
}
