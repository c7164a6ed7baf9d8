package network

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/internal/fault"
)

// BroadcastShape is the shape that all the given ones broadcast to, as in NumPy.
func BroadcastShape(shapes ...[]int) []int {
	var result []int
	for _, shape := range shapes {
		result = append(slices.Repeat([]int{1}, max(len(shape)-len(result), 0)), result...)
		tail := result[len(result)-len(shape):]
		for dim, size := range shape {
			if tail[dim] == 1 {
				tail[dim] = size
			} else if size != 1 && size != tail[dim] {
				fault.New("the shapes %s and %s do not broadcast",
					host.FormatShape(result), host.FormatShape(shape)).Throw()
			}
		}
	}
	format.CheckShape(result)
	return result
}

// knownShape is the shape of the array that an element-wise op makes now, if it can be made now.
func knownShape(operands ...*Value) (shape []int, ok bool) {
	for _, operand := range operands {
		if operand.Known == nil {
			return nil, false
		}
		shape = BroadcastShape(shape, operand.Known.Shape)
	}
	return shape, operands[0].net.mayCompute(host.Count(shape))
}

// Unary applies an element-wise op of fr or fr.nn, by name.
func (v *Value) Unary(name string) *Value {
	result := v.Type
	if name == "isNaN" || name == "isInf" {
		result = format.Bool
	}
	if _, ok := knownShape(v); ok {
		if a := v.Known.Unary(name, result); a != nil {
			return v.net.repeated(a, v.Shape)
		}
	}
	return v.net.add(name, nil, result, v.Shape, v)
}

// Binary applies an element-wise op of two operands, by its name in fr.
func (v *Value) Binary(name string, other *Value) *Value {
	requireSameType(v, other)
	shape, result := BroadcastShape(v.Shape, other.Shape), v.Type
	if slices.Contains([]string{"lt", "le", "gt", "ge", "eq", "ne"}, name) {
		result = format.Bool
	}
	if compact, ok := knownShape(v, other); ok {
		return v.net.repeated(known.Binary(name, v.Known, other.Known, result, compact), shape)
	}
	if simpler := simplified(name, v, other); simpler != nil {
		return simpler.Broadcast(shape...)
	}
	return v.net.add(name, nil, result, shape, v, other)
}

// simplified is a cheaper way to the same values, or nil.
func simplified(name string, a, b *Value) *Value {
	switch {
	case (name == "add" || name == "sub" || name == "or") && b.Is(0):
		return a
	case (name == "mul" || name == "div" || name == "pow" || name == "and") && b.Is(1):
		return a
	case (name == "add" || name == "or") && a.Is(0), (name == "mul" || name == "and") && a.Is(1):
		return b
	case name == "pow" && b.Is(2):
		return a.Unary("square")
	case name == "div" && a.Is(1) && b.madeBy("sqrt") != nil:
		return b.maker.Inputs[0].Unary("rsqrt")
	}
	return nil
}

// Add is v + other.
func (v *Value) Add(other *Value) *Value { return v.Binary("add", other) }

// Sub is v − other.
func (v *Value) Sub(other *Value) *Value { return v.Binary("sub", other) }

// Mul is v · other.
func (v *Value) Mul(other *Value) *Value { return v.Binary("mul", other) }

// Div is v / other.
func (v *Value) Div(other *Value) *Value { return v.Binary("div", other) }

// Plus adds a number.
func (v *Value) Plus(x float64) *Value { return v.Add(v.Number(x)) }

// Times multiplies by a number.
func (v *Value) Times(x float64) *Value { return v.Mul(v.Number(x)) }

// Compare is one of lt, le, gt, ge, eq and ne, with a number.
func (v *Value) Compare(name string, x float64) *Value { return v.Binary(name, v.Number(x)) }

// Select is a where v holds, and b elsewhere.
func (v *Value) Select(a, b *Value) *Value {
	requireSameType(a, b)
	if v.Type != format.Bool {
		fault.New("the condition is %s, but must be bool", v).Throw()
	}
	shape := BroadcastShape(v.Shape, a.Shape, b.Shape)
	if compact, ok := knownShape(v, a, b); ok {
		return v.net.repeated(known.Select(v.Known, a.Known, b.Known, compact), shape)
	}
	switch {
	case v.Is(1):
		return a.Broadcast(shape...)
	case v.Is(0):
		return b.Broadcast(shape...)
	}
	return v.net.add("select", nil, a.Type, shape, v, a, b)
}

// Clamp holds each element between two bounds. Either may be nil. The upper one wins if they cross.
func (v *Value) Clamp(low, high *Value) *Value {
	if low != nil {
		v = v.Binary("max", low)
	}
	if high != nil {
		v = v.Binary("min", high)
	}
	return v
}

// Cast converts to another type.
func (v *Value) Cast(to format.Type) *Value {
	if !to.Supported() {
		fault.New("tensors of %s are not supported", to).Throw()
	}
	if to == v.Type {
		return v
	}
	if _, ok := knownShape(v); ok {
		return v.net.repeated(v.Known.Cast(to), v.Shape)
	}
	return v.net.add("astype", nil, to, v.Shape, v)
}

// LeakyRelu is v where it is positive, and slope · v elsewhere.
func (v *Value) LeakyRelu(slope float64) *Value {
	return v.net.add("leakyRelu", slope, v.Type, v.Shape, v)
}

// Gelu is the Gaussian error linear unit. The form is "none" or "tanh".
func (v *Value) Gelu(approximate string) *Value {
	return v.net.add("gelu", approximate, v.Type, v.Shape, v)
}

// Dropout zeroes each element with the given probability, and scales up the rest.
func (v *Value) Dropout(probability float64) *Value {
	return v.net.add("dropout", probability, v.Type, v.Shape, v)
}
