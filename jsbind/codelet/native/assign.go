package native

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

// A place is the target of an assignment, with its object and its index worked out.
type place struct {
	get func() value
	set func(value)
}

func (b *builder) placeOf(target ast.Expression) place {
	defer b.enter(target)()
	var bound binding
	switch t := target.(type) {
	case *ast.Identifier:
		bound = b.lookUp(t)
	case *ast.DotExpression:
		object, _ := b.expression(t.Left).(record)
		bound = object[t.Identifier.Name.String()]
	case *ast.BracketExpression:
		a, isArray := b.expression(t.Left).(array)
		index, isNumber := b.expression(t.Member).(number)
		if isArray && isNumber && index.kind != boolean && a.access != readOnly && a.depth == 0 {
			index = b.index(a, index, true)
			return place{
				get: func() value { return b.element(a, index) },
				set: func(v value) { b.setElement(a, index, v) },
			}
		}
	}
	if bound.slot == nil {
		b.refuse("an assignment to " + b.quote())
	}
	return place{get: func() value { return b.load(bound.slot) }, set: func(v value) { b.store(bound.slot, v) }}
}

func (b *builder) assignment(e *ast.AssignExpression) value {
	if _, isPattern := e.Left.(ast.Pattern); isPattern {
		v := b.toTakeApart(e.Left, e.Right)
		b.takeApart(e.Left, v, b.assignTo)
		return v
	}
	if isLogical(e.Operator) {
		b.unsupported()
	}
	target := b.placeOf(e.Left)
	var v value
	if e.Operator == token.ASSIGN {
		v = b.expression(e.Right)
	} else {
		v = b.operate(e.Operator, target.get(), b.expression(e.Right), b.point(e, ""))
	}
	target.set(v)
	return v
}

func (b *builder) assignTo(target ast.Expression, v value) { b.placeOf(target).set(v) }

// step is ++ or --.
func (b *builder) step(e *ast.UnaryExpression) value {
	target, by := b.placeOf(e.Operand), constant(1)
	if e.Operator == token.DECREMENT {
		by = constant(-1)
	}
	before := b.numberOf(target.get())
	after := b.add(before, by)
	target.set(after)
	if e.Postfix {
		return before
	}
	return after
}

// toTakeApart evaluates what a target is given. In  [a, b] = [b, a]  it makes no array.
func (b *builder) toTakeApart(target, source ast.Expression) value {
	_, isPattern := target.(*ast.ArrayPattern)
	if list, ok := source.(*ast.ArrayLiteral); ok && isPattern && !slices.ContainsFunc(list.Value, tree.IsSpread) {
		return tuple(b.expressions(list.Value))
	}
	return b.expression(source)
}

// takeApart gives each name or member in a target, which may be a pattern, its part of a value.
func (b *builder) takeApart(target ast.Expression, v value, give func(ast.Expression, value)) {
	defer b.enter(target)()
	switch t := target.(type) {
	case *ast.AssignExpression:
		b.takeApart(t.Left, b.orDefault(v, t.Right), give)
	case *ast.ArrayPattern:
		if t.Rest != nil {
			b.unsupported()
		}
		for i, element := range t.Elements {
			if element != nil {
				b.takeApart(element, b.item(v, i), give)
			}
		}
	case *ast.ObjectPattern:
		if _, missing := v.(nothing); missing || t.Rest != nil {
			b.unsupported()
		}
		for _, property := range t.Properties {
			if tree.KeyOf(property) == "" {
				b.unsupported()
			}
			part := b.property(v, tree.KeyOf(property))
			if short, ok := property.(*ast.PropertyShort); ok {
				give(&short.Name, b.orDefault(part, short.Initializer))
			} else {
				b.takeApart(property.(*ast.PropertyKeyed).Value, part, give)
			}
		}
	default:
		give(target, v)
	}
}

// item is what an array pattern finds at an index.
func (b *builder) item(list value, i int) value {
	switch list := list.(type) {
	case array:
		list.field = "" // past the end there is undefined, and no error
		return b.member(list, constant(float64(i)))
	case tuple:
		if i >= len(list) {
			return nothing{}
		}
		return list[i]
	}
	b.unsupported()
	return nil
}

func (b *builder) orDefault(v value, initializer ast.Expression) value {
	if initializer != nil && b.typeOf(v) == "undefined" {
		return b.expression(initializer)
	}
	return v
}

// declarer gives the function that declares a name, as a constant or as a variable.
func (b *builder) declarer(constant bool) func(ast.Expression, value) {
	return func(target ast.Expression, v value) {
		variable := b.frame.code.names.Variable[target.(*ast.Identifier)]
		if constant || !b.frame.code.names.Assigned[variable] {
			b.frame.variables[variable] = binding{value: v}
		} else {
			b.frame.variables[variable] = b.variable(variable, "", v)
		}
	}
}

func (b *builder) declare(list []*ast.Binding, give func(ast.Expression, value)) {
	for _, declared := range list {
		var v value = nothing{}
		if declared.Initializer != nil {
			v = b.toTakeApart(declared.Target, declared.Initializer)
		}
		b.takeApart(declared.Target, v, give)
	}
}

// initialiseVars is a var statement. Its names have been declared at the start of the function.
func (b *builder) initialiseVars(list []*ast.Binding) {
	for _, declared := range list {
		if declared.Initializer != nil {
			b.declare([]*ast.Binding{declared}, b.assignTo)
		}
	}
}
