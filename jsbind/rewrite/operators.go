package rewrite

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

func isOrdering(op token.Token) bool {
	return op == token.LESS || op == token.LESS_OR_EQUAL || op == token.GREATER || op == token.GREATER_OR_EQUAL
}

func updatesInPlace(op token.Token) bool {
	return op == token.PLUS || op == token.MINUS || op == token.MULTIPLY || op == token.SLASH
}

// makesTensor reports whether a binary operator works on tensors. The others stay native, where a
// tensor refuses to become a number.
func makesTensor(op token.Token) bool {
	return updatesInPlace(op) || isOrdering(op) || op == token.REMAINDER || op == token.EXPONENT || op == token.AND || op == token.OR
}

func (w *rewriter) statements(list []ast.Statement) { tree.VisitStatements(w, list...) }

func (w *rewriter) Statement(statement ast.Statement) {
	var test *ast.Expression
	switch s := statement.(type) {
	case *ast.IfStatement:
		test = &s.Test
	case *ast.WhileStatement:
		test = &s.Test
	case *ast.DoWhileStatement:
		test = &s.Test
	case *ast.ForStatement:
		test = &s.Test
	}
	if test == nil || *test == nil {
		tree.VisitParts(w, statement)
		return
	}
	condition := *test
	*test = nil
	tree.VisitParts(w, statement)
	*test = w.tested(condition, Condition)
}

// tested rewrites an expression whose truth is asked for, and which so must not be a tensor.
func (w *rewriter) tested(expression ast.Expression, refusal string) ast.Expression {
	if e, ok := expression.(*ast.BinaryExpression); ok {
		switch {
		case isOrdering(e.Operator): // a tensor is an error either way, and the native operator is faster
			tree.VisitOperands(w, e)
			return e
		case e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR:
			e.Left, e.Right = w.tested(e.Left, e.Operator.String()), w.tested(e.Right, e.Operator.String())
			return e
		}
	}
	at, mayBeTensor := expression.Idx0(), w.mayBeTensor(expression)
	w.Expression(&expression)
	if !mayBeTensor {
		return expression
	}
	return w.call(refusal, at, expression)
}

func (w *rewriter) Expression(slot *ast.Expression) {
	switch e := (*slot).(type) {
	case *ast.BinaryExpression:
		*slot = w.binary(e)
	case *ast.UnaryExpression:
		*slot = w.unary(e)
	case *ast.AssignExpression:
		w.refuseCommaIndex(e.Left)
		*slot = w.assignment(e)
	case *ast.BracketExpression:
		w.refuseCommaIndex(e)
		tree.VisitOperands(w, e)
	case *ast.ConditionalExpression:
		e.Test = w.tested(e.Test, Condition)
		tree.VisitAll(w, &e.Consequent, &e.Alternate)
	case *ast.CallExpression:
		w.callExpression(e)
	case *ast.NewExpression:
		tree.VisitOperands(w, e)
		w.limitArray(e.Callee, e.ArgumentList)
	case *ast.FunctionLiteral:
		w.parameterDefaults(e.ParameterList)
		w.inFunction(&e.DeclarationList, func() { w.statements(e.Body.List) })
	case *ast.ArrowFunctionLiteral:
		w.parameterDefaults(e.ParameterList)
		w.inFunction(&e.DeclarationList, func() {
			switch body := e.Body.(type) {
			case *ast.BlockStatement:
				w.statements(body.List)
			case *ast.ExpressionBody:
				w.Expression(&body.Expression)
			}
		})
	case *ast.ClassLiteral:
		w.classLiteral(e)
	default:
		tree.VisitOperands(w, e)
	}
}

// refuseCommaIndex catches NumPy's t[i, j], which JavaScript would silently read as t[j].
func (w *rewriter) refuseCommaIndex(expression ast.Expression) {
	e, ok := expression.(*ast.BracketExpression)
	if !ok {
		return
	}
	if _, comma := e.Member.(*ast.SequenceExpression); comma && standsAlone(e.Left) {
		e.Left = w.call(Comma, e.LeftBracket, e.Left)
	}
}

// standsAlone reports whether the object of a member keeps its meaning as an argument, unlike super or a part of a ?. chain.
func standsAlone(object ast.Expression) bool {
	switch e := object.(type) {
	case *ast.Optional, *ast.SuperExpression:
		return false
	case *ast.DotExpression:
		return standsAlone(e.Left)
	case *ast.PrivateDotExpression:
		return standsAlone(e.Left)
	case *ast.BracketExpression:
		return standsAlone(e.Left)
	case *ast.CallExpression:
		return standsAlone(e.Callee)
	}
	return true
}

func (w *rewriter) binary(e *ast.BinaryExpression) ast.Expression {
	if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR {
		e.Left = w.tested(e.Left, e.Operator.String())
		w.Expression(&e.Right)
		return e
	}
	loose := (e.Operator == token.EQUAL || e.Operator == token.NOT_EQUAL) && !isNullish(e.Left) && !isNullish(e.Right)
	if !loose && !makesTensor(e.Operator) || !w.mayBeTensor(e.Right) && !w.mayBeTensor(e.Left) {
		tree.VisitOperands(w, e)
		return e
	}
	at := w.operatorBefore(e.Right, e.Operator.String())
	tree.VisitOperands(w, e)
	return w.call(e.Operator.String(), at, e.Left, e.Right)
}

func isNullish(e ast.Expression) bool {
	_, isNull := e.(*ast.NullLiteral)
	return isNull || isName(e, "undefined")
}

func isName(e ast.Expression, name string) bool {
	id, ok := e.(*ast.Identifier)
	return ok && string(id.Name) == name
}

// operatorBefore finds an operator in the text, because the tree does not say where it is.
func (w *rewriter) operatorBefore(right ast.Expression, operator string) file.Idx {
	before := strings.TrimRight(w.source[:right.Idx0()-1], " \t\r\n(")
	if !strings.HasSuffix(before, operator) {
		return right.Idx0()
	}
	return file.Idx(len(before) - len(operator) + 1)
}

func (w *rewriter) unary(e *ast.UnaryExpression) ast.Expression {
	if e.Operator == token.NOT {
		e.Operand = w.tested(e.Operand, Not)
		return e
	}
	mayBeTensor := w.mayBeTensor(e)
	tree.VisitOperands(w, e)
	switch {
	case !mayBeTensor:
		return e
	case e.Operator == token.MINUS:
		return w.call("unary-", e.Idx, e.Operand)
	}
	return w.call("~", e.Idx, e.Operand)
}

func (w *rewriter) callExpression(e *ast.CallExpression) {
	dot, isMethod := e.Callee.(*ast.DotExpression)
	if isMethod && dot.Identifier.Name == "codelet" && isName(dot.Left, "ipu") {
		// A codelet sees no tensors, so its literal runs at goja's own speed.
		for i, argument := range e.ArgumentList {
			if _, literal := argument.(*ast.ObjectLiteral); !literal {
				w.Expression(&e.ArgumentList[i])
			}
		}
	} else {
		tree.VisitOperands(w, e)
	}
	w.limitArray(e.Callee, e.ArgumentList)
	e.LeftParenthesis = CallPlace(e, w.source)
}

// CallPlace is where a call in source is said to be. goja places one at its parenthesis, but users look
// for the name: fr.nn.relu, or the last of a chain.
func CallPlace(call *ast.CallExpression, source string) file.Idx {
	root := call.Callee
	for link, ok := root.(*ast.DotExpression); ok; link, ok = root.(*ast.DotExpression) {
		root = link.Left
	}
	if name, ok := root.(*ast.Identifier); ok && !strings.Contains(source[name.Idx-1:call.LeftParenthesis-1], "\n") {
		return name.Idx
	}
	if dot, ok := call.Callee.(*ast.DotExpression); ok {
		return dot.Identifier.Idx
	}
	return call.LeftParenthesis
}

// limitArray checks the n of Array(n): built-ins that walk such an array cannot be interrupted.
func (w *rewriter) limitArray(callee ast.Expression, args []ast.Expression) {
	if !isName(callee, "Array") || len(args) != 1 {
		return
	}
	if _, spread := args[0].(*ast.SpreadElement); !spread {
		args[0] = w.call(ArrayLength, callee.Idx0(), args[0])
	}
}

func (w *rewriter) parameterDefaults(parameters *ast.ParameterList) {
	tree.VisitBindings(outsideBody{w}, parameters.List)
	tree.VisitTarget(outsideBody{w}, parameters.Rest)
}

func (w *rewriter) classLiteral(class *ast.ClassLiteral) {
	outside := outsideBody{w}
	tree.VisitAll(w, &class.SuperClass)
	for _, element := range class.Body {
		switch e := element.(type) {
		case *ast.FieldDefinition:
			tree.VisitAll(w, &e.Key)
			tree.VisitAll(outside, &e.Initializer)
		case *ast.MethodDefinition:
			tree.VisitAll(w, &e.Key)
			tree.VisitTarget(w, e.Body)
		case *ast.ClassStaticBlock:
			w.inFunction(&e.DeclarationList, func() { w.statements(e.Block.List) })
		}
	}
}
