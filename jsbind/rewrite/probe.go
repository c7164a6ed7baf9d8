package rewrite

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

// Any function may turn out to be a codelet's, and then its place and the variables that it has captured
// are needed. goja tells neither, so each function starts with
//
//	if (%probe.asked) switch (%probe.take()) { case "rate": return rate; … default: return [%file, offset] }
//
// and a call while the probe holds a question does nothing but answer it. Such a call also has the probe
// as its first argument, which is quicker to test where the parameter is a plain name.
const (
	Probe = "probe" // has asked, and take(), which gives the question and clears asked
	File  = "file"  // stands for the unit's text
)

func (w *rewriter) addProbes() {
	for _, f := range w.names.Functions {
		if f.Suspends || len(f.Free) > tree.MaxFreeNames {
			continue
		}
		body := f.Body()
		afterDirectives := slices.IndexFunc(body.List, func(s ast.Statement) bool { return !isDirective(s) })
		if afterDirectives < 0 {
			afterDirectives = len(body.List)
		}
		body.List = slices.Insert(body.List, afterDirectives, w.probe(f))
		w.unit.Probed = append(w.unit.Probed, *f.Text)
	}
}

func (w *rewriter) probe(f *tree.Closure) ast.Statement {
	at := f.Node.Idx0()
	member := func(name string) ast.Expression {
		return &ast.DotExpression{
			Left: w.helper(Probe, at), Identifier: ast.Identifier{Name: tree.Text(name, at).Value, Idx: at},
		}
	}
	answer := func(question, value ast.Expression) *ast.CaseStatement {
		return &ast.CaseStatement{
			Case: at, Test: question, Consequent: []ast.Statement{&ast.ReturnStatement{Return: at, Argument: value}},
		}
	}
	answers := &ast.SwitchStatement{Switch: at, Discriminant: tree.Call(member("take"), at), Default: len(f.Free)}
	for _, name := range f.Free {
		question := tree.Text(name, at)
		var value ast.Expression = &ast.Identifier{Name: question.Value, Idx: at}
		if name == tree.This {
			value = &ast.ThisExpression{Idx: at}
		}
		answers.Body = append(answers.Body, answer(question, value))
	}
	place := &ast.ArrayLiteral{
		LeftBracket: at, Value: []ast.Expression{w.helper(File, at), tree.Integer(int(at)-1, at)},
	}
	answers.Body = append(answers.Body, answer(nil, place))
	asked := member("asked")
	if first := plainFirstParameter(f); first != nil {
		asked = &ast.BinaryExpression{
			Operator: token.STRICT_EQUAL, Comparison: true, Left: first, Right: w.helper(Probe, at),
		}
	}
	return &ast.IfStatement{If: at, Test: asked, Consequent: answers}
}

// plainFirstParameter is a use of the first parameter, if that is sure to hold the argument when the body starts.
func plainFirstParameter(f *tree.Closure) ast.Expression {
	if len(f.Parameters.List) == 0 {
		return nil
	}
	first, ok := f.Parameters.List[0].Target.(*ast.Identifier)
	if !ok {
		return nil
	}
	others := slices.Concat(tree.BindingNames(f.Parameters.List[1:]), tree.FunctionNames(f.Body().List))
	if slices.ContainsFunc(others, func(id *ast.Identifier) bool { return id.Name == first.Name }) {
		return nil
	}
	return &ast.Identifier{Name: first.Name, Idx: first.Idx}
}
