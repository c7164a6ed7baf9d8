package jsbind

import (
	"github.com/dop251/goja"

	"frepl/internal/fault"
)

// A puzzle's judge and the answer that it judges share an engine, but each has a Runtime of its own. So the answer
// cannot see the judge's code, or change the built-ins that it uses.

// Seal ends the part of the code that has run so far. The device may still run its codelets, but they cannot call the
// engine, and its other functions, such as a stream's source, are refused.
func (r *Runtime) Seal() { r.sealed = true }

func (r *Runtime) requireUnsealed() {
	if r.sealed {
		fault.New("the device must do all the work, but the answer calls on the host as it runs").Throw()
	}
}

// Borrow defines a global function that gives the value of one of guest's top-level names. That may be an object of the
// engine, such as a tensor, or a primitive. Any other value is null, since reading it could run the guest's code.
func (r *Runtime) Borrow(function string, guest *Runtime) {
	putHidden(r.vm.GlobalObject(), function, r.function(function, func(name string) goja.Value {
		value, found := guest.Lookup(name)
		if !found {
			return goja.Undefined()
		}
		if o := instanceOf(value.js); o != nil {
			return r.wrap(r.classOf[o.class.Type], o.pointer)
		}
		if _, isObject := value.js.(*goja.Object); isObject {
			return goja.Null()
		}
		return value.js
	}))
}
