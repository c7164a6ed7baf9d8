package cycles

import "frepl/ipu/dtype"

// Rate is so many worker cycles for each so many elements.
type Rate struct{ Cycles, Elements int }

// Rates are an op's inner loop in each kind of arithmetic.
type Rates struct{ Float32, Float16, Integer Rate }

// Uniform is one rate for every type.
func Uniform(r Rate) Rates { return Rates{Float32: r, Float16: r, Integer: r} }

// For is the rate for one type.
func (r Rates) For(t dtype.Type) Rate {
	return [...]Rate{dtype.Single: r.Float32, dtype.Half: r.Float16, dtype.Integer: r.Integer}[t.Widened().Arithmetic()]
}

// These are published, in poplibs' popopsCycleEstimators.hpp. Its allowance for loads and stores is included.
// Log is also the rate of tanh, and Sin of cos.
var (
	Add = Rates{ // and sub and mul
		Float32: Rate{Cycles: 3, Elements: 2}, Float16: Rate{Cycles: 3, Elements: 4},
		Integer: Rate{Cycles: 7, Elements: 1},
	}
	AddScalar = Rates{ // the same three, with a scalar operand
		Float32: Rate{Cycles: 2, Elements: 2}, Float16: Rate{Cycles: 2, Elements: 4},
		Integer: Rate{Cycles: 6, Elements: 1},
	}
	Div = Rates{
		Float32: Rate{Cycles: 10, Elements: 2}, Float16: Rate{Cycles: 21, Elements: 4},
		Integer: Rate{Cycles: 277, Elements: 1},
	}
	DivScalar = Rates{
		Float32: Rate{Cycles: 6, Elements: 2}, Float16: Rate{Cycles: 8, Elements: 2},
		Integer: Rate{Cycles: 277, Elements: 1},
	}
	RemScalar = Rates{
		Float32: Rate{Cycles: 93, Elements: 2}, Float16: Rate{Cycles: 225, Elements: 4},
		Integer: Rate{Cycles: 280, Elements: 1},
	}
	MaxScalar = Rates{
		Float32: Rate{Cycles: 3, Elements: 2}, Float16: Rate{Cycles: 3, Elements: 4},
		Integer: Rate{Cycles: 6, Elements: 1},
	}
	PowScalar = Rates{
		Float32: Rate{Cycles: 312, Elements: 1}, Float16: Rate{Cycles: 325, Elements: 1},
		Integer: Rate{Cycles: 23, Elements: 1},
	}
	LessScalar = Rates{
		Float32: Rate{Cycles: 12, Elements: 4}, Float16: Rate{Cycles: 8, Elements: 4},
		Integer: Rate{Cycles: 16, Elements: 4},
	}
	LessEqualScalar = Rates{
		Float32: Rate{Cycles: 12, Elements: 4}, Float16: Rate{Cycles: 8, Elements: 4},
		Integer: Rate{Cycles: 20, Elements: 4},
	}
	NotEqualScalar = Rates{
		Float32: Rate{Cycles: 18, Elements: 4}, Float16: Rate{Cycles: 10, Elements: 4},
		Integer: Rate{Cycles: 16, Elements: 4},
	}
	Rem = Rates{
		Float32: Rate{Cycles: 133, Elements: 2}, Float16: Rate{Cycles: 300, Elements: 4},
		Integer: Rate{Cycles: 292, Elements: 1},
	}
	Max = Rates{ // and min
		Float32: Rate{Cycles: 3, Elements: 2}, Float16: Rate{Cycles: 4, Elements: 4},
		Integer: Rate{Cycles: 7, Elements: 1},
	}
	Pow = Rates{
		Float32: Rate{Cycles: 312, Elements: 1}, Float16: Rate{Cycles: 325, Elements: 1},
		Integer: Rate{Cycles: 32, Elements: 1},
	}
	Less = Rates{ // and greater and equal
		Float32: Rate{Cycles: 14, Elements: 4}, Float16: Rate{Cycles: 9, Elements: 4},
		Integer: Rate{Cycles: 22, Elements: 4},
	}
	LessEqual = Rates{
		Float32: Rate{Cycles: 14, Elements: 4}, Float16: Rate{Cycles: 9, Elements: 4},
		Integer: Rate{Cycles: 26, Elements: 4},
	}
	NotEqual = Rates{
		Float32: Rate{Cycles: 20, Elements: 4}, Float16: Rate{Cycles: 11, Elements: 4},
		Integer: Rate{Cycles: 22, Elements: 4},
	}
	Neg = Rates{
		Float32: Rate{Cycles: 2, Elements: 2}, Float16: Rate{Cycles: 2, Elements: 4},
		Integer: Rate{Cycles: 6, Elements: 1},
	}
	Abs = Rates{
		Float32: Rate{Cycles: 5, Elements: 1}, Float16: Rate{Cycles: 5, Elements: 1},
		Integer: Rate{Cycles: 6, Elements: 1},
	}
	Square = Rates{
		Float32: Rate{Cycles: 2, Elements: 2}, Float16: Rate{Cycles: 2, Elements: 4},
		Integer: Rate{Cycles: 5, Elements: 2},
	}
	Sign = Rates{
		Float32: Rate{Cycles: 9, Elements: 2}, Float16: Rate{Cycles: 9, Elements: 4},
		Integer: Rate{Cycles: 9, Elements: 1},
	}
	Floor = Rates{ // and ceil and round; the integer rate is guessed
		Float32: Rate{Cycles: 6, Elements: 2}, Float16: Rate{Cycles: 6, Elements: 4},
		Integer: Rate{Cycles: 2, Elements: 2},
	}
	IsInf = Rates{ // the integer rate is guessed
		Float32: Rate{Cycles: 7, Elements: 2}, Float16: Rate{Cycles: 9, Elements: 4},
		Integer: Rate{Cycles: 2, Elements: 2},
	}
	Relu = Rates{ // the integer rate is guessed
		Float32: Rate{Cycles: 3, Elements: 2}, Float16: Rate{Cycles: 3, Elements: 4},
		Integer: Rate{Cycles: 7, Elements: 1},
	}
	Sqrt    = Rates{Float32: Rate{Cycles: 10, Elements: 2}, Float16: Rate{Cycles: 23, Elements: 4}}
	Rsqrt   = Rates{Float32: Rate{Cycles: 8, Elements: 2}, Float16: Rate{Cycles: 19, Elements: 4}}
	Inverse = Rates{Float32: Rate{Cycles: 6, Elements: 2}, Float16: Rate{Cycles: 15, Elements: 4}}
	Cbrt    = Rates{Float32: Rate{Cycles: 31, Elements: 2}, Float16: Rate{Cycles: 21, Elements: 4}}
	Exp     = Rates{Float32: Rate{Cycles: 6, Elements: 2}, Float16: Rate{Cycles: 4, Elements: 4}}
	Expm1   = Rates{Float32: Rate{Cycles: 8, Elements: 1}, Float16: Rate{Cycles: 9, Elements: 4}}
	Log     = Rates{Float32: Rate{Cycles: 12, Elements: 2}, Float16: Rate{Cycles: 4, Elements: 4}}
	Log1p   = Rates{Float32: Rate{Cycles: 22, Elements: 2}, Float16: Rate{Cycles: 22, Elements: 4}}
	Sin     = Rates{Float32: Rate{Cycles: 2304, Elements: 1}, Float16: Rate{Cycles: 25, Elements: 1}}
	Erf     = Rates{Float32: Rate{Cycles: 41, Elements: 1}, Float16: Rate{Cycles: 13, Elements: 1}}
	Sigmoid = Rates{Float32: Rate{Cycles: 12, Elements: 2}, Float16: Rate{Cycles: 6, Elements: 4}}
)

// Bitwise is a shift or a mask by a scalar.
var Bitwise = Rate{Cycles: 6, Elements: 1}

var (
	// Derived: a sigmoid and a log.
	LogSigmoid = Rates{Float32: Rate{Cycles: 24, Elements: 2}, Float16: Rate{Cycles: 10, Elements: 4}}
	// Derived: four scaled adds, a square, a root and a quotient.
	Adam = Rates{Float32: Rate{Cycles: 34, Elements: 2}, Float16: Rate{Cycles: 58, Elements: 4}}
	// Guessed: a compare and a mask.
	KeepIfAtLeast = Rates{Float32: Rate{Cycles: 5, Elements: 2}, Float16: Rate{Cycles: 5, Elements: 4}}
)
