package kernel

import "math"

// Functions of one argument. Those that round are within a few units in the last place.

// Neg sets dst to -x.
func Neg(dst, x []float32) { host.neg(dst, x[:len(dst):len(x)]) }

// Abs sets dst to |x|.
func Abs(dst, x []float32) { host.abs(dst, x[:len(dst):len(x)]) }

// Sign sets dst to -1, 0 or 1, or to NaN if x is.
func Sign(dst, x []float32) { host.sign(dst, x[:len(dst):len(x)]) }

// Square sets dst to x².
func Square(dst, x []float32) { host.square(dst, x[:len(dst):len(x)]) }

// Sqrt sets dst to √x.
func Sqrt(dst, x []float32) { host.sqrt(dst, x[:len(dst):len(x)]) }

// Rsqrt sets dst to 1/√x.
func Rsqrt(dst, x []float32) { host.rsqrt(dst, x[:len(dst):len(x)]) }

// Floor sets dst to x rounded down.
func Floor(dst, x []float32) { host.floor(dst, x[:len(dst):len(x)]) }

// Ceil sets dst to x rounded up.
func Ceil(dst, x []float32) { host.ceil(dst, x[:len(dst):len(x)]) }

// Exp sets dst to eˣ.
func Exp(dst, x []float32) { host.exp(dst, x[:len(dst):len(x)]) }

// Log sets dst to the natural logarithm of x.
func Log(dst, x []float32) { host.log(dst, x[:len(dst):len(x)]) }

// Tanh sets dst to the hyperbolic tangent of x.
func Tanh(dst, x []float32) { host.tanh(dst, x[:len(dst):len(x)]) }

// Erf sets dst to the error function of x.
func Erf(dst, x []float32) { host.erf(dst, x[:len(dst):len(x)]) }

// Sigmoid sets dst to 1/(1 + e⁻ˣ).
func Sigmoid(dst, x []float32) { host.sigmoid(dst, x[:len(dst):len(x)]) }

// LogSigmoid sets dst to the logarithm of Sigmoid, without overflow.
func LogSigmoid(dst, x []float32) { host.logSigmoid(dst, x[:len(dst):len(x)]) }

// Relu sets dst to max(x, 0); NaN stays NaN.
func Relu(dst, x []float32) { host.relu(dst, x[:len(dst):len(x)]) }

// Cbrt sets dst to the cube root of x.
func Cbrt(dst, x []float32) {
	for i := range dst {
		dst[i] = float32(math.Cbrt(float64(x[i])))
	}
}

// Sin sets dst to the sine of x.
func Sin(dst, x []float32) {
	host.sin(dst, x[:len(dst):len(x)])
	finishLargeAngles(dst, math.Sin)
}

// Cos sets dst to the cosine of x.
func Cos(dst, x []float32) {
	host.cos(dst, x[:len(dst):len(x)])
	finishLargeAngles(dst, math.Cos)
}

// finishLargeAngles applies f to the angles that the vector code left as they were.
func finishLargeAngles(dst []float32, f func(float64) float64) {
	for i, x := range dst {
		if x > 2 || x < -2 {
			dst[i] = float32(f(float64(x)))
		}
	}
}
