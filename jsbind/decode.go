package jsbind

import (
	"fmt"
	"math"
	"reflect"

	"github.com/dop251/goja"
	"github.com/dustin/go-humanize/english"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/ipu/dtype"
)

// A decoder turns JavaScript values into one Go type, as package api describes.
type decoder struct {
	r     *Runtime
	want  string // "a whole number"
	kinds kind
	takes func(*class) bool // narrows kindInstance
	// convert is given a value of one of the kinds, and a zero destination.
	convert func(v goja.Value, to reflect.Value) *mismatch
}

var (
	dtypeType     = reflect.TypeFor[dtype.Type]()
	dataType      = reflect.TypeFor[host.Data]()
	valueType     = reflect.TypeFor[host.Value]()
	hostArrayType = reflect.TypeFor[*host.Array]()
	opaqueType    = reflect.TypeFor[api.Opaque]()
	iteratorType  = reflect.TypeFor[api.Iterator]()
	endpointType  = reflect.TypeFor[api.Endpoint]()
	codeletType   = reflect.TypeFor[api.Codelet]()
	entriesType   = reflect.TypeFor[interface{ IsEntries() }]()
	proxyType     = reflect.TypeFor[goja.Proxy]()
)

func (d *decoder) accepts(v goja.Value, k kind) bool {
	return d.kinds&k != 0 && (k != kindInstance || d.takes == nil || d.takes(instanceOf(v).class))
}

func (d *decoder) read(v goja.Value, to reflect.Value) *mismatch {
	if k := kindOf(v); !d.accepts(v, k) {
		wrong := d.r.wrong(d.want, v)
		switch {
		case d.takes != nil && d.takes(d.r.tensor) && k&dataKinds != 0:
			wrong.fix = "fr.constant(data) makes a tensor"
		case d.r.isTensor(v) && d.takes == nil && d.want != "an array" && d.kinds&dataKinds != 0:
			wrong.fix = "t.item() and t.toArray() read a tensor's values"
		}
		return wrong
	}
	return d.convert(v, to)
}

func (r *Runtime) decoder(t reflect.Type) *decoder {
	d := r.decoders[t]
	if d == nil {
		d = &decoder{}
		r.decoders[t] = d // first, for a type that contains itself
		*d = r.newDecoder(t)
		d.r = r
	}
	return d
}

func (r *Runtime) newDecoder(t reflect.Type) decoder {
	switch t {
	case dtypeType:
		return r.dtypeDecoder()
	case dataType:
		return decoder{want: "a number, a boolean or an array of them", kinds: dataKinds, convert: into(r.readData)}
	case hostArrayType:
		return decoder{want: "a host array", kinds: kindHostArray | kindTypedArray, convert: into(r.readHostArray)}
	case opaqueType:
		return decoder{want: "any value", kinds: anyKind, convert: into(func(v goja.Value) (api.Opaque, *mismatch) {
			if v == nil || goja.IsUndefined(v) {
				return api.Opaque{}, nil
			}
			return api.Opaque{Value: v}, nil
		})}
	case nestedType:
		return decoder{want: "any value", kinds: anyKind, convert: into(r.readNested)}
	case iteratorType:
		return decoder{want: "an iterable", kinds: kindArray | kindIterable, convert: into(r.readIterator)}
	case endpointType:
		return decoder{want: "a function", kinds: kindFunction, convert: into(r.readEndpoint)}
	case codeletType:
		return decoder{want: "an object {fields, compute, multi?, cycles?, flops?}", kinds: kindObject, convert: into(r.readCodelet)}
	}
	if c := r.classOf[t]; c != nil {
		d := scalarDecoder(withArticle(c.Name), kindInstance, func(v goja.Value, to reflect.Value) { to.Set(instanceOf(v).pointer) })
		d.takes = func(given *class) bool { return given == c }
		return d
	}
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return scalarDecoder("true or false", kindBoolean, func(v goja.Value, to reflect.Value) { to.SetBool(v.ToBoolean()) })
	case k == reflect.String:
		return scalarDecoder("a string", kindString, func(v goja.Value, to reflect.Value) { to.SetString(v.String()) })
	case k == reflect.Float32 || k == reflect.Float64:
		return scalarDecoder("a number", kindNumber, func(v goja.Value, to reflect.Value) { to.SetFloat(toFloat(v)) })
	case k >= reflect.Int && k <= reflect.Uint64:
		return decoder{want: "a whole number", kinds: kindNumber, convert: r.readInteger}
	case k == reflect.Pointer:
		return r.pointerDecoder(t)
	case k == reflect.Map || k == reflect.Slice && t.Implements(entriesType):
		return r.entriesDecoder(t)
	case k == reflect.Slice || k == reflect.Array:
		return r.listDecoder(t)
	case k == reflect.Func:
		return r.callbackDecoder(t)
	case k == reflect.Struct:
		return r.structDecoder(t)
	}
	panic(fmt.Sprintf("JavaScript cannot give a %v", t))
}

func into[T any](read func(goja.Value) (T, *mismatch)) func(goja.Value, reflect.Value) *mismatch {
	return func(v goja.Value, to reflect.Value) (wrong *mismatch) {
		*to.Addr().Interface().(*T), wrong = read(v)
		return wrong
	}
}

func scalarDecoder(want string, k kind, set func(goja.Value, reflect.Value)) decoder {
	return decoder{want: want, kinds: k, convert: func(v goja.Value, to reflect.Value) *mismatch {
		set(v, to)
		return nil
	}}
}

func (r *Runtime) dtypeDecoder() decoder {
	return decoder{want: `a dtype such as "float32"`, kinds: kindString, convert: into(func(v goja.Value) (dtype.Type, *mismatch) {
		t, ok := dtype.Parse(v.String())
		if !ok {
			return t, r.wrong("a dtype ("+english.WordSeries(dtype.Names(), "or")+")", v)
		}
		return t, nil
	})}
}

func (r *Runtime) readInteger(v goja.Value, to reflect.Value) *mismatch {
	x := toFloat(v)
	if x != math.Trunc(x) || math.IsInf(x, 0) {
		return r.wrong("a whole number", v)
	}
	low, high := -float64(1<<53), float64(1<<53)
	if bits := to.Type().Bits(); to.CanUint() {
		low, high = 0, min(high, math.Ldexp(1, bits)-1)
	} else if bits < 64 {
		low, high = -math.Ldexp(1, bits-1), math.Ldexp(1, bits-1)-1
	}
	switch {
	case x < low || x > high:
		return r.wrong(fmt.Sprintf("a whole number from %.0f to %.0f", low, high), v)
	case to.CanUint():
		to.SetUint(uint64(x))
	default:
		to.SetInt(int64(x))
	}
	return nil
}

func (r *Runtime) pointerDecoder(t reflect.Type) decoder {
	element := r.decoder(t.Elem())
	d := *element
	d.convert = func(v goja.Value, to reflect.Value) *mismatch {
		to.Set(reflect.New(t.Elem()))
		return element.convert(v, to.Elem())
	}
	return d
}

func (r *Runtime) listDecoder(t reflect.Type) decoder {
	item := r.decoder(t.Elem())
	d := decoder{want: "an array", kinds: kindArray}
	if item.kinds&kindNumber != 0 {
		d.kinds |= kindTypedArray
	}
	if item.kinds == kindNumber {
		d.want = "an array of numbers"
	}
	d.convert = func(v goja.Value, to reflect.Value) *mismatch {
		array := v.(*goja.Object)
		length := lengthOf(array)
		if t.Kind() == reflect.Array && length != t.Len() {
			return r.wrong("an array of "+counted(t.Len(), "item"), v)
		}
		if t.Kind() == reflect.Slice {
			if wrong := r.tooLarge(float64(length), int(t.Elem().Size())); wrong != nil {
				return wrong
			}
			to.Set(reflect.MakeSlice(t, length, length))
		}
		for i := range length {
			if wrong := item.read(array.GetIdx(int64(i)), to.Index(i)); wrong != nil {
				return wrong.atIndex(i)
			}
		}
		return nil
	}
	return d
}

// entriesDecoder reads an object with any keys, into api.Entries or a map.
func (r *Runtime) entriesDecoder(t reflect.Type) decoder {
	item := r.decoder(entryType(t))
	return decoder{want: "an object", kinds: kindObject, convert: func(v goja.Value, to reflect.Value) *mismatch {
		object := v.(*goja.Object)
		keys := object.Keys()
		if t.Kind() == reflect.Map {
			to.Set(reflect.MakeMap(t))
		} else {
			to.Set(reflect.MakeSlice(t, len(keys), len(keys)))
		}
		for i, key := range keys {
			value := reflect.New(entryType(t)).Elem()
			if wrong := item.read(object.Get(key), value); wrong != nil {
				return wrong.atKey(key)
			}
			if t.Kind() == reflect.Map {
				to.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), value)
			} else {
				to.Index(i).Field(0).SetString(key)
				to.Index(i).Field(1).Set(value)
			}
		}
		return nil
	}}
}

// entryType is the type of the values of a map or of api.Entries.
func entryType(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	return t.Elem().Field(1).Type
}
