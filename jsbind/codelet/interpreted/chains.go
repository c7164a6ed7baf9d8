package interpreted

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

// chain guards an optional chain. No hook can stand inside one, so it becomes a condition:
//
//	a?.m(x)  →  (t = a) == null ? undefined : t.m(x)
func (g *guards) chain(whole ast.Expression) ast.Expression {
	link, isCalled := firstOptional(&whole)
	if link == nil {
		g.Expression(&whole)
		return whole
	}
	tested := (*link).(*ast.Optional).Expression
	if _, computed := tested.(*ast.BracketExpression); computed && isCalled { // its key must not be evaluated twice
		tree.VisitChildren(g, whole)
		return &ast.OptionalChain{Expression: whole}
	}
	if method, ok := tested.(*ast.DotExpression); ok && isCalled { // it keeps its this
		g.Expression(&method.Left)
		*link = &ast.DotExpression{Left: keep(&method.Left), Identifier: method.Identifier}
	} else {
		g.Expression(&tested)
		*link = keep(&tested)
	}
	at := tested.Idx0()
	return &ast.ConditionalExpression{
		Test:       &ast.BinaryExpression{Operator: token.EQUAL, Left: tested, Right: &ast.NullLiteral{Idx: at}},
		Consequent: &ast.UnaryExpression{Operator: token.VOID, Idx: at, Operand: tree.Integer(0, at)},
		Alternate:  g.chain(whole),
	}
}

// firstOptional finds the leftmost ?. of a chain, and whether a call follows it. It is nil if there is none.
func firstOptional(slot *ast.Expression) (link *ast.Expression, isCalled bool) {
	for afterCall := false; ; {
		_, isCall := (*slot).(*ast.CallExpression)
		switch e := (*slot).(type) {
		case *ast.Optional:
			link, isCalled = slot, afterCall
			slot = &e.Expression
		case *ast.DotExpression:
			slot = &e.Left
		case *ast.BracketExpression:
			slot = &e.Left
		case *ast.CallExpression:
			slot = &e.Callee
		default:
			return link, isCalled
		}
		afterCall = isCall
	}
}

// inOptionalChain reports whether an expression comes after a ?., so that it cannot be taken out of its chain.
func inOptionalChain(expression ast.Expression) bool {
	link, _ := firstOptional(&expression)
	return link != nil
}
