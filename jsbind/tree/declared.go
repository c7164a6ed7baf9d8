package tree

import (
	"fmt"

	"github.com/dop251/goja/ast"
)

// LoopTarget is what a for-in or for-of loop assigns to.
func LoopTarget(into ast.ForInto) ast.Expression {
	switch into := into.(type) {
	case *ast.ForIntoVar:
		return into.Binding.Target
	case *ast.ForDeclaration:
		return into.Target
	case *ast.ForIntoExpression:
		return into.Expression
	}
	return nil
}

// BoundNames lists the names in a target, which may be a pattern.
func BoundNames(target ast.Expression) (names []*ast.Identifier) {
	switch t := target.(type) {
	case *ast.Identifier:
		return []*ast.Identifier{t}
	case *ast.AssignExpression:
		return BoundNames(t.Left)
	case *ast.PropertyShort:
		return []*ast.Identifier{&t.Name}
	case *ast.PropertyKeyed:
		return BoundNames(t.Value)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			names = append(names, BoundNames(element)...)
		}
		return append(names, BoundNames(t.Rest)...)
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			names = append(names, BoundNames(property)...)
		}
		return append(names, BoundNames(t.Rest)...)
	}
	return nil
}

// BindingNames lists the names that declarations or parameters bind.
func BindingNames(list []*ast.Binding) (names []*ast.Identifier) {
	for _, binding := range list {
		names = append(names, BoundNames(binding.Target)...)
	}
	return names
}

// VarNames lists what a function declares with var.
func VarNames(declarations []*ast.VariableDeclaration) (names []*ast.Identifier) {
	for _, declaration := range declarations {
		names = append(names, BindingNames(declaration.List)...)
	}
	return names
}

// LexicalNames lists what a block declares with let, const and class.
func LexicalNames(block []ast.Statement) (names []*ast.Identifier) {
	for _, statement := range block {
		switch s := statement.(type) {
		case *ast.LexicalDeclaration:
			names = append(names, BindingNames(s.List)...)
		case *ast.ClassDeclaration:
			names = append(names, s.Class.Name)
		}
	}
	return names
}

// FunctionNames lists the functions that a block declares.
func FunctionNames(block []ast.Statement) (names []*ast.Identifier) {
	for _, statement := range block {
		if s, ok := statement.(*ast.FunctionDeclaration); ok {
			names = append(names, s.Function.Name)
		}
	}
	return names
}

// KeyOf is the name of a property in a literal or a pattern, or "" if that is computed or spread.
func KeyOf(property ast.Property) string {
	switch p := property.(type) {
	case *ast.PropertyShort:
		return p.Name.Name.String()
	case *ast.PropertyKeyed:
		switch key := p.Key.(type) {
		case *ast.StringLiteral:
			return key.Value.String()
		case *ast.NumberLiteral:
			return fmt.Sprint(key.Value)
		}
	}
	return ""
}
