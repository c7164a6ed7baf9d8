package format

import (
	"fmt"
	"math"

	"github.com/x448/float16"
)

// Type is an element type, by ONNX's number for it.
type Type int

// The element types that can be imported.
const (
	Undefined Type = 0
	Float32   Type = 1
	Uint8     Type = 2
	Int8      Type = 3
	Uint16    Type = 4
	Int16     Type = 5
	Int32     Type = 6
	Int64     Type = 7
	Bool      Type = 9
	Float16   Type = 10
	Float64   Type = 11
	Uint32    Type = 12
	Uint64    Type = 13
	BFloat16  Type = 16
)

var typeNames = [...]string{
	"undefined", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool", "float16",
	"float64", "uint32", "uint64", "complex64", "complex128", "bfloat16", "float8e4m3fn", "float8e4m3fnuz",
	"float8e5m2", "float8e5m2fnuz", "uint4", "int4", "float4e2m1", "float8e8m0", "uint2", "int2",
}

func (t Type) String() string {
	if t < 0 || int(t) >= len(typeNames) {
		return fmt.Sprintf("element type %d", int(t))
	}
	return typeNames[t]
}

// Size is the bytes of one element in a file, or 0 for a type that cannot be imported.
func (t Type) Size() int {
	switch t {
	case Bool, Int8, Uint8:
		return 1
	case Int16, Uint16, Float16, BFloat16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}

// Supported reports whether tensors of this type can be imported.
func (t Type) Supported() bool { return t.Size() > 0 }

// IsFloat reports whether t is one of the float types that can be imported.
func (t Type) IsFloat() bool { return t == Float32 || t == Float16 || t == Float64 || t == BFloat16 }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return t == Int8 || t == Int16 || t == Int32 || t == Int64 }

// Float is the value that the bits of a float element stand for.
func (t Type) Float(bits uint64) float64 {
	switch t {
	case Float16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case BFloat16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	case Float32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Int is the value that the low bits of an integer or bool element stand for.
func (t Type) Int(bits uint64) int64 {
	spare := 64 - 8*t.Size()
	switch {
	case t == Bool:
		return int64(min(bits, 1))
	case t.IsSigned():
		return int64(bits<<spare) >> spare
	}
	return int64(bits << spare >> spare)
}
