package interpreted

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"frepl/core/api"
	"frepl/jsbind/codelet/closure"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/tree"
)

// A factoryKey names the code that makes copies of a function.
type factoryKey struct {
	source    *closure.Source
	defined   string // those of its free names that have values
	isCompute bool
}

// copyOf gives a function from outside with the hooks in it, or nil if its code cannot be had.
func (in *Interpreter) copyOf(original *goja.Object) *goja.Object {
	if made, known := in.copies[original]; known {
		return made
	}
	in.copies[original] = nil
	function := in.realm.Closures.Open(original)
	if function == nil {
		return nil
	}
	var defined []string
	this, args := goja.Undefined(), slices.Clone(in.hooks)
	for _, name := range function.Free {
		value := function.Captured(name)
		in.noteOutside(value, name)
		switch {
		case value == nil:
		case name == tree.This:
			this = value
		default:
			defined, args = append(defined, name), append(args, value)
		}
	}
	key := factoryKey{function.Source, strings.Join(defined, " "), original == in.definition.Compute}
	if in.factories[key] == nil {
		in.factories[key] = in.newFactory(key, defined)
	}
	made, err := in.factories[key](this, args...)
	must(err)
	in.copies[original] = made.(*goja.Object)
	return in.copies[original]
}

// newFactory compiles  function (hooks…, captured…, temporary) { return the function }.
func (in *Interpreter) newFactory(key factoryKey, captured []string) goja.Callable {
	function, names := key.source.Parse()
	cost.Insert(function, names, in.integerFields)
	g := &guards{names: names, written: map[ast.Expression]bool{}}
	if key.isCompute {
		g.outputs = in.outputVariables(function)
	}
	tree.VisitTarget(g, function.Node)

	at := function.Node.Idx0()
	parameters := &ast.ParameterList{Opening: at, Closing: at}
	for _, name := range hookNames() {
		parameters.List = append(parameters.List, &ast.Binding{Target: tree.Hidden(name, at)})
	}
	for _, name := range captured {
		parameters.List = append(parameters.List,
			&ast.Binding{Target: &ast.Identifier{Name: tree.Text(name, at).Value, Idx: at}})
	}
	parameters.List = append(parameters.List, &ast.Binding{Target: tree.Hidden(temporary, at)})
	body := &ast.BlockStatement{
		LeftBrace: at, List: []ast.Statement{&ast.ReturnStatement{Return: at, Argument: function.Node}},
	}
	maker := &ast.FunctionLiteral{Function: at, ParameterList: parameters, Body: body}
	factory := &ast.ExpressionStatement{Expression: maker}

	program, err := goja.CompileAST(&ast.Program{File: key.source.Code(), Body: []ast.Statement{factory}}, false)
	must(err)
	value, err := in.realm.VM.RunProgram(program)
	must(err)
	callable, _ := goja.AssertFunction(value)
	return callable
}

func (in *Interpreter) outputVariables(compute tree.Function) map[*ast.Identifier]string {
	outputs := map[*ast.Identifier]string{}
	if len(compute.Parameters.List) == 0 {
		return outputs
	}
	if pattern, ok := compute.Parameters.List[0].Target.(*ast.ObjectPattern); ok {
		for _, property := range pattern.Properties {
			if names := tree.BoundNames(property); len(names) == 1 && in.isOutput(tree.KeyOf(property)) {
				outputs[names[0]] = tree.KeyOf(property)
			}
		}
	}
	return outputs
}

func (in *Interpreter) isOutput(name string) bool {
	return slices.ContainsFunc(in.definition.Fields, func(field api.Entry[api.Access]) bool {
		return field.Key == name && field.Value != api.Input
	})
}

// must throws on what goja returned.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
