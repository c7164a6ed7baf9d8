package jsbind

import (
	"reflect"
	"strings"

	"github.com/dop251/goja"

	"frepl/core/host"
	"frepl/jsbind/inspect"
	"frepl/viz/text"
)

// Value is a JavaScript value. The zero Value is undefined.
type Value struct {
	r  *Runtime
	js goja.Value
}

// Shown reports whether there is something to show: the cell ended in an expression that is not undefined.
func (v Value) Shown() bool { return v.js != nil && !goja.IsUndefined(v.js) }

// Object is the class's Go pointer or the *host.Array that v stands for, or nil.
func (v Value) Object() any {
	if o := instanceOf(v.js); o != nil {
		return o.pointer.Interface()
	}
	return nil
}

// IsEmptyObject reports whether v is an ordinary object with no keys. It runs none of the user's code.
func (v Value) IsEmptyObject() bool {
	o, isObject := v.js.(*goja.Object)
	return isObject && !isProxy(o) && o.Prototype() == v.r.builtins["Object"].Get("prototype") && len(o.Keys()) == 0
}

// Numbers reads v as data: a number, a boolean, or a nested, typed or host array.
func (v Value) Numbers() (data host.Data, ok bool) {
	if !v.Shown() {
		return data, false
	}
	err := v.r.attempt(func() { ok = v.r.decoder(reflect.TypeOf(data)).read(v.js, reflect.ValueOf(&data).Elem()) == nil })
	return data, ok && err == nil
}

// maxShownString is the bytes of a bare string that Display gives.
const maxShownString = 1 << 20

// Display draws a value, at a bounded size. A string is given bare, but for its control characters.
func (r *Runtime) Display(v Value) (page text.Page) {
	switch {
	case v.js == nil:
		return text.Normal.Page("undefined")
	case goja.IsString(v.js):
		return text.Normal.Page(strings.TrimSuffix(inspect.Shorten(v.js.String(), maxShownString), "\n"))
	}
	if err := r.attempt(func() { page = r.printer.Value(v.js, r.style()) }); err != nil {
		return text.Normal.Page("[cannot be shown: " + inspect.Shorten(err.Fault.Headline(), maxMessage) + "]")
	}
	return page
}

// Inspect is Display without styles, and with no newline at the end.
func (r *Runtime) Inspect(v Value) string { return strings.TrimSuffix(r.Display(v).String(), "\n") }
