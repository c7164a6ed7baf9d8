package closure

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"frepl/jsbind/tree"
)

// Source is the code of a function, which all the closures made from it share.
type Source struct {
	File *file.File // nil for a function that new Function made
	Free []string   // the names that it takes from outside

	text      string
	start     int
	arguments []goja.Value // that its parameters can take apart
}

// Parse makes a new tree of the function, whose positions are those of its File. It gives nil names if the
// function does not parse on its own.
func (s *Source) Parse() (tree.Function, *tree.Names) {
	wrappers := [][2]string{{"(", ")"}, {"({", "})"}} // a function, or else a method
	if s.start == 0 {
		wrappers = [][2]string{{"", ""}}
	}
	for _, wrapper := range wrappers {
		text := strings.Repeat(" ", max(s.start-len(wrapper[0]), 0)) + wrapper[0] + s.text + wrapper[1]
		program, err := parser.ParseFile(nil, "", text, 0, parser.WithDisableSourceMaps)
		if err != nil {
			continue
		}
		if declaration, ok := program.Body[0].(*ast.FunctionDeclaration); ok {
			program.Body[0] = &ast.ExpressionStatement{Expression: declaration.Function}
		}
		statement := program.Body[0].(*ast.ExpressionStatement)
		if object, ok := statement.Expression.(*ast.ObjectLiteral); ok {
			statement.Expression = object.Value[0].(*ast.PropertyKeyed).Value
		}
		if named, ok := statement.Expression.(*ast.FunctionLiteral); ok {
			named.Name = nil // so the name means the original, with its properties
		}
		function, _ := tree.AsFunction(statement.Expression)
		return function, tree.Resolve(program.Body)
	}
	return tree.Function{}, nil
}

func standsAlone(function tree.Function, names *tree.Names) bool {
	free := names.Functions[0].Free
	alone := !slices.Contains(free, "eval") && !slices.Contains(free, "arguments")
	tree.Inspect(function.Node, func(node ast.Node) {
		switch n := node.(type) {
		case *ast.SuperExpression, *ast.PrivateDotExpression, *ast.PrivateIdentifier, *ast.MetaProperty, *ast.WithStatement:
			alone = false
		case *ast.ObjectPattern: // a computed key of a parameter would run before the probe
			computed := slices.ContainsFunc(n.Properties, func(p ast.Property) bool { return tree.KeyOf(p) == "" })
			if computed && n.LeftBrace < function.Body().LeftBrace {
				alone = false
			}
		}
	})
	return alone
}

// Code is the File, or else one that has the function where Parse puts it.
func (s *Source) Code() *file.File {
	if s.File == nil {
		return file.NewFile("anonymous", strings.Repeat(" ", s.start)+s.text, 1)
	}
	return s.File
}

// TextOf is the text of a node in a tree that Parse made.
func (s *Source) TextOf(node ast.Node) string {
	end := min(max(int(node.Idx1())-1-s.start, 0), len(s.text))
	if _, isNew := node.(*ast.NewExpression); isNew && strings.HasPrefix(s.text[end:], "()") {
		end += len("()") // goja leaves out an empty list of arguments
	}
	return s.text[min(max(int(node.Idx0())-1-s.start, 0), end):end]
}

// Start is the function's position in its File.
func (s *Source) Start() file.Idx { return file.Idx(s.start + 1) }
