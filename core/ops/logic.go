package ops

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// comparison is an op that gives a bool for each pair of numbers.
type comparison struct {
	codelet string
	float   func(dst []uint32, a, b []float32)
	integer func(a, b int64) bool
	rates   comparisonRates
}

// comparisonRates are for two tensors, and for a tensor and a scalar.
type comparisonRates struct{ pair, scalar cycles.Rates }

var (
	lessRates      = comparisonRates{pair: cycles.Less, scalar: cycles.LessScalar}
	lessEqualRates = comparisonRates{pair: cycles.LessEqual, scalar: cycles.LessEqualScalar}
	notEqualRates  = comparisonRates{pair: cycles.NotEqual, scalar: cycles.NotEqualScalar}
)

func (c comparison) apply(t, b *graph.Tensor) *graph.Tensor {
	rates, scalar := c.rates.pair, t.Len() == 1 || b.Len() == 1
	if scalar {
		rates = c.rates.scalar
	}
	e := lower.Elementwise{Name: c.codelet, Loop: cycles.Binary(rates.For(t.DType()), t.DType(), false, scalar)}
	if t.DType().IsFloat() {
		e.Kernel = func(out, in [][]uint32, _ lower.Position) {
			c.float(out[0], kernel.Floats(in[0]), kernel.Floats(in[1]))
		}
	} else {
		e.Kernel = lower.IntegerKernel(t.DType(), dtype.Bool, func(a, b int64) int64 {
			return lower.OneIf(c.integer(a, b))
		})
	}
	return lower.Apply(t.Graph, e, dtype.Bool, t, b)
}

func reversed(compare func(dst []uint32, a, b []float32)) func(dst []uint32, a, b []float32) {
	return func(dst []uint32, a, b []float32) { compare(dst, b, a) }
}

func logicDecls() []api.Decl {
	return api.Methods(
		binaryOp("fr.lt", "<", "Whether a < b, element by element.", Lt),
		binaryOp("fr.le", "<=", "Whether a ≤ b, element by element.", Le),
		binaryOp("fr.gt", ">", "Whether a > b, element by element.", Gt),
		binaryOp("fr.ge", ">=", "Whether a ≥ b, element by element.", Ge),
		binaryOp("fr.eq", "", "Whether a = b, element by element.", Eq),
		binaryOp("fr.ne", "", "Whether a ≠ b, element by element.", Ne),
		binaryOp("fr.and", "&", "Whether both bools hold, element by element.", And),
		binaryOp("fr.or", "|", "Whether either bool holds, element by element.", Or),
		api.Decl{
			Name: "fr.select", Params: "cond, a, b", Doc: "a where the condition holds, and b elsewhere.",
			Example: "fr.select(fr.constant([true, false]), 1, -1)",
			Func: func(cond *graph.Tensor, a, b graph.Operand) *graph.Tensor {
				x, y := cond.RequireVisible().ResolvePair(a, b)
				return Select(cond, x, y)
			},
		},
	)
}

func Lt(a, b *graph.Tensor) *graph.Tensor {
	holds := func(x, y int64) bool { return x < y }
	return comparison{"Less", kernel.Less, holds, lessRates}.apply(a, b)
}

func Le(a, b *graph.Tensor) *graph.Tensor {
	holds := func(x, y int64) bool { return x <= y }
	return comparison{"LessEqual", kernel.LessEqual, holds, lessEqualRates}.apply(a, b)
}

func Gt(a, b *graph.Tensor) *graph.Tensor {
	holds := func(x, y int64) bool { return x > y }
	return comparison{"Greater", reversed(kernel.Less), holds, lessRates}.apply(a, b)
}

func Ge(a, b *graph.Tensor) *graph.Tensor {
	holds := func(x, y int64) bool { return x >= y }
	return comparison{"GreaterEqual", reversed(kernel.LessEqual), holds, lessEqualRates}.apply(a, b)
}

func Eq(a, b *graph.Tensor) *graph.Tensor {
	holds := func(x, y int64) bool { return x == y }
	return comparison{"Equal", kernel.Equal, holds, lessRates}.apply(a, b)
}

func Ne(a, b *graph.Tensor) *graph.Tensor {
	holds := func(x, y int64) bool { return x != y }
	return comparison{"NotEqual", kernel.NotEqual, holds, notEqualRates}.apply(a, b)
}

func applyLogical(t, b *graph.Tensor, name string, holds func(a, b int64) bool) *graph.Tensor {
	t.RequireBool("an operand")
	rates := cycles.Uniform(cycles.Rate{Cycles: 5, Elements: 4}) // from poplibs' estimator
	return comparison{codelet: name, integer: holds, rates: comparisonRates{pair: rates, scalar: rates}}.apply(t, b)
}

func And(t, b *graph.Tensor) *graph.Tensor {
	return applyLogical(t, b, "And", func(a, b int64) bool { return a&b != 0 })
}

func Or(t, b *graph.Tensor) *graph.Tensor {
	return applyLogical(t, b, "Or", func(a, b int64) bool { return a|b != 0 })
}

func Select(cond, a, b *graph.Tensor) *graph.Tensor {
	cond.RequireBool("the condition")
	out := lower.Apply(cond.Graph, lower.Elementwise{
		Name: "Select", Exact: true,
		Loop:   cycles.Binary(cycles.Rate{Cycles: 5, Elements: 1}, a.DType(), false, false), // guessed: no vector form
		Kernel: func(out, in [][]uint32, _ lower.Position) { kernel.Select(out[0], in[0], in[1], in[2]) },
	}, a.DType(), cond, a, b)
	return out.
		Derive(a, func(up *graph.Tensor) *graph.Tensor { return Select(cond, up, up.Number(0)) }, cond).
		Derive(b, func(up *graph.Tensor) *graph.Tensor { return Select(cond, up.Number(0), up) }, cond)
}
