package native

import (
	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/wasm"
	"frepl/jsbind/tree"
)

// pollCycles is how much work passes between two looks at whether to stop. Go's scheduler and
// its garbage collector cannot interrupt compiled code either, so they wait for these too.
const pollCycles = 1 << 20

type loop struct {
	makesArrays bool
	keepsArrays bool // one of them may outlive its turn
}

// loop repeats before, body and after. Either of the functions may jump to the loop's end.
func (b *builder) loop(labels []string, before func(end wasm.Label), body ast.Statement, after func(end wasm.Label)) {
	l, t := &loop{}, &target{labels: labels, isLoop: true}
	b.loops = append(b.loops, l)
	b.Get(b.heap)
	heapBefore := b.pop(integer)
	b.breakable(t, func() {
		// The outer loop polls, so that the inner one has no call in it, and keeps its values in registers.
		poll, turn := b.Loop(), b.Loop()
		before(t.end)
		t.nextTurn = b.Block()
		b.statement(body)
		b.End()
		after(t.end)
		if l.makesArrays && !l.keepsArrays {
			b.push(heapBefore)
			b.Set(b.heap)
		}
		b.Get(b.cycles)
		b.Get(b.nextPoll)
		b.Op(wasm.I64LeS)
		b.BranchIf(turn)
		b.End()
		b.poll()
		b.Branch(poll)
		b.End()
	})
	b.loops = b.loops[:len(b.loops)-1]
}

func (b *builder) poll() {
	b.callHost(hostPoll, constant(0), constant(0))
	b.push(b.truth(b.pop(float)))
	b.leaveIf(b.newExit(exitStopped, ""))
	b.Get(b.cycles)
	b.Const(wasm.I64, pollCycles)
	b.Op(wasm.I64Add)
	b.Set(b.nextPoll)
}

func (b *builder) forLoop(s *ast.ForStatement, labels []string) {
	switch first := s.Initializer.(type) {
	case *ast.ForLoopInitializerExpression:
		b.expression(first.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		b.initialiseVars(first.List)
	case *ast.ForLoopInitializerLexicalDecl:
		b.labelled(&first.LexicalDeclaration, nil)
	}
	test := func(end wasm.Label) {
		if s.Test != nil {
			b.jumpIf(s.Test, false, end)
		}
	}
	b.loop(labels, test, s.Body, func(wasm.Label) {
		if s.Update != nil {
			b.expression(s.Update)
		}
	})
}

// iterated gives the array that a loop goes through, and whether for its values, its keys or its entries.
func (b *builder) iterated(source ast.Expression) (a array, method string) {
	if call, ok := source.(*ast.CallExpression); ok && len(call.ArgumentList) == 0 {
		if dot, ok := call.Callee.(*ast.DotExpression); ok {
			method = dot.Identifier.Name.String()
			if method == "keys" || method == "values" || method == "entries" {
				a = b.arrayOf(b.expression(dot.Left))
				b.chargeElements(a.length)
				return a, method
			}
		}
	}
	return b.arrayOf(b.expression(source)), "values"
}

func (b *builder) forOf(s *ast.ForOfStatement, labels []string) {
	a, method := b.iterated(s.Source)
	give := b.assignTo
	if declaration, ok := s.Into.(*ast.ForDeclaration); ok {
		give = b.declarer(declaration.IsConst)
	}
	b.Const(wasm.I64, 0)
	index := b.popInteger(0, maxSmall)
	next := func(end wasm.Label) {
		b.jumpOnValue(b.compare(wasm.I64LtS, wasm.F64Lt, index, a.length), false, end)
		b.push(index)
		position := b.popInteger(0, maxSmall)
		var item value = position
		switch method {
		case "values":
			item = b.element(a, position)
		case "entries":
			item = tuple{position, b.element(a, position)}
		}
		b.takeApart(tree.LoopTarget(s.Into), item, give)
	}
	b.loop(labels, next, s.Body, func(wasm.Label) {
		b.push(b.add(index, constant(1)))
		b.Set(index.local)
	})
}
