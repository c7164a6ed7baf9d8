package cost

import "math/bits"

// Price is what some work takes on one worker.
type Price struct{ Cycles, Flops int }

// Worker cycles of scalar float32 and int32 operations. Those that poplibs has an estimator for are its cycles for
// one element, and the costs above 100 are its averages over random data. The rest are guessed.
const (
	divide             = 5
	floatRemainder     = 67
	integerRemainder   = 292 // a worker cannot divide integers
	remainderByLiteral = 8   // guessed: a compiler multiplies instead
	power              = 312
	sine               = 2304
	squareRoot         = 5
	exponential        = 3
	logarithm          = 6
	rounding           = 3

	// PerElement is the cycles of a built-in for each element that it makes, copies or looks at. Guessed.
	PerElement = 2
	// VertexStart is the cycles to start a vertex and load its fields' addresses. Guessed.
	VertexStart = 10
	// OtherBuiltin is the cycles of any method that has no price of its own, such as a Map's. Guessed.
	OtherBuiltin = 10
	// Random is the cycles of one draw. Guessed.
	Random = 3
)

// OfMath is the price of a function of Math, but for pow.
func OfMath(name string) Price {
	switch name {
	case "abs", "min", "max", "sign", "imul", "clz32", "f16round":
		return Price{Cycles: 1}
	case "fround": // a tile's floats are float32 already
		return Price{}
	case "floor", "ceil", "round", "trunc":
		return Price{Cycles: rounding}
	case "random":
		return Price{Cycles: Random}
	case "sqrt":
		return Price{Cycles: squareRoot, Flops: 1}
	case "hypot":
		return Price{Cycles: squareRoot + 3, Flops: 4}
	case "exp":
		return Price{Cycles: exponential, Flops: 1}
	case "log", "log2", "log10", "tanh":
		return Price{Cycles: logarithm, Flops: 1}
	case "cbrt":
		return Price{Cycles: 16, Flops: 1}
	case "sin", "cos", "tan":
		return Price{Cycles: sine, Flops: 1}
	}
	return Price{Cycles: power, Flops: 1} // guessed: the other functions are done in software too
}

// OfPower is the price of raising to an exponent.
func OfPower(exponent float64) Price {
	switch exponent {
	case 2:
		return Price{Cycles: 1, Flops: 1}
	case 0.5:
		return Price{Cycles: squareRoot, Flops: 1}
	}
	return Price{Cycles: power, Flops: 1}
}

// OfSort is the cycles to sort n elements, the comparisons included.
func OfSort(n int) int { return 2 * PerElement * n * bits.Len(uint(n)) }
