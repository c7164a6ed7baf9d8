package rewrite

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"frepl/jsbind/tree"
)

// checkDistinct refuses a name that one cell declares twice, as JavaScript does.
func checkDistinct(lexical, others []*ast.Identifier) error {
	seen := map[unistring.String]*ast.Identifier{}
	for _, id := range others {
		seen[id.Name] = id
	}
	for _, id := range lexical {
		if first := seen[id.Name]; first != nil {
			return &Error{
				Message: fmt.Sprintf("Identifier '%s' has already been declared", id.Name),
				Offset:  int(max(id.Idx, first.Idx)) - 1,
			}
		}
		seen[id.Name] = id
	}
	return nil
}

// lowerTopLevel turns a cell's declarations into calls of the Let and Const helpers, and its last
// expression into a return. A var needs nothing: left undeclared, it finds the global of its name.
func (w *rewriter) lowerTopLevel(body []ast.Statement) []ast.Statement {
	if len(body) == 0 {
		return nil
	}
	if last, ok := body[len(body)-1].(*ast.ExpressionStatement); ok {
		body[len(body)-1] = &ast.ReturnStatement{Return: last.Idx0(), Argument: last.Expression}
	}
	directives := slices.IndexFunc(body, func(s ast.Statement) bool { return !isDirective(s) })
	hoisted := slices.Clone(body[:directives])
	var rest []ast.Statement
	for _, statement := range body[directives:] {
		switch s := statement.(type) {
		case *ast.FunctionDeclaration:
			// Without a name of its own, the function finds itself through the global, as a declared one does.
			name := s.Function.Name
			s.Function.Name = nil
			hoisted = append(hoisted, w.define(Let, name, s.Function))
		case *ast.ClassDeclaration:
			rest = append(rest, w.define(Let, s.Class.Name, s.Class))
		case *ast.LexicalDeclaration:
			for _, binding := range s.List {
				rest = append(rest, w.lowerBinding(binding, s.Token == token.CONST)...)
			}
		default:
			rest = append(rest, s)
		}
	}
	return append(hoisted, rest...)
}

func isDirective(statement ast.Statement) bool {
	s, ok := statement.(*ast.ExpressionStatement)
	if ok {
		_, ok = s.Expression.(*ast.StringLiteral)
	}
	return ok
}

func (w *rewriter) lowerBinding(binding *ast.Binding, constant bool) []ast.Statement {
	at, value := binding.Idx0(), binding.Initializer
	if name, ok := binding.Target.(*ast.Identifier); ok {
		switch {
		case constant && value == nil: // left for the compiler to refuse
			return []ast.Statement{&ast.LexicalDeclaration{Idx: at, Token: token.CONST, List: []*ast.Binding{binding}}}
		case constant:
			return []ast.Statement{w.define(Const, name, value)}
		case value == nil:
			value = &ast.UnaryExpression{Operator: token.VOID, Idx: at, Operand: &ast.NullLiteral{Idx: at}}
		}
		return []ast.Statement{w.define(Let, name, value)}
	}
	// A pattern's names are made assignable once the value is known, and sealed after it is taken apart.
	names, args := tree.BoundNames(binding.Target), []ast.Expression{value}
	for _, name := range names {
		args = append(args, quoted(name))
	}
	lowered := []ast.Statement{&ast.ExpressionStatement{Expression: tree.Assign(binding.Target, w.call(Let, at, args...))}}
	if constant {
		for _, name := range names {
			lowered = append(lowered, w.define(Const, name, name))
		}
	}
	return lowered
}

func (w *rewriter) define(helper string, name *ast.Identifier, value ast.Expression) ast.Statement {
	switch value.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		// {f: () => …}.f gives an anonymous function its name.
		property := &ast.PropertyKeyed{Key: quoted(name), Kind: ast.PropertyKindValue, Value: value}
		value = &ast.DotExpression{Left: &ast.ObjectLiteral{LeftBrace: name.Idx, Value: []ast.Property{property}}, Identifier: *name}
	}
	return &ast.ExpressionStatement{Expression: w.call(helper, name.Idx, value, quoted(name))}
}

func quoted(name *ast.Identifier) ast.Expression {
	return &ast.StringLiteral{Idx: name.Idx, Value: name.Name}
}
