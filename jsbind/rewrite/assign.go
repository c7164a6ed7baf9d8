package rewrite

import (
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

// temporaries counts a function's hidden variables, which are taken and given back like a stack.
type temporaries struct{ live, most int }

func temporary(index int, at file.Idx) *ast.Identifier { return tree.Hidden(strconv.Itoa(index), at) }

// inFunction rewrites a function's body, and declares the temporaries that it needs.
func (w *rewriter) inFunction(declarations *[]*ast.VariableDeclaration, rewriteBody func()) {
	outer := w.temps
	w.temps = temporaries{}
	rewriteBody()
	for i := range w.temps.most {
		*declarations = append(*declarations, &ast.VariableDeclaration{Var: 1, List: []*ast.Binding{{Target: temporary(i, 1)}}})
	}
	w.temps = outer
}

// outsideBody rewrites parameter defaults and class fields, which have no scope for temporaries.
// An expression that needs some gets an arrow function around it.
type outsideBody struct{ *rewriter }

func (o outsideBody) Expression(slot *ast.Expression) {
	_, isPattern := (*slot).(ast.Pattern)
	if e, ok := (*slot).(*ast.AssignExpression); isPattern || ok && e.Operator == token.ASSIGN {
		tree.VisitOperands(o, *slot)
		return
	}
	var declarations []*ast.VariableDeclaration
	o.inFunction(&declarations, func() { o.rewriter.Expression(slot) })
	if declarations != nil {
		at := (*slot).Idx0()
		*slot = &ast.CallExpression{LeftParenthesis: at, Callee: &ast.ArrowFunctionLiteral{
			Start: at, ParameterList: &ast.ParameterList{}, Body: &ast.ExpressionBody{Expression: *slot}, DeclarationList: declarations,
		}}
	}
}

// keep makes *slot save its value in a temporary, and returns an expression that reads it again.
func (w *rewriter) keep(slot *ast.Expression, at file.Idx) ast.Expression {
	switch (*slot).(type) {
	case *ast.ThisExpression, *ast.SuperExpression:
		return *slot
	}
	name := temporary(w.temps.live, at)
	w.temps.live++
	w.temps.most = max(w.temps.most, w.temps.live)
	w.Expression(slot)
	*slot = tree.Assign(name, *slot)
	return name
}

// assignment turns  target += x  into
//
//	(t = %+=(target, x)) === null ? %updated() : target = t
//
// so a tensor is updated in place with no store, even in a const, and the target's parts are evaluated once.
func (w *rewriter) assignment(e *ast.AssignExpression) ast.Expression {
	name, isName := e.Left.(*ast.Identifier)
	if isName && (e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR) && w.mayBeTensor(name) {
		w.Expression(&e.Right)
		return &ast.SequenceExpression{Sequence: []ast.Expression{w.call(e.Operator.String(), name.Idx, name), e}}
	}
	if !updatesInPlace(e.Operator) || !w.mayBeTensor(e.Left) && !w.mayBeTensor(e.Right) {
		tree.VisitOperands(w, e)
		return e
	}
	operator := e.Operator.String() + "="
	at, live := w.operatorBefore(e.Right, operator), w.temps.live
	defer func() { w.temps.live = live }()

	var again ast.Expression
	switch left := e.Left.(type) {
	case *ast.Identifier:
		again = left
	case *ast.DotExpression:
		again = &ast.DotExpression{Left: w.keep(&left.Left, left.Idx0()), Identifier: left.Identifier}
	case *ast.PrivateDotExpression:
		again = &ast.PrivateDotExpression{Left: w.keep(&left.Left, left.Idx0()), Identifier: left.Identifier}
	case *ast.BracketExpression:
		object := w.keep(&left.Left, left.Idx0())
		again = &ast.BracketExpression{Left: object, Member: w.keep(&left.Member, at), LeftBracket: left.LeftBracket}
	default:
		tree.VisitOperands(w, e)
		return e
	}
	w.Expression(&e.Right)
	result := temporary(w.temps.live, at)
	w.temps.most = max(w.temps.most, w.temps.live+1)
	return &ast.ConditionalExpression{
		Test: &ast.BinaryExpression{
			Operator: token.STRICT_EQUAL, Comparison: true,
			Left: tree.Assign(result, w.call(operator, at, e.Left, e.Right)), Right: &ast.NullLiteral{Idx: at},
		},
		Consequent: w.call(Updated, at),
		Alternate:  tree.Assign(again, result),
	}
}
