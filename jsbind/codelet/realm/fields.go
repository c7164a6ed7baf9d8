package realm

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// MaxArrayLength is the most elements of an array that a vertex makes. No tile has room for a hundredth of them.
const MaxArrayLength = 1 << 24

// Definition is the user's literal.
type Definition struct {
	Literal, Compute *goja.Object
	Fields           api.Entries[api.Access]
}

// IntegerFields names the fields of a vertex that do not hold floats.
func (d *Definition) IntegerFields(fields []api.Field) (names []string) {
	for i, field := range fields {
		if !field.DType.IsFloat() {
			names = append(names, d.Fields[i].Key)
		}
	}
	return names
}

// TypedArrayOf names the typed array in which JavaScript sees a dtype.
func TypedArrayOf(t dtype.Type) string {
	switch t {
	case dtype.Int32:
		return "Int32Array"
	case dtype.Uint32:
		return "Uint32Array"
	case dtype.Int16:
		return "Int16Array"
	case dtype.Uint16:
		return "Uint16Array"
	case dtype.Int8:
		return "Int8Array"
	case dtype.Uint8, dtype.Bool:
		return "Uint8Array"
	}
	return "Float32Array"
}

// Length is the number of a field's elements.
func Length(field api.Field) int {
	n := 1
	for _, size := range field.Shape {
		n *= size
	}
	return n
}

// Size is the bytes of a field's typed array.
func Size(field api.Field) int { return Length(field) * host.ItemSize(field.DType) }

// BytesOf is a typed array's own memory, and the size of its elements. That is 0 for any other object.
func BytesOf(object *goja.Object) (memory []byte, elementSize int) {
	t := object.ExportType()
	if t == nil || t.Kind() != reflect.Slice || t.Elem().Kind() == reflect.Interface ||
		t.Elem().Kind() == reflect.Array {
		return nil, 0
	}
	elements, size := reflect.ValueOf(object.Export()), int(t.Elem().Size())
	return unsafe.Slice((*byte)(elements.UnsafePointer()), elements.Len()*size), size
}

// Buffer is a field as a vertex has it.
type Buffer struct {
	Data    []byte
	Written []byte // for an output: not zero beside each byte of Data that has been written
}

// Load gets a vertex's buffers ready.
func (d *Definition) Load(v *api.Vertex, buffers []Buffer) {
	for i, b := range buffers {
		if d.Fields[i].Value == api.Output {
			clear(b.Data)
			clear(b.Written)
		} else {
			v.Memory.Load(i, b.Data)
		}
	}
}

// Store checks that a vertex has written its outputs, and hands them over. One that returned false need not have.
func (d *Definition) Store(v *api.Vertex, buffers []Buffer, checked bool) *fault.Error {
	for i, b := range buffers {
		if d.Fields[i].Value == api.Output && len(b.Data) > 0 && !v.Result.ReturnedFalse {
			if wrong := requireWritten(d.Fields[i].Key, b, host.ItemSize(v.Fields[i].DType), checked); wrong != nil {
				return wrong
			}
		}
	}
	for i, b := range buffers {
		if d.Fields[i].Value == api.Input {
			continue
		}
		if v.Fields[i].DType.IsFloat() {
			makeNaNsAlike(b.Data)
		}
		v.Memory.Store(i, b.Data)
	}
	return nil
}

func requireWritten(name string, b Buffer, elementSize int, checked bool) *fault.Error {
	if !slices.ContainsFunc(b.Written, func(mark byte) bool { return mark != 0 }) {
		return fault.New("never writes its output %s", name).
			WithFix(`write its elements, as %s[i] = … or %s.fill(0) does, or make it "inout"`, name, name)
	}
	if !checked {
		return nil
	}
	if at := bytes.IndexByte(b.Written, 0); at >= 0 {
		return fault.New("writes only part of its output %s: element %d of %d is not written",
			name, at/elementSize, len(b.Data)/elementSize).
			WithFix(`start with %s.fill(0), or make it "inout": on a chip, an output starts undefined`, name)
	}
	return nil
}

// makeNaNsAlike gives every NaN the same bits. JavaScript has one NaN, but processors have many.
func makeNaNsAlike(data []byte) {
	floats := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
	for i, x := range floats {
		if x != x {
			floats[i] = float32(math.NaN())
		}
	}
}

// OutsideField is the error for an index that a field does not have.
func OutsideField(name, index string, length int, writes bool) *fault.Error {
	verb := "reads"
	if writes {
		verb = "writes"
	}
	wrong := fault.New("%s %s[%s], but %s has a length of %d", verb, name, index, name, length)
	if length == 0 {
		return wrong
	}
	return wrong.WithFix("an index is a whole number from 0 to %d; a vertex has only its own part of a tensor",
		length-1)
}
