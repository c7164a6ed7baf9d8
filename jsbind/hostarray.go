package jsbind

import (
	"slices"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/jsbind/codelet/realm"
)

func hostArrayClass() api.Class {
	return api.Class{Name: "HostArray", Type: hostArrayType, Doc: "An array in the host's memory, as fr.io.load gives it."}
}

func (r *Runtime) hostArrayDecls() []api.Decl {
	const load = `fr.io.writeText("t.csv", "x,kind\n1,cat\n2,dog"); fr.io.load("t.csv")`
	return []api.Decl{{
		Name: "HostArray.shape", Property: true, Doc: "The size of each dimension.", Example: load + ".shape",
		Func: func(a *host.Array) []int { return a.Shape },
	}, {
		Name: "HostArray.dtype", Property: true, Doc: "The type of the elements.", Example: load + ".dtype",
		Func: func(a *host.Array) dtype.Type { return a.DType.Unscaled() },
	}, {
		Name: "HostArray.scale", Property: true, Example: load + ".scale",
		Doc: "The scale of FP8 elements, which their values here already include. Other dtypes have none.",
		Func: func(a *host.Array) *int {
			if !a.DType.IsFloat8() {
				return nil
			}
			return new(a.DType.Scale())
		},
	}, {
		Name: "HostArray.data", Property: true, Example: load + ".data",
		Doc:  "The elements in row-major order, as a typed array. It is the array's own memory, not a copy.",
		Func: func(a *host.Array) host.Value { return host.Value{Array: a, Typed: true} },
	}, {
		Name: "HostArray.columns", Property: true, Doc: "The names in a table's header, if it has one.", Example: load + ".columns",
		Func: func(a *host.Array) *[]string { return unlessEmpty(&a.Columns, len(a.Columns)) },
	}, {
		Name: "HostArray.categories", Property: true, Example: load + ".categories",
		Doc: "For each column of words, the words that its codes 0, 1, … stand for.",
		Func: func(a *host.Array) *map[string][]string {
			return unlessEmpty(&a.Categories, len(a.Columns)+len(a.Categories))
		},
	}, {
		Name: "HostArray.toArray", Doc: "The elements as a nested array.", Example: load + ".toArray()",
		Func: func(a *host.Array) host.Value { return host.Value{Array: a} },
	}, {
		Name: "HostArray.slice", Params: "dim, begin, end", Example: load + ".slice(1, 0, 1)",
		Doc: "A copy of the indices from begin up to end of one dimension.",
		Func: func(a *host.Array, dim, begin, end int) *host.Array {
			part, err := a.Slice(dim, begin, end)
			fault.Check(err)
			return part
		},
	}}
}

func unlessEmpty[T any](value *T, size int) *T {
	if size == 0 {
		return nil
	}
	return value
}

var typedArrayNames = []string{
	"Float16Array", "Float32Array", "Float64Array", "Int8Array", "Int16Array", "Int32Array", "BigInt64Array",
	"Uint8Array", "Uint8ClampedArray", "Uint16Array", "Uint32Array", "BigUint64Array",
}

// typedArray shares the array's memory.
func (r *Runtime) typedArray(a *host.Array) *goja.Object {
	bytes := a.Bytes
	if bytes == nil {
		bytes = []byte{}
	}
	typed, err := r.vm.New(r.builtins[realm.TypedArrayOf(a.DType)], r.vm.ToValue(r.vm.NewArrayBuffer(bytes)))
	must(err)
	return typed
}

func (r *Runtime) hostValue(v host.Value) goja.Value {
	switch {
	case v.Array == nil:
		return goja.Null()
	case v.Typed:
		return r.typedArray(v.Array)
	}
	a, items := v.Array, 1.0
	for _, size := range a.Shape {
		items *= float64(max(size, 1))
	}
	if wrong := r.tooLarge(items, 2*bytesPerItem); wrong != nil {
		r.throw(wrong.fault("the nested array").WithFix("a flat typed array, such as t.data(), takes an eighth of that"))
	}
	var nested func(depth, offset int) goja.Value
	nested = func(depth, offset int) goja.Value {
		switch {
		case depth == 1 && slices.Contains(v.Absent, offset):
			return goja.Null()
		case depth < len(a.Shape):
			return r.newArray(a.Shape[depth], func(i int) goja.Value { return nested(depth+1, offset*a.Shape[depth]+i) })
		case a.DType == dtype.Bool:
			return r.vm.ToValue(a.Word(offset) != 0)
		}
		return r.vm.ToValue(a.At(offset))
	}
	return nested(0, 0)
}
