// Package rewrite changes a parsed program so that operators work on tensors, and so that a cell's
// top-level names can be declared again and taken back.
//
// Cell and Module turn a program into a function whose first parameters are helpers, under names
// that no user can type. The caller supplies them (see Unit.Helpers). New nodes borrow the positions
// of the old, so errors point at the user's text and Function.prototype.toString is unchanged.
//
// scope.go finds the expressions that can never be tensors, which keep their native operators;
// operators.go replaces the rest; toplevel.go lowers a cell's declarations; probe.go lets a function
// be asked for the variables that it has captured.
package rewrite

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"

	"frepl/jsbind/tree"
)

// The helpers other than operators. An operator's helper has its name: "+", "<=", "==", "unary-", "~".
// The helpers "+=", "-=", "*=" and "/=" return the value to store, or null after updating a tensor in place.
const (
	Updated = "updated" // () is the tensor that was just updated in place

	// These return their argument, and refuse a tensor.
	Condition = "condition"
	Not       = "!"
	And       = "&&"
	Or        = "||"
	Comma     = "[,]"

	ArrayLength = "length" // (n) returns n, and refuses more items than the memory holds

	Let   = "let"   // (value, ...names) declares global names with that value, and returns it
	Const = "const" // (value, name) declares a global constant
)

// MaxDepth is how deep a program's tree may be. The passes here and goja's compiler all recurse.
const MaxDepth = 10_000

// Unit is a rewritten program.
type Unit struct {
	// Program evaluates to a function that takes Helpers, and then the locals.
	Program *ast.Program
	Helpers []string
	// Vars are a cell's top-level var names, which must exist before it runs.
	Vars []string
	// Assigned are the global names that the code may assign to. Those that a function of it
	// may assign to, at any later time, are in AssignedLater too.
	Assigned, AssignedLater []string
	// Probed is the text of each function that answers the Probe.
	Probed []string
}

// Error is a syntax error that the parser lets through.
type Error struct {
	Message string
	Offset  int
}

func (e *Error) Error() string { return e.Message }

// Cell rewrites a cell, whose top-level names are globals. Its function returns the value of the
// last statement if that is an expression, as a promise if async. The program is used up.
func Cell(program *ast.Program, async bool, locals []string) (*Unit, error) {
	vars, lexical := tree.VarNames(program.DeclarationList), tree.LexicalNames(program.Body)
	functions := tree.FunctionNames(program.Body)
	if err := checkDistinct(lexical, slices.Concat(vars, functions)); err != nil {
		return nil, err
	}
	w, err := newRewriter(program, false)
	if err != nil {
		return nil, err
	}
	var temporaries []*ast.VariableDeclaration
	w.inFunction(&temporaries, func() { w.statements(program.Body) })
	w.addProbes()
	body := w.lowerTopLevel(program.Body)
	w.unit.Vars = texts(vars)
	return w.finish(program, &ast.ArrowFunctionLiteral{
		Start:           1,
		ParameterList:   w.parameters(locals, slices.Concat(vars, lexical, functions)),
		Body:            &ast.BlockStatement{LeftBrace: 1, List: body},
		DeclarationList: temporaries,
		Async:           async,
	}), nil
}

// Module rewrites a file whose top-level names are its own. The program is used up.
func Module(program *ast.Program, locals []string) (*Unit, error) {
	w, err := newRewriter(program, true)
	if err != nil {
		return nil, err
	}
	w.inFunction(&program.DeclarationList, func() { w.statements(program.Body) })
	w.addProbes()
	return w.finish(program, &ast.FunctionLiteral{
		Function:        1,
		ParameterList:   w.parameters(locals, tree.LexicalNames(program.Body)),
		Body:            &ast.BlockStatement{LeftBrace: 1, List: program.Body},
		DeclarationList: program.DeclarationList,
	}), nil
}

type rewriter struct {
	*analysis
	unit   *Unit
	source string
	temps  temporaries // of the function being rewritten
	names  *tree.Names // as they were before the rewrite
}

func newRewriter(program *ast.Program, ownNames bool) (*rewriter, error) {
	found, err := analyse(program, ownNames)
	if err != nil {
		return nil, err
	}
	unit := &Unit{Assigned: found.assigned, AssignedLater: found.assignedLater}
	return &rewriter{analysis: found, unit: unit, source: program.File.Source(), names: tree.Resolve(program.Body)}, nil
}

// parameters lists the helpers and locals. A local that the program declares for itself is hidden.
func (w *rewriter) parameters(locals []string, declared []*ast.Identifier) *ast.ParameterList {
	list := &ast.ParameterList{Opening: 1, Closing: 1}
	for _, name := range w.unit.Helpers {
		list.List = append(list.List, &ast.Binding{Target: tree.Hidden(name, 1)})
	}
	for _, name := range locals {
		target := &ast.Identifier{Name: unistring.String(name), Idx: 1}
		if slices.ContainsFunc(declared, func(id *ast.Identifier) bool { return id.Name == target.Name }) {
			target = tree.Hidden(name, 1)
		}
		list.List = append(list.List, &ast.Binding{Target: target})
	}
	return list
}

func (w *rewriter) finish(program *ast.Program, function ast.Expression) *Unit {
	w.unit.Program = &ast.Program{File: program.File, Body: []ast.Statement{&ast.ExpressionStatement{Expression: function}}}
	return w.unit
}

// call makes a call of a helper, whose errors point at the given place.
func (w *rewriter) call(helper string, at file.Idx, args ...ast.Expression) ast.Expression {
	return tree.Call(w.helper(helper, at), at, args...)
}

func (w *rewriter) helper(name string, at file.Idx) *ast.Identifier {
	if !slices.Contains(w.unit.Helpers, name) {
		w.unit.Helpers = append(w.unit.Helpers, name)
	}
	return tree.Hidden(name, at)
}

func texts(ids []*ast.Identifier) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.Name.String()
	}
	return names
}
