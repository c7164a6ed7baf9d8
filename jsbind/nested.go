package jsbind

import (
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/dop251/goja"

	"frepl/core/api"
)

var (
	nestedType   = reflect.TypeFor[api.Nested]()
	callableType = reflect.TypeFor[api.Callable]()
)

// maxNestedItems stops a value that shares its parts from being written out without end.
const maxNestedItems = 1 << 20

// rebuild makes a part of a nested value again, around the given tensors.
type rebuild func(tensors []api.Opaque) goja.Value

// tensorPicker walks one value to make an api.Nested of it.
type tensorPicker struct {
	r      *Runtime
	nested api.Nested
	form   strings.Builder
	items  int
}

func (r *Runtime) readNested(v goja.Value) (api.Nested, *mismatch) {
	picker := tensorPicker{r: r}
	build, wrong := picker.read(v, 0)
	nested := picker.nested
	nested.Form = picker.form.String()
	nested.With = func(tensors []api.Opaque) api.Opaque { return api.Opaque{Value: build(tensors)} }
	return nested, wrong
}

func (p *tensorPicker) read(v goja.Value, depth int) (rebuild, *mismatch) {
	p.items++
	if depth > maxNesting || p.items > maxNestedItems {
		return nil, &mismatch{
			problem: fmt.Sprintf("contains itself, is nested more than %d deep or has more than %d items", maxNesting, maxNestedItems),
			fix:     "make a tensor of large data with fr.constant",
		}
	}
	if v == nil {
		v = goja.Undefined()
	}
	object, _ := v.(*goja.Object)
	switch k := kindOf(v); {
	case p.r.isTensor(v):
		return p.readTensor(v), nil
	case k == kindArray:
		return p.readArray(object, depth)
	case k == kindObject && object.ClassName() == "Object" && tagOf(object) == "":
		return p.readObject(object, depth)
	case k == kindObject || k == kindIterable:
		return nil, p.r.wrong("a tensor, a plain value, or an array or plain object of them", v)
	case k == kindTypedArray || k == kindHostArray:
		array, wrong := p.r.readHostArray(v)
		if wrong != nil {
			return nil, wrong
		}
		fmt.Fprintf(&p.form, "data %d %v %v %x;", k, array.DType, array.Shape, p.digest(v, array.Bytes))
	case k == kindFunction || k == kindInstance || k == kindSymbol:
		p.compareByIdentity(v)
	default:
		negative := goja.IsNumber(v) && math.Signbit(v.ToFloat()) // −0 is written as 0
		fmt.Fprintf(&p.form, "%d %t %t %q;", k, goja.IsBigInt(v), negative, v.String())
	}
	return func([]api.Opaque) goja.Value { return v }, nil
}

// digest identifies an array's values. A Float64Array has more digits than the host array made from it.
func (p *tensorPicker) digest(v goja.Value, narrowed []byte) [sha256.Size]byte {
	if wide, ok := v.Export().([]float64); ok {
		return sha256.Sum256(fmt.Append(nil, wide))
	}
	return sha256.Sum256(narrowed)
}

func (p *tensorPicker) compareByIdentity(v goja.Value) {
	p.form.WriteString("object;")
	p.nested.Objects = append(p.nested.Objects, api.Opaque{Value: v})
}

func (p *tensorPicker) readTensor(v goja.Value) rebuild {
	r, index := p.r, len(p.nested.Tensors)
	p.form.WriteString("tensor;")
	p.nested.Tensors = append(p.nested.Tensors, api.Opaque{Value: instanceOf(v).pointer.Interface()})
	return func(tensors []api.Opaque) goja.Value { return r.encode(reflect.ValueOf(tensors[index])) }
}

func (p *tensorPicker) readArray(array *goja.Object, depth int) (rebuild, *mismatch) {
	r := p.r
	var items []rebuild
	p.form.WriteString("[")
	for i := range lengthOf(array) {
		item, wrong := p.read(array.GetIdx(int64(i)), depth+1)
		if wrong != nil {
			return nil, wrong
		}
		items = append(items, item)
	}
	p.form.WriteString("]")
	return func(tensors []api.Opaque) goja.Value {
		return r.newArray(len(items), func(i int) goja.Value { return items[i](tensors) })
	}, nil
}

// readObject keeps the prototype, so that an instance of the user's class still has its methods.
func (p *tensorPicker) readObject(object *goja.Object, depth int) (rebuild, *mismatch) {
	r, keys, prototype := p.r, object.Keys(), object.Prototype()
	items := make([]rebuild, len(keys))
	p.compareByIdentity(prototype)
	p.form.WriteString("{")
	for i, key := range keys {
		fmt.Fprintf(&p.form, "%q:", key)
		item, wrong := p.read(object.Get(key), depth+1)
		if wrong != nil {
			return nil, wrong
		}
		items[i] = item
	}
	p.form.WriteString("}")
	return func(tensors []api.Opaque) goja.Value {
		made := r.vm.CreateObject(prototype)
		for i, key := range keys {
			put(made, key, items[i](tensors))
		}
		return made
	}, nil
}

func (r *Runtime) encodeCallable(c api.Callable) goja.Value {
	b := &bound{r: r, decl: c.Decl, throughEngine: true}
	return r.function(b.member(), func(call goja.FunctionCall) goja.Value { return b.call(nil, call.Arguments) })
}
