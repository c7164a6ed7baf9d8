package jsbind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"

	"frepl/internal/fault"
	"frepl/jsbind/codelet/closure"
	"frepl/jsbind/codelet/realm"
	"frepl/jsbind/rewrite"
	"frepl/jsbind/syntax"
)

// sources knows the user's text, and where each compiled program lies in it.
type sources struct {
	origins map[string]*origin  // by the name that goja knows a program by
	lines   map[string][]string // by file
	frames  [4]goja.StackFrame
	chains  callChains

	closures *closure.Opener
	realm    *realm.Realm // made for the first codelet
}

type origin struct {
	file        string
	linesBefore int
	places      syntax.Map
}

func (o *origin) source(line, column int) fault.Source {
	return fault.Source{File: o.file, Line: o.linesBefore + line, Column: column}
}

func (o *origin) at(position file.Position) fault.Source {
	return o.source(o.places.Original(position.Line, position.Column))
}

// register gives goja a name for the program. It shows in stack traces, so it is the file's own if that is free.
func (s *sources) register(o *origin) string {
	if s.origins == nil {
		s.origins = map[string]*origin{}
	}
	name := o.file
	if known := s.origins[name]; known != nil && *known != *o {
		name = fmt.Sprintf("%s#%d", name, len(s.origins))
	}
	s.origins[name] = o
	return name
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

func (s *sources) remember(o *origin, text string) {
	if s.lines == nil {
		s.lines = map[string][]string{}
	}
	lines, added := s.lines[o.file], strings.Split(lineEnds.Replace(text), "\n")
	if missing := o.linesBefore + len(added) - len(lines); missing > 0 {
		lines = append(lines, make([]string, missing)...)
	}
	copy(lines[o.linesBefore:], added)
	s.lines[o.file] = lines
}

// SourceLine is the text of a line that has been run, or "".
func (r *Runtime) SourceLine(at fault.Source) string {
	if lines := r.lines[at.File]; at.Line >= 1 && at.Line <= len(lines) {
		return lines[at.Line-1]
	}
	return ""
}

// placeOf is where a frame is, if it is in the user's code.
func (s *sources) placeOf(frame *goja.StackFrame) (fault.Source, bool) {
	if o := s.origins[frame.SrcName()]; o != nil {
		return o.at(frame.Position()), true
	}
	return fault.Source{}, false
}

func (s *sources) innermost(stack []goja.StackFrame) (fault.Source, bool) {
	for i := range stack {
		if at, ok := s.placeOf(&stack[i]); ok {
			return at, true
		}
	}
	return fault.Source{}, false
}

// here is the place in the user's code that is running.
func (r *Runtime) here() fault.Source {
	at, ok := r.innermost(r.vm.CaptureCallStack(2, r.frames[:0]))
	if !ok {
		at, _ = r.innermost(r.vm.CaptureCallStack(0, nil))
	}
	return at
}

// compile makes a function of a cell or a module. A syntax error is thrown as a fault.
func (r *Runtime) compile(cell Cell, kind syntax.Kind, lower func(*syntax.Parsed) (*rewrite.Unit, error)) func(this goja.Value, locals []goja.Value) goja.Value {
	if revise := r.options.Hooks.Revise; revise != nil {
		cell.Text = revise(cell)
	}
	text, from := syntax.Clean(cell.Text), &origin{file: cell.Name, linesBefore: max(cell.FirstLine-1, 0)}
	r.remember(from, text)
	parsed, wrong := syntax.Parse(text, kind, cell.TypeScript || syntax.IsTypeScript(cell.Name))
	if wrong != nil {
		at := from.source(wrong.Line, wrong.Column)
		syntaxError(wrong.Message, at).WithFix("%s", pythonSyntax(r.SourceLine(at), at.Column)).Throw()
	}
	from.places = parsed.Map
	code := file.NewFile(r.register(from), parsed.Program.File.Source(), 1)
	parsed.Program.File = code

	var program *goja.Program
	unit, err := lower(parsed)
	if err == nil {
		program, err = goja.CompileAST(unit.Program, false)
	}
	if early, ok := errors.AsType[*rewrite.Error](err); ok {
		syntaxError(early.Message, from.at(code.Position(early.Offset))).Throw()
	}
	if early, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		syntaxError(early.Message, from.at(code.Position(max(early.Offset, 0)))).Throw()
	}
	must(err)

	return func(this goja.Value, locals []goja.Value) goja.Value {
		r.prepareGlobals(unit)
		value, err := r.vm.RunProgram(program)
		must(err)
		args := make([]goja.Value, 0, len(unit.Helpers)+len(locals))
		for _, name := range unit.Helpers {
			switch name {
			case rewrite.Probe:
				args = append(args, r.closures.Probe())
			case rewrite.File:
				args = append(args, r.closures.File(code, unit.Probed))
			default:
				args = append(args, r.helper(name))
			}
		}
		function, _ := goja.AssertFunction(value)
		value, err = function(this, append(args, locals...)...)
		must(err)
		return value
	}
}

func syntaxError(message string, at fault.Source) *fault.Error {
	return &fault.Error{At: at, Message: "SyntaxError: " + message}
}
