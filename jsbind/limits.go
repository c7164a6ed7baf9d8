package jsbind

import (
	"cmp"
	"fmt"
	"math/big"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/syntax"
	"frepl/viz/units"
)

// A built-in cannot be interrupted, and Go cannot survive running out of memory or stack. So the
// built-ins that one short line can make greedy are checked before they start.
const (
	defaultMaxMemory = 4 << 30
	// maxCallDepth is kept low because unwinding through built-ins, such as map, takes quadratic time.
	maxCallDepth     = 4_000
	maxCallbackDepth = 200     // of bodies within bodies
	maxDataDepth     = 4_000   // of arrays within arrays, and of JSON
	maxBigIntBits    = 1 << 24 // of a power
	regexpTimeout    = 3 * time.Second
	regexpTimedOut   = "match timeout" // in regexp2's error

	bytesPerItem = 16 // of a JavaScript array
)

// goja gives no way to set this for one runtime. It affects only the patterns that need backtracking.
func init() { regexp2.DefaultMatchTimeout = regexpTimeout }

func tooMuchRecursion(limit int) *fault.Error {
	return fault.New("too much recursion: calls are nested more than %d deep", limit)
}

const cureMemory = "--max-memory raises the limit"

func (r *Runtime) tooLarge(items float64, bytesEach int) *mismatch {
	if bytes, limit := items*float64(bytesEach), float64(cmp.Or(r.options.MaxMemory, defaultMaxMemory)); bytes > limit {
		size := "over " + units.RoundBytes(1<<62)
		if bytes < 1<<62 {
			size = units.RoundBytes(int(bytes))
		}
		problem := fmt.Sprintf("would take %s for %.15g elements, but the memory limit is %s",
			size, items, units.RoundBytes(int(limit)))
		return &mismatch{problem: problem, fix: cureMemory}
	}
	return nil
}

func (r *Runtime) throwRange(f *fault.Error) {
	e, err := r.vm.New(r.builtins["RangeError"], r.vm.ToValue(f.Error()))
	must(err)
	panic(e)
}

func (r *Runtime) checkSize(what string, items float64, bytesEach int) {
	if wrong := r.tooLarge(items, bytesEach); wrong != nil {
		r.throwRange(wrong.fault(what))
	}
}

// sizeOf is a number, or an object's length: what a constructor takes as a size.
func sizeOf(v goja.Value) float64 {
	if o, ok := v.(*goja.Object); ok {
		v = o.Get("length")
	}
	if v == nil || !goja.IsNumber(v) && !goja.IsString(v) {
		return 0
	}
	return v.ToFloat()
}

func (r *Runtime) checkArrayLength(call goja.FunctionCall) goja.Value {
	length := call.Arguments[0]
	if goja.IsNumber(length) {
		r.checkSize("the array", length.ToFloat(), bytesPerItem)
	}
	return length
}

func (r *Runtime) checkPower(base, exponent goja.Value) {
	if goja.IsBigInt(base) && goja.IsBigInt(exponent) {
		if bits := base.Export().(*big.Int).BitLen(); bits > 1 && float64(bits-1)*toFloat(exponent) > maxBigIntBits {
			r.throwRange(fault.New("the power would have more than %d bits", maxBigIntBits))
		}
	}
}

// guard puts a check before a built-in method, and returns the result.
func (r *Runtime) guard(owner *goja.Object, name string, check func(goja.FunctionCall)) native {
	method := owner.Get(name).ToObject(r.vm)
	original, depth := method.Export().(native), 0
	guarded := func(call goja.FunctionCall) goja.Value {
		depth++ // join calls itself for each array within an array, with no JavaScript frame to count
		defer func() { depth-- }()
		if depth > maxDataDepth {
			r.throwRange(nestedTooDeep())
		}
		check(call)
		return original(call)
	}
	function := r.function(name, guarded)
	must(function.DefineDataProperty("length", method.Get("length"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	putHidden(owner, name, function)
	return guarded
}

func nestedTooDeep() *fault.Error {
	return fault.New("the data contains itself, or is nested more than %d deep", maxDataDepth)
}

func (r *Runtime) installLimits() {
	r.vm.SetMaxCallStackSize(maxCallDepth)
	prototype := func(class string) *goja.Object { return r.vm.Get(class).ToObject(r.vm).Get("prototype").ToObject(r.vm) }

	r.guard(prototype("String"), "repeat", func(call goja.FunctionCall) {
		if text, ok := call.This.(goja.String); ok {
			r.checkSize("the string", float64(text.Length())*sizeOf(call.Argument(0)), 2)
		}
	})
	for _, name := range []string{"padStart", "padEnd"} {
		r.guard(prototype("String"), name, func(call goja.FunctionCall) { r.checkSize("the string", sizeOf(call.Argument(0)), 2) })
	}
	for _, name := range []string{
		"toLocaleString", "concat", "copyWithin", "every", "fill", "filter", "flatMap", "forEach", "includes", "indexOf", "join", "lastIndexOf",
		"map", "reduce", "reduceRight", "reverse", "shift", "slice", "some", "sort", "splice", "unshift",
	} {
		r.guard(prototype("Array"), name, func(call goja.FunctionCall) { r.checkItems(call.This) })
	}
	r.guard(prototype("Function"), "apply", func(call goja.FunctionCall) { r.checkItems(call.Argument(1)) })
	// These can be made to call themselves, as by error.name = error. The guard counts the depth.
	for _, method := range [][2]string{{"Object", "toLocaleString"}, {"Array", "toString"}, {"Error", "toString"}, {"RegExp", "toString"}} {
		r.guard(prototype(method[0]), method[1], func(goja.FunctionCall) {})
	}
	r.guard(prototype("Array"), "flat", func(call goja.FunctionCall) {
		levels, items := 1.0, 0.0
		if !goja.IsUndefined(call.Argument(0)) {
			levels = sizeOf(call.Argument(0))
		}
		r.checkFlat(call.This, levels, 0, &items)
	})
	for _, owner := range []*goja.Object{r.builtins["Array"], r.builtins["Uint8Array"].Prototype()} {
		r.guard(owner, "from", func(call goja.FunctionCall) { r.checkItems(call.Argument(0)) })
	}
	r.parseJSON = r.guard(r.builtins["JSON"], "parse", func(call goja.FunctionCall) {
		if text, ok := call.Argument(0).(goja.String); ok && text.Length() > maxDataDepth && syntax.Nesting(text.String()) > maxDataDepth {
			r.throwRange(nestedTooDeep())
		}
	})
	hasInstance := r.function("[Symbol.hasInstance]", r.hasInstance)
	r.guardConstructor("ArrayBuffer", 1, hasInstance)
	for _, name := range typedArrayNames {
		r.guardConstructor(name, int(r.builtins[name].Get("BYTES_PER_ELEMENT").ToInteger()), hasInstance)
	}
}

func (r *Runtime) checkItems(list goja.Value) {
	if _, ok := list.(*goja.Object); ok {
		r.checkSize("the array", sizeOf(list), bytesPerItem)
	}
}

func (r *Runtime) checkFlat(list goja.Value, levels float64, depth int, items *float64) {
	array, ok := list.(*goja.Object)
	if !ok || depth > 0 && array.ClassName() != "Array" {
		return
	}
	if depth > maxDataDepth {
		r.throwRange(nestedTooDeep())
	}
	*items += sizeOf(array)
	r.checkSize("the flat array", *items, bytesPerItem)
	if levels >= 1 {
		for i := range lengthOf(array) {
			r.checkFlat(array.GetIdx(int64(i)), levels-1, depth+1, items)
		}
	}
}

// guardConstructor stands a proxy in for a constructor, which keeps instanceof, subclasses and statics working.
func (r *Runtime) guardConstructor(name string, bytesEach int, hasInstance goja.Value) {
	original := r.vm.Get(name).ToObject(r.vm)
	construct, _ := goja.AssertConstructor(original)
	var proxy *goja.Object
	proxy = r.vm.ToValue(r.vm.NewProxy(original, &goja.ProxyTrapConfig{
		Construct: func(_ *goja.Object, args []goja.Value, newTarget *goja.Object) *goja.Object {
			if len(args) > 0 {
				r.checkSize("the "+name, sizeOf(args[0]), bytesEach)
			}
			if newTarget == proxy {
				newTarget = original
			}
			made, err := construct(newTarget, args...)
			must(err)
			return made
		},
	})).(*goja.Object)
	// goja's instanceof does not look through a proxy.
	must(original.DefineDataPropertySymbol(goja.SymHasInstance, hasInstance, goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	putHidden(r.vm.GlobalObject(), name, proxy)
	putHidden(original.Get("prototype").ToObject(r.vm), "constructor", proxy)
}

// hasInstance is the ordinary meaning of instanceof.
func (r *Runtime) hasInstance(call goja.FunctionCall) goja.Value {
	prototype := call.This.ToObject(r.vm).Get("prototype")
	o, _ := call.Argument(0).(*goja.Object)
	for depth := 0; o != nil && depth < maxDataDepth; depth++ {
		if o = o.Prototype(); o == prototype {
			return r.vm.ToValue(true)
		}
	}
	return r.vm.ToValue(false)
}
