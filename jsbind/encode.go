package jsbind

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// An encoder turns values of one Go type into JavaScript. Data becomes plain objects, as in JSON.
type encoder func(reflect.Value) goja.Value

var (
	stringListType    = reflect.TypeFor[stringList]()
	jsonMarshalerType = reflect.TypeFor[json.Marshaler]()
	textMarshalerType = reflect.TypeFor[encoding.TextMarshaler]()
)

func (r *Runtime) encode(v reflect.Value) goja.Value { return (*r.encoder(v.Type()))(v) }

func (r *Runtime) encoder(t reflect.Type) *encoder {
	e := r.encoders[t]
	if e == nil {
		e = new(encoder)
		r.encoders[t] = e // first, for a type that contains itself
		*e = r.newEncoder(t)
	}
	return e
}

func from[T any](encode func(T) goja.Value) encoder {
	return func(v reflect.Value) goja.Value {
		value, _ := reflect.TypeAssert[T](v)
		return encode(value)
	}
}

func (r *Runtime) newEncoder(t reflect.Type) encoder {
	vm := r.vm
	if c := r.classOf[t]; c != nil {
		return func(v reflect.Value) goja.Value { return r.wrap(c, v) }
	}
	switch k := t.Kind(); {
	case t == dtypeType:
		return from(func(t dtype.Type) goja.Value {
			if t == dtype.None {
				return goja.Undefined()
			}
			return vm.ToValue(t.String())
		})
	case t == valueType:
		return from(r.hostValue)
	case t == callableType:
		return from(r.encodeCallable)
	case t == opaqueType:
		return from(func(o api.Opaque) goja.Value {
			if o.Value == nil {
				return goja.Undefined()
			}
			return r.encode(reflect.ValueOf(o.Value))
		})
	case t.Implements(reflect.TypeFor[goja.Value]()):
		return from(func(v goja.Value) goja.Value { return v })
	case t == stringListType:
		return from(func(l stringList) goja.Value { return l.js })
	case t == reflect.TypeFor[[]byte]():
		return from(func(b []byte) goja.Value { return r.typedArray(&host.Array{DType: dtype.Uint8, Bytes: b}) })
	case k == reflect.Pointer || k == reflect.Interface:
		return func(v reflect.Value) goja.Value {
			if v.IsNil() {
				return goja.Undefined()
			}
			return r.encode(v.Elem())
		}
	case t.Implements(jsonMarshalerType) || t.Implements(textMarshalerType):
		return r.throughJSON
	case k == reflect.Bool:
		return func(v reflect.Value) goja.Value { return vm.ToValue(v.Bool()) }
	case k == reflect.String:
		return func(v reflect.Value) goja.Value { return vm.ToValue(v.String()) }
	case k >= reflect.Int && k <= reflect.Int64:
		return func(v reflect.Value) goja.Value { return vm.ToValue(v.Int()) }
	case k >= reflect.Uint && k <= reflect.Uint64:
		return func(v reflect.Value) goja.Value { return vm.ToValue(v.Uint()) }
	case k == reflect.Float32 || k == reflect.Float64:
		return func(v reflect.Value) goja.Value { return vm.ToValue(v.Float()) }
	case k == reflect.Map:
		return r.encodeMap
	case k == reflect.Slice && t.Implements(entriesType):
		return r.encodeEntries
	case k == reflect.Slice || k == reflect.Array:
		item := r.encoder(t.Elem())
		return func(v reflect.Value) goja.Value {
			return r.newArray(v.Len(), func(i int) goja.Value { return (*item)(v.Index(i)) })
		}
	case k == reflect.Struct:
		return r.structEncoder(t)
	}
	return func(reflect.Value) goja.Value { panic(fmt.Sprintf("JavaScript cannot take a %v", t)) }
}

func (r *Runtime) newArray(length int, item func(i int) goja.Value) goja.Value {
	items := make([]any, length)
	for i := range items {
		items[i] = item(i)
	}
	return r.vm.NewArray(items...)
}

func (r *Runtime) throughJSON(v reflect.Value) goja.Value {
	text, err := json.Marshal(v.Interface())
	must(err)
	return r.parseJSON(goja.FunctionCall{Arguments: []goja.Value{r.vm.ToValue(string(text))}})
}

func (r *Runtime) encodeMap(v reflect.Value) goja.Value {
	object, keys := r.vm.NewObject(), v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	for _, key := range keys {
		put(object, fmt.Sprint(key), r.encode(v.MapIndex(key)))
	}
	return object
}

func (r *Runtime) encodeEntries(v reflect.Value) goja.Value {
	object := r.vm.NewObject()
	for i := range v.Len() {
		entry := v.Index(i)
		key := entry.Field(0).String()
		refusal := entry.Field(2).Interface().(*fault.Error)
		if refusal == nil {
			put(object, key, r.encode(entry.Field(1)))
			continue
		}
		refuse := r.vm.ToValue(func(goja.FunctionCall) goja.Value {
			thrown := *refusal // each throw gets its own place
			r.throw(&thrown)
			return nil
		})
		must(object.DefineAccessorProperty(key, refuse, nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return object
}

func (r *Runtime) structEncoder(t reflect.Type) encoder {
	shape, fields := fieldsOf(t)
	switch shape {
	case asUnion:
		return func(v reflect.Value) goja.Value {
			for _, f := range fields {
				if value := v.FieldByIndex(f.index); !value.IsZero() {
					return r.encode(value)
				}
			}
			return goja.Undefined()
		}
	case asTuple:
		return func(v reflect.Value) goja.Value {
			return r.newArray(len(fields), func(i int) goja.Value { return r.encode(v.FieldByIndex(fields[i].index)) })
		}
	}
	return func(v reflect.Value) goja.Value {
		object := r.vm.NewObject()
		for _, f := range fields {
			value, err := v.FieldByIndexErr(f.index) // fails within an embedded pointer that is nil
			if err == nil && (!f.omitEmpty || !isEmpty(value)) && (!f.omitZero || !value.IsZero()) {
				put(object, f.key, r.encode(value))
			}
		}
		return object
	}
}

// isEmpty is the omitempty of encoding/json.
func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}
