package optim

import (
	"math"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// rule is an optimiser's arithmetic. An update is weight −= lr · (direction + decay · weight).
type rule interface {
	stateNames() []string
	countsSteps() bool
	// scalesToNorm says that the step is scaled by ‖weight‖ / ‖step‖.
	scalesToNorm() bool
	// decayAfter is the decay that is not part of the direction.
	decayAfter() float64
	// readsWeights says that the direction depends on the weights.
	readsWeights() bool
	// scalars adds the step that works out what every element's update needs from the count of updates.
	scalars(count *graph.Tensor) []*graph.Tensor
	// codelet is the step for a dtype of weights, with its name and its cost.
	codelet(t dtype.Type) lower.Elementwise
	// update changes a stretch of state, and does weight −= lr · (direction + decay · weight).
	update(s stretch, lr, decay float32)
}

// stretch is what a rule works on, in arrays of one length.
type stretch struct {
	weights []float32 // that it changes
	state   [][]float32
	grads   []float32
	// gradScale turns grads into the mean gradient of the unscaled loss.
	gradScale float64
	scalars   []float32
	// original is the weights for the direction, if the rule reads them.
	original []float32
}

// momentum is PyTorch's SGD.
type momentum struct{ share, weightDecay float64 }

func (m momentum) stateNames() []string {
	if m.share == 0 {
		return nil
	}
	return []string{"momentum"}
}

func (momentum) countsSteps() bool                     { return false }
func (momentum) scalesToNorm() bool                    { return false }
func (momentum) decayAfter() float64                   { return 0 }
func (m momentum) readsWeights() bool                  { return m.weightDecay != 0 }
func (momentum) scalars(*graph.Tensor) []*graph.Tensor { return nil }

func (m momentum) codelet(t dtype.Type) lower.Elementwise {
	adds := 1 + len(m.stateNames()) + int(lower.OneIf(m.readsWeights()))
	rate := cycles.Add.For(t)
	rate.Cycles *= adds // derived: each term is one scaled add
	return lower.Elementwise{Name: "SGD", Flops: 2 * adds, Loop: cycles.Binary(rate, t, true, false)}
}

func (m momentum) update(s stretch, lr, _ float32) {
	scale, share, decay := float32(s.gradScale), float32(m.share), float32(m.weightDecay)
	// The conversions keep the compiler from fusing a product with a sum, so every processor gives the same bits.
	for i, grad := range s.grads {
		direction := float32(scale * grad)
		if decay != 0 {
			direction += float32(decay * s.original[i])
		}
		if share != 0 {
			direction += float32(share * s.state[0][i])
			s.state[0][i] = direction
		}
		s.weights[i] -= float32(lr * direction)
	}
}

// moments is AdamW and LAMB.
type moments struct {
	beta1, beta2, epsilon, weightDecay float64
	trusts                             bool // LAMB
	// storesRoot keeps the square root of the second moment, because float16 would round the moment itself to 0.
	storesRoot bool
}

func (m moments) stateNames() []string {
	if m.storesRoot {
		return []string{"mean", "rootMeanSquare"}
	}
	return []string{"mean", "meanSquare"}
}

func (moments) countsSteps() bool     { return true }
func (m moments) scalesToNorm() bool  { return m.trusts }
func (m moments) decayAfter() float64 { return m.weightDecay }
func (moments) readsWeights() bool    { return false }

// scalars counts the update, and returns the two bias corrections: 1 − beta1ᵗ and √(1 − beta2ᵗ).
// For float16 state, the threshold of its rounding follows them.
func (m moments) scalars(count *graph.Tensor) []*graph.Tensor {
	g := count.Graph
	first := lower.ResultBeside(g, dtype.Float32, nil, count)
	second := lower.ResultBeside(g, dtype.Float32, nil, count)
	scalars := []*graph.Tensor{first, second}
	if m.storesRoot {
		scalars = append(scalars, lower.ResultBeside(g, dtype.Float32, nil, count))
	}
	lower.MapTo(g, lower.Elementwise{
		Name: "BiasCorrection", Updates: 1, Flops: 5, Loop: powersLoop(),
		Kernel: func(out, in [][]uint32, _ lower.Position) {
			steps := in[0][0] + 1
			out[0][0] = steps
			out[1][0] = math.Float32bits(float32(1 - math.Pow(m.beta1, float64(steps))))
			out[2][0] = math.Float32bits(float32(math.Sqrt(1 - math.Pow(m.beta2, float64(steps)))))
			if m.storesRoot {
				out[3][0] = math.Float32bits(thresholdOf(steps))
			}
		},
	}, append([]views.View{count.View}, viewsOf(scalars)...), []*graph.Tensor{count})
	return scalars
}

// powersLoop is derived: two powers, a root and a quotient.
func powersLoop() cycles.Loop {
	return cycles.Unary(cycles.Rate{Cycles: 2*312 + 26, Elements: 1}, false)
}

func (moments) codelet(t dtype.Type) lower.Elementwise {
	return lower.Elementwise{Name: "AdamW", Flops: 14, Loop: cycles.Binary(cycles.Adam.For(t), t, true, false)}
}

func (m moments) update(s stretch, lr, decay float32) {
	first, second := float64(s.scalars[0]), float64(s.scalars[1])
	rates := kernel.AdamRates{
		BetaM: float32(m.beta1), OneMinusBetaM: float32((1 - m.beta1) * s.gradScale),
		BetaV: float32(m.beta2), OneMinusBetaV: float32((1 - m.beta2) * s.gradScale * s.gradScale),
		// The kernel has no corrections, so they are folded into its rates.
		StepSize:    float32(float64(lr) * second / first),
		Epsilon:     float32(m.epsilon * second),
		WeightDecay: float32(float64(decay) * first / second),
	}
	squares := s.state[1]
	if m.storesRoot {
		kernel.Mul(squares, squares, squares)
	}
	kernel.Adam(s.weights, s.state[0], squares, s.grads, &rates)
	if m.storesRoot {
		kernel.Sqrt(squares, squares)
		roundMeans(s.state[0], s.scalars[2])
		roundRoots(squares, s.scalars[2])
	}
}
