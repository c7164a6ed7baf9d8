package jsbind

import (
	"hash/maphash"
	"slices"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/internal/fault"
)

// Hooks let a replay change the user's code, and see what it asks of the engine. Either may be nil.
type Hooks struct {
	// Revise gives the text to run in place of a cell's or a module's.
	Revise func(Cell) string
	// Watch is told of each call of the engine, and what it returns is called when that has ended.
	Watch func(Call) (ended func())
}

// Call is a call of the engine in progress.
type Call struct {
	Op   string // "matMul", "nn.relu", "+="
	Decl *api.Decl
	r    *Runtime
	args []goja.Value
}

// Engine is the one that is called.
func (c Call) Engine() api.Engine { return c.r.options.Engine }

// Stack is the places in the user's code that led to the call, the outermost first.
func (c Call) Stack() []fault.Source {
	var places []fault.Source
	frames := c.r.vm.CaptureCallStack(0, nil)
	for i := range slices.Backward(frames) {
		if at, ok := c.r.placeOf(&frames[i]); ok {
			places = append(places, at)
		}
	}
	return places
}

// Objects lists the Go pointers of the arguments that are objects of the engine, a method's own first.
func (c Call) Objects() []any {
	var objects []any
	for _, arg := range c.args {
		if o := instanceOf(arg); o != nil {
			objects = append(objects, o.pointer.Interface())
		}
	}
	return objects
}

// HashArguments mixes in the plain values that were given, in options and short arrays too.
// The engine's objects are left to the caller.
func (c Call) HashArguments(h *maphash.Hash, object func(any)) {
	const deepest, longest = 2, 64
	var mix func(v goja.Value, depth int)
	mix = func(v goja.Value, depth int) {
		o, isObject := v.(*goja.Object)
		switch own := instanceOf(v); {
		case v == nil:
		case own != nil:
			object(own.pointer.Interface())
		case !isObject:
			_, _ = h.WriteString(v.String() + ",")
		case depth < deepest && isShort(o, longest):
			for _, key := range o.Keys() {
				mix(o.Get(key), depth+1)
			}
		}
	}
	for _, arg := range c.args {
		mix(arg, 0)
	}
}

func isShort(o *goja.Object, longest int64) bool {
	length := o.Get("length")
	return length == nil || length.ToInteger() <= longest
}
