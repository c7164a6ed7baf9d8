package jsbind

import (
	"reflect"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/jsbind/codelet"
	"frepl/jsbind/codelet/realm"
)

var codeletKeys = []string{"fields", "compute", "multi", "cycles", "flops"}

func (r *Runtime) readCodelet(v goja.Value) (result api.Codelet, wrong *mismatch) {
	literal := v.(*goja.Object)
	for _, key := range literal.Keys() {
		if !slices.Contains(codeletKeys, key) {
			return result, unknownKey(key, codeletKeys)
		}
	}
	get := func(key string) goja.Value {
		if value := literal.Get(key); value != nil {
			return value
		}
		return goja.Undefined()
	}
	if wrong := r.readInto(&result.Fields, get("fields")); wrong != nil {
		return result, wrong.atKey("fields")
	}
	if multi := get("multi"); !isAbsent(multi) {
		if wrong := r.readInto(&result.Multi, multi); wrong != nil {
			return result, wrong.atKey("multi")
		}
	}
	compute := get("compute")
	if _, wrong := r.ordinaryFunction(compute); wrong != nil {
		return result, wrong.atKey("compute")
	}
	definition := realm.Definition{Literal: literal, Compute: compute.(*goja.Object), Fields: result.Fields}
	result.Cycles, wrong = r.readEstimate(&definition, "cycles", get("cycles"))
	if wrong != nil {
		return result, wrong
	}
	result.Flops, wrong = r.readEstimate(&definition, "flops", get("flops"))
	if wrong != nil {
		return result, wrong
	}
	result.Code = codelet.New(r.codeletRealm(), definition)
	result.Run = codelet.Run
	result.CopyParams = r.copyParams
	return result, nil
}

func (r *Runtime) readInto(pointer any, v goja.Value) *mismatch {
	to := reflect.ValueOf(pointer).Elem()
	return r.decoder(to.Type()).read(v, to)
}

// readEstimate reads a codelet's cycles or flops, which may be absent.
func (r *Runtime) readEstimate(d *realm.Definition, key string, v goja.Value) (api.Estimate, *mismatch) {
	if isAbsent(v) || r.options.IgnoreClaims {
		return nil, nil
	}
	estimate, wrong := r.ordinaryFunction(v)
	if wrong != nil {
		return nil, wrong.atKey(key)
	}
	return func(fields []host.Array, params api.Opaque) (count float64) {
		r.callBack(func() {
			arrays := r.vm.NewObject()
			for i := range fields {
				put(arrays, d.Fields[i].Key, r.typedArray(&fields[i]))
			}
			given, ok := params.Value.(goja.Value)
			if !ok {
				given = r.vm.NewObject()
			}
			result, err := estimate(d.Literal, arrays, given)
			must(err)
			r.readResult("the result of "+key, result, reflect.ValueOf(&count).Elem())
		})
		return count
	}, nil
}

func (r *Runtime) copyParams(params, earlier api.Opaque) (copied api.Opaque) {
	object, _ := params.Value.(*goja.Object)
	if object == nil || !realm.IsOrdinary(object) {
		return params
	}
	r.callBack(func() {
		keys := object.Keys()
		if before, ok := earlier.Value.(*goja.Object); ok && slices.Equal(keys, before.Keys()) &&
			!slices.ContainsFunc(keys, func(key string) bool { return !object.Get(key).SameAs(before.Get(key)) }) {
			copied = earlier
			return
		}
		now := r.vm.CreateObject(object.Prototype())
		for _, key := range keys {
			put(now, key, object.Get(key))
		}
		copied.Value = now
	})
	return copied
}

func (r *Runtime) codeletRealm() *realm.Realm {
	if r.realm != nil {
		return r.realm
	}
	r.realm = &realm.Realm{
		VM: r.vm, Closures: r.closures, Here: r.here, TypedArray: r.typedArray,
		Stopping: func() bool { return r.stopping.Load() != nil },
		Catch:    func(f func()) *fault.Error { return fault.Catch(func() { r.callBack(f) }) },
		Place: func(code *file.File, at file.Idx) fault.Source {
			return r.origins[code.Name()].at(code.Position(int(at) - 1))
		},
		Own: func(object *goja.Object, key string) goja.Value {
			value, _ := r.printer.Own(object, key)
			return value
		},
	}
	return r.realm
}
