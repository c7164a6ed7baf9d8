package native

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/codelet/wasm"
	"frepl/jsbind/tree"
)

// A target is a statement that break can leave.
type target struct {
	labels        []string
	needsLabel    bool // it is neither a loop nor a switch
	isLoop        bool
	end, nextTurn wasm.Label
}

// statements reports whether their end can be reached.
func (b *builder) statements(list []ast.Statement) bool {
	b.hoistFunctions(list)
	for _, s := range list {
		if !b.statement(s) {
			return false
		}
	}
	return true
}

func (b *builder) hoistFunctions(list []ast.Statement) {
	for _, s := range list {
		if declared, ok := s.(*ast.FunctionDeclaration); ok {
			b.declarer(true)(declared.Function.Name, b.closure(declared.Function))
		}
	}
}

func (b *builder) statement(s ast.Statement) (goesOn bool) {
	return b.attempt(func() { goesOn = b.labelled(s, nil) }) && goesOn
}

func (b *builder) labelled(statement ast.Statement, labels []string) (goesOn bool) {
	defer b.enter(statement)()
	switch s := statement.(type) {
	case *ast.LabelledStatement:
		labels = append(labels, s.Label.Name.String())
		b.breakable(&target{labels: labels, needsLabel: true}, func() { b.labelled(s.Statement, labels) })
	case *ast.EmptyStatement, *ast.FunctionDeclaration, *ast.DebuggerStatement:
	case *ast.BlockStatement:
		return b.statements(s.List)
	case *ast.ExpressionStatement:
		b.expression(s.Expression)
	case *ast.LexicalDeclaration:
		b.declare(s.List, b.declarer(s.Token == token.CONST))
	case *ast.VariableStatement:
		b.initialiseVars(s.List)
	case *ast.IfStatement:
		return b.ifStatement(s)
	case *ast.ForStatement:
		b.forLoop(s, labels)
	case *ast.WhileStatement:
		b.forLoop(&ast.ForStatement{Test: s.Test, Body: s.Body}, labels)
	case *ast.DoWhileStatement:
		b.loop(labels, func(wasm.Label) {}, s.Body, func(end wasm.Label) { b.jumpIf(s.Test, false, end) })
	case *ast.ForOfStatement:
		b.forOf(s, labels)
	case *ast.SwitchStatement:
		b.breakable(&target{}, func() { b.switchStatement(s) })
	case *ast.BranchStatement:
		b.branch(s)
		return false
	case *ast.ReturnStatement:
		b.returnStatement(s)
		return false
	case *ast.TryStatement:
		b.refuse("`try`")
	default:
		b.unsupported()
	}
	return true
}

func (b *builder) ifStatement(s *ast.IfStatement) (goesOn bool) {
	done, otherwise := b.Block(), b.Block()
	mayFail, mayHold := b.jumpIf(s.Test, false, otherwise)
	goesOn = mayHold && b.statement(s.Consequent)
	if s.Alternate != nil {
		b.Branch(done)
	}
	b.End()
	if mayFail && (s.Alternate == nil || b.statement(s.Alternate)) {
		goesOn = true
	}
	b.End()
	return goesOn
}

func (b *builder) breakable(t *target, body func()) {
	outer := b.frame.targets
	t.end, b.frame.targets = b.Block(), append(outer, t)
	body()
	b.End()
	b.frame.targets = outer
}

func (b *builder) branch(s *ast.BranchStatement) {
	for _, t := range slices.Backward(b.frame.targets) {
		named := s.Label == nil && !t.needsLabel || s.Label != nil && slices.Contains(t.labels, s.Label.Name.String())
		switch {
		case named && s.Token == token.BREAK:
			b.Branch(t.end)
			return
		case named && t.isLoop:
			b.Branch(t.nextTurn)
			return
		}
	}
	b.unsupported()
}

// switchStatement nests a block for each case, so that each one's end leads into its statements, and then the next's.
func (b *builder) switchStatement(s *ast.SwitchStatement) {
	chosen := b.expression(s.Discriminant)
	starts := make([]wasm.Label, len(s.Body))
	otherwise := b.frame.targets[len(b.frame.targets)-1].end
	for i, c := range slices.Backward(s.Body) {
		starts[i] = b.Block()
		if c.Test == nil {
			otherwise = starts[i]
		}
	}
	for i, c := range s.Body {
		if c.Test != nil {
			b.jumpOnValue(b.equal(chosen, b.expression(c.Test), true), true, starts[i])
		}
	}
	b.Branch(otherwise)
	for _, c := range s.Body {
		b.End()
		b.statements(c.Consequent)
		for _, name := range tree.LexicalNames(c.Consequent) {
			delete(b.frame.variables, name) // a later case may be reached without it
		}
	}
}
