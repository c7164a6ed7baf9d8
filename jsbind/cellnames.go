package jsbind

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/syntax"
	"frepl/jsbind/tree"
)

// CellNames is the top-level names in a cell's text.
type CellNames struct {
	Declared []string
	// Used is the names that it takes from earlier cells as it runs, in callbacks too.
	Used []string
	// UsedWhenCalled has the names that each function or class that it declares looks up later.
	UsedWhenCalled map[string][]string
}

// NamesIn runs nothing. Text that does not parse has no names.
func NamesIn(text string, typeScript bool) CellNames {
	parsed, wrong := syntax.Parse(syntax.Clean(text), syntax.Cell, typeScript)
	if wrong != nil {
		return CellNames{}
	}
	program := parsed.Program
	names := CellNames{UsedWhenCalled: map[string][]string{}}
	declarations := slices.Concat(
		tree.VarNames(program.DeclarationList), tree.LexicalNames(program.Body), tree.FunctionNames(program.Body),
	)
	finder := outerNames{local: tree.Resolve(program.Body).Variable, declarations: map[*ast.Identifier]bool{}}
	for _, id := range declarations {
		finder.declarations[id] = true
		names.Declared = append(names.Declared, id.Name.String())
	}

	// A statement can use the old value of a name that it declares. Those after it get the new one.
	own := map[string]bool{}
	for _, statement := range program.Body {
		finder.used, finder.declared = nil, nil
		finder.Statement(statement)
		if name := functionDeclaredBy(statement); name != "" {
			names.UsedWhenCalled[name], own[name] = finder.used, true
			continue
		}
		for _, name := range finder.used {
			if own[name] {
				names.Used = append(names.Used,
					slices.DeleteFunc(slices.Clone(names.UsedWhenCalled[name]), isIn(own))...)
			} else {
				names.Used = append(names.Used, name)
			}
		}
		for _, name := range finder.declared {
			own[name] = true
		}
	}
	return names
}

func isIn(set map[string]bool) func(string) bool { return func(name string) bool { return set[name] } }

// functionDeclaredBy is the name of the one function or class that a statement declares, or empty.
func functionDeclaredBy(statement ast.Statement) string {
	switch s := statement.(type) {
	case *ast.FunctionDeclaration:
		return s.Function.Name.Name.String()
	case *ast.ClassDeclaration:
		return s.Class.Name.Name.String()
	case *ast.LexicalDeclaration:
		name, isName := s.List[0].Target.(*ast.Identifier)
		if _, isFunction := tree.AsFunction(s.List[0].Initializer); isName && isFunction && len(s.List) == 1 {
			return name.Name.String()
		}
	}
	return ""
}

// outerNames is a tree.Visitor that collects the identifiers which stand for top-level names.
type outerNames struct {
	local          map[*ast.Identifier]*ast.Identifier
	declarations   map[*ast.Identifier]bool
	used, declared []string
}

func (o *outerNames) Statement(statement ast.Statement) { tree.VisitParts(o, statement) }

func (o *outerNames) Expression(slot *ast.Expression) {
	var properties []ast.Property
	switch e := (*slot).(type) {
	case *ast.Identifier:
		o.note(e)
	case *ast.ObjectLiteral:
		properties = e.Value
	case *ast.ObjectPattern:
		properties = e.Properties
	}
	for _, property := range properties {
		if short, ok := property.(*ast.PropertyShort); ok {
			o.note(&short.Name)
		}
	}
	tree.VisitChildren(o, *slot)
}

func (o *outerNames) note(id *ast.Identifier) {
	if o.declarations[id] {
		o.declared = append(o.declared, id.Name.String())
	} else if o.local[id] == nil {
		o.used = append(o.used, id.Name.String())
	}
}
