package ops

import (
	"math"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

type castOptions struct {
	Scale *int `json:"scale"`
}

func castDecls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.astype", Params: "t, dtype, options?", Example: `fr.constant([1.9, 300]).astype("int8")`,
			Doc: "A copy in another dtype. Float to integer truncates and saturates, and NaN gives 0; to bool is ≠ 0. " +
				"float8_143 and float8_152 store t / 2^`scale`, and converting them back applies the scale.",
			Func: func(t *graph.Tensor, to dtype.Type, o castOptions) *graph.Tensor {
				return AsType(t, graph.WithScale(to, o.Scale))
			},
		},
	)
}

func AsType(t *graph.Tensor, to dtype.Type) *graph.Tensor {
	from := t.DType()
	out := lower.Apply(t.Graph, lower.Elementwise{
		Name: "Cast", Kernel: castKernel(from, to), Loop: cycles.Cast(from, to), Converts: true,
	}, to, t)
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return AsType(up, from.Widened()) })
}

// Widen converts an FP8 tensor to float16, and leaves any other as it is.
func Widen(t *graph.Tensor) *graph.Tensor { return CastIfNeeded(t, t.DType().Widened()) }

// CastIfNeeded is t in a dtype, with no step if it has that already.
func CastIfNeeded(t *graph.Tensor, to dtype.Type) *graph.Tensor {
	if t.DType() == to {
		return t
	}
	return AsType(t, to)
}

func castKernel(from, to dtype.Type) lower.MapKernel {
	if from.IsFloat() && to.IsFloat() {
		return func(out, in [][]uint32, _ lower.Position) { copy(out[0], in[0]) }
	}
	if to.IsFloat() && from != dtype.Uint32 {
		return lower.FloatKernel(kernel.FromInt32)
	}
	low, high := to.Range()
	return func(out, in [][]uint32, _ lower.Position) {
		for i, word := range in[0] {
			switch x := from.Number(word); {
			case to == dtype.Bool:
				out[0][i] = uint32(lower.OneIf(x != 0))
			case to.IsFloat():
				out[0][i] = math.Float32bits(float32(x))
			case !from.IsFloat():
				out[0][i] = to.Wrap(word)
			case math.IsNaN(x):
				out[0][i] = 0
			default:
				out[0][i] = uint32(int64(min(max(x, low), high)))
			}
		}
	}
}
