package nn

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// layerNormSteps are the mean, the centring, the power, its inverse root, the normalising, and the scaling.
const layerNormSteps = 6

// condenseLayerNorm lets the host do those steps in one pass, where nothing else reads the whitened rows.
// It gives nil for anything but dense rows of float32.
func condenseLayerNorm(x, whitened, gamma, beta *graph.Tensor, s statistics, eps float64) lower.Condenser {
	if gamma == nil || beta == nil || s.sums == nil || s.squares == nil || x.DType() != dtype.Float32 ||
		!x.View.Contiguous() || !whitened.View.Contiguous() {
		return nil
	}
	cols := x.Shape()[x.Rank()-1]
	norm := &kernel.LayerNorm{Sums: s.sums, Squares: s.squares, Cols: cols, Epsilon: float32(eps)}
	return func(out views.View) *ipu.Condensed {
		return &ipu.Condensed{Steps: layerNormSteps, Skips: whitened.View.Variable(), Piecewise: ipu.Piecewise{
			Units: x.Len() / cols,
			In: []ipu.Operand{
				{View: x.View}, {View: gamma.View.Broadcast(x.Shape())}, {View: beta.View.Broadcast(x.Shape())},
			},
			Out: []views.View{out, s.mean.View, s.power.View, s.inverse.View},
			Run: func(p *ipu.Piece) {
				in, out := p.In, p.Out
				norm.Run(&kernel.NormRows{
					First: p.Begin, X: kernel.Floats(in[0]), Gamma: kernel.Floats(in[1]), Beta: kernel.Floats(in[2]),
					Out: kernel.Floats(out[0]), Mean: kernel.Floats(out[1]), Power: kernel.Floats(out[2]),
					Inverse: kernel.Floats(out[3]),
				})
			},
		}}
	}
}
