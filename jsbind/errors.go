package jsbind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/inspect"
)

// thrown is the Cause of a fault that stands for what a user's callback threw.
type thrown struct {
	exception *goja.Exception
	message   string // the fault's, when the engine was given it
}

func (t *thrown) Error() string { return t.message }

// fatal is a fault that JavaScript cannot catch. It is also the Cause of that fault on its way through the engine.
type fatal struct{ fault *fault.Error }

func (f *fatal) Error() string { return f.fault.Error() }

// Unwrap is how goja tells that no catch or finally may run.
func (f *fatal) Unwrap() error { return &goja.InterruptedError{} }

// attached is a fault, kept on the JavaScript error that was made of it.
type attached struct{ fault *fault.Error }

// throw raises a fault in JavaScript.
func (r *Runtime) throw(f *fault.Error) {
	if own, ok := errors.AsType[*thrown](f); ok && own.message == f.Message {
		panic(own.exception)
	}
	if stop, ok := errors.AsType[*fatal](f); ok {
		panic(stop)
	}
	placed, here := *f, r.here()
	if errors.Is(f, fault.ErrInterrupted) {
		if placed.At.File == "" {
			placed.At = here
		}
		panic(&fatal{&placed})
	}
	if placed.At.File == "" {
		placed.At = here
	} else if here.File != "" && here.String() != f.At.String() {
		placed.Notes = append(slices.Clip(f.Notes), "reached from "+here.String())
	}
	e, err := r.vm.New(r.builtins["Error"], r.vm.ToValue(placed.Error()))
	must(err)
	must(e.DefineDataPropertySymbol(r.faultKey, r.vm.ToValue(&attached{&placed}), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	panic(e)
}

// catch runs f, and returns as a fault whatever it throws, from Go or from JavaScript. Our own bugs go on.
func (r *Runtime) catch(f func()) (caught *fault.Error) {
	defer func() {
		switch x := recover().(type) {
		case nil:
		case *fault.Error:
			caught = x
		case *fatal:
			caught = x.asFault()
		case *goja.InterruptedError:
			stop, isOutOfMemory := x.Value().(*fault.Error)
			if !isOutOfMemory {
				stop = &fault.Error{Message: fault.ErrInterrupted.Error(), Cause: fault.ErrInterrupted}
			}
			stop.At, _ = r.innermost(x.Stack())
			caught = (&fatal{stop}).asFault()
		case *goja.StackOverflowError:
			overflow := tooMuchRecursion(maxCallDepth)
			overflow.At, _ = r.innermost(x.Stack())
			caught = (&fatal{overflow}).asFault()
		default:
			panic(x)
		}
	}()
	if exception := r.vm.Try(f); exception != nil {
		caught = r.faultOf(exception)
		caught.Cause = &thrown{exception, caught.Message}
	}
	return caught
}

func (f *fatal) asFault() *fault.Error {
	copied := *f.fault
	if copied.Cause == nil {
		copied.Cause = f
	}
	return &copied
}

// faultOf describes what JavaScript threw.
func (r *Runtime) faultOf(exception *goja.Exception) *fault.Error {
	f := fault.New("uncaught exception")
	f.At, _ = r.innermost(exception.Stack())
	_ = r.vm.Try(func() { // looking at the value may throw in its turn
		o, isObject := exception.Value().(*goja.Object)
		if !isObject || o.ClassName() != "Error" {
			f.Message = "uncaught " + r.printer.String(exception.Value(), inspect.Style{Width: defaultWidth, Special: r.brief})
			return
		}
		f.Message = o.String()
		if kept := o.GetSymbol(r.faultKey); kept != nil {
			if own, ok := kept.Export().(*attached); ok && own.fault.Error() == o.Get("message").String() {
				*f = *own.fault
				f.Notes = slices.Clone(f.Notes)
			}
		}
	})
	return f
}

// attempt is the edge of the package: nothing that f throws, nor any panic, gets past it.
func (r *Runtime) attempt(f func()) (failure *Error) {
	defer func() {
		if bug := recover(); bug != nil {
			failure = &Error{Fault: fault.New("internal error: %v", bug).WithNote("this is a bug in frepl, and not in your code")}
		}
	}()
	caught := r.catch(f)
	if caught == nil {
		return nil
	}
	failure = &Error{Fault: caught, Line: r.SourceLine(caught.At), Interrupted: errors.Is(caught, fault.ErrInterrupted)}
	if reason := r.stopping.Load(); reason != nil && (failure.Interrupted || strings.Contains(caught.Message, regexpTimedOut)) {
		failure.Interrupted = true
		failure.Fault = &fault.Error{At: caught.At, Message: *reason, Cause: fault.ErrInterrupted}
	} else if own, ok := errors.AsType[*thrown](caught); ok {
		r.explain(caught, own.exception)
	}
	if !failure.Interrupted {
		caught.Cause = nil // it would keep the thrown value alive
	}
	return failure
}

// maxCallers is how many of the calls that led to an error are named.
const maxCallers = 3

// explain adds the callers, and a fix for the misspellings that goja finds.
func (r *Runtime) explain(f *fault.Error, exception *goja.Exception) {
	stack, named := exception.Stack(), []string{f.At.String()}
	for i := 0; i < len(stack) && len(named) <= maxCallers; i++ {
		at, ok := r.placeOf(&stack[i])
		if place := at.String(); ok && !slices.Contains(named, place) && !slices.Contains(f.Notes, "reached from "+place) {
			named = append(named, place)
			f.Notes = append(f.Notes, "called from "+place)
		}
	}
	if rest, ok := strings.CutPrefix(f.Message, "ReferenceError: "); ok {
		if name, ok := strings.CutSuffix(rest, " is not defined"); ok {
			f.Fix = cmp.Or(r.pythonCall(name, r.SourceLine(f.At)), r.suggestGlobal(name))
		}
	}
	if miss := r.lastMiss; miss != nil && f.Message == fmt.Sprintf("TypeError: Object has no member '%s'", miss.name) {
		better := miss.fault(r)
		f.Message, f.Fix = better.Message, better.Fix
	}
}

func (r *Runtime) suggestGlobal(name string) string {
	if fix := foreignGlobals.fix(name); fix != "" {
		return fix
	}
	for _, b := range r.all {
		if b.class == nil && strings.HasSuffix(b.decl.Name, "."+name) {
			return "did you mean " + b.decl.Name + "?"
		}
	}
	if len(name) < 3 { // every short name is near to some other
		return ""
	}
	return didYouMean("", name, slices.DeleteFunc(r.vm.GlobalObject().GetOwnPropertyNames(), func(known string) bool {
		return r.builtIn[known] && !strings.EqualFold(known[:1], name[:1]) // or next would be taken for Set
	}))
}

func (r *Runtime) trackRejections() {
	r.vm.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionReject {
			r.rejected = append(r.rejected, p)
		} else if i := slices.Index(r.rejected, p); i >= 0 {
			r.rejected = slices.Delete(r.rejected, i, i+1)
		}
	})
}

func (r *Runtime) throwRejection(p *goja.Promise) {
	f := r.catch(func() { panic(p.Result()) })
	f.WithNote("a promise was rejected with this, and nothing handled it").Throw()
}

// settled is the value of a cell that awaits. There is no event loop, so whatever can happen has happened.
func (r *Runtime) settled(v goja.Value) goja.Value {
	p := v.Export().(*goja.Promise)
	switch p.State() {
	case goja.PromiseStateRejected:
		panic(p.Result())
	case goja.PromiseStatePending:
		fault.New("the cell awaits a promise that nothing will settle").Throw()
	}
	return p.Result()
}
