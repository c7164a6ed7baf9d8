package cycles

// perVector is so many worker cycles for each 64 bits of elements.
func perVector(single, half int) Rates {
	return Rates{Float32: Rate{Cycles: single, Elements: 2}, Float16: Rate{Cycles: half, Elements: 4}}
}

// These are published, in the estimators of poplibs' popnn. Both forms of GELU have their gradient's rate too.
// The erf form's is provisional there, and popops has a slower one: 22 cycles an element, or 16 in float16.
var (
	Gelu         = perVector(30, 15)
	GeluTanh     = perVector(10, 5)
	Silu         = perVector(11, 5)
	SiluGradient = perVector(15, 9)
	GateGradient = perVector(3, 3) // of sigmoid and tanh, from their results
)

// Poplar compiles an expression into one vertex. These are derived from the rates of the operations in it.
var (
	LeakyRelu        = perVector(5, 5)   // a product, a comparison and a choice
	Softplus         = perVector(32, 30) // a magnitude, exp, log1p, a maximum and a sum
	SoftplusGradient = perVector(13, 7)  // a sigmoid and a product
	HardSwish        = perVector(6, 6)   // a sum, a clamp and two products
	MultiplyAdd      = perVector(4, 4)
	// InverseDeviation is a sum and an inverse square root.
	InverseDeviation = Rate{Cycles: 10, Elements: 2}
)
