package jsbind

import (
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// A codelet runs the user's vertex code. Making a typed array costs more than most vertices' work,
// so one set of objects serves them all, and fields are copied in and out of arrays that are kept.
type codelet struct {
	r       *Runtime
	literal *goja.Object
	fields  api.Entries[string]

	arrays, vertex *goja.Object // the first and third arguments
	scratch        map[scratchKey]scratch
	used           []scratch // by each field, in this call
	random         func() float64
}

type scratchKey struct {
	field, size int
	dtype       dtype.Type
}

type scratch struct {
	bytes []byte
	array *goja.Object
}

// maxScratches bounds the arrays kept for a codelet whose vertices all differ in size.
const maxScratches = 256

var codeletKeys = []string{"fields", "compute", "cycles"}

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
	if wrong := r.decoder(reflect.TypeOf(result.Fields)).read(get("fields"), reflect.ValueOf(&result.Fields).Elem()); wrong != nil {
		return result, wrong.atKey("fields")
	}
	c := &codelet{
		r: r, literal: literal, fields: result.Fields, arrays: r.vm.NewObject(), vertex: r.vm.NewObject(),
		scratch: map[scratchKey]scratch{}, used: make([]scratch, len(result.Fields)),
	}
	put(c.vertex, "random", r.function("random", c.draw))

	compute, wrong := r.ordinaryFunction(get("compute"))
	if wrong != nil {
		return result, wrong.atKey("compute")
	}
	result.Compute = func(fields []host.Array, params api.Opaque, vertex api.Vertex) bool {
		return c.compute(compute, fields, params, vertex)
	}
	if !isAbsent(get("cycles")) && !r.options.IgnoreClaims {
		cycles, wrong := r.ordinaryFunction(get("cycles"))
		if wrong != nil {
			return result, wrong.atKey("cycles")
		}
		result.Cycles = func(fields []host.Array, params api.Opaque) (count float64) {
			r.callBack(func() {
				r.readResult("the result of cycles", c.call(cycles, fields, params), reflect.ValueOf(&count).Elem())
			})
			return count
		}
	}
	return result, nil
}

func (c *codelet) draw(goja.FunctionCall) goja.Value {
	if c.random == nil {
		c.r.throw(fault.New("random works only while its vertex runs"))
	}
	return c.r.vm.ToValue(c.random())
}

func (c *codelet) compute(function goja.Callable, fields []host.Array, params api.Opaque, vertex api.Vertex) (ok bool) {
	c.random = vertex.Random
	defer func() { c.random = nil }()
	c.r.callBack(func() {
		put(c.vertex, "tile", c.r.vm.ToValue(vertex.Tile))
		put(c.vertex, "replica", c.r.vm.ToValue(vertex.Replica))
		result := c.call(function, fields, params, c.vertex)
		ok = kindOf(result) != kindBoolean || result.ToBoolean()
	})
	for i := range fields {
		if c.fields[i].Value != "input" {
			copy(fields[i].Bytes, c.used[i].bytes)
		}
	}
	return ok
}

func (c *codelet) call(function goja.Callable, fields []host.Array, params api.Opaque, more ...goja.Value) goja.Value {
	for i := range fields {
		c.used[i] = c.scratchFor(i, &fields[i])
		copy(c.used[i].bytes, fields[i].Bytes)
		put(c.arrays, c.fields[i].Key, c.used[i].array)
	}
	given, ok := params.Value.(goja.Value)
	if !ok {
		given = c.r.vm.NewObject()
	}
	result, err := function(c.literal, append([]goja.Value{c.arrays, given}, more...)...)
	must(err)
	return result
}

func (c *codelet) scratchFor(i int, field *host.Array) scratch {
	key := scratchKey{i, len(field.Bytes), field.DType}
	s, ok := c.scratch[key]
	if !ok {
		if len(c.scratch) >= maxScratches {
			clear(c.scratch)
		}
		array := host.NewArray(field.DType, []int{field.Len()})
		s = scratch{array.Bytes, c.r.typedArray(array)}
		c.scratch[key] = s
	}
	return s
}
