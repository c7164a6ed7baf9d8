// Package realm is what the two ways of running a codelet share: their view of the user's JavaScript, the rules
// for fields, and the words in which a broken rule is reported.
package realm

import (
	"reflect"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/closure"
)

// Realm is the JavaScript in which codelets were written. Only Stopping may be used by other goroutines.
type Realm struct {
	VM       *goja.Runtime
	Closures *closure.Opener
	// Place is where a position lies in the user's text.
	Place func(*file.File, file.Idx) fault.Source
	// Here is the place in the user's text that goja is running.
	Here func() fault.Source
	// Own is an object's own property, without running its getter. It may be nil.
	Own func(object *goja.Object, key string) goja.Value
	// TypedArray shares the array's memory.
	TypedArray func(*host.Array) *goja.Object
	// Catch runs f, and returns what it throws.
	Catch func(f func()) *fault.Error
	// Stopping reports whether goja has been told to stop.
	Stopping func() bool

	names    map[*goja.Object]string
	builtins map[string]*goja.Object
}

// TypedArrays names the typed arrays that compiled code has.
var TypedArrays = []string{
	"Float32Array", "Float64Array", "Int32Array", "Uint32Array", "Int16Array", "Uint16Array", "Int8Array", "Uint8Array",
}

const mathFunctions = "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 f16round floor " +
	"fround hypot imul log log10 log1p log2 max min pow random round sign sin sinh sqrt tan tanh trunc"

const otherFunctions = "Array Array.from Number Boolean isNaN isFinite Number.isNaN Number.isFinite Number.isInteger " +
	"console.log console.info console.debug console.warn console.error " +
	"Object.assign Object.defineProperty Object.defineProperties Object.setPrototypeOf Object.freeze " +
	"Reflect.set Reflect.deleteProperty Reflect.defineProperty"

// NameOf is the usual name of a built-in function that codelets treat specially, such as "Math.sin", or else "".
func (r *Realm) NameOf(function *goja.Object) string {
	if r.names == nil {
		r.findBuiltins()
	}
	return r.names[function]
}

// Builtin is the function that NameOf gave a name to.
func (r *Realm) Builtin(name string) *goja.Object { return r.builtins[name] }

func (r *Realm) findBuiltins() {
	r.names, r.builtins = map[*goja.Object]string{}, map[string]*goja.Object{}
	paths := strings.Fields(otherFunctions)
	for name := range strings.FieldsSeq(mathFunctions) {
		paths = append(paths, "Math."+name)
	}
	for _, name := range TypedArrays {
		paths = append(paths, name, name+".from")
	}
	for _, path := range paths {
		found, last := r.VM.GlobalObject(), ""
		for last = range strings.SplitSeq(path, ".") {
			found, _ = found.Get(last).(*goja.Object)
			if found == nil {
				break
			}
		}
		// The user may have put something else under the name.
		if found == nil || !IsNative(found) || found.Get("name").String() != last {
			continue
		}
		if last == "from" && path != "Array.from" {
			path = "TypedArray.from" // they all share one
		}
		r.names[found], r.builtins[path] = path, found
	}
}

// IsNative reports whether an object is a function without JavaScript code of its own.
func IsNative(object *goja.Object) bool {
	_, isFunction := goja.AssertFunction(object)
	return isFunction && strings.HasSuffix(object.String(), "{ [native code] }")
}

// IsOrdinary reports whether an object is no more than its properties, unlike a tensor or a proxy.
func IsOrdinary(object *goja.Object) bool {
	return object.ExportType() == reflect.TypeFor[map[string]any]()
}
