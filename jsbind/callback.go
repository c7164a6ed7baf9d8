package jsbind

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
)

// callBack runs JavaScript for the engine, which gets whatever it throws as a fault.
func (r *Runtime) callBack(f func()) {
	if r.callbacks >= maxCallbackDepth {
		tooMuchRecursion(maxCallbackDepth).Throw()
	}
	r.callbacks++
	defer func() { r.callbacks-- }()
	if caught := r.catch(f); caught != nil {
		caught.Throw()
	}
}

// asyncMethod matches the source of an async method, which goja does not tag as it does async functions.
var asyncMethod = regexp.MustCompile(`^async\s+[^\s(=]`)

// ordinaryFunction refuses the functions that return before their bodies have run.
func (r *Runtime) ordinaryFunction(v goja.Value) (goja.Callable, *mismatch) {
	function, ok := goja.AssertFunction(v)
	if !ok {
		return nil, r.wrong("a function", v)
	}
	switch tag := tagOf(v.(*goja.Object)); {
	case strings.HasPrefix(tag, "Async") || asyncMethod.MatchString(v.String()):
		return nil, &mismatch{problem: "must be an ordinary function, but got an async one", fix: "remove async: nothing here needs await"}
	case tag == "GeneratorFunction":
		return nil, &mismatch{problem: "must be an ordinary function, but got a generator", fix: "where an iterable will do, call the generator and pass its result"}
	}
	return function, nil
}

func (r *Runtime) callbackDecoder(t reflect.Type) decoder {
	return decoder{want: "a function", kinds: kindFunction, convert: func(v goja.Value, to reflect.Value) *mismatch {
		function, wrong := r.ordinaryFunction(v)
		if wrong != nil {
			return wrong
		}
		to.Set(reflect.MakeFunc(t, func(in []reflect.Value) (out []reflect.Value) {
			r.requireUnsealed()
			r.callBack(func() {
				result, err := function(goja.Undefined(), r.callbackArguments(in, t.IsVariadic())...)
				must(err)
				if t.NumOut() == 0 {
					return
				}
				out = []reflect.Value{reflect.New(t.Out(0)).Elem()}
				if !goja.IsUndefined(result) {
					r.readResult("the function's result", result, out[0])
				}
			})
			return out
		}))
		return nil
	}}
}

func (r *Runtime) callbackArguments(in []reflect.Value, variadic bool) []goja.Value {
	args := make([]goja.Value, 0, len(in))
	for i, value := range in {
		if !variadic || i < len(in)-1 {
			args = append(args, r.encode(value))
			continue
		}
		for j := range value.Len() {
			args = append(args, r.encode(value.Index(j)))
		}
	}
	return args
}

func (r *Runtime) readResult(name string, v goja.Value, to reflect.Value) {
	if wrong := r.decoder(to.Type()).read(v, to); wrong != nil {
		wrong.fault(name).Throw()
	}
}

func (r *Runtime) readEndpoint(v goja.Value) (e api.Endpoint, wrong *mismatch) {
	var source func() *host.Data
	for _, to := range []reflect.Value{reflect.ValueOf(&source).Elem(), reflect.ValueOf(&e.Sink).Elem()} {
		if wrong := r.decoder(to.Type()).read(v, to); wrong != nil {
			return e, wrong
		}
	}
	e.Source = func() (host.Data, bool) {
		if item := source(); item != nil {
			return *item, true
		}
		return host.Data{}, false
	}
	return e, nil
}

func (r *Runtime) readIterator(v goja.Value) (api.Iterator, *mismatch) {
	start, ok := goja.AssertFunction(v.(*goja.Object).GetSymbol(goja.SymIterator))
	if !ok {
		return api.Iterator{}, r.wrong("an iterable", v)
	}
	iterator, err := start(v)
	must(err)
	next, ok := goja.AssertFunction(iterator.ToObject(r.vm).Get("next"))
	if !ok {
		return api.Iterator{}, r.wrong("an iterable", v)
	}
	return api.Iterator{Next: func() (item host.Data, more bool) {
		r.requireUnsealed()
		r.callBack(func() {
			result, err := next(iterator)
			must(err)
			step := result.ToObject(r.vm)
			if done := step.Get("done"); done == nil || !done.ToBoolean() {
				r.readResult("the iterable's item", step.Get("value"), reflect.ValueOf(&item).Elem())
				more = true
			}
		})
		return item, more
	}}, nil
}
