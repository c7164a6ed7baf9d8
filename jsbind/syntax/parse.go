// Package syntax reads users' text into goja's tree, and says where a place in the tree was in the text.
//
// goja parses plain JavaScript. TypeScript, import, export and async generators go through esbuild first;
// a cell that is an object literal, or that awaits, is parsed inside a wrapper. A Map undoes both.
package syntax

import (
	"errors"
	"regexp"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/go-sourcemap/sourcemap"
)

// Kind says how a text is run.
type Kind int

// The kinds of text.
const (
	Cell       Kind = iota // its top-level names are the session's
	Module                 // a required or imported file
	Expression             // the argument of a command
)

// Parsed is a program, and the way back to its text.
type Parsed struct {
	Program *ast.Program
	Async   bool // it awaits at the top level
	Map     Map
}

// Map turns places in the parsed text into places in the user's. The zero Map changes nothing.
type Map struct {
	wrapperLines int
	generated    *sourcemap.Consumer
}

// Original maps a line and a column, both from 1.
func (m Map) Original(line, column int) (int, int) {
	line = max(line-m.wrapperLines, 1)
	if m.generated == nil {
		return line, column
	}
	// Nothing is found past the last mapped token, so look from the start of the line too.
	for _, from := range []int{column - 1, 0} {
		if _, _, line, column, ok := m.generated.Source(line, from); ok {
			return line, column + 1
		}
	}
	return 1, 1
}

// Error is a syntax error, at a place in the user's text.
type Error struct {
	Message      string
	Line, Column int
	offset       int // in the parsed text
}

func (e *Error) Error() string { return e.Message }

// Clean removes a byte-order mark, and makes a #! line a comment.
func Clean(text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	if rest, found := strings.CutPrefix(text, "#!"); found {
		return "//" + rest
	}
	return text
}

var (
	moduleWords = regexp.MustCompile(`\b(import|export|async|using)\b`)
	// goja parses these, but cannot compile them.
	asyncGenerator = regexp.MustCompile(`\basync\s*(function\s*)?\*`)
	awaitWord      = regexp.MustCompile(`\bawait\b`)
)

// Parse reads clean text. The tree's file is left without a name.
func Parse(text string, kind Kind, typeScript bool) (*Parsed, *Error) {
	if kind == Expression {
		return parseExpression(text)
	}
	if !typeScript && !asyncGenerator.MatchString(text) {
		if trimmed := strings.TrimSpace(text); kind == Cell && strings.HasPrefix(trimmed, "{") && strings.HasSuffix(trimmed, "}") {
			if parsed, err := parseExpression(text); err == nil {
				return parsed, nil
			}
		}
		parsed, err := parseScript(text, kind, Map{})
		if err == nil || !moduleWords.MatchString(text) {
			return parsed, err
		}
	}
	return parseTranslated(text, kind, typeScript)
}

func parse(text string, m Map) (*Parsed, *Error) {
	program, err := parser.ParseFile(nil, "", text, 0, parser.WithDisableSourceMaps)
	if err == nil {
		return &Parsed{Program: program, Map: m}, nil
	}
	var list parser.ErrorList
	if !errors.As(err, &list) {
		return nil, &Error{Message: err.Error(), Line: 1, Column: 1}
	}
	first := list[0]
	at := first.File.Position(first.Offset)
	line, column := m.Original(at.Line, at.Column)
	return nil, &Error{Message: first.Message, Line: line, Column: column, offset: first.Offset}
}

// parseWrapped parses text between two lines of our own, which must make one expression of it.
func parseWrapped(before, text, after string, m Map) (*Parsed, ast.Expression, *Error) {
	m.wrapperLines = 1
	parsed, err := parse(before+"\n"+text+"\n"+after, m)
	if err != nil {
		err.offset -= len(before) + 1
		return nil, nil, err
	}
	if only, ok := parsed.Program.Body[0].(*ast.ExpressionStatement); ok && len(parsed.Program.Body) == 1 {
		return parsed, only.Expression, nil
	}
	return nil, nil, unbalanced()
}

func unbalanced() *Error {
	return &Error{Message: "a bracket closes that was never opened", Line: 1, Column: 1}
}

func parseExpression(text string) (*Parsed, *Error) {
	parsed, _, err := parseWrapped("(", text, ")", Map{})
	if err != nil && err.offset >= len(text) {
		err.Message, err.Line, err.Column = endOfInput, strings.Count(text, "\n")+1, len(text)-strings.LastIndex(text, "\n")
	}
	return parsed, err
}

// parseScript also takes what only a function's body may hold: await in a cell, return in a module.
func parseScript(text string, kind Kind, m Map) (*Parsed, *Error) {
	parsed, err := parse(text, m)
	if err == nil {
		return parsed, nil
	}
	async, opening := kind == Cell, "(function () {"
	if async {
		opening = "(async function () {"
	}
	if async && !awaitWord.MatchString(text) || !async && !strings.Contains(text, "return") {
		return nil, err
	}
	parsed, expression, wrappedErr := parseWrapped(opening, text, "})", m)
	if wrappedErr != nil {
		if wrappedErr.offset > err.offset && wrappedErr.offset < len(text) {
			return nil, wrappedErr
		}
		return nil, err
	}
	function, ok := expression.(*ast.FunctionLiteral)
	if !ok {
		return nil, unbalanced()
	}
	parsed.Program.Body, parsed.Program.DeclarationList, parsed.Async = function.Body.List, function.DeclarationList, async
	return parsed, nil
}

// Nesting is how deep the brackets of text go, outside double quotes. It is a guard for parsers that
// recurse without a limit of their own.
func Nesting(text string) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"' || c == '\n':
			quoted = !quoted && c == '"'
		case quoted:
		case c == '[' || c == '{' || c == '(':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}' || c == ')':
			depth--
		}
	}
	return deepest
}
