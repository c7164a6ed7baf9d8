// Package api is the language in which core declares what users can call.
//
// A Decl is a name, a doc and a Go function. The JavaScript function, its method and operator, the
// checks on its arguments, help, completion and the .d.ts all follow from the function's types:
//
//	Go                         JavaScript
//	int                        a whole number
//	float64, bool, string      a number, a boolean, a string
//	dtype.Type                 a dtype's name
//	[]T, ...T                  an array (a typed array too, for numbers); the remaining arguments
//	*int, *float64, *bool, …   optional, where zero is a value of its own; nil is undefined
//	struct                     an object with the keys of its json tags; any other key is an error, and
//	                           so is a missing one whose field is tagged `need:"yes"`
//	struct embedding Union     the first field that suits the value's kind; as a result, the field that is set
//	struct embedding Tuple     an array with one item for each field
//	Entries[T]                 an object with any keys, in order
//	func                       a function; what it throws comes out as a fault, whose Cause is the thrown value
//	host.Data, host.Value      data going in, and coming out
//	*host.Array                a host array
//	Opaque                     any value, handed back untouched
//	Nested                     any value, with the tensors in it picked out
//	Callable                   as a result, a function
//	Iterator                   any iterable of data
//	Endpoint                   a function that may turn out to be a stream's source or its sink
//	Codelet                    the literal of ipu.codelet
//	a Class's type             an object with that class's methods and properties
//
// An optional argument that is left out or undefined is the zero value. Functions report mistakes
// with fault.Throw.
package api

import (
	"reflect"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/origin"
)

// Decl declares one function, method or property.
type Decl struct {
	// Name is a path, such as "fr.nn.relu" or "ipu.Switch.withBoundsChecking", or a class and a
	// member, such as "Tensor.item". A member's Func takes the object first.
	Name string
	// Params names the arguments that users give: "t, dims?, options?" or "...programs".
	Params string
	Doc    string
	// Example is one line of JavaScript that runs on a fresh graph. The tests run it.
	Example string
	// Func may take Engine.Context's type before all else, which users do not give.
	Func any

	Property bool // read without a call
	Method   bool // fr.sum(t, …) is also t.sum(…)
	// Operator is "+", "<=", "unary-", "~", "+=" and so on, or "[]" for indexing.
	// A Decl with an Operator and no Name is only that.
	Operator string
	// Wrapper marks a call that runs the user's function in place, without recording it.
	Wrapper bool
	Role    origin.Role
}

// Methods makes each of the functions a method of its first argument too.
func Methods(decls ...Decl) []Decl {
	for i := range decls {
		decls[i].Method = true
	}
	return decls
}

// Class declares a Go pointer type whose values are objects in JavaScript.
// The same pointer is always the same object.
type Class struct {
	Name string
	Doc  string
	Type reflect.Type
}

// ClassOf declares *T as a class.
func ClassOf[T any](name, doc string) Class {
	return Class{Name: name, Doc: doc, Type: reflect.TypeFor[*T]()}
}

// Engine is what the bindings drive.
type Engine interface {
	Decls() []Decl
	Classes() []Class
	// Context is passed to a Func that asks for its type. Its value changes with fr.reset.
	Context() any
	// Call runs f, which invokes decl.Func, as one call from the given place: if it throws, it has
	// added nothing to the graph. A non-nil error is a *fault.Error.
	Call(decl *Decl, at fault.Source, callers *fault.Caller, f func()) error
}

// Union marks a struct whose other fields are alternatives. Each is a pointer, slice, func or
// dtype, so that the ones not chosen are zero. The kinds are tried in the order of the fields.
type Union struct{}

// Tuple marks a struct that is written as an array.
type Tuple struct{}

// Entry is one key of an object.
type Entry[T any] struct {
	Key   string
	Value T
	// Refusal, in a result, hides the key and makes reading it throw.
	Refusal *fault.Error
}

// Entries is an object whose keys are the user's.
type Entries[T any] []Entry[T]

// IsEntries lets reflection tell Entries from other slices.
func (Entries[T]) IsEntries() {}

// Opaque carries a JavaScript value through core.
type Opaque struct{ Value any }

// Iterator yields the items of an iterable.
type Iterator struct {
	Next func() (item host.Data, ok bool)
}

// Endpoint is one function, in both of the ways that it may be called.
type Endpoint struct {
	Source func() (item host.Data, ok bool) // not ok if it returns undefined
	Sink   func(host.Value)
}
