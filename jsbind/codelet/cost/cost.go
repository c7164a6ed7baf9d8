// Package cost prices a codelet's code as a C++ compiler's scalar output would run on one worker.
//
// Insert cuts a function into stretches that run from start to end, and puts a call of Charge before each.
// The compiler and the interpreter both run that tree, so they count alike. prices.go has the figures, and
// integers.go tells index arithmetic from FLOPs.
package cost

import (
	"math"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"frepl/jsbind/tree"
)

// Charge is the hidden function that is called with a stretch's cycles and FLOPs.
const Charge = "charge"

// A stretch counts the instructions of a worker's two pipelines. main does integers, loads, stores and branches.
type stretch struct {
	main, float, flops int
}

// cycles assumes that half of the shorter pipeline's instructions are issued together with one of the other's.
// That share is fitted to the one published time of a plain C++ vertex.
func (s stretch) cycles() int { return max(s.main, s.float) + min(s.main, s.float)/2 }

type pricer struct {
	*integers
	now   *stretch
	calls map[*stretch]*ast.CallExpression
}

// Insert adds the charges to a function. integerFields names the fields whose elements are not floats.
func Insert(function tree.Function, names *tree.Names, integerFields []string) {
	p := &pricer{integers: findIntegers(function, names, integerFields), now: &stretch{}}
	p.calls = map[*stretch]*ast.CallExpression{}
	tree.VisitTarget(p, function.Node)
	for s, call := range p.calls {
		at := call.LeftParenthesis
		call.ArgumentList = []ast.Expression{tree.Integer(s.cycles(), at), tree.Integer(s.flops, at)}
	}
}

// begin starts a stretch before a node, and gives the call that charges for it.
func (p *pricer) begin(before ast.Node) ast.Expression {
	p.now = &stretch{}
	p.calls[p.now] = tree.Call(tree.Hidden(Charge, before.Idx0()), before.Idx0())
	return p.calls[p.now]
}

// block prices statements that may or may not run. first adds what runs once each time that they do.
func (p *pricer) block(list []ast.Statement, first func()) (priced []ast.Statement) {
	outer, open := p.now, false
	for i, statement := range list {
		if !open {
			priced = append(priced, &ast.ExpressionStatement{Expression: p.begin(statement)})
		}
		if i == 0 && first != nil {
			first()
		}
		p.Statement(statement)
		priced, open = append(priced, statement), goesOn(statement)
	}
	p.now = outer
	return priced
}

// goesOn reports whether the next statement is sure to follow this one.
func goesOn(statement ast.Statement) bool {
	switch statement.(type) {
	case *ast.ExpressionStatement, *ast.LexicalDeclaration, *ast.VariableStatement, *ast.FunctionDeclaration:
		return true
	}
	return false
}

func (p *pricer) body(slot *ast.Statement, first func()) {
	if *slot == nil {
		return
	}
	at := (*slot).Idx0()
	block, ok := (*slot).(*ast.BlockStatement)
	if !ok {
		block = &ast.BlockStatement{LeftBrace: at, List: []ast.Statement{*slot}, RightBrace: at}
	}
	if len(block.List) == 0 {
		block.List = []ast.Statement{&ast.EmptyStatement{Semicolon: at}}
	}
	block.List, *slot = p.block(block.List, first), block
}

// loop prices a turn. Stepping a counter, comparing it and branching are one instruction.
func (p *pricer) loop(body *ast.Statement, test, update *ast.Expression) {
	p.body(body, func() {
		p.now.main++
		if e, ok := (*test).(*ast.BinaryExpression); ok && e.Comparison && p.isInteger(e.Left) {
			tree.VisitOperands(p, e)
		} else {
			tree.VisitAll(p, test)
		}
		if counter, ok := tree.AssignedBy(*update).(*ast.Identifier); ok && p.isInteger(counter) {
			tree.VisitOperands(p, *update)
		} else {
			tree.VisitAll(p, update)
		}
	})
}

func (p *pricer) Statement(statement ast.Statement) {
	var none ast.Expression
	switch s := statement.(type) {
	case *ast.BlockStatement:
		s.List = p.block(s.List, nil)
	case *ast.IfStatement:
		p.now.main++
		p.Expression(&s.Test)
		p.body(&s.Consequent, nil)
		p.body(&s.Alternate, nil)
	case *ast.ForStatement:
		tree.VisitParts(p, &ast.ForStatement{Initializer: s.Initializer, Body: &ast.EmptyStatement{}})
		p.loop(&s.Body, &s.Test, &s.Update)
	case *ast.WhileStatement:
		p.loop(&s.Body, &s.Test, &none)
	case *ast.DoWhileStatement:
		p.loop(&s.Body, &s.Test, &none)
	case *ast.ForOfStatement:
		p.Expression(&s.Source)
		p.body(&s.Body, func() { p.now.main += PerElement })
	case *ast.ForInStatement:
		p.Expression(&s.Source)
		p.body(&s.Body, func() { p.now.main += PerElement })
	case *ast.SwitchStatement:
		p.now.main += 2 // a jump through a table
		p.Expression(&s.Discriminant)
		for _, c := range s.Body {
			c.Consequent = p.block(c.Consequent, nil)
		}
	default:
		tree.VisitParts(p, statement)
	}
}

// branch prices an expression that may or may not be evaluated.
func (p *pricer) branch(slot *ast.Expression) {
	outer, charge := p.now, p.begin(*slot)
	p.Expression(slot)
	if *p.now != (stretch{}) {
		*slot = &ast.SequenceExpression{Sequence: []ast.Expression{charge, *slot}}
	}
	p.now = outer
}

func (p *pricer) Expression(slot *ast.Expression) {
	if function, ok := tree.AsFunction(*slot); ok {
		function.Body().List = p.block(function.Body().List, nil)
		return
	}
	switch e := (*slot).(type) {
	case *ast.ConditionalExpression:
		p.now.main++
		p.Expression(&e.Test)
		p.branch(&e.Consequent)
		p.branch(&e.Alternate)
		return
	case *ast.BinaryExpression:
		if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR || e.Operator == token.COALESCE {
			p.now.main++
			p.Expression(&e.Left)
			p.branch(&e.Right)
			return
		}
		p.operate(e.Operator, e.Right, p.isIntegerOperation(e, e.Left, e.Right))
	case *ast.AssignExpression:
		if e.Operator != token.ASSIGN {
			p.loadTarget(e.Left)
			p.operate(e.Operator, e.Right, p.isIntegerOperation(e, e.Left, e.Right))
		}
	case *ast.UnaryExpression:
		if _, literal := e.Operand.(*ast.NumberLiteral); !literal && e.Operator != token.PLUS {
			p.loadTarget(tree.AssignedBy(e))
			p.now.main++
		}
	case *ast.BracketExpression:
		p.now.main++
		if offset, ok := e.Member.(*ast.BinaryExpression); ok && isOffset(offset) {
			p.now.main-- // a load or a store adds a constant for nothing
		}
	case *ast.ArrayLiteral:
		p.now.main += len(e.Value)
	}
	tree.VisitChildren(p, *slot)
}

func (p *pricer) loadTarget(target ast.Expression) {
	if _, element := target.(*ast.BracketExpression); element {
		p.now.main++
	}
}

func isOffset(e *ast.BinaryExpression) bool {
	_, literal := literalValue(e.Right)
	return literal && (e.Operator == token.PLUS || e.Operator == token.MINUS)
}

func literalValue(e ast.Expression) (float64, bool) {
	if literal, ok := e.(*ast.NumberLiteral); ok {
		return tree.NumberOf(literal)
	}
	return 0, false
}

func (p *pricer) operate(operator token.Token, right ast.Expression, integer bool) {
	constant, isLiteral := literalValue(right)
	fraction, _ := math.Frexp(constant)
	s := p.now
	switch {
	case operator == token.SLASH:
		s.float, s.flops = s.float+divide, s.flops+1
	case operator == token.EXPONENT:
		s.float, s.flops = s.float+OfPower(constant).Cycles, s.flops+1
	case operator == token.REMAINDER && !integer:
		s.float, s.flops = s.float+floatRemainder, s.flops+1
	case operator == token.REMAINDER && !isLiteral:
		s.main += integerRemainder
	case operator == token.REMAINDER && fraction != 0.5: // a power of two is a mask
		s.main += remainderByLiteral
	case integer || isBitwise(operator):
		s.main++
	case keepsIntegers(operator):
		s.float, s.flops = s.float+1, s.flops+1
	default: // a comparison
		s.float++
	}
}
