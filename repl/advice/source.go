package advice

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/jsbind/rewrite"
	"frepl/jsbind/syntax"
)

// source is a cell or a module as the user wrote it. One that goja cannot parse has no nodes.
type source struct {
	cell   jsbind.Cell
	text   string
	script string  // the text with blanks for its types, imports and exports
	parsed string  // the script in its wrapper, which the nodes' indices count in
	lines  []int   // where each starts
	nodes  []*node // each before its children
	calls  map[fault.Source]*node
}

// node is a piece of a source's syntax tree.
type node struct {
	ast.Node
	source   *source
	parent   *node
	children []*node
}

// opening lets a text await and return at its top level.
const opening = "(async function () {\n"

var moduleSyntax = regexp.MustCompile(`(?m)^\s*(import\s[^"']*["'][^"'\n]*["']|export\s*\{[^}]*\}|export\s+(default\b)?)`)

func parse(cell jsbind.Cell) *source {
	s := &source{cell: cell, text: syntax.Clean(cell.Text), calls: map[fault.Source]*node{}}
	start := 0
	for line := range strings.SplitAfterSeq(s.text, "\n") {
		s.lines, start = append(s.lines, start), start+len(line)
	}
	script := []byte(s.text)
	if cell.TypeScript || syntax.IsTypeScript(cell.Name) {
		script = []byte(syntax.BlankTypes(s.text))
	}
	for _, words := range moduleSyntax.FindAllStringIndex(s.text, -1) {
		copy(script[words[0]:], strings.Repeat(" ", words[1]-words[0]))
	}
	s.script = string(script)
	s.parsed = opening + s.script + "\n})"
	program, err := parser.ParseFile(nil, "", s.parsed, 0, parser.WithDisableSourceMaps)
	if err == nil {
		s.walk(reflect.ValueOf(program.Body), nil)
	}
	return s
}

// walk makes a node of everything in v that is one. goja has no visitor of its own.
func (s *source) walk(v reflect.Value, parent *node) {
	switch v.Kind() { //nolint:exhaustive // the other kinds hold no nodes
	case reflect.Interface:
		s.walk(v.Elem(), parent)
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		if tree, ok := v.Interface().(ast.Node); ok {
			parent = s.add(tree, parent)
		}
		s.walk(v.Elem(), parent)
	case reflect.Slice:
		for i := range v.Len() {
			s.walk(v.Index(i), parent)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" {
				s.walk(v.Field(i), parent)
			}
		}
	}
}

func (s *source) add(tree ast.Node, parent *node) *node {
	n := &node{Node: tree, source: s, parent: parent}
	if s.nodes = append(s.nodes, n); parent != nil {
		parent.children = append(parent.children, n)
	}
	if call, ok := tree.(*ast.CallExpression); ok {
		s.calls[s.place(offset(rewrite.CallPlace(call, s.parsed)))] = n
	}
	return n
}

func offset(index file.Idx) int { return int(index) - 1 - len(opening) }

func (s *source) firstLine() int { return max(s.cell.FirstLine, 1) }

func (s *source) place(offset int) fault.Source {
	after, _ := slices.BinarySearch(s.lines, offset+1)
	return fault.Source{File: s.cell.Name, Line: s.firstLine() + after - 1, Column: offset - s.lines[after-1] + 1}
}

// offsetOf is the inverse of place, for a place that is in the source.
func (s *source) offsetOf(at fault.Source) (offset int, ok bool) {
	line := at.Line - s.firstLine()
	if at.File != s.cell.Name || line < 0 || line >= len(s.lines) {
		return 0, false
	}
	return s.lines[line] + at.Column - 1, true
}

// as is the node's tree, if it is of that type, or else nil.
func as[T any](n *node) *T {
	if n == nil {
		return nil
	}
	tree, _ := any(n.Node).(*T)
	return tree
}

// child is the node of a part of n's tree, at any depth.
func (n *node) child(tree ast.Node) (found *node) {
	n.each(func(inner *node) bool {
		if inner.Node == tree {
			found = inner
		}
		return found == nil
	})
	return found
}

// each visits n and what it holds, leaving out the inside of a node for which visit is false.
func (n *node) each(visit func(*node) bool) {
	if visit(n) {
		for _, child := range n.children {
			child.each(visit)
		}
	}
}

func (n *node) isFunction() bool {
	return as[ast.FunctionLiteral](n) != nil || as[ast.ArrowFunctionLiteral](n) != nil
}

func (n *node) holds(at int) bool { return offset(n.Idx0()) <= at && at < offset(n.Idx1()) }

func (n *node) place() fault.Source { return n.source.place(offset(n.Idx0())) }

// span is where a block or an expression lies. The tree has no parentheses, so an expression such as
// (a + b).exp() is widened until it is whole. One that awaits is never whole.
func (n *node) span() (begin, end int, ok bool) {
	text := n.source.script
	begin, end = offset(n.Idx0()), offset(n.Idx1())
	if as[ast.BlockStatement](n) != nil {
		return begin, end, true
	}
	for left := begin; left >= 0; left = parenthesisBefore(text, left) {
		for right := end; right >= 0; right = parenthesisAfter(text, right) {
			if _, err := parser.ParseFile(nil, "", "["+text[left:right]+"]", 0, parser.WithDisableSourceMaps); err == nil {
				return left, right, true
			}
		}
	}
	return begin, end, false
}

const blanks = " \t\r\n"

func parenthesisBefore(text string, at int) int {
	if before, ok := strings.CutSuffix(strings.TrimRight(text[:at], blanks), "("); ok {
		return len(before)
	}
	return -1
}

func parenthesisAfter(text string, at int) int {
	if after, ok := strings.CutPrefix(strings.TrimLeft(text[at:], blanks), ")"); ok {
		return len(text) - len(after)
	}
	return -1
}

func (n *node) code() string {
	begin, end, _ := n.span()
	return n.source.text[begin:end]
}

// callee is the last name of what a call calls, or empty.
func (n *node) callee() string {
	if call := as[ast.CallExpression](n); call != nil {
		switch callee := call.Callee.(type) {
		case *ast.DotExpression:
			return callee.Identifier.Name.String()
		case *ast.Identifier:
			return callee.Name.String()
		}
	}
	return ""
}

// arguments lists a call's arguments, with the tensor of a method first, as its fr function takes them.
// It is nil if they cannot be told from the text.
func (n *node) arguments() []*node {
	call := as[ast.CallExpression](n)
	if call == nil {
		return nil
	}
	list := slices.Clone(n.children[1:])
	if slices.ContainsFunc(list, func(arg *node) bool { return as[ast.SpreadElement](arg) != nil }) {
		return nil
	}
	if dot, ok := call.Callee.(*ast.DotExpression); ok && !namespace.MatchString(n.children[0].child(dot.Left).code()) {
		list = slices.Insert(list, 0, n.child(dot.Left))
	}
	return list
}

var namespace = regexp.MustCompile(`^(fr|ipu)(\.\w+)?$`)

// property is the value of a key in an object literal, or nil. For {key} it is the whole property.
func (n *node) property(key string) *node {
	if as[ast.ObjectLiteral](n) == nil {
		return nil
	}
	for _, entry := range n.children {
		if short := as[ast.PropertyShort](entry); short != nil && short.Name.Name.String() == key {
			return entry
		}
		if keyed := as[ast.PropertyKeyed](entry); keyed != nil {
			if name, ok := keyed.Key.(*ast.StringLiteral); ok && name.Value.String() == key {
				return entry.child(keyed.Value)
			}
		}
	}
	return nil
}
