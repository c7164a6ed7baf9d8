// Package jsbind runs users' JavaScript, on goja, over an api.Engine. It holds no tensor logic.
//
// A cell's path is: syntax parses it, rewrite changes its operators and declarations, and Run calls it.
// The engine's declarations become functions, methods and operators on first use (call.go), with
// converters made from their Go types (decode.go, encode.go). Help, completion and the .d.ts come
// from the same declarations.
//
// Errors cross the border both ways (errors.go), and leave as an *Error, which Report prints.
// A Runtime belongs to one goroutine, but for Interrupt.
package jsbind

import (
	"cmp"
	"io"
	"path/filepath"
	"reflect"
	"sync/atomic"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/closure"
	"frepl/jsbind/inspect"
	"frepl/jsbind/rewrite"
	"frepl/jsbind/standard"
	"frepl/jsbind/syntax"
	"frepl/viz/text"
)

// Options configures a Runtime. Only Engine is required.
type Options struct {
	Engine         api.Engine
	Stdout, Stderr io.Writer
	Args           []string // fr.args
	// Command runs fr.command(line, subject?). subject is a class's Go pointer, a *host.Array or nil.
	Command func(line string, subject any) error
	// Locate gives the path to read in place of a module's. It may be nil.
	Locate func(path string) string
	// Show draws a class's Go pointer or a *host.Array. It gives nil for a default of one line.
	Show  func(object any) text.Page
	Color bool
	Width func() int
	// MaxMemory is the size of the heap, in bytes, past which a cell is ended. If it is 0, JavaScript's
	// objects may take 4 GiB, and with the tensors three quarters of the machine.
	MaxMemory int
	Seed      uint64 // of Math.random
	Hooks     Hooks
	// IgnoreClaims leaves out the cycles that codelets declare, so that they are counted from their code.
	IgnoreClaims bool
	// Pause is called after each top-level declaration, and may return an interruption.
	Pause func() *fault.Error
	// OutOfMemory is called when a cell is ended for its memory, to stop the engine too. Stuck is called if the
	// code will not stop, and is about to take the process down. Both come on another goroutine, and may be nil.
	OutOfMemory func(*fault.Error)
	Stuck       func(reason error)
}

// Runtime is one JavaScript realm, with its top-level names and modules.
type Runtime struct {
	options Options
	vm      *goja.Runtime
	printer *inspect.Printer

	declarations
	globals
	sources
	operators
	objects  identities
	decoders map[reflect.Type]*decoder
	encoders map[reflect.Type]*encoder
	builtins map[string]*goja.Object // the constructors that we use, safe from users' redefinitions

	modules    map[string]*goja.Object // by path
	mainModule *goja.Object            // the cells' own, for require.main === module
	parseJSON  native
	random     randomState // of Math.random

	faultKey  *goja.Symbol    // under which a JavaScript error keeps its fault
	rejected  []*goja.Promise // and not handled yet
	stopping  atomic.Pointer[string]
	running   int  // calls of Run in progress: fr.command may start another
	callbacks int  // users' functions in progress that the engine called
	sealed    bool // see Seal
}

// New makes a realm with the engine's names in it.
func New(options Options) *Runtime {
	options.Stdout, options.Stderr = cmp.Or(options.Stdout, io.Discard), cmp.Or(options.Stderr, io.Discard)
	if options.Locate == nil {
		options.Locate = func(path string) string { return path }
	}
	r := &Runtime{
		options:  options,
		vm:       goja.New(),
		decoders: map[reflect.Type]*decoder{},
		encoders: map[reflect.Type]*encoder{},
		builtins: map[string]*goja.Object{},
		modules:  map[string]*goja.Object{},
		faultKey: goja.NewSymbol("fault"),
	}
	r.vm.SetParserOptions(parser.WithDisableSourceMaps) // or a comment in eval's text could read a file
	r.printer = inspect.New(r.vm)
	r.closures = closure.NewOpener(r.vm)
	for _, name := range append([]string{"Error", "RangeError", "Array", "JSON", "Object"}, typedArrayNames...) {
		r.builtins[name] = r.vm.Get(name).ToObject(r.vm)
	}
	r.mainModule = r.newModule()
	r.trackRejections()
	r.declareAll()
	r.installConsole()
	standard.Install(r.vm, func(v goja.Value) bool { return instanceOf(v) != nil })
	r.installLimits()
	r.seedRandom()
	r.startGlobals()
	return r
}

// Cell is a piece of source: a line at the prompt, a whole script, or a part of one.
type Cell struct {
	Name       string // "[3]" or a path
	Text       string
	FirstLine  int    // of Text within that file, from 1
	Dir        string // for require and __dirname
	TypeScript bool   // whatever Name ends in
}

// Run runs a cell. Its error is an *Error. What a failed cell did stays until Restore.
func (r *Runtime) Run(cell Cell) (Value, error) { return r.run(cell, syntax.Cell) }

// Evaluate gives the value of one expression, such as a command's argument.
func (r *Runtime) Evaluate(expr string) (Value, error) {
	return r.run(Cell{Name: "[expression]", Text: expr}, syntax.Expression)
}

// Incomplete reports whether text is not yet a whole cell, but more lines could make it one.
func Incomplete(text string) bool { return syntax.Incomplete(text) }

func (r *Runtime) run(cell Cell, kind syntax.Kind) (Value, error) {
	if r.running++; r.running == 1 {
		r.rejected = nil
		defer r.watchHeap()()
	}
	defer func() { r.running-- }()

	var result goja.Value
	if err := r.attempt(func() { result = r.execute(cell, kind) }); err != nil {
		return Value{}, err
	}
	return Value{r, result}, nil
}

func (r *Runtime) execute(cell Cell, kind syntax.Kind) goja.Value {
	dir, err := filepath.Abs(cell.Dir)
	fault.Check(err)
	locals := r.fileLocals(filepath.Join(dir, filepath.Base(cell.Name)), r.mainModule)
	locals.hide(r.isDeclared)

	var async bool
	function := r.compile(cell, kind, func(parsed *syntax.Parsed) (*rewrite.Unit, error) {
		async = parsed.Async
		return rewrite.Cell(parsed.Program, async, locals.names)
	})
	result := function(goja.Undefined(), locals.values)
	if async {
		result = r.settled(result)
	}
	if r.running == 1 && len(r.rejected) > 0 {
		r.throwRejection(r.rejected[0])
	}
	return result
}

// Interrupt stops the JavaScript that is running, or else the next. Any goroutine may call it.
func (r *Runtime) Interrupt(reason string) {
	r.stopping.Store(&reason)
	r.vm.Interrupt(reason)
}

// ClearInterrupt forgets an Interrupt.
func (r *Runtime) ClearInterrupt() {
	r.stopping.Store(nil)
	r.vm.ClearInterrupt()
}

// must throws an error that goja returned on into JavaScript.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// native is a function as goja calls it, whose exceptions are panics.
type native = func(goja.FunctionCall) goja.Value

// function makes f a JavaScript function.
func (r *Runtime) function(name string, f any) *goja.Object {
	o := r.vm.ToValue(f).(*goja.Object)
	must(o.DefineDataProperty("name", r.vm.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return o
}

// put makes an ordinary property, whatever the prototype says of its key.
func put(o *goja.Object, key string, value goja.Value) {
	must(o.DefineDataProperty(key, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

// putHidden makes a property that is not enumerable, as built-in ones are.
func putHidden(o *goja.Object, key string, value goja.Value) {
	must(o.DefineDataProperty(key, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}
