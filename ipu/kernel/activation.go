package kernel

// The activations of neural networks. Each Gradient sets dst to up times the function's derivative.

// Gelu sets dst to x·Φ(x), where Φ is the normal distribution.
func Gelu(dst, x []float32) { host.gelu(dst, x[:len(dst):len(x)]) }

// GeluTanh sets dst to x·(1 + tanh(√(2/π)·(x + 0.044715·x³)))/2.
func GeluTanh(dst, x []float32) { host.geluTanh(dst, x[:len(dst):len(x)]) }

// Silu sets dst to x·Sigmoid(x).
func Silu(dst, x []float32) { host.silu(dst, x[:len(dst):len(x)]) }

// Softplus sets dst to log(1 + eˣ), without overflow.
func Softplus(dst, x []float32) { host.softplus(dst, x[:len(dst):len(x)]) }

// HardSwish sets dst to x·min(max(x + 3, 0), 6)/6.
func HardSwish(dst, x []float32) { host.hardSwish(dst, x[:len(dst):len(x)]) }

// AddRelu sets dst to the Relu of a + b.
func AddRelu(dst, a, b []float32) { host.addRelu(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// AddTwiceRelu sets dst to the Relu of (a + b) + c.
func AddTwiceRelu(dst, a, b, c []float32) {
	host.addTwiceRelu(dst, a[:len(dst):len(a)], b[:len(dst):len(b)], c[:len(dst):len(c)])
}

// AddClamp sets dst to Min(Max(a + b, low), high).
func AddClamp(dst, a, b []float32, low, high float32) {
	a, b = a[:len(dst):len(a)], b[:len(dst):len(b)]
	if toBits(low) == 0 && high > 0 {
		host.addReluBelow(dst, a, b, high) // These bounds need no care for NaN or -0.
	} else {
		host.addClamp(dst, a, b, low, high)
	}
}

// Leak sets dst to a where x > 0, and to slope·a elsewhere. That is both a leaky ReLU and its gradient.
func Leak(dst, a, x []float32, slope float32) {
	host.leak(dst, a[:len(dst):len(a)], x[:len(dst):len(x)], slope)
}

// GeluGradient is the gradient of Gelu at x.
func GeluGradient(dst, up, x []float32) {
	host.geluGradient(dst, up[:len(dst):len(up)], x[:len(dst):len(x)])
}

// GeluTanhGradient is the gradient of GeluTanh at x.
func GeluTanhGradient(dst, up, x []float32) {
	host.geluTanhGradient(dst, up[:len(dst):len(up)], x[:len(dst):len(x)])
}

// SiluGradient is the gradient of Silu at x.
func SiluGradient(dst, up, x []float32) {
	host.siluGradient(dst, up[:len(dst):len(up)], x[:len(dst):len(x)])
}

// SoftplusGradient is the gradient of Softplus at x.
func SoftplusGradient(dst, up, x []float32) {
	host.softplusGradient(dst, up[:len(dst):len(up)], x[:len(dst):len(x)])
}

// HardSwishGradient is the gradient of HardSwish at x.
func HardSwishGradient(dst, up, x []float32) {
	host.hardSwishGradient(dst, up[:len(dst):len(up)], x[:len(dst):len(x)])
}

// SigmoidGradient is the gradient of Sigmoid where its result is y.
func SigmoidGradient(dst, up, y []float32) {
	host.sigmoidGradient(dst, up[:len(dst):len(up)], y[:len(dst):len(y)])
}

// TanhGradient is the gradient of Tanh where its result is y.
func TanhGradient(dst, up, y []float32) {
	host.tanhGradient(dst, up[:len(dst):len(up)], y[:len(dst):len(y)])
}
