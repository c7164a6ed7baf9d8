package rewrite

import (
	"fmt"
	"math/big"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"frepl/jsbind/tree"
)

// A variable is one local name.
type variable struct {
	mayBeTensor bool
	feeds       []*variable // those that are tensors if this one is
}

type scope struct {
	outer *scope
	names map[unistring.String]*variable
}

type assignment struct {
	to    *variable
	value ast.Expression
}

// analysis finds the local variables that never hold a tensor, and the globals that are assigned to.
type analysis struct {
	locals                  map[*ast.Identifier]*variable
	assigned, assignedLater []string
	dynamic                 bool // eval or with: any name may mean anything

	scope            *scope
	assignments      []assignment
	functions, depth int
	tooDeep          *Error
	lastOffset       int
}

func analyse(program *ast.Program, ownNames bool) (*analysis, error) {
	a := &analysis{locals: map[*ast.Identifier]*variable{}}
	if ownNames {
		a.functionBody(program.DeclarationList, program.Body, nil)
	} else {
		tree.VisitStatements(a, program.Body...)
	}
	if a.tooDeep != nil {
		return nil, a.tooDeep
	}
	var tensors []*variable
	for _, assignment := range a.assignments {
		if assignment.value == nil || a.flows(assignment.value, func(from *variable) bool {
			from.feeds = append(from.feeds, assignment.to)
			return false
		}) {
			tensors = append(tensors, assignment.to)
		}
	}
	for len(tensors) > 0 {
		v := tensors[0]
		if tensors = tensors[1:]; !v.mayBeTensor {
			v.mayBeTensor = true
			tensors = append(tensors, v.feeds...)
		}
	}
	return a, nil
}

// mayBeTensor is false only if e is sure not to be one.
func (a *analysis) mayBeTensor(e ast.Expression) bool {
	return a.flows(e, func(v *variable) bool { return v.mayBeTensor })
}

// flows reports whether e may be a tensor, asking about each variable that could make it one.
func (a *analysis) flows(expression ast.Expression, ask func(*variable) bool) bool {
	switch e := expression.(type) {
	case *ast.NumberLiteral:
		_, isBig := e.Value.(*big.Int) // a BigInt goes to the helpers too, which refuse a huge power
		return isBig
	case *ast.StringLiteral, *ast.BooleanLiteral, *ast.NullLiteral, *ast.RegExpLiteral, *ast.ArrayLiteral,
		*ast.ObjectLiteral, *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return false
	case *ast.TemplateLiteral:
		return e.Tag != nil
	case *ast.Identifier:
		v := a.locals[e]
		return v == nil || a.dynamic || ask(v)
	case *ast.UnaryExpression:
		return (e.Operator == token.MINUS || e.Operator == token.BITWISE_NOT) && a.flows(e.Operand, ask)
	case *ast.BinaryExpression:
		switch {
		case e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR:
			return a.flows(e.Right, ask)
		case e.Operator == token.COALESCE || makesTensor(e.Operator):
			return a.flows(e.Right, ask) || a.flows(e.Left, ask)
		}
		return false
	case *ast.ConditionalExpression:
		return a.flows(e.Consequent, ask) || a.flows(e.Alternate, ask)
	case *ast.SequenceExpression:
		return a.flows(e.Sequence[len(e.Sequence)-1], ask)
	}
	return true
}

func (a *analysis) enter() { a.scope = &scope{outer: a.scope} }
func (a *analysis) leave() { a.scope = a.scope.outer }

func (a *analysis) declare(names []*ast.Identifier) {
	for _, id := range names {
		if a.scope.names == nil {
			a.scope.names = map[unistring.String]*variable{}
		}
		if a.scope.names[id.Name] == nil {
			a.scope.names[id.Name] = &variable{}
		}
	}
}

func (a *analysis) resolve(id *ast.Identifier) *variable {
	for s := a.scope; s != nil; s = s.outer {
		if v := s.names[id.Name]; v != nil {
			return v
		}
	}
	return nil
}

// assign notes that the names in target get value, or parts of it. A nil value may be anything.
func (a *analysis) assign(target, value ast.Expression) {
	if _, whole := target.(*ast.Identifier); !whole {
		value = nil
	}
	for _, id := range tree.BoundNames(target) {
		if v := a.resolve(id); v != nil {
			a.assignments = append(a.assignments, assignment{v, value})
			continue
		}
		a.assigned = append(a.assigned, id.Name.String())
		if a.functions > 0 {
			a.assignedLater = append(a.assignedLater, id.Name.String())
		}
	}
}

// receive declares names whose values come from elsewhere, such as parameters.
func (a *analysis) receive(target ast.Expression) {
	a.declare(tree.BoundNames(target))
	a.assign(target, nil)
}

func (a *analysis) descend() bool {
	if a.depth++; a.depth > MaxDepth && a.tooDeep == nil {
		a.tooDeep = &Error{Message: fmt.Sprintf("the code is nested more than %d levels deep", MaxDepth), Offset: a.lastOffset}
	}
	return a.tooDeep == nil
}

func (a *analysis) Expression(slot *ast.Expression) {
	defer func() { a.depth-- }()
	if !a.descend() {
		return
	}
	switch e := (*slot).(type) {
	case *ast.Identifier:
		a.lastOffset = int(e.Idx) - 1
		a.dynamic = a.dynamic || e.Name == "eval"
		if v := a.resolve(e); v != nil && e.Name != "arguments" {
			a.locals[e] = v
		}
	case *ast.AssignExpression:
		a.assign(e.Left, e.Right)
	case *ast.UnaryExpression:
		if e.Operator == token.INCREMENT || e.Operator == token.DECREMENT || e.Operator == token.DELETE {
			a.assign(e.Operand, e)
		}
	case *ast.FunctionLiteral:
		a.function(e.ParameterList, e.DeclarationList, e.Body.List, nil)
	case *ast.ArrowFunctionLiteral:
		switch body := e.Body.(type) {
		case *ast.BlockStatement:
			a.function(e.ParameterList, e.DeclarationList, body.List, nil)
		case *ast.ExpressionBody:
			a.function(e.ParameterList, e.DeclarationList, nil, body.Expression)
		}
	case *ast.ClassLiteral:
		a.class(e)
	}
	tree.VisitOperands(a, *slot)
}

func (a *analysis) function(parameters *ast.ParameterList, vars []*ast.VariableDeclaration, body []ast.Statement, result ast.Expression) {
	a.functions++
	a.enter()
	for _, parameter := range parameters.List {
		a.receive(parameter.Target)
	}
	a.receive(parameters.Rest)
	tree.VisitBindings(a, parameters.List)
	tree.VisitTarget(a, parameters.Rest)
	// A var with a parameter's name is that parameter, so the two share a scope.
	a.declare(tree.VarNames(vars))
	a.functionBody(nil, body, result)
	a.leave()
	a.functions--
}

func (a *analysis) functionBody(vars []*ast.VariableDeclaration, body []ast.Statement, result ast.Expression) {
	a.enter()
	a.declare(tree.VarNames(vars))
	a.declare(tree.LexicalNames(body))
	tree.VisitStatements(a, body...)
	tree.VisitTarget(a, result)
	a.leave()
}

func (a *analysis) class(class *ast.ClassLiteral) {
	a.functions++
	tree.VisitTarget(a, class.SuperClass)
	for _, element := range class.Body {
		switch e := element.(type) {
		case *ast.FieldDefinition:
			tree.VisitAll(a, &e.Key, &e.Initializer)
		case *ast.MethodDefinition:
			tree.VisitTarget(a, e.Key)
			tree.VisitTarget(a, e.Body)
		case *ast.ClassStaticBlock:
			a.functionBody(e.DeclarationList, e.Block.List, nil)
		}
	}
	a.functions--
}

func (a *analysis) Statement(statement ast.Statement) {
	defer func() { a.depth-- }()
	if !a.descend() {
		return
	}
	outer := a.scope
	defer func() { a.scope = outer }()
	switch s := statement.(type) {
	case *ast.BlockStatement:
		a.enter()
		a.declare(tree.LexicalNames(s.List))
	case *ast.CatchStatement:
		a.enter()
		a.receive(s.Parameter)
	case *ast.ForInStatement:
		a.loopOver(s.Into)
	case *ast.ForOfStatement:
		a.loopOver(s.Into)
	case *ast.ForStatement:
		if first, ok := s.Initializer.(*ast.ForLoopInitializerLexicalDecl); ok {
			a.enter()
			a.declare(tree.BindingNames(first.LexicalDeclaration.List))
		}
	case *ast.SwitchStatement:
		tree.VisitAll(a, &s.Discriminant)
		a.enter()
		for _, c := range s.Body {
			a.declare(tree.LexicalNames(c.Consequent))
		}
		statement = &ast.SwitchStatement{Body: s.Body}
	case *ast.LexicalDeclaration:
		if a.scope != nil { // a cell's own declarations are not assignments
			a.initialise(s.List)
		}
	case *ast.VariableStatement:
		a.initialise(s.List)
	case *ast.WithStatement:
		a.dynamic = true
	}
	tree.VisitParts(a, statement)
}

func (a *analysis) initialise(list []*ast.Binding) {
	for _, binding := range list {
		if binding.Initializer != nil {
			a.assign(binding.Target, binding.Initializer)
		}
	}
}

func (a *analysis) loopOver(into ast.ForInto) {
	if declaration, ok := into.(*ast.ForDeclaration); ok {
		a.enter()
		a.declare(tree.BoundNames(declaration.Target))
	}
	a.assign(tree.LoopTarget(into), nil)
}
