package interpreted

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/tree"
)

// The hidden functions that a copy calls, and what becomes a call of each.
const (
	hookRead    = "read"    // a[i]      →  (t = a)[read(t, i)]
	hookWrite   = "write"   // a[i] = v  →  (t = a)[write(t, i)] = v, and likewise a.p = v
	hookCallee  = "callee"  // f(x)      →  callee(f)(x)
	hookMethod  = "method"  // a.m(x)    →  method(a, "m", x)
	hookLength  = "length"  // new C(n)  →  made(new (t = C)(length(t, n)))
	hookMade    = "made"    // and so is ...a, which also goes through every element
	hookChanges = "changes" // an assignment to a captured variable
	hookRebinds = "rebinds" // an assignment to the name of an output

	// The hook reads this before the index is evaluated, so one is enough.
	temporary = "t"
)

func hookNames() []string {
	return []string{
		cost.Charge, hookRead, hookWrite, hookCallee, hookMethod, hookLength, hookMade, hookChanges, hookRebinds,
	}
}

// guards puts the hooks into a function's tree.
type guards struct {
	names   *tree.Names
	outputs map[*ast.Identifier]string // the variables that compute gets its output and inout fields in
	written map[ast.Expression]bool    // the members that are assigned to
}

func hook(name string, at ast.Node, args ...ast.Expression) ast.Expression {
	return tree.Call(tree.Hidden(name, at.Idx0()), at.Idx0(), args...)
}

// keep makes an expression leave its value in the temporary, and gives that.
func keep(slot *ast.Expression) ast.Expression {
	at := (*slot).Idx0()
	*slot = tree.Assign(tree.Hidden(temporary, at), *slot)
	return tree.Hidden(temporary, at)
}

func (g *guards) Statement(statement ast.Statement) {
	var into ast.ForInto
	var source *ast.Expression
	switch s := statement.(type) {
	case *ast.ForInStatement:
		into, source = s.Into, &s.Source
	case *ast.ForOfStatement:
		into, source = s.Into, &s.Source
	}
	if target, ok := into.(*ast.ForIntoExpression); ok {
		if refusal := g.assignment(target.Expression); refusal != nil {
			*source = refusal
		}
	}
	tree.VisitParts(g, statement)
}

// assignment notes the members in a target. If a name in it must not be assigned to, it gives the call that says so.
func (g *guards) assignment(target ast.Expression) ast.Expression {
	for _, id := range tree.BoundNames(target) {
		variable := g.names.Variable[id]
		if variable == nil {
			return hook(hookChanges, id, tree.Text(id.Name.String(), id.Idx))
		}
		if field, ok := g.outputs[variable]; ok {
			return hook(hookRebinds, id, tree.Text(field, id.Idx))
		}
	}
	g.noteWritten(target)
	return nil
}

func (g *guards) noteWritten(target ast.Expression) {
	switch t := target.(type) {
	case *ast.BracketExpression, *ast.DotExpression, *ast.OptionalChain:
		g.written[t] = true
	case *ast.AssignExpression:
		g.noteWritten(t.Left)
	case *ast.PropertyKeyed:
		g.noteWritten(t.Value)
	case *ast.ArrayPattern:
		for _, element := range append(slices.Clip(t.Elements), t.Rest) {
			g.noteWritten(element)
		}
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			g.noteWritten(property)
		}
		g.noteWritten(t.Rest)
	}
}

func (g *guards) Expression(slot *ast.Expression) {
	if target := tree.AssignedBy(*slot); target != nil {
		if refusal := g.assignment(target); refusal != nil {
			*slot = refusal
			return
		}
	}
	if chain, ok := (*slot).(*ast.OptionalChain); ok && !g.written[chain] {
		*slot = g.chain(chain.Expression)
		return
	}
	if call, ok := (*slot).(*ast.CallExpression); ok && !inOptionalChain(call) {
		*slot = g.call(call)
		return
	}
	if function, ok := tree.AsFunction(*slot); ok {
		*function.Text += " " // so that it is not taken for the original, which has a probe
	}
	tree.VisitChildren(g, *slot)
	if inOptionalChain(*slot) {
		return
	}
	switch e := (*slot).(type) {
	case *ast.BracketExpression:
		name := hookRead
		if g.written[e] {
			name = hookWrite
		}
		e.Member = hook(name, e, keep(&e.Left), e.Member)
	case *ast.DotExpression:
		if g.written[e] {
			check := hook(hookWrite, e, keep(&e.Left), tree.Text(e.Identifier.Name.String(), e.Idx0()))
			e.Left = &ast.SequenceExpression{Sequence: []ast.Expression{e.Left, check, tree.Hidden(temporary,
				e.Idx0())}}
		}
	case *ast.SpreadElement:
		e.Expression = hook(hookMade, e, e.Expression)
	case *ast.NewExpression:
		if len(e.ArgumentList) > 0 && !tree.IsSpread(e.ArgumentList[0]) {
			e.ArgumentList[0] = hook(hookLength, e, keep(&e.Callee), e.ArgumentList[0])
		}
		*slot = hook(hookMade, e, e)
	}
}

func (g *guards) call(call *ast.CallExpression) ast.Expression {
	tree.VisitList(g, call.ArgumentList)
	switch callee := call.Callee.(type) {
	case *ast.DotExpression:
		g.Expression(&callee.Left)
		name := tree.Text(callee.Identifier.Name.String(), callee.Identifier.Idx)
		return hook(hookMethod, call, append([]ast.Expression{callee.Left, name}, call.ArgumentList...)...)
	case *ast.BracketExpression:
		tree.VisitOperands(g, callee)
		return hook(hookMethod, call, append([]ast.Expression{callee.Left, callee.Member}, call.ArgumentList...)...)
	case *ast.Identifier:
		if callee.Name == tree.Hidden(cost.Charge, 0).Name {
			return call
		}
	}
	g.Expression(&call.Callee)
	call.Callee, call.LeftParenthesis = hook(hookCallee, call, call.Callee), call.Idx0()
	return call
}
