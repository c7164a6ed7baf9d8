package interpreted

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/realm"
)

func (in *Interpreter) newHooks() (hooks []goja.Value) {
	byName := map[string]func(args []goja.Value) goja.Value{
		cost.Charge: func(args []goja.Value) goja.Value {
			in.charge(cost.Price{Cycles: int(args[0].ToInteger()), Flops: int(args[1].ToInteger())})
			return goja.Undefined()
		},
		hookRead:   func(args []goja.Value) goja.Value { return in.access(args[0], args[1], false) },
		hookWrite:  func(args []goja.Value) goja.Value { return in.access(args[0], args[1], true) },
		hookCallee: func(args []goja.Value) goja.Value { return in.callee(args[0]) },
		hookMethod: func(args []goja.Value) goja.Value { return in.method(args[0], args[1], args[2:]) },
		hookLength: func(args []goja.Value) goja.Value { return in.checkLength(args[0], args[1]) },
		hookMade:   func(args []goja.Value) goja.Value { return in.chargeFor(args[0]) },
		hookChanges: func(args []goja.Value) goja.Value {
			in.refuse(changesOutside(args[0].String()))
			return nil
		},
		hookRebinds: func(args []goja.Value) goja.Value {
			in.refuse(rebinds(args[0].String()))
			return nil
		},
	}
	for _, name := range hookNames() {
		run := byName[name]
		hooks = append(hooks, in.realm.VM.ToValue(func(call goja.FunctionCall) goja.Value {
			if in.vertex == nil {
				fault.New("a function that a vertex has made works only while it runs").Throw()
			}
			return run(call.Arguments)
		}))
	}
	return hooks
}

func (in *Interpreter) charge(price cost.Price) {
	in.spent.Cycles += price.Cycles
	in.spent.Flops += price.Flops
}

// A view is a typed array.
type view struct {
	buffer               *goja.Object
	field                int // or -1
	offset, size, length int // of the first element, and of each, in bytes
}

// viewOf gives a size of 0 for any other object.
func (in *Interpreter) viewOf(object *goja.Object) view {
	const remembered = 1024
	if v, known := in.views[object]; known {
		return v
	}
	memory, size := realm.BytesOf(object)
	if size == 0 {
		return view{field: -1}
	}
	v := view{field: -1, offset: int(object.Get("byteOffset").ToInteger()), size: size, length: len(memory) / size}
	v.buffer, _ = object.Get("buffer").(*goja.Object)
	if field, ok := in.fieldOf[v.buffer]; ok {
		v.field = field
	}
	if len(in.views) == remembered {
		clear(in.views)
	}
	in.views[object] = v
	return v
}

func (in *Interpreter) nameOf(v view) string {
	name := in.definition.Fields[v.field].Key
	if v.length*v.size == len(in.buffers[v.field].Data) {
		return name
	}
	return fmt.Sprintf("%s.subarray(%d, %d)", name, v.offset/v.size, v.offset/v.size+v.length)
}

// access checks a read or a write of a member, and gives its key.
func (in *Interpreter) access(owner, key goja.Value, writes bool) goja.Value {
	object, ok := owner.(*goja.Object)
	if !ok {
		return key
	}
	v := in.viewOf(object)
	if _, isSymbol := key.(*goja.Symbol); v.field < 0 || isSymbol || isName(key) {
		if writes && object == in.fields && in.isOutput(key.String()) {
			in.refuse(rebinds(key.String()))
		}
		if writes {
			in.beforeWrite(object, 0, 0)
		}
		return key
	}
	if writes {
		in.beforeWrite(object, 0, 0)
	}
	index := key.ToFloat()
	// for…in gives indices as text, and adding to those gives texts such as "01".
	isNumber := goja.IsNumber(key) || goja.IsString(key) && key.String() == strconv.Itoa(int(index))
	if !isNumber || index != math.Trunc(index) || index < 0 || index >= float64(v.length) {
		in.refuse(realm.OutsideField(in.nameOf(v), key.String(), v.length, writes))
	}
	if writes {
		in.beforeWrite(object, int(index), int(index)+1)
	}
	return key
}

// isName reports whether a key is a text, such as "length", that is not meant as an index.
func isName(key goja.Value) bool {
	return goja.IsString(key) && strings.IndexAny(key.String(), "-.0123456789") != 0
}

// beforeWrite checks that an object may change. If it is an output, the elements from begin to end are marked.
func (in *Interpreter) beforeWrite(object *goja.Object, begin, end int) {
	v := in.viewOf(object)
	if v.field < 0 {
		in.requireInside(object)
		in.requireInside(v.buffer)
		return
	}
	switch field := in.definition.Fields[v.field]; field.Value {
	case api.Input:
		in.refuse(writesInput(field.Key))
	case api.Output:
		mark(in.buffers[v.field].Written[v.offset+begin*v.size : v.offset+end*v.size])
	}
}

func lengthOf(value goja.Value) float64 {
	if object, ok := value.(*goja.Object); ok {
		value = object.Get("length")
	}
	if value == nil || !goja.IsNumber(value) {
		return 0
	}
	return value.ToFloat()
}

// checkLength refuses a huge array before a constructor makes it, and gives the constructor's argument.
func (in *Interpreter) checkLength(constructor, size goja.Value) goja.Value {
	object, _ := constructor.(*goja.Object)
	if object == nil || !realm.IsNative(object) || !(lengthOf(size) > realm.MaxArrayLength) {
		return size
	}
	name := object.Get("name").String()
	if name == "Array" || name == "ArrayBuffer" || slices.Contains(realm.TypedArrays, name) {
		in.refuse(fault.New("makes an array of %v elements, and the limit in a vertex is %d",
			lengthOf(size), realm.MaxArrayLength).
			WithFix("a tile has room for far fewer: split the work among more vertices"))
	}
	return size
}

func (in *Interpreter) isArray(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && (object.ClassName() == "Array" || in.viewOf(object).size > 0)
}

// chargeFor counts going through a value if it is an array, and gives it.
func (in *Interpreter) chargeFor(value goja.Value) goja.Value {
	if in.isArray(value) {
		in.spent.Cycles += cost.PerElement * int(lengthOf(value))
	}
	return value
}
