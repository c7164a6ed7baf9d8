// Package window is the geometry of a window that slides along one dimension, as in a convolution or a pool.
// The planner, the lowering and the host's kernels all ask it which inputs an output reads.
//
// An Axis is general enough that both gradients of a convolution are convolutions too. Padding is never
// stored or multiplied: a tap that falls outside the input is left out.
package window

// MaxAxes is the most spatial dimensions. An op with fewer has Point axes in front of its own.
const MaxAxes = 3

// Span is the indices from Begin up to, but not including, End.
type Span struct{ Begin, End int }

// Len is the number of indices.
func (s Span) Len() int { return s.End - s.Begin }

// Axis says that tap k of output o reads the position o·Stride + k·Dilation + Offset.
// Input i stands at position i·Spacing, and every other position is padding.
type Axis struct {
	In, Out, Kernel int // the sizes
	Stride          int
	Dilation        int // negative for a flipped kernel
	Offset          int // the padding in front, negated
	Spacing         int
}

// Point is an axis of one input, one tap and one output.
func Point() Axis { return Pointwise(1) }

// Pointwise is an axis on which each of n outputs reads only the input at its own place.
func Pointwise(n int) Axis { return Axis{In: n, Out: n, Kernel: 1, Stride: 1, Dilation: 1, Spacing: 1} }

// Transposed sends each output back to the inputs that it read: it is the axis of the input's gradient.
func (a Axis) Transposed() Axis {
	return Axis{
		In: a.Out, Out: a.In, Kernel: a.Kernel,
		Stride: a.Spacing, Dilation: -a.Dilation, Offset: -a.Offset, Spacing: a.Stride,
	}
}

// ForWeights is the axis of the weights' gradient, whose kernel is the output's gradient.
// The dilation must be positive.
func (a Axis) ForWeights() Axis {
	a.Out, a.Kernel = a.Kernel, a.Out
	a.Stride, a.Dilation = a.Dilation, a.Stride
	return a
}

// Taps is the taps of one output that meet an input. They are TapStep apart, and their inputs InputStep apart.
type Taps struct {
	First, Count int
	Input        int // that the first one reads
}

// TapStep is the distance between the taps of one output that meet an input.
func (a Axis) TapStep() int { return a.Spacing / gcd(a.Dilation, a.Spacing) }

// InputStep is the distance between the inputs that one output reads. It is negative for a flipped kernel.
func (a Axis) InputStep() int { return a.Dilation / gcd(a.Dilation, a.Spacing) }

// OutputStep is the distance between the outputs for which one tap meets an input.
func (a Axis) OutputStep() int { return a.Spacing / gcd(a.Stride, a.Spacing) }

// TapsOf lists an output's taps. They are the zero value if all of them meet padding.
func (a Axis) TapsOf(output int) Taps {
	start, lastPosition := output*a.Stride+a.Offset, (a.In-1)*a.Spacing
	first, last := ceilDiv(-start, a.Dilation), floorDiv(lastPosition-start, a.Dilation)
	if a.Dilation < 0 {
		first, last = ceilDiv(lastPosition-start, a.Dilation), floorDiv(-start, a.Dilation)
	}
	first, last = max(first, 0), min(last, a.Kernel-1)
	step := a.TapStep()
	for tap := first; tap <= last && tap < first+step; tap++ {
		if position := start + tap*a.Dilation; position%a.Spacing == 0 {
			return Taps{First: tap, Count: (last-tap)/step + 1, Input: position / a.Spacing}
		}
	}
	return Taps{}
}

// Terms counts the pairs of an output and a tap that meet an input.
func (a Axis) Terms() int {
	if a.Kernel < a.Out {
		// It is quicker to go through the taps.
		if a.Dilation < 0 {
			a.Offset, a.Dilation = a.Offset+(a.Kernel-1)*a.Dilation, -a.Dilation
		}
		a = a.ForWeights()
	}
	terms := 0
	for output := range a.Out {
		terms += a.TapsOf(output).Count
	}
	return terms
}

// Reach is the stretch of the input that some taps of some outputs lie over. It may be empty.
func (a Axis) Reach(outputs, taps Span) Span {
	firstTap, lastTap := taps.Begin*a.Dilation, (taps.End-1)*a.Dilation
	low := outputs.Begin*a.Stride + min(firstTap, lastTap) + a.Offset
	high := (outputs.End-1)*a.Stride + max(firstTap, lastTap) + a.Offset
	begin := min(max(0, ceilDiv(low, a.Spacing)), a.In)
	return Span{begin, max(begin, min(a.In, floorDiv(high, a.Spacing)+1))}
}

// Positions is how many positions so many neighbouring outputs and taps lie over, with padding and gaps.
func (a Axis) Positions(outputs, taps int) int {
	return (outputs-1)*a.Stride + (taps-1)*abs(a.Dilation) + 1
}

// WidestReach bounds the length of Reach for so many outputs and taps, wherever they lie.
func (a Axis) WidestReach(outputs, taps int) int {
	return min(a.In, (a.Positions(outputs, taps)-1)/a.Spacing+1)
}

// Part is the axis of some outputs and taps alone. Its input is their Reach.
func (a Axis) Part(outputs, taps Span) Axis {
	reach := a.Reach(outputs, taps)
	a.Offset += outputs.Begin*a.Stride + taps.Begin*a.Dilation - reach.Begin*a.Spacing
	a.In, a.Out, a.Kernel = reach.Len(), outputs.Len(), taps.Len()
	return a
}

func abs(n int) int { return max(n, -n) }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func floorDiv(a, b int) int {
	quotient := a / b
	if a%b != 0 && (a < 0) != (b < 0) {
		quotient--
	}
	return quotient
}

func ceilDiv(a, b int) int { return -floorDiv(-a, b) }
