package native

import (
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

func (b *builder) expression(expression ast.Expression) value {
	defer b.enter(expression)()
	switch e := expression.(type) {
	case *ast.NumberLiteral:
		if x, ok := tree.NumberOf(e); ok {
			return constant(x)
		}
	case *ast.BooleanLiteral:
		return truthValue(e.Value)
	case *ast.NullLiteral:
		return nothing{null: true}
	case *ast.StringLiteral:
		return literal(e.Value.String())
	case *ast.TemplateLiteral:
		return b.template(e)
	case *ast.ArrayLiteral:
		return b.arrayLiteral(e)
	case *ast.ObjectLiteral:
		return b.objectLiteral(e)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return b.closure(e)
	case *ast.Identifier:
		return b.valueOf(b.lookUp(e))
	case *ast.ThisExpression:
		return b.this()
	case *ast.DotExpression:
		return b.property(b.expression(e.Left), e.Identifier.Name.String())
	case *ast.BracketExpression:
		return b.member(b.expression(e.Left), b.expression(e.Member))
	case *ast.UnaryExpression:
		return b.unary(e)
	case *ast.BinaryExpression:
		if isLogical(e.Operator) {
			return b.logical(e)
		}
		return b.operate(e.Operator, b.expression(e.Left), b.expression(e.Right), b.point(e, ""))
	case *ast.ConditionalExpression:
		return b.conditional(e)
	case *ast.AssignExpression:
		return b.assignment(e)
	case *ast.SequenceExpression:
		values := b.expressions(e.Sequence)
		return values[len(values)-1]
	case *ast.CallExpression:
		return b.callExpression(e)
	case *ast.NewExpression:
		return b.construct(e)
	}
	b.unsupported()
	return nil
}

func (b *builder) expressions(list []ast.Expression) []value {
	values := make([]value, len(list))
	for i, e := range list {
		if e == nil { // a hole in an array literal
			b.unsupported()
		}
		values[i] = b.expression(e)
	}
	return values
}

func (b *builder) unary(e *ast.UnaryExpression) value {
	if e.Operator == token.INCREMENT || e.Operator == token.DECREMENT {
		return b.step(e)
	}
	operand := b.expression(e.Operand)
	switch e.Operator {
	case token.NOT:
		return b.not(b.truth(operand))
	case token.PLUS:
		return b.numberOf(operand)
	case token.MINUS:
		return b.negate(b.numberOf(operand))
	case token.BITWISE_NOT:
		return b.bitwise(token.EXCLUSIVE_OR, b.numberOf(operand), constant(-1))
	case token.TYPEOF:
		return literal(b.typeOf(operand))
	case token.VOID:
		return nothing{}
	}
	b.unsupported()
	return nil
}

func (b *builder) objectLiteral(e *ast.ObjectLiteral) value {
	object := record{}
	for _, property := range e.Value {
		var v value
		switch p := property.(type) {
		case *ast.PropertyShort:
			v = b.expression(&p.Name)
		case *ast.PropertyKeyed:
			if p.Kind == ast.PropertyKindValue || p.Kind == ast.PropertyKindMethod {
				v = b.expression(p.Value)
			}
		}
		key := tree.KeyOf(property)
		if v == nil || key == "" || key == "__proto__" {
			b.unsupported()
		}
		object[key] = b.variable(e, key, v)
	}
	return object
}

func (b *builder) property(object value, name string) value {
	switch o := object.(type) {
	case array:
		if name == "length" {
			return o.length
		}
	case tuple:
		if name == "length" {
			return constant(float64(len(o)))
		}
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(o) {
			return o[i]
		}
	case record:
		if bound, ok := o[name]; ok {
			return b.valueOf(bound)
		}
		if b.realm.VM.NewObject().Get(name) == nil { // it is not inherited either
			return nothing{}
		}
	case builtin:
		if o == "Number" {
			return b.memberOfNumber(name)
		}
	case *outside:
		if o.sort == anObject {
			return b.fromOutside(o, name, false)
		}
	}
	b.unsupported()
	return nil
}

// memberOfNumber is such as Number.isNaN or Number.EPSILON.
func (b *builder) memberOfNumber(name string) value {
	member := b.examine(b.realm.Builtin("Number").Get(name))
	if member.sort == aNumber {
		return constant(member.js.ToFloat())
	}
	if member.sort != aBuiltin {
		b.unsupported()
	}
	return builtin(member.text)
}

func (b *builder) member(object, key value) value {
	if a, ok := object.(array); ok {
		if index, ok := key.(number); ok && index.kind != boolean {
			return b.element(a, b.index(a, index, false))
		}
	}
	return b.property(object, b.keyOf(key))
}

// keyOf is the name of a property, which must be known as the code is compiled.
func (b *builder) keyOf(key value) string {
	if n, ok := key.(number); ok && n.known && n.kind == integer {
		return strconv.Itoa(int(n.low))
	}
	return b.literalText(key)
}
