package optim

import "math"

// A moment moves by a thousandth of its distance from the gradient, which is often less than half a step of float16.
// Rounded to nearest, it would stall. So it is rounded up or down in proportion, as stochastic rounding would do.
// The threshold comes from the count of updates and not from a tile's generator, so that where the state lies
// changes no value.

const (
	leastHalf       = 0x1p-24
	leastNormalHalf = 0x1p-14
)

// thresholdOf is in [0, 1). Those of successive updates cover that range evenly.
func thresholdOf(updates uint32) float32 {
	const goldenRatio = 0x9e3779b9 // its fraction, in 32 bits
	return float32(updates*goldenRatio>>8) * 0x1p-24
}

// halvesAround is the two neighbours in float16 of a size.
func halvesAround(size float64) (below, above float64) {
	const exponentBits = 0x7ff << 52
	step := math.Float64frombits(math.Float64bits(max(size, leastNormalHalf))&exponentBits) * 0x1p-10
	steps := math.Floor(size / step)
	return float64(steps * step), float64((steps + 1) * step)
}

func roundMeans(means []float32, threshold float32) {
	for i, mean := range means {
		size := math.Abs(float64(mean))
		rounded, above := halvesAround(size)
		if size-rounded > float64(threshold)*(above-rounded) {
			rounded = above
		}
		means[i] = float32(math.Copysign(rounded, float64(mean)))
	}
}

// roundRoots keeps the squares right on average. No root becomes 0, as a step is divided by it.
func roundRoots(roots []float32, threshold float32) {
	for i, root := range roots {
		size := float64(root)
		rounded, above := halvesAround(size)
		if size*size-rounded*rounded > float64(threshold)*(above*above-rounded*rounded) {
			rounded = above
		}
		if root > 0 {
			roots[i] = float32(max(rounded, leastHalf))
		}
	}
}
