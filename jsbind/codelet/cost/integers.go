package cost

import (
	"math"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

// integers guesses which numbers would be int in C++, since JavaScript does not say. They are those that
// go into an index, and those that are made only from other integers.
type integers struct {
	names  *tree.Names
	fields []string // whose elements are integers

	indexes    map[ast.Node]bool // variables and operations that go into an index
	outside    map[string]bool   // free names that do
	onlyWhole  map[*ast.Identifier]bool
	assignment []assignment
}

type assignment struct {
	variable *ast.Identifier
	value    ast.Expression
}

func findIntegers(function tree.Function, names *tree.Names, fields []string) *integers {
	n := &integers{
		names: names, fields: fields,
		indexes: map[ast.Node]bool{}, outside: map[string]bool{}, onlyWhole: map[*ast.Identifier]bool{},
	}
	tree.Inspect(function.Node, n.look)
	for known := -1; known != len(n.indexes); {
		known = len(n.indexes)
		for _, a := range slices.Backward(n.assignment) {
			if n.indexes[a.variable] {
				n.markIndex(a.value)
			}
		}
	}
	for known := -1; known != len(n.onlyWhole); {
		known = len(n.onlyWhole)
		for _, a := range n.assignment {
			if !n.isInteger(a.value) {
				delete(n.onlyWhole, a.variable)
			}
		}
	}
	return n
}

func (n *integers) look(node ast.Node) {
	switch e := node.(type) {
	case *ast.LexicalDeclaration:
		n.declare(e.List)
	case *ast.VariableStatement:
		n.declare(e.List)
	case *ast.AssignExpression:
		if id, ok := e.Left.(*ast.Identifier); ok {
			n.assignment = append(n.assignment, assignment{n.names.Variable[id], e})
		}
	case *ast.BracketExpression:
		n.markIndex(e.Member)
	case *ast.BinaryExpression:
		if isBitwise(e.Operator) && !n.mentionsFloat(e) {
			n.markIndex(e.Left)
			n.markIndex(e.Right)
		}
	}
}

func (n *integers) declare(list []*ast.Binding) {
	for _, binding := range list {
		if id, ok := binding.Target.(*ast.Identifier); ok && n.names.Variable[id] != nil {
			n.onlyWhole[n.names.Variable[id]] = true
			if binding.Initializer != nil {
				n.assignment = append(n.assignment, assignment{n.names.Variable[id], binding.Initializer})
			}
		}
	}
}

func (n *integers) markIndex(expression ast.Expression) {
	switch e := expression.(type) {
	case *ast.Identifier:
		if variable := n.names.Variable[e]; variable != nil {
			n.indexes[variable] = true
		} else {
			n.outside[e.Name.String()] = true
		}
	case *ast.BinaryExpression:
		if keepsIntegers(e.Operator) {
			n.indexes[e] = true
			n.markIndex(e.Left)
			n.markIndex(e.Right)
		}
	case *ast.AssignExpression:
		if e.Operator == token.ASSIGN || keepsIntegers(e.Operator) {
			n.indexes[e] = true
			n.markIndex(e.Right)
		}
	case *ast.ConditionalExpression:
		n.markIndex(e.Consequent)
		n.markIndex(e.Alternate)
	}
}

// mentionsFloat tells  (x[i] * 0.5) | 0, which is a cast, from  (h * 31 + c) | 0.
func (n *integers) mentionsFloat(e ast.Expression) (found bool) {
	tree.Inspect(e, func(node ast.Node) {
		switch part := node.(type) {
		case *ast.NumberLiteral, *ast.BracketExpression, *ast.CallExpression:
			found = found || !n.isInteger(part.(ast.Expression))
		case *ast.BinaryExpression:
			found = found || part.Operator == token.SLASH
		}
	})
	return found
}

func (n *integers) isIntegerOperation(operation, left, right ast.Expression) bool {
	return n.indexes[operation] || n.isInteger(right) && n.isInteger(left)
}

func (n *integers) isInteger(expression ast.Expression) bool {
	switch e := expression.(type) {
	case *ast.NumberLiteral:
		value, _ := tree.NumberOf(e)
		return value == math.Trunc(value)
	case *ast.Identifier:
		if variable := n.names.Variable[e]; variable != nil {
			return n.indexes[variable] || n.onlyWhole[variable]
		}
		return n.outside[e.Name.String()]
	case *ast.UnaryExpression:
		return e.Operator == token.BITWISE_NOT || n.isInteger(e.Operand)
	case *ast.BinaryExpression:
		return isBitwise(e.Operator) || e.Comparison ||
			keepsIntegers(e.Operator) && n.isIntegerOperation(e, e.Left, e.Right)
	case *ast.AssignExpression:
		if e.Operator == token.ASSIGN {
			return n.isInteger(e.Right)
		}
		return isBitwise(e.Operator) || keepsIntegers(e.Operator) && n.isIntegerOperation(e, e.Left, e.Right)
	case *ast.ConditionalExpression:
		return n.isInteger(e.Consequent) && n.isInteger(e.Alternate)
	case *ast.DotExpression:
		return e.Identifier.Name == "length"
	case *ast.BracketExpression:
		return slices.Contains(n.fields, lastName(e.Left))
	case *ast.CallExpression:
		return slices.Contains([]string{"floor", "ceil", "round", "trunc", "imul", "clz32"}, lastName(e.Callee))
	}
	return false
}

// lastName is the x of  x  or of  fields.x.
func lastName(expression ast.Expression) string {
	switch e := expression.(type) {
	case *ast.Identifier:
		return e.Name.String()
	case *ast.DotExpression:
		return e.Identifier.Name.String()
	}
	return ""
}

func keepsIntegers(operator token.Token) bool {
	return operator == token.PLUS || operator == token.MINUS || operator == token.MULTIPLY ||
		operator == token.REMAINDER
}

func isBitwise(operator token.Token) bool {
	switch operator {
	case token.AND, token.OR, token.EXCLUSIVE_OR, token.SHIFT_LEFT, token.SHIFT_RIGHT, token.UNSIGNED_SHIFT_RIGHT:
		return true
	}
	return false
}
