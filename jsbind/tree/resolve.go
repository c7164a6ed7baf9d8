package tree

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// This stands among a function's free names for the this that an arrow function takes from outside.
const This = "this"

// MaxFreeNames bounds the work for a function. One that has more lists only one more than this.
const MaxFreeNames = 256

// Names says what the identifiers in some code refer to. A variable is known by the identifier that first declares it.
type Names struct {
	// Variable has each identifier that refers to a variable of this code, or declares one.
	Variable map[*ast.Identifier]*ast.Identifier
	// Assigned has the variables that may change after their declaration.
	Assigned map[*ast.Identifier]bool
	// Functions lists every function but the constructors of classes, the outer before the inner.
	Functions []*Closure
}

// Closure is a function, and the names that it takes from outside itself.
type Closure struct {
	Function
	Free []string
}

type scope struct {
	outer    *scope
	names    map[unistring.String]*ast.Identifier
	function *Closure // whose outermost scope this is
}

type resolver struct {
	*Names
	scope        *scope
	constructors map[ast.Expression]bool
}

// Resolve follows the names in some statements. What they declare at their own level counts as outside.
func Resolve(statements []ast.Statement) *Names {
	names := &Names{Variable: map[*ast.Identifier]*ast.Identifier{}, Assigned: map[*ast.Identifier]bool{}}
	VisitStatements(&resolver{Names: names, constructors: map[ast.Expression]bool{}}, statements...)
	return names
}

func (r *resolver) enter(declared ...*ast.Identifier) {
	r.scope = &scope{outer: r.scope}
	r.declare(declared)
}

func (r *resolver) declare(names []*ast.Identifier) {
	for _, id := range names {
		if r.scope.names == nil {
			r.scope.names = map[unistring.String]*ast.Identifier{}
		}
		if first := r.scope.names[id.Name]; first != nil {
			r.Assigned[first] = true
		} else {
			r.scope.names[id.Name] = id
		}
		r.Variable[id] = r.scope.names[id.Name]
	}
}

func (r *resolver) declareBlock(block []ast.Statement) {
	r.declare(LexicalNames(block))
	r.declare(FunctionNames(block))
}

func (r *resolver) use(id *ast.Identifier) {
	for s := r.scope; s != nil; s = s.outer {
		if variable := s.names[id.Name]; variable != nil {
			r.Variable[id] = variable
			return
		}
		if s.function != nil && id.Name == "arguments" && !s.function.Arrow {
			return
		}
		s.noteFree(id.Name.String())
	}
}

func (r *resolver) useThis() {
	for s := r.scope; s != nil && (s.function == nil || s.function.Arrow); s = s.outer {
		s.noteFree(This)
	}
}

func (s *scope) noteFree(name string) {
	if f := s.function; f != nil && len(f.Free) <= MaxFreeNames && !slices.Contains(f.Free, name) {
		f.Free = append(f.Free, name)
	}
}

func (r *resolver) assign(target ast.Expression) {
	for _, id := range BoundNames(target) {
		if r.use(id); r.Variable[id] != nil {
			r.Assigned[r.Variable[id]] = true
		}
	}
}

func (r *resolver) Expression(slot *ast.Expression) {
	outer := r.scope
	switch e := (*slot).(type) {
	case *ast.Identifier:
		r.use(e)
	case *ast.ThisExpression:
		r.useThis()
	case *ast.ObjectLiteral:
		r.useShorthands(e.Value)
	case *ast.ObjectPattern:
		r.useShorthands(e.Properties)
	case *ast.ClassLiteral:
		r.enterClass(e)
	case *ast.FunctionLiteral:
		if e.Name != nil && r.Variable[e.Name] == nil {
			r.enter(e.Name)
		}
	}
	if target := AssignedBy(*slot); target != nil {
		r.assign(target)
	}
	if f, ok := AsFunction(*slot); ok {
		r.enterFunction(f)
	}
	VisitChildren(r, *slot)
	r.scope = outer
}

// AssignedBy is the target of an assignment, of ++ or --, or of delete. It is nil for any other expression.
func AssignedBy(expression ast.Expression) ast.Expression {
	switch e := expression.(type) {
	case *ast.AssignExpression:
		return e.Left
	case *ast.UnaryExpression:
		if e.Operator == token.INCREMENT || e.Operator == token.DECREMENT || e.Operator == token.DELETE {
			return e.Operand
		}
	}
	return nil
}

func (r *resolver) useShorthands(properties []ast.Property) {
	for _, property := range properties {
		if short, ok := property.(*ast.PropertyShort); ok {
			r.use(&short.Name)
		}
	}
}

func (r *resolver) enterClass(class *ast.ClassLiteral) {
	if class.Name != nil {
		r.enter(class.Name)
	}
	for _, element := range class.Body {
		if method, ok := element.(*ast.MethodDefinition); ok && !method.Static {
			if key, ok := method.Key.(*ast.StringLiteral); ok && key.Value == "constructor" {
				r.constructors[method.Body] = true
			}
		}
	}
}

func (r *resolver) enterFunction(f Function) {
	r.enter(BindingNames(f.Parameters.List)...)
	r.scope.function = &Closure{Function: f}
	if !r.constructors[f.Node] {
		r.Functions = append(r.Functions, r.scope.function)
	}
	r.declare(BoundNames(f.Parameters.Rest))
	vars := VarNames(f.Vars)
	r.declare(vars)
	for _, id := range vars {
		r.Assigned[r.Variable[id]] = true
	}
	r.declareBlock(f.Body().List)
}

func (r *resolver) Statement(statement ast.Statement) {
	outer := r.scope
	switch s := statement.(type) {
	case *ast.BlockStatement:
		r.enter()
		r.declareBlock(s.List)
	case *ast.CatchStatement:
		r.enter(BoundNames(s.Parameter)...)
	case *ast.ForInStatement:
		r.loopOver(s.Into)
	case *ast.ForOfStatement:
		r.loopOver(s.Into)
	case *ast.ForStatement:
		if first, ok := s.Initializer.(*ast.ForLoopInitializerLexicalDecl); ok {
			r.enter(BindingNames(first.LexicalDeclaration.List)...)
		}
	case *ast.SwitchStatement:
		VisitAll(r, &s.Discriminant)
		r.enter()
		for _, c := range s.Body {
			r.declareBlock(c.Consequent)
		}
		statement = &ast.SwitchStatement{Body: s.Body}
	}
	VisitParts(r, statement)
	r.scope = outer
}

func (r *resolver) loopOver(into ast.ForInto) {
	if declaration, ok := into.(*ast.ForDeclaration); ok {
		r.enter(BoundNames(declaration.Target)...)
	} else {
		r.assign(LoopTarget(into))
	}
}
