package tree

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// Function is what ordinary functions, methods and arrow functions have in common.
type Function struct {
	Node       ast.Expression
	Parameters *ast.ParameterList
	Vars       []*ast.VariableDeclaration
	Text       *string // what its toString gives
	Arrow      bool
	Suspends   bool // it is async, or a generator
}

// AsFunction describes an expression that is a function.
func AsFunction(e ast.Expression) (Function, bool) {
	switch f := e.(type) {
	case *ast.FunctionLiteral:
		suspends := f.Async || f.Generator
		return Function{
			Node: f, Parameters: f.ParameterList, Vars: f.DeclarationList, Text: &f.Source, Suspends: suspends,
		}, true
	case *ast.ArrowFunctionLiteral:
		return Function{
			Node: f, Parameters: f.ParameterList, Vars: f.DeclarationList, Text: &f.Source, Arrow: true,
			Suspends: f.Async,
		}, true
	}
	return Function{}, false
}

// Body is the function's statements. It first changes  x => e  into  x => { return e }.
func (f Function) Body() *ast.BlockStatement {
	arrow, ok := f.Node.(*ast.ArrowFunctionLiteral)
	if !ok {
		return f.Node.(*ast.FunctionLiteral).Body
	}
	if short, ok := arrow.Body.(*ast.ExpressionBody); ok {
		at := short.Expression.Idx0()
		result := &ast.ReturnStatement{Return: at, Argument: short.Expression}
		arrow.Body = &ast.BlockStatement{LeftBrace: at, List: []ast.Statement{result}, RightBrace: at}
	}
	return arrow.Body.(*ast.BlockStatement)
}

// VisitChildren visits the children of any expression, a function or a class too.
func VisitChildren(v Visitor, e ast.Expression) {
	if f, ok := AsFunction(e); ok {
		VisitBindings(v, f.Parameters.List)
		VisitTarget(v, f.Parameters.Rest)
		VisitStatements(v, f.Body().List...)
		return
	}
	class, ok := e.(*ast.ClassLiteral)
	if !ok {
		VisitOperands(v, e)
		return
	}
	VisitAll(v, &class.SuperClass)
	for _, element := range class.Body {
		switch e := element.(type) {
		case *ast.FieldDefinition:
			VisitAll(v, &e.Key, &e.Initializer)
		case *ast.MethodDefinition:
			VisitAll(v, &e.Key)
			VisitTarget(v, e.Body)
		case *ast.ClassStaticBlock:
			v.Statement(e.Block)
		}
	}
}

// Inspect calls look for an expression, and for every expression and statement within it.
func Inspect(e ast.Expression, look func(ast.Node)) { VisitTarget(inspector(look), e) }

type inspector func(ast.Node)

func (look inspector) Expression(slot *ast.Expression) {
	look(*slot)
	VisitChildren(look, *slot)
}

func (look inspector) Statement(s ast.Statement) {
	look(s)
	VisitParts(look, s)
}

// Hidden is a name that no user can type.
func Hidden(name string, at file.Idx) *ast.Identifier {
	return &ast.Identifier{Name: unistring.String("%" + name), Idx: at}
}

// Call makes a call whose errors point at the given place.
func Call(callee ast.Expression, at file.Idx, args ...ast.Expression) *ast.CallExpression {
	return &ast.CallExpression{Callee: callee, LeftParenthesis: at, ArgumentList: args, RightParenthesis: at}
}

// Integer makes a literal.
func Integer(n int, at file.Idx) *ast.NumberLiteral {
	return &ast.NumberLiteral{Idx: at, Value: int64(n)}
}

// Text makes a literal.
func Text(text string, at file.Idx) *ast.StringLiteral {
	return &ast.StringLiteral{Idx: at, Value: unistring.NewFromString(text)}
}

// NumberOf is the value of a literal, unless that is a BigInt.
func NumberOf(literal *ast.NumberLiteral) (float64, bool) {
	switch value := literal.Value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	return 0, false
}

// Assign makes an assignment, which does not give an anonymous function the target's name.
func Assign(target, value ast.Expression) ast.Expression {
	return &ast.AssignExpression{Operator: token.ASSIGN, Left: target, Right: value, ParenthesizedLeft: true}
}

// IsSpread reports whether an argument or an item starts with three dots.
func IsSpread(e ast.Expression) bool {
	_, ok := e.(*ast.SpreadElement)
	return ok
}
