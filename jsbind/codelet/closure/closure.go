// Package closure opens a JavaScript function value: it gives the function's syntax tree, its place in the user's
// files, and the present values of the variables that it has captured. It asks the probe that the rewrite puts in
// every function.
package closure

import (
	"hash/maphash"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"frepl/jsbind/tree"
)

// Opener opens the functions of one realm.
type Opener struct {
	vm       *goja.Runtime
	probe    *goja.Object
	question goja.Value
	seed     maphash.Seed
	probed   map[uint64]bool // hashes of the texts of the functions that are safe to call with a question
	sources  map[place]*Source
}

type place struct {
	file  *file.File
	start int
	text  string
}

// Function is one closure.
type Function struct {
	*Source
	opener *Opener
	call   goja.Callable
}

// NewOpener makes the Opener of a realm.
func NewOpener(vm *goja.Runtime) *Opener {
	o := &Opener{vm: vm, probe: vm.CreateObject(nil), seed: maphash.MakeSeed(), probed: map[uint64]bool{}}
	o.sources = map[place]*Source{}
	o.setQuestion(nil)
	_ = o.probe.Set("take", func(goja.FunctionCall) goja.Value {
		defer o.setQuestion(nil)
		return o.question
	})
	return o
}

func (o *Opener) setQuestion(question goja.Value) {
	o.question = question
	_ = o.probe.Set("asked", question != nil) // an ordinary object refuses nothing
}

// Probe is the rewrite's helper of that name.
func (o *Opener) Probe() goja.Value { return o.probe }

// File makes the rewrite's helper of that name, for a unit whose probed functions have the given texts.
func (o *Opener) File(code *file.File, probed []string) goja.Value {
	for _, text := range probed {
		o.probed[maphash.String(o.seed, text)] = true
	}
	return o.vm.ToValue(&fileHandle{code})
}

type fileHandle struct{ file *file.File }

// IsGenerated reports whether a function's text is that of one that new Function made, which captures only globals.
func IsGenerated(text string) bool { return strings.HasPrefix(text, "function anonymous(") }

// Open gives nil for a function whose code cannot be run apart from where it was made: a built-in, a bound
// function, a class, a generator, or a method that uses super or private names.
func (o *Opener) Open(value *goja.Object) *Function {
	call, ok := goja.AssertFunction(value)
	if !ok {
		return nil
	}
	text := value.String()
	at := place{text: text, start: len("({")}
	generated := IsGenerated(text)
	if !generated && !o.probed[maphash.String(o.seed, text)] {
		return nil
	}
	// Its parameters must be known before it can be asked where it is.
	f := &Function{Source: o.source(at), opener: o, call: call}
	if f.Source == nil {
		return nil
	}
	if generated {
		return f
	}
	answer, _ := f.Captured("").(*goja.Object)
	if answer == nil || answer.Get("0") == nil {
		return nil
	}
	handle, ok := answer.Get("0").Export().(*fileHandle)
	if !ok {
		return nil
	}
	at.file, at.start = handle.file, int(answer.Get("1").ToInteger())
	f.Source = o.source(at)
	return f
}

func (o *Opener) source(at place) *Source {
	if s, known := o.sources[at]; known {
		return s
	}
	o.sources[at] = nil
	s := &Source{File: at.file, text: at.text, start: at.start}
	function, names := s.Parse()
	if names == nil || !standsAlone(function, names) {
		return nil
	}
	s.Free = names.Functions[0].Free
	for _, parameter := range function.Parameters.List {
		s.arguments = append(s.arguments, o.fitting(parameter.Target))
	}
	o.sources[at] = s
	return s
}

// Captured is the value of one of the Free names, or nil if it is not defined.
func (f *Function) Captured(name string) goja.Value {
	o := f.opener
	if f.File == nil && name != "" {
		return o.vm.Get(name)
	}
	o.setQuestion(o.vm.ToValue(name))
	defer o.setQuestion(nil)
	value, err := f.call(goja.Undefined(), f.arguments...)
	if _, thrown := err.(*goja.Exception); err != nil && !thrown { //nolint:errorlint // goja gives its errors bare
		panic(err) // an interruption
	}
	return value
}

// fitting makes a value that a parameter can take apart without running any of its defaults.
func (o *Opener) fitting(target ast.Expression) goja.Value {
	switch t := target.(type) {
	case *ast.AssignExpression:
		return o.fitting(t.Left)
	case *ast.ArrayPattern:
		var items []any
		for _, element := range t.Elements {
			items = append(items, o.fitting(element))
		}
		return o.vm.NewArray(items...)
	case *ast.ObjectPattern:
		object := o.vm.CreateObject(nil)
		for _, property := range t.Properties {
			var inner ast.Expression
			if keyed, ok := property.(*ast.PropertyKeyed); ok {
				inner = keyed.Value
			}
			if earlier := object.Get(tree.KeyOf(property)); earlier == nil || earlier == goja.Value(o.probe) {
				_ = object.Set(tree.KeyOf(property), o.fitting(inner))
			}
		}
		return object
	}
	return o.probe
}
