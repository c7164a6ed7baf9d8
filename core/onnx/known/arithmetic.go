package known

import (
	"math"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/internal/fault"
)

// unaryFloats finds an op on one float by its name in fr, or returns nil.
func unaryFloats(op string) func(x float64) float64 {
	return map[string]func(float64) float64{
		"abs": math.Abs, "sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "sin": math.Sin, "cos": math.Cos,
		"tanh": math.Tanh, "erf": math.Erf, "floor": math.Floor, "ceil": math.Ceil, "round": math.RoundToEven,
		"neg":   func(x float64) float64 { return -x },
		"relu":  func(x float64) float64 { return max(x, 0) },
		"isNaN": func(x float64) float64 { return float64(truth(math.IsNaN(x))) },
		"isInf": func(x float64) float64 { return float64(truth(math.IsInf(x, 0))) },
	}[op]
}

func unaryInts(op string) func(n int64) int64 {
	return map[string]func(int64) int64{
		"abs":  func(n int64) int64 { return max(n, -n) },
		"neg":  func(n int64) int64 { return -n },
		"relu": func(n int64) int64 { return max(n, 0) },
		"sign": func(n int64) int64 { return max(-1, min(n, 1)) },
		"not":  func(n int64) int64 { return 1 - n },
	}[op]
}

// Unary applies an op to each element, giving the type result. It returns nil for an op that only the device has.
func (a *Array) Unary(op string, result format.Type) *Array {
	out := New(result, a.Shape)
	if f := unaryFloats(op); f != nil && a.Type.IsFloat() {
		for i := range out.Words {
			out.SetFloat(i, f(a.Float(i)))
		}
		return out
	}
	if f := unaryInts(op); f != nil && !a.Type.IsFloat() {
		for i, n := range a.Words {
			out.SetInt(i, f(n))
		}
		return out
	}
	return nil
}

// shared finds the ops that are written alike for floats and integers.
func shared[T int64 | float64](op string) func(a, b T) T {
	switch op {
	case "add":
		return func(a, b T) T { return a + b }
	case "sub":
		return func(a, b T) T { return a - b }
	case "mul", "and":
		return func(a, b T) T { return a * b }
	case "max", "or":
		return func(a, b T) T { return max(a, b) }
	case "min":
		return func(a, b T) T { return min(a, b) }
	case "lt":
		return func(a, b T) T { return T(truth(a < b)) }
	case "le":
		return func(a, b T) T { return T(truth(a <= b)) }
	case "gt":
		return func(a, b T) T { return T(truth(a > b)) }
	case "ge":
		return func(a, b T) T { return T(truth(a >= b)) }
	case "eq":
		return func(a, b T) T { return T(truth(a == b)) }
	case "ne":
		return func(a, b T) T { return T(truth(a != b)) }
	}
	return nil
}

func binaryFloats(op string) func(a, b float64) float64 {
	switch op {
	case "div":
		return func(a, b float64) float64 { return a / b }
	case "rem":
		return math.Mod
	case "pow":
		return math.Pow
	}
	return shared[float64](op)
}

func binaryInts(op string) func(a, b int64) int64 {
	switch op {
	case "div":
		return func(a, b int64) int64 { return a / divisor(b) }
	case "rem":
		return func(a, b int64) int64 { return a % divisor(b) }
	case "pow":
		return func(a, b int64) int64 { return truncate(math.Pow(float64(a), float64(b))) }
	}
	return shared[int64](op)
}

func divisor(n int64) int64 {
	if n == 0 {
		fault.New("an integer is divided by zero").Throw()
	}
	return n
}

// Binary applies an op, by its name in fr, to two arrays of one type that broadcast to shape.
func Binary(op string, a, b *Array, result format.Type, shape []int) *Array {
	a, b = a.Broadcast(shape), b.Broadcast(shape)
	out := New(result, shape)
	if a.Type.IsFloat() {
		f := binaryFloats(op)
		for i := range out.Words {
			out.SetFloat(i, f(a.Float(i), b.Float(i)))
		}
		return out
	}
	f := binaryInts(op)
	for i := range out.Words {
		out.SetInt(i, f(a.Words[i], b.Words[i]))
	}
	return out
}

// Scan replaces each element with the result of a binary op over it and all before it along a dimension.
func (a *Array) Scan(op string, dim int) *Array {
	out, inner := New(a.Type, a.Shape), host.Count(a.Shape[dim+1:])
	floats, ints := binaryFloats(op), binaryInts(op)
	for i, word := range a.Words {
		switch {
		case i/inner%a.Shape[dim] == 0:
			out.Words[i] = word
		case a.Type.IsFloat():
			out.SetFloat(i, floats(out.Float(i-inner), a.Float(i)))
		default:
			out.SetInt(i, ints(out.Words[i-inner], word))
		}
	}
	return out
}
