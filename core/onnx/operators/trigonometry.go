package operators

import "math"

func trigonometryOperators() []Operator {
	return []Operator{
		unary("Sin", "sin"), unary("Cos", "cos"), unary("Tanh", "tanh"),
		formula("Tan", func(x *value) *value { return x.Unary("sin").Div(x.Unary("cos")) }),
		formula("Asin", arcSine),
		formula("Acos", func(x *value) *value { return x.Number(math.Pi / 2).Sub(arcSine(x)) }),
		formula("Atan", func(x *value) *value {
			const steep = 1e18 // its angle is a right one, and products with it stay finite
			return angle(x.Clamp(x.Number(-steep), x.Number(steep)), x.Number(1))
		}),
		formula("Sinh", func(x *value) *value { return oddPart(x, "expm1") }),
		formula("Cosh", func(x *value) *value { return x.Unary("exp").Add(x.Unary("neg").Unary("exp")).Times(0.5) }),
		formula("Asinh", areaSine),
		formula("Acosh", func(x *value) *value {
			return x.Plus(-1).Unary("sqrt").Mul(x.Plus(1).Unary("sqrt")).Add(x).Unary("log")
		}),
		formula("Atanh", func(x *value) *value { return oddPart(x, "log1p") }),
	}
}

// formula is an element-wise op that is made of several of ours.
func formula(name string, f func(x *value) *value) Operator {
	return Operator{Name: name, Build: func(c *call) *value { return f(c.in(0)) }}
}

// oddPart is (f(x) − f(−x)) / 2.
func oddPart(x *value, f string) *value {
	return x.Unary(f).Sub(x.Unary("neg").Unary(f)).Times(0.5)
}

// angle is that of the point (run, rise), whose run is not negative. The first guess is within 0.08 of it. Each step
// takes off the tangent of the error, which leaves a third of its cube.
func angle(rise, run *value) *value {
	guess := rise.Div(rise.Unary("abs").Add(run)).Times(math.Pi / 2)
	for range 2 {
		sin, cos := guess.Unary("sin"), guess.Unary("cos")
		guess = guess.Sub(sin.Mul(run).Sub(cos.Mul(rise)).Div(cos.Mul(run).Add(sin.Mul(rise))))
	}
	return guess
}

func arcSine(x *value) *value {
	return angle(x, x.Number(1).Sub(x).Mul(x.Plus(1)).Unary("sqrt"))
}

// areaSine is log(x + √(x² + 1)), in a form that loses no digits near 0, and whose square cannot overflow.
func areaSine(x *value) *value {
	one := x.Number(1)
	sign := x.Compare("lt", 0).Select(x.Number(-1), one)
	size := x.Mul(sign)
	unit := one.Div(size.Plus(1))
	share := one.Sub(unit)
	root := share.Unary("square").Add(unit.Unary("square")).Unary("sqrt")
	return size.Mul(share.Div(root.Add(unit)).Plus(1)).Unary("log1p").Mul(sign)
}
