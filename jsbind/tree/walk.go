// Package tree walks goja's syntax trees, and works out what the names in them refer to.
package tree

import "github.com/dop251/goja/ast"

// A Visitor is shown the direct children of a node. It may replace an expression.
type Visitor interface {
	Expression(slot *ast.Expression)
	Statement(ast.Statement)
}

// VisitAll visits the expressions that are not nil.
func VisitAll(v Visitor, slots ...*ast.Expression) {
	for _, slot := range slots {
		if *slot != nil {
			v.Expression(slot)
		}
	}
}

// VisitList visits each expression of a list.
func VisitList(v Visitor, list []ast.Expression) {
	for i := range list {
		VisitAll(v, &list[i])
	}
}

// VisitTarget visits a name or a pattern, which is never replaced.
func VisitTarget(v Visitor, target ast.Expression) { VisitAll(v, &target) }

// VisitBindings visits the targets and the initial values of declarations or parameters.
func VisitBindings(v Visitor, list []*ast.Binding) {
	for _, binding := range list {
		VisitTarget(v, binding.Target)
		VisitAll(v, &binding.Initializer)
	}
}

func visitProperties(v Visitor, list []ast.Property) {
	for _, property := range list {
		switch p := property.(type) {
		case *ast.PropertyShort:
			VisitAll(v, &p.Initializer)
		case *ast.PropertyKeyed:
			VisitAll(v, &p.Key, &p.Value)
		case *ast.SpreadElement:
			VisitAll(v, &p.Expression)
		}
	}
}

// VisitOperands visits the children of any expression but a function or a class.
func VisitOperands(v Visitor, expression ast.Expression) {
	switch e := expression.(type) {
	case *ast.ArrayLiteral:
		VisitList(v, e.Value)
	case *ast.ArrayPattern:
		VisitList(v, e.Elements)
		VisitAll(v, &e.Rest)
	case *ast.AssignExpression:
		VisitAll(v, &e.Left, &e.Right)
	case *ast.AwaitExpression:
		VisitAll(v, &e.Argument)
	case *ast.BinaryExpression:
		VisitAll(v, &e.Left, &e.Right)
	case *ast.BracketExpression:
		VisitAll(v, &e.Left, &e.Member)
	case *ast.CallExpression:
		VisitAll(v, &e.Callee)
		VisitList(v, e.ArgumentList)
	case *ast.ConditionalExpression:
		VisitAll(v, &e.Test, &e.Consequent, &e.Alternate)
	case *ast.DotExpression:
		VisitAll(v, &e.Left)
	case *ast.NewExpression:
		VisitAll(v, &e.Callee)
		VisitList(v, e.ArgumentList)
	case *ast.ObjectLiteral:
		visitProperties(v, e.Value)
	case *ast.ObjectPattern:
		visitProperties(v, e.Properties)
		VisitAll(v, &e.Rest)
	case *ast.Optional:
		VisitAll(v, &e.Expression)
	case *ast.OptionalChain:
		VisitAll(v, &e.Expression)
	case *ast.PrivateDotExpression:
		VisitAll(v, &e.Left)
	case *ast.SequenceExpression:
		VisitList(v, e.Sequence)
	case *ast.SpreadElement:
		VisitAll(v, &e.Expression)
	case *ast.TemplateLiteral:
		VisitAll(v, &e.Tag)
		VisitList(v, e.Expressions)
	case *ast.UnaryExpression:
		VisitAll(v, &e.Operand)
	case *ast.YieldExpression:
		VisitAll(v, &e.Argument)
	}
}

// VisitStatements visits the statements that are not nil.
func VisitStatements(v Visitor, list ...ast.Statement) {
	for _, s := range list {
		if s != nil {
			v.Statement(s)
		}
	}
}

// VisitParts visits the children of a statement.
func VisitParts(v Visitor, statement ast.Statement) {
	switch s := statement.(type) {
	case *ast.BlockStatement:
		VisitStatements(v, s.List...)
	case *ast.CatchStatement:
		VisitTarget(v, s.Parameter)
		v.Statement(s.Body)
	case *ast.ClassDeclaration:
		VisitTarget(v, s.Class)
	case *ast.DoWhileStatement:
		v.Statement(s.Body)
		VisitAll(v, &s.Test)
	case *ast.ExpressionStatement:
		VisitAll(v, &s.Expression)
	case *ast.ForInStatement:
		VisitTarget(v, LoopTarget(s.Into))
		VisitAll(v, &s.Source)
		v.Statement(s.Body)
	case *ast.ForOfStatement:
		VisitTarget(v, LoopTarget(s.Into))
		VisitAll(v, &s.Source)
		v.Statement(s.Body)
	case *ast.ForStatement:
		switch first := s.Initializer.(type) {
		case *ast.ForLoopInitializerExpression:
			VisitAll(v, &first.Expression)
		case *ast.ForLoopInitializerVarDeclList:
			v.Statement(&ast.VariableStatement{Var: first.Var, List: first.List})
		case *ast.ForLoopInitializerLexicalDecl:
			v.Statement(&first.LexicalDeclaration)
		}
		VisitAll(v, &s.Test, &s.Update)
		v.Statement(s.Body)
	case *ast.FunctionDeclaration:
		VisitTarget(v, s.Function)
	case *ast.IfStatement:
		VisitAll(v, &s.Test)
		VisitStatements(v, s.Consequent, s.Alternate)
	case *ast.LabelledStatement:
		v.Statement(s.Statement)
	case *ast.LexicalDeclaration:
		VisitBindings(v, s.List)
	case *ast.ReturnStatement:
		VisitAll(v, &s.Argument)
	case *ast.SwitchStatement:
		VisitAll(v, &s.Discriminant)
		for _, c := range s.Body {
			VisitAll(v, &c.Test)
			VisitStatements(v, c.Consequent...)
		}
	case *ast.ThrowStatement:
		VisitAll(v, &s.Argument)
	case *ast.TryStatement:
		v.Statement(s.Body)
		if s.Catch != nil {
			v.Statement(s.Catch)
		}
		if s.Finally != nil {
			v.Statement(s.Finally)
		}
	case *ast.VariableStatement:
		VisitBindings(v, s.List)
	case *ast.WhileStatement:
		VisitAll(v, &s.Test)
		v.Statement(s.Body)
	case *ast.WithStatement:
		VisitAll(v, &s.Object)
		v.Statement(s.Body)
	}
}
