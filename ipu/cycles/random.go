package cycles

import (
	"math"

	"frepl/ipu/dtype"
)

// These follow poprand's estimators. A vertex makes 64 bits of results in each turn of its loop.

func drawing(of dtype.Type, setup, cycles int) Loop {
	const supervisor, vectorBytes = 4, 8
	return Loop{Supervisor: supervisor, Setup: setup, Rate: Rate{Cycles: cycles, Elements: vectorBytes / of.Size()}}
}

// Normal draws normal numbers.
func Normal(of dtype.Type) Loop { return drawing(of, 23, 4) }

// UniformDraws draws uniform numbers. Integers take longer to scale.
func UniformDraws(of dtype.Type) Loop {
	if of.IsFloat() {
		return drawing(of, 23, 4)
	}
	return drawing(of, 22, 6)
}

// Bernoulli draws ones and zeros.
func Bernoulli(of dtype.Type) Loop { return drawing(of, 22, 1) }

// Dropout draws a mask and applies it in one pass. Around that, the tile saves its random state, sets the seed, and
// puts the state back.
func Dropout(of dtype.Type) Loop {
	loop := drawing(of, 24, 2)
	loop.Supervisor += SetSeed + 2*SwapSeeds
	return loop
}

// TruncatedNormal draws normal numbers within alpha deviations. It tries each so often that only one in 10,000
// is still outside, and the estimator charges for all the tries.
func TruncatedNormal(of dtype.Type, alpha float64) Loop {
	const mostTries = 1 << 20 // for an alpha so small that the figure would overflow
	tries := int(min(mostTries, max(1, math.Ceil(4/math.Abs(math.Log10(math.Erfc(alpha/math.Sqrt2)))))))
	if of == dtype.Float32 {
		return drawing(of, 26, 11*tries+5)
	}
	return drawing(of, 28, 12*tries+5)
}
