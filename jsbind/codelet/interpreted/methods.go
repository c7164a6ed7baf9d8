package interpreted

import (
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/codelet/closure"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/realm"
)

// callee gives what to call in place of a function: its copy if it is from outside, or a built-in that charges.
func (in *Interpreter) callee(value goja.Value) goja.Value {
	function, ok := value.(*goja.Object)
	if !ok {
		return value
	}
	if name := in.realm.NameOf(function); name != "" {
		if in.priced[function] == nil {
			in.priced[function] = in.realm.VM.ToValue(func(call goja.FunctionCall) goja.Value {
				return in.callBuiltin(name, function, call)
			})
		}
		return in.priced[function]
	}
	if _, callable := goja.AssertFunction(function); !callable {
		return value
	}
	if realm.IsNative(function) {
		name := function.Get("name")
		in.unseen = in.unseen || name != nil && (name.String() == "eval" || strings.HasPrefix(name.String(), "bound "))
		return value
	}
	if _, fromOutside := in.outside[function]; !fromOutside && !closure.IsGenerated(function.String()) {
		return value // the vertex has made it, so it has the hooks
	}
	if made := in.copyOf(function); made != nil {
		return made
	}
	in.unseen = true
	return value
}

func (in *Interpreter) callBuiltin(name string, function *goja.Object, call goja.FunctionCall) goja.Value {
	owner, member, _ := strings.Cut(name, ".")
	switch {
	case name == "Math.pow":
		in.charge(cost.OfPower(call.Argument(1).ToFloat()))
	case owner == "Math":
		in.charge(cost.OfMath(member))
	case name == "Array":
		in.checkLength(function, call.Argument(0))
		return in.chargeFor(invoke(function, call.This, call.Arguments))
	case member == "from":
		in.checkLength(in.realm.Builtin("Array"), call.Argument(0))
		return in.chargeFor(invoke(function, call.This, in.callbacks(call.Arguments)))
	case owner == "Object" || owner == "Reflect":
		if changed, ok := call.Argument(0).(*goja.Object); ok {
			in.beforeWrite(changed, 0, 0)
		}
	}
	return invoke(function, call.This, call.Arguments)
}

// invoke throws as a call in JavaScript does.
func invoke(function, this goja.Value, args []goja.Value) goja.Value {
	return function.Export().(func(goja.FunctionCall) goja.Value)(goja.FunctionCall{This: this, Arguments: args})
}

func (in *Interpreter) callbacks(args []goja.Value) []goja.Value {
	args = slices.Clone(args)
	for i := range args {
		args[i] = in.callee(args[i])
	}
	return args
}

func (in *Interpreter) method(this, key goja.Value, args []goja.Value) goja.Value {
	vm := in.realm.VM
	if goja.IsUndefined(this) || goja.IsNull(this) {
		panic(vm.NewTypeError("Cannot read property '%s' of %s", key, this))
	}
	var member goja.Value
	if symbol, ok := key.(*goja.Symbol); ok {
		member = this.ToObject(vm).GetSymbol(symbol)
	} else {
		member = this.ToObject(vm).Get(key.String())
	}
	if _, callable := goja.AssertFunction(member); !callable {
		panic(vm.NewTypeError("Object has no member '%s'", key))
	}
	function := member.(*goja.Object)
	if object, ok := this.(*goja.Object); ok && in.outside[object] != "" {
		in.noteOutside(function, in.outside[object]) // a getter may have given it
	}
	return in.apply(function, this, args)
}

func (in *Interpreter) apply(function *goja.Object, this goja.Value, args []goja.Value) goja.Value {
	if replaced := in.callee(function); replaced != goja.Value(function) || !realm.IsNative(function) {
		return invoke(replaced, this, args)
	}
	name, call := function.Get("name").String(), goja.FunctionCall{Arguments: args}
	object, _ := this.(*goja.Object)
	_, onFunction := goja.AssertFunction(this)
	switch {
	case onFunction && name == "call":
		return in.apply(object, call.Argument(0), args[min(1, len(args)):])
	case onFunction && name == "apply" && in.isArray(call.Argument(1)):
		var spread []goja.Value
		in.realm.VM.ForOf(in.chargeFor(args[1]), func(item goja.Value) bool {
			spread = append(spread, item)
			return true
		})
		return in.apply(object, args[0], spread)
	case in.isArray(this):
		return in.arrayMethod(name, function, object, args)
	case object != nil && changesCollection(name):
		in.beforeWrite(object, 0, 0)
	}
	if object != nil { // a number's methods only make text to print
		in.spent.Cycles += cost.OtherBuiltin
	}
	if name == "forEach" {
		args = in.callbacks(args)
	}
	return invoke(function, this, args)
}

// changesCollection reports whether a built-in method changes its Map, Set, Date, DataView or iterator.
func changesCollection(name string) bool {
	return strings.HasPrefix(name, "set") || slices.Contains([]string{"add", "delete", "clear", "next"}, name)
}

func (in *Interpreter) arrayMethod(name string, function, array *goja.Object, args []goja.Value) goja.Value {
	call, length := goja.FunctionCall{Arguments: args}, int(lengthOf(array))
	touched := length
	switch name {
	case "at", "subarray":
		touched = 0
	case "slice":
		return in.chargeFor(invoke(function, array, args))
	case "push", "pop":
		in.beforeWrite(array, 0, 0)
		touched = 1
	case "shift", "unshift", "splice", "reverse", "copyWithin":
		in.beforeWrite(array, 0, length)
	case "fill":
		begin, end := clamp(call.Argument(1), 0, length), clamp(call.Argument(2), length, length)
		touched = max(end-begin, 0)
		in.beforeWrite(array, begin, begin+touched)
	case "set":
		touched = int(lengthOf(call.Argument(0)))
		in.beforeSet(array, int(call.Argument(1).ToInteger()), touched)
	case "sort", "toSorted":
		if name == "sort" {
			in.beforeWrite(array, 0, length)
		}
		spent := in.spent // the comparisons are in the price
		defer func() { in.spent = cost.Price{Cycles: spent.Cycles + cost.OfSort(length), Flops: spent.Flops} }()
		fallthrough
	default:
		if !slices.Contains([]string{"indexOf", "lastIndexOf", "includes", "concat", "with"}, name) {
			args = in.callbacks(args)
		}
	}
	in.spent.Cycles += cost.PerElement * touched
	return invoke(function, array, args)
}

func (in *Interpreter) beforeSet(array *goja.Object, offset, count int) {
	in.beforeWrite(array, 0, 0)
	v := in.viewOf(array)
	if v.field < 0 {
		return
	}
	if offset < 0 || offset > v.length-count {
		name := in.nameOf(v)
		in.refuse(fault.New("writes %d elements to %s from index %d, but %s has a length of %d",
			count, name, offset, name, v.length))
	}
	in.beforeWrite(array, offset, offset+count)
}

// clamp is an index that may count from the end, as one within the array.
func clamp(given goja.Value, missing, length int) int {
	if goja.IsUndefined(given) {
		return missing
	}
	index := float64(given.ToInteger())
	if index < 0 {
		index += float64(length)
	}
	return int(math.Min(math.Max(index, 0), float64(length)))
}
